"""Train a small network by self-play, with numpy and no library for learning.

It is an actor-critic: one hidden layer, a logit for each action, and last the position's value.
"""

import argparse
import os
import time
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # threads only slow such small products down

import numpy as np

from tdarena import envs

HIDDEN = 64
TABLES = 64  # matches that are played side by side, so that the network sees them as one batch
BATCH = 1024
STEP_SIZE = 0.003
LAMBDA = 0.8  # how far a return relies on later results, and not on the network's own values
CURIOSITY = 0.08  # the weight of the policy's entropy


class Network:
    def __init__(self, inputs, actions, rng):
        self.weights = {
            "w1": rng.normal(0, (2 / inputs) ** 0.5, (inputs, HIDDEN)).astype(np.float32),
            "b1": np.zeros(HIDDEN, np.float32),
            "w2": np.zeros((HIDDEN, actions + 1), np.float32),
            "b2": np.zeros(actions + 1, np.float32),
        }
        self.means = dict.fromkeys(self.weights, 0)
        self.squares = dict.fromkeys(self.weights, 0)
        self.updates = 0

    def forward(self, seen, masks):
        """The hidden layer, the log of each action's chance, and the value."""
        hidden = np.maximum(seen @ self.weights["w1"] + self.weights["b1"], 0)
        outputs = hidden @ self.weights["w2"] + self.weights["b2"]
        logits = np.where(masks, outputs[:, :-1], -1e9)
        logits -= logits.max(axis=1, keepdims=True)
        return hidden, logits - np.log(np.exp(logits).sum(axis=1, keepdims=True)), outputs[:, -1]

    def learn(self, seen, masks, actions, advantages, returns):
        """One step of Adam, toward the actions that did better than was expected."""
        hidden, logs, values = self.forward(seen, masks)
        chances = np.exp(logs)
        advantages = advantages / (advantages.std() + 1e-8)
        by_logit = -chances * advantages[:, None]
        by_logit[np.arange(len(actions)), actions] += advantages
        by_logit -= CURIOSITY * chances * (logs - (chances * logs).sum(axis=1, keepdims=True))
        by_output = np.column_stack([by_logit, returns - values]).astype(np.float32)
        by_hidden = by_output @ self.weights["w2"].T * (hidden > 0)
        slopes = {
            "w1": seen.T @ by_hidden,
            "b1": by_hidden.sum(axis=0),
            "w2": hidden.T @ by_output,
            "b2": by_output.sum(axis=0),
        }
        self.updates += 1
        for name, slope in slopes.items():
            self.means[name] = 0.9 * self.means[name] + 0.1 * slope
            self.squares[name] = 0.99 * self.squares[name] + 0.01 * slope**2
            mean = self.means[name] / (1 - 0.9**self.updates)
            size = np.sqrt(self.squares[name] / (1 - 0.99**self.updates))
            self.weights[name] += STEP_SIZE * mean / (size + 1e-6)


def lessons(decisions, reward):
    """One seat's decisions in a match, each with its advantage and its return."""
    target = reward
    for seen, mask, action, value in reversed(decisions):
        yield seen, mask, action, target - value, target
        target = LAMBDA * target + (1 - LAMBDA) * value


def self_play(tables, network, rng):
    """Play without end, and yield the lessons of each match as it finishes."""
    decisions = [{agent: [] for agent in env.possible_agents} for env in tables]
    while True:
        observations = [env.observe(env.agent_selection) for env in tables]
        seen = np.array([each["observation"] for each in observations])
        masks = np.array([each["action_mask"] for each in observations])
        _, logs, values = network.forward(seen, masks)
        actions = (logs + rng.gumbel(size=logs.shape)).argmax(axis=1)
        chosen = zip(seen, masks, actions.tolist(), values.tolist(), strict=True)
        for env, by_agent, decision in zip(tables, decisions, chosen, strict=True):
            agent = env.agent_selection
            by_agent[agent].append(decision)
            env.step(decision[2])
            if env.terminations[agent] or env.truncations[agent]:
                for agent, own in by_agent.items():
                    yield from lessons(own, env.rewards[agent])
                    own.clear()
                env.reset()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the checkpoints go")
    parser.add_argument("--game", default="tiger-dragon")
    parser.add_argument("--seconds", type=float, default=120, help="of CPU time")
    parser.add_argument("--checkpoints", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    rng = np.random.default_rng(options.seed)
    tables = [envs.aec(options.game) for _ in range(TABLES)]
    for env in tables:
        env.reset(seed=int(rng.integers(2**63)))
    network = Network(len(env.last()[0]["observation"]), len(env.actions), rng)
    stream, began = self_play(tables, network, rng), time.process_time()
    options.folder.mkdir(parents=True, exist_ok=True)
    for number in range(1, options.checkpoints + 1):
        while time.process_time() - began < options.seconds * number / options.checkpoints:
            batch = [next(stream) for _ in range(BATCH)]
            network.learn(*map(np.array, zip(*batch, strict=True)))
        path = options.folder / f"net-{number}.npz"
        np.savez(path, **network.weights)
        print(f"{path}: after {network.updates * BATCH:,} decisions", flush=True)


if __name__ == "__main__":
    main()
