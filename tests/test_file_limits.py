import tracemalloc
from pathlib import Path

import pytest

from tdarena.support.errors import InputError
from tdarena.support.text import read_text
from tdarena.support.toml_keys import TomlFile, read_value
from tests.machine import ROOT


def refusal(path):
    """The message, which must come before much is read or parsed."""
    tracemalloc.start()
    try:
        with pytest.raises(InputError) as error:
            TomlFile(path)
        assert tracemalloc.get_traced_memory()[1] < 5 << 20
    finally:
        tracemalloc.stop()
    return str(error.value).removeprefix(str(path))


@pytest.mark.parametrize(
    "text",
    [
        "a" + ".a" * 14_000 + " = 1",
        "[a" + " . 'b'" * 14_000 + "]",
        'x = """\n"\\""""\ny = { a' + '."#"' * 14_000 + " = 1 }",
        "a = " + "[" * 14_000,
        "a = " + "{a = " * 40 + "1" + "}" * 40,
    ],
    ids=["dotted", "header", "quoted", "arrays", "tables"],
)
def test_deep_nesting_is_refused_however_it_is_spelled(tmp_path, text):
    (tmp_path / "bot.toml").write_text(text)
    assert refusal(tmp_path / "bot.toml") == " is nested over 32 deep. Flatten it."


def test_dots_in_text_comments_and_numbers_are_no_nesting(tmp_path):
    dots, numbers = "a." * 50, "0.5, " * 50
    text = f"a = '{dots}' # {dots}\nb = '''\n{dots}'''\nc = \"\\\"{dots}\"\nd = [{numbers}]"
    (tmp_path / "bot.toml").write_text(text)
    expected = {"a": dots, "b": dots, "c": f'"{dots}', "d": [0.5] * 50}
    assert TomlFile(tmp_path / "bot.toml").keys == expected


def test_a_huge_or_endless_file_is_refused_unread(tmp_path):
    with (tmp_path / "cup.toml").open("wb") as file:
        file.truncate(300 << 20)
    said = " is over 1 MB, the limit for such a file. "
    said += "Check that it is the one you mean, or shorten it."
    assert refusal(tmp_path / "cup.toml") == refusal(Path("/dev/zero")) == said


def test_a_file_at_the_limit_is_read_whole(tmp_path):
    (tmp_path / "full").write_text("x" * (1 << 20))
    assert len(read_text(tmp_path / "full", 1 << 20)) == 1 << 20


def test_a_value_on_the_command_line_has_the_same_depth():
    with pytest.raises(InputError, match="nested over 32 deep"):
        read_value("[" * 5000)


@pytest.mark.parametrize("name", ["pig.py", "pig.js"])
def test_a_games_file_and_its_viewer_have_a_limit(arena, name):
    pig = (ROOT / "docs/examples/pig.py").read_text()
    arena.write("pig.py", f"{pig}\nPig.viewer = 'pig.js'\n")
    arena.match("builtin:random", "builtin:random", "--rule", "target=5", game="pig.py:Pig")
    with (arena.folder / name).open("wb") as file:
        file.truncate(300 << 20)
    words = ("games", "pig.py:Pig") if name == "pig.py" else ("report", "run")
    assert arena.refusal(*words).endswith(
        f"{name} is over 16 MB, the limit for such a file. Check that it is the one you mean, or "
        "shorten it.\n"
    )
