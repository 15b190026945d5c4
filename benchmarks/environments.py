"""Steps a second of CPU time in each environment, beside PettingZoo's own Connect Four.

python benchmarks/environments.py [SECONDS]

A step is an observation, a random choice among the actions of its mask, and the move. Resets are
counted in. Connect Four needs `pip install 'pettingzoo[classic]'`, or just pygame-ce.
"""

import os
import random
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"

from tdarena import envs

_rng = random.Random(1)


def pick(observation: dict[str, Any]) -> int:
    legal = observation["action_mask"].nonzero()[0]
    return int(legal[_rng.randrange(len(legal))]) if len(legal) else 0


def by_turns(env: Any) -> Iterator[None]:
    env.reset(seed=1)
    while True:
        observation, _, terminated, truncated, _ = env.last()
        if terminated or truncated:
            env.reset()
        else:
            env.step(pick(observation))
            yield


def in_parallel(env: Any) -> Iterator[None]:
    observations, _ = env.reset(seed=1)
    while True:
        observations = env.step({agent: pick(seen) for agent, seen in observations.items()})[0]
        if not env.agents:
            observations, _ = env.reset()
        yield


def one_seat(env: Any) -> Iterator[None]:
    observation, _ = env.reset(seed=1)
    while True:
        observation, _, terminated, truncated, _ = env.step(pick(observation))
        if terminated or truncated:
            observation, _ = env.reset()
        yield


def rate(steps: Iterator[None], seconds: float) -> float:
    """The best of five tries."""
    rates = []
    for _ in range(5):
        began, count = time.process_time(), 0
        while (took := time.process_time() - began) < seconds / 5:
            for _ in range(100):
                next(steps)
            count += 100
        rates.append(count / took)
    return max(rates)


def connect_four(make: str) -> Iterator[None]:
    from pettingzoo.classic.connect_four import connect_four

    return by_turns(getattr(connect_four, make)())


CASES: dict[str, Callable[[], Iterator[None]]] = {
    "Tiger & Dragon, aec": lambda: by_turns(envs.aec("tiger-dragon")),
    "Tiger & Dragon, aec, 5 seats": lambda: by_turns(envs.aec("tiger-dragon", players=5)),
    "Tiger & Dragon, parallel": lambda: in_parallel(envs.parallel("tiger-dragon")),
    "Tiger & Dragon, versus random": lambda: one_seat(
        envs.versus("tiger-dragon", "builtin:random")
    ),
    "Tiger & Dragon, versus greedy": lambda: one_seat(
        envs.versus("tiger-dragon", "builtin:greedy")
    ),
    "Tiger, aec": lambda: by_turns(envs.aec("tiger")),
    "Pai Sho, aec": lambda: by_turns(envs.aec("pai-sho")),
    "Connect Four, as PettingZoo wraps it": lambda: connect_four("env"),
    "Connect Four, with no wrappers": lambda: connect_four("raw_env"),
}


def main(seconds: float) -> None:
    for name, steps in CASES.items():
        try:
            print(f"{name:40} {rate(steps(), seconds):9,.0f} steps a second", flush=True)
        except ModuleNotFoundError as error:
            print(f"{name:40} needs {error.name}")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 5)
