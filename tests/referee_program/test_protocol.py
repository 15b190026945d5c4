"""A real referee's process, driven by `Match` in this one."""

import gc
import json
import shlex
import sys

import psutil
import pytest

from tdarena.core.match import Match, Setup
from tdarena.core.seating import Moved
from tdarena.games import Played
from tdarena.games.freeform import Refused
from tdarena.games.registry import load_game, source_of
from tdarena.support.errors import GameError, InputError
from tdarena.testing import check_game
from tests.machine import ROOT

BIDS = ROOT / "tests/referee_program/bids.py"


def spec(*arguments, script=BIDS):
    return "referee:" + shlex.join([sys.executable, "-S", str(script), *arguments])


def setup(*arguments, players=2):
    game = load_game(spec(*arguments))
    return Setup(game, game.rules_type(), players)


def children():
    return [it for it in psutil.Process().children(recursive=True) if it.status() != "zombie"]


def test_moves_are_judged_together_and_only_the_refused_are_asked_again():
    match = Match(setup(players=3), 1)
    turns = match.turns()
    assert [turns.send(move)[0] for move in (None, "9", "ten")] == [0, 1, 2]
    seat, refused, _ = turns.send("7")
    assert (seat, type(refused), refused.move, refused.why) == (1, Refused, "ten", "name one digit")
    assert (match.moves, match.inboxes) == ([], [[], [], []])
    assert turns.send(None)[0] == 0
    assert (match.faulted, match.moves[::2]) == ({1}, ["9", "7"])
    assert match.inboxes[2] == [Moved(0, "a digit"), Moved(1, "a digit"), Moved(2, "7")]
    assert match.inboxes[0][3:] == [{"type": "total", "points": 16 + int(match.moves[1])}]


def test_a_referee_names_the_ending():
    match = Match(setup(json.dumps({"ending": "sold-out", "turns": []})), 1)
    match.game.play({0: "1", 1: "2"})
    assert match.ending() == "sold-out"


def test_a_referees_sentence_reaches_only_the_seats_that_it_is_for():
    parts = [{"text": "{0} and {1} name a digit."}, {"to": 1, "text": "{1} named 2."}]
    match = Match(setup(json.dumps({"sentence": parts})), 1)
    match.game.play({0: "1", 1: "2"})
    told = [Played(seat, ["ann", "bob"], {}, [], None) for seat in (None, 0, 1)]
    public = "ann and bob name a digit."
    whole = f"{public} bob named 2."
    assert list(map(match.game.explain_move, told)) == [whole, public, whole]

    wrong = Match(setup(json.dumps({"sentence": [{"to": 2, "text": ""}]})), 1)
    with pytest.raises(GameError, match='a sentence\'s "to" must be a seat or null'):
        wrong.game.play({0: "1", 1: "2"})


def test_matches_take_turns_at_one_process_which_ends_with_them():
    before = children()
    played = setup()
    games = [Match(played, seed).game for seed in (1, 2)]
    for _ in range(3):
        for game, move in zip(games, "39", strict=True):
            game.play({0: move, 1: "1"})
    assert [game.result().scores for game in games] == [[9, 3], [27, 3]]
    assert len(children()) == len(before) + 2  # it and its supervisor
    del played, games, game
    gc.collect()
    assert children() == before


@pytest.mark.parametrize(
    "told", [["x", None], [{"seat": 0, "move": "x"}], {"0": "x"}], ids=["list", "pairs", "by seat"]
)
def test_told_is_read_in_each_likely_form(told):
    match = Match(setup(json.dumps({"told": told})), 1)
    turns = match.turns()
    for move in (None, "5", "6"):
        turns.send(move)
    assert match.inboxes[0][:2] == [Moved(0, "5"), Moved(1, "6")]
    assert match.inboxes[1] == [Moved(0, "x"), Moved(1, "6")]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ({"id": 9}, 'its "id" is 9, not 2'),
        ({"turns": None}, 'it has no "turns"'),
        ({"turns": [{"seat": 2, "view": 0, "legal": ["1"]}]}, "must name seats from 0 to 1"),
        ({"turns": [{"seat": 0, "view": 0, "legal": []}]}, 'at least one move in "legal"'),
        ({"turns": [{"seat": 0, "view": 0, "legal": [1]}]}, "at `$.turns[0].legal[0]`"),
        ({"scores": [1]}, "need an entry a seat"),
        ({"scores": [1, 10**400]}, "cannot be used"),
        ({"places": [0, 1]}, '"places" must count from 1'),
        ({"events": [{"to": 5, "event": {}}]}, '"to" must be a seat or null'),
        ({"events": [{"to": None, "event": {"type": "move"}}]}, "tells every move itself"),
        ({"ending": "it ended"}, '"ending" must be a word of up to 40 letters'),
        ({"told": ["x"]}, '"told" needs a string for each of the moves'),
        ({"illegal": [{"seat": 3, "why": ""}]}, "names a seat that made no move"),
        ({"illegal": [{"seat": 0, "why": "no"}]}, 'refused a move of its own "legal"'),
        ({"error": "out of cards"}, "The referee gave up: out of cards"),
    ],
)
def test_nonsense_is_the_referee_s_failure(reply, words, tmp_path):
    # As a copy, which is not searched for what it needs, to start fewer processes.
    (tmp_path / "tdarena-files.json").write_text("[]")
    game = load_game(source_of(spec(json.dumps(reply))).absolute(tmp_path))
    with pytest.raises(GameError) as failure:
        game(game.rules_type(), 2, 1).play({0: "1", 1: "2"})
    assert words in str(failure.value)
    assert 'It was sent: {"type":"play","id":2,' in str(failure.value)


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({"name": "referee:sleep 9"}, "with no colon"),
        ({"name": "tiger"}, "which bots would take for the built-in game"),
        ({"players": []}, "at `$.players`"),
        ({"teams": [[0], [0]]}, '"teams" must list each seat once'),
        ({"files": ["absent.txt"]}, "lists 'absent.txt' in \"files\", which is not in"),
    ],
)
def test_a_wrong_hello_is_named(facts, words):
    with pytest.raises(GameError) as failure:
        load_game(spec("hello" + json.dumps(facts)))
    assert words in str(failure.value)


@pytest.mark.parametrize(
    ("command", "cure"),
    [
        ("", 'Give the referee\'s command, as in "referee:node referee.js".'),
        ("node 'a", "referee:node 'a: No closing quotation. Quote it as for a shell."),
        (
            "nodd a.js",
            'The referee\'s program "nodd" cannot be run. Install it, or check its path.',
        ),
        (
            "a.js",
            'The referee\'s program "a.js" cannot be run. Name its interpreter first, or give it '
            "the run bit and a path, as in ./a.js.",
        ),
    ],
)
def test_a_wrong_command_is_told_its_cure(command, cure, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.js").touch()
    with pytest.raises(InputError) as refusal:
        load_game(f"referee:{command}")
    assert str(refusal.value) == cure


@pytest.mark.slow
def test_a_copy_holds_what_is_named_listed_or_needed_and_no_more(tmp_path):
    home, cup, copy = tmp_path / "my game", tmp_path / "cup", tmp_path / "copy"
    for name in ("maps/1.txt", "rules.py", "tables.py", "bot.py", "../cup/deck.txt"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("import tables\n" if name == "rules.py" else "")
    (home / "main.py").write_text("import rules\n" + BIDS.read_text())
    arguments = 'hello{"files": ["maps"]}', "deck.txt"
    source = source_of(source_of(spec(*arguments, script="../my game/main.py")).absolute(cup))
    kept = source_of(source.copy_to(copy))
    names = ["main.py", "maps/1.txt", "rules.py", "tables.py"]
    assert sorted(kept.files()) == [*(f"argument-2/{name}" for name in names), "deck.txt"]
    digest = source.digest()
    (home / "tables.py").write_text("# edited")
    assert source.digest() != digest == kept.digest()
    home.rename(tmp_path / "gone")
    assert load_game(source.in_copy(copy)).name == "bids"
    assert str(tmp_path) not in source.published()


def test_check_game_passes_a_sound_referee():
    check_game(spec(), matches=1, rules={"rounds": 2})


@pytest.mark.parametrize(
    ("flaw", "words"),
    [
        ("random", "so it is not deterministic"),
        ("trusts", "ValueError: invalid literal for int()"),
        ("counts-refusals", "a move that it refused changed the match"),
    ],
)
def test_check_game_names_a_referee_s_flaw_and_the_lines_that_lead_there(flaw, words):
    with pytest.raises(AssertionError) as failure:
        check_game(spec(flaw), matches=1, players=2)
    assert words in str(failure.value)
    assert 'To get there, send it:\n    {"type":"hello","id":0,"protocol":1}\n' in str(
        failure.value
    )


def test_a_file_that_a_copy_first_lacks_in_a_match_is_to_be_listed(tmp_path):
    late = 'elif message["type"] == "play":\n        import late_rules'
    text = BIDS.read_text().replace('elif message["type"] == "play":', late)
    (tmp_path / "main.py").write_text(text)
    (tmp_path / "late_rules.py").write_text("")
    original = source_of(source_of(spec(script="main.py")).absolute(tmp_path))
    game = load_game(original.copy_to(tmp_path / "copy"))
    turns = Match(Setup(game, game.rules_type(), 2), 1).turns()
    with pytest.raises(GameError, match=r'plays a copy of the referee.*list it as "files"'):
        list(map(turns.send, (None, "1", "1")))
