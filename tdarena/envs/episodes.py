"""What the three kinds of environment share: dealing matches, reading actions, and rewards."""

import operator
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, SupportsIndex

import msgspec

from tdarena.config.tournament import Tournament, find_game, settle
from tdarena.core.match import Match, Setup, deal_seed
from tdarena.core.measure import Measure
from tdarena.core.records import Fault, FaultKind, MatchPlan, Outcome
from tdarena.core.settings import MOST_SEED, Isolation, Limits, RateBy
from tdarena.games import Game
from tdarena.games.encoding import Encoding, Observation
from tdarena.games.registry import AnyGame, check_is_fit
from tdarena.support.errors import InputError
from tdarena.support.toml_keys import fill

_MOST_DEALS_WITH_NO_CHOICE = 1000


class EnvRequest(NamedTuple):
    game: str | type[AnyGame]
    players: int | None
    rules: Mapping[str, Any]
    opening: int
    rate_by: RateBy | None
    render_mode: str | None
    limits: Mapping[str, int] = {}
    isolation: Isolation | None = None


class _Keywords(msgspec.Struct):
    players: int | None
    rules: dict[str, Any]
    opening: Annotated[int, msgspec.Meta(ge=0, le=10**6)]
    rate_by: RateBy | None
    render_mode: Literal["ansi"] | None
    limits: dict[str, Any]
    isolation: Isolation | None


class Episodes:
    """An episode is a match, and a seed's episodes are the deals of a run with that seed."""

    match: Match

    def __init__(self, request: EnvRequest, wanted_seats: int = 0) -> None:
        self.tournament = _tournament_of(request, wanted_seats)
        self.settings = settings = self.tournament.settings
        game = self.tournament.game
        rules = msgspec.convert(settings.rules, game.rules_type)
        self.setup = Setup(game, rules, settings.players, settings.opening)
        self.encoding = Encoding(game, rules, settings.players)
        first = Match(self.setup, 0).game.view(0)
        self.shape = self.encoding.observe(0, first, ())["observation"].shape
        self._measure = Measure.of(settings)
        self._seed, self._deal = settings.seed, 0
        self._faults: dict[int, FaultKind] = {}
        self._has_warned = False

    def deals(self, seed: int | None) -> Iterator[Match]:
        """The next matches. Take the first in which a learner has a move to choose."""
        if seed is not None:
            self._seed, self._deal = operator.index(seed), 0
            if not 0 <= self._seed <= MOST_SEED:
                raise InputError("The seed must be a whole number from 0, below 2^128.")
        for _ in range(_MOST_DEALS_WITH_NO_CHOICE):
            self._deal += 1
            self._faults = {}
            self.match = Match(self.setup, deal_seed(self._seed, self._deal), self._deal)
            yield self.match
        raise InputError(
            f"{_MOST_DEALS_WITH_NO_CHOICE:,} matches of {self.settings.game_name} ended before a "
            "learner had a move to choose. Lower opening, or change the rules or the bots."
        )

    def observe(self, seat: int, legal: Sequence[str]) -> Observation:
        return self.encoding.observe(seat, self.match.game.view(seat), legal)

    def move(self, seat: int, action: SupportsIndex, legal: Sequence[str]) -> str | None:
        """What to send to `Match.turns`. An action that is masked is a fault, as in the arena."""
        if (move := self.encoding.move_of(action)) in legal:
            return move
        self.note_fault(seat, "illegal")
        if not self._has_warned:
            self._has_warned = True
            warnings.warn(
                f'Seat {seat} chose action {action}, "{move}", which is not legal there, and so '
                'loses the match. Choose an action whose "action_mask" is 1.',
                stacklevel=3,
            )
        return None

    def note_fault(self, seat: int, kind: FaultKind) -> None:
        self._faults[seat] = kind

    def finish(self) -> tuple[list[float], list[dict[str, Any]]]:
        """Each seat's reward and info, once the match is over."""
        match, seats = self.match, range(self.settings.players)
        (places, scores), ending = match.result(), match.ending()
        faults = tuple(Fault(seat, kind, 0, "") for seat, kind in self._faults.items())
        plan = MatchPlan(match.number, 0, match.number, (), 1)
        outcome = Outcome(plan, tuple(places), tuple(scores), faults, (), b"")
        # By score, a fault may cost the lowest score so far, so that it never pays.
        self._measure = self._measure.knowing([outcome])
        infos: list[dict[str, Any]] = [
            {"place": places[seat], "score": float(scores[seat]), "ending": ending}
            for seat in seats
        ]
        for seat, kind in self._faults.items():
            infos[seat]["fault"] = kind
        return self._measure.rewards(outcome), infos


def _tournament_of(request: EnvRequest, wanted_seats: int) -> Tournament:
    given = {key: getattr(request, key) for key in _Keywords.__struct_fields__}
    chosen = fill(_Keywords, given, str)
    spec, game = _find(request.game, chosen.rules)
    rules_place = "rules.{}".format
    most_seats = max(game.seats_for(fill(game.rules_type, chosen.rules, rules_place)))
    settings = settle(
        spec,
        game,
        name=game.name,
        rules=chosen.rules,
        rules_place=rules_place,
        players=chosen.players,
        players_place="players",
        fewest=min(wanted_seats, most_seats),
        seed=None,
        limits=fill(Limits, chosen.limits, "limits.{}".format),
        rate_by=chosen.rate_by,
        isolation=chosen.isolation or "reuse",
        opening=chosen.opening,
    )
    return Tournament(settings=settings, game=game, entrants=[])


def _find(game: str | type[AnyGame], rules: Mapping[str, Any]) -> tuple[str, type[AnyGame]]:
    if isinstance(game, type) and issubclass(game, Game):
        return game.name, game
    if not isinstance(game, str):
        raise InputError(f"{game!r:.80} is not a game. Give its class, its name or its spec.")
    if game.startswith("openspiel:"):
        raise InputError(
            f"{game} has no environment here. Shimmy makes one of any OpenSpiel game: "
            "see https://shimmy.farama.org/environments/open_spiel/."
        )
    spec, found = find_game(game, Path.cwd())
    check_is_fit(spec, rules)
    return spec, found
