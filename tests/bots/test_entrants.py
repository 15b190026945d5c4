import os
import shutil

import pytest
import trio

from tdarena.build.program import Builder
from tdarena.build.slot import Slot
from tdarena.games.tiger import Tiger
from tdarena.support.errors import InputError
from tdarena.versions.specs import from_command_line
from tdarena.versions.unplayable import Unplayable
from tdarena.versions.version import read_version
from tests.command import script, wait_until


@pytest.fixture(autouse=True)
def here(arena, monkeypatch):
    monkeypatch.chdir(arena.folder)


def names(*words):
    return [bot.name for bot in from_command_line(words)]


def version(spec):
    return read_version(from_command_line([spec])[0])


def builder(arena, build_ms=60_000):
    return Builder(Tiger, "tiger", Slot(), None, build_ms)


def test_bots_never_share_a_name(arena):
    for path in ("a/bot.py", "b/bot.py"):
        arena.write(path, script())
    assert names("a/bot.py", "b/bot.py") == ["a-bot", "b-bot"]
    assert names("a/bot.py", "a/bot.py", "bot-2=b/bot.py") == ["a-bot", "a-bot-2", "bot-2"]
    assert names("builtin:random", "random=builtin:greedy") == ["random-2", "random"]
    assert names("python3 a/bot.py --depth=2", "a") == ["bot", "a"]
    with pytest.raises(InputError, match='Two bots are named "x"'):
        names("x=a/bot.py", "x=b/bot.py")


def test_the_path_that_was_named_runs_and_not_its_first_word(arena):
    arena.write("bots/My", "#!/bin/sh\nexit 1", executable=True)
    arena.write("bots/My Bot/run", "#!/usr/bin/env python3\n" + script(), executable=True)
    arena.write("café é/the bot.py", script())
    arena.match("bots/My Bot/run", "café é/the bot.py")
    assert (set(arena.standings()), arena.faults()) == ({"run", "the bot"}, [])


def test_a_command_line_is_never_run_by_a_shell(arena):
    arena.write("bot.py", script())
    arena.match("python3 bot.py ; touch pwned $(touch pwned)", "builtin:random")
    assert (arena.faults(), os.path.exists("pwned")) == ([], False)


def test_a_fingerprint_follows_the_sources_and_nothing_else(arena):
    arena.write("mine/bot.py", script())
    arena.write("mine/data/weights.bin", "1")
    first = version("mine").fingerprint
    for cache in ("__pycache__/x.pyc", ".git/HEAD", "env/pyvenv.cfg", "node_modules/x.js", "x.log"):
        arena.write(f"mine/{cache}", "x")
    os.utime("mine/bot.py", (0, 0))
    shutil.copytree("mine", "moved")
    assert version("mine").fingerprint == version("moved").fingerprint == first
    arena.write("mine/data/weights.bin", "2")
    assert version("mine").fingerprint != first


def test_a_lone_file_and_a_command_line_are_known_by_their_own_files(arena):
    arena.write("bot.py", script())
    specs = "bot.py", "python3 bot.py"
    first = [version(spec).fingerprint for spec in specs]
    arena.write("neighbour.py", "")
    assert [version(spec).fingerprint for spec in specs] == first
    arena.write("bot.py", script("legal[-1]"))
    assert not {version(spec).fingerprint for spec in specs} & set(first)


def test_a_package_that_python_runs_is_the_bots_source(arena):
    arena.write("pack/inner/brain.py", "")
    first = version("python3 -m pack.inner").fingerprint
    arena.write("pack/inner/brain.py", "changed")
    assert version("python3 -m pack.inner").fingerprint != first


@pytest.mark.slow
def test_a_killed_run_of_a_bot_that_writes_resumes_even_with_no_cache(arena):
    arena.write("mine/bot.py", script("(open('diary.txt', 'a').write('x') and legal[0])"))
    command = ("match", "tiger-dragon", "mine", "builtin:random", "--deals", 60, "--out", "run")
    with arena.start(*command) as run:
        wait_until(arena.stored)
        run.kill()
    wait_until(lambda: not arena.processes())
    arena.env["TDARENA_CACHE"] = str(arena.folder / "empty-cache")
    arena(*command)
    assert arena.stored() == 120


def test_a_build_runs_again_only_when_its_sources_change_or_its_products_go(arena):
    arena.write("mine/source.txt", script())
    arena.write(
        "mine/bot.toml",
        'build = "cp source.txt bot.py; echo >> ../builds"\nrun = "python3 bot.py"\nsources = []',
    )

    def builds():
        prepared = version("mine")
        trio.run(builder(arena).build, prepared)
        return len(arena.read("builds")), prepared.fingerprint

    count, first = builds()
    assert (count, builds()) == (1, (1, first))
    os.remove("mine/bot.py")
    assert builds() == (2, first)
    arena.write("mine/source.txt", script("legal[-1]"))
    count, second = builds()
    assert (count, builds()) == (3, (3, second))
    assert second != first


def test_two_builds_of_one_folder_never_pass_for_each_other(arena):
    arena.write("mine/source.txt", script("legal[PICK]"))

    def cup(**picks):
        build = "sed s/PICK/$PICK/ source.txt > bot.py"
        keys = f'dir = "mine", build = "{build}", run = "python3 bot.py"'
        bots = "\n".join(f"{name} = {{ {keys}, env.PICK = {it} }}" for name, it in picks.items())
        arena.write("cup.toml", f'game = "tiger"\n[bots]\nrandom = "builtin:random"\n{bots}')
        return ("run", "cup.toml", "--dry-run")

    for pick in (0, -1, 0):
        arena(*cup(only=pick))
        assert f"legal[{pick}]" in arena.read("mine/bot.py")
    assert "overwrote its bot.py" in arena.refusal(*cup(first=0, last=-1))


def test_a_failed_build_shows_the_compilers_words_and_is_tried_again(arena):
    arena.write(
        "mine/bot.toml", "build = \"printf 'bot.c:3: error \\\\033[2J'; exit 2\"\nrun = './bot'"
    )
    for _ in range(2):
        said = arena.refusal("match", "tiger", "mine", "builtin:random")
        assert "its build failed with status 2" in said
        assert "bot.c:3: error \\x1b[2J" in said
    assert not list(arena.folder.glob("results/*"))


def test_a_build_has_a_time_limit(arena):
    arena.write("mine/bot.toml", 'build = "yes"\nrun = "true"')
    with pytest.raises(Unplayable, match="build_ms = 300"):
        trio.run(builder(arena, build_ms=300).build, version("mine"))


def test_what_a_build_says_is_bounded(arena):
    arena.write("mine/bot.toml", 'build = "yes | head -c 1000000; false"\nrun = "true"')
    with pytest.raises(Unplayable, match="status 1") as failure:
        trio.run(builder(arena).build, version("mine"))
    assert 1000 < len(failure.value.log) < 70_000


def test_a_build_does_not_outlive_a_runner_that_is_killed(arena):
    arena.write("mine/bot.toml", 'build = "touch began; sleep 600; true"\nrun = "true"')
    with arena.start("match", "tiger", "mine", "builtin:random") as run:
        wait_until((arena.folder / "mine/began").exists)
        assert len(arena.processes()) > 2
        run.kill()
    wait_until(lambda: not arena.processes(), seconds=2)


def test_a_build_whose_program_is_missing_says_so(arena):
    arena.write("mine/bot.toml", 'build = ["no-such-compiler"]\nrun = "true"')
    with pytest.raises(Unplayable, match=r"(?s)not installed.*no-such-compiler"):
        trio.run(builder(arena).build, version("mine"))
