"""What holds in every match of Tiger & Dragon."""

import copy
from collections import Counter
from random import Random
from typing import get_args

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from tdarena.core.match import Match, Setup
from tdarena.games.tiger_dragon import TigerDragon, TigerDragonRules
from tdarena.games.tiger_dragon.tiles import DECK, mask
from tdarena.games.tiger_dragon.types import Card

SEEDS = st.integers(0, 2**32)


@st.composite
def setups(draw):
    players = draw(st.integers(2, 5))
    rules = TigerDragonRules(
        card=draw(st.sampled_from([*get_args(Card), "cliff", "cliff", "market"])),
        partners=players == 4 and draw(st.booleans()),
        start=draw(st.sampled_from(["rotate", "winner"])),
        wild_opening=draw(st.booleans()),
    )
    return Setup(TigerDragon, rules, players)


def positions(setup, seed):
    """One game, at each step of a random match."""
    game, rng = TigerDragon(setup.rules, setup.players, seed), Random(seed)
    while game.to_move():
        yield game
        game.play({seat: rng.choice(game.legal(seat)) for seat in game.to_move()})
    yield game


def dealt_tiles(game):
    piles = (*game.hands, *game.face_up, *game.buried)
    return Counter(tile.rstrip("*") for pile in piles for tile in pile)


@given(setups(), SEEDS)
def test_the_tiles_that_were_dealt_stay_on_the_table_all_round(setup, seed):
    by_round = {}
    for game in positions(setup, seed):
        tiles, view = dealt_tiles(game), game.view(0)
        assert tiles == by_round.setdefault(view.round, tiles)
        assert tiles <= Counter(DECK)
        assert view.hand_sizes == [len(hand) for hand in game.hands]
        assert view.face_down == [len(pile) for pile in game.buried]


@given(setups(), SEEDS)
def test_every_match_ends_with_one_side_at_the_target(setup, seed):
    target = setup.rules.target
    for game in positions(setup, seed):
        assert game.round <= (target - 1) * len(setup.teams) + 1, "every round scores"
    places, scores = game.result()
    (winners,) = (team for team in setup.teams if scores[team[0]] >= target)
    assert [seat for seat, place in enumerate(places) if place == 1] == winners


@given(setups(), SEEDS)
def test_a_sample_fits_the_view_and_leaves_the_real_game_alone(setup, seed):
    rng = Random(seed)
    for step, game in enumerate(positions(setup, seed)):
        if (step % 7 and any(game.face_up)) or not game.to_move():
            continue
        seat = rng.choice(game.to_move())
        before = msgspec.to_builtins(game.view(seat))
        guess = TigerDragon.sample(setup.rules, setup.players, seat, game.view(seat), rng)
        assert msgspec.to_builtins(guess.view(seat)) == before
        assert (guess.to_move(), guess.legal(seat)) == (game.to_move(), game.legal(seat))
        assert dealt_tiles(guess) <= Counter(DECK)
        assert dealt_tiles(guess).total() == dealt_tiles(game).total()
        assert guess.scene(None)["seats"][seat]["hand"] == before["hand"]
        guess.play({mover: guess.legal(mover)[0] for mover in guess.to_move()})
        assert msgspec.to_builtins(game.view(seat)) == before


@given(setups(), SEEDS)
def test_a_scene_holds_every_tile_and_no_later_move_changes_it(setup, seed):
    kept = []
    for step, game in enumerate(positions(setup, seed)):
        if step % 11 == 0 or not game.to_move():
            scene = game.scene(None)
            kept.append((scene, copy.deepcopy(scene)))
            for seat, board in enumerate(scene["seats"]):
                assert [board["defend"][place] for place in board["down"]] == game.buried[seat]
                played = [board["opening"], *board["defend"], *board["attack"]]
                assert sorted(filter(None, played)) == sorted(
                    game.face_up[seat] + game.buried[seat]
                )
    assert all(scene == snapshot for scene, snapshot in kept)


def first_round(setup, hands, choose, watcher):
    """The moves of a round that is dealt `hands`, and all that `watcher` gets before each."""

    class Stacked(TigerDragon):
        def _open_round(self):
            self._stack()
            super()._open_round()

        def _stack(self):
            if self.round == 1 and not any(self.revealed):
                self.hands = [sorted(hand) for hand in hands]
                self.held = list(map(mask, self.hands))

        def __init__(self, *args):
            super().__init__(*args)
            self._stack()
            for seat, deal in self.news:
                deal.hand = sorted(hands[seat])

    match = Match(Setup(Stacked, setup.rules, setup.players), seed=1)
    game, turns = match.game, match.turns(every=True)
    moves, seen, move = [], [], None
    while True:
        try:
            seat, legal, _ = turns.send(move)
        except StopIteration:
            break
        if game.round > 1:
            break
        own_legal = legal if seat == watcher else None
        shown = game.view(watcher), game.scene(watcher), game.render(watcher)
        seen.append(msgspec.json.encode([shown, match.inboxes[watcher], own_legal]))
        move = choose(len(moves), legal)
        assert move in legal
        is_secret = move.startswith("bury") and "*" not in move and len(game.hands[seat]) > 1
        moves.append((seat, move, "bury" if is_secret else move))
    return moves, seen


@given(setups(), SEEDS, st.integers(0, 4))
def test_a_seat_notices_nothing_when_what_it_cannot_see_is_reshuffled(setup, seed, watcher):
    rng, watcher = Random(seed), watcher % setup.players
    hands = TigerDragon(setup.rules, setup.players, seed).hands
    moves, seen = first_round(setup, hands, lambda _, legal: rng.choice(legal), watcher)

    # The other world has the same tiles wherever the watcher came to see one, and no others.
    shown = [[] for _ in hands]
    for seat, _, heard in moves:
        if heard not in ("pass", "bury") and not heard.endswith("*"):
            shown[seat].append(heard.split()[1])
    shown[watcher] = hands[watcher]
    pool = list((Counter(DECK) - Counter(tile for pile in shown for tile in pile)).elements())
    rng.shuffle(pool)
    secrets = [
        [pool.pop() for _ in hand[len(pile) :]] for hand, pile in zip(hands, shown, strict=True)
    ]
    other_hands = [pile + secret for pile, secret in zip(shown, secrets, strict=True)]

    def same_move(number, legal):
        seat, move, heard = moves[number]
        return f"bury {secrets[seat].pop()}" if heard == "bury" and seat != watcher else move

    assert first_round(setup, other_hands, same_move, watcher)[1] == seen
