"""Plays nim. Its argument says how, and what it tells of its thoughts."""

import json
import random
import sys

way = sys.argv[1]
for line in sys.stdin:
    message = json.loads(line)
    reply = {"id": message.get("id")}
    if message["type"] == "start":
        dice = random.Random(message["seed"])
    if message["type"] == "act":
        heap, moves = message["view"]["heap"], message["legal"]
        if way.startswith("own-"):
            moves = ["take 1", "take 2", "grab 3"][:heap]
        noise = 300 if way == "noisy" else 0
        evals = {move: 100 - 200 * bool((heap - int(move[-1])) % 4) for move in moves}
        evals = {move: value + dice.uniform(-noise, noise) for move, value in evals.items()}
        reply["move"] = best = max(evals, key=evals.get)
        if way in ("evals", "own-evals", "noisy"):
            reply["evals"] = evals
        elif way in ("eval", "own-eval"):
            reply["eval"] = evals[best]
        elif way == "blind":
            reply["eval"] = 100 if heap % 4 else -100
        elif way == "greedy":
            reply["move"] = moves[-1] if dice.random() < 0.6 else best
        elif way == "perfect":
            reply["move"] = dice.choice([move for move in moves if evals[move] == evals[best]])
        elif way == "crash" or (way == "fragile" and heap == 23):
            sys.exit("out of its depth")
        elif way == "fragile":
            reply["evals"] = evals
    if "id" in message:
        print(json.dumps(reply), flush=True)
