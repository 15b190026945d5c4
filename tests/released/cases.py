"""The runs that the released tdarena is asked to write: each one's files and its command."""

from pathlib import Path

from tests.command import script
from tests.machine import ROOT

#: Where they were written. Runs and the cache remember it.
HOME = Path("/tmp/tdarena-released")
ARCHIVE = Path(__file__).parent / "5de8849.tar.xz"
#: While this exists the bots dawdle, so that a run can be stopped half way.
SLOW = HOME / "slow" / "now"
_DAWDLE = f"import os, time\npause = 0.02 * os.path.exists({str(SLOW)!r})\n"


def bot(move, before=""):
    return script(f"(time.sleep(pause) or {move})", _DAWDLE + before)


def cup(bots, top="", game="tiger-dragon"):
    return f'game = "{game}"\ndeals = 3\n{top}\n[rules]\ntarget = 3\n[bots]\n{bots}\n'


FIRST, LAST, ANY = bot("legal[0]"), bot("legal[-1]"), bot("dice.choice(legal)")
_RIVAL = 'mine = "mine"\nrival = "builtin:random"'


def _format(top):
    field = 'ada = "ada.py"\nbob = "bob"\ncy = "python3 cy.py"\ngreedy = "builtin:greedy"'
    return {"cup.toml": cup(field, top), "ada.py": FIRST, "bob/bot.py": ANY, "cy.py": LAST}


#: A list holds a file's text at each commit of a repository.
CASES = {
    "round-robin": _format("players = 3"),
    "sample": _format("tables = 4"),
    "gauntlet": _format('format = "gauntlet"\nchallengers = ["ada"]'),
    "swiss": _format('format = "swiss"\nrounds = 3'),
    "knockout": _format('format = "knockout"'),
    "submissions": {
        "cup.toml": cup("", 'submissions = "entries"\nsandbox.read = ["../slow"]'),
        "entries/ada/bot.py": FIRST,
        "entries/bob.py": bot("'win' if len(legal) == 3 else legal[0]"),
        "entries/cy/bot.toml": 'run = "python3 bot.py"\nbuild = "cp bot.in bot.py"\n',
        "entries/cy/bot.in": ANY,
        "entries/dee/notes.txt": "Not begun.\n",
    },
    "built": {
        "cup.toml": cup(_RIVAL),
        "mine/bot.toml": 'run = "python3 bot.py"\nbuild = "cp bot.in bot.py"\nparams = { a = 1 }\n',
        "mine/bot.in": FIRST,
    },
    "writer": {
        "cup.toml": cup(_RIVAL),
        "mine/bot.py": bot("legal[0]", "for name in 'new', 'old': open(name, 'a').write('+')\n"),
        "mine/old": "Here before the first run.\n",
    },
    "git": {
        "cup.toml": cup('mine = "mine"\nold = "mine@HEAD~1"'),
        "mine/bot.py": [ANY, FIRST],
    },
    "plug-in": {
        "cup.toml": cup(_RIVAL, game="pig.py:Pig"),
        "mine/bot.py": ANY,
        "pig.py": (ROOT / "docs" / "examples" / "pig.py").read_text(),
    },
    "regress": {"mine/bot.py": [LAST, ANY, FIRST]},
}
STATES = ("finished", "interrupted")


def regress(baseline, folder=Path()):
    bots = (folder / "mine", f"{folder / 'mine'}@{baseline}")
    terms = ("--game", "tiger-dragon", "--rule", "target=3", "--elo0", -100, "--seed", 1)
    return ["regress", *bots, *terms, "--history", folder / "results" / "history.jsonl"]


def command(case, state, folder=Path()):
    """What plays or resumes a case's run, if the case's files are in `folder`."""
    run = ["run", folder / "cup.toml", "--seed", 1]
    words = regress("HEAD~1", folder) if case == "regress" else run
    return [*words, "--out", folder / "results" / state]
