"""What a copy may read, that it stays whole, and that each cure works."""

import shutil

import pytest

from tests.bots.pausing import paused, pausing_bot
from tests.bots.projects import BY_GLOB, python_bot
from tests.command import script
from tests.experiments.repository import GOOD, commit
from tests.machine import ROOT, need, need_watching

pytestmark = pytest.mark.slow

RUNS = 'run = "python3 bot.py"\n'
REGRESS = ("--game", "tiger-dragon", "--seed", 1, "--elo0", -200, "--elo1", 0, "--jobs", 1)
TEST = ("regress", "repo/bot", "repo/bot@HEAD", *REGRESS)
IGNORED = {".gitignore": "*.bin\n*.mk\n.cache\n__pycache__\n", "bot/bot.toml": RUNS}
LEAGUE = 'game = "tiger-dragon"\nformat = "league"\nplayers = 2\ndeals = 4\n[bots]\n'


@pytest.fixture(autouse=True)
def own_cache(arena):
    need_watching()
    arena.env["TDARENA_CACHE"] = str(arena.folder / "cache")


def error(done):
    assert done.returncode == 2, done.stdout
    return done.stderr[done.stderr.index("Error: ") :]


def cure(arena, message, which):
    """Add one of the lines that a message offers to the bot.toml."""
    lines = [line.strip() for line in message.splitlines() if line.startswith("  ")]
    arena.write("repo/bot/bot.toml", RUNS + lines[which])


@pytest.mark.parametrize("which", [0, 1])
def test_a_file_that_git_lacks_is_refused_with_two_lines_that_each_cure_it(arena, which):
    commit(arena, {**IGNORED, "bot/bot.py": python_bot(BY_GLOB), "bot/net-0042.bin": "0"})
    message = error(arena("match", "tiger-dragon", "repo/bot@HEAD", "builtin:random", code=None))
    assert message == (
        "Error: bot@HEAD reads net-0042.bin, and lacks that file, since git does not hold it. Add "
        "this line to its bot.toml:\n"
        '  keep = ["net-0042.bin"]\n'
        "If the file makes no difference to its play, add this one instead:\n"
        '  ignore = ["net-0042.bin"]\n'
    )
    cure(arena, message, which)
    arena(*TEST)


@pytest.mark.parametrize("name", ["../nets/new.bin", ".cache/net.bin"])
def test_a_file_that_is_looked_for_before_it_is_opened_is_found_out(arena, name):
    looks = python_bot(f"os.path.exists('{name}') and open('{name}').read()")
    commit(arena, {**IGNORED, "bot/bot.py": looks, f"bot/{name}": "0"})
    match = ("match", "tiger-dragon", "repo/bot@HEAD", "builtin:random")
    assert f'keep = ["{name}"]' in error(arena(*match, code=None))


def test_a_file_that_only_the_candidate_reads_must_be_kept_too(arena):
    commit(arena, {**IGNORED, "bot/bot.py": GOOD, "bot/net.bin": "0"})
    arena.write("repo/bot/bot.py", python_bot(BY_GLOB))
    message = error(arena(*TEST, code=None))
    assert message.startswith("Error: bot reads net.bin, and bot@HEAD lacks that file, since git")


def test_new_files_that_are_still_to_be_committed_are_ordinary(arena):
    commit(arena, {**IGNORED, "bot/bot.py": GOOD})
    arena.write("repo/bot/helper.py", "LEVEL = open('level.txt').read()")
    arena.write("repo/bot/level.txt", "0")
    arena.write("repo/bot/bot.py", script(before="import helper\n"))
    arena(*TEST)


def test_a_bot_may_write_a_file_that_an_earlier_run_left_and_read_it_back(arena):
    writes = script(before="open('out.bin', 'w').write('new')\nopen('out.bin').read()\n")
    commit(arena, {**IGNORED, "bot/bot.py": writes, "bot/out.bin": "old"})
    arena(*TEST)


def test_a_neighbour_that_sources_leaves_out_is_refused_until_it_is_listed(arena):
    before = "import sys\nsys.path.append('../common')\ntry: import shared\nexcept ImportError: 0\n"
    files = {"bot/bot.py": script(before=before), "common/shared.py": ""}
    commit(arena, {**IGNORED, **files, "bot/bot.toml": RUNS + "sources = []"})
    message = error(arena(*TEST, code=None))
    assert 'sources = ["../common/shared.py"]' in message
    cure(arena, message, 0)
    arena(*TEST)


def test_a_league_refuses_a_bot_that_would_play_on_without_its_neighbour(arena):
    arena.write("project/dev/bot.py", python_bot("any(map(open, glob.glob('../nets/*.bin')))"))
    arena.write("project/nets/a.bin", "0")
    arena.write("pool.toml", LEAGUE + 'dev = "project/dev"\nrandom = "builtin:random"')
    assert 'sources = ["../nets/a.bin"]' in error(arena("run", "pool.toml", code=None))


def test_an_older_version_that_is_found_out_in_mid_play_sits_out_from_then_on(arena):
    level = arena.folder / "dev" / "level.txt"
    arena.write(
        "dev/bot.py", python_bot(f"os.path.exists('{level}') and open('{level}').read()", 1)
    )
    arena.write("pool.toml", LEAGUE + 'dev = "dev"\nrandom = "builtin:random"')
    run = ("run", "pool.toml", "--out", "run", "--jobs", 1)
    arena(*run)
    arena.write("dev/level.txt", "0")
    arena.write("dev/bot.py", GOOD)
    assert "dev.1 will keep its rating and play no more." in error(arena(*run, code=None))
    assert f"dev.1 keeps its rating, but cannot play now: dev.1 read {level}" in arena(*run).stderr
    assert not any({"dev.1", "dev.2"} == set(match["bots"]) for match in arena.matches())


def test_an_idle_league_copies_and_builds_nothing(arena):
    builds = arena.write("builds", "")
    arena.write("dev/bot.toml", RUNS + f"build = 'echo >> {builds}'")
    arena.write("pool.toml", LEAGUE + 'dev = "dev"\nrandom = "builtin:random"')
    run = ("run", "pool.toml", "--out", "run", "--jobs", 1)
    for number in range(3):
        arena.write("dev/bot.py", f"# {number}\n{GOOD}")
        arena(*run)
    shutil.rmtree(arena.folder / "cache")
    builds.write_text("")
    arena(*run)
    assert not builds.read_text()
    arena(*run, "--max-matches", 2)
    assert builds.read_text() in ("\n", "\n\n")


@pytest.mark.parametrize(
    ("build", "words"),
    [
        ("cat TOP/level.txt > built.txt", "level.txt, which is in today's working tree"),
        ("make -s", 'keep = ["local.mk"]'),
    ],
)
def test_a_build_is_watched_too_and_so_is_one_that_is_taken_from_the_cache(arena, build, words):
    need("make")
    keys = RUNS + f"build = '{build}'".replace("TOP", str(arena.folder / "repo"))
    files = {"bot/Makefile": "-include local.mk\nall: ;", "bot/local.mk": "", "level.txt": "0"}
    commit(arena, {**IGNORED, **files, "bot/bot.py": GOOD, "bot/bot.toml": keys})
    for _ in range(2):
        assert words in error(arena(*TEST, code=None))


def test_two_builds_that_write_one_program_outside_their_copies_are_refused(arena):
    program = arena.folder / "installed.py"
    keys = f'run = "python3 {program}"\nbuild = "cp bot.py {program}"'
    commit(arena, {"bot/bot.py": GOOD, "bot/bot.toml": keys})
    assert f"wrote {program}, outside its copy" in error(arena(*TEST, code=None))


def test_a_cache_within_the_repository_is_ordinary(arena):
    commit(arena, {**IGNORED, "bot/bot.py": GOOD})
    arena.env["TDARENA_CACHE"] = str(arena.folder / "repo" / "bot" / "cache")
    arena.write("repo/bot/cache/CACHEDIR.TAG", "")
    arena(*TEST)


def test_with_nothing_watched_one_line_settles_all_that_is_in_doubt(arena):
    commit(arena, {**IGNORED, "bot/bot.py": GOOD})
    for name in ("bot/a.bin", "bot/logs/1.txt", "bot/logs/2.txt", "notes.txt", "bot/new.py"):
        arena.write(f"repo/{name}", "")
    arena.env["TDARENA_WATCH"] = "off"
    message = error(arena(*TEST, code=None))
    assert message == (
        "Error: bot@HEAD lacks what git does not hold: a.bin, logs, ../notes.txt. Here tdarena "
        "cannot watch whether the bot reads that. List what it reads under keep. If it reads none "
        "of it, add this line to its bot.toml:\n"
        '  ignore = ["a.bin", "logs", "../notes.txt"]\n'
    )
    cure(arena, message, 0)
    arena(*TEST)
    arena.env["TDARENA_WATCH"] = "no"
    assert error(arena(*TEST, code=None)) == 'Error: TDARENA_WATCH is "no". Set it to on or off.\n'


def paused_test(arena):
    """Of a bot that looks for its data at each match, and plays on without."""
    looks = "os.path.exists('level.txt') and open('level.txt').read()"
    files = {"bot/bot.py": pausing_bot(arena, each_match=looks), "bot/level.txt": "0"}
    commit(arena, {**IGNORED, **files})
    counts = arena.read("repo/bot/bot.py").replace("== 3", "== 7")
    commit(arena, {"bot/bot.py": counts})
    return paused(arena, *TEST[:-2])


@pytest.mark.parametrize("watch", ["on", "off"])
@pytest.mark.parametrize("lost", ["", "copies/*/*/bot/level.txt"])
def test_no_verdict_is_recorded_if_the_baselines_copy_loses_a_file(arena, watch, lost):
    arena.env["TDARENA_WATCH"] = watch
    with paused_test(arena) as process:
        if lost:
            next((arena.folder / "cache").glob(lost)).unlink()
        else:
            shutil.rmtree(arena.folder / "cache")
    assert process.returncode == 4
    assert "The copy of bot@HEAD lost or changed a file while it played" in process.said
    assert not (arena.folder / "results" / "history.jsonl").exists()


@pytest.mark.parametrize("change", ["edit", "delete"])
def test_no_verdict_is_recorded_if_a_file_changes_under_the_candidate(arena, change):
    level = arena.folder / "repo" / "bot" / "level.txt"
    with paused_test(arena) as process:
        level.write_text("0.9") if change == "edit" else level.unlink()
    assert process.returncode == 2
    assert f"{level} changed while bot was playing with it" in process.said
    assert not (arena.folder / "results" / "history.jsonl").exists()


def test_a_file_that_the_candidate_never_reads_may_change(arena):
    arena.write("repo/bot/notes.md", "before")
    with paused_test(arena) as process:
        arena.write("repo/bot/notes.md", "after")
        arena.write("repo/bot/level.txt", "0")
    assert process.returncode == 0


def test_tdarena_itself_may_be_installed_from_the_bots_repository(arena):
    shutil.copytree(ROOT / "tdarena", arena.folder / "repo" / "tdarena")
    keys = RUNS + "build = 'true'"
    commit(
        arena, {**IGNORED, "bot/bot.py": script(before="import tdarena\n"), "bot/bot.toml": keys}
    )
    arena.env["PYTHONPATH"] = str(arena.folder / "repo")
    arena.match("repo/bot@HEAD", "builtin:random", process=True)
    assert not arena.faults()


@pytest.mark.parametrize("keep", ["models", "models/1.bin"])
def test_a_new_file_of_weights_is_never_given_to_a_commit_that_was_tested_without(arena, keep):
    newest = python_bot("open(max(glob.glob('models/*.bin'))).read()")
    keys = f"{RUNS}keep = [{keep!r}]"
    commit(arena, {**IGNORED, "bot/bot.py": newest, "bot/bot.toml": keys, "bot/models/1.bin": "0"})
    commit(arena, {"bot/notes.md": ""})
    nightly = ("regress", "repo/bot", "repo/bot@:best", *REGRESS)
    arena(*nightly)
    arena.write("repo/bot/models/2.bin", "0.9")
    if keep != "models":
        cure(arena, error(arena(*nightly, code=None)), 0)
    assert arena.json(*nightly, code=1)["reason"] == "strength"


def test_a_param_may_move_on_to_another_checkpoint_that_git_ignores(arena):
    reads = python_bot("open(params['ckpt']).read()")
    for name, sloppiness in (("1.bin", "0"), ("2.bin", "0.9")):
        keys = f"{RUNS}params.ckpt = '../ckpts/{name}'"
        files = {"bot/bot.py": reads, "bot/bot.toml": keys, f"ckpts/{name}": sloppiness}
        commit(arena, IGNORED | files)
    done = arena("regress", "repo/bot", "repo/bot@HEAD~1", *REGRESS, code=1)
    assert "arning" not in done.stderr
