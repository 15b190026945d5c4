"""A deal that a bot lost, with the move at which it left its older self's path."""

import textwrap
from pathlib import Path

from tdarena.experiments.swings import Fork, Swing
from tdarena.replays.faults import replay_command
from tdarena.report.position import position_command
from tdarena.support.text import one_line, printable


def describe_swing(swing: Swing, ours: str, theirs: str, run: Path, *, has_rivals: bool) -> str:
    lines = [f"Deal {swing.deal}: {ours} {_shortfall(swing, has_rivals)} {theirs}."]
    if fork := swing.fork:
        lines += [
            f"  They first chose differently at move {fork.move}, in seat {fork.seat}:",
            textwrap.indent(fork.position, "    "),
            f"  {ours} played: {one_line(fork.candidate_move)}",
            f"    {replay_command(run, fork.candidate_match, fork.seat)}",
            f"  {theirs} played: {one_line(fork.baseline_move)}",
            f"    {replay_command(run, fork.baseline_match, fork.seat)}",
            "  To keep the position as a test:",
            f"    {_keeping(fork, run)}",
        ]
    else:
        lines.append("  Its matches part at no choice that both versions had.")
        lines += [f"    {replay_command(run, match)}" for match in swing.matches]
    return printable("\n".join(lines))


def _shortfall(swing: Swing, has_rivals: bool) -> str:
    if swing.share is None:
        against = ", against the rivals," if has_rivals else ""
        return f"scored{against} {-swing.lead:,.6g} less a match than"
    share = f"took {swing.share:.0%} of the comparisons"
    if has_rivals:
        share = f"fell short by {1 - 2 * swing.share:.0%} of the comparisons with the rivals"
    lead = f"{abs(swing.lead):.1f} {'more' if swing.lead > 0 else 'less'}"
    scored = f"{lead} a match than" if round(swing.lead, 1) else "the same as"
    return f"{share}, and scored {scored}"


def _keeping(fork: Fork, run: Path) -> str:
    return position_command(run, fork.candidate_match, fork.move, "--avoid", fork.candidate_move)
