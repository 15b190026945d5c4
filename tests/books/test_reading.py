"""From a book's file to checked starts, with no run."""

import gzip
import json
import zipfile
from pathlib import Path

import pytest

from tdarena.books import entries
from tdarena.books.book import open_book
from tdarena.books.starts import Starts
from tdarena.config.flags import tournament_of
from tdarena.config.options import GameOptions
from tdarena.core.match import Setup
from tdarena.core.records import Start
from tdarena.support.errors import InputError
from tests.machine import need_openspiel, reference_data

CHESS, CHESS960 = "openspiel:chess", "openspiel:chess(chess960=true)"
HOARD = f"{Path(__file__).with_name('hoard.py')}:Hoard"
AFTER_E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -"
ENDING = "4k3/8/8/8/8/8/4P3/4K3 w - -"
EPD = f'{AFTER_E4} 0 1\n{ENDING} id "König";\n'
PGN = """\
[Event "One"]
[Opening "Réti"]

1. Nf3 d5 *

[Event "Two"]
[ECO "B00"]

1. e4 *
"""


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def starts(name, text=None, game=CHESS, **options):
        if game.startswith("openspiel:"):
            need_openspiel()
        if text is not None:
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        tournament = tournament_of(game, GameOptions(book=name, **options))
        found = Starts(tournament.book, tournament.settings, Setup.of(tournament.settings))
        return [found.start(number) for number in range(1, len(found) + 1)]

    return starts


def refusal(read, *arguments, **options):
    with pytest.raises(InputError) as error:
        read(*arguments, **options)
    return str(error.value)


def test_epd_with_counters_operations_comments_and_blank_lines(read):
    lines = ["# by hand", "", f"{ENDING} 7 40", f'{ENDING} bm e4; hmvc 3; fmvn 9; id "a; b";', "  "]
    assert read("a.epd", "\n".join([*lines, f"\t{AFTER_E4};"])) == [
        Start(1, f"{ENDING} 7 40", f"{ENDING} 7 40"),
        Start(2, "a; b", f"{ENDING} 3 9"),
        Start(3, f"{AFTER_E4} 0 1", f"{AFTER_E4} 0 1"),
    ]


def test_pgn_gives_its_main_line_however_the_moves_are_spelled(read):
    text = """\
[Event "?"]
[Opening "Spanish"]
[Variation "Berlin"]

1.e4! $1 {a comment
[%clk 0:01:00] (of two lines} 1...e7e5 (1... c5 2. Nf3 (2. c3) 1-0) 2. Ngf3 Nb8-c6 ; Nf6
3. Bb5+ Nf6?! 4. 0-0 1/2-1/2
[FEN "4k3/P7/8/8/8/8/8/4K3 w - - 0 1"] [SetUp "1"]
1. a8Q *
"""
    first, second = read("a.pgn", text)
    assert first == Start(
        1, "Spanish: Berlin", moves=("e4", "e5", "Nf3", "Nc6", "Bb5", "Nf6", "O-O")
    )
    assert second == Start(2, "game 2", "4k3/P7/8/8/8/8/8/4K3 w - - 0 1", moves=("a8=Q+",))
    assert read("a.pgn", book_plies=2)[0].moves == ("e4", "e5")


@pytest.mark.parametrize(("name", "text"), [("a.epd", EPD), ("a.pgn", PGN)])
def test_a_book_is_the_same_however_it_was_saved_or_packed(read, name, text):
    expected, digest = read(name, text), open_book(Path(name)).digest
    assert len(expected) == 2
    with zipfile.ZipFile("book.ZIP", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"books/{name}", text)
        archive.writestr(f"__MACOSX/books/._{name}", b"\0")
    saved = {
        "book.ZIP": None,
        f"{name}.gz": gzip.compress(text.encode()),
        f"crlf-{name}": text.replace("\n", "\r\n").encode("utf-8-sig"),
        f"cr-{name}": text.replace("\n", "\r").encode("cp1252"),
        f"wide-{name}": text.replace("\n", "\r\n").encode("utf-16"),
    }
    for other, data in saved.items():
        assert read(other, data) == expected, other
        assert open_book(Path(other)).digest == digest


@pytest.mark.parametrize("piece", [20, 33, 64, 101])
def test_starts_and_their_lines_are_found_across_the_pieces_of_a_file(read, monkeypatch, piece):
    expected = read("whole.pgn", "\n" + f"{PGN}\n" * 5)
    monkeypatch.setattr(entries, "_PIECE_BYTES", piece)
    assert read("cut.pgn", "\n" + f"{PGN}\n" * 5) == expected
    assert len(expected) == 10
    assert open_book(Path("cut.pgn")).place(10) == "cut.pgn, line 47"


@pytest.mark.parametrize("name", ["openings.epd", "openings.pgn"])
def test_the_books_of_fastchess(read, name):
    text = reference_data(name).read_text()
    starts = read(name, text)
    if name.endswith(".epd"):
        assert [start.fen for start in starts] == text.splitlines()
    else:
        assert [len(start.moves) for start in starts] == [16] * text.count("[Event ")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("hello", '"hello" is no position.'),
        ("4k3/8/8/8/8/8/4P3/4K3 x - -", "is no position."),
        ("4k3/8/8/8/8/8/4P4/4K3 w - -", "rank 2 has 9 squares."),
        ("8/8/8/8/8/8/4P3/4K3 w - -", "each side must have one king."),
        ("4k2p/8/8/8/8/8/4P3/4K3 w - -", "a pawn stands on the first or the last rank."),
        ("4k3/8/8/8/8/7N/PPPPPPPP/RNBQKBNR w - -", "a side has over 16 pieces."),
        ("4k3/8/8/1B6/8/8/4P3/4K3 w - -", "the side that is not to move is in check."),
        ("4k3/8/8/8/8/8/3p4/4K3 b - -", "the side that is not to move is in check."),
        ("4k3/8/8/8/3p4/8/8/4K3 b - e3", "no pawn has just passed e3."),
        ("4k3/8/8/8/8/8/4P3/4K3 w K -", "the right to castle K has no king and rook at home."),
        ("4k3/8/8/8/8/8/4P3/1R2K2R w KQ -", "the right to castle Q is one of Chess960."),
        ("7k/5Q2/6K1/8/8/8/8/8 b - -", "the match is over before any bot has moved."),
    ],
)
def test_a_bad_position_is_refused_by_its_line(read, capfd, line, said):
    message = refusal(read, "a.epd", f"{AFTER_E4}\n\n{line}\n")
    assert message.startswith("a.epd, line 3: ")
    assert said in message
    assert not capfd.readouterr().err


def test_a_blocked_attack_is_no_check(read):
    fen = "4k3/3p4/8/1B6/8/8/3P4/4K3 w - - 0 1"
    assert read("a.epd", fen)[0].fen == fen


def test_chess960_keeps_the_positions_of_its_book(read):
    fen = "bbqrnknr/pppppppp/8/8/8/8/PPPPPPPP/BBQRNKNR w HDhd - 0 1"
    assert read("a.epd", fen, CHESS960)[0].fen == fen
    assert read("a.pgn", PGN, CHESS960)[0].fen.startswith("rnbqkbnr/")
    assert not tournament_of(CHESS960, GameOptions(book="a.epd")).settings.has_chance


@pytest.mark.parametrize(
    ("moves", "said"),
    [
        ("1. e4 e4 *", 'move 2, "e4", is not legal.'),
        ("1. Nf3 a6 2. d3 a5 3. Nd2 *", 'move 5, "Nd2", is not legal.'),
        ("1. e4 { e5 *", "this game has a { with no partner."),
        ("1. e4 (1. d4 *", "this game has a ( with no partner."),
        ("1. e4 *\n\n1. d4 *", "two games run together here."),
        ("1. f3 e5 2. g4 Qh4# 0-1", "the match is over before any bot has moved."),
    ],
)
def test_a_bad_game_is_refused_by_its_line(read, moves, said):
    message = refusal(read, "a.pgn", f'{PGN}\n[Event "Three"]\n\n{moves}\n')
    assert message.startswith(f"a.pgn, line 11: {said}")


def lines(*starts):
    return "".join(f"{json.dumps(start)}\n" for start in starts)


def test_each_key_of_a_start_in_json_is_optional(read):
    text = lines(
        {}, {"name": "two\nlines", "rules": {"map": "7 7 7", "seats": 2}, "moves": ["right"]}
    )
    assert read("a.jsonl", text, HOARD) == [
        Start(1, "start 1"),
        Start(2, "two\\nlines", rules={"map": "7 7 7"}, moves=("right",)),
    ]


def test_a_cut_among_seats_that_move_at_once_leaves_that_step_out(read):
    text = lines({"rules": {"at_once": True}, "moves": ["left", "right", "right", "left"]})
    assert read("a.jsonl", text, HOARD, book_plies=3)[0].moves == ("left", "right")


def test_a_rule_whose_default_depends_on_a_starts_rule_follows_it(read):
    (start,) = read("a.jsonl", lines({"rules": {"board_size": 5}}), "openspiel:hex")
    assert start.rules == {"board_size": 5, "num_cols": 5, "num_rows": 5}


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('{"name": "a",', "this is not valid JSON"),
        ('{"rules": {"map": NaN}}', "this is not valid JSON"),
        ('{"name": "\\ud800"}', "this is not valid JSON"),
        ("[" * 100_000, "this is not valid JSON"),
        ('["left"]', "this is not a JSON object."),
        ('{"move": []}', 'move is not a known key. Did you mean "moves"?'),
        ('{"moves": "left"}', 'moves = "left" must be a list'),
        ('{"rules": {"maps": ""}}', 'the rule maps is not a known key. Did you mean "map"?'),
        ('{"rules": {"seats": 3}}', "its rules change the number of seats"),
        ('{"rules": {"map": "1 x"}}', "hoard fails on this start: invalid literal"),
        ('{"moves": ["left", "lft"]}', 'move 2, "lft", is not legal. Did you mean "left"?'),
        ('{"rules": {"at_once": true}, "moves": ["left"]}', "its moves end among seats that"),
        (f'{{"fen": "{ENDING}"}}', "a FEN is a position of chess, and the game is hoard."),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_start_in_json_is_refused_by_its_line(read, line, said):
    assert refusal(read, "a.jsonl", f"{{}}\n{line}\n", HOARD).startswith(f"a.jsonl, line 2: {said}")


def test_a_folder_has_a_start_for_each_map_and_no_other_file(read, tmp_path):
    (tmp_path / "maps/final").mkdir(parents=True)
    for name in ("b.txt", "a.map", "README.md", ".DS_Store", "b.txt~", "final/c.txt"):
        (tmp_path / "maps" / name).write_bytes(b"\xef\xbb\xbf4 5\r\n6\r\n")
    rules = {"map": "4 5\n6\n"}
    assert read("maps", game=HOARD) == [Start(1, "a", rules=rules), Start(2, "b", rules=rules)]
    (tmp_path / "maps/a.txt").write_text("1")
    assert refusal(read, "maps", game=HOARD).startswith("maps/a.txt: another map is named a.")
    assert 'has no rule "map"' in refusal(read, "maps/final", game="tiger")


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("a.epd", None, "a.epd: there is no such book."),
        ("a.jsonl", b"\n\n", "a.jsonl holds no start."),
        ("a.txt", b"{}", "a.txt: a book is a folder of maps, or a file that ends in"),
        ("a.jsonl.gz", gzip.compress(b"{}\n" * 99)[:-12], "a.jsonl.gz: cannot be unpacked"),
        ("a.zip", b"{}", "a.zip: cannot be unpacked"),
        ("a.zip", b"PK\x05\x06" + bytes(18), "a.zip must hold one .epd, .pgn or .jsonl file"),
        ("a.jsonl", b"{}\n" + b"x" * (2 << 20), "a.jsonl, line 2: this start is over 1 MB"),
        ("a.pgn", b"\n1. e4 *\n", "a.pgn, line 2: this game has no tags."),
        ("a.epd", EPD.encode(), "--book: a.epd is a book of chess, and the game is hoard."),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_is_no_book_of_the_game(read, name, data, said):
    assert refusal(read, name, data, HOARD).startswith(said)
