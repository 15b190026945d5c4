"""Versions come and go."""

import pytest

from tests.command import script
from tests.machine import need_sandbox


def seats_of(arena, name):
    return sum(name in match["bots"] for match in arena.matches())


def test_an_edit_is_a_new_version_and_old_content_is_the_old_one(arena, pool):
    pool.run()
    first = arena.matches()
    pool.edit("legal[-1]")
    assert "New version: dev.2\n" in pool.run().stderr
    assert pool.board() == {"dev.1": ("dev", 1), "dev.2": ("dev", 2), "random.1": ("random", 1)}
    assert arena.matches()[: len(first)] == first
    assert seats_of(arena, "dev.2") == 8
    pool.edit("legal[0]")
    stored = arena.stored()
    assert "Back to: dev.1\n" in pool.run().stderr
    assert arena.stored() == stored


def test_a_site_inside_the_bots_folder_is_no_change_to_the_bot(pool):
    pool.run("--report", "dev/site")
    assert "New version" not in pool.run().stderr


@pytest.mark.slow
def test_an_old_version_plays_its_own_code(arena, pool):
    pool.edit("legal[0]", "import sys; print('first', file=sys.stderr)\n")
    pool.run()
    pool.edit("legal[0]", "import sys; print('second', file=sys.stderr)\n")
    pool.run("--max-matches", 40)
    for name, own, other in [("dev.1", "first", "second"), ("dev.2", "second", "first")]:
        (log,) = (arena.folder / "run").glob(f"logs/{name}*/log.txt")
        assert own in log.read_text()
        assert other not in log.read_text()


@pytest.mark.slow
def test_under_latest_a_retired_version_is_evidence_but_plays_no_more(arena, pool):
    pool.set('versions = "latest"')
    pool.run()
    pool.edit("legal[-1]")
    pool.run("--max-matches", 10)
    assert pool.board() == {"dev": ("dev", 2), "random": ("random", 1)}
    assert seats_of(arena, "dev.1") == 8
    assert [arena.standings()[name]["matches"] for name in ("dev", "random")] == [18, 26]
    rows = arena.json("standings", "run", "--anchor", "random=0")["bots"]
    assert next(row["elo"] for row in rows if row["name"] == "random") == 0


@pytest.mark.slow
def test_an_entrant_may_have_the_name_of_anothers_old_version(arena, pool):
    pool.set('versions = "latest"', '"dev.1" = "builtin:greedy"\n')
    pool.run()
    pool.edit("legal[-1]")
    pool.run()
    assert pool.board()["dev.1"] == ("dev.1", 1)
    assert arena.standings()["dev.1"]["matches"] == seats_of(arena, "dev.1.1")


@pytest.mark.slow
def test_a_withdrawn_entrant_leaves_the_board_and_may_come_back(arena, pool):
    pool.set(bots='greedy = "builtin:greedy"\n')
    pool.run()
    before = arena.standings()
    pool.set()
    pool.run()
    assert {name: row["elo"] for name, row in arena.standings().items()} == {
        name: before[name]["elo"] for name in ("dev.1", "random.1")
    }
    pool.set(bots='greedy = "builtin:greedy"\n')
    pool.run()
    assert arena.standings() == before


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"dev/bot.py": "def broken(\n"}, "exited with status 1"),
        ({"dev/bot.toml": 'run = "python3 bot.py"\nbuild = "false"\n'}, "build"),
        ({"dev/bot.py": script(before="open('../common/w')\n"), "common/w": ""}, "in sources"),
    ],
)
@pytest.mark.slow
def test_a_broken_version_is_listed_and_the_last_good_one_plays_on(arena, pool, files, reason):
    pool.set('versions = "latest"')
    pool.run()
    for name, text in files.items():
        arena.write(name, text)
    pool.run("--max-matches", 4)
    assert pool.board()["dev"] == ("dev", 1)
    assert arena.stored() == 12
    assert not arena.faults()
    (broken,) = arena.json("standings", "run")["unplayable"]
    assert reason in broken["reason"]


def test_a_neighbouring_folder_is_part_of_a_version_that_names_it(arena, pool):
    pool.edit("legal[at]", "at = int(open('../common/w').read())\n")
    arena.write("dev/bot.toml", 'run = "python3 bot.py"\nsources = ["../common"]\n')
    for weight in ("0", "-1"):
        arena.write("common/w", weight)
        pool.run()
    assert pool.board().keys() == {"dev.1", "dev.2", "random.1"}
    assert not arena.faults()


def test_versions_outlive_the_cache_and_can_be_named_elsewhere(arena, pool):
    arena.env["TDARENA_CACHE"] = str(arena.folder / "first")
    pool.run()
    pool.edit("legal[-1]")
    arena.env["TDARENA_CACHE"] = str(arena.folder / "second")
    assert "cannot play" not in pool.run("--max-matches", 20).stderr
    assert seats_of(arena, "dev.1") > 8
    arena.match("run::dev.1", "dev", out="other")
    assert not arena.faults("other")


def test_expect_and_seeding_take_entrants_for_their_current_versions(arena, pool):
    pool.run()
    pool.edit("legal[-1]")
    pool.set('versions = "latest"', "[expect.dev]\nmax_faults = 0\n")
    pool.run()
    assert pool.run("--close").stdout.endswith("PASS: dev had 0 faults, with at most 0 allowed.\n")
    pool.edit("'rubbish'")
    arena.write("final.toml", 'game = "tiger-dragon"\nformat = "knockout"\nseeding = "run"\n')
    arena("run", "final.toml", "--deals", 1, "--jobs", 1, "--out", "final")
    assert arena.standings("final").keys() == {"dev", "random"}
    assert not arena.faults("final")


def test_partners_and_more_seats_than_versions(arena, pool):
    pool.set("players = 4\n[rules]\npartners = true")
    pool.run()
    pool.edit("legal[-1]")
    pool.run("--max-matches", 6)
    assert all(match["bots"][:2] == match["bots"][2:] for match in arena.matches())
    assert len(pool.board()) == 3
    arena("verify", "run")


def test_submissions_play_confined_and_show_one_version_each(arena):
    need_sandbox()
    arena.write("cup.toml", 'game = "tiger-dragon"\nformat = "league"\nsubmissions = "in"\n')
    for name in ("ada", "bob"):
        arena.write(f"in/{name}.py", script(before=f"# {name}\n"))
    words = "run", "cup.toml", "--out", "run", "--jobs", 1, "--deals", 2
    arena(*words)
    arena.write("in/ada.py", script("legal[-1]"))
    arena.write("in/cy.zip", "PK half of an archive")
    found = arena.json(*words)
    assert {row["name"]: row["version"] for row in found["bots"]} == {"ada": 2, "bob": 1}
    assert [it["name"] for it in found["unplayable"]] == ["cy (last entry)"]
    assert 'isolation was "sandbox-reuse"' in arena.refusal(*words, "--isolation", "reuse")
