"""What a fault shows of a bot's output."""

from tests.command import script


def test_chatter_does_not_hide_a_traceback(arena):
    chatter = "print('thinking\\n' * 300)\nassert False, 'no legal move'\n"
    late = "import atexit\natexit.register(print, 'goodbye\\n' * 300)\n"
    arena.write("bot.py", script(before=late + chatter))
    said = arena.match("bot.py", "builtin:random", code=None)
    assert "AssertionError: no legal move" in said.stdout + said.stderr
