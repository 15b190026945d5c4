"""Results with counts, with no header, in pairs of games, and as JSON lines."""

import json

import pytest

from tdarena.ratings.imports import Remarks, read_results
from tdarena.support.errors import InputError
from tests.machine import need_openspiel

DATED = "2027-01-01,ann,bob,0\n2027-01-02,ann,bob,0\n2027-01-03,bob,ann,0\n2027-01-04,ann,bob,0\n"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(text, name="games.csv", **columns):
        (tmp_path / name).write_text(text)
        read.remarks = Remarks()
        read.matches = list(
            read_results(tmp_path.joinpath(name).relative_to(tmp_path), columns, read.remarks)
        )
        return [dict(zip(it.bots, it.places, strict=True)) for it in read.matches]

    return read


def refusal(read, text, **columns):
    with pytest.raises(InputError) as caught:
        read(text, **columns)
    return str(caught.value)


def winners(games):
    return [min(game, key=game.get) for game in games]


@pytest.mark.parametrize(
    "text",
    [
        "winner,loser,count\na,b,90\nb,a,10\n",
        "Winner;Loser;Wins\na;b;90,0\nb;a;10\na;c;0\n",
        "white,black,result,n\na,b,1-0,90\na,b,0-1,10\n",
        "ours,theirs,winner,games\na,b,a,90\na,b,b,10\n",
    ],
)
def test_a_row_may_count_several_games(read, text):
    assert winners(read(text)) == ["a"] * 90 + ["b"] * 10
    assert len({match.deal for match in read.matches}) == 100


def test_a_count_that_may_mean_something_else_is_refused(read):
    numbered = "n,winner,loser\n1,a,b\n2,a,b\n3,b,a\n"
    assert refusal(read, numbered) == (
        'games.csv, line 2: "n" may count each row\'s games, or number the rows. Say which, with '
        "--column count=n or with --column count=."
    )
    assert (len(read(numbered, count="n")), len(read(numbered, count=""))) == (6, 3)
    for cell in ("1.5", "1.200", "", "-1"):
        assert "is not a count of games" in refusal(read, f"winner,loser,count\na,b,{cell}\n")
    assert "over 5,000,000 games" in refusal(read, f"winner,loser,count\na,b,{10**12}\n")


def test_a_file_with_no_header_is_said_to_have_none(read):
    assert refusal(read, DATED) == (
        "games.csv: it has no header, since line 1 is a result. Add one, or give the columns by "
        "number, from 1. For a row such as 2027-01-01,ann,bob,0 that is --column bot1=2 --column "
        "bot2=3, and --column score1=4 if 1 means that the first won."
    )
    assert refusal(read, DATED, bot1="ann", bot2="bob", score1="0") == (
        "games.csv: it has no header, since line 1 is a result. Give the columns by number: "
        "--column bot1=2 --column bot2=3 --column score1=4"
    )
    assert "has no header" in refusal(read, "ann,bob\nbob,ann\n", winner="ann", loser="bob")


@pytest.mark.parametrize(
    "above", ["", "Club night\n\n", "# a, b, c, d\n", "tag,weiß,schwarz,punkt\n"]
)
def test_columns_go_by_number_and_no_game_is_lost(read, above):
    games = read(above + DATED, bot1="2", bot2="3", score1="4")
    assert winners(games) == ["bob", "bob", "ann", "bob"]


def test_a_first_row_with_a_bad_cell_is_not_taken_for_a_header(read):
    broken = DATED.replace("bob,0", "bob,oops", 1)
    assert refusal(read, broken, bot1="2", bot2="3", score1="4").startswith("games.csv, line 1:")
    read(f"Club night\n{DATED}", bot1="2", bot2="3", score1="4")
    assert read.remarks.reading == (
        'Read a row for each game: bot1="column 2", bot2="column 3", score1="column 4", '
        "from line 2."
    )


def test_numbers_serve_for_every_shape(read):
    assert winners(read("ann,bob\nann,bob\n", winner="1", loser="2")) == ["ann", "ann"]
    assert winners(read("winner,loser\nann,bob\n", winner="2", loser="1")) == ["bob"]
    assert read("1;a;2\n1;b;1\n", match="1", bot="2", place="3") == [{"a": 2, "b": 1}]
    assert winners(read("0,1\nann,bob\n", winner="1", loser="0")) == ["bob"]
    assert (
        refusal(read, DATED, winner="2", loser="9")
        == "games.csv: no row has 9 columns. Check --column."
    )


def game(round, white, black, result, **more):
    tags = {"Event": "x", "Round": round, "White": white, "Black": black, "Result": result, **more}
    return "".join(f'[{tag} "{value}"]\n' for tag, value in tags.items()) + f"\n{result}\n\n"


def test_only_games_of_one_round_and_start_with_colours_swapped_are_a_deal(read):
    games = [
        *(game(1, "a", "b", "1-0"), game(2, "a", "b", "1-0"), game(1, "b", "a", "1-0")),
        *(game(2, "a", "b", "0-1"), game(2, "b", "c", "0-1"), game(2, "b", "a", "1-0", FEN="8/8")),
        *(game("?", "a", "b", "1-0"), game("?", "b", "a", "1-0")),
        *(game("3.5", "a", "b", "1-0"), game("3.6", "b", "a", "1-0")),
    ]
    read("".join(games), "games.pgn")
    assert [match.deal for match in read.matches] == [0, 1, 0, 2, 3, 4, 5, 6, 7, 7]
    assert read.remarks.reading == (
        "Read 10 games of PGN, by White, Black and Result. Two games of one Round with the colours "
        "swapped are one deal: 2 pairs."
    )


def test_json_lines_are_rated_in_each_shape(read):
    assert read('{"players": ["a", "b", "c"], "ranks": [0, 1, 1]}\n') == [{"a": 1, "b": 2, "c": 2}]
    assert read.remarks.reading == (
        'Read a row for each seat: bot="players", place="ranks". Places count from 0, which is the '
        "winner's."
    )
    for line in (
        {"agents": ["a", "b"], "rewards": [-1, 1.5], "id": 7},
        {"white": "a", "black": "b", "result": "0-1", "moves": ["f3"]},
        {"winner": "b", "loser": "a"},
    ):
        assert winners(read(f"// a note\n{json.dumps(line)}\n\n" * 2)) == ["b", "b"]
    assert winners(read('{"who": ["a", "b"], "p": [2, 1]}', bot="who", place="p")) == ["b"]


@pytest.mark.parametrize(
    ("second", "said"),
    [
        ('{"bots": ["a", "b"], "places": [1]}', '"places" has 1 items, and "bots" has 2. Give one'),
        ('{"bots": ["a", "b"], "pla', "this is not one whole JSON object."),
        ('{"places": [1, 2]}', '"bots" is no list of names.'),
        ('{"bots": ["a", "b"]}', "an empty cell is not a place."),
    ],
)
def test_a_bad_json_line_is_refused_with_its_number(read, second, said):
    text = '{"bots": ["a", "b"], "places": [1, 2]}\n' + second
    assert refusal(read, text).startswith(f"games.csv, line 2: {said}")


@pytest.mark.parametrize(
    ("game", "format", "options"),
    [
        ("tiger-dragon", "jsonl", ("--players", 4, "--rule", "partners=true")),
        ("tiger-dragon", "jsonl", ("--players", 3)),
        pytest.param("openspiel:chess", "pgn", ("--opening", 4), marks=pytest.mark.slow),
    ],
)
def test_our_own_exports_rate_as_their_run_does(arena, game, format, options):
    if format == "pgn":
        need_openspiel()
    arena.match("a=builtin:random", "b=builtin:random", *options, game=game, deals=8)
    rows = arena.json("standings", arena.write(f"matches.{format}", arena.export(format=format)))
    for row in rows["bots"]:
        own = arena.standings()[row["name"]]
        assert [row[key] for key in ("elo", "low", "high")] == [
            own[key] for key in ("elo", "low", "high")
        ]
