"""What one bot's matches against itself came to. There is nothing to rate."""

from tdarena.report.standings import troubles
from tdarena.results.self_play import repeated_matches
from tdarena.results.standings import standings_of
from tdarena.store.run import Run
from tdarena.text import command_line, counted


def summary(run: Run) -> str:
    repeats = len(repeated_matches(run))
    played = counted(run.count() - repeats, "different match", "different matches")
    export = command_line("tdarena", "export", run.folder, "--format", "steps")
    lines = [f"{run.playing[0]} played {played} against itself."]
    if repeats:
        lines.append(
            f"The steps leave out {repeats:,} more that went as an earlier one did, move for move. "
            f"For fewer of those, pass --opening {run.settings.opening + 4}."
        )
    lines.append(f"For every move, as training data:\n  {export}")
    return "\n\n".join(["\n".join(lines), *troubles(standings_of([run]))])
