"""What one bot's matches against itself came to. There is nothing to rate."""

from tdarena.formats.self_play import MOST_REPEATS
from tdarena.ratings.standings import standings_of
from tdarena.report.standings import troubles
from tdarena.store.run import Run
from tdarena.support.text import command_line, counted


def shortfall(run: Run) -> str | None:
    """Why a finished run has fewer matches than were asked for."""
    settings = run.settings
    if run.count() >= settings.deals:
        return None
    cure = f"For more, pass --opening {settings.opening + 4} and another --out."
    if all(outcome.faults for outcome in run.outcomes()):
        cure = "The bot faulted in all of them, so mend that first."
    return (
        f"The run ends at {run.count():,} of {settings.deals:,} matches, since the next "
        f"{MOST_REPEATS} each went as an earlier one did, move for move. {cure}"
    )


def summary(run: Run) -> str:
    played = counted(run.count(), "match" if run.settings.has_chance else "different match")
    export = command_line("tdarena", "export", run.folder, "--format", "steps")
    lines = [
        f"{run.playing[0]} played {played} against itself.",
        f"For every move, as training data:\n  {export}",
    ]
    return "\n\n".join(["\n".join(lines), *troubles(standings_of([run]))])
