"""What each entrant's folder holds."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from tdarena.core.match import Setup
from tdarena.core.settings import RateBy
from tdarena.ratings.standings import standings_of
from tdarena.replays.faults import what_happened
from tdarena.replays.stored_game import replaying, setup_of
from tdarena.report import match_text, shown
from tdarena.report.private import readme
from tdarena.report.private.results import BadMatch, OwnResults
from tdarena.report.publisher import File, publishing
from tdarena.report.site.privacy import Censor
from tdarena.store import logs
from tdarena.store.contest_writer import reading_record
from tdarena.store.run import Entry, Run
from tdarena.support.errors import InputError
from tdarena.support.text import printable, quoted_lines

_USUAL_MATCHES = 10
_MOST_FAULTS_LISTED = 1000


def write_private(
    run: Run,
    out: Path,
    *,
    most: int | None,
    warn: Callable[[str], None],
    rate_by: RateBy | None = None,
) -> dict[str, Path]:
    """Write a folder for each entrant, with its `most` worst matches. Gives them by name."""
    standings = standings_of([run], naming="version", rate_by=rate_by)
    censor = Censor(run, shows_seed=False)
    most = _USUAL_MATCHES if most is None else most
    setup = setup_of(run) if most else None
    entries = defaultdict(list)
    for entry in run.entries:
        entries[entry.owner].append(entry)
    ratings = {row.name: row.rating.value for row in (*standings.rows, *standings.retired)}
    hand_ins = run.contest.hand_ins_by_entrant()
    # A league's folders are read for weeks, in which a name may pass from one entrant to another.
    ids = {it.name: it.id for it in run.contest.entrants() if hand_ins[it.id]}
    folders = {
        name: logs.bot_folder(out, ids.get(name, name)).name
        for name in (*entries, *ids)
        if name not in run.settings.house
    }
    with publishing(out, "private") as publisher:
        # A folder that we did not make may be the entry itself, which our files would change.
        publisher.check_whole_folders_free(folders.values())
        results = {}
        for name, folder in folders.items():
            current = next((entry.name for entry in entries[name] if entry.is_current), None)
            scratch = publisher.staging / f"{folder}.csv"
            results[name] = OwnResults(scratch, most, ratings, current, standings.is_by_score)
        faults = _read_matches(run, results)
        for name, folder in folders.items():
            worst = results[name].worst()
            text = "\n\n".join(readme.paragraphs(run, standings, name, entries[name], worst))
            files = [("README.txt", _text(text, censor)), ("results.csv", results[name].as_csv())]
            files += _logs(run, entries[name], censor)
            if name in ids:
                told = readme.hand_ins(run.contest, hand_ins[ids[name]])
                files.append(("hand-ins.txt", _text("\n\n".join(told), censor)))
            if faults[name]:
                files.append((logs.FAULTS, _text("\n\n".join(faults[name]), censor)))
            for bad in worst:
                assert setup
                files += _match_files(run, setup, bad, censor)
            for inside, data in files:
                publisher.add(f"{folder}/{inside}", data)
        deals = {bad.deal for own in results.values() for bad in own.worst()}
        shown.note(run, deals, warn)
        _check_names_stand(run)
    if deals and not (run.is_finished or run.settings.is_league):
        warn(
            f"{run.folder} is not finished, and these folders show deals that other tables may "
            "still play. To send them now, use --replays 0."
        )
    return {name: out / folder for name, folder in folders.items()}


def _check_names_stand(run: Run) -> None:
    """If not, the logs that were just read may be another's."""
    with reading_record(run.folder) as record:
        if record.renamings != run.contest.renamings:
            raise InputError(f"Entrants of {run.folder} were renamed meanwhile. Run this again.")


def _read_matches(run: Run, results: Mapping[str, OwnResults]) -> dict[str, list[str]]:
    """Give each entrant's `results` its matches. Gives the text of each one's faults."""
    owner = {entry.name: entry.owner for entry in run.entries if entry.owner in results}
    partial = run.partial_deals()
    faults: dict[str, list[str]] = {name: [] for name in results}
    for outcome in run.outcomes():
        plan = outcome.plan
        for seat, bot in enumerate(plan.bots):
            if bot in owner:
                results[owner[bot]].add(outcome, seat, may_be_shown=plan.deal not in partial)
        for fault in outcome.faults:
            bot = plan.bots[fault.seat]
            if bot not in owner or len(told := faults[owner[bot]]) > _MOST_FAULTS_LISTED:
                continue
            said = quoted_lines(fault.output.splitlines())
            what = f"{bot}: {fault.kind} {what_happened(plan.number, fault)}."
            is_full = len(told) == _MOST_FAULTS_LISTED
            rest = "There are more, and results.csv marks them all."
            told.append(rest if is_full else f"{what}\n  Hint: {fault.hint}{said}")
    return faults


def _logs(run: Run, entries: Sequence[Entry], censor: Censor) -> Iterator[File]:
    for entry in entries:
        source = logs.bot_folder(run.folder, entry.name)
        folder = f"logs/{source.name}/" if entry.entrant else ""
        log = source / logs.LOG
        for path in (logs.build_log(run.folder, entry.name), log, log.with_suffix(".old")):
            if path.is_file() and (data := path.read_bytes()):
                yield folder + path.name, _text(data.decode(errors="replace"), censor)


def _match_files(run: Run, setup: Setup, bad: BadMatch, censor: Censor) -> list[File]:
    record = run.record(bad.number)
    with replaying(run, record, setup) as replay:
        story = "\n".join(match_text.narrate(run, replay, bad.seat, every_move=False))
    with replaying(run, record, setup) as replay:
        sent = b"".join(match_text.wire(run, replay, bad.seat))
    stem = f"matches/{bad.stem}"
    return [(f"{stem}.txt", _text(story, censor)), (f"{stem}.input", sent)]


def _text(text: str, censor: Censor) -> bytes:
    return (printable(censor(text)).rstrip("\n") + "\n").encode()
