"""One match, with no I/O.

`Match.turns` is the only place that knows the course of a match: forced moves, the book's line, the
random opening, stand-ins for faulted seats, the cap on moves, adjudication, and who hears what. The
referee feeds it bots' answers and `replay` feeds it a record, so the two cannot drift apart.
"""

import functools
import math
from collections.abc import Callable, Generator, Mapping, Sequence, Sized
from typing import Any, TypeVar, cast

import msgspec

from tdarena.core.adjudication import Adjudicate, Adjudication, Adjudicator
from tdarena.core.evaluations import Eval
from tdarena.core.records import Start
from tdarena.core.seating import Moved, Seating, TimeBank
from tdarena.core.settings import Limits, Settings, team_of_seats
from tdarena.games import Dice, Event, Game, Result, Rules, places_by
from tdarena.games.freeform import CheckedGame, Examples, Refused
from tdarena.games.game import ENDING_FORM, is_ending, playable
from tdarena.games.moves import UNTOLD
from tdarena.games.registry import AnyGame, game_traceback, load_game
from tdarena.support.errors import GameError
from tdarena.support.text import one_line

#: A seat, its legal moves, and the move if it is not the seat's to choose.
Decision = tuple[int, Sequence[str], str | None]
T = TypeVar("T")


@functools.lru_cache(1)  # the rotations of a deal come together, and share its seeds
def deal_seed(run_seed: int, deal: int) -> int:
    return Dice(run_seed, "deal", deal).below(1 << 128)


@functools.lru_cache(64)
def bot_seed(seed: int, seat: int) -> int:
    """A seat's seed for its own dice. The deal's `seed` cannot be worked out from it."""
    return Dice(seed, "bot", seat).below(1 << 31)


def game_failed(game: type[AnyGame], where: str, error: BaseException) -> GameError:
    """The error for an exception out of a game's code, `where` being such as `match 3, move 7`."""
    return GameError(
        f"The game {game.name} failed in {where}. No bot is at fault.\n{game_traceback(error)}"
    )


def call_game(game: type[AnyGame], where: Callable[[], str], call: Callable[[], T]) -> T:
    """Run a game's code on a thread that Ctrl-C may interrupt.

    Anything else that it raises, even `SystemExit`, is the game's failure.
    """
    try:
        return call()
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        raise game_failed(game, where(), error) from None


def is_forced(legal: Sequence[str]) -> bool:
    return len(legal) == 1 and not isinstance(legal, Examples)


class _MoveEvents(dict[str, Moved]):
    """One seat's `move` events. Most games repeat a few spellings, so they are kept."""

    def __init__(self, seat: int) -> None:
        self.seat = seat

    def __missing__(self, move: str) -> Moved:
        event = Moved(self.seat, move)
        if len(self) < 4096 and len(move) < 100:
            self[move] = event
        return event


class Setup:
    """All that is alike in every match of a run."""

    def __init__(
        self,
        game: type[AnyGame],
        rules: Rules,
        players: int,
        opening: int = 0,
        game_ms: int = Limits().game_ms,
    ) -> None:
        self.game = game
        self._running = game.prepare(game_ms)
        self.rules = rules
        self.players = players
        self.opening = opening
        self.teams = [list(team) for team in game.teams(rules, players)]
        self.team_of = team_of_seats(self.teams)
        self.move_events = [_MoveEvents(seat) for seat in range(players)]
        #: As in `Settings`.
        self.adjudicate: Adjudicate | None = None
        self.has_chess_customs = True

    @classmethod
    def of(cls, settings: Settings) -> "Setup":
        game = load_game(settings.game, settings.rules_version)
        rules = msgspec.convert(settings.rules, game.rules_type)
        setup = cls(game, rules, settings.players, settings.opening, settings.limits.game_ms)
        setup.adjudicate, setup.has_chess_customs = settings.adjudicate, settings.has_chess_customs
        return setup

    def rules_at(self, start: Start | None) -> Rules:
        if not (start and start.rules):
            return self.rules
        return msgspec.convert(msgspec.to_builtins(self.rules) | start.rules, self.game.rules_type)


class Match:
    def __init__(
        self, setup: Setup, seed: int, number: int = 1, start: Start | None = None
    ) -> None:
        self.setup = setup
        self.seed = seed
        self.number = number
        self.start = start
        self.rules = setup.rules_at(start)
        self.game = setup.game(self.rules, setup.players, seed)
        if start and start.fen:
            cast(Any, self.game).begin_at(start.fen)
        self._line = start.moves if start else ()
        #: How many of its first moves no bot chooses: the book's, and then the random ones.
        self.opening = len(self._line) + setup.opening
        #: Every move so far, and beside it who made it.
        self.moves: list[str] = []
        self.seats: list[int] = []
        #: What each seat has yet to be told. Whoever tells it clears the list.
        self.inboxes: list[list[Event]] = [[] for _ in range(setup.players)]
        #: As in a `Transcript`. Whoever hears an evaluation puts it here before it sends the move.
        self.evals: list[dict[int, Eval]] = [{} for _ in range(setup.players)]
        self.faulted: set[int] = set()
        #: Those of them that ran out of time for a move.
        self.timed_out: set[int] = set()
        #: The seats that are asked for a forced move too, since their bots keep a state of search.
        self.always_asked: set[int] = set()
        self.capped = False
        self.adjudication: Adjudication | None = None
        #: The bots by seat, where that is known, and the moves of theirs that the game failed on.
        self.bots: Sequence[str] = ()
        self.failed_on: Mapping[int, str] = {}
        self._deliver_news()

    def seating(self, seat: int, params: dict[str, Any], banks: Sequence[TimeBank]) -> Seating:
        setup, seed = self.setup, bot_seed(self.seed, seat)
        return Seating(self.number, self.game, self.rules, setup.teams, seat, seed, params, banks)

    def where(self) -> str:
        start = f', from the start "{self.start.name}"' if self.start and self.start.name else ""
        return f"match {self.number}, move {len(self.moves) + 1}{start}"

    def failure(self, error: BaseException) -> GameError:
        """The error for an exception out of the game's code at this point."""
        failure = game_failed(self.setup.game, self.where(), error)
        if not (self.bots and self.failed_on):
            return failure
        moves = "".join(
            f"\n  {self.bots[seat]} in seat {seat}: {one_line(move, 200)}"
            for seat, move in self.failed_on.items()
        )
        which = "this move" if len(self.failed_on) == 1 else "one of these moves"
        return GameError(f"{failure}\nIt failed on {which}. Mend it, or withdraw the bot.{moves}")

    def turns(self, *, every: bool = False) -> Generator[Decision, str | None, None]:
        """Play the match, yielding each turn that a seat must choose, or `every` turn.

        Send back a legal move, or None if the seat faulted. Seats that move at once are yielded
        one by one from the same position, and their moves are told when all have answered. If the
        game then refuses a freeform move, that seat is yielded again, with `Refused` as its moves.
        """
        game, moves, seats, inboxes = self.game, self.moves, self.seats, self.inboxes
        to_move, legal, play, news = game.to_move, game.legal, game.play, game.news
        told = None if type(game).told is Game.told else game.told
        checked = game if isinstance(game, CheckedGame) else None
        if checked:
            legal, play = self._options, lambda moves: checked.play(checked.decoded(moves))
        move_events, faulted = self.setup.move_events, self.faulted
        opening, cap = self.opening, game.max_moves
        always_asked, terms = self.always_asked, self.setup.adjudicate
        adjudicator = terms and Adjudicator(terms, game, self.setup.teams)
        due: Adjudication | None = None
        #: For the adjudicator: how many moves had been made when each seat's was last forced.
        forced_at: dict[int, int] = {}
        move: Any
        while movers := to_move():
            made = len(moves)
            if due:
                self.adjudication = due
                return
            if made >= cap:
                self.capped = True
                return
            if faulted and self.is_abandoned:
                return
            chosen: dict[int, str] = {}
            for seat in movers:
                options = legal(seat)
                # `is_forced`, inlined
                if len(options) == 1 and type(options) is not Examples and seat not in always_asked:
                    move, forced_at[seat] = options[0], made
                    if every:
                        yield seat, options, move
                elif made < opening or seat in faulted or not options:
                    at, line = made + len(chosen), self._line
                    move = line[at] if at < len(line) else self._draw(seat, options)
                    if every:
                        yield seat, options, move
                elif (move := (yield seat, options, None)) is None:
                    faulted.add(seat)
                    move = self._draw(seat, options)
                chosen[seat] = move
            if checked:
                yield from self._hear_objections(checked, chosen)
            if faulted and self.is_abandoned:
                return
            for seat in movers:
                move = chosen[seat]
                seats.append(seat)
                moves.append(move)
                heard = told(seat, move) if told else move
                if heard is UNTOLD:
                    inboxes[seat].append(move_events[seat][move])
                    continue
                event = move_events[seat][heard]
                for inbox in inboxes:
                    inbox.append(event)
                if heard is not move:
                    inboxes[seat][-1] = move_events[seat][move]
            try:
                play(chosen)
            except BaseException:
                # So that the failure is reported at the move that caused it.
                del moves[made:], seats[made:]
                is_choice = len(chosen) > 1 or not is_forced(options)
                self.failed_on = self._by_bots(chosen) if is_choice else {}
                raise
            if news:
                self._deliver_news()
            if adjudicator and made < opening:
                adjudicator.hear_opening(chosen)
            elif adjudicator:
                asked = (seat for seat in chosen if forced_at.get(seat) != made)
                due = adjudicator.hear(chosen, {it: self.evals[it].get(made) for it in asked})
        if not isinstance(movers, Sized):
            raise TypeError(
                f"to_move() must give a list of seats, empty at the end, not {movers!r}"
            )

    def _options(self, seat: int) -> Sequence[str]:
        assert isinstance(self.game, CheckedGame)
        return self.game.options(seat, Dice(self.seed, "example", len(self.moves), seat))

    def _hear_objections(
        self, game: CheckedGame[Any, Any], chosen: dict[int, str]
    ) -> Generator[Decision, str | None, None]:
        """Replace each move in `chosen` that the game refuses."""
        while refused := self._objections(game, chosen):
            for seat, why in refused.items():
                options = self._options(seat)
                if not isinstance(options, Examples) or chosen[seat] in options:
                    raise ValueError(f"it refused a move that it offered seat {seat}: {why}")
                if (move := (yield seat, Refused(options, chosen[seat], why), None)) is None:
                    self.faulted.add(seat)
                    move = self._draw(seat, options)
                chosen[seat] = move
            if self.is_abandoned:
                return

    def _objections(self, game: CheckedGame[Any, Any], chosen: dict[int, str]) -> dict[int, str]:
        refused: dict[int, str] = {}
        one_by_one = [{seat: move} for seat, move in chosen.items()]
        for moves in one_by_one if game.judges_each_seat else [chosen]:
            try:
                refused |= game.objections(moves)
            except BaseException:
                moves = {seat: moves[seat] for seat in moves if not is_forced(self._options(seat))}
                self.failed_on = self._by_bots(moves)
                raise
        return refused

    def _by_bots(self, moves: Mapping[int, str]) -> dict[int, str]:
        if len(self.moves) < self.opening:
            return {}
        return {seat: move for seat, move in moves.items() if seat not in self.faulted}

    @property
    def is_abandoned(self) -> bool:
        """Whether faults have left fewer than two sides."""
        return bool(self.faulted) and len(self.setup.teams) - len(self._faulted_teams()) < 2

    @property
    def is_drawn_on_time(self) -> bool:
        """Whether one side ran out of time, and the other could not have won by any moves."""
        if not (self.faulted and self.faulted <= self.timed_out and self.setup.has_chess_customs):
            return False
        out = self._faulted_teams()
        others = [seat for seat, team in enumerate(self.setup.team_of) if team not in out]
        return len(out) == 1 and self.is_abandoned and not any(map(self.game.can_win, others))

    def result(self) -> Result:
        """The game's result or the adjudicated one, with faulted sides behind all the others."""
        places, scores = self.game.result()
        players = self.setup.players
        if len(places) != players or len(scores) != players or not all(map(math.isfinite, scores)):
            raise ValueError(f"result() needs a place and a finite score a seat: {places} {scores}")
        if min(places) != 1:
            raise ValueError(f"result() must count places from 1, for the winner: {places}")
        out = self._faulted_teams()
        if self.adjudication:
            places = self.places_without_faults()
        if self.is_drawn_on_time:
            places, out = [1] * players, set()
        merits = [
            -math.inf if team in out else -place
            for team, place in zip(self.setup.team_of, places, strict=True)
        ]
        return Result(places_by(merits), [int(s) if s == int(s) else float(s) for s in scores])

    def places_without_faults(self) -> Sequence[int]:
        if self.adjudication:
            return [1 + (team == self.adjudication.loser) for team in self.setup.team_of]
        return self.game.result().places

    def ending(self) -> str:
        """A word for how the match, which is over, ended."""
        if self.is_abandoned:
            return "fault"
        if self.adjudication:
            return "adjudication"
        if self.game.to_move():  # stopped by `max_moves`, or a trial that was cut short
            return "move-limit"
        word = self.game.ending()
        if not is_ending(word):
            raise ValueError(f"ending() must give {ENDING_FORM}, not {word!r:.80}")
        return word

    def _faulted_teams(self) -> set[int]:
        return {self.setup.team_of[seat] for seat in self.faulted}

    def _draw(self, seat: int, options: Sequence[str]) -> str:
        """The random move of an opening or a stand-in, which never gives up."""
        if not options:
            raise ValueError(f"seat {seat} is to move, but legal() is empty")
        if not all(isinstance(move, str) for move in options):
            # A bot that has just faulted on such a list is not to blame.
            raise TypeError(f"legal() must give strings, not {options[:3]!r}")
        moves = playable(options, self.game.concessions)
        return Dice(self.seed, "move", len(self.moves), seat).choice(moves)

    def _deliver_news(self) -> None:
        for seat, event in self.game.news:
            if seat is None:
                for inbox in self.inboxes:
                    inbox.append(event)
            else:
                self.inboxes[seat].append(event)
        self.game.news.clear()
