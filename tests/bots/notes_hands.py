"""For Tiger & Dragon: each process logs what it loads, and its first hand in each match."""

import json
import os
import sys

process = os.urandom(8).hex()


def log(**noted):
    print(json.dumps({"process": process, **noted}), file=sys.stderr, flush=True)


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        model = None
        if path := message["params"].get("model"):
            with open(path) as file:
                model = json.load(file)
        log(loaded=model)
    if message["type"] == "start":
        match, seed = message["match"], message["seed"]
    for event in message.get("events", ()):
        if event["type"] == "deal" and match:
            log(match=match, hand=event["hand"], seed=seed)
            match = None
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": message.get("legal", [0])[0]}), flush=True)
