"""A bot that waits in mid-run while a test changes something, and the test's side of that."""

import contextlib
import textwrap

from tests.command import script, wait_until


def pausing_bot(arena, move="legal[0]", each_match="pass", note="''"):
    """It runs `each_match` as each begins. In `paused`, it first waits, once matches are stored."""
    control = f"""
        import os, time
        def begin():
            if os.path.exists({str(arena.folder / "pause")!r}):
                open({str(arena.folder / "matches")!r}, "a").write("x")
                while os.path.getsize({str(arena.folder / "matches")!r}) == 3:
                    time.sleep(0.01)
    """
    body = script(move).replace("        dice =", f"        begin(); {each_match}\n        dice =")
    return textwrap.dedent(control) + body.replace('"move":', f'"note": legal and {note}, "move":')


@contextlib.contextmanager
def paused(arena, *words, out="run"):
    """A command whose bot waits at its third match. It has `stderr` once the block has ended."""
    before, count = arena.stored(out), arena.write("matches", "")
    pause = arena.write("pause", "")
    with arena.start(*words, "--out", out, "--jobs", 1, "--move-ms", 60_000) as process:
        try:
            wait_until(lambda: process.poll() is not None or arena.stored(out) >= before + 2)
            yield process
        finally:
            pause.unlink()
            count.write_text("xxxx")
        process.said = process.communicate()[1]
