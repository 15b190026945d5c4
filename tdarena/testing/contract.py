"""What must hold of a game's class, and of each position on its own."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from random import Random
from typing import Any

import msgspec
from msgspec.json import decode, encode

from tdarena.games import Dice, FreeformGame, Game, Rules, places_by
from tdarena.games.freeform import CheckedGame, Examples
from tdarena.games.game import ENDING_FORM, is_ending, playable
from tdarena.games.moves import LazyMoves, listed
from tdarena.games.registry import AnyGame
from tdarena.referee_program.game import RefereedGame

#: The moves that are made at once, by seat.
PlayedStep = dict[int, str]
Options = Rules | Mapping[str, Any]


class Broken(Exception):
    """A game broke its contract. The message ends with the cure."""


def expect(holds: object, otherwise: str, *facts: object) -> None:
    if not holds:
        raise Broken(otherwise.format(*facts))


def tables(game: type[AnyGame], rule_sets: Options | Iterable[Options]) -> list[tuple[Rules, int]]:
    """Check what the class declares, and list the rules and player counts to play."""
    if not (isinstance(game, type) and issubclass(game, Game)):
        raise AssertionError(f"{game!r} is not a game. Pass a subclass of tdarena.games.Game.")
    tables = []
    try:
        missing = [fact for fact in ("name", "view_type") if not hasattr(game, fact)]
        missing += sorted(game.__abstractmethods__)
        expect(not missing, "it lacks {}. Add that to its class.", ", ".join(missing))
        expect(issubclass(game.rules_type, Rules), "make rules_type a subclass of Rules.")
        tags = ["move", *(event.__struct_config__.tag for event in game.event_types)]
        expect(len(set(tags)) == len(tags), 'give each event a tag of its own, never "move".')
        move_type = game.move_type if issubclass(game, FreeformGame) else str
        types = [game.rules_type, game.view_type, move_type, *game.event_types]
        msgspec.json.schema_components(types)
        for options in [rule_sets] if isinstance(rule_sets, Rules | Mapping) else rule_sets:
            # Rules reach the workers as JSON, so they come the same way here.
            rules = decode(encode(options), type=game.rules_type)
            tables += [(rules, players) for players in game.seats_for(rules)]
        expect(tables, "there is nothing to play. Give some rules, and player_counts.")
        for rules, players in tables:
            teams = game.teams(rules, players)
            seated = sorted(seat for team in teams for seat in team) == list(range(players))
            expect(seated, "teams() gives {} for {} players. List each seat once.", teams, players)
    except Broken as fault:
        raise AssertionError(f"{game.__name__}: {fault}") from None
    except Exception as error:
        raise AssertionError(
            f"{game.__name__}: its types or the rules cannot be used ({error}). "
            "Use types that JSON can carry, and give each option a default."
        ) from error
    return tables


def offered(game: AnyGame, seat: int, luck: int = 0) -> Sequence[str]:
    """What a seat is sent as `legal`. `luck` fixes the example of a freeform turn."""
    return game.options(seat, Dice(luck)) if isinstance(game, CheckedGame) else game.legal(seat)


def random_step(game: AnyGame, rng: Random) -> PlayedStep:
    step = {}
    for seat in game.to_move():
        luck = rng.getrandbits(64) if isinstance(game, FreeformGame) else 0
        step[seat] = rng.choice(playable(offered(game, seat, luck), game.concessions))
    return step


def objections(game: AnyGame, step: PlayedStep) -> Mapping[int, str]:
    return game.objections(step) if isinstance(game, CheckedGame) else {}


def play_step(game: AnyGame, step: PlayedStep) -> None:
    game.play(game.decoded(step) if isinstance(game, CheckedGame) else dict(step))


def check_position(game: AnyGame, rng: Random, *, thorough: bool) -> dict[int, list[str]]:
    """Check all that can be asked of a position, and return each mover's legal moves."""
    seats, movers = range(game.players), game.to_move()
    expect(
        isinstance(movers, Sequence) and list(movers) == [s for s in seats if s in movers],
        "to_move() gave {!r}. Return a list of seats, each once and in rising order.",
        movers,
    )
    options = {seat: _check_legal(offered(game, seat), seat) for seat in movers}
    for seat in seats:
        over_the_wire(game.view(seat), game.view_type, f"view({seat})")
    _check_result(game)
    _check_explanations(game)
    # Drawing can be slow, so in mid-game it is tried for one watcher.
    watchers = [None, *seats]
    if movers and not thorough:
        watchers = [rng.choice(watchers)]
    for watcher in watchers:
        expect(isinstance(game.render(watcher), str), "make render() return a string.")
        over_the_wire(game.scene(watcher), object, f"scene({watcher})")
    return options


def _check_legal(legal: Sequence[str], seat: int) -> list[str]:
    if isinstance(legal, Examples):
        return legal
    legal = list(legal) if isinstance(legal, LazyMoves) else legal
    expect(
        isinstance(legal, list | tuple) and all(isinstance(m, str) and m for m in legal),
        "legal({}) gave {:.200}. Return a list or tuple of strings, none of them empty.",
        seat,
        repr(legal),
    )
    expect(legal, 'legal({}) is empty. Offer "pass", or drop the seat from to_move().', seat)
    if len(set(legal)) < len(legal):
        twice = next(move for move in legal if legal.count(move) > 1)
        raise Broken(f"legal({seat}) lists {twice!r} twice. List each move once.")
    return list(legal)


def _check_result(game: AnyGame) -> None:
    places, scores = game.result()
    expect(
        len(places) == len(scores) == game.players
        and all(isinstance(score, int | float) and math.isfinite(score) for score in scores),
        "result() gave {} and {}. Give each seat a place and a finite score, in mid-game too.",
        places,
        scores,
    )
    expect(
        all(type(place) is int for place in places)
        and list(places) == places_by([-place for place in places]),
        "result() gave the places {}. Count from 1, with ties as in 1, 1, 3: use places_by().",
        places,
    )
    for team in game.teams(game.rules, game.players):
        level = len({places[seat] for seat in team}) == 1
        expect(level, "the places {} split the team {}. Place team-mates level.", places, team)


def _check_explanations(game: AnyGame) -> None:
    for seat, score in enumerate(game.result()[1]):
        parts = game.explain_score(seat)
        expect(
            not parts or math.isclose(sum(points for _, points in parts), score, abs_tol=1e-9),
            "explain_score({}) gave {}. Make the parts add up to the score, {}.",
            seat,
            parts,
            score,
        )
    if not game.to_move():
        cause = game.explain_result([f"seat {seat}" for seat in range(game.players)])
        expect(isinstance(cause, str), "make explain_result() return a string.")
        ending = game.ending()
        expect(is_ending(ending), "ending() gave {!r}. Give {}.", ending, ENDING_FORM)


def check_event(game: AnyGame, to: int | None, event: object) -> bytes:
    expect(to is None or to in range(game.players), "announce to a seat, not to {!r}.", to)
    is_declared = type(event) in game.event_types or isinstance(game, RefereedGame)
    expect(is_declared, "add the type of {} to event_types.", event)
    over_the_wire(event, type(event), "an event")
    return encode(event)


def over_the_wire(value: object, declared: type, what: str) -> Any:
    """`value` as a bot would decode it."""
    expect(declared is Any or isinstance(value, declared), "make {} a {}.", what, declared.__name__)
    try:
        return decode(encode(value), type=declared)
    except (msgspec.MsgspecError, TypeError, ValueError) as error:
        raise Broken(
            f"{what} does not survive JSON ({error}). Use plain data of the declared types."
        ) from None


def check_sample(game: AnyGame, seat: int, rng: Random, *, play_out: bool) -> None:
    view = over_the_wire(game.view(seat), game.view_type, "the view")
    shown, luck = msgspec.to_builtins(view), rng.random()
    sample, twin = (
        game.sample(game.rules, game.players, seat, view, Random(luck)) for _ in range(2)
    )
    cure = "Put all that the seat knows in the view, and copy it all in sample()."
    expect(seat in sample.to_move(), "seat {} is not to move in its sample. {}", seat, cure)
    again = msgspec.to_builtins(over_the_wire(sample.view(seat), game.view_type, "view"))
    expect(again == shown, "a sample shows {}, not {}. {}", again, shown, cure)
    same_moves = sorted(offered(sample, seat)) == sorted(offered(game, seat))
    if isinstance(game, FreeformGame):
        leak = "random_move({}) differs in a sample. Use only `dice` and what the seat sees."
        expect(same_moves, leak, seat)
    expect(same_moves, "seat {} has other legal moves in its sample. {}", seat, cure)
    same_luck = digest(sample, game.players) == digest(twin, game.players)
    expect(same_luck, "two samples from equal dice differ. Draw from `rng` alone.")
    for _ in range(game.max_moves if play_out else 1):
        if not sample.to_move():
            break
        play_step(sample, random_step(sample, rng))
    _check_result(sample)
    intact = msgspec.to_builtins(view) == shown
    expect(intact, "playing on a sample changed the view. Copy its lists in sample().")


def legal_moves(game: AnyGame) -> dict[int, Sequence[str]]:
    return {seat: offered(game, seat) for seat in game.to_move()}


def digest(game: AnyGame, players: int) -> bytes:
    """Of all that the arena can learn from a position. It takes the game's news."""
    views = [game.view(seat) for seat in range(players)]
    seen = encode((legal_moves(game), views, game.result(), game.news), enc_hook=listed)
    game.news.clear()
    return blake2b(seen, digest_size=8).digest()
