"""The record of past tests: a text file with one JSON object a line, oldest first."""

import hashlib
import io
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from tdarena.core.settings import RateBy, Settings
from tdarena.stats.sprt import Model, Question
from tdarena.support.errors import InputError, MachineError
from tdarena.support.file_limits import HISTORY_BYTES
from tdarena.support.files import locked, replacing
from tdarena.support.text import read_bytes, text_of

FORMAT_VERSION = 1
_MOST_DECIMALS = 12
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
    #: The first line of the commit's message.
    subject: str = ""


class Slowdown(msgspec.Struct, frozen=True):
    """The times of a candidate that is much slower than its baseline."""

    #: Its mean move and its slowest, the baseline's mean move, and the limit on a move.
    move_ms: float
    slowest_ms: float
    baseline_move_ms: float
    limit_ms: int
    #: Whether a move may run over that limit.
    has_bank: bool


class TimeLosses(msgspec.Struct, frozen=True):
    """How often each ran out of time under a bank."""

    candidate: int
    baseline: int
    #: Whether the candidate's are more than chance explains, which fails it.
    are_too_many: bool


class Lead(NamedTuple):
    """The candidate's, with its 95% interval. An open end is None."""

    value: float | None
    low: float | None
    high: float | None


class Trial(msgspec.Struct, frozen=True, kw_only=True):
    """One test and its result."""

    version: int = FORMAT_VERSION
    date: str
    verdict: Literal["pass", "fail", "undecided"]
    #: What ended it: `strength`, `faults`, `build`, `budget` or `repeats`; or `same` if the two
    #: are one commit, which is not recorded.
    reason: str
    rate_by: RateBy = "place"
    #: The candidate's lead in Elo, which counts places whatever the measure.
    elo: float | None = None
    low: float | None = None
    high: float | None = None
    #: By score, its mean lead in a match.
    score: float | None = None
    score_low: float | None = None
    score_high: float | None = None
    nelo: float | None = None
    nelo_low: float | None = None
    nelo_high: float | None = None
    llr: float = 0.0
    #: The candidate's matches. None in a line from before they were recorded.
    wins: int | None = None
    draws: int | None = None
    losses: int | None = None
    pentanomial: list[int] | None = None
    deals: int = 0
    faults: int = 0
    time_losses: TimeLosses | None = None
    slowdown: Slowdown | None = None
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
    #: Digests of the game with its rules, seats and measure, and of all else that the verdict
    #: depends on.
    contest: str
    conditions: str

    @property
    def bots(self) -> tuple[TrialBot, TrialBot]:
        return self.candidate, self.baseline

    @property
    def lead(self) -> Lead:
        """By the test's own measure."""
        if self.rate_by == "score":
            return Lead(self.score, self.score_low, self.score_high)
        return Lead(self.elo, self.low, self.high)

    @property
    def has_lost(self) -> bool:
        """Whether the candidate played and was found worse, not merely short of a gain."""
        if self.reason != "strength":
            return self.reason == "faults"
        is_behind = self.question.elo1 <= 0 or (self.lead.high or 0) < 0
        return self.verdict == "fail" and is_behind

    @property
    def is_measured(self) -> bool:
        """Whether `lead` is a measure of strength, which that of a test ended by a fault is not."""
        return self.lead.value is not None and self.reason not in ("faults", "build")

    @property
    def is_clear(self) -> bool:
        """Whether its interval shows the two to differ."""
        return self.is_measured and ((self.lead.low or 0) > 0 or (self.lead.high or 0) < 0)


def decimals_for(trials: Sequence[Trial]) -> int:
    """How many show two digits of a typical interval's reach, in a game whose units are its own.

    It is below 0 where that reach is in the hundreds or more.
    """
    leads = [trial.lead for trial in trials]
    sizes = sorted(
        high - value
        for value, _, high in leads
        if value is not None and high is not None and high > value
    )
    sizes = sizes or sorted(abs(lead.value) for lead in leads if lead.value) or [10.0]
    return decimals_of(sizes[len(sizes) // 2])


def decimals_of(size: float) -> int:
    """How many show two of its digits. Under 0 if those come before the units."""
    return min(1 - math.floor(math.log10(size)), _MOST_DECIMALS)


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
    """The measure is in this digest, and the model in that of the conditions, unless they are the
    usual ones. So no release takes a test by one for a test by another.
    """
    measure = ["score"] if settings.rate_by == "score" else []
    return _digest(settings.game_name, settings.rules, settings.players, *measure)


def conditions_of(
    settings: Settings,
    max_faults: int,
    rivals: Sequence[str | None] = (),
    model: Model = "logistic",
) -> str:
    """`rivals` are their proofs."""
    limits = {
        field.name: value
        for field in msgspec.structs.fields(settings.limits)
        if (value := getattr(settings.limits, field.name)) != field.default
        or field.name in _FIRST_LIMITS
    }
    game = settings.rules_version, settings.game_hash
    others: list[object] = [*rivals] if model == "logistic" else [*rivals, model]
    others += [settings.adjudicate] if settings.adjudicate else []
    others += [(settings.book.digest, settings.book.plies)] if settings.book else []
    return _digest(*game, settings.opening, settings.isolation, limits, max_faults, *others)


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
        elif trial.verdict == "pass" and (trial.lead.low or 0) > 0:
            # A commit that lost to the best stays behind it, and so does one that only beat that.
            is_behind = any(_is_same_commit(bot, it) for bot in trial.bots for it in fallen)
            if is_against_best or not is_behind:
                best = ours
    return best


def _is_same_commit(a: TrialBot, b: TrialBot) -> bool:
    """With the same kept files, if both records name any."""
    return a.commit == b.commit and (a.kept == b.kept or not a.kept or not b.kept)
