"""What lies in a folder of submissions, or in a download of them, sorted by whose it is."""

import functools
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from tdarena.layouts.files import OTHER_LANGUAGES, RECOGNISED, is_program
from tdarena.submissions.canvas import canvas_names, latest_uploads
from tdarena.submissions.file_names import CourseName, moodle_name, stem_of
from tdarena.submissions.members import archive_suffix, opened
from tdarena.submissions.search import NOT_TAKEN
from tdarena.support.errors import InputError
from tdarena.support.problems import Problem
from tdarena.support.text import one_line, plain
from tdarena.versions.sources import is_clutter, is_run_folder

MOST_DOWNLOAD_FILES = 1_000_000
#: What browsers, editors and copying programs call a file until they have written all of it.
_IN_TRANSIT = (".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp", "~")


class Delivery(NamedTuple):
    #: What it plays as, if there is no roster.
    label: str
    #: Its first file or folder, as the organiser sees it.
    shown: str
    picks: dict[str, str]
    #: Whether it could be a bot at all.
    is_entry: bool
    #: Set if a course system named it.
    course: CourseName | None = None
    #: Why it cannot play, if its names alone say so.
    problem: Problem | None = None


class _FolderItem(NamedTuple):
    #: From the top of the folder or the archive.
    path: str
    is_folder: bool
    is_program: bool

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


def hand_ins(source: Path) -> list[Delivery]:
    """Folders first, and then by name. No file is read but a download's list, once."""
    if source.is_dir():
        items = _in_folder(source)
    else:
        status = source.stat()
        items = _in_download(source, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    items = sorted(items, key=lambda item: (not item.is_folder, item.name))
    moodle = {item: moodle_name(item.name, item.is_folder) for item in items}
    canvas = canvas_names([item.name for item in items if not (item.is_folder or moodle[item])])
    by_owner = defaultdict[object, list[tuple[_FolderItem, CourseName | None]]](list)
    for item in items:
        course = moodle[item] or (None if item.is_folder else canvas.get(item.name))
        if course and course.is_upload:
            # Unpacked twice over, a student may have two folders. Those stay two hand-ins.
            owner = course.number, item.path if item.is_folder else plain(course.student)
            by_owner[owner].append((item, course))
        elif not course:
            by_owner[item.path].append((item, None))
    return [_of_owner(own) for own in by_owner.values()]


def _of_owner(own: list[tuple[_FolderItem, CourseName | None]]) -> Delivery:
    item, course = own[0]
    shown = item.name + "/" * item.is_folder
    if not course:
        return _plain(item, shown)
    names = {item.path: name for item, name in own if name}
    if course.upload:
        picks, problem = latest_uploads(names)
        shown = min(item.name for item, _ in own if item.path in picks)
        latest = max(names.values(), key=lambda name: name.upload)
        return Delivery(tidy(latest.student), shown, picks, True, latest, problem)
    picks = {}
    for item, _ in own:
        file = names[item.path].file
        picks[item.path] = item.name if file in picks.values() else file
    return Delivery(tidy(course.student), shown, picks, True, course)


def tidy(name: str) -> str:
    return one_line(unicodedata.normalize("NFC", name)).strip() if plain(name) else "unnamed"


def _plain(item: _FolderItem, shown: str) -> Delivery:
    if item.is_folder:
        return Delivery(tidy(item.name), shown, {item.path: ""}, True)
    suffix = Path(item.name).suffix.lower()
    is_known = bool(archive_suffix(item.name)) or suffix in (*RECOGNISED, *NOT_TAKEN)
    label = item.name if item.is_program and not is_known else stem_of(item.name)
    is_entry = is_known or item.is_program or suffix in OTHER_LANGUAGES
    return Delivery(tidy(label), shown, {item.path: item.name}, is_entry)


def _is_passed_over(name: str) -> bool:
    return name.startswith(".") or is_clutter(name) or name.endswith(_IN_TRANSIT)


def _in_folder(folder: Path) -> list[_FolderItem]:
    return [
        _FolderItem(path.name, path.is_dir(), path.suffix not in RECOGNISED and is_program(path))
        for path in folder.iterdir()
        if not (_is_passed_over(path.name) or _holds_runs(path))
    ]


def _holds_runs(path: Path) -> bool:
    return is_run_folder(path) or (
        path.name == "results" and any(map(is_run_folder, path.glob("*")))
    )


@functools.lru_cache(4)
def _in_download(download: Path, stamp: tuple[int, ...]) -> list[_FolderItem]:
    """`stamp` is here for the cache."""
    items: dict[tuple[str, ...], _FolderItem] = {}
    try:
        with opened(download) as members:
            for number, member in enumerate(members):
                if number == MOST_DOWNLOAD_FILES:
                    raise InputError(f"it has over {MOST_DOWNLOAD_FILES:,} files. Unpack it first.")
                for parts in (member.parts[:1], member.parts[:2]):
                    if parts and not any(map(_is_passed_over, parts)):
                        is_folder = member.kind == "folder" or parts != member.parts
                        runs = member.is_executable and "." not in parts[-1]
                        items[parts] = _FolderItem("/".join(parts), is_folder, runs)
    except InputError as error:
        problem = error.problem
        if problem.kind == "damaged":
            problem = problem._replace(cure="Download it again.")
        raise InputError(f"{download}: {problem}") from None
    top = [item for parts, item in items.items() if len(parts) == 1]
    is_wrapped = len(top) == 1 and top[0].is_folder and not moodle_name(top[0].name, True)
    return [item for parts, item in items.items() if len(parts) == 2] if is_wrapped else top
