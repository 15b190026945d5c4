"""The costly moves that reviews found, noted beside the store, which a review only reads."""

from collections import defaultdict
from collections.abc import Iterable

import msgspec

from tdarena.core.records import Outcome
from tdarena.core.settings import is_confined, seed_hash
from tdarena.store.run import Run
from tdarena.support.files import locked, replacing

FILE = "reviews.json"


class CostlyMove(msgspec.Struct, frozen=True):
    match: int
    #: Its number, as `Step.number` has it.
    move: int
    seat: int
    played: str
    #: It may name what only `seat` could see, such as a tile in its hand.
    better: str
    #: In the critic's own units, and above 0.
    cost: float
    critic: str
    #: Of the match's moves, in hexadecimal, since an appeal or `--redo` may play it again.
    digest: str


class _Reviews(msgspec.Struct, frozen=True):
    #: Of the run that they are about, since a folder may be used again for another.
    seed_hash: str
    moves: list[CostlyMove]


class CostlyMoves:
    """What the latest review of each bot found."""

    def __init__(self, moves: Iterable[CostlyMove] = ()) -> None:
        self._by_match: dict[int, list[CostlyMove]] = defaultdict(list)
        for move in moves:
            self._by_match[move.match].append(move)

    @classmethod
    def to_publish(cls, run: Run) -> "CostlyMoves":
        """None of a league or of strangers' bots: it would tell rivals how to beat an entrant."""
        has_strangers = any(entry.described.get("submitted_as") for entry in run.entries)
        is_private = has_strangers or is_confined(run.settings.isolation) or run.settings.is_league
        return cls(() if is_private else _read(run))

    def of(self, outcome: Outcome) -> dict[int, CostlyMove]:
        """Those of one match, by their numbers."""
        noted = self._by_match.get(outcome.plan.number, ())
        return {move.move: move for move in noted if move.digest == outcome.digest.hex()}


def note_review(run: Run, seats: Iterable[tuple[int, int]], moves: Iterable[CostlyMove]) -> None:
    """Replace what is noted of these seats, each a match's number and a seat. Raises `OSError`."""
    reviewed = set(seats)
    with locked(run.folder / f"{FILE}.lock"):
        kept = [move for move in _read(run) if (move.match, move.seat) not in reviewed]
        now = _Reviews(seed_hash(run.settings.seed), [*kept, *moves])
        with replacing(run.folder / FILE, sole_writer=True) as partial:
            partial.write_bytes(msgspec.json.encode(now))


def _read(run: Run) -> list[CostlyMove]:
    """A file that is damaged counts as none, since another review makes it again."""
    try:
        noted = msgspec.json.decode((run.folder / FILE).read_bytes(), type=_Reviews)
    except (OSError, ValueError):
        return []
    return noted.moves if noted.seed_hash == seed_hash(run.settings.seed) else []
