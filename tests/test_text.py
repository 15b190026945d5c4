import os
import subprocess
from pathlib import Path

import pytest

from tdarena.support.errors import InputError
from tdarena.support.text import command_line, printable, text_of
from tests.machine import need


@pytest.mark.parametrize(
    "word", ["cup $(id)", 'it\'s "`id`" \\', "a\nb\t1", "é\x1b[2J'\\", "\u202e7", "\udcff", "", "*"]
)
def test_a_printed_command_gives_the_shell_the_very_word(word):
    need("bash")
    printed = printable(command_line("printf", "[%s]", word))
    assert subprocess.check_output(["bash", "-c", printed]) == os.fsencode(f"[{word}]")


def test_a_path_is_never_taken_for_an_option():
    assert command_line("tdarena", "replay", Path("-x"), 3, "--wire") == (
        "tdarena replay ./-x 3 --wire"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "text", ["id,name\n957,Müller\n497,™\n889,ada", 'x="Émile"\n', "# ÀÉÎ\n# €uro\n# ½\n", ""]
)
def test_a_short_file_of_odd_words_is_not_taken_for_another_encoding(text, encoding):
    assert text_of(text.encode(encoding), Path("file")) == text


@pytest.mark.parametrize("data", ["id\n山田、".encode("shift-jis"), b"id,name\n1,Ada\0\n2,Bob\n"])
def test_what_is_in_no_encoding_of_ours_is_refused(data):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        text_of(data, Path("file"))
