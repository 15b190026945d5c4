import re
import shutil
import subprocess
import sys
import threading

import msgspec
import pytest

from tdarena.core.settings import seed_hash
from tdarena.formats.registry import all_planners
from tdarena.report.publisher import publish_site, publishing
from tdarena.report.site.privacy import without_paths
from tdarena.store.run import Run
from tdarena.store.writer import RunWriter
from tdarena.support.errors import InputError
from tdarena.versions.sources import SITE_MARK
from tests.machine import ROOT
from tests.site.making import SECRET, all_text, replays, stored, tdarena

SITE = [("index.html", b"home"), ("matches/1.html", b"one"), ("matches/2.html", b"two")]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != SITE_MARK)
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def test_no_part_of_the_site_knows_a_format_by_name():
    parts = (ROOT / "tdarena/report/site").rglob("*.*")
    names = "|".join(all_planners())
    tests = re.compile(rf"""\.format *(==|!=|in |not in )|(==|!=|in \() *["']({names})["']""")
    sources = [it for it in parts if it.suffix in (".py", ".html", ".js")]
    assert len(sources) > 30
    assert [it.name for it in sources if tests.search(it.read_text("utf-8"))] == []


def test_logs_are_published_only_on_request_and_paths_and_secrets_never(rowdy, tmp_path):
    tdarena("report", rowdy, "--out", tmp_path, "--logs")
    usual, with_logs = all_text(rowdy / "report"), all_text(tmp_path)
    for logged in ("chatter from …/noisy.py [hidden]", "last words"):
        assert logged not in usual
        assert logged in with_logs
    for private in (SECRET, "TOKEN", "private place", str(rowdy.parent.parent), sys.executable):
        assert private not in usual + with_logs


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('File "/home/ann/bot.py", line 3', 'File "…/bot.py", line 3'),
        ("at file:///srv/cup/bot.js:4", "at …/bot.js:4"),
        ("PATH=/opt/x/bin:/usr/bin", "PATH=…/bin:…/bin"),
        ("…/secret/folder/bot.py", "…/bot.py"),
        ("won 3/4/5 </b> https://example.org/a/b", "won 3/4/5 </b> https://example.org/a/b"),
    ],
)
def test_an_absolute_path_keeps_only_its_last_name(text, shown):
    assert without_paths(text) == shown


@pytest.mark.parametrize("finished", [False, True])
def test_a_secret_seed_is_told_only_when_the_run_is_over(tmp_path, finished):
    run = stored(tmp_path / "run", [(1, "ann", "bob")], finished=finished, secret=True)
    tdarena("report", run)
    with Run(run) as store:
        seed, text = store.settings.seed, all_text(run / "report")
    assert (str(seed) in text) == finished
    assert seed_hash(seed) in text
    assert str(tmp_path) not in text


def test_replays_of_a_run_in_progress_come_with_a_warning(rowdy, tmp_path):
    shutil.copy(rowdy / "run.sqlite", tmp_path)
    with RunWriter(tmp_path) as run:
        run.begin(run.settings, run.entries, 96)
        assert "other tables may still play" in tdarena("report", tmp_path, "--replays", 1).stderr
        assert tdarena("report", tmp_path, "--replays", 0).stderr == ""


def test_matches_that_cannot_be_replayed_leave_the_standings_to_be_published(tmp_path):
    run = stored(tmp_path / "run", [(1, "ann", "bob")])
    assert "2 damaged matches got no replay" in tdarena("report", run).stderr
    with RunWriter(run) as store:
        store.begin(msgspec.structs.replace(store.settings, rules_version=99), store.entries, 2)
    assert "The report has no replays" in tdarena("report", run).stderr
    assert (run / "report" / "bots" / "ann.html").exists()
    assert not replays(run / "report")


def test_faults_come_first_but_one_faulty_bot_leaves_room_for_the_others(rowdy, tmp_path):
    with Run(rowdy) as run:
        faulted = {outcome.plan.number for outcome in run.faulted_outcomes()}
    assert len(faulted) > 8
    tdarena("report", rowdy, "--out", tmp_path, "--replays", 8)
    assert len(replays(tmp_path)) == 8
    assert len(replays(tmp_path) & faulted) >= 3
    for page in tmp_path.glob("bots/*.html"):
        worst = page.read_text("utf-8").partition('id="worst"')[2].partition("</td>")[0]
        assert 'class="watch"' in worst or "In no deal" in worst
    tdarena("report", rowdy, "--out", tmp_path, "--replays", 1)
    assert replays(tmp_path) == {min(faulted)}


def test_writing_again_clears_our_stale_files_and_keeps_all_others(tmp_path):
    publish_site(tmp_path, "report", SITE)
    (tmp_path / "CNAME").write_bytes(b"mine")
    (tmp_path / "matches/2.html").write_bytes(b"annotated")
    publish_site(tmp_path, "report", [("index.html", b"new")])
    kept = {"index.html": b"new", "CNAME": b"mine", "matches/2.html": b"annotated"}
    assert contents(tmp_path) == kept


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("index.html", "has been changed since tdarena wrote it"),
        ("matches/2.html", "was not written by tdarena"),
        (SITE_MARK, "cannot be read"),
    ],
)
def test_a_file_of_someone_else_in_the_way_stops_everything(tmp_path, name, why):
    publish_site(tmp_path, "report", [("index.html", b"old"), ("matches/1.html", b"old")])
    (tmp_path / name).write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"{name} {why}"):
        publish_site(tmp_path, "report", SITE)
    assert contents(tmp_path) == before


KILLED = """
import os, pathlib, sys
from tdarena.report.publisher import publishing
with publishing(pathlib.Path(sys.argv[1]), sys.argv[2]) as publisher:
    publisher.add("index.html", b"half")
    os.kill(os.getpid(), 9)
"""


@pytest.mark.parametrize("kind", ["report", "private"])
def test_a_writing_removes_what_a_killed_one_left(tmp_path, kind):
    (tmp_path / ".partial-notes").mkdir()
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path, kind]).returncode == -9
    assert [path.read_bytes() for path in tmp_path.glob(".partial-*/*")] == [b"half"]
    with publishing(tmp_path, kind) as publisher:
        publisher.add("index.html", b"whole")
    assert [path.name for path in tmp_path.glob(".partial-*")] == [".partial-notes"]
    assert (tmp_path / "index.html").read_bytes() == b"whole"


def test_a_second_writer_waits_and_leaves_the_files_of_the_first_alone(tmp_path):
    second = threading.Thread(target=publish_site, args=(tmp_path, "report", SITE))
    with publishing(tmp_path, "report") as first:
        first.add("index.html", b"first")
        second.start()
        second.join(0.2)
        assert not (tmp_path / "index.html").exists()
    second.join()
    assert contents(tmp_path) == dict(SITE)


def test_a_list_that_names_a_file_outside_the_site_is_refused(tmp_path):
    (tmp_path / SITE_MARK).write_text('{"kind": "report", "files": {"../notes.txt": []}}')
    with pytest.raises(InputError, match="cannot be read"):
        publish_site(tmp_path, "report", SITE)


def test_a_history_does_not_replace_a_report_nor_a_report_a_file(rowdy):
    refusal = tdarena("history", "--history", rowdy / "none", "--html", rowdy / "report", status=2)
    assert "holds the pages of a report" in refusal.stderr
    refusal = tdarena("report", rowdy, "--out", rowdy / "run.sqlite", status=2)
    assert "cannot be written" in refusal.stderr
