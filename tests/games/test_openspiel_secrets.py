"""In each of OpenSpiel's games with secrets, a seat is sent what the rules show it, and no more.

A function here says, from a game's rules, what a seat knows of a history. Matches are then played
that differ in one card or one move. A seat must be sent the same exactly if it knows the same.
"""

import random
import re
from collections import Counter
from typing import NamedTuple

import msgspec
import pytest

from tdarena.core.match import Match, Setup
from tdarena.games.registry import check_is_fit, load_game
from tests.games.test_openspiel import new, play, setup
from tests.machine import need_openspiel

pyspiel = need_openspiel()

CHANCE = -1
ALL = "all"


class Act(NamedTuple):
    seat: int
    action: int
    text: str


def split(history):
    return [it for it in history if it.seat == CHANCE], [it for it in history if it.seat != CHANCE]


def cards(owner):
    """All moves are open. `owner(index, draws)` is who sees a draw: a seat, `ALL` or None."""

    def known(seat, history):
        draws, moves = split(history)
        seen = [(owner(index, draws), it.action) for index, it in enumerate(draws)]
        hand = sorted(card for who, card in seen if who == seat)
        return hand, [card for who, card in seen if who == ALL], moves

    return known


def one_each(seats, each=1):
    return cards(lambda index, _: index // each if index < seats * each else ALL)


round_the_table = cards(lambda index, _: index % 4)


def holdem(seat, history):
    hand, board, moves = one_each(2, 2)(seat, history)
    return hand, sorted(board[:2]), board[2:], moves


def bargaining(seat, history):
    (instance, *_), moves = split(history)
    _, pool, *values = instance.text.splitlines()
    return pool, values[seat], moves


def battleship(seat, history):
    ships, shots = history[:2], history[2:]
    if not shots:
        return [it for it in ships if it.seat == seat], len(ships)
    row, column = map(int, re.findall(r"\d", ships[1 - seat].text)[1:])
    is_across = "horizontally" in ships[1 - seat].text
    hull = {f"({row}, {column})", f"({row + (not is_across)}, {column + is_across})"}
    return ships[seat], [(it, it.seat == seat and it.text[-6:] in hull) for it in shots]


def bridge(seat, history):
    hand, _, moves = round_the_table(seat, history)
    played = [it for it in moves if it.action < 52]
    if not played:
        return hand, moves
    return hand, moves, round_the_table((played[0].seat + 1) % 4, history)[0]


def coordinated(seat, history):
    return split(history)[0] if seat else []


def euchre(seat, history):
    hand, shown, moves = cards(
        lambda index, draws: (draws[0].action + index - 1) % 4 if 0 < index < 21 else ALL
    )(seat, history)
    call = next((index for index, it in enumerate(moves) if it.text != "Pass"), 4)
    if call < 4 and seat != shown[0]:
        del moves[call + 1 : call + 2]  # the dealer's discard
    return hand, shown, moves


def sealed_bids(seat, history):
    return history[seat]


def gin_rummy(size):
    def known(seat, history):
        dealt, later = history[: 2 * size], history[2 * size :]
        seen = [
            it
            for before, it in zip([None, *later], later, strict=False)
            if it.seat != CHANCE or before is None or before.seat == seat
        ]
        return sorted(dealt[seat * size : (seat + 1) * size]), seen

    return known


def goofspiel(seat, history):
    prizes, bids = split(history)
    rounds = [(a.action, b.action) for a, b in zip(bids[::2], bids[1::2], strict=True)]
    return prizes, [(pair[seat], pair[0] > pair[1], pair[0] < pair[1]) for pair in rounds]


def hearts(seat, history):
    hand, (direction,), moves = cards(lambda index, _: (index - 1) % 4 if index else ALL)(
        seat, history
    )
    passed, played = (moves[:12], moves[12:]) if direction else ([], moves)
    given = [it for it in passed if it.seat == seat]
    taken = sorted(it for it in passed if len(passed) == 12 and (it.seat + direction) % 4 == seat)
    return hand, direction, given, taken, played


def latent(seat, history):
    return history[:-1], len(history)


def oh_hell(seat, history):
    return cards(
        lambda index, draws: (index - 2) % 3 if 2 <= index < 2 + 3 * draws[0].action else ALL
    )(seat, history)


def phantom(seat, history):
    """Its own tries, and whether each found the cell taken."""
    return [
        (it, it.action in {earlier.action for earlier in history[:index]})
        for index, it in enumerate(history)
        if it.seat == seat
    ]


def phantom_with_turns(seat, history):
    return phantom(seat, history), [it.seat for it in history]


def repeated_leduc(seats):
    def known(seat, history):
        seen, dealt, folded = [], [], set()
        for it in history:
            if it.seat == CHANCE:
                dealt.append(it.action)
                if len(dealt) - 1 in (seat, seats):
                    seen.append(it.action)
                continue
            seen.append(it)
            if it.text == "Fold":
                folded.add(it.seat)
            if it.text == "Continue" and dealt:
                left = [dealt[each] for each in range(seats) if each not in folded]
                seen.append(left if len(left) > 1 else [])
                dealt, folded = [], set()
        return seen

    return known


def sheriff(seat, history):
    return history[seat:]


def skat(seat, history):
    deal = [0] * 3 + [1] * 3 + [2] * 3 + [None] * 2 + [0] * 4 + [1] * 4 + [2] * 4
    deal += [0] * 3 + [1] * 3 + [2] * 3
    moves = split(history)[1]
    call = next((index for index, it in enumerate(moves) if "pass" not in it.text), None)
    if call is not None and moves[call].seat == seat:
        return cards(lambda index, _: deal[index])(seat, history), sorted(history[9:11])
    hand = cards(lambda index, _: deal[index])(seat, history)[0]
    return hand, moves if call is None else moves[: call + 1] + moves[call + 3 :]


def deduction(seat, history):
    imposters = history[0].action
    signals_and_moves = [it[:2] for it in history[1:]]
    return imposters if imposters >> seat & 1 else None, signals_and_moves


HOLDEM = (
    "universal_poker(numHoleCards=2,numRounds=3,numBoardCards=0 2 1,firstPlayer=1 1 1,"
    "numRanks=4,numSuits=3)"
)
SMALL_GIN = "gin_rummy(hand_size=3,num_ranks=5,num_suits=3)"
KNOWN = {
    "battleship(board_height=3,board_width=3,ship_sizes=[2],ship_values=[1],num_shots=4)": (
        battleship
    ),
    "bridge(use_double_dummy_result=false)": bridge,
    "coordinated_mp": coordinated,
    **{
        f"{name}(gameversion={version},obstype={obstype})": known
        for names, versions in (
            (("dark_hex", "dark_hex_ir"), ("cdh", "adh")),
            (("phantom_ttt", "phantom_ttt_ir"), ("classical", "abrupt")),
        )
        for name in names
        for version in versions
        for obstype, known in (("reveal-nothing", phantom), ("reveal-numturns", phantom_with_turns))
        if (name, obstype) != ("phantom_ttt_ir", "reveal-numturns")
    },
    "euchre": euchre,
    "euchre(allow_lone_defender=true,stick_the_dealer=false)": euchre,
    "first_sealed_auction(players=3)": sealed_bids,
    "gin_rummy": gin_rummy(10),
    SMALL_GIN: gin_rummy(3),
    "goofspiel(imp_info=true,num_cards=5,players=2)": goofspiel,
    "hearts": hearts,
    "kuhn_poker": one_each(2),
    "kuhn_poker(players=4)": one_each(4),
    "latent_ttt": latent,
    "leduc_poker": one_each(2),
    "leduc_poker(players=3,starting_player=1,suit_isomorphism=true)": one_each(3),
    "liars_dice": one_each(2),
    "liars_dice(numdice=2,bidding_rule=reset-quantity)": one_each(2, 2),
    "liars_dice_ir": one_each(2),
    "oh_hell": oh_hell,
    "repeated_leduc_poker(num_hands=3)": repeated_leduc(2),
    "repeated_leduc_poker(players=3)": repeated_leduc(3),
    "sheriff": sheriff,
    "skat": skat,
    "social_deduction(players=5,imposters=2)": deduction,
    "social_deduction": deduction,
    "spades": round_the_table,
    "tiny_bridge_4p": one_each(4),
    "universal_poker": one_each(2),
    HOLDEM: holdem,
}


def follow(game, script, rng):
    """Play the actions of `script` where they are legal, and random ones elsewhere.

    Gives the history, and for each question: the seat, the history's length and all that was sent.
    """
    history, questions = [], []

    def pick(legal, ahead=0):
        wanted = script[len(history) + ahead : len(history) + ahead + 1]
        return wanted[0] if wanted and wanted[0] in legal else rng.choice(legal)

    class Scripted(game):
        def _draw(self, outcomes):
            action = pick([action for action, _ in outcomes])
            history.append(Act(CHANCE, action, self.state.action_to_string(CHANCE, action)))
            return action

        def play(self, moves):
            history.extend(Act(seat, self.action(seat, it), it) for seat, it in moves.items())
            super().play(moves)

    players = game.player_counts[0]
    match = Match(Setup(Scripted, game.rules_type(), players), 0)
    turns, move, views = match.turns(), None, [b""] * players
    while len(match.moves) < 70:
        try:
            seat, legal, _ = turns.send(move)
        except StopIteration:
            break
        views[seat] += msgspec.json.encode([match.game.view(seat), list(legal)])
        questions.append((seat, len(history), hash(views[seat]), repr(match.inboxes[seat])))
        words = {match.game.action(seat, word): word for word in legal}
        move = words[pick(list(words), match.game.to_move().index(seat))]
    return history, questions


def nearly(history, rng):
    """The same actions, but for two draws that change places, or one action that is left open."""
    script = [it.action for it in history]
    draws = [index for index, it in enumerate(history) if it.seat == CHANCE]
    if len(draws) > 1 and rng.random() < 0.5:
        first, second = rng.sample(draws, 2)
        script[first], script[second] = script[second], script[first]
    else:
        script[rng.randrange(min(len(script), rng.choice((4, 70, 200))))] = None
    return script


def families(game, rng):
    """Scripts of random matches, each followed by some that are nearly the same."""
    for _ in range(12):
        history, _ = follow(game, [], rng)
        yield [it.action for it in history]
        yield from (nearly(history, rng) for _ in range(14))


def audit(game, known, scripts=None):
    """Count `leaks`, `losses` and `twins`: two histories that a seat cannot tell apart."""
    rng, found = random.Random(1), Counter()
    by_knowledge, by_message = {}, {}
    for script in scripts or families(game, rng):
        history, questions = follow(game, script, rng)
        for seat, length, *message in questions:
            past = history[:length]
            knowledge, sent = (seat, repr(known(seat, past))), (seat, *message)
            other_sent, other_past = by_knowledge.setdefault(knowledge, (sent, past))
            found["twins"] += other_past != past
            found["leaks"] += other_sent != sent
            found["losses"] += by_message.setdefault(sent, knowledge) != knowledge
    return found


@pytest.mark.parametrize("name", KNOWN)
def test_a_seat_is_sent_all_that_the_rules_show_and_nothing_else(name):
    check_is_fit(f"openspiel:{name}", {})
    found = audit(load_game(f"openspiel:{name}"), KNOWN[name])
    assert (found["leaks"], found["losses"]) == (0, 0)
    assert found["twins"] >= 20


@pytest.mark.parametrize(
    ("name", "flaw"),
    [
        ("dark_hex(gameversion=cdh,obstype=reveal-nothing)", "leaks"),
        ("repeated_leduc_poker(num_hands=3)", "losses"),
        ("skat", "losses"),
    ],
)
def test_the_check_finds_the_flaw_that_each_mended_game_had(name, flaw):
    unmended = load_game(f"openspiel:{name}", load_game("openspiel:chess").rules_version)
    assert audit(unmended, KNOWN[name])[flaw] > 0


def test_a_bargainer_never_learns_what_things_are_worth_to_the_other():
    scripts = [[instance, 0, 1, 0] for instance in range(300)]
    found = audit(load_game("openspiel:bargaining"), bargaining, scripts)
    assert (found["leaks"], found["losses"], found["twins"] >= 20) == (0, 0, True)


def test_every_game_that_is_said_to_be_checked_is():
    from tdarena.games.openspiel.audit import CHECKED

    assert {name.partition("(")[0] for name in KNOWN} | {"bargaining", "kriegspiel"} == set(CHECKED)


def test_in_kriegspiel_the_tries_on_offer_say_nothing_of_the_other_side():
    compared = 0
    for seed in range(6):
        game, rng = new("kriegspiel"), random.Random(seed)
        while game.to_move() and len(game.state.history()) < 200:
            (seat,) = game.to_move()
            board, side, rights, *_ = str(game.state).split()
            if not game.view(seat).observation.endswith("Illegal move."):
                others = "pnbrq" if side == "w" else "PNBRQ"
                bare = re.sub(f"[{others}]", "1", board)
                bare = re.sub(r"\d+", lambda gap: str(sum(map(int, gap[0]))), bare)
                own = "".join(it for it in rights if it.isupper() == (side == "w")) or "-"
                fen = f"{bare} {side} {own} - 0 1"
                twin = new("kriegspiel", fen=fen)
                if twin.to_move():
                    compared += 1
                    assert game.legal(seat) == twin.legal(seat), str(game.state)
                    boards = [it.view(seat).observation.splitlines()[0] for it in (game, twin)]
                    assert boards[0] == boards[1]
            play(game, rng.choice(game.legal(seat)))
    assert compared > 300


def test_in_kriegspiel_a_seat_hears_all_that_the_umpire_says_and_no_move_of_the_other():
    def text_after(*moves):
        return play(new("kriegspiel"), *moves).view(0).information_state

    assert text_after("a2a3") == text_after("g1f3")
    assert text_after("a2b3", "e2e4", "d7d5", "e4d5").splitlines()[2:] == [
        "? Illegal move.",
        "? black's move.",
        "d7d5 white's move, 1 pawn try.",
        "? Pawn at d5 captured, black's move.",
    ]


def test_a_skat_player_hears_every_card_even_while_its_own_are_forced():
    forced = 0
    for seed in range(30):
        match, rng = Match(setup("skat"), seed), random.Random(seed)
        turns, move = match.turns(every=True), None
        while match.game.to_move():
            try:
                _, legal, preset = turns.send(move)
            except StopIteration:
                break
            forced, move = forced + bool(preset), rng.choice(legal)
        if len(match.moves) > 30:
            for inbox in match.inboxes:
                assert [it.move for it in inbox[-30:]] == match.moves[-30:]
    assert forced > 90


def test_between_hands_of_poker_a_replay_shows_no_seat_the_folded_card():
    game = play(new("repeated_leduc_poker"), "Raise", "Fold")
    assert ([game.view(seat).observation for seat in (0, 1)], game.news) == (
        ["Between hands"] * 2,
        [],
    )
    assert "seat 1  ?, " in game.render(0)
    assert "seat 0  ?, " in game.render(1)


def test_dark_chess_is_refused_for_a_leak_that_it_has():
    pawn, knight = (play(new("dark_chess"), move).view(0).observation for move in ("a3", "Na3"))
    assert pawn.split()[:4] == knight.split()[:4]
    assert pawn != knight
