"""The bots that a learner plays against. Functions and built-in bots play in this process."""

import os
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from tdarena import sdk
from tdarena.builtin.main import chooser
from tdarena.core.match import Match, bot_seed
from tdarena.core.seating import TimeBank
from tdarena.envs.episodes import EnvRequest, Episodes
from tdarena.runner.suitability import check_suits
from tdarena.support.errors import InputError
from tdarena.versions.specs import from_command_line

if TYPE_CHECKING:
    from tdarena.envs.programs import Programs

RivalSpec = str | os.PathLike[str] | sdk.Choose
#: A bot in one seat of one match. It is given the legal moves, and gives None if it faults.
Seated = Callable[[Sequence[str]], str | None]


class _Function(NamedTuple):
    """A bot that is called as the SDK would call it. It is trusted, so no clock runs."""

    name: str
    choose: sdk.Choose
    params: dict[str, Any]
    bank: TimeBank
    #: A view shares the game's lists. This copies it, for a bot that may keep or change it.
    copy: Callable[[Any], Any] | None = None

    def sit(self, match: Match, seat: int) -> Seated:
        name, choose, params, bank, copy = self
        view_of, setup, inbox = match.game.view, match.setup, match.inboxes[seat]
        rng = Random(bot_seed(match.seed, seat))
        memory: dict[Any, Any] = {}

        def move(legal: Sequence[str]) -> str:
            view = copy(view_of(seat)) if copy else view_of(seat)
            events = msgspec.json.decode(msgspec.json.encode(inbox))
            inbox.clear()
            turn = sdk.Turn(
                view, list(legal), events, seat, setup.players, setup.teams, setup.rules,
                params, bank.ms, bank.bank_ms, rng, setup.game, memory,
            )  # fmt: skip
            if isinstance(chosen := choose(turn), tuple):
                chosen = chosen[0]
            if chosen not in legal:
                raise InputError(f"{name} gave {chosen!r:.80}. Return one of turn.legal.")
            return str(chosen)

        return move


class Rivals:
    def __init__(self, episodes: Episodes, request: EnvRequest, specs: Sequence[RivalSpec]) -> None:
        game, settings = episodes.setup.game, episodes.settings
        if not specs:
            raise InputError('Name a bot to play against, such as "builtin:random".')
        #: Each is a function, or the name of a program.
        self._bots: list[_Function | str] = []
        programs = []
        decode = msgspec.json.Decoder(game.view_type).decode

        def copy(view: object) -> object:
            return decode(msgspec.json.encode(view))

        for spec in specs:
            if callable(spec):
                name = getattr(spec, "__name__", "A function")
                self._bots.append(_Function(name, spec, {}, TimeBank(settings.limits), copy))
                continue
            if not isinstance(spec, str | os.PathLike):
                raise InputError(f"{spec!r:.80} is not a bot. Give a spec, or a function.")
            for bot in from_command_line([os.fspath(spec)]):
                if bot.kind == "builtin":
                    check_suits(bot, game, settings)
                    choose, limits = chooser(bot.run[0], game), settings.limits.but(bot.limits)
                    self._bots.append(_Function(bot.name, choose, bot.params, TimeBank(limits)))
                else:
                    name = bot.name if bot.name not in self._bots else f"{bot.name}-{len(self)}"
                    programs.append(msgspec.structs.replace(bot, name=name))
                    self._bots.append(name)
        self._programs: Programs | None = None
        if programs:
            from tdarena.envs import programs as processes

            self._programs = processes.Programs(episodes, request, programs)
        #: By seat, in the match that is being played.
        self.seated: dict[int, Seated] = {}

    def __len__(self) -> int:
        return len(self._bots)

    def begin(self, match: Match, lineup: Mapping[int, int]) -> None:
        """`lineup` has the number of the bot for each seat but the learner's."""
        self.end()
        for seat, number in lineup.items():
            if isinstance(bot := self._bots[number], _Function):
                self.seated[seat] = bot.sit(match, seat)
            elif self._programs:
                self.seated[seat] = self._programs.sit(match, seat, bot)

    def end(self) -> None:
        """Tell the programs how the match stands. It need not have been played to its end."""
        self.seated = {}
        if self._programs:
            self._programs.end()

    def close(self) -> None:
        if self._programs:
            self._programs.close()
