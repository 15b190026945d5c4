"""What the name of a hand-in says: whose it is, and which version."""

import re
from pathlib import PurePath
from typing import NamedTuple

from tdarena.layouts.files import RECOGNISED
from tdarena.submissions.members import archive_suffix
from tdarena.support.text import plain

_MOODLE = re.compile(
    r"(?P<student>.*)_(?P<number>\d+)_assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?",
    re.DOTALL,
)
_CANVAS = re.compile(
    r"(?P<student>.+?)_(?P<late>(?i:late)_)?(?P<number>\d+)_[1-9]\d{2,}_(?P<file>.+)", re.DOTALL
)
_NUMBERED = re.compile(
    r"(.+?)(?:[ _.-]+(?:v|ver|version|rev)[ _.-]?(\d{1,9}(?:\.\d{1,9})*)| ?\((\d{1,9})\))"
)
_WORDED = re.compile(r"(.+?)(?:[ _.-]+(?:final|new|old|latest|fixed|copy|updated)\d*)+")


class CourseName(NamedTuple):
    """A name that Moodle or Canvas gave to a file or a folder."""

    student: str
    number: str
    #: As the student called it. Empty for a folder.
    file: str
    is_late: bool = False
    #: False for Moodle's online text and comments.
    is_upload: bool = True
    #: Moodle numbers the participants of one assignment, and that is no student's id.
    has_students_id: bool = True


def course_name(name: str, is_folder: bool) -> CourseName | None:
    if found := _MOODLE.fullmatch(name):
        file = "" if is_folder else _own_name(found["file"] or "")
        is_upload = found["kind"] == "file"
        return CourseName(found["student"], found["number"], file, False, is_upload, False)
    if not is_folder and (found := _CANVAS.fullmatch(name)):
        file = _own_name(found["file"])
        # Canvas adds -1 to a file that it has had before, which breaks imports and class names.
        if PurePath(file).suffix.lower() in (*RECOGNISED, ".h", ".hpp", ".toml", ".mod", ""):
            file = re.sub(r"(?<=.)-\d{1,2}(?=(\.\w+)?$)", "", file)
        return CourseName(found["student"], found["number"], file, bool(found["late"]))
    return None


def _own_name(file: str) -> str:
    return file if file.strip(".") else "file"


def stem_of(name: str) -> str:
    suffix = archive_suffix(name) or PurePath(name).suffix
    return name[: len(name) - len(suffix)]


class Versioned(NamedTuple):
    stem: str
    #: Empty if the name gives no order.
    number: tuple[int, ...]


def version_of(name: str) -> Versioned:
    """`team_v1.2` is version (1, 2) of `team`; `team_final` is of `team` too, but has no number."""
    name = plain(name)[:200]
    if found := _NUMBERED.fullmatch(name):
        return Versioned(found[1], tuple(map(int, (found[2] or found[3]).split("."))))
    found = _WORDED.fullmatch(name)
    return Versioned(found[1] if found else name, ())
