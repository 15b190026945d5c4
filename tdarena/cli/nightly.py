"""`regress` and `history`."""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tdarena.cli import console, options
from tdarena.errors import ArenaError, InputError

if TYPE_CHECKING:
    from tdarena.regress.trial import Verdict

_EXIT_CODES = {"pass": 0, "fail": 1, "undecided": 3}
_history = click.option(
    "--history",
    type=click.Path(path_type=Path, dir_okay=False),
    default=options.RESULTS / "history.jsonl",
    show_default=True,
    help="The record of past tests.",
)
_FILE = click.Path(path_type=Path, dir_okay=False, writable=True)


@click.command()
@click.argument("candidate")
@click.argument("baseline")
@click.option("--game", required=True, metavar="GAME")
@click.option("--gain", is_flag=True, help='Ask "is it stronger?": --elo0 0 --elo1 10.')
@click.option("--elo0", type=float, help="A candidate this strong should fail.  [default: -10]")
@click.option("--elo1", type=float, help="A candidate this strong should pass.  [default: 0]")
@click.option("--alpha", default=0.05, show_default=True, help="The chance of a pass at elo0.")
@click.option("--beta", default=0.05, show_default=True, help="The chance of a fail at elo1.")
@click.option("--max-deals", type=options.COUNT, default=20_000, metavar="N", show_default=True)
@click.option("--max-minutes", type=click.FloatRange(0, min_open=True), metavar="N")
@click.option(
    "--max-faults", type=click.IntRange(0), default=0, metavar="N", help="Allowed to the candidate."
)
@click.option("--skip-tested", is_flag=True, help="Repeat the verdict if nothing has changed.")
@click.option("--junit", type=_FILE, help="Also write the verdict as JUnit XML.")
@click.option("--markdown", type=_FILE, help="Also write the verdict as Markdown.")
@options.together(_history, options.format_option("text", "json"), options.rules, options.seed)
@options.together(options.opening, options.isolation, options.limits(), options.machines)
def regress(candidate: str, baseline: str, game: str, **given: Any) -> None:
    """Test whether CANDIDATE is weaker than BASELINE.

    It plays until it knows, and exits with 0 for a pass, 1 for a fail and 3 if it is undecided.
    FOLDER@REF is a bot as it was at a git ref, and FOLDER@:best its best commit in the history.
    """
    from tdarena.report import verdict as report

    def publish(junit: str, markdown: str) -> None:
        for path, text in ((given["junit"], junit), (given["markdown"], markdown)):
            if path:
                path.write_text(text, "utf-8")

    began = time.monotonic()
    written = tuple(given[key] for key in ("history", "junit", "markdown") if given[key])
    for path in written:
        _check_writable(path)
    # So that however this test ends, the last one's verdict is not taken for its own.
    publish(*report.no_verdict("The test did not finish."))
    try:
        verdict = _test(candidate, baseline, game, given, written)
    except ArenaError as error:
        publish(*report.no_verdict(str(error)))
        raise
    if given["format"] == "json":
        console.show_lines([f"{report.as_json(verdict)}\n".encode()])
    else:
        console.show(report.as_text(verdict))
    publish(report.as_junit(verdict, time.monotonic() - began), report.as_markdown(verdict))
    raise click.exceptions.Exit(_EXIT_CODES[verdict.trial.verdict])


def _test(
    candidate: str, baseline: str, game: str, given: dict[str, Any], written: tuple[Path, ...]
) -> Verdict:
    from msgspec.structs import replace

    from tdarena.cli.progress import ProgressDisplay
    from tdarena.regress.trial import Terms, find_bots, try_candidate
    from tdarena.runner.active_run import ActiveRun
    from tdarena.stats.sprt import Question

    bounds = zip(("elo0", "elo1"), (0.0, 10.0) if given["gain"] else (-10.0, 0.0), strict=True)
    elo0, elo1 = (default if given[key] is None else given[key] for key, default in bounds)
    question = Question(elo0, elo1, given["alpha"], given["beta"])
    question.check()
    terms = Terms(question, *(given[key] for key in Terms._fields[1:]))
    tournament = options.tournament_of(game, given, format="regress", deals=given["max_deals"])
    settings = tournament.settings
    if settings.secret:  # it is printed, so it should be one that any tool can carry
        settings = replace(settings, seed=settings.seed >> 80)
    if given["opening"] is None and not settings.has_chance:
        settings = replace(settings, opening=2 * settings.players)
    with ProgressDisplay() as progress:
        bots, paths = find_bots((candidate, baseline), settings, terms, progress)
        # The baseline first: if neither builds, that is no verdict on the candidate.
        tournament = replace(tournament, settings=settings, entrants=bots[::-1], private=written)
        folder = given["out"] or options.new_folder("regress", settings.game_name)
        active = ActiveRun(tournament, folder, progress)
        try:
            with console.resumable(folder, is_named=bool(given["out"])):
                return try_candidate(active, bots, paths, terms, options.machines_of(given))
        finally:
            if not given["out"] and folder.exists() and not any(folder.iterdir()):
                folder.rmdir()


def _check_writable(path: Path) -> None:
    """Now, and not after a night of matches."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror}). Name another.") from None
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f'"{path}" is not a file that can be written. Name one that is.')


@click.command()
@options.together(_history, options.format_option("table", "markdown", "json"))
@click.option("--html", type=options.PATH, metavar="DIR", help="Also plot it, as a web page.")
def history(history: Path, format: str, html: Path | None) -> None:
    """Show the past tests, and the trend."""
    from tdarena.regress.history import read_history
    from tdarena.regress.trend import trends
    from tdarena.report.history import as_json, render

    trials = read_history(history)
    lines = trends(trials, near=(Path.cwd(), history.parent))
    if html:
        from tdarena.report.site.history import write_history

        console.complain(f"Plot: {write_history(lines, html)}")
    if format == "json":
        console.show_lines([as_json(trials, lines)])
    elif trials:
        console.show("\n\n".join(render(lines, markdown=format == "markdown")))
    else:
        console.show(f'No tests are recorded in {history} yet. "tdarena regress" adds them.')


COMMANDS = (regress, history)
