"""A referee in which all seats name a digit at once, three times. Its argument is how it fails."""

import json
import os
import random
import signal
import subprocess
import sys
import time

FLAW = sys.argv[1] if sys.argv[1:] else ""
FACTS = {
    "name": "bids",
    "players": [2, 3, 4],
    "rules": {"rounds": 3, "motto": "", "my-list": [1]},
    "words": {"digit": "A digit scores its own value."},
    "teams": [[0, 2], [1, 3]],
}


def position():
    turns = [
        {"seat": seat, "view": f"{left} left", "legal": ["1", "2"], "freeform": True}
        for seat in range(len(scores) if left else 0)
    ]
    sides = [sum(scores[seat % 2 :: 2]) for seat in range(4)] if len(scores) == 4 else scores
    places = [1 + sum(other > own for other in sides) for own in sides]
    return {"turns": turns, "places": places, "scores": scores}


def misbehave():
    print("thinking\x1b[2J", file=sys.stderr, flush=True)
    if FLAW == "exits":
        sys.exit(3)
    if FLAW == "dies":
        os.kill(os.getpid(), signal.SIGKILL)
    if FLAW == "hangs":
        subprocess.Popen(["sleep", "600"], start_new_session=True)
        time.sleep(600)
    if FLAW == "chatters":
        print("round over")


for line in sys.stdin:
    message = json.loads(line)
    reply = FACTS
    if message["type"] == "start":
        scores, left = [0] * message["players"], message["rules"]["rounds"]
        reply = position()
    elif message["type"] == "play":
        moves = message["moves"]
        wrong = [it for it in moves if it["move"] not in list("123456789")]
        if FLAW in ("exits", "dies", "hangs", "chatters") and left == 2:
            misbehave()
        if wrong and FLAW != "trusts":
            left -= FLAW == "counts-refusals"
            reply = {"illegal": [{"seat": it["seat"], "why": "name one digit"} for it in wrong]}
        else:
            for it in moves:
                scores[it["seat"]] += int(it["move"]) + (FLAW == "random") * random.random()
            left -= 1
            reply = position() | {"told": ["a digit"] * len(moves)}
            reply["sentence"] = [{"text": "All name a digit."}] + [
                {"to": it["seat"], "text": f"{{{it['seat']}}} scores {it['move']}."} for it in moves
            ]
            reply["events"] = [{"to": 0, "event": {"type": "total", "points": sum(scores)}}]
            reply |= json.loads(FLAW) if FLAW.startswith("{") else {}
    elif FLAW.startswith("hello"):
        reply = FACTS | json.loads(FLAW.removeprefix("hello"))
    print(json.dumps({"id": message["id"], **reply}), flush=True)
