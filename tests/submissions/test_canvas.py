"""The names that Canvas gives to files, and names that only look like them."""

from pathlib import Path

import pytest

from tdarena.submissions.listing import Intake
from tests.submissions.entries import PYTHON, tar_of, write, zip_of

UUID = "0f8fad5b-d9cb-469f-a165-70867728950e"


@pytest.fixture(params=["folder", "zip"])
def entered(request, tmp_path, opened):
    """For each entrant of a download, the last line of each of its bot's files."""

    def entered(files):
        source = tmp_path / "in"
        if request.param == "zip":
            source = write(tmp_path, {"in.zip": zip_of(files)}) / "in.zip"
        else:
            write(source, files)
        folders = {it.name: opened(it).bot.folder for it in Intake(source).listing().submissions}
        return {
            name: {path.name: path.read_text().split("\n")[-1] for path in Path(folder).iterdir()}
            for name, folder in folders.items()
        }

    return entered


def bot(last_line=""):
    return f"{PYTHON}\n{last_line}"


def test_each_file_gets_its_own_name_back_under_its_true_owner(entered):
    assert entered(
        {
            "ada_101_500001_bot.py": bot("# weights.json"),
            "ada_101_500002_weights-1.json": "ada's",
            f"bob_102_500003_bot-{UUID}.py": bot(),
            f"bob_102_500004_model-{UUID}.v2.bin": "bob's",
            "anon_Ab3xK_500005_bot.py": bot(),
            "anon_Ab3xK_500006_helpers-1.py": "",
            "team_1_1004_500007_bot.py": bot(),
            "team_2_LATE_1005_500008_bot-1.py": bot(),
            "team_301_1006_500009_bot.py": bot(),
            "cy_7_500010_2027_bot.py": bot(),
            "LATE_anon_12345_500011_hw-2.tar.gz": tar_of({"bot.py": bot()}),
        }
    ) == {
        "ada": {"bot.py": "# weights.json", "weights.json": "ada's"},
        "bob": {"bot.py": "", "model.v2.bin": "bob's"},
        "anon_Ab3xK": {"bot.py": "", "helpers.py": ""},
        "team_1": {"bot.py": ""},
        "team_2": {"bot.py": ""},
        "team_301": {"bot.py": ""},
        "cy": {"2027_bot.py": ""},
        "anon_12345": {"bot.py": ""},
    }


def test_with_nothing_to_compare_a_small_number_is_a_groups_and_a_large_one_a_students(entered):
    files = {"team_1_1004_500007_bot.py": bot(), "ada_101_5001_1234567_bot.py": bot()}
    assert entered(files) == {"team_1": {"bot.py": ""}, "ada": {"1234567_bot.py": ""}}


def test_a_file_that_is_sent_again_replaces_the_first(entered):
    assert entered(
        {
            "doejane_101_5001_bot.py": bot("# old"),
            "doejane_101_5002_helpers.py": "# kept",
            "doejane_101_5003_weights.json": "old",
            "doejane_LATE_101_5777_bot-1.py": bot("# new"),
            "doejane_LATE_101_10002_weights-1.json": "new",
            "roe_102_9999_hw.zip": zip_of({"bot.py": bot("# old")}),
            "roe_102_10001_hw-1.zip": zip_of({"bot.py": bot("# new")}),
        }
    ) == {
        "doejane": {"bot.py": "# new", "helpers.py": "# kept", "weights.json": "new"},
        "roe": {"bot.py": "# new"},
    }


@pytest.mark.parametrize("use", ["# layer-{n}.bin", "# layer-1.bin layer-2.bin"])
def test_data_keeps_a_number_by_which_the_bot_knows_it(entered, use):
    files = {"bot.py": bot(use), "layer-1.bin": "1", "layer-2.bin": "old", "layer-2-1.bin": "2"}
    named = {f"ada_101_{5001 + n}_{name}": text for n, (name, text) in enumerate(files.items())}
    assert entered(named) == {"ada": {"bot.py": use, "layer-1.bin": "1", "layer-2.bin": "2"}}


@pytest.mark.parametrize("start", ["hw_3", "cs101_3"])
def test_files_that_their_students_numbered_are_not_from_canvas(entered, start):
    names = [f"{start}_1234567_bot", f"{start}_7654321_bot"]
    assert list(entered({f"{name}.py": bot() for name in names})) == names


def test_the_first_such_file_to_arrive_has_the_name_that_it_will_keep(entered):
    assert list(entered({"hw_3_1234567_bot.py": bot()})) == ["hw_3_1234567_bot"]


def test_names_that_are_unclear_are_refused(refusal):
    assert refusal({"cs_101_1234567_bot.py": bot(), "cs_101_7654321_bot.py": bot()}) == (
        "it has bot.py twice, which Canvas would have renamed, so they may be two students'. "
        "Remove the one that is out of date, or rename the files after their students."
    )
    data = {"ada_101_5002_net-1.bin": "", "ada_101_5003_net-2.bin": ""}
    assert refusal({"ada_101_5001_bot.py": bot("# *.bin"), **data}) == (
        "nothing says whether net-1.bin, net-2.bin are different files, or one that was sent "
        "again. Remove any that is out of date, or hand in one zip."
    )


def test_anonymous_marking_publishes_no_students_name(tmp_path):
    assert Intake(write(tmp_path, {"anon_Ab3xK_500001_bot.py": bot()})).listing().warnings == []


def test_an_old_file_never_plays_beside_a_later_zip_of_the_bot(refusal, take):
    first = {"ada_101_5001_bot.py": bot("# old")}
    assert refusal(first | {"ada_101_5777_hw.zip": zip_of({"hw/bot.py": bot("# new")})}) == (
        "it has bot.py, and a later upload, hw.zip, with another program in it. Remove any that "
        "is out of date, or hand in one zip."
    )
    for files in ({"weights.json": ""}, {"bot.py": bot("# old")}):
        assert take(first | {"ada_101_5002_hw.zip": zip_of(files)}).bot.run[-1] == "./bot.py"


def test_an_old_file_never_plays_beside_a_later_program_of_another_name(refusal, take):
    first = {"ada_101_5001_bot.py": bot("# old")}
    assert refusal(first | {"ada_101_5777_agent.py": bot("# new")}) == (
        "it has bot.py, and a later upload, agent.py, that is a program of its own. Remove any "
        "that is out of date, or hand in one zip."
    )
    earlier, tool = {"ada_101_4000_agent.py": bot()}, "import bot\nprint(input())"
    for files in (earlier, {"ada_101_5002_by_hand.py": tool}, {"ada_101_5002_lib.py": "N = 1"}):
        assert take(first | files).bot.run[-1] == "./bot.py"
