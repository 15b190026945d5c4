"""One random match, played again in every way that could show a fault."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from random import Random

from msgspec.json import encode

from tdarena.games import FreeformGame, Rules
from tdarena.games.freeform import Examples
from tdarena.games.game import can_sample
from tdarena.games.registry import AnyGame
from tdarena.referee_program.game import RefereedGame
from tdarena.support.errors import GameError
from tdarena.testing.contract import (
    Broken,
    PlayedStep,
    check_event,
    check_position,
    check_sample,
    digest,
    expect,
    legal_moves,
    objections,
    play_step,
    random_step,
)
from tdarena.testing.encodings import EncodingCheck, digest_of_encoding
from tdarena.testing.sentences import check_sentences
from tdarena.testing.strange_moves import strange_moves

#: How many moves may be replayed, for each match, to try the moves that it did not make.
_DETOUR_BUDGET = 2000
#: Every sample has to make a move. Those taken after so many steps play to the end.
_PLAY_OUT_AT = (0, 3, 15, 63)


class Playout:
    """One random match, and every check that is made of it."""

    def __init__(self, game: type[AnyGame], rules: Rules, players: int, seed: int) -> None:
        self.game, self.rules, self.players, self.seed = game, rules, players, seed
        self.rng = Random(seed)
        self.steps: list[PlayedStep] = []
        #: For each position, the first and last included: its digest, and its legal moves.
        self.digests: list[bytes] = []
        self.options: list[dict[int, list[str]]] = []
        self.had_chance = False

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except Broken as fault:
            raise AssertionError(self._report(str(fault))) from fault.__cause__
        except GameError as error:
            raise AssertionError(self._report(str(error))) from None
        except (Exception, SystemExit) as error:
            fault_text = f"it raised {error!r}. Mend the line that the traceback above ends on."
            raise AssertionError(self._report(fault_text)) from error

    def _report(self, fault: str) -> str:
        name = self.game.__name__
        if issubclass(self.game, RefereedGame):
            sent = self.game.requests(self.rules, self.players, self.seed, self.steps)
            return f"{name}: {fault}\nTo get there, send it:\n    " + "\n    ".join(sent)
        steps = self.steps
        made = "game.decoded(moves)" if issubclass(self.game, FreeformGame) else "moves"
        shown = repr(steps) if len(steps) <= 500 else f"[..., {repr(steps[-20:])[1:]}"
        return (
            f"{name}: {fault}\nTo get there:\n"
            f"    game = {name}({self.rules!r}, {self.players}, seed={self.seed})\n"
            f"    for moves in {shown}:\n        game.play({made})"
        )

    def run(self, tried: set[str], encoding: EncodingCheck | None) -> None:
        rules_before = encode(self.rules)
        self._play(encoding)
        expect(encode(self.rules) == rules_before, "it changed its rules. Leave them as they are.")
        self.expect_same(
            self.replay(self.seed),
            "the same seed and moves gave another position, so it is not deterministic. Take all "
            "chance from the seed, keep nothing between matches, and change nothing in a picture.",
        )
        unwatched = self._reach(self.steps)
        unwatched.news.clear()
        expect(
            digest(unwatched, self.players) == self.last_digest,
            "the match went differently when nobody looked. Change nothing in view() or result().",
        )
        other_luck = self.replay(self.seed ^ self.rng.getrandbits(128))
        if self.game.has_chance:
            self.had_chance = first_difference(self.digests, other_luck) is not None
        else:
            self.expect_same(other_luck, "another seed changed the match. Set has_chance = True.")
        check_sentences(self.game, self.rules, self.players, self.seed, self.steps)
        self._try_other_moves(tried)

    def _play(self, encoding: EncodingCheck | None) -> None:
        game = self.game(self.rules, self.players, self.seed)
        is_set_up = all(hasattr(game, name) for name in ("news", "rules", "players"))
        expect(is_set_up, "call super().__init__(rules, players, seed) first.")
        news, announced, made = game.news, [], 0
        while True:
            options = check_position(game, self.rng, thorough=not made)
            if encoding:
                encoding.check_position(game, options)
            expect(game.news is news, "it replaced `news`. Add to it with announce().")
            announced += [(event, check_event(game, to, event)) for to, event in news]
            self.options.append(options)
            self.digests.append(digest(game, self.players))
            if not options:
                break
            expect(
                made < game.max_moves,
                "random play did not end in {:,} moves. Add a rule that ends every match, such as "
                "a limit on turns, or raise max_moves.",
                made,
            )
            if can_sample(self.game):
                seat = self.rng.choice(list(options))
                check_sample(game, seat, self.rng, play_out=len(self.steps) in _PLAY_OUT_AT)
            is_made = self._make(game, random_step(game, self.rng))
            expect(is_made, "it refused its own example. Judge each seat's move by itself.")
            made += len(options)
        self.last_digest = digest(game, self.players)
        for event, wire in announced:
            expect(encode(event) == wire, "{} changed after it was announced. Copy lists.", event)

    def _make(self, game: AnyGame, step: PlayedStep) -> bool:
        """Gives whether the game took the moves, as a freeform one need not."""
        self.steps.append(step)
        try:
            if objections(game, step):
                return False
        except GameError:
            raise
        except Exception as error:
            raise Broken(
                f"check() raised {error!r} on {step!r:.300}, as any bot could make it do. Raise "
                "IllegalMove for every move that play() cannot make."
            ) from error
        for seat, move in step.items():
            expect(isinstance(game.told(seat, move), str), "make told() return a string.")
        try:
            play_step(game, step)
        except Exception as error:
            allowed = "check() lets through" if isinstance(game, FreeformGame) else "legal() lists"
            raise Broken(
                f"play({step!r:.300}) raised {error!r}. Make it accept all that {allowed}."
            ) from error
        return True

    def _try_other_moves(self, tried: set[str]) -> None:
        """Go back for moves that were not made: concessions and new spellings first."""
        steps = self.steps
        tried.update(move for step in steps for move in step.values())
        made = sorted({move for step in steps for move in step.values()})
        detours = [
            (index, seat, move)
            for index, step in enumerate(steps)
            for seat, legal in self.options[index].items()
            for move in self._others(legal, made)
            if move != step[seat]
        ]
        self.rng.shuffle(detours)
        detours.sort(key=lambda each: (each[2] in tried, each[2] not in self.game.concessions))
        budget = _DETOUR_BUDGET
        for index, seat, move in detours:
            self.steps = steps[:index]
            game = self._reach(self.steps)
            legal_moves(game)
            if self._make(game, steps[index] | {seat: move}):
                check_position(game, self.rng, thorough=False)
            else:
                game.news.clear()
                self._make(game, steps[index])
                is_intact = digest(game, self.players) == self.digests[index + 1]
                expect(is_intact, "a move that it refused changed the match. Check, then play.")
            tried.add(move)
            if (budget := budget - index - 5) < 0:
                break
        self.steps, self.options = steps, []

    def _others(self, legal: list[str], made: list[str]) -> list[str]:
        others = self.rng.sample(legal, min(len(legal), 100))
        others += [move for move in legal[100:] if move in self.game.concessions]
        return others + (
            strange_moves(legal, made, self.rng) if isinstance(legal, Examples) else []
        )

    def _reach(self, steps: list[PlayedStep]) -> AnyGame:
        """The game after `steps`, asked no more than the arena always asks."""
        game = self.game(self.rules, self.players, self.seed)
        for step in steps:
            legal_moves(game)
            objections(game, step)
            play_step(game, step)
        return game

    def expect_same_encoding(self, theirs: bytes) -> None:
        """`theirs` is of the first position, in another process."""
        if digest_of_encoding(self._reach([])) != theirs:
            self.steps = []
            raise Broken(
                "actions() or encode_view() differs in another process, so a trained bot would "
                "play other moves. Sort sets before you use their order, and never use hash()."
            )

    def replay(self, seed: int) -> Iterator[bytes]:
        return replay(self.game, self.rules, self.players, seed, self.steps)

    def expect_same(self, digests: Iterable[bytes], otherwise: str) -> None:
        if (index := first_difference(self.digests, digests)) is not None:
            self.steps = self.steps[:index]
            raise Broken(otherwise)


def replay(
    kind: type[AnyGame], rules: Rules, players: int, seed: int, steps: list[PlayedStep]
) -> Iterator[bytes]:
    """The digest of each position, for as long as `steps` are legal."""
    game = kind(rules, players, seed)
    yield digest(game, players)
    for step in steps:
        legal = legal_moves(game)
        listed = [seat for seat in legal if not isinstance(legal[seat], Examples)]
        if list(legal) != list(step) or any(step[seat] not in legal[seat] for seat in listed):
            return
        if objections(game, step):
            return
        play_step(game, step)
        yield digest(game, players)


def first_difference(ours: list[bytes], theirs: Iterable[bytes]) -> int | None:
    others = iter(theirs)
    return next((index for index, digest in enumerate(ours) if digest != next(others, None)), None)
