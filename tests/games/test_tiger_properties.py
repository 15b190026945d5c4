from random import Random

import jsonschema
import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.json import decode, encode

from tdarena.core.match import Match, Setup
from tdarena.games.tiger import Tiger, TigerRules, TigerView

ARMS = st.sampled_from([1, 2, 3, 5, 20])
ANY_RULES = st.builds(TigerRules, st.sampled_from(["classic", "retire"]), ARMS)
PLAYERS = st.sampled_from(Tiger.player_counts)
DICE = st.integers(0, 1 << 32).map(Random)


def random_step(game, rng):
    return {seat: rng.choice(game.legal(seat)) for seat in game.to_move()}


def positions(rules, players, rng):
    game = Tiger(rules, players, seed=0)
    yield game
    while game.to_move():
        game.play(random_step(game, rng))
        yield game


@given(ARMS, PLAYERS, DICE)
def test_classic_treasure_is_neither_made_nor_lost(arm, players, rng):
    for game in positions(TigerRules(arm=arm), players, rng):
        view = game.view(0)
        piles = [view.bank, *view.supply, *view.towers.values()]
        counts = [count for pile in piles for count in pile.values()] + view.claimed
        assert sum(counts) == 6 * players + 3 + 6
        assert min(counts) >= 0


@given(ANY_RULES, PLAYERS, DICE)
def test_the_events_account_for_every_point(rules, players, rng):
    *_, game = positions(rules, players, rng)
    points = [0] * players
    for event in msgspec.to_builtins([event for _, event in game.news]):
        if event["type"] == "claim":
            points[event["seat"]] += event["points"]
        elif event["type"] == "theft":
            points[event["thief"]] += 1
            points[event["victim"]] -= rules.variant == "retire"
    assert points == game.result().scores


def questions(setup, answers, rng):
    """Give `answers` and then random ones. List each question's position, contents and answer."""
    match, asked, reply = Match(setup, seed=1), [], None
    turns = match.turns()
    while True:
        try:
            seat, legal, _ = turns.send(reply)
        except StopIteration:
            return asked
        message = encode([seat, match.game.view(seat), match.inboxes[seat], legal])
        match.inboxes[seat].clear()
        reply = answers[len(asked)] if len(asked) < len(answers) else rng.choice(legal)
        asked.append((len(match.moves), message, legal, reply))


@given(ANY_RULES, PLAYERS, DICE)
def test_a_seat_learns_nothing_of_the_choices_made_at_the_same_time(rules, players, rng):
    setup = Setup(Tiger, rules, players)
    asked = questions(setup, [], rng)
    answers = [reply for *_, reply in asked]
    compared = 0
    for index, (position, _, legal, reply) in enumerate(asked):
        later = [each for each in range(index + 1, len(asked)) if asked[each][0] == position]
        if later:
            instead = rng.choice([move for move in legal if move != reply])
            again = questions(setup, [*answers[:index], instead], rng)
            assert [again[each][1] for each in later] == [asked[each][1] for each in later]
            compared += 1
    assert compared


@given(ANY_RULES, PLAYERS, DICE)
def test_a_sample_goes_on_exactly_as_the_game_would(rules, players, rng):
    game, samples = Tiger(rules, players, seed=0), []
    while movers := game.to_move():
        view = decode(encode(game.view(movers[-1])), type=TigerView)
        samples.append(Tiger.sample(rules, players, movers[-1], view, rng))
        step = random_step(game, rng)
        for each in game, *samples[-8:]:
            each.play(step)
            assert (each.to_move(), each.view(0)) == (game.to_move(), game.view(0))
    assert samples[-1].result() == game.result()


@settings(max_examples=10)
@given(ANY_RULES, PLAYERS, DICE)
def test_the_views_of_both_variants_fit_one_schema(rules, players, rng):
    schema = msgspec.json.schema(TigerView)
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for game in positions(rules, players, rng):
        validator.validate(decode(encode(game.view(0))))
