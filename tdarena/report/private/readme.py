"""The first file of an entrant's folder."""

import shlex
from collections.abc import Iterator, Sequence

from tdarena.ratings.standings import Row, Standings
from tdarena.report.amendments import describe
from tdarena.report.private.results import BadMatch
from tdarena.store.run import Entry, Run
from tdarena.support.text import counted, one_line
from tdarena.versions.stored import kept_in_run

_MOST_FILES_LISTED = 200


def paragraphs(
    run: Run, standings: Standings, entries: Sequence[Entry], worst: Sequence[BadMatch]
) -> Iterator[str]:
    """`entries` are one entrant's versions."""
    settings, owner = run.settings, entries[0].owner
    state = "" if run.is_finished else " It is not over yet."
    yield f"{owner} in {settings.name}: {settings.game_name} at {settings.players} seats.{state}"
    for row in (*standings.rows, *standings.retired):
        if (row.entrant or row.name) == owner:
            yield _standing(row, standings)
    for entry in reversed(entries):
        yield "\n".join(_version(run, entry))
    names = {entry.name for entry in entries}
    for amendment in standings.amendments:
        if any(names.intersection(outcome.plan.bots) for outcome in amendment.old):
            yield f"Amended on {describe(amendment)}"
    yield (
        "results.csv lists its matches. Where there is anything to tell, faults.txt has its\n"
        "faults, and log.txt and build.txt what it and its build wrote."
    )
    if worst:
        bot = run.record(worst[0].number).outcome.plan.bots[worst[0].seat]
        command = _command(next(entry for entry in entries if entry.name == bot))
        yield (
            "Its worst matches are in matches/, as its own seat saw them:\n"
            f"  {', '.join(match.stem for match in worst)}\n"
            "Each .input has the lines that it was sent. To feed it one:\n"
            f"  {command} < matches/{worst[0].stem}.input"
        )


def _standing(row: Row, standings: Standings) -> str:
    tally, scale = row.tally, standings.scale
    rated = sum(other.group == row.group for other in standings.rows)
    rank = f"is ranked {row.rank} of {rated}" if row.rank else "has retired"
    if row.rank and scale.is_against_own_rivals:
        rank = f"{rank} that met the same rivals" if rated > 1 else "met rivals of its own"
    figure = "a mean score" if standings.is_by_score else "an Elo"
    finish = f"\nIt finished in place {row.finish} of the bracket." if row.finish else ""
    return (
        f"{row.name} {rank}, with {figure} of {row.rating.value:{scale.spec}} "
        f"({scale.ends(row.rating)}).\n"
        f"It won {tally.wins:,} of {counted(tally.matches, 'match')}, and had "
        f"{counted(tally.faults, 'fault')}.{finish}"
    )


def _command(entry: Entry) -> str:
    is_known = entry.described.get("run") and entry.described.get("kind") != "builtin"
    return shlex.join(entry.described["run"]) if is_known else "YOUR-BOT"


def _version(run: Run, entry: Entry) -> Iterator[str]:
    if entry.reason:
        yield f"{entry.name} could not play: {entry.reason}"
    else:
        yield f"{entry.name} {'was withdrawn' if entry.status == 'withdrawn' else 'played as'}:"
    if not entry.fingerprint:
        return
    yield f"  Fingerprint: {entry.fingerprint}"
    bot = kept_in_run(run.folder, entry.name, entry.fingerprint)
    if not (bot and bot.snapshot):
        return
    if bot.build:
        yield f"  Built by: {shlex.join(bot.build)}"
    yield f"  Run by: {shlex.join(bot.run)}"
    yield "  Files, with the start of each one's SHA-256:"
    files = sorted(bot.snapshot.hashes.items())
    yield from (f"    {sha[:12]}  {one_line(name)}" for name, sha in files[:_MOST_FILES_LISTED])
    if len(files) > _MOST_FILES_LISTED:
        yield f"    and {len(files) - _MOST_FILES_LISTED:,} more"
