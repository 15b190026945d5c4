"""A knockout with an appeal, and what each entrant is sent."""

from tests.prizes.cup import write_cup

KEYS = """seed = 1
format = "knockout"
third_place = true
house = ["boss"]
apart = [["ada", "bob"]]
"""


def test_appeal(tdarena):
    write_cup(tdarena.arena, KEYS, boss=9, ada=7, bob=5, cy=4, di=3)
    down = tdarena.arena.write("ada.down", "")
    tdarena("run cup.toml --jobs 1 --out run")
    down.unlink()
    tdarena("amend run 1 --replay --reason 'The disk stalled'")
    tdarena("amend run 2 --void --reason 'It stalled again'")
    tdarena("run cup.toml --jobs 1 --out run --format csv")
    tdarena("standings run --format markdown")
    tdarena("verify run")
    tdarena("report run --private sent --replays 1")
    for name in ("di/README.txt", "di/results.csv"):
        tdarena.file(f"sent/{name}")
