"""A tdarena bot. Edit `choose`; the rest speaks the protocol.

Standard output is for replies. To debug, print with `file=sys.stderr`: that goes to the bot's log.
"""

import json
import random
import sys


def choose(view, legal, rng, start, act):
    """Return one of the strings in `legal`.

    view:  what you can see, as dicts and lists; each game's page describes it
    rng:   your dice; use no others, and a match can be played again exactly
    start: the message that began the match, with "game", "rules", "players", your "seat" and
           your "params" for this match: start["params"].get("risk", 0.5)
    act:   the whole request, with the "events" since your last move and the "ms" you may take
    """
    moves = [move for move in legal if move != "resign"]
    return rng.choice(moves or legal)


def main():
    start, rng = {}, random.Random(0)
    for line in sys.stdin.buffer:
        if not line.strip():
            continue
        message = json.loads(line)
        if message.get("type") == "start":
            start, rng = message, random.Random(message["seed"])
        # The one rule: a message that has an id gets one line back with the same id.
        if message.get("id") is not None:
            reply = {"id": message["id"]}
            if message.get("type") == "hello":
                # Params then come with each "start", and may differ from match to match.
                reply["live_params"] = True
            elif message.get("type") == "act":
                reply["move"] = choose(message["view"], message["legal"], rng, start, message)
                # To send an evaluation, use the next line with a number of yours: 0 is level.
                # reply["eval"] = 25
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
