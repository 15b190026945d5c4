"""Books, as a user reads of them."""

from tests.books.files import cup, write_files


def test_maps(tdarena):
    write_files(tdarena.arena)
    tdarena.arena.write("cup.toml", cup("deals = 3\nseed = 1"))
    tdarena("check --game hoard.py:Hoard --book maps --players 2")
    tdarena("run cup.toml --dry-run")
    tdarena("run cup.toml --out run --jobs 1")
    for words in ("", " --format csv", " --rate-by score --format markdown"):
        tdarena(f"standings run --by start{words}")
    tdarena("matches run --bot greedy --lost")
    tdarena("replay run 1")
    tdarena("run cup.toml --out run --book-plies 2")
    tdarena("match hoard.py:Hoard bots/left.py bots/right.py --book-plies 2")
