"""A game that is played for score, as a user reads of it."""

from tests.ratings.kuhn import cup, write_files


def test_standings_by_score(tdarena):
    write_files(tdarena.arena)
    expect = '[expect]\nnash = [{above = "folds", by_score = 0.2}, {above = "bets"}]'
    tdarena.arena.write("cup.toml", cup("bets", "folds", "nash", deals=40, tables=expect))
    tdarena("run cup.toml --out run --jobs 1 --versus")
    for words in (
        "--format csv --versus",
        "--format markdown",
        "--rate-by place",
        "--anchor nash=0",
    ):
        tdarena(f"standings run {words}")
    tdarena("match kuhn.py:Kuhn nash.py bets.py --deals 100 --seed 1 --jobs 1 --out two")
    tdarena("standings two --format json")


def test_knockout_by_score(tdarena):
    write_files(tdarena.arena)
    text = cup("bets", "folds", "nash", deals=40, keys='format = "knockout"')
    tdarena.arena.write("cup.toml", text)
    tdarena("run cup.toml --out run --jobs 1")


def test_scores_against_different_rivals(tdarena):
    games = ["ann,cy,7,2", "ann,di,4,4", "bob,cy,5,3", "bob,di,1,6", "ann,ed,9,0"]
    rows = [f"{game}.{tenths}\n" for game in games for tenths in (1, 5, 8)]
    tdarena.arena.write("games.csv", "home,away,home_score,away_score\n" + "".join(rows))
    tdarena("standings games.csv --rate-by score")
