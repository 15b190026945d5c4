"""`plain_trio.py BOT SECONDS` prints the decisions a second of a referee written the plain way.

It has our engine and our encoder, but trio's streams, a cancel scope a move and no pinning. It
stores nothing, and its start-up is left out.
"""

import itertools
import subprocess
import sys
import time

import msgspec
import trio

from tdarena.core.match import Match, Setup
from tdarena.games.tiger_dragon import TigerDragon, TigerDragonRules
from tdarena.protocols.messages import Act, Answer, line_of


async def ask(bot: trio.Process, act: Act) -> str:
    assert bot.stdin
    assert bot.stdout
    line = b""
    with trio.fail_after(1):
        await bot.stdin.send_all(line_of(act))
        while not line.endswith(b"\n"):
            line += await bot.stdout.receive_some()
    return msgspec.json.decode(line, type=Answer).move


async def main(program: str, seconds: float) -> None:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    bots = [await trio.lowlevel.open_process([program], **pipes) for _ in range(2)]
    setup = Setup(TigerDragon, TigerDragonRules(), 2)
    decisions, began = 0, time.perf_counter()
    for seed in itertools.count():
        match = Match(setup, seed)
        turns, move = match.turns(), None
        while True:
            try:
                seat, legal, _ = turns.send(move)
            except StopIteration:
                break
            decisions += 1
            act = Act(decisions, match.game.view(seat), match.inboxes[seat], legal, 1000, 0)
            move = await ask(bots[seat], act)
            match.inboxes[seat].clear()
        if (took := time.perf_counter() - began) > seconds:
            break
    for bot in bots:
        bot.kill()
        await bot.wait()
    print(decisions / took)


trio.run(main, sys.argv[1], float(sys.argv[2]))
