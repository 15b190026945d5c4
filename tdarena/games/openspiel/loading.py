"""From a text such as `go(board_size=9)` to a class of ours."""

import functools
import re
from typing import Any

import msgspec
import pyspiel

from tdarena.games import Rules
from tdarena.games.openspiel import audit, library, mended, poker
from tdarena.games.openspiel.chess import Chess
from tdarena.games.openspiel.connect_four import ConnectFour
from tdarena.games.openspiel.engine import ImperfectInformation, OpenSpielGame, PerfectInformation
from tdarena.games.openspiel.go import Go, SuperkoGo
from tdarena.games.openspiel.library import Parameters, Refusal
from tdarena.games.openspiel.returns import played_for
from tdarena.support.errors import InputError, suggest
from tdarena.support.text import one_line

_OWN_CLASSES: dict[str, type[OpenSpielGame]] = {
    "chess": Chess,
    "connect_four": ConnectFour,
    "go": Go,
    "kuhn_poker": poker.KuhnPoker,
    "leduc_poker": poker.LeducPoker,
    "repeated_leduc_poker": poker.RepeatedLeduc,
    "universal_poker": poker.UniversalPoker,
}
#: Stored runs of these games from before they were mended are still played by the classes above.
MENDED: dict[str, type[OpenSpielGame]] = {
    "dark_hex": mended.DarkHex,
    "go": SuperkoGo,
    "repeated_leduc_poker": mended.RepeatedLeducPoker,
    "skat": mended.Skat,
}
#: What is added to the `rules_version` of a mended game.
_MENDED_VERSION = 1_000_000


def playable_names() -> list[str]:
    """The games that a new run can play with no parameters."""
    return [
        name
        for name, kind in sorted(library.game_types().items())
        if library.is_playable(name)
        and name not in audit.REFUSED
        and (name in audit.CHECKED or not library.declares_secrets(kind))
    ]


def load_openspiel(text: str, rules_version: int | None = None) -> type[OpenSpielGame]:
    """The game as it is today, unless `rules_version` is from before it was mended."""
    game = _load(text, is_mended=True)
    if rules_version == game.rules_version - _MENDED_VERSION:
        return _load(text, is_mended=False)
    return game


@functools.cache
def _load(text: str, *, is_mended: bool) -> type[OpenSpielGame]:
    try:
        return _game_class(_parse(text), is_mended=is_mended)
    except Refusal as refusal:
        raise InputError(f"openspiel:{one_line(text)} cannot be played: {refusal}.") from None


def objection_to(text: str, rules: Parameters) -> str | None:
    game = load_openspiel(text)
    return audit.objection(game.parameters(msgspec.convert(rules, game.rules_type)))


def _parse(text: str) -> Parameters:
    with library.refusing():
        tight = re.sub(r"\s*([(),=])\s*", r"\1", text.strip())
        parameters = pyspiel.game_parameters_from_string(tight) if tight else {}
    return _checked(parameters)


def _checked(parameters: Parameters) -> Parameters:
    name, types = parameters.get("name", ""), library.game_types()
    if name not in types:
        cure = suggest(name, playable_names())
        raise InputError(f'OpenSpiel has no game "{one_line(name)}". {cure}')
    checked, known = {"name": name}, types[name].parameter_specification
    for key, value in parameters.items():
        if key != "name" and key not in known:
            raise InputError(f'openspiel:{name} has no parameter "{key}". {suggest(key, known)}')
        if isinstance(value, dict):
            value = _checked(value)
        elif type(value) is int and type(known.get(key)) in (float, str):
            value = type(known[key])(value)  # OpenSpiel refuses komi=7
        checked[key] = value
    return checked


def _game_class(given: Parameters, *, is_mended: bool) -> type[OpenSpielGame]:
    game, name = audit.load_or_explain(given), given["name"]
    kind = game.get_type()
    declared = library.game_types()[name].parameter_specification
    takes_players = "players" in declared and "players" not in given
    counts = range(max(2, kind.min_num_players), kind.max_num_players + 1)
    base = ImperfectInformation if library.has_secrets(game) else PerfectInformation
    mend = MENDED.get(name) if is_mended else None
    made: Any = type(name, (mend or _OWN_CLASSES.get(name, base),), {"__module__": __name__})
    made.name = f"openspiel:{_spelled(given)}"
    made.summary = f"{kind.long_name}, from OpenSpiel {pyspiel.__version__}."
    # Any release may change a game's rules or its words. 2.0.2 is 20002.
    major, minor, patch = map(int, re.findall(r"\d+", pyspiel.__version__)[:3])
    made.rules_version = major * 10_000 + minor * 100 + patch + (_MENDED_VERSION if mend else 0)
    made.has_chance = library.has_chance(game)
    made.played_for = played_for(game)
    made.fixed, made.takes_players, made.meanings = given, takes_players, {}
    made.rules_type = _rules_type(made, game, declared)
    made.player_counts = counts
    made.player_counts = tuple(made.seats_for(made.rules_type()))
    loaded: type[OpenSpielGame] = made
    return loaded


def _spelled(parameters: Parameters, *, is_inner: bool = False) -> str:
    pairs = [
        f"{key}={_spelled(value, is_inner=True) if isinstance(value, dict) else value}"
        for key, value in sorted(parameters.items())
        if key != "name"
    ]
    return f"{parameters['name']}({','.join(pairs)})" if pairs or is_inner else parameters["name"]


def _rules_type(made: type[OpenSpielGame], game: Any, declared: Parameters) -> type[Rules]:
    """A rule for each plain parameter. OpenSpiel fills in the defaults: some depend on others."""
    keys = {
        key if key.isidentifier() else f"rule_{key}": key
        for key, default in declared.items()
        if type(default) in (bool, int, float, str) and key != "players"
    }

    def fill_in(rules: Rules) -> None:
        for field, key in keys.items():
            if key in made.fixed and getattr(rules, field) not in (None, made.fixed[key]):
                raise Refusal(f"the game's name sets {key} already. Change it there")
        ruled = made.loaded(rules)
        facts = (library.has_secrets, library.has_chance)
        if any(fact(ruled) != fact(game) for fact in facts):
            example = f'"openspiel:{made.fixed["name"]}(KEY=VALUE)"'
            raise Refusal(f"that changes what is hidden or drawn. Put it in the name: {example}")
        used = ruled.get_parameters()
        for field, key in keys.items():
            if getattr(rules, field) is None and type(used.get(key)) is type(declared[key]):
                setattr(rules, field, used[key])

    return msgspec.defstruct(  # type: ignore[return-value]
        "OpenSpielRules",
        [(field, type(declared[key]) | None, None) for field, key in keys.items()],
        bases=(Rules,),
        rename=keys,
        namespace={"__post_init__": fill_in},
        module=__name__,
    )
