"""A Tiger & Dragon bot that plays the move of most worth, by the weights in its bot.toml."""

import json
import random
import sys


def worth(move, hand, weights):
    if move == "pass":
        return weights["wait"]
    verb, tile = move.split()
    if tile in ("dragon", "tiger"):
        return weights["wild"]
    return 0 if verb == "defend" else weights.get(verb, 0) * (hand.count(tile) - 2)


def choose(view, legal, rng, weights):
    # With a little noise, a small change in a weight makes a small change in play.
    return max(legal, key=lambda move: worth(move, view["hand"], weights) + rng.random())


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"id": message["id"], "live_params": True}), flush=True)
    elif message["type"] == "start":
        weights, rng = message["params"], random.Random(message["seed"])
    elif "id" in message:
        reply = {"id": message["id"]}
        if message["type"] == "act":
            reply["move"] = choose(message["view"], message["legal"], rng, weights)
            reply["note"] = f"worth {worth(reply['move'], message['view']['hand'], weights):.1f}"
        print(json.dumps(reply), flush=True)
