"""Runs and their reports, made by the real command."""

from pathlib import Path

from tdarena.core.records import Effort, MatchPlan, MatchRecord, Outcome, Round, Table
from tdarena.core.settings import Settings
from tdarena.report.site.run import SiteWriter
from tdarena.store.run import Entry, Run
from tdarena.store.writer import RunWriter
from tests.command import Arena
from tests.readable import text_of

MARKUP = "</script><img src=x onerror=alert(1)><b id=injected>"
SECRET = "hunter2-hunter2"

#: Leaves a note with each move, and plays an illegal one at its sixth in every other match.
NOISY_BOT = f"""
import json, os, sys
print("chatter from", os.path.abspath(__file__), os.environ["TOKEN"], {MARKUP!r}, file=sys.stderr)
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        made, slips = 0, message["match"] % 2
    if "id" in message:
        reply = {{"id": message["id"]}}
        if "legal" in message:
            made += 1
            slip = slips and made == 6
            if slip:
                print("last words", file=sys.stderr, flush=True)
            reply["move"] = {MARKUP!r} if slip else message["legal"][-1]
            reply["note"] = {MARKUP!r} + " " + os.path.abspath(__file__)
        print(json.dumps(reply), flush=True)
"""


def tdarena(*words, status=0, **options):
    return Arena(Path.cwd())(*words, code=status, **options)


def played(folder, toml):
    """The run of a tournament file, with its report."""
    (folder / "cup.toml").write_text(toml, encoding="utf-8")
    tdarena("run", folder / "cup.toml", "--out", folder / "run", "--jobs", 1)
    tdarena("report", folder / "run")
    return folder / "run"


def report(run, *, out=None, replays=0, logs=False):
    """The folder of a site that is written in this process, which is quicker."""
    with Run(run) as store:
        site = SiteWriter(out or run / "report", replays=replays, logs=logs, warn=print)
        return site.write(store).parent


def stored(folder, duels, *, others=(), finished=True, secret=False):
    """A run of results with no moves. A duel is a deal, and who won it from either seat."""
    settings = Settings(
        name="stored", game="tiger-dragon", game_name="tiger-dragon", rules_version=1,
        has_chance=True, rules={}, players=2, teams=[[0], [1]], seed=987654321987654321,
        secret=secret,
    )  # fmt: skip
    names = dict.fromkeys(name for _, *bots in duels for name in bots)
    entries = {name: Entry(name, "playing", None) for name in names}
    entries |= {entry.name: entry for entry in others}
    records = []
    for deal, winner, loser in duels:
        for bots, places in (((winner, loser), (1, 2)), ((loser, winner), (2, 1))):
            plan = MatchPlan(len(records) + 1, 0, deal, bots, 2)
            scores = tuple(10 * (place == 1) for place in places)
            outcome = Outcome(plan, places, scores, (), (Effort(), Effort()), b"")
            records.append(MatchRecord(outcome, b""))
    folder.mkdir()
    with RunWriter.create(folder, settings) as run:
        run.begin(settings, list(entries.values()), 100)
        run.add(records)
        if finished:
            run.finish()
    return folder


def interrupt(folder, round):
    """Make a finished run look as it did when that round had just been drawn."""
    with RunWriter(folder) as run:
        last = run.rounds()[round - 1]
        tables = [Table(it.bots, it.deals[:1], is_for_third=it.is_for_third) for it in last.tables]
        run.save_round(Round(last.number, tables, last.byes))
        with run.transaction() as store:
            store.execute("DELETE FROM matches WHERE round >= ?", [round])
            store.execute("DELETE FROM rounds WHERE number > ?", [round])
            store.execute("""UPDATE facts SET value = '{"planned": 99}' WHERE name = 'progress'""")


def all_text(site):
    """Every file of a site, with the replays unpacked."""
    return "\n".join(text_of(path) for path in site.rglob("*") if path.is_file())


def replays(site):
    return {int(path.stem) for path in site.glob("matches/*.html")}
