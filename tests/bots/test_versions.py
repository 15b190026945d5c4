"""The code that is judged is the code that was meant."""

import json
import os
import re
import shutil

import pytest
import trio

from tdarena import api
from tdarena.build.program import Builder
from tdarena.build.slot import Slot
from tdarena.config.flags import tournament_of
from tdarena.config.options import TermOptions
from tdarena.games.tiger import Tiger
from tdarena.runner.admission import Admission
from tdarena.runner.watcher import Watcher
from tdarena.versions.specs import from_command_line
from tdarena.versions.version import read_version
from tests.bots.pausing import paused, pausing_bot
from tests.command import script
from tests.experiments.repository import GOOD, commit, git
from tests.machine import need, need_sandbox, need_watching

pytestmark = pytest.mark.slow

#: It plays well if its weights say so, and otherwise passes whenever it can.
WEIGHED = "legal[0] if weights == 'good' or 'pass' not in legal else 'pass'"
RUNS = 'run = "python3 -S bot.py"\n'
REGRESS = ("--game", "tiger-dragon", "--seed", 1, "--elo0", -200, "--elo1", 0, "--jobs", 1)
MATCH = ("match", "tiger-dragon", "--seed", 1)
RIVAL = "builtin:random"


def reads(name):
    return script(f"({WEIGHED})", before=f"weights = open({name!r}).read()\n")


def tells(expression):
    """A bot that logs what it found as it started."""
    return script(before=f"import os, sys\nprint('found', {expression}, file=sys.stderr)\n")


def found(arena, run, bot="b"):
    return set(re.findall("found (.*)", arena.read(f"{run}/logs/{bot}/log.txt")))


@pytest.fixture(autouse=True)
def own_cache(arena, monkeypatch):
    arena.cache = arena.folder / "cache"
    arena.env["TDARENA_CACHE"] = str(arena.cache)
    monkeypatch.setenv("TDARENA_CACHE", str(arena.cache))
    monkeypatch.chdir(arena.folder)


def test_a_ruined_header_beside_the_bots_folder_fails(arena):
    need("c++")
    source = r"""
        #include <cstdio>
        #include <cstring>
        #include "../common/w.hpp"
        char line[1 << 16];
        int main() {
            while (fgets(line, sizeof line, stdin)) {
                char *id = strstr(line, "\"id\":"), *legal = strstr(line, "\"legal\":[");
                int number;
                char move[99] = "";
                if (!id || sscanf(id + 5, "%d", &number) != 1) continue;
                if (legal) sscanf(legal + 10, "%98[^\"]", move);
                if (legal && RUINED && strstr(legal, "\"pass\"")) strcpy(move, "pass");
                printf("{\"id\": %d, \"move\": \"%s\"}\n", number, move);
                fflush(stdout);
            }
        }
    """
    commit(
        arena, {"bot/bot.cpp": source, "common/w.hpp": "#define RUINED 0", ".gitignore": "bot/bot"}
    )
    arena.match("repo/bot", RIVAL)
    commit(arena, {"common/w.hpp": "#define RUINED 1"})
    result = arena.json("regress", "repo/bot", "repo/bot@HEAD~1", *REGRESS, code=1)
    assert (result["verdict"], result["reason"]) == ("fail", "strength")
    assert "repo/common/w.hpp changed since this run began" in arena.match("repo/bot", RIVAL).stderr


def keeps_a_model(arena):
    files = {"bot/bot.py": reads("model.bin"), "bot/bot.toml": RUNS + 'keep = ["model.bin"]'}
    commit(arena, {**files, "bot/model.bin": "good", ".gitignore": "*.bin"})
    git(arena.folder / "repo", "tag", "good")


@pytest.mark.parametrize("name", ["model.bin", "nets/a.bin"])
def test_a_baseline_that_only_looks_for_an_untracked_file_finds_it_as_the_candidate_does(
    arena, name
):
    need_watching()
    before = f"import os\nweights = os.path.exists({name!r}) and 'good'\n"
    files = {"bot/bot.py": script(f"({WEIGHED})", before=before), "bot/bot.toml": RUNS}
    commit(arena, {**files, f"bot/{name}": "", ".gitignore": "*.bin"})
    assert (
        "every one of them level" in arena("regress", "repo/bot", "repo/bot@HEAD", *REGRESS).stdout
    )


def test_a_baseline_with_todays_weights_says_so_every_time(arena):
    keeps_a_model(arena)
    arena.write("repo/bot/model.bin", "bad")
    for _ in range(2):
        said = arena("regress", "repo/bot", "repo/bot@good", *REGRESS, "--skip-tested")
        assert (
            "bot@good and bot share model.bin, as it is today, since git does not hold it. So a "
            "change to it is not measured. Commit it, or run tdarena regress at each commit before "
            "it changes: the history then gives regress that commit's own."
        ) in said.stderr


def test_a_baseline_has_the_weights_that_its_commit_had_or_the_test_is_refused(arena):
    keeps_a_model(arena)
    arena("regress", "repo/bot", RIVAL, *REGRESS, "--max-deals", 1, code=3)
    arena.write("repo/bot/model.bin", "bad")
    test = ("regress", "repo/bot", "repo/bot@good", *REGRESS)
    assert "share" not in arena(*test, code=1).stderr
    shutil.rmtree(arena.cache)
    arena(*test, code=1)
    for folder in (arena.cache, *arena.folder.glob("results/*/")):
        shutil.rmtree(folder)
    assert "had another model.bin than today's" in arena.refusal(*test)


def test_the_cache_keeps_its_bound_but_never_drops_the_best_commits_weights(arena):
    keeps_a_model(arena)
    arena.env["TDARENA_CACHE_MB"] = "0"
    test = ("regress", "repo/bot", "repo/bot@:best", *REGRESS)
    commit(arena, {"README.md": ""})
    arena(*test, "--max-deals", 1, "--out", "first", code=3)
    arena.write("repo/bot/model.bin", "bad")
    arena.match("repo/bot@HEAD", RIVAL)
    assert [path.read_text() for path in arena.cache.glob("files/*/*")] == ["good"]
    assert not list(arena.cache.glob("copies/*/"))
    shutil.rmtree("first")
    arena(*test, code=1)
    arena.env["TDARENA_CACHE_MB"] = "2GB"
    assert "whole number of megabytes" in arena.refusal(*test)


def test_a_file_added_during_a_run_is_part_of_the_bot_from_then_on(arena):
    read = "weights = open('weights.txt').read() if os.path.exists('weights.txt') else 'good'"
    commit(arena, {"bot/bot.py": pausing_bot(arena, f"({WEIGHED})", read)})
    with paused(arena, *MATCH, "repo/bot", RIVAL, "--deals", 3) as run:
        arena.write("repo/bot/weights.txt", "good")
    assert "weights.txt of bot changed during the run, so its results may mix two" in run.said
    commit(arena, {})
    commit(arena, {"bot/notes.md": ""})
    test = ("regress", "repo/bot", "repo/bot@HEAD~1", *REGRESS, "--skip-tested")
    assert [arena.json(*test, *out)["skipped"] for out in (("--out", "test"), ())] == [False, True]
    arena.write("repo/bot/weights.txt", "bad")
    assert arena.json(*test, code=1)["verdict"] == "fail"
    assert "bot changed since playing" in arena.refusal(*test[:-1], "--out", "test")
    again = (*MATCH, "repo/bot", RIVAL, "--deals", 4, "--move-ms", 60_000, "--out", "run")
    assert "bot changed since playing" in arena.refusal(*again)


def test_a_test_is_skipped_only_with_proof(arena):
    def is_skipped(bot):
        done = arena("regress", bot, RIVAL, *REGRESS, "--skip-tested", "--format", "json", code=1)
        return json.loads(done.stdout)["skipped"], done.stderr

    commit(arena, {"bot/bot.toml": 'run = "false"', ".gitignore": "*.bin"})
    assert [is_skipped("repo/bot")[0] for _ in range(2)] == [False, True]
    arena("history", "--html", "repo/plot")
    assert is_skipped("repo/bot")[0]
    arena.write("repo/untracked.bin", "x")
    assert not is_skipped("repo/bot")[0]
    arena.write("repo/bot/bot.toml", 'run = "false"\nsources = ["../a.bin"]\nignore = ["notes"]')
    assert 'sources names "../a.bin"' in arena.refusal(*MATCH, "repo/bot", RIVAL)
    for name, skips in {"a.bin": False, "b.bin": True, "bot/notes/x": True, "bot/x": False}.items():
        arena.write(f"repo/{name}", "y")
        assert is_skipped("repo/bot")[0] == skips
    arena.write("loose/bot.toml", 'run = "false"')
    is_skipped("loose")
    skipped, said = is_skipped("loose")
    assert not skipped
    assert "loose is in no git repository and has not declared its sources" in said


def test_what_a_bot_from_git_writes_never_reaches_the_next_run_or_its_rival(arena):
    bot = tells("open('weights.txt').read()") + "open('weights.txt', 'w').write('learnt')"
    commit(arena, {"bot/bot.py": bot, "bot/weights.txt": "committed"})
    for out in ("r1", "r2"):
        arena.match("a=repo/bot@HEAD", "b=repo/bot@HEAD", out=out)
        assert found(arena, out, "a") == found(arena, out, "b") == {"committed"}


@pytest.mark.parametrize("harm", ["emptied", "pruned"])
def test_a_damaged_cache_is_restored(arena, harm):
    files = {"bot/source": tells("len(open('big').read())"), "bot/big": "x" * 2_000_000}
    commit(arena, {**files, "bot/bot.toml": RUNS + 'build = "cp source bot.py; echo 1 >>bot.py"'})
    arena.match("b=repo/bot@HEAD", RIVAL, out="r1")
    for path in arena.cache.glob("files/*/*"):
        path.write_text("") if harm == "emptied" else shutil.rmtree(path.parent, ignore_errors=True)
    arena.match("b=repo/bot@HEAD", RIVAL, out="r2")
    assert found(arena, "r2") == {"2000000"}


def test_a_commit_is_built_once_whatever_its_params(arena):
    build = f'build = "cp source bot.py; echo >> {arena.folder}/builds"\n'
    commit(arena, {"bot/source": GOOD, "bot/bot.toml": RUNS + build})
    for wild in (1, 2):
        arena.match(f"repo/bot@HEAD:wild={wild}", RIVAL, out=f"r{wild}")
    assert arena.read("builds") == "\n"
    assert set(arena.standings("r2")) == {"bot@HEAD:wild=2", "random"}


def test_a_file_that_has_since_left_lfs_is_its_content_and_never_a_pointer(arena):
    need("git-lfs")
    commit(arena, {"bot/bot.py": tells("open('w.bin').read()")})
    repo = arena.folder / "repo"
    git(repo, "lfs", "install", "--local")
    commit(arena, {".gitattributes": "*.bin filter=lfs -text", "bot/w.bin": "old weights"})
    commit(arena, {".gitattributes": "", "bot/w.bin": "new weights"})
    arena.env["GIT_LFS_SKIP_SMUDGE"] = "1"
    said = arena.refusal(*MATCH, "repo/bot@HEAD~1", RIVAL)
    assert "at HEAD~1, bot/w.bin is only a pointer to Git LFS" in said
    del arena.env["GIT_LFS_SKIP_SMUDGE"]
    arena.match("b=repo/bot@HEAD~1", RIVAL)
    assert found(arena, "run") == {"old weights"}


def test_a_submodule_is_found_after_it_has_moved_and_refused_until_it_is_fetched(arena):
    commit(arena, {"w.txt": "in the submodule"})
    os.rename("repo", "library")
    commit(arena, {"bot/bot.py": tells("open('lib/w.txt').read()")})
    submodule = ("-c", "protocol.file.allow=always", "submodule")
    git("repo", *submodule, "add", arena.folder / "library", "bot/lib")
    commit(arena, {})
    git("repo", "mv", "bot/lib", "bot/moved")
    commit(arena, {})
    git(".", "clone", "repo", "clone")
    said = arena.refusal(*MATCH, "clone/bot@HEAD~1", RIVAL)
    assert "bot/lib is a submodule whose commit this clone lacks" in said
    git("clone", *submodule, "update", "--init")
    arena.match("b=clone/bot@HEAD~1", RIVAL)
    assert found(arena, "run") == {"in the submodule"}


@pytest.mark.parametrize("order", ["r1 clear r2 r1", "r1 r2 clear r1"])
def test_a_bot_that_writes_resumes_after_another_run_and_without_the_cache(arena, order):
    arena.write("bot/bot.py", script(before="open('stats.txt', 'a').write('x')\n"))
    for deals, step in enumerate(order.split(), 1):
        if step == "clear":
            shutil.rmtree(arena.cache)
        else:
            said = arena.match("bot", RIVAL, deals=deals, out=step).stderr
    assert arena.stored("r1") == 8
    assert "stats.txt of bot has changed since this run began" in said


def test_what_a_bot_ignores_is_never_mentioned(arena):
    bot = script(before="open('stats.txt', 'a').write('x')\n")
    commit(
        arena, {"bot/bot.py": bot, "bot/bot.toml": RUNS + 'ignore = ["*.txt"]', "b/bot.py": GOOD}
    )
    for deals in (1, 2):
        assert "changed" not in arena.match("repo/bot", "repo/b", deals=deals).stderr


def test_a_data_file_that_is_moved_away_in_mid_run_is_not_the_bots_fault(arena):
    arena.write("bot/bot.py", pausing_bot(arena, each_match="open('book.txt')"))
    arena.write("bot/book.txt", "")
    command = (*MATCH, "bot", RIVAL, "--deals", 3, "--isolation", "fresh")
    with paused(arena, *command) as run:
        os.rename("bot/book.txt", "book.txt")
    assert (run.returncode, arena.stored(), arena.faults()) == (2, 2, [])
    assert f"bot lost a file during the run ({arena.folder}/bot/book.txt)" in run.said
    again = (*command, "--move-ms", 60_000, "--out", "run")
    assert "changed since playing" in arena.refusal(*again)
    os.rename("book.txt", "bot/book.txt")
    arena(*again)
    assert (arena.stored(), arena.faults()) == (6, [])


@pytest.mark.parametrize(
    ("build", "code", "words"),
    [
        ("echo x >/dev/full || cat bot.toml >/dev/full", 4, "No space left on device"),
        ("kill -9 $$", 4, "it was killed"),
        ("no-such-compiler", 2, "not installed"),
    ],
)
def test_a_build_that_the_machine_broke_is_no_verdict(arena, build, code, words):
    if "/dev/full" in build and not os.path.exists("/dev/full"):
        pytest.skip("it needs /dev/full")
    arena.write("bot/bot.toml", f'{RUNS}build = "{build}"')
    assert words in arena.refusal("regress", "bot", RIVAL, *REGRESS, code=code)
    assert not os.path.exists("results/history.jsonl")


def test_a_fault_on_a_full_disk_is_not_stored_but_mere_words_are(arena, monkeypatch):
    arena.write("bot/bot.sh", "echo No space left on device >&2; exit 1")
    arena.match("bot", RIVAL)
    assert arena.faults() == [("bot", "crash")] * 2
    monkeypatch.setattr("tdarena.process.launch._NEARLY_FULL", float("inf"))
    version = read_version(from_command_line(["bot"])[0])
    launch = trio.run(Builder(Tiger, "tiger", Slot(), None, 1000).build, version).launch
    with pytest.raises(api.MachineError, match=r"bot failed, but the disk of .* is full"):
        launch.check_fault_is_own("OSError: No space left on device")


def test_a_mistyped_path_with_a_space_never_runs_its_first_word(arena):
    for name in ("my", "my bots/eng"):
        arena.write(name, "#!/usr/bin/env python3\n" + GOOD, executable=True)
    for typed in ("./my bots/engg", "./my bot/eng"):
        said = arena.refusal(*MATCH, typed, RIVAL)
        assert f"no such path, though {arena.folder}/my bots exists" in said
    assert from_command_line(["./my --fast"])[0].run == ("./my", "--fast")


@pytest.mark.parametrize("params", ["limit = inf", "limit = nan", "limit = [1, { a = -inf }]"])
def test_params_that_json_cannot_carry_are_refused(arena, params):
    arena.write("bot/bot.toml", f"{RUNS}params = {{ {params} }}")
    assert "params.limit is inf or nan" in arena.refusal(*MATCH, "bot", RIVAL)


def test_a_spec_may_end_in_params_and_one_that_worked_keeps_its_meaning(arena):
    commit(arena, {"bot/bot.py": GOOD, "bot/bot.toml": RUNS + "params = { a = 0, z = 9 }"})
    arena.write("odd:a=1/bot.py", GOOD)

    def params(spec):
        return from_command_line([spec])[0].params

    assert params("repo/bot:a=1,b=x y,c=[1,2]") == {"a": 1, "b": "x y", "c": [1, 2], "z": 9}
    assert (
        params("n=repo/bot@HEAD:a=0.5")
        == params("repo/bot@HEAD^{/Change}:a=0.5")
        == {"a": 0.5, "z": 9}
    )
    assert params("repo/bot/bot.py:url=http://x:a=1") == {"url": "http://x:a=1"}
    assert params("odd:a=1") == params("python3 repo/bot/bot.py --to host:a=1") == {}
    assert "params.a is inf" in arena.refusal(*MATCH, "repo/bot:a=inf", RIVAL)


def test_a_run_keeps_its_versions_when_the_bots_and_the_cache_are_gone(arena):
    bot = tells("open('../common/w.txt').read(), os.path.islink('.venv'), os.listdir('empty')")
    arena.write("code/bot/bot.py", bot)
    arena.write("code/bot/bot.toml", RUNS + 'sources = ["../common"]')
    arena.write("code/common/w.txt", "then")
    arena.write("code/bot/.venv/pyvenv.cfg", "")
    os.mkdir("code/bot/empty")
    open(b"code/bot/\xff", "w").close()
    arena.write("code/lone.py", GOOD)
    arena.match("dev.3=code/bot", f"lone=python3 {arena.folder}/code/lone.py", out="pool")
    for gone in ("code", arena.cache):
        shutil.rmtree(gone)
    arena.match("b=pool::dev.3:wild=1", "pool::lone")
    assert (found(arena, "run"), arena.faults()) == ({"then True []"}, [])
    assert 'Did you mean "dev.3"?' in arena.refusal(*MATCH, "pool::dev.4", RIVAL)
    for path in arena.folder.glob("pool/versions/files/*/*"):
        path.write_text("damaged")
    assert "no whole copy is left of its file" in arena.refusal(*MATCH, "pool::lone", RIVAL)


def test_large_files_are_kept_once_for_all_commits_and_runs(arena):
    for number in range(2):
        commit(arena, {"bot/bot.py": f"{GOOD}# {number}", "bot/weights": "w" * 2_000_000})
        arena.match("repo/bot", "repo/bot@HEAD", out=f"results/{number}")
    ours = [*arena.cache.rglob("*"), *arena.folder.glob("results/**/*")]
    assert len({path.stat().st_ino for path in ours if path.stat().st_size == 2_000_000}) == 1


def test_a_program_in_a_tools_cache_is_part_of_the_version(arena):
    arena.write("bot/bot.toml", 'run = "target/release/bot"')
    arena.write("bot/target/CACHEDIR.TAG", "")
    fingerprints = set()
    for text in ("old", "new"):
        arena.write("bot/target/release/bot", text)
        fingerprints.add(read_version(from_command_line(["bot"])[0]).fingerprint)
    assert len(fingerprints) == 2


def test_in_the_sandbox_a_bot_sees_its_sources_and_no_more_of_its_repository(arena):
    need_sandbox()
    files = {"bot/bot.py": tells("sorted(os.listdir('..'))"), "common/w": "", "secret": ""}
    files |= {"bot/bot.toml": RUNS + 'sources = ["../common"]\nbuild = "cat ../common/w"'}
    commit(arena, {**files, "plain/bot.py": tells("os.getcwd()")})
    arena.match("a=repo/bot", "b=repo/bot@HEAD", "c=repo/plain@HEAD", "--isolation", "sandbox")
    assert found(arena, "run", "a") == found(arena, "run", "b") == {"['bot', 'common']"}
    assert found(arena, "run", "c") == {"/bot"}


@pytest.mark.parametrize("key", ["sources", "keep"])
def test_a_submission_cannot_reach_outside_its_folder(arena, key):
    arena.write("entries/eve/bot.toml", f'{RUNS}{key} = ["../../cup.toml"]')
    arena.write("entries/eve/bot.py", GOOD)
    top = 'game = "tiger"\nsubmissions = "entries"\nisolation = "reuse"\n'
    arena.write("cup.toml", f'{top}bots = {{ a = "{RIVAL}", b = "{RIVAL}" }}')
    (eve,) = api.run("cup.toml", dry_run=True).unplayable
    assert eve.reason.startswith(f'its {key} names "../../cup.toml", outside its folder.')


def test_a_working_tree_is_taken_as_a_version_that_later_edits_do_not_touch(arena):
    arena.write("bot/bot.toml", RUNS + 'build = "cp source bot.py"')
    (bot,) = from_command_line(["bot"])
    os.mkdir("run")
    with Admission(
        tournament_of("tiger", TermOptions()), arena.folder / "run", Watcher()
    ) as admission:
        fingerprints = []
        for text in ("first", "second", "first"):
            arena.write("bot/source", text)
            fingerprints.append(admission.read(bot).fingerprint)
        version = admission.read(admission.read(bot).stored)
        assert not trio.run(admission.admit, [version])
        arena.write("bot/source", "third")
        copy = arena.folder / admission.launch("bot").folder
        assert (copy / "bot.py").read_text() == "first"
    assert fingerprints[0] == fingerprints[2] == version.fingerprint != fingerprints[1]
    assert not copy.exists()
    assert not os.path.exists("bot/bot.py")
