"""Trying a UCI engine before it plays, to see that its params do what they say.

UCI has an engine pass over in silence whatever it does not know. One that ignores `nodes` would
give results that look sound and mean nothing. It is refused only on evidence, so one that reports
no count, or that fails in some other way, is left to its matches.
"""

import re
from typing import cast

from tdarena.arena.faults import BotFault, BrokenProtocol
from tdarena.arena.pool import PlayerPool
from tdarena.arena.process import BotProcess
from tdarena.arena.waiting import TimeLimit
from tdarena.core.settings import Settings
from tdarena.process.launch import Launch
from tdarena.process.sandbox import Sandbox
from tdarena.protocols.codec import Codec, Reply
from tdarena.protocols.lines import ProtocolError
from tdarena.protocols.uci import Uci
from tdarena.protocols.uci_options import EngineOptions
from tdarena.support.nurseries import background

#: In no book or table of endings, and with no move that is plainly the best.
_POSITION = "2r3k1/1p2bpp1/p2p1n1p/4p3/1P2P3/P1NP3P/3B1PP1/2R3K1 w - - 0 25"
_FEW_NODES = 250
#: An engine may report only the iterations that it completed. Each has under this many times the
#: nodes of the last.
_MOST_GROWTH = 64
#: An engine may look at its limit only now and then, but never as seldom as this.
_MOST_OVERRUN = 200_000
_CURE = "Give it depth in place of nodes, or let it play to the clock."
_NODES = re.compile(rb"^[ \t]*info[ \t]+(?!string\b)[^\n]*?\bnodes[ \t]+(\d{1,18})", re.M)


class _CountingUci(Uci):
    """Asks for searches apart from any match, and reads only how many nodes they took."""

    #: The nodes of the latest search. It has `searched` 0 if it reported no count.
    searched = asked = 0

    def search(self, nodes: int) -> bytes:
        self.request_name, self._awaited = "", b"bestmove"
        self.searched, self.asked = 0, nodes
        return f"ucinewgame\nposition fen {_POSITION}\ngo nodes {nodes}\n".encode()

    def receive(self, data: bytes) -> Reply | None:
        if not self.asked:
            return super().receive(data)
        words = self.lines.feed(data, self._awaited, self._parse)
        if self.searched > 4 * self.asked + _MOST_OVERRUN:
            detail = f"ignores nodes: told {self.asked:,}, it searched over {_MOST_OVERRUN:,}"
            raise ProtocolError("crash", detail, _CURE)
        if words and words[1:2] in (["(none)"], ["0000"]):
            cure = "Raise nodes, or give it depth in its place."
            raise ProtocolError("crash", f"has no move after nodes = {self.asked:,}", cure)
        return None if words is None else Reply()

    def _hear(self, chatter: bytes) -> None:
        super()._hear(chatter)
        self.searched = max([self.searched, *map(int, _NODES.findall(chatter))])


class _TrialPool(PlayerPool):
    def codec_of(self, launch: Launch) -> type[Codec]:
        return _CountingUci


async def try_engine(
    settings: Settings, launch: Launch, sandbox: Sandbox | None
) -> EngineOptions | None:
    """Gives its options, or None if it did not start. Raises `BrokenProtocol` to refuse it."""
    pool = _TrialPool(settings, {launch.name: launch}, sandbox)
    try:
        async with background() as nursery:
            nursery.start_soon(pool.watch)
            try:
                bot = await pool.start(launch, launch.params, (0, 0))
            except BrokenProtocol:
                raise
            except BotFault:
                return None
            if nodes := launch.params.get("nodes"):
                bot.resume()
                await _check_nodes(pool, bot, nodes)
            return cast(Uci, bot.codec).options
    finally:
        pool.kill_all()


async def _check_nodes(pool: PlayerPool, bot: BotProcess, own: int) -> None:
    codec, limit = cast(_CountingUci, bot.codec), TimeLimit.for_start(bot.limits)
    few = min(own, _FEW_NODES)

    async def search(nodes: int) -> int:
        bot.request(codec.search(nodes))
        await pool.await_reply(bot, limit)
        return codec.searched

    try:
        first = await search(few)
        if first and (few < _FEW_NODES or abs(first - few) > few // 10):
            more = _MOST_GROWTH * max(first, few)
            if 0 < (second := await search(more)) < 2 * first:
                counts = f"it searched {first:,} and {second:,}"
                raise _refusal(f"ignores nodes: told {few:,} and then {more:,}, {counts}")
        await search(few)  # Glaurung stops too early to have a move, but only after a first search
    except BrokenProtocol:
        raise
    except BotFault as fault:
        if fault.kind == "timeout" and codec.asked == few:
            detail = f"ignores nodes: told {few:,}, it gave no move within {limit.named}"
            raise _refusal(detail) from None


def _refusal(detail: str) -> BrokenProtocol:
    return BrokenProtocol("crash", detail, _CURE)
