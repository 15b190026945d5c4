"""Whether a bot can play a game at all, which is known without building it."""

from tdarena.builtin import catalogue
from tdarena.core.match import Match, Setup, call_game
from tdarena.core.settings import Settings
from tdarena.games.registry import AnyGame
from tdarena.protocols.registry import CODECS
from tdarena.support.errors import InputError, suggest
from tdarena.versions.bot import BUILTIN, Bot
from tdarena.versions.unplayable import Unplayable


def _check_builtin(bot: Bot, game: type[AnyGame]) -> None:
    offered = catalogue.bots_for(game)
    if bot.run[0] not in offered:
        cure = suggest(BUILTIN + bot.run[0], [BUILTIN + name for name in offered])
        if bot.run[0] == "search":
            cure = "It needs the game to have a sample method."
        raise InputError(f"{bot.place}: {game.name} has no such built-in bot. {cure}")
    try:
        catalogue.check_params(bot.run[0], game, bot.params)
    except InputError as error:
        raise InputError(f"{bot.place}: {error}") from None


def check_suits(bot: Bot, game: type[AnyGame], settings: Settings) -> None:
    """Raise if the game has no such built-in bot, or the protocol cannot carry it or the params."""
    if bot.kind == "builtin":
        _check_builtin(bot, game)
    check_protocol(bot, settings)


def check_protocol(bot: Bot, settings: Settings) -> None:
    if bot.protocol != "json":
        setup, codec = Setup.of(settings), CODECS[bot.protocol]
        reason = call_game(
            setup.game,
            lambda: "its first deal",
            lambda: codec.why_unplayable(Match(setup, 0).game, bot.params),
        )
        if reason:
            raise Unplayable(bot.name, reason, place=bot.place)
