"""A closing call plays what it was asked to, among the versions that are in."""

import signal

from tests.command import wait_until


def test_a_closing_call_takes_nothing_in(arena, pool):
    pool.run()
    before = arena.read("dev/bot.py")
    pool.edit("legal[-1]")
    assert arena.refusal(*pool.words("--max-matches", 4, "--close")) == (
        "Error: dev changed since run last took entries in, so it has not been closed. To take "
        "that in, run it once without --close. To leave it out, put back what was there before.\n"
    )
    arena.write("dev/bot.py", before)
    pool.run("--max-matches", 4, "--close")
    assert (list(pool.board().keys() - {"random.1"}), arena.stored()) == (["dev.1"], 12)


def test_a_closing_call_plays_its_own_matches_after_an_interrupted_one(arena, pool):
    pool.run()
    with arena.start(*pool.words("--max-matches", 10**6)) as interrupted:
        wait_until(lambda: arena.stored() > 8)
        interrupted.send_signal(signal.SIGINT)
        interrupted.communicate()
    before = arena.stored()
    pool.run("--max-matches", 10, "--close")
    assert 10 <= arena.stored() - before < 200
