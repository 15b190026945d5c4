import json
import re
import shlex
import signal
from xml.etree import ElementTree

import pytest

from tdarena.experiments.history import Trial, TrialBot, best_bot
from tdarena.report.junit import JunitCase, junit
from tdarena.stats.sprt import Question
from tests.command import script, wait_until, zoo
from tests.experiments.repository import GOOD, WEAK, commit, git

WIDE = ("--elo0", -100, "--elo1", 0)
SHORT = ("--rule", "target=3", "--jobs", 1, "--out", "run")


def regress(*words, game="tiger-dragon", seed=1):
    return ("regress", *words, "--game", game, *(("--seed", seed) if seed else ()))


@pytest.fixture(autouse=True)
def bots(arena):
    arena.write("good.py", GOOD)
    arena.write("weak.py", WEAK)


@pytest.mark.slow
def test_a_bot_against_itself_passes_at_deal_101_with_every_deal_level(arena):
    command = regress("builtin:random", "builtin:random", "--out", "run")
    assert "every one of them level" in arena(*command).stdout
    result = arena.json(*command)
    assert (result["verdict"], result["deals"], result["elo"], result["seed"]) == (
        "pass",
        101,
        0,
        1,
    )
    assert result["low"] < 0 < result["high"]
    assert len(arena.json("history")["tests"]) == 1


@pytest.mark.parametrize("seats", [("--players", 3), ("--players", 4), ("--rule", "partners=true")])
def test_the_candidate_is_one_side_and_the_baseline_all_others(arena, seats):
    assert arena.json(*regress("weak.py", "good.py", *WIDE, *seats, *SHORT), code=1)["elo"] < 0
    assert {match["bots"].count("weak") for match in arena.matches()} == {1 + ("--rule" in seats)}


@pytest.mark.slow
def test_the_verdict_is_the_same_at_any_jobs_and_after_an_interruption(arena):
    arena.write("near.py", script("(legal[0] if dice.random() < 0.95 else dice.choice(legal))"))
    words = ("near.py", "good.py", "--elo0", -25, "--rule", "target=1")
    with arena.start(*regress(*words, "--out", "resumed", "--jobs", 3)) as run:
        wait_until(lambda: arena.stored("resumed"))
        run.send_signal(signal.SIGINT)
        assert "To resume" in run.communicate()[1]
    assert run.returncode == 130
    assert not (arena.folder / "results/history.jsonl").exists()
    results = [
        arena.json(*regress(*words, "--out", out, "--jobs", jobs, seed=seed), code=None)
        for out, jobs, seed in (("one", 1, 1), ("four", 4, 1), ("resumed", 2, None))
    ]
    assert len({(it["verdict"], it["deals"], it["llr"], it["elo"]) for it in results}) == 1
    assert arena.export("one") == arena.export("four") == arena.export("resumed")


@pytest.mark.slow
def test_winning_or_losing_everything_ends(arena):
    arena.write("quitter.py", script("'resign'"))
    words = ("--opening", 2, "--elo0", -1500, "--elo1", -500, "--rule", "max_turns=5")
    lost = arena.json(*regress("quitter.py", "good.py", *words, game="pai-sho"), code=1)
    won = arena.json(*regress("good.py", "quitter.py", "--gain", game="pai-sho"))
    assert (lost["low"], won["high"]) == (None, None)
    assert lost["high"] < 0 < won["low"]


@pytest.mark.parametrize(
    "words", [("--elo0", 0), ("--alpha", 0), ("--beta", "nan"), ("--max-deals", 0)]
)
def test_a_question_with_no_answer_is_a_usage_error(arena, words):
    assert words[0] in arena.refusal(*regress("good.py", "good.py", *words))


@pytest.mark.parametrize("budget", [("--max-deals", 10), ("--max-minutes", 0.0001)])
def test_a_small_budget_is_undecided_and_says_what_it_would_take(arena, budget):
    done = arena(*regress("good.py", "good.py", *budget, "--junit", "out/j.xml"), code=3)
    assert re.search(r"UNDECIDED: .* about [\d,]+ more deals", done.stdout)
    assert ElementTree.parse(arena.folder / "out/j.xml").find(".//skipped") is not None


def test_a_game_with_no_chance_gets_an_opening_and_each_night_a_new_seed(arena):
    words = regress("good.py", "good.py", "--max-deals", 20, game="tiger", seed=None)
    nights = [arena(*words, "--format", "json", code=3) for _ in range(2)]
    results = [json.loads(night.stdout) for night in nights]
    assert results[0]["seed"] != results[1]["seed"]
    assert f"Seed: {results[0]['seed']}" in nights[0].stderr
    assert len({str(match["moves"]) for match in arena.matches(results[0]["run"])}) > 5


def test_a_fault_of_the_candidate_fails_unless_it_is_allowed(arena):
    words = (f"shaky={zoo('raises_in_match', 9)}", zoo("first"), "--jobs", 1, "--max-deals", 6)
    done = arena(*regress(*words, "--junit", "j.xml", "--markdown", "m.md"), code=1)
    assert done.stdout.startswith("FAIL: shaky had 1 fault in 5 deals")
    assert "a rare position" in ElementTree.parse(arena.folder / "j.xml").find(".//failure").text
    assert "**FAIL" in arena.read("m.md")
    arena(*regress(*words, "--max-faults", 1), code=3)


def test_a_bots_words_stay_text_in_junit(arena):
    arena.write("rude.sh", r"printf ']]><x y=\"&\033\377' >&2; exit 1")
    arena(*regress("rude.sh", "good.py", "--junit", "j.xml"), code=1)
    assert "]]><x y=" in ElementTree.parse(arena.folder / "j.xml").find(".//failure").text


def test_a_broken_candidate_fails_and_a_broken_baseline_is_an_error(arena):
    arena.write("broken/bot.toml", 'build = "echo syntax error; false"\nrun = "./bot"')
    result = arena.json(*regress("broken", "good.py"), code=1)
    assert (result["verdict"], result["reason"], result["elo"]) == ("fail", "build", None)
    assert "syntax error" in result["trouble"]
    arena.write("j.xml", "last night's pass")
    assert "syntax error" in arena.refusal(*regress("good.py", "broken", "--junit", "j.xml"))
    assert "syntax error" in ElementTree.parse(arena.folder / "j.xml").find(".//error").text
    assert "not a file" in arena.refusal(*regress("good.py", "good.py", "--markdown", ""))
    assert "syntax error" in arena.refusal(*regress("broken", "broken"))
    assert "baseline" in arena.refusal(*regress("good.py", zoo("exits", 1)))
    assert "baseline" in arena.refusal(*regress("good.py", zoo("exits", 1), "--max-deals", 1))
    assert "neither a file nor a program" in arena.refusal(*regress("absent", "good.py"))


def test_a_weakened_commit_fails_with_the_move_where_it_went_wrong(arena):
    commit(arena, {"bots/mine/bot.py": GOOD, ".gitattributes": "* export-ignore"})
    commit(arena, {"bots/mine/bot.py": WEAK})
    done = arena(*regress("repo/bots/mine", "repo/bots/mine@HEAD~1", *WIDE), code=1)
    assert done.stdout.startswith("FAIL: mine is weaker than mine@HEAD~1: -")
    assert "mine played: pass" in done.stdout
    move, better, command = re.search(
        r"at move (\d+).*?mine@HEAD~1 played: (defend \w+)\n *tdarena (.*?)\n",
        done.stdout,
        re.DOTALL,
    ).groups()
    assert re.search(rf"^ +{move} .* {better} ", arena(*shlex.split(command)).stdout, re.MULTILINE)
    arena(*regress("repo/bots/mine@HEAD~1", "repo/bots/mine", *WIDE))
    assert git(arena.folder / "repo", "status", "--porcelain", "--ignored") == ""


def test_a_ref_in_a_file_has_its_whole_repository_and_what_it_keeps(arena):
    bot = script(before="open('../../shared.txt'); open('model.bin')\n")
    commit(arena, {"bots/mine/bot.py": bot, "shared.txt": "x"})
    git(arena.folder / "repo", "tag", "v1")
    commit(arena, {"bots/mine/bot.py": "broken"})
    arena.write("repo/bots/mine/model.bin", "weights")
    arena.write(
        "cup.toml",
        """
        game = "tiger"
        deals = 1
        bots.random = "builtin:random"
        bots.old = { dir = "repo/bots/mine", git = "v1", keep = ["model.bin"] }
        """,
    )
    arena("run", "cup.toml", "--out", "run")
    assert arena.faults() == []
    assert '"v9" is not a commit' in arena.refusal("match", "tiger", "repo/bots/mine@v9", "good.py")


def test_a_shallow_clone_that_lacks_the_ref_is_told_the_cure(arena):
    commit(arena, {"mine/bot.py": GOOD})
    commit(arena, {"mine/bot.py": WEAK})
    git(arena.folder, "clone", "--depth", 1, (arena.folder / "repo").as_uri(), "shallow")
    assert "git fetch --unshallow" in arena.refusal(*regress("shallow/mine", "shallow/mine@HEAD~1"))


@pytest.mark.slow
def test_nights_on_fresh_clones_share_only_the_history(arena):
    nights = iter(range(1, 9))

    def night(code):
        clone = f"night{next(nights)}"
        git(arena.folder, "clone", "repo", clone)
        arena.env["TDARENA_CACHE"] = str(arena.folder / f"{clone}-cache")
        words = regress("bots/mine", "bots/mine@:best", "--skip-tested", *WIDE, "--format", "json")
        done = arena(*words, "--history", "../history.jsonl", cwd=arena.folder / clone, code=code)
        return json.loads(done.stdout), done.stderr

    declared = 'run = "python3 bot.py"\nsources = []'
    first = commit(arena, {"bots/mine/bot.py": WEAK, "bots/mine/bot.toml": declared})
    best = commit(arena, {"bots/mine/bot.py": GOOD})
    gain, warning = night(0)
    assert "HEAD~1" in warning
    assert gain["baseline"]["commit"] == first
    assert gain["low"] > 0
    assert night(0)[0]["skipped"]
    commit(arena, {"bots/mine/bot.py": GOOD + "# tidied\n"})
    level = night(0)[0]
    assert (level["baseline"]["commit"], level["skipped"]) == (best, False)
    commit(arena, {"bots/mine/bot.py": WEAK})
    assert night(1)[0]["baseline"]["commit"] == best
    commit(arena, {"README.md": "Nothing about the bot."})
    assert night(1)[0]["skipped"]
    shown = arena("history", "--history", "history.jsonl").stdout
    assert re.findall(r"\b(pass|fail)\b", shown) == ["pass", "pass", "fail"]
    assert "Trend: " in shown


@pytest.mark.slow
def test_a_gain_that_was_tested_before_it_was_committed_becomes_the_best(arena):
    for source in (WEAK, WEAK + "# again\n"):
        commit(arena, {"mine/bot.py": source})
    night = regress("repo/mine", "repo/mine@:best", "--skip-tested", *WIDE)
    arena.write("repo/mine/bot.py", GOOD)
    assert arena.json(*night)["candidate"]["dirty"]
    gain = commit(arena, {})
    assert arena.json(*night)["skipped"]
    commit(arena, {"mine/bot.py": WEAK})
    assert arena.json(*night, code=1)["baseline"]["commit"] == gain


def test_beating_a_commit_that_lost_to_the_best_makes_no_new_best():
    def trial(ours, theirs, verdict):
        sides = {
            "candidate": TrialBot("", ours, "p", ours),
            "baseline": TrialBot("", theirs, "p", theirs),
        }
        facts = {"date": "", "seed": 0, "game": "", "players": 2, "contest": "", "conditions": ""}
        return Trial(
            verdict=verdict, reason="strength", low=9, question=Question(), **sides, **facts
        )

    past = [trial("b", "a", "fail"), trial("c", "b", "pass")]
    assert best_bot(past, "p", "").commit == "a"
    assert best_bot([*past, trial("c", "a", "pass")], "p", "").commit == "c"
    assert best_bot([*past, trial("e", "d", "pass")], "p", "").commit == "e"


@pytest.mark.slow
def test_a_command_that_names_no_file_is_never_skipped(arena):
    words = regress(f"python3 -c {shlex.quote(GOOD)}", "good.py", *WIDE, "--skip-tested")
    assert [arena.json(*words)["skipped"] for _ in range(2)] == [False, False]


def test_a_history_that_an_editor_saved_again_still_grows_and_a_bad_line_is_named(arena):
    words = regress("good.py", "good.py", "--max-deals", 1, "--history", "h.jsonl")
    arena(*words, code=3)
    path = arena.folder / "h.jsonl"
    path.write_bytes(path.read_text().rstrip().encode("utf-16"))
    arena(*words, code=3)
    assert len(arena.json("history", "--history", "h.jsonl")["tests"]) == 2
    path.write_text(path.read_text() + "<<<<<<< HEAD\n")
    assert "h.jsonl, line 3" in arena.refusal(*words)


@pytest.mark.slow
def test_edits_that_are_tested_and_then_committed_add_up_in_a_fresh_clone(arena):
    def passing(share):
        return script(f"('pass' if 'pass' in legal and dice.random() < {share} else legal[0])")

    commit(arena, {"bot/bot.py": passing(0.9)})
    gains = []
    for share in (0.5, 0.2, 0):
        arena.write("repo/bot/bot.py", passing(share))
        words = regress("repo/bot", "repo/bot@HEAD", "--max-deals", 8, "--rule", "target=2")
        gains.append(arena.json(*words, "--history", "repo/history.jsonl", code=3)["elo"])
        commit(arena, {})
    git(arena.folder, "clone", "--depth", 1, (arena.folder / "repo").as_uri(), "clone")
    shown = arena("history", "--history", "clone/history.jsonl").stdout
    assert min(gains) > 0
    assert f"{sum(gains):+.0f} Elo on the first baseline, after 3 tests.\n" in shown


@pytest.mark.parametrize("problem", [None, "failure", "error", "skipped"])
def test_junit_has_only_what_the_schema_of_jenkins_allows(problem):
    allowed = {
        "testsuites": "name time tests failures errors",
        "testsuite": "name time tests failures errors skipped",
        "testcase": "name time classname",
        problem or "system-out": "message" if problem else "",
    }
    root = ElementTree.fromstring(junit("regress", [JunitCase("a", problem, "said", 1234.56)]))
    assert [it.tag for it in root.iter()] == list(allowed)
    assert all(set(it.attrib) <= set(allowed[it.tag].split()) for it in root.iter())
    assert set(root[0].attrib) == set(allowed["testsuite"].split())


SLEEPS = "(time.sleep({}) or legal[0])"


def test_a_much_slower_candidate_passes_and_is_said_to_be_slower(arena):
    arena.write("slow.py", script(SLEEPS.format(0.02), "import time\n"))
    arena.write("quick.py", script())
    terms = ("--elo0", -400, "--rule", "target=1", "--move-ms", 500, "--jobs", 1)
    result = arena.json(*regress("slow.py", "quick.py", *terms))
    assert re.fullmatch(
        r"PASS: .* level\. But slow is slower: it takes \d+ ms a move, where quick takes "
        r"[\d.]+ ms, and its slowest took \d+ ms, under a limit of 500 ms\.",
        result["summary"],
    )
    assert result["slowdown"]["move_ms"] > 15
    assert arena.json(*regress("quick.py", "slow.py", *terms))["slowdown"] is None


def test_under_a_bank_only_an_excess_of_losses_on_time_fails(arena):
    arena.write("late.py", script(SLEEPS.format(60), "import time\n"))
    terms = ("--move-ms", 1, "--bank-ms", 100, "--jobs", 1, "--max-deals", 6)
    both = arena.json(*regress("new=late.py", "old=late.py", *terms), code=3)
    assert both["time_losses"] == {"candidate": 6, "baseline": 6, "are_too_many": False}
    assert (both["wins"], both["losses"], both["trouble"]) == (6, 6, "")
    lines = arena(*regress("late.py", "good.py", *terms), code=1).stdout.splitlines()
    assert lines[0] == (
        "FAIL: late lost on time more often than chance explains: 10 times in 5 deals, "
        "against 0 for good."
    )
    assert "  Lost on time: late 10, good 0" in lines
