"""The manual's commands and code are run as they are printed."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from tdarena.games import freeform
from tdarena.protocols.lines import MAX_CHATTER, MAX_LINE
from tdarena.submissions import archives
from tdarena.submissions.roster import MOST_MB as ROSTER_MB
from tdarena.submissions.roster import MOST_ROWS
from tdarena.support import file_limits
from tests.experiments.repository import GOOD, WEAK, commit, git
from tests.machine import ROOT, need, need_engines, need_sandbox
from tests.protocols.test_engine_trial import ENGINE
from tests.submissions.entries import SHELL, write, zip_of

MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), *MANUAL, ROOT / "results/README.md", ROOT / "tests/README.md"]


def blocks(page, language):
    text = (ROOT / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def shell(arena, commands, folder="."):
    done = subprocess.run(
        ["sh", "-ec", commands],
        cwd=arena.folder / folder,
        env=arena.env,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
def test_the_readme_gets_to_the_standings_that_it_shows(arena):
    after_activating = blocks("README.md", "sh")[1].partition("\n")[2]
    printed = shell(arena, after_activating).splitlines()
    header, _, *rows, _, gap = blocks("README.md", "text")[0].splitlines()
    start = [line.split() for line in printed].index(header.split()) + 2
    # The seed is drawn, so only the ranks and the names are the same.
    assert [row.split()[:2] for row in printed[start:][:2]] == [row.split()[:2] for row in rows]
    assert gap.partition(":")[0] in [line.partition(":")[0] for line in printed[start:]]


@pytest.mark.slow
def test_the_first_bot_goes_from_nothing_to_beating_random(arena):
    start, rematch, debugging = blocks("docs/guides/first-bot.md", "sh")
    shell(arena, start)
    (choose,) = blocks("docs/guides/first-bot.md", "python")
    kit = arena.read("mybot/bot.py")
    arena.write(
        "mybot/bot.py", kit[: kit.index("def choose")] + choose + kit[kit.index("def main") :]
    )
    shell(arena, rematch)
    rows = arena.standings("results/first")
    assert rows["mybot"]["low"] > rows["random"]["high"]
    assert '{"id": 1, "move": "' in shell(arena, debugging)


@pytest.mark.slow
def test_the_transcript_is_real(arena):
    need("jq")
    sent = "".join(
        shell(arena, commands) for commands in blocks("docs/reference/protocol.md", "sh")
    )
    lines = blocks("docs/reference/protocol.md", "text")[0].splitlines()
    assert all(line[2:] in sent.splitlines() for line in lines if line.startswith(">"))
    replies = [json.loads(line[2:]) for line in lines if line.startswith("<")]
    own = [move for seat, move in arena.matches("results/transcript")[0]["moves"] if seat == 1]
    assert [reply["move"] for reply in replies[1:]] == own[:2]


@pytest.mark.slow
def test_a_competition_goes_from_the_folder_to_the_site(arena):
    need_sandbox()
    download = {f"student_{id}_900_bot.sh": f"{SHELL}# {id}" for id in (123456, 123457)}
    (roster,) = blocks("docs/guides/competition.md", "csv")
    write(arena.folder, {"download.zip": zip_of(download), "roster.csv": roster})
    for name, text in zip(
        ("qualifier", "final"), blocks("docs/guides/competition.md", "toml"), strict=True
    ):
        arena.write(f"{name}.toml", re.sub(r"deals = \d+", "deals = 1", text))
    assert "Winner: " in shell(arena, "".join(blocks("docs/guides/competition.md", "sh")))
    assert (arena.folder / "site/index.html").exists()


@pytest.mark.slow
def test_the_nightly_job(arena):
    for source in (WEAK, GOOD):
        commit(arena, {"bots/mine/bot.py": source})
    shown = shell(arena, "".join(blocks("docs/guides/nightly.md", "sh")), "repo")
    assert shown.count("PASS") == 2
    assert "Trend" in shown


@pytest.mark.slow
def test_the_cron_line_finds_the_bots_tools_from_crons_bare_path(arena):
    # This stands in for cargo, which rustup puts in the same place.
    arena.write(".cargo/bin/own-compiler", "#!/bin/sh\n", executable=True)
    arena.write(".local/bin/tdarena", f'#!/bin/sh\nexec {sys.executable} -m tdarena "$@"\n', True)
    keys = f'build = "own-compiler"\nrun = "{sys.executable} bot.py"\n'
    for source in (WEAK, GOOD):
        commit(arena, {"bots/mine/bot.py": source, "bots/mine/bot.toml": keys})
    git(arena.folder, "clone", "repo", "mybot")
    (line,) = (it for it in blocks("docs/guides/nightly.md", "text") if it.startswith("0 3 * * * "))
    arena.env = {"HOME": str(arena.folder), "PATH": "/usr/bin:/bin", "TEST_MARK": arena.mark}
    assert "\nPASS: mine is not 10 Elo weaker" in shell(arena, line.removeprefix("0 3 * * * "))


@pytest.mark.parametrize(
    "path", sorted((ROOT / "tournaments").glob("*.toml")), ids=lambda it: it.name
)
def test_each_example_tournament_is_ready_to_play(arena, path):
    assert "matches to play" in arena("run", path, "--dry-run").stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", ["games/plug-in-games", "games/referees", "games/openspiel", "reference/engines"]
)
def test_each_way_to_add_a_game(arena, page):
    need("node")
    need_engines("stockfish", "gnugo")
    shutil.copytree(ROOT / "docs/examples", arena.folder / "docs/examples")
    for commands in blocks(f"docs/{page}.md", "sh"):
        assert "Win rate" in shell(arena, commands)


@pytest.mark.slow
def test_the_translation_of_a_command_of_fastchess(arena):
    need_engines()
    engine = ENGINE.replace("Skill Level", "Hash").replace("sys.argv[1]", "'mute'")
    engine = engine.replace("sys.argv[2]", "'/dev/null'").replace("int(words[1])", "1")
    for name in ("new", "old"):
        arena.write(name, f"#!{sys.executable} -S\n# {name}\n{engine}", executable=True)
    arena.write("openings.epd", "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -")
    (commands,) = blocks("docs/guides/from-fastchess.md", "sh")
    # With one opening its deals soon repeat, which leaves the test undecided.
    assert "Pentanomial: " in shell(arena, commands.replace("/test\n", "/test || [ $? = 3 ]\n"))
    assert '[TimeControl "8+0.08"]' in arena.read("games.pgn")


def test_the_referee_s_transcript_is_real():
    need("node")
    lines = blocks("docs/games/referees.md", "text")[0].splitlines(keepends=True)
    sent, replies = ("".join(it[2:] for it in lines if it[0] == mark) for mark in "><")
    command = ["node", ROOT / "docs/examples/pig.js"]
    assert subprocess.run(command, input=sent, capture_output=True, text=True).stdout == replies


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def links(page):
    """The file and the anchor of each link that stays in the repository."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_each_link_leads_somewhere(page):
    broken = [
        f"{path}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_each_page_is_in_the_index():
    index = ROOT / "docs/README.md"
    assert set(MANUAL) - {path for path, _ in links(index)} == {index}


def test_each_page_that_the_code_names_exists():
    kinds = {".py", ".toml", ".js", ".html", ".sh", ".c", ".cpp", ".java", ".rs", ".md"}
    named = {
        (page, str(path.relative_to(ROOT)))
        for folder in ("tdarena", "bots", "benchmarks", "tournaments", "docs")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in kinds
        for page in re.findall(r"\bdocs/[\w/-]+\.md", path.read_text())
    }
    assert named
    assert [(page, source) for page, source in named if not (ROOT / page).exists()] == []


def options(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z0-9-]*", text))


def test_the_manual_and_the_command_have_the_same_commands_and_options(arena):
    commands = re.findall(r"^  ([a-z]+)  ", arena("--help").stdout, re.MULTILINE)
    listed = re.findall(r"^\| `([a-z]+)", prose(ROOT / "docs/reference/commands.md"), re.MULTILINE)
    assert set(listed) == set(commands)

    inner = re.findall(r"^  ([a-z]+)  ", arena("contest", "--help").stdout, re.MULTILINE)
    everything = [(), *zip(commands), *(("contest", name) for name in inner)]
    helps = [arena(*words, "--help").stdout for words in everything]
    offered = options("".join(helps))
    described = options("".join(prose(page) for page in MANUAL if page.parent.name != "internals"))
    of_other_programs = {"--delay-updates", "--delete-after", "--depth", "--edition", "--release"}
    of_other_programs |= {"--compliance", "--flag", "--frozen", "--positional-superko"}
    assert sorted(described - of_other_programs) == sorted(offered)


def test_the_page_of_limits_has_the_figures_of_the_code():
    page = (ROOT / "docs/reference/limits.md").read_text()
    megabytes = file_limits.MB
    stated = [
        f"a position | {file_limits.TOML_BYTES // megabytes} MB, ",
        f"keys nested {file_limits.TOML_DEPTH} deep",
        f"(books.md) | {file_limits.BOOK_BYTES // megabytes:,} MB once unpacked",
        f"{file_limits.BOOK_STARTS:,} starts of {file_limits.START_BYTES // megabytes} MB each",
        f"A folder of maps | {file_limits.MAPS_BYTES // megabytes} MB",
        f"its viewer | {file_limits.GAME_BYTES // megabytes} MB",
        f"#the-history) | {file_limits.HISTORY_BYTES // megabytes} MB",
        f"(results-files.md) | {file_limits.RESULTS_BYTES // megabytes:,} MB",
        f"| {archives.MOST_MB} MB, {archives.MOST_FILES:,} files, {archives.MOST_DEPTH} levels of "
        f"folders and {archives.MOST_NESTED} levels of archives",
        f"{file_limits.RESULTS_GROWTH} times its own size once unpacked",
        f"{file_limits.RESULTS_LINE_BYTES // megabytes} MB for `results.json` or for one match",
        f"{file_limits.RESULTS_STARTS_BYTES // megabytes} MB of starts",
        f"A roster | {ROSTER_MB} MB, and {MOST_ROWS:,} rows",
        f"A line from a bot | {MAX_LINE >> 20} MiB",
        f"in one move | {MAX_CHATTER >> 20} MiB",
        f"| {freeform.MOST_MOVE_BYTES:,} bytes, nested {freeform.MOST_MOVE_DEPTH} deep",
    ]
    assert [figure for figure in stated if figure not in page] == []


def test_the_architecture_names_every_package_and_only_files_that_exist():
    page = (ROOT / "docs" / "internals" / "architecture.md").read_text()
    layers = page[page.index("## Layers") : page.index("## One mechanism")]
    named = re.findall(r"`(\w+)`", "".join(re.findall(r"^\|[^|]*\|([^|]*)", layers, re.M)))
    packages = {path.parent.name for path in (ROOT / "tdarena").glob("*/__init__.py")}
    assert set(named) == packages | {"sdk"}
    for name in re.findall(r"`(\w+/[\w/]+\.py)`", page):
        assert (ROOT / "tdarena" / name).exists()
