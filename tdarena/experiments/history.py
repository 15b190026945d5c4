"""The record of past tests: a text file with one JSON object a line, oldest first."""

import hashlib
import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec

from tdarena.core.settings import Settings
from tdarena.stats.sprt import Question
from tdarena.support.errors import InputError, MachineError
from tdarena.support.file_limits import HISTORY_BYTES
from tdarena.support.files import locked, replacing
from tdarena.support.text import read_bytes, text_of

FORMAT_VERSION = 1
_LINE_START = b'{"version":'
#: Any other limit is in `conditions` only when it is set, so that adding one changes no digest.
_FIRST_LIMITS = {"move_ms", "bank_ms", "start_ms", "memory_mb", "cores", "build_ms"}


class TrialBot(msgspec.Struct, frozen=True):
    """The candidate or the baseline of a test."""

    name: str
    fingerprint: str
    #: Where the bot is in its repository, and the commit that it was taken from or lay on.
    path: str | None = None
    commit: str | None = None
    #: Whether it had changes that the commit lacks.
    dirty: bool = False
    #: The commit's `Ancestry`, so that the history can be put in order without the repository.
    order: int | None = None
    depth: int | None = None
    #: The hash of each file that it keeps outside git, and whether those were taken from the
    #: working tree, for want of a record of the commit's own.
    kept: dict[str, str] = {}
    borrowed: bool = False
    #: A digest of all that could change how it plays; None if that is not known.
    proof: str | None = None
    #: The installed packages that it read, and a digest of those and of what else was installed.
    libraries: list[str] = []
    installed: str | None = None
    #: A digest of what its project's files ask of its libraries.
    pins: str | None = None


class Trial(msgspec.Struct, frozen=True, kw_only=True):
    """One test and its result."""

    version: int = FORMAT_VERSION
    date: str
    verdict: Literal["pass", "fail", "undecided"]
    #: What ended it: `strength`, `faults`, `build`, `budget` or `repeats`; or `same` if the two
    #: are one commit, which is not recorded.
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
    candidate: TrialBot
    baseline: TrialBot
    #: The names of the rivals that both played, if they did not play each other.
    against: list[str] = []
    question: Question
    #: Whether the two were allowed to play on the same libraries, whatever each pinned.
    shared_libraries: bool = False
    #: Digests of the game with its rules and seats, and of all else that the verdict depends on.
    contest: str
    conditions: str

    @property
    def bots(self) -> tuple[TrialBot, TrialBot]:
        return self.candidate, self.baseline

    @property
    def has_lost(self) -> bool:
        """Whether the candidate played and was found worse, not merely short of a gain."""
        if self.reason != "strength":
            return self.reason == "faults"
        is_behind = self.question.elo1 <= 0 or (self.high is not None and self.high < 0)
        return self.verdict == "fail" and is_behind

    @property
    def is_measured(self) -> bool:
        """Whether `elo` is a measure of strength, which that of a test ended by a fault is not."""
        return self.elo is not None and self.reason not in ("faults", "build")

    @property
    def is_clear(self) -> bool:
        """Whether its interval shows the two to differ."""
        return self.is_measured and ((self.low or 0) > 0 or (self.high or 0) < 0)


class _Versioned(msgspec.Struct):
    version: int


def read_history(path: Path) -> list[Trial]:
    if not os.path.exists(path):
        return []
    data = read_bytes(path, HISTORY_BYTES)
    trials = []
    for number, line in enumerate(text_of(_whole_lines(data), path).split("\n"), 1):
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


def _whole_lines(data: bytes) -> bytes:
    """Without a last record that a full disk or a kill cut short."""
    last = data.rpartition(b"\n")[2]
    if last and last[: len(_LINE_START)] == _LINE_START[: len(last)]:
        try:
            msgspec.json.decode(last)
        except (ValueError, RecursionError):
            return data.removesuffix(last)
    return data


def record(path: Path, trial: Trial) -> None:
    """Add a line, or raise `MachineError` and leave every earlier one as it was."""
    line = msgspec.json.encode(trial) + b"\n"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with locked(path) as file:
            data = file.readall()
            before = text_of(_whole_lines(data), path)
            if data == before.encode() and (not before or before.endswith("\n")):
                _append(file, line)
            else:  # an editor saved it in another way, or its end is torn
                with replacing(path, sole_writer=True) as partial:
                    partial.write_bytes(f"{before.rstrip()}\n".lstrip().encode() + line)
    except OSError as error:
        raise MachineError(
            f"The verdict, {trial.verdict.upper()}, could not be added to {path} "
            f"({error.strerror}). The earlier tests there are safe. Mend that, and test again."
        ) from None


def _append(file: io.FileIO, line: bytes) -> None:
    size = file.tell()
    try:
        while line:
            line = line[file.write(line) :]
    except OSError:
        file.truncate(size)
        raise


def contest_of(settings: Settings) -> str:
    return _digest(settings.game_name, settings.rules, settings.players)


def conditions_of(settings: Settings, max_faults: int, rivals: Sequence[str | None] = ()) -> str:
    """`rivals` are their proofs."""
    limits = {
        field.name: value
        for field in msgspec.structs.fields(settings.limits)
        if (value := getattr(settings.limits, field.name)) != field.default
        or field.name in _FIRST_LIMITS
    }
    game = settings.rules_version, settings.game_hash
    return _digest(*game, settings.opening, settings.isolation, limits, max_faults, *rivals)


def _digest(*facts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(facts, order="sorted")).hexdigest()[:12]


def allows_sharing(trials: Sequence[Trial], asked: Trial) -> bool:
    """Whether --shared-libraries was given for this test, or for one with the same two pins."""
    pins = {bot.pins for bot in asked.bots}
    alike = (it for it in trials if it.baseline.path == asked.baseline.path)
    return any(
        it.shared_libraries and {bot.pins for bot in it.bots} == pins for it in (asked, *alike)
    )


def best_bot(trials: list[Trial], path: str | None, contest: str) -> TrialBot | None:
    """The last commit shown to be stronger than an earlier self, or else the first baseline.

    A commit with other kept files, such as new weights, is another contender.
    """
    own = [it for it in trials if it.contest == contest and it.baseline.path == path]
    best = next((it.baseline for it in own if not it.baseline.dirty), None)
    fallen: list[TrialBot] = []
    for trial in own:
        ours, theirs = trial.bots
        if ours.path != path or ours.dirty or not ours.commit:
            continue
        is_against_best = best is not None and _is_same_commit(theirs, best)
        if is_against_best and trial.verdict == "fail" and trial.reason == "strength":
            fallen.append(ours)
        elif trial.verdict == "pass" and trial.low is not None and trial.low > 0:
            # A commit that lost to the best stays behind it, and so does one that only beat that.
            is_behind = any(_is_same_commit(bot, it) for bot in trial.bots for it in fallen)
            if is_against_best or not is_behind:
                best = ours
    return best


def _is_same_commit(a: TrialBot, b: TrialBot) -> bool:
    """With the same kept files, if both records name any."""
    return a.commit == b.commit and (a.kept == b.kept or not a.kept or not b.kept)
