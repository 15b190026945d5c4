"""Where a decision's time goes: Tiger & Dragon on one core, with one part added at a time.

python benchmarks/layers.py
"""

import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial

import msgspec
import trio
from rig import compiled, workplace

from tdarena.arena.pool import PlayerPool
from tdarena.arena.referee import Referee
from tdarena.config.flags import tournament_of
from tdarena.config.options import GameOptions
from tdarena.core.match import Match, Setup
from tdarena.core.records import MatchPlan
from tdarena.process.cores import pin
from tdarena.process.launch import Launch
from tdarena.protocols.messages import Act, Answer, line_of

MATCHES = 100
ROUNDS = 21
SETTINGS = tournament_of("tiger-dragon", GameOptions(seed=1)).settings
SETUP = Setup.of(SETTINGS)
decode = msgspec.json.Decoder(Answer).decode


def bare_loop(exchange: Callable[[int, bytes], bytes] | None) -> int:
    decisions = 0
    for seed in range(MATCHES):
        match, move = Match(SETUP, seed), None
        turns = match.turns()
        try:
            while True:
                seat, legal, _ = turns.send(move)
                decisions += 1
                line = line_of(Act(1, match.game.view(seat), match.inboxes[seat], legal, 1000, 0))
                match.inboxes[seat].clear()
                move = decode(exchange(seat, line)).move if exchange else legal[0]
        except StopIteration:
            continue
    return decisions


async def refereed(referee: Referee) -> int:
    plans = (MatchPlan(number, 0, number, ("bot", "bot"), 1) for number in range(1, MATCHES + 1))
    records = [await referee.play(plan) for plan in plans]
    return sum(effort.asked for record in records for effort in record.outcome.efforts)


def measure(program: str) -> None:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    bots = [subprocess.Popen([program], start_new_session=True, **pipes) for _ in range(2)]
    pool = PlayerPool(SETTINGS, {"bot": Launch("bot", (program,), None, {}, {})})
    sent: list[tuple[int, bytes]] = []

    def exchange(seat: int, line: bytes) -> bytes:
        bots[seat].stdin.write(line)
        return bots[seat].stdout.read(448)

    bare_loop(lambda *request: sent.append(request) or exchange(*request))
    layers = {
        "the pipes alone, from Python": lambda: len([exchange(*request) for request in sent]),
        "the engine, views and encoding alone": partial(bare_loop, None),
        "both, with no clock, faults or record": partial(bare_loop, exchange),
        "the referee": partial(trio.run, refereed, Referee(SETUP, pool)),
    }
    times: dict[str, list[float]] = {name: [] for name in layers}
    for _ in range(ROUNDS):
        for name, layer in layers.items():
            began = time.perf_counter()
            decisions = layer()
            times[name].append((time.perf_counter() - began) / decisions * 1e6)
    for name, each in times.items():
        print(f"{statistics.median(each):5.1f} µs  {name}")
    trio.run(pool.close)
    for bot in bots:
        bot.communicate()


if __name__ == "__main__":
    pin(1, prefer_idle=True)
    with workplace():
        measure(compiled("instant"))
