"""The fields of each result, which are those of the commands' JSON. The manual explains them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from tdarena.api.fields import Conclusion, Fields


class Standing(Fields):
    rank: int
    name: str
    elo: float
    low: float | None
    high: float | None
    matches: int
    wins: int
    faults: int
    group: int
    ahead: float | None
    score: float | None = None
    score_low: float | None = None
    score_high: float | None = None
    move_ms: float | None = None
    slowest_ms: float | None = None
    cpu_s: float | None = None
    draws: int = 0
    finish: int | None = None
    house: bool = False
    entrant: str | None = None
    version: int | None = None


class Amendment(Fields):
    kind: Literal["replay", "void", "redraw"]
    match: int | None
    set_aside: list[int]
    reason: str
    date: str


class Unplayable(Fields):
    name: str
    reason: str
    log: str


class NoticeFields(Fields):
    name: str
    reason: str


class RulingFields(Fields):
    kind: Literal["freeze", "extend", "pin", "disqualify"]
    name: str | None
    reason: str
    date: str
    until: str | None
    version: int | None
    undone: str | None
    undo_reason: str


class Ruled(RulingFields, Conclusion):
    pass


class SeasonFields(Fields):
    number: int
    note: str
    date: str


class StartResult(Fields):
    """Of a bot, which has a `name`, or of a side, which has `seats`."""

    name: str | None = None
    seats: list[int] | None = None
    matches: int
    wins: int
    draws: int
    faults: int
    points: float | None = None
    score: float | None = None


class StartStanding(Fields):
    start: str
    matches: int
    sides: list[StartResult]
    bots: list[StartResult]


class NewSeason(SeasonFields, Conclusion):
    pass


class Standings(Conclusion):
    bots: list[Standing]
    rate_by: Literal["place", "score"]
    endings: dict[str, int]
    held: list[NoticeFields]
    disqualified: list[NoticeFields]
    rulings: Sequence[RulingFields] = ()
    season: SeasonFields | None = None
    amendments: Sequence[Amendment] = ()
    winner: str | None = None
    versus: dict[str, dict[str, float]] | None = None
    versus_score: dict[str, dict[str, float]] | None = None
    starts: Sequence[StartStanding] = ()
    unplayable: Sequence[Unplayable] = ()
    reading: str = ""


class Fault(Fields):
    seat: int
    kind: str
    detail: str


class Match(Fields):
    match: int
    deal: int
    game: str
    rules: Any
    start: str | None
    fen: str | None = None
    bots: list[str]
    params: Sequence[Any] = ()
    places: list[int]
    scores: list[float]
    faults: list[Fault]
    ending: str
    #: Each is `[seat, move]`.
    moves: list[list[Any]]


class Step(Fields):
    match: int
    seat: int
    view: Any
    events: list[Any]
    legal: list[str]
    move: str
    source: Literal["chosen", "forced", "opening", "stand-in"]
    bot: str
    place: int
    score: float
    note: str | None
    eval: float | None
    params: Any = None


class Verification(Conclusion):
    verified: bool
    matches: int
    discrepancies: list[str]
    seed_hash: str | None
    seed: int | None


class CheckRow(Fields):
    game: str
    grade: Literal["ok", "warn", "FAIL", "skip"]
    title: str
    detail: str


class PositionRow(Fields):
    path: str
    passed: bool
    move: str | None
    detail: str
    seconds: float


class ReviewedMove(Fields):
    match: int
    move: int
    seat: int
    side: str | None
    count: int
    played: str
    better: str
    cost: float
    kind: str
    times: int
    position: str


class ReviewedKind(Fields):
    kind: str
    moves: int
    disputed: int
    cost: float
    error: float
    habit: bool
    worst: str | None


class Review(Conclusion):
    bot: str
    critic: str
    matches: int
    weighed: int
    moves: list[ReviewedMove]
    kinds: list[ReviewedKind]
    saved: Sequence[str] = ()


class Diagnosis(Fields):
    subject: str
    state: Literal["ok", "limited", "missing", "broken"]
    detail: str


class Gap(Fields):
    elo: float | None
    low: float | None
    high: float | None


class Lead(Gap):
    score: float | None = None
    score_low: float | None = None
    score_high: float | None = None


class Fork(Fields):
    move: int
    seat: int
    position: str
    candidate_move: str
    candidate_match: int
    baseline_move: str
    baseline_match: int


class Swing(Fields):
    deal: int
    share: float | None
    lead: float
    matches: list[int]
    fork: Fork | None


class TestedBot(Fields):
    name: str
    fingerprint: str
    path: str | None
    commit: str | None
    dirty: bool


class Question(Fields):
    elo0: float
    elo1: float
    alpha: float
    beta: float
    model: Literal["logistic", "normalized"]


class TimeLosses(Fields):
    candidate: int
    baseline: int
    are_too_many: bool


class Slowdown(Fields):
    move_ms: float
    slowest_ms: float
    baseline_move_ms: float
    limit_ms: int
    has_bank: bool


class Trial(Gap):
    """A test of the history. It has more keys, which only tdarena reads."""

    date: str
    verdict: Literal["pass", "fail", "undecided"]
    reason: str
    rate_by: Literal["place", "score"]
    score: float | None
    score_low: float | None
    score_high: float | None
    nelo: float | None
    nelo_low: float | None
    nelo_high: float | None
    llr: float
    wins: int | None
    draws: int | None
    losses: int | None
    pentanomial: list[int] | None
    deals: int
    faults: int
    time_losses: TimeLosses | None
    slowdown: Slowdown | None
    seed: int
    game: str
    players: int
    candidate: TestedBot
    baseline: TestedBot
    against: list[str]
    question: Question
    shared_libraries: bool


class Verdict(Trial, Conclusion):
    summary: str
    run: str | None
    skipped: bool
    deals_to_go: int | None
    swings: list[Swing]
    bisect: str | None
    trouble: str


class TrendPoint(Fields):
    name: str
    commit: str | None
    dirty: bool
    #: The first three in a trend by place, and the others in one by score.
    elo: float | None
    low: float | None
    high: float | None
    score: float | None
    score_low: float | None
    score_high: float | None
    chain: int
    commits: int | None


class Trend(Fields):
    title: str
    rate_by: Literal["place", "score"]
    origin: str | None
    points: list[TrendPoint]
    tests_disagree: bool
    weaker_since: str | None


class History(Conclusion):
    tests: list[Trial]
    trends: list[Trend]
    #: These two are not in the JSON: the text as Markdown, and the page that `html` asked for.
    markdown: str = ""
    page: Path | None = None


class SkippedCommit(Fields):
    commit: str
    why: str


class Bisection(Conclusion):
    commit: str | None
    chance: float
    deals: int
    reason: Literal["commit", "skipped", "spread", "no loss", "repeats", "budget"]
    summary: str
    likeliest: list[str]
    rate_by: Literal["place", "score"]
    step: Lead
    range: Lead
    skipped: list[SkippedCommit]
    swing: Swing | None
    trouble: str
    seed: int
    run: str


class Effect(Fields):
    range: list[float]
    start: float | None
    gain: float | None
    good: list[float]
    safe: list[float]


class Tuned(Lead, Conclusion):
    params: dict[str, float]
    rate_by: Literal["place", "score"]
    deals: int
    checked: int
    gained: bool
    faults: int
    effects: dict[str, Effect]
    tolerance: float
    summary: str
    remarks: list[str]
    seed: int
    run: str
    written: str | None


class SimilarPair(Fields):
    a: str
    b: str
    agreement: float
    positions: int
    same: int
    alone: int


class LeftOut(Fields):
    name: str
    reason: str


class Similarity(Conclusion):
    pairs: list[SimilarPair]
    usual: float | None
    entrants: int
    positions: int
    left_out: list[LeftOut]


class Sources(Conclusion):
    folders: dict[str, str]
    missing: list[str]
