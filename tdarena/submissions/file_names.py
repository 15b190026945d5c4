"""What the name of a hand-in says: whose it is, and which version."""

import re
from pathlib import PurePath
from typing import NamedTuple

from tdarena.submissions.members import archive_suffix
from tdarena.support.text import plain

_MOODLE = re.compile(
    r"(?P<student>.*)_(?P<number>\d+)_assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?",
    re.DOTALL,
)
_NUMBERED = re.compile(
    r"(.+?)(?:[ _.-]+(?:v|ver|version|rev)[ _.-]?(\d{1,9}(?:\.\d{1,9})*)| ?\((\d{1,9})\))"
)
_WORDED = re.compile(r"(.+?)(?:[ _.-]+(?:final|new|old|latest|fixed|copy|updated)\d*)+")


class CourseName(NamedTuple):
    """A name that Moodle or Canvas gave to a file or a folder."""

    student: str
    number: str
    #: The rest of the name. Empty for a folder.
    file: str
    is_late: bool = False
    #: False for Moodle's online text and comments.
    is_upload: bool = True
    #: Moodle numbers the participants of one assignment, and that is no student's id.
    has_students_id: bool = True
    #: Canvas numbers all uploads in the order of their arrival. Moodle has 0.
    upload: int = 0
    is_anonymous: bool = False


def moodle_name(name: str, is_folder: bool) -> CourseName | None:
    if found := _MOODLE.fullmatch(name):
        file = "" if is_folder else usable_name(found["file"] or "")
        is_upload = found["kind"] == "file"
        return CourseName(found["student"], found["number"], file, False, is_upload, False)
    return None


def usable_name(file: str) -> str:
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
