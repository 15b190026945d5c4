"""Bots that are programs, as a learner's rivals: built, started and timed as the arena does."""

import contextlib
import functools
import warnings
import weakref
from collections.abc import Callable, Sequence

from tdarena.arena.faults import BotFault
from tdarena.arena.player import BotPlayer
from tdarena.arena.pool import PlayerPool
from tdarena.arena.trial_match import fault_told
from tdarena.config.strangers import with_entrants
from tdarena.core.match import Match
from tdarena.core.records import Seat
from tdarena.core.seating import TimeBank
from tdarena.envs.episodes import EnvRequest, Episodes
from tdarena.support.blocking import Portal
from tdarena.support.errors import InputError
from tdarena.versions.bot import Bot
from tdarena.workbench.own_pool import open_pool


class Programs:
    """Their processes last until `close`, or until nothing refers to this any more."""

    def __init__(self, episodes: Episodes, request: EnvRequest, bots: Sequence[Bot]) -> None:
        if not isinstance(request.game, str) and any(bot.protocol != "json" for bot in bots):
            raise InputError('For such a bot, name the game by its spec, as "FILE.py:CLASS".')
        tournament = with_entrants(episodes.tournament, bots, request.isolation)
        self._episodes = episodes
        self._portal = Portal(lambda: open_pool(tournament, PlayerPool))
        self._pool = self._portal.value
        self.close = weakref.finalize(self, self._portal.close)
        self._players: dict[int, tuple[str, BotPlayer]] = {}
        self._banks: list[TimeBank] = []
        self._warned: set[tuple[str, str]] = set()
        for bot in bots:
            try:
                self._portal.run(self._pool.try_start, bot.name)
            except BotFault as fault:
                self.close()
                raise InputError(f"{bot.name} does not start. {fault_told(fault)}") from None

    def sit(self, match: Match, seat: int, name: str) -> Callable[[Sequence[str]], str | None]:
        if not self._portal.is_open:
            raise InputError("This environment is closed, and its bots are gone. Make another.")
        player = BotPlayer(match, seat, self._pool, Seat(name, {}))
        if not self._players:
            self._banks = [TimeBank(self._episodes.settings.limits) for _ in match.inboxes]
        self._banks[seat], self._players[seat] = player.bank, (name, player)
        try:
            self._portal.run(player.start, self._banks)
        except BotFault as fault:
            self._note(seat, fault)
        return functools.partial(self._move, player)

    def _move(self, player: BotPlayer, legal: Sequence[str]) -> str | None:
        try:
            return self._portal.run(player.answer, legal)
        except BotFault as fault:
            self._note(player.seat, fault)
            return None

    def _note(self, seat: int, fault: BotFault) -> None:
        name, player = self._players.pop(seat)
        player.match.faulted.add(seat)
        self._episodes.note_fault(seat, fault.kind)
        if (name, fault.kind) not in self._warned:
            self._warned.add((name, fault.kind))
            warnings.warn(f"{name} loses a match by a fault. {fault_told(fault)}", stacklevel=2)

    def end(self) -> None:
        players, self._players = [player for _, player in self._players.values()], {}
        if players and self._portal.is_open:
            self._portal.run(self._release, players)

    async def _release(self, players: Sequence[BotPlayer]) -> None:
        places, scores = players[0].match.result()
        bots = []
        for player in players:
            with contextlib.suppress(BotFault):  # it has been ended, and will be started anew
                player.check()
                bots.append(player.end(places, scores))
        await self._pool.release(bots)
        self._pool.take_logs()  # nobody reads them, and they would pile up
