"""Playing saved positions as tests of a bot."""

import itertools
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tdarena.arena.pool import PlayerPool
from tdarena.arena.referee import Referee
from tdarena.arena.trial_match import fault_told, play_seat
from tdarena.books.chess import fen_for
from tdarena.books.notations import BadStart
from tdarena.config.options import flag
from tdarena.config.tournament import Tournament, find_game, settle
from tdarena.core.match import Decision, Match, Setup, call_game
from tdarena.core.records import AT_START
from tdarena.core.settings import Isolation, Limits
from tdarena.games.freeform import Examples, Refused
from tdarena.games.registry import source_of
from tdarena.replays.positions import SavedPosition, is_among, read_position, with_checked_moves
from tdarena.support.errors import InputError
from tdarena.support.text import one_line
from tdarena.support.toml_keys import fill
from tdarena.versions.bot import Bot
from tdarena.workbench.own_pool import open_pool

_MOST_SHOWN = 200


class PositionTest(NamedTuple):
    path: Path
    position: SavedPosition
    #: Its game, rules and limits, with no entrants.
    tournament: Tournament
    seat: int
    legal: Sequence[str]


class PositionResult(NamedTuple):
    path: str
    passed: bool
    #: None if the bot faulted.
    move: str | None
    detail: str
    seconds: float


class _CutMatch(Match):
    """Makes a position's moves, asks one seat for the next, and stops."""

    script: Sequence[str]
    seat: int
    ask_earlier: bool
    #: The bot's answer. With no fault, None says that it left the script before the position.
    answer: str | None = None

    def turns(self, *, every: bool = False) -> Generator[Decision, str | None, None]:
        if self.faulted:
            return
        turns, move = super().turns(every=True), None
        for scripted in self.script:
            seat, legal, preset = turns.send(move)
            move = scripted
            is_asked = self.ask_earlier and seat == self.seat and preset is None
            if is_asked and (yield from self._ask(legal)) != scripted:
                return
        _, legal, _ = turns.send(move)
        self.answer = yield from self._ask(legal)
        if self.answer is not None and isinstance(legal, Examples):
            yield from self._have_judged(turns)

    def _ask(self, legal: Sequence[str]) -> Generator[Decision, str | None, str | None]:
        if (move := (yield self.seat, legal, None)) is None:
            self.faulted.add(self.seat)
        return move

    def _have_judged(
        self, turns: Generator[Decision, str | None, None]
    ) -> Generator[Decision, str | None, None]:
        """A game refuses a freeform move only once all the seats of its step have chosen."""
        made, move = len(self.moves), self.answer
        while True:
            try:
                seat, legal, _ = turns.send(move)
            except StopIteration:
                return
            if len(self.moves) > made:
                return
            if seat == self.seat:
                self.answer = yield from self._ask(legal)
                return
            move = legal[0]


def prepare(path: Path, given: Mapping[str, int], isolation: Isolation | None) -> PositionTest:
    """Check the file against its game, so that its mistake is never taken for the bot's.

    The `given` limits come before the file's.
    """
    position, file = read_position(path)
    fill(Limits, position.limits, file.place("limits"))
    limits = fill(Limits, {**position.limits, **given}, flag)
    try:
        spec, game = find_game(_game_of(path, position.game), Path.cwd(), position.rules_version)
        settings = settle(
            spec,
            game,
            name=game.name,
            rules=position.rules,
            rules_place=lambda key: f"rules.{key}",
            players=position.players,
            players_place="players",
            seed=None,
            limits=limits,
            isolation=isolation or "reuse",
            opening=position.opening,
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    tournament = Tournament(settings=settings, game=game, entrants=[])
    if position.rules_version not in (None, settings.rules_version):
        raise InputError(
            f"{path} is of version {position.rules_version} of the rules of {settings.game_name}, "
            f"and this is version {settings.rules_version}. Save the position again."
        )
    setup, seed = Setup.of(settings), int(position.seed, 16)
    try:
        position = replace(position, fen=fen_for(game, setup.rules, position.fen))
    except BadStart as flaw:
        raise InputError(f"{file.place()('fen')}: {flaw}") from None
    match = call_game(setup.game, lambda: str(path), lambda: Match(setup, seed, 1, position.start))
    turn = call_game(setup.game, lambda: str(path), lambda: _turn(match, position.moves))
    if isinstance(turn, str):
        raise InputError(f"{path}: {turn}. Undo any edit, or save the position again.")
    seat, legal, _ = turn
    position = with_checked_moves(position, match, seat, legal, file.place())
    return PositionTest(path, position, tournament, seat, legal)


def _game_of(path: Path, spec: str) -> str:
    """A game's file is sought beside the position, then above it, then in the current folder."""
    source = source_of(spec)
    homes = filter(source.is_in, path.absolute().parents)
    return next(map(source.absolute, homes), spec)


def _turn(match: Match, moves: Sequence[str]) -> Decision | str:
    """The turn that follows the `moves`, or else what is wrong with them."""
    turns = match.turns(every=True)
    try:
        turn = next(turns)
        for number, move in enumerate(moves, 1):
            _, legal, preset = turn
            if preset not in (None, move) or not (isinstance(legal, Examples) or move in legal):
                return f'move {number}, "{one_line(move, _MOST_SHOWN)}", cannot be made'
            turn = turns.send(move)
            if isinstance(refused := turn[1], Refused):
                return f'the game refuses the move "{one_line(refused.move, _MOST_SHOWN)}"'
    except StopIteration:
        return "the match is over before its position"
    return turn if turn[2] is None else "the move after its moves is not a bot's to choose"


async def play_positions(
    bot: Bot, tests: Sequence[PositionTest], tell: Callable[[PositionResult], None]
) -> None:
    def table(test: PositionTest) -> str:
        settings = test.tournament.settings
        return repr((settings.game, settings.rules, settings.players, settings.limits))

    for _, group in itertools.groupby(sorted(tests, key=table), table):
        alike = list(group)
        async with open_pool(replace(alike[0].tournament, entrants=[bot]), PlayerPool) as pool:
            # Or what a bot remembers of one position could change its move in the next.
            pool.keeps_processes = False
            for test in alike:
                tell(await _play(pool, bot.name, test, test.position.ask_earlier))


async def _play(
    pool: PlayerPool, name: str, test: PositionTest, ask_earlier: bool
) -> PositionResult:
    position, began = test.position, time.monotonic()
    referee = Referee(Setup.of(test.tournament.settings), pool)
    match = referee.deal(1, int(position.seed, 16), _CutMatch, position.start)
    match.script, match.seat, match.ask_earlier = position.moves, test.seat, ask_earlier
    bot, fault = await play_seat(pool, name, match, test.seat)
    path, seconds = str(test.path), time.monotonic() - began
    if fault:
        when = f" at move {fault.move}" if fault.move > AT_START else ""
        return PositionResult(path, False, None, fault_told(fault, when), seconds)
    if match.answer is None:
        return await _play(pool, name, test, ask_earlier=False)
    played = f'played "{one_line(match.answer, _MOST_SHOWN)}"'
    complaint = ""
    if is_among(match.answer, position.avoid, test.legal):
        complaint = f"It {played}, which is to be avoided."
    elif position.expect and not is_among(match.answer, position.expect, test.legal):
        wanted = " or ".join(f'"{one_line(move, _MOST_SHOWN)}"' for move in position.expect)
        complaint = f"It {played}, and not {wanted}."
    if complaint and (note := bot.notes.get(len(bot.times) - 1)):
        complaint += f' Its note was "{one_line(note)}".'
    return PositionResult(path, not complaint, match.answer, complaint or played, seconds)
