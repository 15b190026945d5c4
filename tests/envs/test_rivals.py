"""The bots of `envs.versus`."""

import gc
import sys
from collections import Counter

import psutil
import pytest

from tdarena import api, envs
from tests.command import script, wait_until


@pytest.fixture
def program(tmp_path):
    """Writes a bot, and gives its spec. None of its processes may outlive the test."""

    def write(source):
        (tmp_path / "bot.py").write_text(source)
        return f"{sys.executable} -S {tmp_path / 'bot.py'}"

    def running():
        children = psutil.Process().children(recursive=True)
        return [
            child
            for child in children
            if child.status() != psutil.STATUS_ZOMBIE and str(tmp_path) in " ".join(child.cmdline())
        ]

    write.running = running
    yield write
    assert not running()


def episode(env, seed=None):
    """Plays the first legal action throughout."""
    observation, info = env.reset(seed=seed)
    told = [info]
    while "place" not in info:
        observation, reward, _, _, info = env.step(observation["action_mask"].argmax())
        told.append((observation["observation"].tolist(), reward, info))
    return told


def test_a_program_plays_as_the_same_bot_does_as_a_function(program):
    spec, table = program(script("dice.choice(legal)")), {"players": 3, "rules": {"target": 2}}
    function = envs.versus("tiger-dragon", lambda turn: turn.rng.choice(turn.legal), **table)
    with envs.versus("tiger-dragon", spec, limits={"move_ms": 20000}, **table) as env:
        env.reset()  # and a match that is left unfinished does no harm
        played = [episode(env, 1), episode(env), episode(env)]
        assert played == [episode(function, 1), episode(function), episode(function)]
        assert [told[0]["seat"] for told in played] == [0, 1, 2]
        assert len(program.running()) == 2
    with pytest.raises(api.InputError, match="closed"):
        env.reset()


def test_a_program_that_faults_loses_and_is_started_anew(program):
    spec = program(script("1 / 0"))
    with envs.versus("tiger", spec, seat=0, limits={"move_ms": 20000}) as env:
        with pytest.warns(UserWarning, match=r"(?s)loses a match by a fault.*ZeroDivisionError"):
            first = episode(env, 1)
        _, reward, info = first[-1]
        assert (reward, info["ending"]) == (1, "fault")
        assert episode(env, 1) == first


def test_a_program_that_does_not_start_is_refused(program):
    with pytest.raises(api.InputError, match=r"(?s)does not start.*no weights"):
        envs.versus("tiger", program("raise SystemExit('no weights')"))


def test_an_environment_that_is_dropped_ends_its_programs(program):
    env = envs.versus("tiger", program(script()))
    env.reset()
    assert program.running()
    del env
    gc.collect()
    wait_until(lambda: not program.running(), seconds=10)


def test_more_bots_than_seats_take_turns_and_none_can_change_the_game():
    met = Counter()

    def bot(name):
        def choose(turn):
            met[name] += not turn.memory
            turn.memory["has moved"] = True
            turn.view.hand.clear()
            return turn.legal[0], "a note"

        return choose

    env = envs.versus("tiger-dragon", list(map(bot, "abc")), players=2, rules={"target": 1})
    for number in range(20):
        episode(env, number)
    assert met.keys() == set("abc")
    assert met.total() <= 20
