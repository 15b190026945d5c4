"""A league, from its first version to its close."""

from tests.command import script

POOL = """\
game = "tiger-dragon"
format = "league"
deals = 6
seed = 1
{}
[rules]
target = 3

[bots]
dev = "dev"
greedy = "builtin:greedy"
"""
RUN = "run pool.toml --jobs 1"


def test_league(tdarena, arena):
    arena.write("pool.toml", POOL.format(""))
    arena.write("dev/bot.py", script())
    tdarena(RUN)
    arena.write("dev/bot.py", script("legal[-1]"))
    tdarena(f"{RUN} --dry-run")
    tdarena(f"{RUN} --max-matches 20")
    arena.write("pool.toml", POOL.format('versions = "latest"'))
    arena.write("dev/bot.py", "raise SystemExit('No weights.')")
    tdarena(RUN)
    tdarena("standings results/pool --format csv")
    tdarena("verify results/pool")
    arena.write("dev/bot.py", script())
    tdarena(f"{RUN} --close")
    tdarena(RUN)
    tdarena(f"{RUN} --close --format json")
    tdarena("verify results/pool")
    tdarena(f"{RUN} --max-matches 2")
    arena.write("dev/bot.py", script("legal[0] "))
    tdarena(RUN)


def test_league_options_that_do_not_fit(tdarena, arena):
    arena.write("dev/bot.py", "raise SystemExit('No weights.')")
    arena.write("pool.toml", POOL.format(""))
    for options in ("--redo dev", "--watch --close", "--watch --max-matches 9", "--max-minutes -1"):
        tdarena(f"{RUN} {options}")
    tdarena(RUN)
    arena.write("pool.toml", POOL.format("").replace("league", "swiss"))
    tdarena(f"{RUN} --watch")
