"""A contest's record: rulings, held hand-ins and seasons."""

from tests.league.contests import Cup

RUN = "run cup.toml --out run --jobs 1"
UNTIL = "--until 2999-01-01T00:00+01:00"


def cup_of_three(arena):
    cup = Cup(arena)
    cup.set('roster = "roster.csv"\nseed = 1')
    cup.roster(s1="Owl", s2="Yak", s3="Elk")
    cup.hand_in(s1=1, s2=5, s3=9)
    cup.run()
    return cup


def test_rulings(tdarena, arena):
    cup = cup_of_three(arena)
    tdarena("contest freeze run --reason 'The last week is for play'")
    cup.hand_in(s1="rubbish", s2=6)
    tdarena(RUN)
    tdarena(f"contest extend run s1 {UNTIL} --reason Illness")
    tdarena(f"{RUN} --close")
    tdarena(f"{RUN} --private own")
    tdarena.file("own/s1/hand-ins.txt")
    tdarena("contest freeze run --undo")
    cup.run()
    tdarena("contest pin run Yak 1 --format json")
    cup.set('roster = "roster.csv"\nseed = 1\n[limits]\nmove_ms = 2000')
    tdarena(RUN)
    tdarena("contest season cup.toml --out run --note 'Twice the time'")
    cup.run("--close")
    tdarena("contest disqualify run Elk --reason 'It is a copy.'")
    tdarena("standings run")
    tdarena("verify run")


def test_rulings_that_do_not_fit(tdarena, arena):
    cup = cup_of_three(arena)
    for line in (
        "extend run Owl",
        "extend run Owl --until 2999-01-01T00:00",
        f"extend run Olw {UNTIL}",
        "pin run Owl",
        "pin run Owl 2",
        "pin run Owl --undo",
        "disqualify run Owl",
        "season cup.toml --out run --note ''",
        "season cup.toml --note 'No such league'",
    ):
        tdarena(f"contest {line}")
    tdarena("standings run --season 2")
    cup.rule("freeze")
    tdarena("contest freeze run")
    cup.run("--close")
    tdarena("contest freeze run --undo")
    tdarena("contest season cup.toml --out run --note 'Too late'")
    cup.set(format="round-robin")
    arena("run", "cup.toml", "--out", "other", "--jobs", 1)
    tdarena(f"contest extend other s1 {UNTIL}")
    tdarena("contest season cup.toml --out other --note 'No league'")
