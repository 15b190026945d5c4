"""What the released commits stored still opens, reads the same and resumes."""

import contextlib
import functools
import io
import json
import lzma
import os
import sqlite3
import tarfile
from collections import Counter
from pathlib import Path

import pytest

from tdarena.formats.registry import options_of
from tdarena.store.database import Damaged
from tdarena.store.run import Run
from tdarena.store.writer import RunWriter
from tests.machine import linux_only, need, need_openspiel, need_sandbox
from tests.released.cases import RELEASES, archive_of, empty_home, regress

#: Of what a command prints as JSON, what a resumed run must come to.
FIGURES = {
    "regress": ("verdict", "elo", "low", "high", "llr", "deals", "seed"),
    "bisect": ("reason", "commit", "seed"),
    "tune": ("deals", "seed"),
}
#: The store format that each release wrote.
FORMATS = {"5de8849": 1, "151910b": 2}
#: The cases whose bots or games have something in the cache.
CACHED = ("submissions", "built", "writer", "git", "plug-in", "regress")
CACHED += ("league", "bisect", "final", "patterns")
_FILTER = {"filter": "tar"} if hasattr(tarfile, "tar_filter") else {}  # from Python 3.11.4


def cases(wanted=lambda name, case: True):
    """Run a test for each of these cases of each release."""
    found = [
        (release, name)
        for release, written in RELEASES.items()
        for name, case in written.items()
        if wanted(name, case)
    ]
    return pytest.mark.parametrize(("release", "name"), found)


def named(*names):
    return cases(lambda name, _: name in names)


def need_all(needs):
    for it in needs:
        {"sandbox": need_sandbox, "openspiel": need_openspiel}.get(it, lambda it=it: need(it))()


@functools.cache
def _tar(release):
    return lzma.decompress(archive_of(release).read_bytes())


def unpack(release, name, into, *others):
    """Gives the case's folder."""
    need_all(RELEASES[release][name].needs_to_read)
    parts = (name, "slow", *others)
    with tarfile.open(fileobj=io.BytesIO(_tar(release))) as archive:
        members = [it for it in archive if it.name[2:].partition("/")[0] in parts]
        archive.extractall(into, members, **_FILTER)
    for member in members:
        written = int(member.pax_headers["mtime"].replace(".", ""))
        os.utime(into / member.name, ns=(written, written))
    return into / name


def as_released(found, released):
    """`found` without the fields that have been added since."""
    if isinstance(found, dict) and isinstance(released, dict):
        return {key: as_released(found[key], released[key]) for key in found.keys() & released}
    if isinstance(found, list) and isinstance(released, list) and len(found) == len(released):
        return list(map(as_released, found, released))
    return found


def printed(folder, name):
    """What the release printed as JSON."""
    return json.loads((folder / "results" / name).read_text())


def exported(folder, state):
    """The matches that the release exported."""
    return list(map(json.loads, (folder / "results" / f"{state}.export").read_text().splitlines()))


def export(arena, folder, state):
    return list(map(json.loads, arena.export(folder / "results" / state).splitlines()))


def assert_still_stored(matches, released):
    by_number = {it["match"]: it for it in matches}
    assert as_released([by_number.get(it["match"]) for it in released], released) == released


def faulty(matches):
    return {match["bots"][fault["seat"]] for match in matches for fault in match["faults"]}


def resumes(arena, release, folder, state, cwd):
    case = RELEASES[release][folder.name]
    need_all(case.needs)
    words = case.command(state, Path(os.path.relpath(folder, cwd)))
    found = arena.json(*words, "--jobs", 1, cwd=cwd)
    released = printed(folder, "finished.json")
    if figures := FIGURES.get(words[0]):
        assert [found[key] for key in figures] == [released[key] for key in figures]
    elif case.adapts:
        assert {it["name"] for it in found["bots"]} == {it["name"] for it in released["bots"]}
    else:
        rows = [{key: row[key] for key in ("name", "elo", "matches")} for row in released["bots"]]
        assert as_released(found["bots"], rows) == rows
        assert found.get("winner") == released.get("winner")

    with Run(folder / "results" / state) as run:
        assert (run.settings.fingerprints, run.settings.shares_deals) == (FORMATS[release], True)
    matches = export(arena, folder, state)
    if case.adapts:
        before = exported(folder, state)
        assert_still_stored(matches, before)
        assert len(matches) > len(before) or state == "finished"
        assert faulty(matches) <= faulty(before + exported(folder, "finished"))
    else:
        whole = exported(folder, "finished")
        assert as_released(matches, whole) == whole
    verified = arena("verify", folder / "results" / state).stdout
    assert verified.startswith(f"Verified {len(matches)} match")
    is_open_league = "--max-matches" in words and "--close" not in words
    assert verified.endswith("Seed: 1\n") != is_open_league


@pytest.mark.parametrize(
    ("release", "name", "state"),
    [
        (release, name, state)
        for release, written in RELEASES.items()
        for name, case in written.items()
        for state in case.states
    ],
)
def test_a_run_reads_as_it_did_and_is_left_alone(arena, release, name, state):
    folder, run = unpack(release, name, arena.folder), f"results/{state}"
    store = [it for it in (folder / run).glob("run.sqlite*") if not it.name.endswith("-shm")]
    before = [path.read_bytes() for path in store]
    released = printed(folder, f"{state}.standings")
    for row in released["bots"] if name.startswith("league") else ():
        # A league's ratings have since gained a prior from the field.
        row["elo"] = pytest.approx(row["elo"], abs=100)
        del row["low"], row["high"], row["ahead"]
    # The releases rated poker by place.
    by_place = ["--rate-by", "place"] if name == "openspiel" else []
    assert as_released(arena.json("standings", run, *by_place, cwd=folder), released) == released
    matches = exported(folder, state)
    assert as_released(export(arena, folder, state), matches) == matches
    assert arena("verify", folder / run).stdout.startswith(f"Verified {len(matches)} match")
    shown = arena("replay", folder / run, matches[0]["match"]).stdout
    assert all(it in shown for it in matches[0]["bots"])
    arena("report", folder / run, "--replays", 1, "--out", "site")
    assert arena.read("site/index.html")
    if (published := arena.folder / "site/results.zip").exists():
        assert arena("matches", published).stdout == arena("matches", folder / run).stdout
        checked = arena("verify", published, code=None)
        assert checked.returncode == 0 or "runs no game that a zip names" in checked.stderr
    assert [path.read_bytes() for path in store] == before


@named("openspiel")
def test_a_run_of_poker_is_now_rated_by_its_chips(arena, release, name):
    need_openspiel()
    folder = unpack(release, name, arena.folder)
    chips = Counter()
    for match in exported(folder, "finished"):
        chips.update(dict(zip(match["bots"], match["scores"], strict=True)))
    standings = arena.json("standings", "results/finished", cwd=folder)
    assert standings["rate_by"] == "score"
    totals = [(row["name"], round(row["score"] * row["matches"])) for row in standings["bots"]]
    assert totals == chips.most_common()


@cases(lambda _, case: not case.typed)
@pytest.mark.slow
def test_runs_resume_in_another_folder_with_no_cache(arena, release, name):
    folder = unpack(release, name, arena.folder)
    arena.env["TDARENA_CACHE"] = str(arena.folder / "cache")
    resumes(arena, release, folder, "interrupted", cwd=arena.folder)
    resumes(arena, release, folder, "finished", cwd=folder)


@pytest.fixture
def home():
    with empty_home() as folder:
        yield folder


@linux_only
@named(*CACHED)
@pytest.mark.slow
def test_a_run_resumes_where_it_was_with_the_cache_that_it_left(arena, home, release, name):
    folder = unpack(release, name, home, "cache")
    arena.env["TDARENA_CACHE"] = str(home / "cache")
    resumes(arena, release, folder, "interrupted", cwd=folder)


@pytest.mark.parametrize(
    ("name", "no_part", "part"),
    [
        ("patterns", "mine/a/deep/notes.txt", "mine/top.dat"),
        ("data-file", "weights.json", "ada.py"),
    ],
)
@pytest.mark.slow
def test_a_version_is_still_made_of_the_same_files(arena, name, no_part, part):
    folder, case = unpack("151910b", name, arena.folder), RELEASES["151910b"][name]
    arena.write(f"{name}/{no_part}", "Changed.\n")
    resumes(arena, "151910b", folder, "interrupted", cwd=folder)
    arena.write(f"{name}/{part}", arena.read(f"{name}/{part}") + "# Changed.\n")
    assert "--redo" in arena.refusal(*case.command("finished"), cwd=folder)


@named("shared-deals")
@pytest.mark.slow
def test_tables_that_shared_their_deals_share_further_ones(arena, release, name):
    folder = unpack(release, name, arena.folder)
    arena(*RELEASES[release][name].command("finished"), "--deals", 4, "--jobs", 1, cwd=folder)
    matches = export(arena, folder, "finished")
    assert_still_stored(matches, exported(folder, "finished"))
    assert Counter(it["deal"] for it in matches) == dict.fromkeys((1, 2, 3, 4), 6)


@named("league")
@pytest.mark.slow
def test_a_league_knows_its_old_versions_and_takes_a_new_one(arena, release, name):
    folder = unpack(release, name, arena.folder)

    def versions_after(text):
        (folder / "ada.py").write_text(text)
        words = ("run", "cup.toml", "--out", "results/finished", "--seed", 1, "--jobs", 1)
        rows = arena.json(*words, cwd=folder)["bots"]
        return sorted(it["version"] for it in rows if it["entrant"] == "ada")

    first = (folder / "cy.py").read_text()  # the same as ada.1
    assert versions_after(first) == [1, 2, 3]
    assert versions_after(f"{first}# A new idea.\n") == [1, 2, 3, 4]
    assert_still_stored(export(arena, folder, "finished"), exported(folder, "finished"))
    arena.match(f"{name}/results/finished::ada.2", "builtin:random", "--rule", "target=1")
    assert [it["faults"] for it in arena.standings().values()] == [0, 0]


@named("league")
@pytest.mark.slow
def test_a_league_goes_on_as_its_first_season(arena, release, name):
    folder, run = unpack(release, name, arena.folder), "results/finished"

    def versions(*words):
        return {it["name"] for it in arena.json("standings", run, *words, cwd=folder)["bots"]}

    before = versions()
    arena("contest", "season", "cup.toml", "--out", run, "--note", "Anew", cwd=folder)
    arena("contest", "pin", run, "ada", 2, cwd=folder)
    arena("run", "cup.toml", "--out", run, "--seed", 1, "--jobs", 1, cwd=folder)
    assert versions() == versions("--season", 1) == before
    first = arena("export", run, "--format", "jsonl", "--season", 1, cwd=folder).stdout
    matches = list(map(json.loads, first.splitlines()))
    assert_still_stored(matches, stored := exported(folder, "finished"))
    assert len(matches) == len(stored)
    assert " in 2 seasons" in arena("verify", run, cwd=folder).stdout


@cases(lambda _, case: case.words[0] == "regress")
def test_a_history_reads_as_it_did_and_is_left_alone(arena, release, name):
    need("git")
    folder = unpack(release, name, arena.folder)
    before = arena.read(f"{name}/results/history.jsonl")
    released = printed(folder, "history.json")
    assert as_released(arena.json("history", cwd=folder), released) == released
    assert arena.read(f"{name}/results/history.jsonl") == before


@named("regress")
def test_a_history_names_the_same_best_commit(arena, release, name):
    need("git")
    folder = unpack(release, name, arena.folder)
    before = arena.read(f"{name}/results/history.jsonl")
    tests = printed(folder, "history.json")["tests"]
    tested = arena.json(*regress(":best"), "--jobs", 1, cwd=folder)
    assert tested["baseline"]["commit"] == tests[-1]["candidate"]["commit"]
    assert arena.read(f"{name}/results/history.jsonl").startswith(before)
    assert len(arena.json("history", cwd=folder)["tests"]) == len(tests) + 1


@named("nightly")
def test_what_a_history_has_tested_is_skipped(arena, release, name):
    need("git")
    folder = unpack(release, name, arena.folder)
    before = arena.read(f"{name}/results/history.jsonl")
    found = arena.json(*RELEASES[release][name].words, "--skip-tested", "--jobs", 1, cwd=folder)
    released = printed(folder, "finished.json")
    assert found["skipped"]
    assert (found["verdict"], found["elo"]) == (released["verdict"], released["elo"])
    assert arena.read(f"{name}/results/history.jsonl") == before


def schema_of(store):
    with contextlib.closing(sqlite3.connect(store)) as database:
        listed = database.execute("SELECT type, name FROM sqlite_master").fetchall()
        parts = {n: database.execute(f"PRAGMA {kind}_info({n})").fetchall() for kind, n in listed}
        return database.execute("PRAGMA user_version").fetchone(), parts


@named("regress", "swiss", "gauntlet")
def test_an_upgraded_store_is_like_a_new_one_and_reads_as_before(arena, release, name):
    folder = unpack(release, name, arena.folder) / "results/interrupted"

    def contents(kind):
        with kind(folder) as run:
            return run.settings, run.entries, run.rounds(), list(run.sealed_records())

    before = contents(Run)
    assert (before[0].fingerprints, before[0].shares_deals) == (FORMATS[release], True)
    assert schema_of(folder / "run.sqlite")[0] == (FORMATS[release],)
    assert contents(RunWriter) == contents(Run) == before
    RunWriter.create(arena.folder, before[0]).close()
    assert schema_of(folder / "run.sqlite") == schema_of(arena.folder / "run.sqlite")
    assert schema_of(folder / "run.sqlite")[0] == (3,)


@named("regress")
def test_a_test_knows_its_candidate_from_its_baseline(arena, release, name):
    with Run(unpack(release, name, arena.folder) / "results/finished") as run:
        assert options_of(run.settings).matchup == ("mine", "mine@HEAD~1", ())


@named("swiss")
@pytest.mark.parametrize("settings", ["{", "[]", "{}", "3"])
def test_a_store_with_damaged_settings_is_not_upgraded(arena, release, name, settings):
    store = unpack(release, name, arena.folder) / "results/finished/run.sqlite"
    with contextlib.closing(sqlite3.connect(store)) as database, database:
        database.execute("UPDATE facts SET value = ? WHERE name = 'settings'", [settings])
    before = store.read_bytes()
    with pytest.raises(Damaged, match="its settings or its bots cannot be read"):
        RunWriter(store.parent)
    assert store.read_bytes() == before
