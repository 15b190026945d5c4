"""`tune`, with each kind of ending."""

import pytest

from tests.experiments.archer import TERMS, TOML, write_archer

TUNE = f"tune archer {TERMS} --jobs 1 --out run"


def test_tune(tdarena):
    write_archer(tdarena.arena)
    command = f"{TUNE} --param aim=0..20 --param idle=0.0..1.0 --max-deals 300"
    tdarena(command)
    tdarena(f"{command} --format json")
    tdarena(f"{command.replace('0.0..1.0', '0..1')} --max-deals 400")
    tdarena("standings run")
    tdarena("replay run 600")
    tdarena(f"{command} --write")
    tdarena.file("archer/bot.toml")
    tdarena(f"{command} --write")


def test_tune_with_no_gain(tdarena):
    write_archer(tdarena.arena, toml=TOML.replace("aim = 5 ", "aim = 13"))
    tdarena(f"{TUNE} --param aim=0..20 --max-deals 200 --write")
    tdarena(f"{TUNE}2 --param idel=0.0..1.0 --max-deals 20")
    tdarena(f"{TUNE}3 --param aim=0..10 --max-deals 100 --write")
    write_archer(tdarena.arena, toml=TOML.replace("aim = 5 ", "aim = 10"))
    tdarena(f"{TUNE}4 --param aim=9..20 --param idle=0..1 --max-deals 50 --write")


@pytest.mark.slow
def test_tune_with_faults(tdarena):
    write_archer(tdarena.arena, "params['aim'] > 11 and sys.exit('the string broke')")
    tdarena(f"{TUNE} --param aim=0..20 --max-deals 200")
    tdarena(f"{TUNE}2 --param aim=15..20 --max-deals 10")
    tdarena(f"{TUNE}3 --param aim=0..9 --max-deals 10 --against archer:aim=20")


def test_tune_refusals(tdarena):
    write_archer(tdarena.arena)
    for param in (
        "aim",
        "aim=1...2",
        "aim=3..3",
        "aim=0..1e99",
        "name=0..1",
        "a=0..1 --param a=1..2",
    ):
        tdarena(f"{TUNE} --param {param}")
    tdarena(f"{TUNE} --param aim=0..20 --max-deals 3")
    tdarena(f"tune archer:idle=1 {TERMS} --param aim=0..20 --write")
    tdarena(f"tune archer/bot.py {TERMS} --param aim=0..20 --write")
