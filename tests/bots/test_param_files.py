"""A file that a param names is part of the version, and a pattern makes a bot of each."""

import re

import pytest

from tests.bots.pausing import paused, pausing_bot
from tests.command import script
from tests.experiments.repository import commit
from tests.machine import need_sandbox

#: It logs the content of the file that its param names, and the files that lie beside that.
NET = script().replace(
    '    if message["type"] == "start":',
    """\
    if message["type"] == "hello":
        import os
        path = message["params"]["ckpt"]
        beside = sorted(os.listdir(os.path.dirname(path)))
        print("found", open(path).read(), *beside, file=sys.stderr, flush=True)
    if message["type"] == "start":""",
)
RIVAL = "builtin:random"


def found(arena, bot, run="run"):
    return set(re.findall("found (.*)", arena.read(f"{run}/logs/{bot}/log.txt")))


def with_checkpoints(arena, count, folder="net/ckpts"):
    arena.write("net/bot.py", NET)
    for number in range(1, count + 1):
        arena.write(f"{folder}/step{number}.json", f"model{number}")


def test_an_overwritten_checkpoint_is_a_changed_bot(arena):
    arena.write("net/bot.py", NET)
    arena.write("ckpts/latest.json", "old")
    bots = ("net=net:ckpt=../ckpts/latest.json", RIVAL)
    arena.match(*bots)
    arena.write("ckpts/latest.json", "new")
    refusal = arena.match(*bots, deals=2, code=2).stderr
    assert "net changed since playing" in refusal
    assert arena.stored() == 2
    arena.match("old=run::net", RIVAL, out="again")
    assert found(arena, "old", "again") == {"old latest.json"}


def test_a_checkpoint_that_is_overwritten_in_mid_run_never_shares_a_rating(arena):
    arena.write("net/bot.py", pausing_bot(arena))
    arena.write("latest.json", "old")
    match = ("match", "tiger-dragon", "net=net:ckpt=../latest.json", RIVAL, "--isolation", "fresh")
    with paused(arena, *match, "--deals", 4) as process:
        arena.write("latest.json", "newer")
    assert process.returncode == 2
    assert "latest.json" in process.said
    assert "net changed since playing" in arena.refusal(*match, "--out", "run", "--move-ms", 60_000)


@pytest.mark.parametrize("as_pattern", [True, False])
def test_a_new_checkpoint_leaves_the_earlier_results_standing(arena, as_pattern):
    def play(numbers):
        each = [f"step{number}=net:ckpt=ckpts/step{number}.json" for number in numbers]
        specs = ["net:ckpt=@net/ckpts/*.json"] if as_pattern else each
        return arena.match(*specs, "--players", 2)

    with_checkpoints(arena, 3)
    play([1, 2, 3])
    before = arena.matches()
    with_checkpoints(arena, 4)
    assert "arning" not in play([1, 2, 3, 4]).stderr
    assert arena.matches()[:6] == before
    assert all("step4" in match["bots"] for match in arena.matches()[6:])
    assert sorted(arena.standings()) == ["step1", "step2", "step3", "step4"]
    assert {said.split()[0] for said in found(arena, "step2")} == {"model2"}
    if not as_pattern:
        assert "step3 has withdrawn" in play([1, 2, 4]).stderr


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["net/ckpts", "ckpts"])
def test_in_the_sandbox_each_has_its_own_file_and_none_of_the_others(arena, folder):
    need_sandbox()
    with_checkpoints(arena, 2, folder)
    arena.match(f"net:ckpt=@{arena.folder}/{folder}/step?.json", "--isolation", "sandbox")
    assert found(arena, "step2") == {"model2 step2.json"}


def test_in_a_file_a_pattern_is_from_that_file_and_its_bots_are_named_after_the_entry(arena):
    arena.write("net/bot.py", NET)
    for run in "ab":
        arena.write(f"runs/{run}/model.pt", run)
    keys = 'game = "tiger-dragon"\nplayers = 2\ndeals = 1\nformat = "league"\n[bots]\n'
    arena.write("in/pool.toml", keys + 'net = "../net:ckpt=@../runs/*/model.pt"')
    arena("run", "in/pool.toml", "--out", "run", "--jobs", 1)
    assert found(arena, "net-b-model.1") == {"b model.pt"}


def test_a_commit_has_its_own_tracked_file_and_todays_from_outside_git(arena):
    commit(arena, {"net/bot.py": NET, "net/bot.toml": "run = 'python3 bot.py'\nsources = []"})
    commit(arena, {"ckpts/a.json": "committed"})
    arena.write("repo/ckpts/a.json", "edited")
    arena.write("outside/b.json", "outside")
    arena.match("repo/net@HEAD:ckpt=@repo/ckpts/a.json", "repo/net@HEAD:ckpt=@outside/b.json")
    assert found(arena, "a@HEAD") == {"committed a.json"}
    assert found(arena, "b@HEAD") == {"outside b.json"}


def test_what_is_ignored_or_made_by_the_bot_is_no_reason_to_refuse(arena):
    writes = script(before=f"open('{arena.folder}/out.txt', 'a').write('x')\n")
    arena.write("a/bot.py", writes)
    for deals in (1, 2, 3):
        arena.match("a=a:out=../out.txt", RIVAL, deals=deals)
    arena.write("a/bot.toml", "run = 'python3 bot.py'\nignore = ['../out.txt']")
    for deals in (1, 2):
        done = arena.match("a=a:out=../out.txt", RIVAL, deals=deals, out="other")
        assert "arning" not in done.stderr


def test_a_quoted_value_is_plain_text(arena):
    arena.write(
        "a/bot.py", NET.replace("path = message", "sys.exit(repr(message)); path = message")
    )
    arena.match('a=a:ckpt="@home"', RIVAL, code=None)
    assert "'ckpt': '@home'" in arena.read("run/logs/a/log.txt")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (
            ("match", "tiger", "net:ckpt=@ckpts/*.pt", RIVAL),
            'net:ckpt=@ckpts/*.pt: no file fits "ckpts/*.pt" from HERE. Check the path. If the '
            "value is plain text that starts with @, put it in quotes within the spec.",
        ),
        (
            ("match", "tiger", "net:a=@ckpts/*,b=@ckpts/*", RIVAL),
            "net:a=@ckpts/*,b=@ckpts/*: a and b are both patterns. Keep one.",
        ),
        (
            ("regress", "net:ckpt=@ckpts/*", RIVAL, "--game", "tiger"),
            "net:ckpt=@ckpts/*: 2 files fit, and one bot is wanted here. Name one.",
        ),
    ],
)
def test_a_pattern_that_cannot_be_used_is_refused(arena, words, message):
    with_checkpoints(arena, 2, "ckpts")
    assert arena.refusal(*words) == f"Error: {message}\n".replace("HERE", str(arena.folder))


def test_a_hand_ins_params_name_nothing_of_the_organisers(arena):
    arena.write("secret.txt", "the answers")
    params = f"params = {{ a = '{arena.folder}/secret.txt', b = '@{arena.folder}/*.txt' }}"
    for name in ("ada", "bob"):
        arena.write(f"in/{name}/bot.py", script())
        arena.write(f"in/{name}/bot.toml", f"run = 'python3 bot.py'\n{params}")
    arena.write("c.toml", 'game = "tiger"\ndeals = 1\nsubmissions = "in"\nisolation = "reuse"')
    arena("run", "c.toml", "--out", "run", "--jobs", 1)
    assert sorted(arena.standings()) == ["ada", "bob"]
    kept = [path for path in (arena.folder / "run" / "versions").rglob("*") if path.is_file()]
    assert kept
    assert not any(b"the answers" in path.read_bytes() for path in kept)
