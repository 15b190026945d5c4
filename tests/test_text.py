import os
import subprocess
from pathlib import Path

import pytest

from tdarena.support.text import command_line, printable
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
