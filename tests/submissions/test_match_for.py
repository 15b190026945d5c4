"""`match --for`."""

from tdarena.store.run import Run

CUP = """\
game = "tiger"
format = "league"
players = 3
seed = 31337
isolation = "fresh"
submissions = "only_the_organiser_has_this"
rules.arm = 2
limits = { move_ms = 3000, bank_ms = 50 }
sandbox.read = ["course"]
"""
BOTS = ("builtin:random", "builtin:greedy", "other=builtin:random")


def test_a_match_plays_on_a_contests_terms_with_a_seed_of_its_own(arena):
    arena.write("cup.toml", CUP)
    done = arena("match", "--for", "cup.toml", *BOTS, "--deals", 1, "--bank-ms", 7, "--out", "run")
    assert "The contest offers its bots course, which is not here." in done.stderr
    with Run(arena.folder / "run") as run:
        settings = run.settings
        assert (run.is_finished, run.count()) == (True, 3)
    assert (settings.game, settings.players, settings.rules["arm"]) == ("tiger", 3, 2)
    assert (settings.limits.move_ms, settings.limits.bank_ms) == (3000, 7)
    assert (settings.isolation, settings.opening, settings.format) == ("fresh", 6, "round-robin")
    assert settings.seed != 31337


def test_a_game_that_is_named_too_must_be_the_contests(arena):
    arena.write("cup.toml", CUP)
    said = arena.refusal("match", "pai-sho", *BOTS, "--for", "cup.toml")
    assert said.endswith("cup.toml is a contest of tiger. Leave out pai-sho.\n")
