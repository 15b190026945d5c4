"""The commands for the author of a bot, and the help."""

import pytest

from tdarena.cli import cli
from tests.command import script


def test_help(tdarena):
    tdarena("--help")


@pytest.mark.parametrize("command", cli.commands)
def test_help_of(tdarena, command):
    tdarena(f"{command} --help")


def test_games(tdarena):
    tdarena("games")


def test_schema(tdarena):
    tdarena("schema tiger-dragon")


def test_new_and_check(tdarena):
    tdarena("new mine")
    tdarena("new mine")
    tdarena("check mine --game tiger-dragon")


def test_check_of_a_faulty_bot(tdarena):
    tdarena.arena.write("cheat.py", script("'win'"))
    tdarena.arena.write("broken/bot.toml", 'run = "./bot"\nbuild = "echo no compiler; exit 1"\n')
    tdarena("check cheat.py --game tiger")
    tdarena("check broken")


def test_play(tdarena):
    game = "play tiger-dragon builtin:greedy --seed 1 --rule target=1"
    tdarena(game, input="?\nnonsense\n" + "1\n" * 40)
    tdarena(f"{game} --seat 1")
