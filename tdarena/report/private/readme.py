"""The first file of an entrant's folder."""

import shlex
from collections.abc import Iterator, Sequence

from tdarena.ratings.standings import Row, Standings
from tdarena.report import rulings
from tdarena.report.amendments import describe
from tdarena.report.private.results import BadMatch
from tdarena.store.contest import ContestRecord, HandIn
from tdarena.store.run import Entry, Run
from tdarena.support.text import counted, one_line, quoted_lines
from tdarena.support.times import in_utc
from tdarena.versions.stored import kept_in_run

_MOST_FILES_LISTED = 200
#: Of the latest hand-ins.
_MOST_LOGS = 20


def paragraphs(
    run: Run, standings: Standings, owner: str, entries: Sequence[Entry], worst: Sequence[BadMatch]
) -> Iterator[str]:
    """`entries` are the versions of the entrant `owner`."""
    settings, notices = run.settings, standings.notices
    state = "" if run.is_finished else " It is not over yet."
    yield f"{owner} in {settings.name}: {settings.game_name} at {settings.players} seats.{state}"
    if notices.season:
        yield rulings.describe_season(notices.season)
    yield from (f"Its last hand-in is held. {it.reason}" for it in notices.held if it.name == owner)
    if own := [ruling for ruling in notices.rulings if ruling.entrant in (None, owner)]:
        yield rulings.listing(own)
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
        + "\nhand-ins.txt has the verdict on each hand-in."
        * settings.is_league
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


def hand_ins(record: ContestRecord, own: Sequence[HandIn]) -> Iterator[str]:
    """One entrant's, the latest first, each with what its build and its trial said."""
    for age, hand_in in enumerate(reversed(own)):
        verdict = {
            "waiting": "It waits to be tried.",
            "accepted": f"Accepted, as version {hand_in.version}.",
            "refused": f"Refused: {hand_in.reason}",
            "held": f"Held, and not played. {hand_in.reason}",
        }[hand_in.state]
        log = record.log_of(hand_in.receipt).strip("\n") if age < _MOST_LOGS else ""
        when = in_utc(hand_in.time) if hand_in.time else "Earlier"
        yield f"{when}: {verdict}{quoted_lines(log.splitlines())}"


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
        is_out = entry.status in ("withdrawn", "disqualified")
        yield f"{entry.name} {f'was {entry.status}' if is_out else 'played as'}:"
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
