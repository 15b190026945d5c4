"""Writing `results.zip`, with which anybody can check a finished run."""

import contextlib
import itertools
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from tdarena.core.records import MatchRecord, Outcome, Transcript
from tdarena.games.registry import source_of
from tdarena.ratings.measures import measure_of
from tdarena.ratings.notices import by_name
from tdarena.report.site.privacy import Censor
from tdarena.store import results_format
from tdarena.store.amendments import COUNT, seal_of_amendment
from tdarena.store.results_format import (
    Contents,
    PublicAmendment,
    PublicMatch,
    PublicOutcome,
    PublicSeason,
    sealed,
)
from tdarena.store.run import Entry, Run, seal_of
from tdarena.support import file_limits

#: All that is told of how a bot was described.
_PUBLIC_KEYS = ("limits", "protocol")
_README = """\
These are the results of a run of tdarena: its settings, seed and rulings, and every match with its
moves. Do not unpack them. To check that each result follows from the seed, and to rate them again:

    tdarena verify results.zip
    tdarena standings results.zip
    tdarena replay results.zip 1

Compare the seed hash that verify prints with the one that was published before play. If the game
is not built into tdarena, name your own copy of it with --game.
"""


def write_results(run: Run, path: Path) -> None:
    """Every season of a finished run. The same run gives the same bytes."""
    seed = run.settings.seed
    starts, seasons, is_intact = _Starts(seed), [], True
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(1, run.seasons + 1):
            with contextlib.ExitStack() as stack:
                is_open = number == run.settings.season
                season = run if is_open else stack.enter_context(Run(run.folder, number))
                _add(archive, results_format.matches_file(number), _matches(season, starts))
                seasons.append(_season(season, starts))
                is_intact &= _are_amendments_intact(season)
        record = run.contest
        contents = Contents(
            version=results_format.VERSION,
            seed_hash=run.fact("seed_hash", str),
            seasons=seasons,
            rulings=by_name(record, record.rulings()),
            state=replace(record.state, next_season=None),
            held={name: hand_in.time for name, hand_in in record.held().items()},
        )
        _add(archive, results_format.STARTS, starts.lines())
        _add(archive, results_format.CONTENTS, [sealed(contents, seed, is_intact=is_intact)])
        _add(archive, "README.txt", [_README.encode()])
        _pad(archive)


def _add(archive: zipfile.ZipFile, name: str, lines: Iterable[bytes]) -> None:
    member = zipfile.ZipInfo(name)
    member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o100644 << 16
    with archive.open(member, "w", force_zip64=True) as file:
        for line in lines:
            file.write(line)


def _pad(archive: zipfile.ZipFile) -> None:
    """Long matches that repeat themselves can pack so well that a reader would refuse them."""
    members = archive.infolist()
    whole, packed = sum(it.file_size for it in members), sum(it.compress_size for it in members)
    lacking = whole // (file_limits.RESULTS_GROWTH - 1) - packed
    if lacking > 0 and whole > file_limits.RESULTS_LINE_BYTES:
        archive.writestr(zipfile.ZipInfo("padding"), bytes(lacking))


class _Starts:
    """Numbers those that were played."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._numbers: dict[bytes, int] = {}

    def outcome(self, outcome: Outcome) -> PublicOutcome:
        if not outcome.plan.start:
            return PublicOutcome.of(outcome, None)
        line = sealed(outcome.plan.start, self._seed)
        return PublicOutcome.of(outcome, self._numbers.setdefault(line, len(self._numbers) + 1))

    def lines(self) -> Iterable[bytes]:
        return self._numbers


def _matches(run: Run, starts: _Starts) -> Iterator[bytes]:
    seed, terms = run.settings.seed, run.settings.adjudicate
    keeps_evals = bool(terms and (terms.resign or terms.draw))
    # They would be most of the file. With a bank, they say how much time a seat was told it had.
    keeps_times = any(run.limits_of(entry.name).has_bank for entry in run.entries)

    def line(record: MatchRecord, is_intact: bool, is_set_aside: bool = False) -> bytes:
        try:
            played = Transcript.unpack(record.transcript)
        except ValueError:
            played, is_intact = Transcript([], [], [], []), False
        match = PublicMatch(
            starts.outcome(record.outcome),
            played.seats,
            played.moves,
            played.times if keeps_times else [],
            played.always_asked,
            played.evals if keeps_evals else [],
            is_set_aside,
        )
        return sealed(match, seed, is_intact=is_intact)

    for old in itertools.chain.from_iterable(change.old for change in run.amendments()):
        records = (record for record in run.superseded(old.plan) if record.outcome == old)
        yield from (line(record, True, True) for record in itertools.islice(records, 1))
    for record, seal in run.sealed_records():
        yield line(record, seal == seal_of(record, seed))


def _season(run: Run, starts: _Starts) -> PublicSeason:
    settings, censor = run.settings, Censor(run, shows_seed=True)
    measure = measure_of([run])
    return PublicSeason(
        began=next((it for it in run.contest.seasons() if it.number == settings.season), None),
        settings=replace(
            settings,
            game=source_of(settings.game).published(),
            rate_by=measure.rate_by,
            worst_score=measure.worst_score,
        ),
        bots=[_entry(entry, censor) for entry in run.fact("bots", list[Entry])],
        matches=run.progress.finished_with or 0,
        rounds=run.rounds(),
        amendments=[
            PublicAmendment(
                replace(change, old=[], new=None, reason=censor(change.reason)),
                list(map(starts.outcome, change.old)),
                starts.outcome(change.new) if change.new else None,
            )
            for change in run.amendments()
        ],
    )


def _entry(entry: Entry, censor: Censor) -> Entry:
    described = {key: entry.described[key] for key in _PUBLIC_KEYS if entry.described.get(key)}
    return replace(entry, described=described, reason=censor(entry.reason))


def _are_amendments_intact(run: Run) -> bool:
    rows = list(run.sealed_amendments())
    return len(rows) == (run.note(COUNT, int) or 0) and all(
        seal == seal_of_amendment(number, text, run.settings.seed) for number, text, seal in rows
    )
