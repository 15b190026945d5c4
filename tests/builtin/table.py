"""Built-in bots at one table, in this process."""

from random import Random

import msgspec

from tdarena.builtin.main import chooser
from tdarena.core.match import Match, Setup, bot_seed, deal_seed
from tdarena.sdk import Turn


def turn_of(game, seat, *, seed=0, ms=60_000, bank_ms=0, rng=None, **params):
    """The turn that `seat` of a game in progress would be given, with no events."""
    kind = type(game)
    view = msgspec.json.decode(msgspec.json.encode(game.view(seat)), type=kind.view_type)
    teams = kind.teams(game.rules, game.players)
    return Turn(
        view, list(game.legal(seat)), [], seat, game.players, teams, game.rules,
        params, ms, bank_ms, rng or Random(seed), kind,
    )  # fmt: skip


def play(setup, seed, bots, **params):
    """The finished match of `bots`, one a seat, each a built-in's name or a function."""
    match = Match(setup, seed)
    choosers = [chooser(bot, setup.game) if isinstance(bot, str) else bot for bot in bots]
    rngs = [Random(bot_seed(seed, seat)) for seat in range(setup.players)]
    memories = [{} for _ in bots]
    turns, move = match.turns(), None
    while True:
        try:
            seat, _, _ = turns.send(move)
        except StopIteration:
            return match
        turn = turn_of(match.game, seat, rng=rngs[seat], **params)
        turn.events, turn.memory = msgspec.to_builtins(match.inboxes[seat]), memories[seat]
        match.inboxes[seat].clear()
        move = choosers[seat](turn)
        if isinstance(move, tuple):
            move = move.move


def duel(game, bot, rival, *, deals, players=2, rules=None, opening=0, **params):
    """The share of rival sides that `bot` finishes ahead of, and the margin of its 95% interval.

    `bot` is one side and `rival` all the others, and each deal is played from every side.
    """
    setup = Setup(game, rules or game.rules_type(), players, opening)
    shares = []
    for deal in range(1, deals + 1):
        points = []
        for team in setup.teams:
            bots = [bot if seat in team else rival for seat in range(players)]
            places = play(setup, deal_seed(1, deal), bots, **params).result().places
            mine, others = places[team[0]], [places[t[0]] for t in setup.teams if t != team]
            points += [(mine < other) + (mine == other) / 2 for other in others]
        shares.append(sum(points) / len(points))
    mean = sum(shares) / deals
    variance = sum((share - mean) ** 2 for share in shares) / (deals - 1)
    return mean, 1.96 * (variance / deals) ** 0.5
