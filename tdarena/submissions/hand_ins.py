"""What lies in a folder of submissions, or in a download of them, sorted by whose it is."""

import functools
import unicodedata
from pathlib import Path
from typing import NamedTuple

from tdarena.layouts.files import OTHER_LANGUAGES, RECOGNISED, is_program
from tdarena.submissions.file_names import CourseName, course_name, stem_of
from tdarena.submissions.members import archive_suffix, opened
from tdarena.submissions.search import NOT_TAKEN
from tdarena.support.errors import InputError
from tdarena.support.text import one_line, plain
from tdarena.versions.sources import is_clutter, is_run_folder

MOST_DOWNLOAD_FILES = 1_000_000
#: What browsers, editors and copying programs call a file until they have written all of it.
_IN_TRANSIT = (".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp", "~")


class HandIn(NamedTuple):
    #: What it plays as, if there is no roster.
    label: str
    #: Its first file or folder, as the organiser sees it.
    shown: str
    picks: dict[str, str]
    #: Whether it could be a bot at all.
    is_entry: bool
    #: Set if a course system named it.
    course: CourseName | None = None


class _FolderItem(NamedTuple):
    #: From the top of the folder or the archive.
    path: str
    is_folder: bool
    is_program: bool

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


def hand_ins(source: Path) -> list[HandIn]:
    """Folders first, and then by name. No file is read but a download's list, once."""
    if source.is_dir():
        items = _in_folder(source)
    else:
        status = source.stat()
        items = _in_download(source, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    found: dict[object, HandIn] = {}
    for item in sorted(items, key=lambda item: (not item.is_folder, item.name)):
        shown = item.name + "/" * item.is_folder
        course = course_name(item.name, item.is_folder)
        if course and course.is_upload:
            # Unpacked twice over, a student may have two folders. Those stay two hand-ins.
            key = (course.number, item.path if item.is_folder else plain(course.student))
            own = found.setdefault(key, HandIn(tidy(course.student), shown, {}, True, course))
            is_taken = course.file in own.picks.values()
            own.picks[item.path] = item.name if is_taken else course.file
        elif not course:
            found[item.path] = _plain(item, shown)
    return list(found.values())


def tidy(name: str) -> str:
    return one_line(unicodedata.normalize("NFC", name)).strip() if plain(name) else "unnamed"


def _plain(item: _FolderItem, shown: str) -> HandIn:
    if item.is_folder:
        return HandIn(tidy(item.name), shown, {item.path: ""}, True)
    suffix = Path(item.name).suffix.lower()
    is_known = bool(archive_suffix(item.name)) or suffix in (*RECOGNISED, *NOT_TAKEN)
    label = item.name if item.is_program and not is_known else stem_of(item.name)
    is_entry = is_known or item.is_program or suffix in OTHER_LANGUAGES
    return HandIn(tidy(label), shown, {item.path: item.name}, is_entry)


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
    is_wrapped = len(top) == 1 and top[0].is_folder and not course_name(top[0].name, True)
    return [item for parts, item in items.items() if len(parts) == 2] if is_wrapped else top
