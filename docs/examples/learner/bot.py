"""Plays the network that train.py wrote. Its param `weights` names the file."""

import functools

import numpy as np

from tdarena import sdk


@functools.cache
def load(path):
    return dict(np.load(path))


def choose(turn):
    net, seen = load(turn.params["weights"]), turn.observation
    outputs = np.maximum(seen["observation"] @ net["w1"] + net["b1"], 0) @ net["w2"] + net["b2"]
    action = np.where(seen["action_mask"], outputs[:-1], -np.inf).argmax()
    return sdk.Choice(turn.move_of(action), eval=1000 * outputs[-1])


sdk.run(choose)
