"""Who has entered, and under which name."""

import os

import pytest

from tdarena.submissions.listing import Intake
from tdarena.submissions.roster import read_roster
from tdarena.support.errors import InputError
from tdarena.versions.unplayable import Unplayable
from tests.submissions.entries import PYTHON, tar_of, under, write, zip_of

MOODLE = {
    "Lovelace Ada_123456_assignsubmission_file/hw.zip": zip_of({"hw/bot.py": PYTHON}),
    "Lovelace Ada_123456_assignsubmission_onlinetext/onlinetext.html": "Thanks!",
    "Müller Zoë_123457_assignsubmission_file_bot.py": PYTHON,
    "Müller Zoë_123457_assignsubmission_file_data.txt": "",
}
CANVAS = {
    "lovelaceada_123_456_bot-1.py": PYTHON,
    "lovelaceada_123_457_helpers-2.py": "",
    "mullerzoe_LATE_124_458_hw-1.zip": zip_of({"bot.py": PYTHON, "data.txt": ""}),
}
UNROSTERED = (
    "Entries play under their students' names, which a report would publish. Give a roster with "
    "public names."
)


@pytest.fixture
def listing(tmp_path):
    def listing(files, roster=None, form="folder"):
        source = tmp_path / ("in" if form == "folder" else f"in.{form}")
        if form == "folder":
            write(source, files)
        else:
            source.write_bytes((zip_of if form == "zip" else tar_of)(files))
        path = roster and write(tmp_path, {"roster.csv": roster}) / "roster.csv"
        return Intake(source, path, taken=("house",)).listing()

    return listing


@pytest.fixture
def contents(opened):
    def contents(listed):
        return {it.name: sorted(os.listdir(opened(it).bot.folder)) for it in listed.submissions}

    return contents


@pytest.mark.parametrize("form", ["folder", "zip", "tar.gz"])
def test_moodles_download_plays_under_the_students_names(listing, contents, form):
    listed = listing(MOODLE, form=form)
    assert contents(listed) == {"Lovelace Ada": ["bot.py"], "Müller Zoë": ["bot.py", "data.txt"]}
    assert listed.warnings == [UNROSTERED]


@pytest.mark.parametrize("form", ["folder", "zip"])
def test_a_students_files_in_canvas_are_one_entrant(listing, contents, form):
    listed = listing(CANVAS, form=form)
    assert contents(listed) == {
        "lovelaceada": ["bot.py", "helpers.py"],
        "mullerzoe": ["bot.py", "data.txt"],
    }
    late = "Canvas marks the entry of mullerzoe as late. It plays all the same."
    assert listed.warnings == [late, UNROSTERED]


def test_each_entrant_has_the_paths_that_make_it_up(listing, tmp_path):
    listed = listing({**CANVAS, "sam/bot.py": PYTHON, "tom.zip": ""})
    assert [[str(path.relative_to(tmp_path / "in")) for path in it.paths] for it in listed[0]] == [
        list(CANVAS)[:2],
        list(CANVAS)[2:],
        ["sam"],
        ["tom.zip"],
    ]


def test_a_zip_of_the_folder_of_submissions_is_that_folder(listing, contents):
    files = under("entries", {"ada/bot.py": PYTHON, "bob.py": PYTHON, ".DS_Store": ""})
    assert contents(listing(files, form="zip")) == {"ada": ["bot.py"], "bob": ["bob.py"]}


def test_a_download_that_is_cut_short_is_refused(tmp_path):
    write(tmp_path, {"in.zip": zip_of(MOODLE)[:-30]})
    with pytest.raises(InputError, match=r"in.zip: the zip is damaged .* Download it again"):
        Intake(tmp_path / "in.zip").listing()


def test_a_file_that_is_still_being_copied_is_no_entry(listing):
    files = {"ada.py.filepart": "#!/usr/bin/python3", "ada.zip.part": "PK", ".ada.zip.Xy12": ""}
    assert listing(files) == ([], [], [])
    assert listing(files, "id\nada").submissions == []


def test_an_archive_with_no_program_is_named_by_what_it_holds(refusal):
    assert "only hw.zip/a.pdf. " in refusal({"ada/hw.zip": zip_of({"a.pdf": ""})})


def test_namesakes_stay_apart(listing):
    listed = listing({"lijo_1_456_bot.py": PYTHON, "lijo_2_457_bot.py": PYTHON})
    assert [it.name for it in listed.submissions] == ["lijo (1)", "lijo (2)"]


VERSIONS = {f"team_v{n}.zip": zip_of({"bot.py": PYTHON, f"{n}.txt": ""}) for n in (1, 2, 10)}


def test_versions_of_one_entry_each_play_with_a_warning(listing):
    listed = listing({**VERSIONS, "team1.py": "", "team2.py": ""})
    assert len(listed.submissions) == 5
    assert listed.warnings == [
        "team_v1, team_v10, team_v2 look like versions of one entry, but each plays. Remove the "
        'old ones, or give a roster with the id "team".'
    ]


@pytest.mark.parametrize(
    "roster", ["id,name\nteam,Owls", "id,name\nteam_v1,Owls\nteam_v2,Owls\nteam_v10,Owls"]
)
def test_a_roster_makes_versions_one_entrant(listing, contents, roster):
    listed = listing(VERSIONS, roster)
    assert contents(listed) == {"Owls": ["10.txt", "bot.py"]}
    assert listed.warnings == [
        "Owls handed in team_v1.zip, team_v10.zip, team_v2.zip. team_v10.zip plays, as the highest "
        "version."
    ]


def test_hand_ins_that_have_no_order_are_not_guessed_between(listing, opened):
    listed = listing({"team.zip": "", "team_final.zip": ""}, "id\nteam")
    assert listed.warnings == ["team handed in team.zip, team_final.zip. Keep one."]
    with pytest.raises(Unplayable, match="several hand-ins"):
        opened(listed.submissions[0])


@pytest.mark.parametrize(
    ("files", "roster"),
    [
        (MOODLE, "id,name\n123456,Owl\nParticipant 123457,Yak"),
        (MOODLE, "id,name\nAda Lovelace,Owl\nzoe muller,Yak"),
        (MOODLE, "id,full name,name\n1,Ada Lovelace,Owl\n2,Zoë Müller,Yak"),
        (CANVAS, 'id,name\n123,Owl\n"Müller, Zoë",Yak'),
        ({"hw3-S0012.zip": "", "0034/x": "", "0034.pdf": ""}, "id,name\ns0012,Owl\n34,Yak"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_the_roster_gives_public_names_and_says_who_handed_in_nothing(listing, files, roster):
    listed = listing(files, roster + "\n999" + "," * ("full" in roster) + ",Elk")
    assert [it.name for it in listed.submissions] == ["Owl", "Yak"]
    assert [it.name for it in listed.absent] == ["Elk"]


def test_a_hand_in_that_is_nobodys_or_several_peoples_does_not_play(listing):
    listed = listing(MOODLE, "id,full name,name\n1,Ada Lovelace,Owl\n2,Ada Lovelace,Yak")
    assert listed.submissions == []
    assert listed.warnings == [
        "Not entered, as not on the roster: Müller Zoë_123457_assignsubmission_file_bot.py. Add a "
        "row with the name or number as id.",
        "Not entered, as several on the roster fit: Lovelace Ada_123456_assignsubmission_file. "
        "Use its number or name as one id.",
    ]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"AdaHand_s777.pdf": ""}, "it holds no program, only ….pdf. Hand in a bot.toml, a"),
        ({"ada hand & jo li.pdf": "", "x": ""}, "it holds no program, only ….pdf, …. Hand in a"),
        ({"Jo Li/bot.py": PYTHON, "hand/v.c": ""}, "it holds several programs (…/bot.py, …/….c),"),
        ({"Li.tar.gz": tar_of({"../li": ""})}, '"…" reaches outside its folder.'),
        ({"A. Hand.rar": ""}, "a .rar file is not taken (….rar). Hand in a zip of sources."),
        ({"bot.toml": "run = Ada Hand"}, "its bot.toml has a mistake. Its log says which."),
        ({"Ada.Hand": ""}, "it holds no program, only …. Hand in a"),
        ({"hand.rb": ""}, "it is Ruby (….rb), which needs a bot.toml"),
        ({"Cargo.toml": "Ada Hand"}, "it cannot be used as it is. Its log says why."),
    ],
    ids=lambda it: " ".join(it) if isinstance(it, dict) else "",
)
@pytest.mark.parametrize("roster", [("id,name\n777,Owl",), ()], ids=["roster", "no roster"])
def test_a_reason_holds_no_name_of_the_entrant_or_a_partner(listing, opened, files, reason, roster):
    download = under("Hand Ada_777_assignsubmission_file", files)
    (submission,) = listing(download, *roster).submissions
    with pytest.raises(Unplayable) as caught:
        opened(submission)
    assert caught.value.reason.startswith(reason)
    assert caught.value.for_log.strip() == caught.value.in_full != caught.value.reason


ROSTER = "id,name,git\n1234567,Zoë B,\n89,Yak,https://example.org/yak.git\n"
SAVED = {
    "Excel's UTF-8": ROSTER.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel's Unicode text": ROSTER.replace(",", "\t").encode("utf-16"),
    "a European Excel": ROSTER.replace(",", ";").encode("cp1252"),
    "titles and notes": "Spring term,,\n\n" + ROSTER + ",,\n# checked, twice\n",
    "other headers": ROSTER.replace("id,name,git", "Student ID , Public name,Repository URL"),
    "numbers as decimals": ROSTER.replace("1234567", "1234567.0"),
    "numbers in groups": ROSTER.replace("1234567", '"1,234,567"'),
    "numbers as text": ROSTER.replace("1234567", '="1234567"').replace("89", "'89"),
    "padding": ROSTER.replace(",", " , "),
    "empty cells spelled out": ROSTER.replace("B,", "B,#N/A"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, way):
    write(tmp_path, {"plain.csv": ROSTER, "saved.csv": SAVED[way]})
    roster = read_roster(tmp_path / "saved.csv")
    assert roster == read_roster(tmp_path / "plain.csv")
    assert [it[:3] for it in roster.people] == [
        ("1234567", "Zoë B", ""),
        ("89", "Yak", "https://example.org/yak.git"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("who,name\n1,Owl", 'there is no column "id" among "who", "name"'),
        ("id,name,Name\n", 'line 1: "name" and "Name" could each be the name'),
        ("PK\3\4 as an xlsx file starts", "If it is a workbook, save it as CSV"),
        ("id,name\n", "it lists nobody"),
        (ROSTER + "089,Elk,", 'line 4: the id "089" is on line 3 too'),
        (ROSTER + "90,YAK,", 'line 4: the name "YAK" is on line 3 too'),
        (ROSTER + "90,House,", 'line 4: "House" is a bot of the tournament file'),
        (ROSTER + ",Elk,", "line 4: the id is empty"),
        (ROSTER + "1.23E+11,Elk,", "line 4: .* a spreadsheet has rounded"),
        (ROSTER + '90,"Elk\n', "line 4: a double quote is not closed"),
        (ROSTER + "90,Elk,x,y", "line 4: there are 4 cells"),
        (ROSTER + "90,Elk,--upload-pack=x", "line 4: .* is not a git URL"),
        ("id\n" + "\n".join(map(str, range(10_001))), "line 10002: .* at most 10,000 rows"),
        ("id\n" + "x" * (4 << 20), "is over 4 MB"),
    ],
    ids=lambda it: it[-20:],
)
def test_a_roster_that_could_be_misread_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_roster(write(tmp_path, {"roster.csv": text}) / "roster.csv", ["house"])


def test_a_student_number_never_becomes_a_public_name_in_silence(tmp_path):
    write(tmp_path, {"a.csv": "id,name\n1234567,\nada,", "b.csv": "id\n1234567"})
    people, (warning,) = read_roster(tmp_path / "a.csv")
    assert [it.name for it in people] == ["entrant-8bb0", "ada"]
    assert warning.endswith("play under one made up: 1234567 as entrant-8bb0.")
    assert "its ids will be published" in read_roster(tmp_path / "b.csv").warnings[0]


@pytest.mark.parametrize(
    ("roster", "owners"),
    [
        ("id,name,full name\n101,a,Ada Lovelace\n102,g,Grace Hopper", {"a": "Ada", "g": "Grace"}),
        ("id,name\n101,Lovelace Ada\n102,g", {"Lovelace Ada": "Ada"}),
        ("id,name\n101,ada\n102,grace", {}),
        ("id,name,full name\n101,a,Alan Turing\n102,g,Kurt Gödel", {}),
        ("id,name\n102,a\n101,g", {"a": "Ada", "g": "Grace"}),
    ],
)
def test_moodles_number_never_gives_one_student_anothers_bot(listing, roster, owners):
    names = ("Ada Lovelace_102", "Grace Hopper_101")
    found = listing({f"{name}_assignsubmission_file/bot.py": PYTHON for name in names}, roster)
    assert {entry.name: entry.origin.split()[0] for entry in found.submissions} == owners
    assert len(owners) == 2 or any("Not entered" in warning for warning in found.warnings)


def test_canvass_gradebook_is_a_roster(listing):
    gradebook = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Bot (77),Current Score\n"
        ",,,,,Manual Posting,\n"
        "    Points Possible,,,,,100.00,(read only)\n"
        '"Lovelace, Ada",123,s1,ada,A,,\n"Müller, Zoë",124,s2,zoe,A,,\n'
    )
    found = listing(CANVAS, gradebook)
    assert [(it.name, it.origin[:6]) for it in found.submissions] == [
        ("123", "lovela"),
        ("124", "muller"),
    ]
