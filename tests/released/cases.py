"""The runs that each release is asked to write: their files and their commands."""

import contextlib
import fcntl
import os
import shutil
from pathlib import Path
from typing import NamedTuple

from tests.command import script

#: Where they were written. Runs and the cache remember it.
HOME = Path("/tmp/tdarena-released")
#: While this exists the bots dawdle, so that a run can be stopped half way.
SLOW = HOME / "slow" / "now"
_DAWDLE = f"import os, time\npause = 0.02 * os.path.exists({str(SLOW)!r})\n"
STATES = ("finished", "interrupted")
#: In a command, stands for the run's folder. Any `Path` there is one from the case's folder.
RUN = Path("RUN")
_CUP = ("run", Path("cup.toml"), "--seed", 1)
_GAME = ("--game", "tiger-dragon", "--seed", 1)


class Case(NamedTuple):
    #: A list holds a file's text at each commit of a repository, and a `Path` names a file of the
    #: release. The repository is the case's folder, or `repo` for the files in that.
    files: dict
    #: What plays the run, and resumes it.
    words: tuple = _CUP
    #: Steps, each a command or a dict of files to write: first of all, and around each run.
    once: tuple = ()
    before: tuple = ()
    after: tuple = ()
    #: Programs, "sandbox" or "openspiel": to resume the run, and even to read it.
    needs: tuple = ()
    needs_to_read: tuple = ()
    #: Whether results choose the matches, in a way that a later release is free to improve.
    adapts: bool = False
    #: Whether it is killed outright, and not stopped as by Ctrl-C.
    killed: bool = False
    #: What a person types. Their match is stored whole or not at all, and never resumed.
    typed: str = ""

    @property
    def states(self):
        return STATES[:1] if self.typed else STATES

    def command(self, state, folder=Path()):
        """What plays or resumes its run, if its files are in `folder`."""
        return spelled((*self.words, "--out", RUN), state, folder)


def spelled(words, state=None, folder=Path()):
    words = (Path("results", state) if it == RUN else it for it in words)
    return [folder / it if isinstance(it, Path) else it for it in words]


def bot(move, before=""):
    return script(f"(time.sleep(pause) or {move})", _DAWDLE + before)


def cup(bots, top="", game="tiger-dragon", deals=3, rules="target = 3"):
    return f'game = "{game}"\ndeals = {deals}\n{top}\n[rules]\n{rules}\n[bots]\n{bots}\n'


def regress(baseline, candidate="mine", folder="mine"):
    bots = (Path(candidate), Path(f"{folder}@{baseline}"))
    terms = (*_GAME, "--rule", "target=3", "--elo0", -100)
    return ("regress", *bots, *terms, "--history", Path("results/history.jsonl"))


FIRST, LAST, ANY = bot("legal[0]"), bot("legal[-1]"), bot("dice.choice(legal)")
_TUNABLE = f"""{_DAWDLE}import json, random, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        dice, care = random.Random(message["seed"]), message["params"]["care"]
    if "id" in message:
        reply = dict(id=message["id"], live_params=True)
        if legal := message.get("legal"):
            time.sleep(pause)
            reply = dict(id=message["id"], move=legal[0 if dice.random() < care else -1])
        print(json.dumps(reply), flush=True)
"""
_RIVAL = 'mine = "mine"\nrival = "builtin:random"'
_THREE = 'ada = "ada.py"\nbob = "bob"\ncy = "python3 cy.py"'
_FOUR = f'{_THREE}\ngreedy = "builtin:greedy"'
_FILES = {"ada.py": FIRST, "bob/bot.py": ANY, "cy.py": LAST}
_SEES_SLOW = 'sandbox.read = ["../slow"]'
_SUBMISSIONS = f'submissions = "entries"\n{_SEES_SLOW}'
_ENTRIES = {
    "entries/ada/bot.py": FIRST,
    "entries/bob.py": bot("'win' if len(legal) == 3 else legal[0]"),
    "entries/cy/bot.toml": 'run = "python3 bot.py"\nbuild = "cp bot.in bot.py"\n',
    "entries/cy/bot.in": ANY,
    "entries/dee/notes.txt": "Not begun.\n",
}
_LEAGUE = 'format = "league"'
_CALL = (*_CUP, "--out", RUN)
_PLAY = ("play", "tiger-dragon", Path("ada.py"), "--rule", "target=3", "--seed", 1)


def _format(top, field=_FOUR, **others):
    return Case({"cup.toml": cup(field, top), **_FILES}, **others)


_SINCE_5DE8849 = {
    "round-robin": _format("players = 3", killed=True),
    "sample": _format("tables = 4"),
    "gauntlet": _format('format = "gauntlet"\nchallengers = ["ada"]'),
    "swiss": _format('format = "swiss"\nrounds = 3', killed=True),
    "knockout": _format('format = "knockout"'),
    "submissions": Case({"cup.toml": cup("", _SUBMISSIONS), **_ENTRIES}, needs=("sandbox",)),
    "built": Case(
        {
            "cup.toml": cup(_RIVAL),
            "mine/bot.toml": (
                'run = "python3 bot.py"\nbuild = "cp bot.in bot.py"\nparams = { a = 1 }\n'
            ),
            "mine/bot.in": FIRST,
        }
    ),
    "writer": Case(
        {
            "cup.toml": cup(_RIVAL),
            "mine/bot.py": bot(
                "legal[0]", "for name in 'new', 'old': open(name, 'a').write('+')\n"
            ),
            "mine/old": "Here before the first run.\n",
        },
        killed=True,
    ),
    "git": Case(
        {"cup.toml": cup('mine = "mine"\nold = "mine@HEAD~1"'), "mine/bot.py": [ANY, FIRST]},
        needs=("git",),
    ),
    "plug-in": Case(
        {
            "cup.toml": cup(_RIVAL, game="pig.py:Pig"),
            "mine/bot.py": ANY,
            "pig.py": Path("docs/examples/pig.py"),
        }
    ),
    "regress": Case(
        {"mine/bot.py": [LAST, ANY, FIRST]},
        regress("HEAD~1"),
        once=((*regress("HEAD~2", "mine@HEAD~1"), "--out", Path("results/earlier")),),
        needs=("git",),
    ),
}
_SINCE_151910B = {
    "league": Case(
        {"cup.toml": cup(_THREE, _LEAGUE), **_FILES},
        (*_CUP, "--max-matches", 24),
        before=({"ada.py": LAST}, _CALL, {"ada.py": ANY}, _CALL, {"ada.py": FIRST}),
        adapts=True,
        killed=True,
    ),
    "league-submissions": Case(
        {"cup.toml": cup("", f"{_LEAGUE}\n{_SUBMISSIONS}"), **_ENTRIES},
        (*_CUP, "--max-matches", 12),
        before=({"entries/ada/bot.py": LAST}, _CALL, {"entries/ada/bot.py": FIRST}),
        needs=("sandbox",),
        adapts=True,
    ),
    "league-closed": _format(
        _LEAGUE, _THREE, words=(*_CUP, "--max-matches", 12, "--close"), adapts=True
    ),
    "tune": Case(
        {
            "mine/bot.toml": 'run = "python3 bot.py"\nparams = { care = 0.3 }\n',
            "mine/bot.py": _TUNABLE,
        },
        (
            "tune",
            Path("mine"),
            *_GAME,
            "--rule",
            "target=1",
            "--param",
            "care=0.0..1.0",
            "--max-deals",
            40,
        ),
        adapts=True,
    ),
    "bisect": Case(
        {"mine/bot.py": [FIRST, f"{FIRST}# Tidied.\n", LAST, f"{LAST}# Tidied.\n"]},
        ("bisect", Path("mine"), "HEAD~3..HEAD", *_GAME, "--rule", "target=1", "--least-loss", 200),
        needs=("git",),
        adapts=True,
    ),
    # Its repository holds nothing but the bot, so that a test of it can be skipped.
    "nightly": Case(
        {"repo/mine/bot.py": [LAST, FIRST]},
        regress("HEAD~1", "repo/mine", "repo/mine"),
        needs=("git",),
    ),
    "against": Case(
        {
            "mine/bot.toml": ['run = "python3 bot.py"\nsources = []\n'],
            "mine/bot.py": [LAST, FIRST],
            "rival.py": ANY,
        },
        (*regress("HEAD~1"), "--against", Path("rival.py")),
        needs=("git",),
    ),
    "self-play": Case(
        {"bob/bot.py": ANY},
        ("match", "tiger-dragon", Path("bob"), "--rule", "target=3", "--deals", 8, "--seed", 1),
    ),
    "person": Case({"ada.py": FIRST}, _PLAY, typed="1\n" * 400),
    "person-left": Case({"ada.py": FIRST}, _PLAY, typed="1\nquit\n"),
    "amended": _format(
        "",
        _THREE,
        after=(
            ("amend", RUN, 1, "--replay", "--reason", "The disk stalled"),
            ("amend", RUN, 3, "--void", "--reason", "The deal was posted"),
        ),
    ),
    "house": _format('house = ["bob"]', _THREE),
    "final": Case(
        {
            "heat.toml": cup(_THREE),
            "cup.toml": cup("", 'seeding = "results/heat"\ntop = 2', deals=4),
            **_FILES,
        },
        once=(("run", Path("heat.toml"), "--seed", 2),),
    ),
    "referee": Case(
        {
            "cup.toml": cup(_RIVAL, game="referee:node pig.js", deals=6, rules="target = 20"),
            "mine/bot.py": ANY,
            "pig.js": Path("docs/examples/pig.js"),
        },
        needs_to_read=("node",),
    ),
    "openspiel": Case(
        {"cup.toml": cup(_THREE, game="openspiel:kuhn_poker", deals=8, rules=""), **_FILES},
        needs_to_read=("openspiel",),
    ),
    "sandbox-reuse": _format(
        f'isolation = "sandbox-reuse"\n{_SEES_SLOW}',
        'ada = "ada.py"\nbob = "bob"\ncy = "cy.py"',
        needs=("sandbox",),
    ),
    "fresh": _format('isolation = "fresh"', _THREE),
    # Unlike git's, these patterns fit both notes.txt, and do not fit top.dat.
    "patterns": Case(
        {
            "cup.toml": cup('mine = "mine"\nold = "mine@HEAD~1"'),
            "mine/bot.toml": [
                'run = "python3 bot.py"\nkeep = ["a/model.bin"]\n'
                'ignore = ["a/*.txt", "!a/notes.txt", "**/top.dat"]\n'
            ],
            "mine/a/notes.txt": ["Ignored.\n"],
            "mine/a/deep/notes.txt": ["Ignored.\n"],
            "mine/top.dat": ["Part of the bot.\n"],
            "mine/bot.py": [bot("legal[-1]", "open('a/model.bin').close()\n"), FIRST],
            "mine/a/model.bin": "Kept outside git.\n",
        },
        needs=("git",),
    ),
    # The files that these params name are no part of either version.
    "data-file": Case(
        {
            "cup.toml": cup('ada = "ada.py:weights=weights.json"\nbob = "bob"'),
            "ada.py": FIRST,
            "bob/bot.toml": 'run = "python3 bot.py"\nparams = { weights = "../weights.json" }\n',
            "bob/bot.py": ANY,
            "weights.json": "[1, 2, 3]\n",
        }
    ),
    # All three tables play the same deals.
    "shared-deals": _format("", _THREE),
}
RELEASES = {"5de8849": _SINCE_5DE8849, "151910b": _SINCE_5DE8849 | _SINCE_151910B}


def archive_of(release):
    return Path(__file__).with_name(f"{release}.tar.xz")


@contextlib.contextmanager
def empty_home():
    """`HOME`, which one process at a time may have."""
    lock = os.open(HOME.parent, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    shutil.rmtree(HOME, ignore_errors=True)
    HOME.mkdir(mode=0o700)
    try:
        yield HOME
    finally:
        shutil.rmtree(HOME)
        os.close(lock)
