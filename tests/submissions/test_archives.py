import io
import os
import struct
import tarfile
import zipfile
import zlib
from pathlib import Path

import pytest

from tdarena.submissions import archives
from tests.submissions.entries import PYTHON, tar_of, zip_of

FILES = {"mine/bot.py": PYTHON, "mine/data/weights.txt": "1 2 3\n" * 200}


def files_of(taken):
    folder = Path(taken.bot.folder)
    return {str(it.relative_to(folder)): it.read_text() for it in folder.rglob("*") if it.is_file()}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("sam.tar.gz", tar_of(FILES)),
        ("sam.TGZ", tar_of(FILES)),
        ("sam.tar", tar_of(FILES, "")),
        ("sam.tar.bz2", tar_of(FILES, "bz2")),
        ("sam.tar.xz", tar_of(FILES, "xz")),
        ("sam.zip", tar_of(FILES)),
        ("sam.zip", zip_of(FILES, zipfile.ZIP_BZIP2)),
        ("sam.zip", zip_of({"final/bot.tar.gz": tar_of(FILES), "report.pdf": ""})),
        ("sam/inner/bot.zip", zip_of(FILES)),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_every_kind_of_archive_gives_the_same_bot(take, name, data):
    taken = take({name: data})
    assert taken.bot.name == "sam"
    assert files_of(taken) == {name.removeprefix("mine/"): it for name, it in FILES.items()}


def test_data_beside_an_archive_comes_along_and_the_rest_is_listed(take):
    taken = take({"sam/bot.zip": zip_of(FILES), "sam/book.txt": "", "sam/report.pdf": ""})
    assert taken.account[1:3] == [
        "took: bot.py, data/weights.txt, book.txt, in bot.zip/mine/",
        "left: report.pdf",
    ]


def test_an_archive_beside_a_program_is_its_data_and_stays_packed(take):
    folder = Path(take({"sam/bot.py": PYTHON, "sam/book.zip": "not even a zip"}).bot.folder)
    assert sorted(os.listdir(folder)) == ["book.zip", "bot.py"]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("sam.zip", zip_of(FILES)),
        ("sam.zip", zip_of({"a.zip": zip_of(FILES), "b.txt": "x" * 99}, zipfile.ZIP_STORED)),
        ("sam.tar.gz", tar_of(FILES)),
        ("sam.tar.xz", tar_of(FILES, "xz")),
        ("sam.tar", tar_of(FILES, "").rstrip(b"\0")),
    ],
    ids=["zip", "zip in a zip", "gz", "xz", "tar"],
)
def test_an_archive_that_is_half_copied_is_never_taken(refusal, name, data):
    cuts = {*range(0, len(data), 64), *range(len(data) - 9, len(data))}
    for cut in cuts:
        assert " is damaged (" in refusal({name: data[:cut]}), cut


def test_archives_within_archives_share_one_budget(take, refusal, monkeypatch):
    monkeypatch.setattr(archives, "MOST_MB", 1)
    monkeypatch.setattr(archives, "MOST_FILES", 30)
    large = {"data": b"\0" * 400_000}
    inner = {**large, "bot.tar.gz": tar_of({**large, "bot.py": PYTHON})}
    assert take({"sam.zip": zip_of(inner)})
    over = "it unpacks to more than 1 MB, 30 files"
    assert over in refusal({"sam.zip": zip_of({**large, "more.zip": zip_of(inner)})})
    many = zip_of(dict.fromkeys(map(str, range(12)), ""))
    assert over in refusal({"sam.zip": zip_of({f"{n}.zip": many for n in range(3)})})
    assert over in refusal({"sam.zip": zip_of({"a/" * 35 + "bot.py": PYTHON})})


def test_archives_nest_only_so_deep(take, refusal):
    data = zip_of(FILES)
    for _ in range(archives.MOST_NESTED - 1):
        data = zip_of({"again.zip": data})
    assert take({"sam.zip": data})
    assert "more than 4 deep" in refusal({"sam.zip": zip_of({"again.zip": data})})


@pytest.mark.parametrize(
    "files",
    [
        {"../planted": "x"},
        {"bot.py": (tarfile.SYMTYPE, "../../outside.py")},
        {"bot.py": (tarfile.LNKTYPE, "../../outside.py")},
        {"up": (tarfile.SYMTYPE, ".."), "up/planted": "x"},
        {"inner.zip": zip_of({"../../planted": "x"})},
    ],
    ids=lambda it: " ".join(it),
)
def test_nothing_in_a_tar_file_reaches_outside(refusal, tmp_path, files):
    (tmp_path / "outside.py").write_text(PYTHON)
    reason = refusal({"sam.tar.gz": tar_of(files)})
    assert "reaches outside" in reason or "File exists" in reason
    assert [it.parent.name for it in tmp_path.rglob("planted")] in ([], ["up"])


def test_links_within_a_tar_file_are_kept(take):
    links = {"soft": (tarfile.SYMTYPE, "bot.py"), "hard": (tarfile.LNKTYPE, "./bot.py")}
    taken = take({"sam.tar": tar_of({"./bot.py": PYTHON, **links}, "")})
    assert files_of(taken) == dict.fromkeys(["bot.py", "soft", "hard"], PYTHON)


def test_names_in_the_unicode_path_field_are_used(take):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("bot.py", PYTHON)
        for name in ("ходы.txt", "веса.txt"):
            member = zipfile.ZipInfo("????.txt")
            field = struct.pack("<BL", 1, zlib.crc32(member.filename.encode())) + name.encode()
            member.extra = struct.pack("<HH", 0x7075, len(field)) + field
            archive.NameToInfo.clear()  # or it warns of the name that the two share
            archive.writestr(member, name)
    taken = take({"sam.zip": data.getvalue()})
    assert files_of(taken) == {"bot.py": PYTHON, "ходы.txt": "ходы.txt", "веса.txt": "веса.txt"}


def test_a_damaged_zstd_member_is_refused(refusal):
    data = bytearray(zip_of({"bot.py": PYTHON}, zipfile.ZIP_STORED))
    data[8] = data[data.index(b"PK\x01\x02") + 10] = 93  # the method, in both headers
    # Before Python 3.14 the method is unknown.
    assert refusal({"sam.zip": bytes(data)}).startswith(("the zip is damaged", "the zip has a"))
