"""The replays of a site, kept from one writing of it to the next."""

from collections.abc import Callable, Sequence

from tdarena.core.match import Setup, call_game
from tdarena.core.replay import Mismatch
from tdarena.replays.stored_game import blame_game, setup_of
from tdarena.report.site.frames import EncodedReplay, ReplayEncoder, find_viewer
from tdarena.report.site.privacy import Censor
from tdarena.store.reviews import CostlyMoves
from tdarena.store.run import Run
from tdarena.support.errors import InputError
from tdarena.support.text import command_line, counted

#: With no number given, replays end at whichever of these is reached first.
USUAL_REPLAYS = 500
_USUAL_MOVES = 30_000

Warn = Callable[[str], None]


class SiteReplays:
    def __init__(self, warn: Warn, *, is_bounded: bool) -> None:
        self._warn = warn
        self._is_bounded = is_bounded
        #: By the matches' numbers, in order.
        self.encoded: dict[int, EncodedReplay] = {}
        #: The game's script for drawing them, and its rules in short.
        self.viewer: bytes | None = None
        self.rules: Sequence[str] = ()

    def update(self, run: Run, chosen: list[int], censor: Censor) -> None:
        kept, self.encoded = self.encoded, {}
        if not chosen or not (setup := self._load_game(run)):
            return
        encoder = ReplayEncoder(setup, run.settings.seed, censor, has_viewer=bool(self.viewer))
        reviewed = CostlyMoves.to_publish(run)
        encoded, moves, damaged = {}, 0, []
        for number in chosen:
            if self._is_bounded and moves >= _USUAL_MOVES:
                break
            record = run.record(number)
            old, costly = kept.get(number), reviewed.of(record.outcome)
            if old and (old.outcome, old.costly) != (record.outcome, costly):
                old = None
            try:
                encoded[number] = old or encoder.encode(record, costly=costly)
                moves += encoded[number].moves
            except Mismatch as mismatch:
                blame_game(run, number, mismatch)
                damaged.append(f"match {number}: {mismatch}")
        if damaged:
            self._warn(
                f"{counted(len(damaged), 'damaged match')} got no replay "
                f"({damaged[0]}). To check them all: "
                f"{command_line('tdarena', 'verify', run.folder)}"
            )
        self.encoded = dict(sorted(encoded.items()))

    def _load_game(self, run: Run) -> Setup | None:
        try:
            setup = setup_of(run)
        except InputError as error:
            self._warn(f"The report has no replays. {error}")
            return None
        self.viewer = find_viewer(setup.game, run.settings)
        if setup.game.viewer and not self.viewer:
            self._warn(
                f"{setup.game.viewer} is not beside the game's file, so replays are shown as text."
            )
        self.rules = call_game(
            setup.game,
            lambda: "explaining its rules",
            lambda: list(setup.game.explain_rules(setup.rules, setup.players)),
        )
        return setup
