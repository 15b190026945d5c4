"""OpenSpiel's games as games of ours, with no process."""

import random
import re
import subprocess
import sys
from collections import Counter

import msgspec
import pytest

from tdarena.core.match import Match, Setup
from tdarena.games import IllegalMove
from tdarena.games.registry import check_is_fit, load_game
from tdarena.support.errors import InputError
from tdarena.support.toml_keys import fill
from tdarena.testing import check_game
from tests.machine import ROOT, need_openspiel

pyspiel = need_openspiel()


def setup(name, players=None, **rules):
    game = load_game(f"openspiel:{name}")
    return Setup(game, fill(game.rules_type, rules, str), players or game.player_counts[0])


def new(name, seed=0, **rules):
    return Match(setup(name, **rules), seed).game


def play(game, *moves):
    for move in moves:
        game.play({game.to_move()[0]: move})
    return game


def sent(match, choose):
    """Play `match`. Yields each seat that is asked, with all that it has been sent so far."""
    turns, move = match.turns(), None
    while True:
        try:
            seat, legal, _ = turns.send(move)
        except StopIteration:
            return
        yield seat, msgspec.json.encode([match.game.view(seat), match.inboxes[seat], list(legal)])
        move = choose(legal)


@pytest.mark.parametrize(
    "name",
    [
        "tic_tac_toe",
        "go(board_size=3)",
        "pig(winscore=10,players=3)",
        "goofspiel(num_cards=4,players=2)",
        "goofspiel(num_cards=4,players=2,imp_info=True)",
        "leduc_poker(players=2)",
        "phantom_ttt",
        "dark_hex",
        "skat",
        "repeated_leduc_poker(players=3)",
        "tiny_bridge_4p",
        "matrix_rps",
        "misere(game=tic_tac_toe())",
        "repeated_game(stage_game=matrix_pd(),num_repetitions=3)",
    ],
)
def test_each_kind_of_game_keeps_the_contract(name):
    check_game(load_game(f"openspiel:{name}"), matches=2)


def test_a_phantom_player_learns_nothing_that_openspiel_hides():
    by_knowledge, repeats, tries_hidden = {}, 0, 0
    for seed in range(400):
        match, rng = Match(setup("phantom_ttt"), seed), random.Random(seed)
        for seat, seen in sent(match, lambda legal, rng=rng: rng.choice(legal[:4])):
            known = seat, match.game.state.information_state_string(seat)
            tries = len(match.moves)
            first_seen, first_tries = by_knowledge.setdefault(known, (seen, tries))
            assert seen == first_seen
            repeats += seen is not first_seen
            tries_hidden += tries != first_tries
            assert {it.move for it in match.inboxes[seat] if it.seat != seat} <= {"?"}
    assert repeats > 1000
    assert tries_hidden > 100


def test_a_poker_player_hears_the_bets_and_never_the_other_card():
    by_own_card = {}
    for seed in range(60):
        match = Match(setup("kuhn_poker"), seed)
        cards = match.game.state.history()
        seen = dict(sent(match, lambda legal: "Bet"))[1]
        by_own_card.setdefault(cards[1], {})[cards[0]] = seen
        assert b'{"type":"move","seat":0,"move":"Bet"}' in seen
    assert [len(it) for it in by_own_card.values()] == [2, 2, 2]
    assert [len(set(it.values())) for it in by_own_card.values()] == [1, 1, 1]


def test_the_cards_that_others_pass_in_hearts_are_not_told():
    match = next(
        it for seed in range(9) if "Left" in (it := Match(setup("hearts"), seed)).game.render(0)
    )
    seen = next(seen for seat, seen in sent(match, lambda legal: legal[0]) if seat == 3)
    assert len(match.moves) == 9
    assert not any(card.encode() in seen for card in match.moves)


def test_chance_has_the_listed_odds():
    # A double cannot open a game of backgammon, so the odds are uneven only from the second roll.
    rolls = Counter()
    for seed in range(1500):
        game = new("backgammon", seed)
        play(game, game.legal(game.to_move()[0])[0])
        dice = re.search(r"roll: (\d)(\d)", game.news[-1][1].outcome)
        rolls[dice[1] == dice[2]] += 1
    assert 200 < rolls[True] < 300


def test_one_seat_s_extra_rolls_change_no_other_seat_s_dice():
    def rolls_of_seat_1(rolls_of_seat_0):
        game, rolls, streak = new("pig", 5), [], 0
        while len(rolls) < 10:
            (seat,) = game.to_move()
            is_done = streak >= (1 if seat else rolls_of_seat_0)
            play(game, "stop" if is_done else "roll")
            streak = streak + 1 if game.to_move() == [seat] else 0
            rolls += [game.news[-1][1].outcome] if seat and not is_done else []
        return rolls

    assert rolls_of_seat_1(1) == rolls_of_seat_1(3)
    assert len(set(rolls_of_seat_1(1))) > 2


def test_a_hand_of_poker_that_ends_early_changes_no_card_of_the_next():
    def next_cards(seed, *moves):
        game = play(new("repeated_leduc_poker", seed), *moves, "Continue", "Continue")
        private = game.state.history()[-2:]
        return private, play(game, "Call", "Call").state.history()[-1]

    for seed in range(20):
        assert next_cards(seed, "Raise", "Fold") == next_cards(seed, *["Call"] * 4)


def test_actions_that_are_spelled_alike_are_told_apart():
    from tdarena.games.openspiel.words import spell_all

    class State:
        def legal_actions(self, seat):
            return [0, 1, 2, 5]

        def action_to_string(self, seat, action):
            return {0: "go", 1: "", 2: "pass", 5: "pass"}[action]

    assert spell_all(State(), 0) == {"go": 0, "#1": 1, "pass #2": 2, "pass #5": 5}


def test_chess_is_in_san_and_reads_and_writes_uci(capfd):
    game = new("chess")
    assert game.to_move() == [game.WHITE] == [1]
    uci = [
        "e2e4",
        "g8f6",
        "e4e5",
        "d7d5",
        "e5d6",
        "b8c6",
        "d6c7",
        "e7e6",
        "g1f3",
        "f8e7",
        "f1e2",
        "e8g8",
        "c7d8n",
    ]
    san = []
    for move in uci:
        for junk in ("", "e2e5", "a1a1", "0000", "Ke9", "\0"):
            assert game.from_uci(junk) is None
            assert junk not in game.legal(game.to_move()[0])
        san.append(game.from_uci(move))
        play(game, san[-1])
    assert " ".join(san) == "e4 Nf6 e5 d5 exd6 Nc6 dxc7 e6 Nf3 Be7 Be2 O-O cxd8=N"
    assert play(new("chess"), *san).uci_moves == game.uci_moves == uci
    assert game.scene(None).rows[0] == "r.bN.rk."
    assert capfd.readouterr() == ("", "")
    with pytest.raises(IllegalMove):
        play(game, "e4")


def test_chess_spells_no_move_that_nobody_reads():
    play(new("chess"), new("chess").from_uci("e2e4"))
    game = new("chess")
    legal = game.legal(1)
    assert (len(legal), game.from_uci("e2e4") in legal, list(legal.spelled)) == (20, True, ["e4"])


@pytest.mark.parametrize(
    ("moves", "places", "cause"),
    [
        ("f3 e5 g4 Qh4#", [1, 2], "white was checkmated"),
        ("Nf3 Nf6 Ng1 Ng8 " * 2, [1, 1], "a position came up for the third time"),
    ],
)
def test_chess_says_why_it_ended(moves, places, cause):
    game = play(new("chess"), *moves.split())
    assert (game.to_move(), game.result().places) == ([], places)
    assert game.explain_result(["black", "white"]) == cause


def test_go_reads_gtp_and_lets_a_bot_resign():
    game = new("go(board_size=5)")
    assert [game.from_gtp(it) for it in ("C3", "pass", "f1", "")] == ["B c3", "B PASS", None, None]
    play(game, "B c3", "W a5")
    assert game.scene(0).rows == ["O....", ".....", "..X..", ".....", "....."]
    assert "resign" not in list(game.legal(0))
    play(game, game.from_gtp("RESIGN"))
    assert (game.to_move(), game.result().places) == ([], [2, 1])
    assert new("go", handicap=2).handicap == ["q16", "d4"]


def test_in_go_no_move_may_repeat_a_position():
    from tdarena.games.openspiel.go import SuperkoGo

    game = new("go(board_size=9)")
    for vertex in [
        "A2",
        "B2",
        "B1",
        "C2",
        "pass",
        "D1",
        "pass",
        "E5",
        "pass",
        "G7",
        "pass",
        "C7",
        "C1",
        "A1",
    ]:
        play(game, game.from_gtp(vertex))
    sampled = type(game).sample(game.rules, 2, 0, game.view(0), random.Random(0))
    assert isinstance(sampled, SuperkoGo)
    for each in (game, sampled):
        assert (each.from_gtp("B1"), each.from_gtp("C1")) == (None, "B c1")
        assert "B b1" not in list(each.legal(0))
        with pytest.raises(IllegalMove):
            play(each, "B b1")


@pytest.mark.parametrize(("size", "length"), [(2, 9), (2, 90), (3, 90), (4, 90)])
def test_go_forbids_exactly_the_moves_that_repeat_a_position(size, length):
    def board(state):
        return str(state).partition("\n")[2]

    forbidden = 0
    for seed in range(150):
        game = new("go", board_size=size, komi=0, max_game_length=length)
        rng, boards = random.Random(seed), set()
        while movers := game.to_move():
            boards.add(board(game.state))
            *points, passing = game.state.legal_actions()
            fresh = [it for it in points if board(game.state.child(it)) not in boards]
            legal = list(game.legal(movers[0]))
            assert [game.action(movers[0], it) for it in legal] == [*fresh, passing]
            forbidden += len(points) - len(fresh)
            play(game, rng.choice(legal[:-1] or legal))
    assert forbidden > 0


def test_a_default_that_depends_on_another_rule_follows_it():
    assert setup("hex", board_size=5).rules.num_cols == 5
    in_name, as_rule = setup("go(board_size=9, komi=7)"), setup("go", board_size=9, komi=7)
    expected = {"board_size": 9, "handicap": 0, "komi": 7.0, "max_game_length": 810}
    assert msgspec.to_builtins(in_name.rules) == msgspec.to_builtins(as_rule.rules) == expected
    assert in_name.game.name == "openspiel:go(board_size=9,komi=7.0)"


@pytest.mark.parametrize(
    ("played_for", "names"),
    [
        ("score", "kuhn_poker bridge skat hearts matrix_pd matrix_bos laser_tag battleship snake"),
        ("score", "backgammon(scoring_type=full_scoring) dots_and_boxes(utility_margin=true)"),
        ("score", "goofspiel(returns_type=point_difference)"),
        ("score", "repeated_game(stage_game=matrix_rps(),num_repetitions=3)"),
        ("place", "chess go backgammon goofspiel liars_dice pig blotto matrix_rps yacht"),
        ("place", "maedn chinese_checkers(players=4) misere(game=maedn()) matrix_shapleys_game"),
        ("place", "capture_the_flag(zero_sum=false)"),
    ],
)
def test_a_game_is_played_for_score_if_its_returns_say_more_than_who_won(played_for, names):
    found = {name: load_game(f"openspiel:{name}").played_for for name in names.split()}
    assert found == dict.fromkeys(names.split(), played_for)


def test_a_rule_can_make_a_game_one_for_score(arena):
    bots = ("builtin:random", "builtin:random", "--rule", "num_cards=3")
    arena.match(*bots, game="openspiel:goofspiel", out="won")
    arena.match(*bots, "--rule", "returns_type=total_points", game="openspiel:goofspiel")
    assert [arena.json("standings", it)["rate_by"] for it in ("won", "run")] == ["place", "score"]


def test_the_worst_score_follows_the_rules():
    def worst(name, **rules):
        chosen = setup(name, **rules)
        return chosen.game.worst_score(chosen.rules, chosen.players)

    assert (worst("kuhn_poker"), worst("leduc_poker"), worst("hearts")) == (-2, -13, 0)
    assert worst("repeated_leduc_poker", num_hands=3) == -39


def test_seats_and_sides():
    assert setup("chinese_checkers").game.player_counts == (2, 3, 4, 6)
    assert setup("kuhn_poker(players=3)").game.player_counts == (3,)
    assert setup("spades").teams == [[0, 2], [1, 3]]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("2048", "it is for one player, who has nobody to be rated against"),
        ("pathfinding", "these parameters leave it one player, who has nobody to be rated against"),
        ("mfg_garnet", "it is a mean-field game, with a crowd in place of seats"),
        ("hanabi", "it is cooperative: all its players get one score, so none can win"),
        ("tarok", "it draws its own chance and does not list it, so no match could be replayed"),
        ("efg_game(filename=a.efg)", "its filename names a file, which a run could not keep"),
        ("go(", "OpenSpiel says: Missing closing bracket ')'"),
        (
            "go(board_size=50)",
            "OpenSpiel says: The current Go implementation supports board size up to 19. "
            "Provided: 50",
        ),
    ],
)
def test_a_game_that_cannot_be_played_is_refused_with_the_reason(name, reason, capfd):
    with pytest.raises(InputError) as refusal:
        load_game(f"openspiel:{name}")
    assert str(refusal.value) == f"openspiel:{name} cannot be played: {reason}."
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("name", "rules", "cure"),
    [
        ("conect_four", {}, 'OpenSpiel has no game "conect_four". Did you mean "connect_four"?'),
        ("go(boardsize=9)", {}, 'has no parameter "boardsize". Did you mean "board_size"?'),
        ("go(board_size=9)", {"board_size": 13}, "the game's name sets board_size already"),
        ("goofspiel", {"imp_info": True}, 'Put it in the name: "openspiel:goofspiel(KEY=VALUE)"'),
    ],
)
def test_a_slip_is_told_its_cure(name, rules, cure):
    with pytest.raises(InputError, match=re.escape(cure)):
        setup(name, **rules)


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    with pytest.raises(InputError, match=re.escape("pip install '.[openspiel]'")):
        load_game("openspiel:chess")


UNCHECKED = "has not been checked that a seat sees all that it should and no more"
HANDICAP = (
    "OpenSpiel places a handicap only of 2 to 9 stones, and only on a board of 19. "
    "Lower the komi instead"
)
COOPERATIVE = "it is cooperative: all its players get one score, so none can win"


@pytest.mark.parametrize(
    ("name", "rule", "reason"),
    [
        ("go_fish", "", "a seat is told the cards that its rival draws"),
        ("rbc", "", "a seat is told that its rival's move was illegal"),
        ("repeated_poker", "", "no seat is ever shown the board"),
        (
            "repeated_poker(max_num_hands=2,reset_stacks=True,rotate_dealer=True,"
            "universal_poker_game_string=universal_poker())",
            "",
            "no seat is ever shown the board",
        ),
        ("coin_game", "", COOPERATIVE),
        ("lewis_signaling", "", COOPERATIVE),
        ("trade_comm", "", COOPERATIVE),
        (
            "repeated_game(stage_game=matrix_coordination(),num_repetitions=2)",
            "",
            COOPERATIVE,
        ),
        (
            "backgammon",
            "hyper_backgammon=true",
            "with hyper_backgammon, OpenSpiel calls every match a draw",
        ),
        ("go(board_size=9,handicap=2)", "", HANDICAP),
        ("go(board_size=13)", "handicap=4", HANDICAP),
        ("go(board_size=17)", "handicap=4", HANDICAP),
        ("go", "handicap=10", HANDICAP),
        ("misere(game=coin_game())", "", f"it wraps coin_game, where {COOPERATIVE}"),
        ("cursor_go", "", "a side that is losing gets a draw by repeating a position"),
        (
            "misere(game=go())",
            "",
            "inside a wrapper, a side that is losing gets a draw by repeating a position in go",
        ),
        (
            "kriegspiel",
            "fen=4k3/8/8/8/8/8/4P3/4K3 w - - 0 1",
            f"with this fen, it {UNCHECKED}. Leave fen out",
        ),
        ("laser_tag(fully_obs=false)", "", f"it has secrets, and it {UNCHECKED}"),
        (
            "leduc_poker",
            "action_mapping=true",
            f"with this action_mapping, it {UNCHECKED}. Leave action_mapping out",
        ),
        (
            "zerosum(game=hearts())",
            "",
            "it wraps hearts, which has secrets and has been checked only by itself",
        ),
    ],
)
def test_a_new_run_of_an_unfit_game_is_refused(arena, name, rule, reason):
    words = ("match", f"openspiel:{name}", "builtin:random", "builtin:random", "--out", "run")
    said = arena.refusal(*words, *(("--rule", rule) if rule else ()))
    assert said.rstrip(".\n").endswith(f": {reason}")
    assert len(said.splitlines()) == 1
    assert not (arena.folder / "run").exists()
    if not rule:
        assert arena.refusal("games", f"openspiel:{name}") == said


def test_a_game_with_secrets_that_a_later_openspiel_adds_is_refused(monkeypatch):
    from tdarena.games.openspiel import audit, openspiel_names

    monkeypatch.delitem(audit.CHECKED, "hearts")
    assert "hearts" not in openspiel_names()
    with pytest.raises(InputError, match=UNCHECKED):
        check_is_fit("openspiel:hearts", {})


def test_the_manual_lists_what_plays_and_what_is_refused():
    from tdarena.games.openspiel import audit, openspiel_names
    from tdarena.games.openspiel.engine import _OPEN_MOVES
    from tdarena.games.openspiel.loading import MENDED

    page = (ROOT / "docs/games/openspiel.md").read_text()

    def section(title):
        return page.partition(f"## {title}\n")[2].partition("\n#")[0]

    def rows(title):
        table = re.findall(r"^\| (`.*) \|$", section(title), re.MULTILINE)
        cells = [row.split(" | ") for row in table]
        return {name: rest for first, *rest in cells for name in names_in(first)}

    def names_in(text):
        return re.findall(r"`(\w+)`", text)

    secret = rows("Games with secrets")
    assert {name: set(names_in(it[3])) for name, it in secret.items()} == {
        name: set(pyspiel_parameters(name)) - set(free) for name, free in audit.CHECKED.items()
    }
    assert {name for name, it in secret.items() if it[1] == "Yes"} == _OPEN_MOVES & set(secret)
    for name, (_, _, measure, _) in secret.items():
        assert load_game(f"openspiel:{name}").played_for == measure.lower(), name
    assert {name: it[0] for name, it in rows("Refused by name").items()} == {
        name: reason[0].upper() + reason[1:] for name, reason in audit.REFUSED.items()
    }
    assert set(rows("Mended games")) == set(MENDED)

    if pyspiel.__version__ == "2.0.2":
        open_games = {}
        for measure, names in re.findall(r"\| (\w+) \| (`.*) \|", section("Games with no secrets")):
            open_games |= dict.fromkeys(names_in(names), measure.lower())
        names = openspiel_names()
        assert sorted({*open_games, *secret}) == names
        assert open_games == {it: load_game(f"openspiel:{it}").played_for for it in open_games}
        assert f"{len(names)} of the {len(pyspiel.registered_names())} games" in page
        assert f"{len(names)} games of [OpenSpiel]" in (ROOT / "README.md").read_text()
        assert f"all {len(names)} games" in (ROOT / "docs/internals/reliability.md").read_text()


def pyspiel_parameters(name):
    return next(
        it for it in pyspiel.registered_games() if it.short_name == name
    ).parameter_specification


def test_every_game_that_is_listed_may_be_played():
    from tdarena.games.openspiel import openspiel_names

    for name in [*openspiel_names(), "kriegspiel(board_size=4)"]:
        check_is_fit(f"openspiel:{name}", {})


@pytest.mark.slow
def test_a_sample_of_all_the_games_plays_verifies_and_makes_a_report():
    names = ["backgammon", "euchre", "goofspiel", "matching_pennies_3p", "skat", "universal_poker"]
    command = [sys.executable, ROOT / "benchmarks/openspiel.py", *names]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "6 of 6 pass." in done.stdout, done.stdout + done.stderr


def test_the_games_that_are_accepted_are_listed(arena):
    names = re.findall(r"\w+", arena("games", "openspiel").stdout.partition("NAME:")[2])
    assert [it in names for it in ("chess", "skat", "hanabi", "rbc")] == [True, True, False, False]


@pytest.mark.slow
def test_search_beats_random(arena):
    arena.match(
        "builtin:search",
        "builtin:random",
        "--move-ms",
        60_000,
        game="openspiel:connect_four",
        deals=3,
    )
    assert [it["bots"][it["places"].index(1)] for it in arena.matches()] == ["search"] * 6
