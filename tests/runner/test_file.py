import codecs

import pytest

from tdarena.config.file import read_tournament
from tdarena.support.errors import InputError
from tests.command import script

GAME = 'game = "tiger-dragon"\n'
BOTS = '[bots]\na = "builtin:random"\nb = "builtin:greedy"\n'

MISTAKES = [
    ('game = "tiger-dargon"\n' + BOTS, ["line 1", 'Did you mean "tiger-dragon"?']),
    (BOTS, ["game is missing"]),
    (GAME + "deels = 5\n" + BOTS, ["line 2", "deels", 'Did you mean "deals"?']),
    (GAME + "deals = 0\n" + BOTS, ["deals = 0 must be a whole number from 1"]),
    (GAME + "deals = true\n" + BOTS, ["must be a whole number"]),
    (GAME + 'deals = "10"\n' + BOTS, ["must be a whole number"]),
    (GAME + "deals = 1,000\n" + BOTS, ["line 2", "without separators"]),
    (GAME + "seed = -1\n" + BOTS, ["seed must be a whole number from 0"]),
    (GAME + "move_ms = 5\n" + BOTS, ["belongs under [limits]"]),
    (GAME + 'card = "fog"\n' + BOTS, ["belongs under [rules]"]),
    (GAME + BOTS + "deals = 5\n", ["line 5", "belongs at the top"]),
    (GAME + '[rules]\ncard = "fgo"\n' + BOTS, ['[rules] card = "fgo"', 'Did you mean "fog"?']),
    (GAME + "[rules]\npartner = true\n" + BOTS, ['Did you mean "partners"?']),
    (GAME + "[rules]\nplayers = 4\n" + BOTS, ["belongs at the top"]),
    (GAME + "[limits]\nmove_msec = 5\n" + BOTS, ['Did you mean "move_ms"?']),
    (GAME + "[limit]\nmove_ms = 5\n" + BOTS, ["line 2", 'Did you mean "limits"?']),
    (GAME + "players = 6\n" + BOTS, ["for 2, 3, 4 or 5 players, not 6"]),
    (GAME + "players = 2\n[rules]\npartners = true\n" + BOTS, ["these rules is for 4 players"]),
    (GAME + 'format = "swis"\n' + BOTS, ['Did you mean "swiss"?']),
    (GAME + "rounds = 3\n" + BOTS, ['is for format = "swiss"']),
    (GAME + 'format = "gauntlet"\n' + BOTS, ["challengers"]),
    (GAME + 'format = "gauntlet"\nchallengers = ["c"]\n' + BOTS, ['"c" is not one of the bots']),
    (GAME + "top = 2\n" + BOTS, ["needs seeding"]),
    (GAME + 'name = "../up"\n' + BOTS, ["names the run's folder"]),
    (GAME + 'submissions = "nowhere"\n', ["nowhere is not a folder"]),
    (GAME + '[sandbox]\nread = ["nowhere"]\n' + BOTS, ["nowhere does not exist"]),
    (GAME + '[bots]\na = "builtin:random"\n', ["at least two bots"]),
    (GAME + BOTS + 'A = "builtin:random"\n', ["differ only in case"]),
    (GAME + BOTS + 'a = "builtin:search"\n', ["line 5", "Give each key once"]),
    (GAME + BOTS + '[bots.c]\nrnu = "x"\n', ["line 6", 'Did you mean "run"?']),
    (GAME + BOTS + '[bots.c]\nrun = "x"\ngit = "v1"\n', ["needs dir"]),
    (GAME + BOTS + 'c = "node \'open"\n', ["cannot be split"]),
    (GAME + BOTS + 'c = "bots\\mine"\n', ["Write paths with /"]),
    (GAME + BOTS + "[expect]\na = { above = 'c' }\n", ['"c" is not one of the bots']),
    (GAME + BOTS + "[expect]\na = { abov = 'b' }\n", ['Did you mean "above"?']),
    ("game = “tiger”\n" + BOTS, ["plain quotes"]),
    (GAME + BOTS + 'c = "node\xa0bot.js"\n', ["no-break space"]),
    ("game = tiger\n" + BOTS, ["Put text in quotes"]),
]


@pytest.mark.parametrize(("text", "words"), MISTAKES, ids=[words[-1] for _, words in MISTAKES])
def test_a_mistake_is_refused_with_its_place_and_its_cure(arena, text, words):
    with pytest.raises(InputError) as refusal:
        read_tournament(arena.write("cup.toml", text))
    for expected in ("cup.toml", *words):
        assert expected in str(refusal.value)


def test_the_defaults(arena):
    settings = read_tournament(arena.write("spring.cup.toml", GAME + BOTS)).settings
    assert (settings.name, settings.players, settings.deals) == ("spring.cup", 2, 100)
    assert (settings.format, settings.opening, settings.isolation) == ("round-robin", 0, "reuse")
    limits = settings.limits
    assert (limits.move_ms, limits.bank_ms, limits.start_ms) == (1000, 0, 10_000)
    assert (limits.memory_mb, limits.cores) == (None, 1)
    assert settings.secret
    assert settings.seed.bit_length() > 96


def test_partners_default_to_four_seats_and_fifteen_points(arena):
    settings = read_tournament(
        arena.write("c.toml", GAME + "rules.partners = true\n" + BOTS)
    ).settings
    assert (settings.players, settings.rules["target"]) == (4, 15)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_files_are_read_however_they_were_saved(arena, encoding, newline):
    def save(name, text):
        arena.write(name, "").write_bytes(text.replace("\n", newline).encode(encoding))

    save("café/bot.toml", '# Zoë\nrun = "python3 bot.py"\n[params]\nmotto = "déjà vu"\n')
    save("cup.toml", GAME + "deals = 7\n" + BOTS + '"zoë" = "café"\n')
    tournament = read_tournament(arena.folder / "cup.toml")
    assert tournament.settings.deals == 7
    assert (tournament.entrants[2].name, tournament.entrants[2].params) == (
        "zoë",
        {"motto": "déjà vu"},
    )


def test_a_file_that_is_not_text_is_refused(arena):
    arena.write("cup.toml", "").write_bytes(b"PK\x03\x04\x00\x00" + codecs.BOM_UTF8 * 9)
    assert "not a text file" in arena.refusal("run", "cup.toml")


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("builtin:gredy", 'Did you mean "builtin:greedy"?'),
        ("builtin:search:efort=3", 'Did you mean "effort"?'),
        ("greedy", 'Did you mean "builtin:greedy"?'),
        ("bots/mien.py", 'Did you mean "bots/mine.py"?'),
        ("python3 bots/mien.py", 'Did you mean "bots/mine.py"?'),
        ("bots/plain", "no run bit"),
        ("no-such-interpreter bots/mine.py", "was not found on the PATH"),
        ("empty", "nothing says how to run it"),
    ],
)
def test_a_bot_that_cannot_start_is_refused_before_any_match(arena, spec, words):
    arena.write("bots/mine.py", script())
    arena.write("bots/plain", "#!/bin/sh\n")
    (arena.folder / "empty").mkdir()
    arena.write("cup.toml", GAME + BOTS + f'c = "{spec}"\n')
    said = arena.refusal("run", "cup.toml")
    assert "cup.toml, line 5: [bots] c" in said
    assert words in said
    assert not (arena.folder / "results" / "cup").exists()
