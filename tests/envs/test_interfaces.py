"""The environments against their libraries' own checks, and against the arena."""

import copy
import json
import subprocess
import sys
import zlib
from random import Random
from typing import get_args

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

from tdarena import api, envs
from tdarena.games.tiger_dragon import TigerDragon
from tdarena.games.tiger_dragon.tiles import mask
from tdarena.games.tiger_dragon.types import Card
from tests.envs.games import Stakes

# The libraries' checks try masked actions, and remark on any observation that is a dict.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TABLES = [
    *(("tiger-dragon", players, {"target": 3}) for players in (2, 3, 4, 5)),
    ("tiger-dragon", 4, {"partners": True, "card": "cliff", "target": 4, "wild_opening": True}),
    *(("tiger", players, {"variant": v}) for players in (2, 3) for v in ("classic", "retire")),
    *(("pai-sho", players, {"max_turns": 3}) for players in (2, 3)),
    ("pai-sho", 4, {"max_turns": 2, "chrysanthemum": "lily", "target": 1}),
    (Stakes, 2, {}),
]


@pytest.mark.parametrize(("game", "players", "rules"), TABLES, ids=str)
def test_the_libraries_accept_each_game(game, players, rules):
    table = {"players": players, "rules": rules}
    api_test(envs.aec(game, **table), num_cycles=40)
    seed_test(lambda: envs.aec(game, **table), num_cycles=10)
    parallel_api_test(envs.parallel(game, **table), num_cycles=80)
    parallel_seed_test(lambda: envs.parallel(game, **table), num_cycles=10)
    check_env(envs.versus(game, "builtin:random", render_mode="ansi", **table))


def any_legal(observation, rng):
    return rng.choice(np.flatnonzero(observation["action_mask"]).tolist() or [0])


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("tiger-dragon", {"card": "cliff"}),
        ("tiger", {"variant": "retire"}),
        ("pai-sho", {"max_turns": 8}),
    ],
)
def test_an_episode_is_the_arenas_match_and_a_bot_sees_the_same_arrays(arena, game, rules):
    arena.write(
        "bot.py",
        "import zlib\nfrom tdarena import sdk\n"
        "def choose(turn):\n"
        "    seen = turn.observation\n"
        "    mark = zlib.crc32(seen['observation'].tobytes() + seen['action_mask'].tobytes())\n"
        "    return turn.move_of(seen['action_mask'].nonzero()[0][-1]), str(mark)\n"
        "sdk.run(choose)\n",
    )
    (pair,) = (f"{key}={value}" for key, value in rules.items())
    options = ["--rule", pair, "--opening", 2, "--deals", 2, "--seed", 5, "--move-ms", 20000]
    arena("match", game, "bot.py", "builtin:greedy", *options, "-j", 1, "--out", "run")
    run = api.open_run(arena.folder / "run")
    steps = [step for step in run.steps() if step.source == "chosen"]
    env = envs.aec(game, rules=rules, opening=2)
    versus = envs.versus(game, "builtin:greedy", rules=rules, opening=2)
    for deal in (1, 2):
        seat, seed = deal - 1, 5 if deal == 1 else None
        (match,) = (it for it in run.matches() if it.deal == deal and it.bots[seat] == "bot")
        env.reset(seed=seed)
        seen, info = versus.reset(seed=seed)
        assert info == {"seat": seat}
        for step in (step for step in steps if step.match == match.match):
            observation = env.observe(env.agent_selection)
            assert env.agent_selection == f"player_{step.seat}"
            assert data_equivalence(observation, env.observation_of(step), exact=True)
            if step.seat == seat:
                assert step.note == mark_of(observation) == mark_of(seen)
                seen, reward, terminated, _, info = versus.step(env.action_of(step.move))
            env.step(env.action_of(step.move))
        assert terminated
        assert (reward, info) == (env.rewards[f"player_{seat}"], env.infos[f"player_{seat}"])
        assert [info["place"] for info in env.infos.values()] == match.places
        assert [info["score"] for info in env.infos.values()] == match.scores


def mark_of(seen):
    return str(zlib.crc32(seen["observation"].tobytes() + seen["action_mask"].tobytes()))


@pytest.mark.parametrize("card", get_args(Card))
def test_no_observation_changes_when_only_a_secret_does(card):
    rng, changed = Random(card), 0
    env = envs.aec("tiger-dragon", players=rng.choice([2, 3, 4, 5]), rules={"card": card})
    env.reset(seed=1)
    match = env._episodes.match
    for agent in env.agent_iter(40):
        seen, _, terminated, _, _ = env.last()
        if terminated:
            break
        real, seat = match.game, env.possible_agents.index(agent)
        match.game = other = real.sample(real.rules, real.players, seat, real.view(seat), rng)
        changed += other.hands != real.hands
        assert data_equivalence(env.observe(agent), seen, exact=True)
        assert sum(env.observe(each)["action_mask"].any() for each in env.agents) == 1
        match.game = real
        env.step(any_legal(seen, rng))
    assert changed > 10


def test_a_move_that_is_made_at_once_is_not_seen_before_the_others_have_chosen():
    seen = []
    for move in ("go red", "hide"):
        env = envs.aec("tiger")
        env.reset(seed=1)
        env.step(env.action_of(move))
        seen.append(env.last())
    assert data_equivalence(*seen, exact=True)


def test_the_parallel_steps_do_not_tell_that_a_pass_was_forced():
    def with_rival_hand(hand):
        class Fixed(TigerDragon):
            def _deal(self, starter):
                super()._deal(starter)
                self.hands[:] = [["2", "3", "3", "4"], hand]
                self.held[:] = map(mask, self.hands)
                self.hand_sizes[:] = 4, 3
                self._open_round()

        env = envs.parallel(Fixed)
        seen = [env.reset(seed=1)[0]["player_0"]]
        for move in ("attack 2", "pass", "bury 3"):
            seen.append(env.step(dict.fromkeys(env.agents, env.action_of(move)))[0]["player_0"])
        return seen

    can_defend, cannot = with_rival_hand(["2", "5", "5"]), with_rival_hand(["5", "5", "5"])
    assert data_equivalence(can_defend, cannot, exact=True)
    assert not data_equivalence(cannot[1], cannot[2])


def play_out(env, rng):
    """Gives the last step's values."""
    observations = env.reset(seed=rng.getrandbits(32))[0]
    while env.agents:
        actions = {agent: any_legal(seen, rng) for agent, seen in observations.items()}
        observations, *rest = env.step(actions)
        assert not env.agents or not any(rest[0].values())
    return rest


def test_the_reward_is_what_the_game_is_played_for():
    rng = Random(1)
    for _ in range(5):
        rewards, _, _, infos = play_out(envs.parallel("tiger-dragon", players=3), rng)
        places = [info["place"] for info in infos.values()]
        beaten = [sum((other > own) - (other < own) for other in places) for own in places]
        assert list(rewards.values()) == [count / 2 for count in beaten]
        for env in (envs.parallel(Stakes), envs.parallel("tiger", rate_by="score")):
            rewards, _, _, infos = play_out(env, rng)
            assert rewards == {agent: info["score"] for agent, info in infos.items()}
    rewards = play_out(envs.parallel("tiger-dragon", rules={"partners": True}), rng)[0]
    assert list(rewards.values()) in ([1, -1, 1, -1], [-1, 1, -1, 1])


def test_the_limit_on_moves_truncates():
    short = type("Short", (TigerDragon,), {"max_moves": 6})
    _, terminated, truncated, infos = play_out(envs.parallel(short), Random(1))
    assert (terminated["player_0"], truncated["player_0"]) == (False, True)
    assert infos["player_1"]["ending"] == "move-limit"


def test_a_masked_action_loses_and_the_others_play_on():
    env, rng = envs.aec("tiger-dragon", players=3), Random(1)
    env.reset(seed=1)
    with pytest.warns(UserWarning, match='Seat 0 chose action 0, "pass", which is not legal'):
        env.step(env.action_of("pass"))
    while not env.terminations["player_0"]:
        assert env.agent_selection != "player_0"
        env.step(any_legal(env.last()[0], rng))
    assert (env.rewards["player_0"], env.infos["player_0"]["fault"]) == (-1, "illegal")


def test_by_score_a_masked_action_does_not_save_a_loss():
    env = envs.versus(Stakes, lambda turn: "1", seat=0)
    env.reset(seed=1)
    rewards = []
    for _ in range(10):
        rewards.append(env.step(env.action_of("3"))[1])
        env.reset()
    assert env.step(env.action_of("never"))[1] == min(rewards) == -3


def test_a_copy_is_a_new_environment_with_the_same_settings():
    for env in (envs.aec("tiger", players=3), envs.versus("tiger", "builtin:random", players=3)):
        env.reset(seed=3)
        twin = copy.deepcopy(env)
        twin.reset(seed=3)
        assert twin._episodes.match.seed == env._episodes.match.seed
        assert twin._episodes.settings.players == 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: envs.aec("tigre"), 'Did you mean "tiger"'),
        (lambda: envs.aec("tiger", players=5), "players: tiger is for 2 or 3 players, not 5."),
        (lambda: envs.aec("tiger", rules={"arms": 2}), "rules.arms is not a known key. Did you"),
        (lambda: envs.aec("tiger", render_mode="human"), 'render_mode = "human"'),
        (lambda: envs.aec("openspiel:chess"), "Shimmy"),
        (lambda: envs.aec("docs/examples/pig.py:Pig"), "pig has no encoding for learners"),
        (lambda: envs.aec(Stakes, opening=2).reset(), "ended before a learner had a move"),
        (lambda: envs.aec("tiger").step(0), "Call reset"),
        (lambda: envs.parallel("tiger").step({}), "Call reset"),
        (lambda: envs.aec("tiger").move_of(-1), "Give a whole number from 0 to 19."),
        (lambda: envs.aec("tiger").move_of("hide"), "'hide' is not an action"),
        (lambda: envs.aec("tiger").action_of("go rde"), 'Did you mean "go red"'),
        (lambda: envs.aec("tiger").observation_of({"view": {}}), "no step of tiger at 2 seats"),
        (lambda: envs.versus("tiger", []), "Name a bot"),
        (lambda: envs.versus("tiger", "builtin:greddy"), 'Did you mean "builtin:greedy"'),
        (lambda: envs.versus("tiger", "builtin:random", seat=2), "seat must be from 0 to 1"),
        (lambda: envs.versus("tiger", lambda turn: "x", seat=1).reset(), "one of turn.legal"),
    ],
)
def test_a_wrong_call_names_its_cure(call, message):
    with pytest.raises(api.InputError) as caught:
        call()
    assert message in str(caught.value)


def test_a_parallel_step_that_lacks_an_action_changes_nothing():
    env = envs.parallel("tiger")
    env.reset(seed=1)
    with pytest.raises(api.InputError, match="player_1 is to move"):
        env.step({"player_0": env.action_of("pass")})
    assert not any(env.step(dict.fromkeys(env.agents, env.action_of("hide")))[2].values())


def test_only_those_who_use_them_need_the_libraries():
    source = """
import json, sys
from tdarena import sdk
from tdarena.games.registry import BUILT_IN, load_game
list(map(load_game, BUILT_IN))
has_numpy = "numpy" in sys.modules
sys.modules["pettingzoo"] = None
try:
    import tdarena.envs
except ImportError as error:
    print(json.dumps([has_numpy, str(error)]))
"""
    has_numpy, message = json.loads(subprocess.check_output([sys.executable, "-c", source]))
    assert not has_numpy
    assert 'pip install ".[learn]"' in message
