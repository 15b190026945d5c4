"""Seeded random matches, with the sentences that each watcher is told."""

from typing import NamedTuple

import msgspec

from tdarena.core.match import Match, Setup, deal_seed
from tdarena.core.records import MatchPlan, MatchRecord, Outcome, Transcript
from tdarena.core.replay import Frame, Replay
from tdarena.games.played import with_names
from tdarena.games.registry import load_game
from tdarena.report.narrator import Narrator

NAMES = ["ann", "bob", "cy", "di", "ed"]


class Told(NamedTuple):
    frame: Frame
    #: As it stands after the frame.
    game: object
    #: By seat, and None. Names are still such as `{0}`.
    passages: dict

    def text(self, seat=None):
        return " ".join(passage.text for passage in self.passages[seat])


def recorded(spec, players, choose, seed=1, **rules):
    """The setup and the record of a match in which `choose(match, legal)` makes each move."""
    game = load_game(spec)
    setup = Setup(game, msgspec.convert(rules, game.rules_type), players)
    match = Match(setup, deal_seed(seed, 1))
    turns, move = match.turns(), None
    try:
        while True:
            move = choose(match, turns.send(move)[1])
    except StopIteration:
        pass
    transcript = Transcript(match.seats, match.moves, [], [])
    plan, (places, scores) = MatchPlan(1, 0, 1, tuple(NAMES[:players]), 1), match.result()
    outcome = Outcome(plan, tuple(places), tuple(scores), (), (), transcript.digest())
    return setup, MatchRecord(outcome, transcript.pack())


def told(setup, record, seed=1):
    replay = Replay(setup, seed, record)
    narrator, watchers = Narrator(replay.match), [None, *range(setup.players)]
    for frame in replay.frames():
        passages = {seat: narrator.tell_frame(frame, seat) for seat in watchers}
        yield Told(frame, replay.match.game, passages)


def story(spec, moves, players=2, seed=1, **rules):
    """The sentences of a match that is these moves, with its forced ones left out."""
    script = iter(moves.split(","))
    setup, record = recorded(spec, players, lambda *_: next(script).strip(), seed, **rules)
    return [with_names(step.text(), NAMES) for step in told(setup, record, seed)]
