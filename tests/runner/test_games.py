"""Every game from the command line, plugged-in ones too."""

import pytest

from tests.command import script, zoo
from tests.machine import ROOT, need_sandbox

PIG = (ROOT / "docs/examples/pig.py").read_text()


@pytest.mark.parametrize(
    ("game", "players", "rules"),
    [
        *(("tiger-dragon", count, ["card=cliff", "start=winner"]) for count in (2, 3, 4, 5)),
        ("tiger-dragon", 4, ["partners=true", "card=market"]),
        *(("tiger", count, [f"variant={it}"]) for count in (2, 3) for it in ("classic", "retire")),
        *(("pai-sho", count, ["max_turns=12", "win=points"]) for count in (2, 3, 4)),
    ],
)
def test_it_runs_verifies_and_replays(arena, game, players, rules):
    rules = [*rules, "target=6"] if game == "tiger-dragon" else rules
    options = [word for rule in rules for word in ("--rule", rule)]
    bots = "builtin:search:effort=2", "builtin:greedy"
    arena.match(*bots, "--players", players, "--opening", 2, *options, game=game)
    played = arena.matches()
    assert arena.faults() == []
    assert {len(match["bots"]) for match in played} == {players}
    assert f"Verified {len(played)} matches" in arena("verify", "run").stdout
    assert played[0]["moves"][-1][1] in arena("replay", "run", 1).stdout


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.slow
def test_greedy_beats_random_by_an_interval_that_excludes_zero(arena, players):
    arena.match("builtin:greedy", "builtin:random", "--players", players, deals=60)
    greedy = arena.json("standings", "run", "--anchor", "random=0")["bots"][0]
    assert greedy["name"] == "greedy"
    assert greedy["low"] > 0


def test_repeats_are_warned_of_and_do_not_narrow_the_interval(arena):
    arena.write("first.py", script("legal[0]"))
    arena.write("last.py", script("legal[-1]"))
    arena.match("first.py", "last.py", game="tiger", deals=1, out="once")
    warning = arena.match("first.py", "last.py", game="tiger", deals=100).stderr
    assert "99 of 100 deals repeat" in warning
    assert "opening" in warning
    for name, once in arena.standings("once").items():
        often = arena.standings()[name]
        assert [often[key] for key in ("elo", "low", "high")] == [
            once[key] for key in ("elo", "low", "high")
        ]


def test_an_opening_is_alike_in_every_rotation_and_never_resigns(arena):
    arena.write("quitter.py", script("'resign'"))
    arena.match("quitter.py", "quitter.py", "--opening", 6, game="pai-sho", deals=20)
    openings = {}
    for match in arena.matches():
        assert [move == "resign" for _, move in match["moves"]] == [False] * 6 + [True]
        assert openings.setdefault(match["deal"], match["moves"]) == match["moves"]
    assert len({str(moves) for moves in openings.values()}) == 20


def test_a_game_in_a_file_gets_every_command_and_outlives_its_file(arena):
    game = arena.write("games/pig.py", PIG)
    arena.write(
        "cups/pig.toml",
        """
        game = "../games/pig.py:Pig"
        deals = 3
        rules.target = 20
        bots = { random = "builtin:random", search = "builtin:search:effort=5" }
        """,
    )
    arena("run", "cups/pig.toml", "--out", "run")
    assert "builtin:random, builtin:search" in arena("games", "games/pig.py:Pig").stdout
    assert "at_stake" in arena("schema", "games/pig.py:Pig").stdout
    arena("check", "builtin:random", "--game", "games/pig.py:Pig")
    game.write_text(PIG + "# edited\n")
    assert "the game's file has changed" in arena.refusal("run", "cups/pig.toml", "--out", "run")
    game.unlink()
    assert arena.faults() == []
    assert "Verified 6 matches" in arena("verify", "run").stdout
    assert "roll: seat" in arena("replay", "run", 1).stdout
    assert '"at_stake"' in arena.export(format="steps")


def test_built_in_bots_play_a_game_from_a_file_in_the_sandbox(arena):
    need_sandbox()
    arena.write("pig.py", PIG)
    arena.match(
        "builtin:random", "builtin:search:effort=2", "--isolation", "sandbox", game="pig.py:Pig"
    )
    assert (len(arena.matches()), arena.faults()) == (2, [])


@pytest.mark.slow
def test_an_installed_game_is_found_by_its_entry_point(arena):
    arena.write("site/piglet.py", PIG)
    arena.write("site/piglet-1.dist-info/METADATA", "Name: piglet\nVersion: 1\n")
    arena.write("site/piglet-1.dist-info/entry_points.txt", "[tdarena.games]\npig = piglet:Pig\n")
    arena.env["PYTHONPATH"] = str(arena.folder / "site")
    assert "pig: 2, 3, 4 players" in arena("games").stdout
    arena.match("builtin:random", zoo("first"), game="pig")
    assert {match["game"] for match in arena.matches()} == {"pig"}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("self.scores[seat] += self.at_stake", "1 / 0", "ZeroDivisionError"),
        ("return PigView(self.scores, self.at_stake)", "return PigView(self, 0)", "TypeError"),
        ('["roll", "hold"] if', "[] if", "legal() is empty"),
        ("Result(places_by(self.scores),", "Result([1],", "a place and a finite score"),
        ("Result(places_by(self.scores),", "Result([1, 0],", "count places from 1"),
        ('["roll", "hold"] if', "[1, 2] if", "legal() must give strings"),
        ("else [self.mover]", "else self.mover", "to_move() must give a list"),
    ],
)
def test_a_bug_in_a_game_stops_the_run_and_blames_no_bot(arena, old, new, words):
    arena.write("pig.py", PIG.replace(old, new))
    said = arena.match("builtin:random", "builtin:random", game="pig.py:Pig", code=4).stderr
    assert "The game pig failed in match 1, move " in said
    assert words in said
    assert arena.matches() == []


def test_what_a_game_prints_stays_out_of_the_results(arena):
    arena.write(
        "pig.py", PIG.replace("        seat, move =", "        print('oink')\n        seat, move =")
    )
    played = arena.match("builtin:random", "builtin:random", game="pig.py:Pig")
    for done in (played, arena("export", "run", "--format", "steps")):
        assert ("oink" in done.stdout, "oink" in done.stderr) == (False, True)


@pytest.mark.slow
def test_a_game_that_does_not_end_is_stopped_at_its_limit(arena):
    endless = PIG.replace("max(self.scores) >= self.rules.target", "False")
    arena.write("pig.py", endless)
    said = arena.match("builtin:random", zoo("first"), game="pig.py:Pig").stderr
    assert "max_moves stopped 2 matches" in said
    assert [len(match["moves"]) for match in arena.matches()] == [10_000] * 2
    arena("verify", "run")


def test_no_module_outside_the_games_and_their_bots_names_a_game():
    package = ROOT / "tdarena"
    for path in package.rglob("*.*"):
        is_ours = path.suffix in (".py", ".js", ".css", ".html")
        if is_ours and path.relative_to(package).parts[0] not in ("games", "builtin"):
            text = path.read_text().lower()
            assert not any(name in text for name in ("tiger", "pai-sho", "pai_sho", "pai sho")), (
                path
            )
