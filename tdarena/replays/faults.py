"""Faults, told to the bot's author."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from tdarena.core.records import AFTER_PLAY, AT_START, Fault, MatchPlan, Outcome
from tdarena.store import logs
from tdarena.support.text import command_line, quoted_lines


def replay_command(run: Path, match: int, seat: int | None = None, *, wire: bool = False) -> str:
    words = [] if seat is None else ["--seat", str(seat)]
    words += ["--wire"] if wire else []
    return command_line("tdarena", "replay", run, match, *words)


def what_happened(match: int, fault: Fault) -> str:
    """Such as `in match 3, seat 1, at move 12: it exited with status 1`."""
    when = {AT_START: "at start-up", AFTER_PLAY: "by its end"}.get(fault.move)
    where = f"in match {match}, seat {fault.seat}, {when or f'at move {fault.move}'}"
    return f"{where}: it {fault.detail}{time_taken(fault)}"


def time_taken(fault: Fault) -> str:
    """For a timeout, in brackets after a space: what an appeal is judged by."""
    if fault.took_ms is None:
        return ""
    parts = ""
    if spent := fault.spent:
        parts = (
            f": {spent.cpu_ms:,} ms of CPU, {spent.sleep_ms:,} ms asleep, "
            f"{spent.waiting_ms:,} ms kept waiting"
        )
    return f" (it was stopped after {fault.took_ms:,} ms{parts})"


def explain(run: Path, match: int, fault: Fault) -> str:
    """The hint, the bot's last words and the way to debug it, indented."""
    lines = [f"Hint: {fault.hint}"] if fault.hint else []
    if fault.output:
        lines.append(f"Its last output:{quoted_lines(fault.output.splitlines())}")
    lines.append(f"What it was sent: {replay_command(run, match, fault.seat, wire=True)}")
    return textwrap.indent("\n".join(lines), "  ")


def first_fault_told(run: Path, plan: MatchPlan, fault: Fault) -> str:
    return f"The first fault ({fault.kind}) was {_in_full(run, plan, fault)}"


def first_fault_with_params(run: Path, plan: MatchPlan, fault: Fault) -> str:
    params = ",".join(f"{name}={value}" for name, value in plan.params[fault.seat].items())
    return f"The first ({fault.kind}), with {params}, was {_in_full(run, plan, fault)}"


def _in_full(run: Path, plan: MatchPlan, fault: Fault) -> str:
    log = log_line(run, plan.bots[fault.seat])
    return f"{what_happened(plan.number, fault)}.\n{explain(run, plan.number, fault)}\n{log}"


def log_line(run: Path, bot: str) -> str:
    return f"  Log: {logs.bot_folder(run, bot) / logs.LOG}"


def log_faults(run: Path, outcomes: Iterable[Outcome]) -> None:
    by_bot = defaultdict(list)
    for outcome in outcomes:
        number = outcome.plan.number
        for fault in outcome.faults:
            told = f"{fault.kind} {what_happened(number, fault)}\n{explain(run, number, fault)}\n\n"
            by_bot[outcome.plan.bots[fault.seat]].append(told)
    for name, texts in by_bot.items():
        logs.append(run, name, logs.FAULTS, texts)
