"""The record of past tests: a text file with one JSON object a line, oldest first."""

import fcntl
from pathlib import Path
from typing import Literal

import msgspec

from tdarena.errors import InputError
from tdarena.stats.sprt import Question
from tdarena.text import read_text

FORMAT_VERSION = 1


class Version(msgspec.Struct, frozen=True):
    """One side of a test."""

    name: str
    fingerprint: str
    #: Where the bot is in its repository, and the commit that it was taken from or lay on.
    path: str | None = None
    commit: str | None = None
    #: Whether it had changes that the commit lacks.
    dirty: bool = False


class Trial(msgspec.Struct, frozen=True, kw_only=True):
    """One test and its result."""

    version: int = FORMAT_VERSION
    date: str
    verdict: Literal["pass", "fail", "undecided"]
    #: What ended it: `strength`, `faults`, `build` or `budget`.
    reason: str
    elo: float | None = None
    low: float | None = None
    high: float | None = None
    llr: float = 0.0
    deals: int = 0
    faults: int = 0
    seed: int
    game: str
    players: int
    candidate: Version
    baseline: Version
    question: Question
    #: Digests of the game with its rules and seats, and of all else that the verdict depends on.
    contest: str
    conditions: str


class _Versioned(msgspec.Struct):
    version: int


def read_history(path: Path) -> list[Trial]:
    trials = []
    for number, line in enumerate(read_text(path).split("\n") if path.exists() else (), 1):
        if not line.strip():
            continue
        try:
            if msgspec.json.decode(line, type=_Versioned).version > FORMAT_VERSION:
                raise InputError(f"{path}, line {number}: a newer tdarena wrote this. Upgrade.")
            trials.append(msgspec.json.decode(line, type=Trial))
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(
                f"{path}, line {number}: this is not the record of a test ({error}). Mend or "
                "delete that line, or name another file with --history."
            ) from None
    return trials


def record(path: Path, trial: Trial) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        before = read_text(path)
        line = msgspec.json.encode(trial) + b"\n"
        file.seek(0)
        if file.read() == before.encode() and (not before or before.endswith("\n")):
            file.write(line)
            return
        # An editor has saved it in another way, which a plain append would garble.
        partial = path.with_name(f"{path.name}.partial")
        partial.write_bytes(f"{before.rstrip()}\n".lstrip().encode() + line)
        partial.replace(path)


def best_commit(trials: list[Trial], path: str | None, contest: str) -> str | None:
    """The last commit shown to be stronger than an earlier self, or else the first baseline."""
    own = [it for it in trials if it.contest == contest and it.baseline.path == path]
    best = next((it.baseline.commit for it in own if not it.baseline.dirty), None)
    fallen: set[str | None] = set()
    for trial in own:
        ours, theirs = trial.candidate, trial.baseline
        if ours.path != path or ours.dirty or not ours.commit:
            continue
        gained = trial.verdict == "pass" and trial.low is not None and trial.low > 0
        if theirs.commit == best and trial.verdict == "fail" and trial.reason == "strength":
            fallen.add(ours.commit)
        # Beating another commit undoes no loss to the best, be it the winner's or the loser's.
        elif gained and (theirs.commit == best or not fallen & {ours.commit, theirs.commit}):
            best = ours.commit
    return best


def earlier_verdict(trials: list[Trial], asked: Trial) -> Trial | None:
    """The pass or fail that stands for the same bots and the same question."""
    ours, theirs = asked.candidate, asked.baseline
    # The night after a gain, the best commit is the candidate itself.
    is_own_baseline = ours.fingerprint == theirs.fingerprint or (
        ours.commit and (ours.commit, ours.path, False) == (theirs.commit, theirs.path, ours.dirty)
    )
    for trial in reversed(trials):
        same_question = (trial.contest, trial.conditions, trial.question) == (
            asked.contest,
            asked.conditions,
            asked.question,
        )
        # A failed build may have been the machine's doing, and is quick to try again.
        stands = trial.verdict != "undecided" and trial.reason != "build"
        if same_question and stands and trial.candidate.fingerprint == ours.fingerprint:
            passed_since = is_own_baseline and trial.verdict == "pass"
            if trial.baseline.fingerprint == theirs.fingerprint or passed_since:
                return trial
    return None


def strength_line(trials: list[Trial]) -> list[float | None]:
    """Each trial's candidate on one scale, where its line's first baseline is 0.

    A baseline that was once a candidate stands where it was last measured.
    """
    levels: dict[tuple[str, str], float] = {}
    line: list[float | None] = []
    for trial in trials:
        keys = [(trial.contest, _identity(side)) for side in (trial.candidate, trial.baseline)]
        base = levels.setdefault(keys[1], 0.0)
        line.append(None if trial.elo is None else base + trial.elo)
        if trial.elo is not None and keys[0] != keys[1]:
            levels[keys[0]] = base + trial.elo
    return line


def _identity(side: Version) -> str:
    return f"{side.path}@{side.commit}" if side.commit and not side.dirty else side.fingerprint
