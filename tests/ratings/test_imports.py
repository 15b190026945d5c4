"""Results as other programs and public data sets write them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdarena.ratings.imports import Remarks, read_results
from tdarena.ratings.standings import standings_of_file
from tdarena.support.errors import InputError

#: Ann beats Bo, Cy beats Bo, and Cy draws with Ann.
GAMES = [{"Ann": 1, "Bo": 2}, {"Bo": 2, "Cy": 1}, {"Cy": 1, "Ann": 1}]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imports")

    def read(content, name="games.csv", **columns):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        read.remarks = Remarks()
        matches = read_results(folder / name, columns, read.remarks)
        return [dict(zip(it.bots, it.places, strict=True)) for it in matches]

    return read


def table(header, *results):
    pairs = ("Ann,Bo", "Bo,Cy", "Cy,Ann")
    return "".join(f"{row}\n" for row in [header, *map(",".join, zip(pairs, results, strict=True))])


FOOTBALL = (
    "date,home_team,away_team,home_score,away_score\n"
    "2027-01-02,Ann,Bo,10,9\n2027-01-03,Bo,Cy,0,3\n2027-01-04,Cy,Ann,2,2\n"
)


def test_a_row_for_each_game_is_rated_by_its_scores(read):
    assert read(FOOTBALL + "2027-06-01,Ann,Cy,NA,NA\n") == GAMES
    assert read.remarks == Remarks(
        'Read a row for each game: bot1="home_team", bot2="away_team", score1="home_score", '
        'score2="away_score". The higher score wins, and equal scores are a draw.',
        [
            'Left out 1 game with no result, the first on line 5. For a draw, write "draw" or '
            "equal scores."
        ],
    )


@pytest.mark.parametrize(
    "text",
    [
        table("player1,player2,winner", "Ann", "cy", "draw"),
        table("Player 1,Player 2,Who won?", "Player 1", "P2", "tie"),
        table("bot_a,bot_b,winner", "A", "B", "="),
        table("model_a,model_b,winner", "model_a", "model_b", "tie (bothbad)"),
        table(
            "model_a,model_b,winner_model_a,winner_model_b,winner_tie", "1,0,0", "0,1,0", "0,0,1"
        ),
        table("White,Black,Result", "1-0", "0-1", "1/2-1/2"),
        table("white,black,result", "1–0", "0:1", "½-½"),
        table("white_id,black_id,winner", "white", "b", "Draw"),
        table("white,black,outcome", "White wins", "Cy won", "stalemate"),
        table("HomeTeam,AwayTeam,FTR", "H", "A", "D"),
        table("HomeTeam,AwayTeam,FTHG,FTAG,FTR", "2,1,H", "0,1,A", "0,0,D"),
        table("home,away,result", "1", "2", "X"),
        table("home,visitor,home_win", "TRUE", "FALSE", "0.5"),
        table("Team 1,Team 2,FT", "3-1", "9-10", "2-2"),
        table("p1,p2,winner", "1", "2", "0"),
        table("player0,player1,winner", "0", "1", "-1"),
        table("first,second,result", "1.0", "0.0", "0.5"),
        table("left,right,outcome", "+1", "-1", "0"),
        table("player,opponent,result", "W", "L", "D"),
        table("player,opponent,score,opponent_score", "2,1", "1,2", "1,1"),
        table("challenger,holder,winner", "Ann", "holder", "draw"),
        table("team1,team2,score1,score2,winner", "1,1,Ann", "70,68,Cy", "4,4,"),
        table("team1,team2,score1,score2,result", "2,1,OT", "1,2,FT", "4,4,FT"),
        table("player1,player2,player1_score,player2_score", "-1,-2", "DNF,0", "1.50,1.5"),
        "black,white,result\nBo,Ann,1-0\nCy,Bo,0-1\nAnn,Cy,1/2-1/2\n",
        "winner,loser,draw\nAnn,Bo,0\nCy,Bo,\nCy,Ann,yes\n",
    ],
    ids=lambda text: " ".join(text.split("\n")[:2]),
)
def test_who_won_may_be_spelled_in_any_usual_way(read, text):
    assert read(text) == GAMES


def test_numbers_that_could_mean_something_else_are_explained(read):
    read(table("p1,p2,winner", "1", "2", "0"))
    assert read.remarks.reading == (
        'Read a row for each game: bot1="p1", bot2="p2", result="winner". In the result, 0 is a '
        'draw, 1 is a win for "p1", 2 is a win for "p2".'
    )


def test_a_winner_and_a_loser_are_found_by_name_among_fifty_columns(read):
    sides = [f"{side}_{it}" for side in ("winner", "loser") for it in ("id", "name", "rank")]
    header = ["tourney_name", "match_num", *sides, "score", "round", *map("x{}".format, range(40))]
    rows = ["Oslo,1,7,Ann,3,8,Bo,1,6-4 6-4,F", "Rome,1,9,Cy,2,8,Bo,1,W/O,F"]
    assert read("\n".join([",".join(header), *(row + "," * 40 for row in rows)])) == GAMES[:2]
    assert read.remarks.reading == (
        'Read a row for each game: winner="winner_name", loser="loser_name".'
    )


SAVED = {
    "Excel's UTF-8": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel's Unicode text": lambda text: text.replace(",", "\t").encode("utf-16"),
    "semicolons": lambda text: "sep=;\n" + text.replace(",", ";"),
    "a title and empty rows": lambda text: "Spring cup,,\n\n" + text + ",,\n\n",
    "notes": lambda text: text + "# checked,twice,today\n# again,today\n",
    "quotes": lambda text: "".join(f'"{it}"\n' for it in text.replace(",", '","').splitlines()),
    "padding": lambda text: text.replace(",", " , "),
    "the header again": lambda text: text + text.partition("\n")[0] + "\n",
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize(
    "text",
    [FOOTBALL, table("p1,p2,winner", "Ann", "Cy", "draw"), "winner,loser\nAnn,Bo\nCy,Bo\n"],
    ids=["scores", "result", "winner"],
)
def test_games_read_the_same_however_they_were_saved(read, text, way):
    assert read(SAVED[way](text)) == GAMES[: text.count("\n") - 1]
    assert read.remarks.warnings == []


bots = st.sampled_from(["Ann", "Bo", "Cy", "Di, Jr."])
games = st.tuples(bots, bots, st.integers(0, 2), st.integers(0, 2), st.integers(0, 5))


@given(st.lists(games.filter(lambda it: it[0] != it[1]), min_size=1, max_size=25), st.booleans())
def test_a_row_for_each_game_rates_exactly_as_a_row_for_each_seat(
    tmp_path_factory, played, has_deals
):
    deal = "deal" if has_deals else "other"
    by_seat = [["match", "bot", "place", deal]]
    for match, (home, away, scored, conceded, label) in enumerate(played):
        by_seat += [[match, home, 1 + (conceded > scored), label]]
        by_seat += [[match, away, 1 + (scored > conceded), label]]
    rated = []
    for rows in (by_seat, [["home", "away", "home_goals", "away_goals", deal], *played]):
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        path = tmp_path_factory.getbasetemp() / "either.csv"
        path.write_text(text.getvalue())
        rated.append(standings_of_file(path).rows)
    assert rated[0] == rated[1]


PGN = """\
% written by hand
[Event "Club night"]
[White "Ann"]
[Black "Bo"]
[Result "1-0"]

1. e4 {a threat; not 0-1
[%clk 0:01:00] [White "Nobody"]} e5 (1... c5 {sharper}) 2. Qh5 ; [Black "Nobody"]
1-0

[White "Ann"] [Black "Cy"] [Result "*"]
1. d4 *
[White "Bo"]
[Black "Cy"]

1. f3 e5 2. g4 Qh4# 0-1 {mate}

[White "?"]
[Black "Cy"]
[Result "0-1"]
[White "Cy"]
[Black "Ann"]
[Result "1/2-1/2"]
"""


def test_pgn_is_rated_and_its_unfinished_games_are_counted(read):
    assert read(PGN.replace("\n", "\r\n").encode("utf-8-sig"), "night.pgn") == GAMES
    assert read.remarks == Remarks(
        "Read 3 games of PGN, by White, Black and Result.",
        ["Left out 1 unfinished game.", "Left out 1 game with an unnamed player."],
    )
    escaped = PGN.partition("\n")[2].replace('"Bo"', r'"B \"o\" \\"')
    assert read(escaped, "night.txt")[0] == {"Ann": 1, 'B "o" \\': 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PGN.replace("{mate}", "{mate"), "line 16: this comment is not closed"),
        (PGN.replace("\n1-0", "\n0-1"), "line 2: its Result is 1-0, but its moves end in 0-1"),
        ("1. e4 e5", "it holds no game"),
    ],
    ids=["comment", "result", "no tags"],
)
def test_pgn_that_could_be_misread_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "night.pgn")


def test_ranks_may_count_from_zero_and_a_non_finisher_is_last(read):
    first, second = read("game_id,player,rank\ng1,A,1\ng1,B,DNF\ng1,C,0\ng2,A,0\ng2,B,1\n")
    assert sorted(first, key=first.get) == ["C", "A", "B"]
    assert (first["C"], second) == (1, {"A": 1, "B": 2})
    assert read.remarks == Remarks(
        'Read a row for each seat: match="game_id", bot="player", place="rank". A bot that did '
        "not finish is last. Places count from 0, which is the winner's."
    )


ROUNDS = "round,match,bot,place\n1,1,Ann,1\n1,1,Bo,2\n1,2,Bo,2\n1,2,Cy,1\n2,1,Cy,1\n2,1,Ann,1\n"


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (ROUNDS, {}),
        (ROUNDS.replace("round,match", "Season,Table"), {}),
        (ROUNDS.replace("\n1,", "\n,").replace("\n,", "\n1,", 1), {}),
        (ROUNDS.replace("round", "evening"), {"round": "evening"}),
    ],
)
def test_matches_whose_numbers_start_again_stay_apart(read, text, columns):
    assert read(text, **columns) == GAMES


def test_the_round_in_which_a_bot_went_out_parts_no_match(read):
    assert read("match,bot,place,round\n1,A,1,9\n1,B,2,9\n1,C,3,4\n1,D,3,4\n") == [
        {"A": 1, "B": 2, "C": 3, "D": 3}
    ]


POINTS = "match,bot,place\n1,Ann,25\n1,Bo,18\n"


def test_points_are_rated_when_the_user_says_which_way_they_go(read):
    assert read(POINTS, score="place") == read(POINTS.replace("place", "points")) == GAMES[:1]
    assert read(POINTS, place="place") == [{"Ann": 25, "Bo": 18}]


def test_places_from_a_larger_match_are_rated_with_a_warning(read):
    assert read("match,bot,place\n1,A,1\n1,B,2\n2,A,4\n2,B,3\n")[1] == {"A": 4, "B": 3}
    (warning,) = read.remarks.warnings
    assert "line 4: places of 4 and 3 in a match of 2 look like points" in warning


def test_columns_can_be_named_and_switched_off(read):
    text = table("x,y,z,w", "2,1", "0,1", "1,1")
    assert read(text, bot1="x", bot2="Y", score1="z", score2="w") == GAMES
    assert read(table("p1,p2,winner", "0", "1", "0.5"), score2="winner") == GAMES
    assert read("match,bot,place,team\n1,Ann,1,x\n1,Bo,2,x\n", team="") == GAMES[:1]


def test_games_that_are_listed_from_both_sides_are_pointed_out(read):
    read("player,opponent,result\nAnn,Bo,W\nBo,Ann,L\n")
    assert "counts twice" in read.remarks.warnings[0]


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        (
            POINTS,
            {},
            "line 2: places of 25 and 18 in a match of 2 look like points. If the highest wins, "
            "use --column score=place; if the lowest does, --column place=place.",
        ),
        ("match,bot,place\n1,A,3\n1,B,0\n", {}, "look like points"),
        ("match,bot,place\n1,A,1\n1,B,0\n2,A,0.5\n2,B,0.5\n", {}, "For points, use --column score"),
        (
            "Spring cup\nc1,c2,c3\n1,Ann,1\n",
            {},
            'line 2: the headers "c1", "c2", "c3" do not say who won what. Say which is which. '
            "With a row for each seat: --column match=HEADER",
        ),
        (
            "round,game,rank\n1,1,0\n",
            {},
            'line 1: .* no column "bot" among "round", "game", "rank"',
        ),
        (ROUNDS.replace("round", "evening"), {}, "line 6: .* --column round=HEADER"),
        (table("p1,p2,winner", "1", "0", "1"), {}, "line 2: .* use --column score1=winner"),
        (table("p1,p2,winner", "Ann", "Ann", "Cy"), {}, 'line 3: "Ann" does not say who won'),
        (table("white,black,result", "Jan-00", "0-1", "0-1"), {}, "line 2: .* took for a date"),
        (table("away,home,result", "2-1", "0-1", "1-1"), {}, "line 2: whose score is first"),
        (table("p1,p2,p3,winner", "Di,Ann", "Di,Cy", "Di,Di"), {}, '"p3" shows that a game has'),
        (table("home,away,home_score", "3", "1", "0"), {}, "line 2: a lone score must be 1, 0.5"),
        (FOOTBALL.replace("0,3", "0,"), {}, "line 3: only one side has a score"),
        (FOOTBALL.replace("10,9", '"1,200",950'), {}, 'line 2: the score "1,200" may be thous'),
        ("game,player,name,rank\n", {}, '"player" and "name" could each be the bot'),
        (POINTS, {"bot": "bots"}, 'no column called "bots". Did you mean "bot"'),
        (POINTS, {"plaec": "place"}, '"plaec" is not a role. Did you mean "place"'),
        (POINTS, {"bot": "bot", "result": "place"}, "Use roles of one kind"),
        ("match,bot,place\n" + "".join(f"1,b{n},{n + 1}\n" for n in range(1001)), {}, "is 1,000"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_what_cannot_be_known_is_asked(read, text, columns, message):
    with pytest.raises(InputError, match=message):
        read(text, **columns)


@pytest.mark.parametrize("cell", ["02-Jan", "02. Jan", "Feb-01", "2/1/2027", "2027-02-01"])
def test_a_score_that_became_a_date_is_refused_with_that_cause(read, cell):
    with pytest.raises(InputError, match=r"line 3: .* a spreadsheet took for a date"):
        read(f"home,away,result\nAnn,Bo,2-0\nBo,Ann,{cell}\n")
