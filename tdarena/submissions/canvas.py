"""The names in a download from Canvas: whose each file is, and what its student called it.

Canvas calls a file `NAME_[LATE_]USER_UPLOAD_FILE`, or `[LATE_]anon_ID_UPLOAD_FILE` if the marking
is anonymous. To the name of a file that a student has sent before it adds `-1`, `-2` and so on, and
in the end a UUID.
"""

import contextlib
import itertools
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

from tdarena.layouts.files import OTHER_LANGUAGES, RECOGNISED, files_in, source_text
from tdarena.layouts.layout import Layout
from tdarena.layouts.mains import Candidates, is_named_main
from tdarena.layouts.naming import file_names
from tdarena.submissions.archives import MOST_FILES
from tdarena.submissions.file_names import CourseName, usable_name
from tdarena.submissions.members import archive_suffix, opened
from tdarena.submissions.search import is_document
from tdarena.support.errors import InputError
from tdarena.support.problems import Problem

_REST = r"_(?P<upload>[1-9]\d{2,19})_(?P<file>.+)"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?anon_(?P<number>[A-Za-z\d]{{5}}){_REST}", re.DOTALL)
_NAMED = re.compile(rf"(?P<student>.+?)_(?P<late>(?i:late)_)?(?P<number>\d+){_REST}", re.DOTALL)
#: A group such as `team_1`. The same name can be read as a student's, whose id is 1.
_GROUP = re.compile(rf"(?P<student>.+?_\d+)_(?P<late>)(?P<number>\d+){_REST}", re.DOTALL)
#: What students are told to call their own files, as in `hw_3_1234567_bot.py`.
_ASSIGNMENT = re.compile(
    r"a|hw|homework|assign(ment)?|lab|proj(ect)?|ps|pset|ex|exercise|task|sheet|week", re.IGNORECASE
)
_ADDED = re.compile(
    r"(?<=.)-(\d{1,2}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})(?=(\.[A-Za-z]\w*)*(\.\w*)?$)"
)
#: No program would know these by a name that ends as Canvas's do.
_CODE = (*RECOGNISED, *OTHER_LANGUAGES, ".h", ".hpp", ".toml", ".mod", ".sum", "")
_CODE_NAMES = ("cmakelists.txt", "requirements.txt", "package.json", "pom.xml", "cargo.lock")
_ONE_ZIP = "Remove any that is out of date, or hand in one zip."


def canvas_names(names: Sequence[str]) -> dict[str, CourseName]:
    """Those of a folder's files that Canvas named. It takes them all to tell."""
    readings = {name: found for name in names if (found := _readings(name))}
    sure = [found[0] for found in readings.values() if len(found) == 1]
    owners = {(name.student, name.number) for name in sure}
    lengths = {len(str(name.upload)) for name in sure}

    def likelihood(name: CourseName) -> tuple[bool, bool]:
        return (name.student, name.number) in owners, len(str(name.upload)) in lengths

    chosen = {name: max(found, key=likelihood) for name, found in readings.items()}
    # Canvas gives no student two files of one name. So after a small number, as in
    # `cs101_3_1234567_bot.py`, the long one is a student's own, and no upload's.
    counts = Counter((name.student, name.number, name.file) for name in chosen.values())
    foreign = {key[:2] for key, count in counts.items() if count > 1 and _is_small(key[1])}
    return {text: it for text, it in chosen.items() if (it.student, it.number) not in foreign}


def _readings(name: str) -> list[CourseName]:
    """The likelier first, as far as this one name tells."""
    if found := _ANONYMOUS.fullmatch(name):
        return [_read(found, f"anon_{found['number']}")._replace(is_anonymous=True)]
    if not (found := _NAMED.fullmatch(name)):
        return []
    student = _read(found, found["student"])
    if _is_small(student.number) and _ASSIGNMENT.fullmatch(student.student):
        return []
    found = _GROUP.fullmatch(name)
    if not found or found["student"] != f"{student.student}_{student.number}":
        return [student]
    group = _read(found, found["student"])
    return [group, student] if _is_small(student.number) else [student, group]


def _read(found: re.Match[str], student: str) -> CourseName:
    file, upload = usable_name(found["file"]), int(found["upload"])
    return CourseName(student, found["number"], file, bool(found["late"]), upload=upload)


def _is_small(number: str) -> bool:
    return len(number) <= 2


def latest_uploads(names: Mapping[str, CourseName]) -> tuple[dict[str, str], Problem | None]:
    """One student's files, oldest first, each with its name in the bot; and any doubt about them.

    Data keeps the name that it came with, until `restore_data_names` has read the sources.
    """
    latest: dict[str, str] = {}
    for path in sorted(names, key=lambda path: names[path].upload):
        file = names[path].file
        own = _as_sent(file)
        is_code = PurePath(own).suffix.lower() in _CODE or own.lower() in _CODE_NAMES
        file = own if is_code or archive_suffix(own) or is_document(own) else file
        latest.pop(file, None)
        latest[file] = path
    counts = Counter(name.file for name in names.values())
    problem = None
    if twice := [file for file, count in counts.items() if count > 1]:
        wording = "it has {} twice, which Canvas would have renamed, so they may be two students'."
        cure = "Remove the one that is out of date, or rename the files after their students."
        problem = Problem.of("hand-in", wording, file_names(twice), cure=cure)
    return {path: file for file, path in latest.items()}, problem


def _as_sent(file: str) -> str:
    return _ADDED.sub("", file, count=1)


def restore_data_names(folder: Path, uploads: Sequence[str]) -> None:
    """Give `weights-1.json` its name back, unless the bot knows it so. Raises `InputError`."""
    doubtful = [name for name in uploads if _as_sent(name) != name]
    if not doubtful:
        return
    code = (path for path in files_in(folder) if path.suffix.lower() in _CODE)
    text = "\n".join(map(source_text, code))
    renamed: dict[str, list[str]] = {}
    for name in doubtful:
        own = _as_sent(name)
        # As `layer-1.bin` would be by f"layer-{number}.bin".
        is_in_a_series = own not in text and f"{own.partition('.')[0]}-" in text
        if name not in text and not is_in_a_series:
            renamed.setdefault(own, []).append(name)
    for own, names in renamed.items():
        if len(names) > 1 and own not in text and own not in uploads:
            wording = "nothing says whether {} are different files, or one that was sent again."
            raise InputError(Problem.of("hand-in", wording, file_names(names), cure=_ONE_ZIP))
        versions = [name for name in uploads if name in (own, *names)]
        for name in versions[:-1]:
            (folder / name).unlink()
        (folder / versions[-1]).rename(folder / own)


def refuse_if_superseded(folder: Path, layout: Layout, uploads: Sequence[str]) -> None:
    """What came after the main file is its part or its data, unless it is another such program."""
    main = layout.main
    later = uploads[uploads.index(main) + 1 :] if main in uploads else ()
    for other in (name for name in later if name in layout.others):
        if not Candidates([folder / main, folder / other]).imports(folder / other, folder / main):
            wording = "it has {}, and a later upload, {}, that is a program of its own."
            names = file_names([main]), file_names([other])
            raise InputError(Problem.of("hand-in", wording, *names, cure=_ONE_ZIP))
    for archive in (name for name in later if archive_suffix(name) and (folder / name).is_file()):
        if _has_other_program(folder / archive, folder / main):
            wording = "it has {}, and a later upload, {}, with another program in it."
            names = file_names([main]), file_names([archive])
            raise InputError(Problem.of("hand-in", wording, *names, cure=_ONE_ZIP))


def _has_other_program(archive: Path, main: Path) -> bool:
    with contextlib.suppress(InputError), opened(archive) as members:
        for member in itertools.islice(members, MOST_FILES):
            path = Path(*member.parts)
            is_main = path.name == main.name or (is_named_main(path) and path.suffix in RECOGNISED)
            if member.kind == "file" and is_main:
                is_as_long = member.size == main.stat().st_size
                if not (is_as_long and b"".join(member.chunks()) == main.read_bytes()):
                    return True
    return False
