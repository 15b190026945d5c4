"""A run and its book: whether it may go on with this one, and the start of each deal."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import trio

from tdarena.books.book import open_book
from tdarena.books.order import StartOrder
from tdarena.books.starts import SMALL_BOOK, RunBook, Starts
from tdarena.config.tournament import Surroundings, Tournament
from tdarena.core.match import Setup, deal_seed
from tdarena.core.records import Outcome, Start
from tdarena.formats.planner import Deal
from tdarena.games.registry import source_of
from tdarena.replays.stored_game import setup_of
from tdarena.runner.changes import afresh
from tdarena.store.run import Run
from tdarena.support.errors import InputError


class DealStarts:
    """Gives each of a planner's deals its start."""

    def __init__(self, run: Run, book: RunBook | None) -> None:
        """With no `book`, the run's is opened again for any new start, as after an appeal."""
        assert run.settings.book
        self._run, self._book = run, book
        self._order = StartOrder(run.settings.book.size, run.settings.seed)
        self._knows_past = False

    @cached_property
    def _starts(self) -> Starts:
        return Starts(self._book or _reopened(self._run), self._run.settings, setup_of(self._run))

    def of(self, deal: Deal, stored: Iterable[Outcome] = ()) -> Start:
        """`stored` are the deal's matches that have been played. Raises `InputError`."""
        number, seed = self._next_for(deal), deal_seed(self._run.settings.seed, deal.number)
        played = next((outcome.plan.start for outcome in stored), None)
        start = played or self._starts.start(number, seed)
        self._order.note(deal.number, deal.lineups[0], start.number)
        return start

    def pass_over(self, deal: Deal) -> None:
        """A deal that was voided still takes its turn, so that the later ones keep their starts."""
        self._order.note(deal.number, deal.lineups[0], self._next_for(deal))

    def _next_for(self, deal: Deal) -> int:
        if not self._knows_past:
            # A league, unlike other planners, does not go through its earlier deals again.
            self._knows_past = True
            for earlier in self._run.starts_met_before(deal.number):
                self._order.note(*earlier)
        return self._order.choose(deal.number, deal.lineups[0])


def _reopened(run: Run) -> RunBook:
    around = Surroundings.of(run)
    assert around.book
    assert run.settings.book
    if (book := open_book(Path(around.book))).digest != run.settings.book.digest:
        raise InputError(f"{around.book} has changed since {run.folder} last played. Put it back.")
    return RunBook(book, around.given_rules)


def check_book(tournament: Tournament, run: Run | None) -> None:
    """Refuse a small book with a bad start, and a book in which a played start has changed.

    Any other start may change, so that a bad one can be mended with no match lost.
    """
    now = tournament.settings.book
    if not (tournament.book and now):
        return
    with starts_of(tournament) as starts:
        for number in range(1, len(starts) + 1) if len(starts) <= SMALL_BOOK else ():
            starts.start(number)
        if not (run and run.settings.book) or run.settings.book.digest == now.digest:
            return
        for played in run.starts():
            if starts.start(played.number) != played:
                raise InputError(
                    f"{tournament.book.book.place(played.number)}: {run.folder} has played another "
                    f'start in this place ("{played.name}"). Change that back to resume. '
                    f"{afresh(run)}"
                )


def starts_to_check(tournament: Tournament, *, knows_seed: bool) -> Sequence[int]:
    """The numbers of all the starts that the run may use."""
    settings = tournament.settings
    assert settings.book
    size = settings.book.size
    plays_first_deals = settings.format in ("round-robin", "gauntlet") and not (
        settings.has_chance or settings.options.get("tables")
    )
    if knows_seed and plays_first_deals and settings.deals < size:
        return sorted(map(StartOrder(size, settings.seed).at, range(settings.deals)))
    return range(1, size + 1)


async def check_starts(tournament: Tournament, numbers: Iterable[int]) -> None:
    with starts_of(tournament) as starts:
        for count, number in enumerate(numbers):
            starts.start(number)
            if count % SMALL_BOOK == 0:
                await trio.lowlevel.checkpoint()


@contextlib.contextmanager
def starts_of(tournament: Tournament) -> Iterator[Starts]:
    """Apart from any run. A referee that is started to check them ends with the block."""
    assert tournament.book
    try:
        yield Starts(tournament.book, tournament.settings, Setup.of(tournament.settings))
    finally:
        source_of(tournament.settings.game).stop()
