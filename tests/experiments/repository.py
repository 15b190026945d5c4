"""A real git repository, and two versions of a bot to put in it."""

import subprocess

from tests.command import script
from tests.machine import need

GOOD = script("legal[0]")
WEAK = script("('pass' if 'pass' in legal and dice.random() < 0.5 else legal[0])")


def git(folder, *words):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    done = subprocess.run(
        ["git", *identity, *map(str, words)], cwd=folder, check=True, capture_output=True, text=True
    )
    return done.stdout.strip()


def commit(arena, files):
    need("git")
    for name, text in files.items():
        arena.write(f"repo/{name}", text)
    for words in (("init",), ("add", "-A"), ("commit", "-m", "Change the bot")):
        git(arena.folder / "repo", *words)
    return git(arena.folder / "repo", "rev-parse", "HEAD")
