"""Finding copies among a contest's entrants, by how they play."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tdarena.arena.pool import PlayerPool
from tdarena.config.played import current_versions, tournament_as_played
from tdarena.config.strangers import with_entrants
from tdarena.config.tournament import Tournament
from tdarena.core.match import Setup
from tdarena.core.settings import Isolation, is_confined
from tdarena.games import Dice
from tdarena.layouts.kits import is_unchanged_kit
from tdarena.process.cores import usable_cores
from tdarena.runner.admission import Admission
from tdarena.runner.watcher import Watcher
from tdarena.stats.agreement import Pair, Reply, is_random, pairs_of
from tdarena.store.run import Run
from tdarena.support.errors import InputError
from tdarena.support.nurseries import plain_nursery
from tdarena.support.text import counted
from tdarena.versions.copies import scratch_folder
from tdarena.workbench.own_pool import pool_of
from tdarena.workbench.questions import Question, ask, questions_of

#: A position is put again with up to so many other seeds, to see whether dice decide it.
_REPEATS = 3
#: A bot that has not varied in so many positions is taken to have no dice.
_STEADY_AFTER = 60
#: A bot is given up once it has faulted this often, and in over half of its positions.
_MOST_FAULTS = 10


class Comparison(NamedTuple):
    #: Of all who were compared, the most alike first.
    pairs: list[Pair]
    compared: int
    positions: int
    #: Why, by the entrant's name.
    left_out: dict[str, str]


async def compare(
    folder: Path, positions: int, isolation: Isolation | None, watcher: Watcher
) -> Comparison:
    with scratch_folder() as scratch:
        with Run(folder) as run:
            owners = {entry.name: entry.owner for entry in current_versions(run)}
            tournament = _confined(tournament_as_played(run, owners), run.folder, isolation)
            questions = questions_of(run, Setup.of(tournament.settings), positions)
        if not questions:
            raise InputError(f"No position of {run.settings.game_name} was found to have a choice.")
        with Admission(tournament, scratch, Watcher()) as admission:
            versions = admission.read_field()
            kits = [it.name for it in versions if is_unchanged_kit(it.described.run, it.hashes)]
            left_out = dict.fromkeys(kits, "an unchanged starter kit")
            failures = await admission.admit([it for it in versions if it.name not in kits])
            for name, error in (admission.unplayable | failures).items():
                left_out[name] = f"it cannot play now: {error.in_full}"
            watcher.say(
                f"Asking {counted(len(admission.programs), 'entrant')} about "
                f"{counted(len(questions), 'position')}."
            )
            replies = await _ask_all(admission, questions)
    choices = [question.choices for question in questions]
    for name, own in replies.items():
        if len(own) < len(questions):
            left_out[name] = "it faults in most positions"
        elif is_random(own, choices):
            left_out[name] = "it moves at random, as a starter kit does"
        elif _sends_examples(own, questions):
            left_out[name] = "it sends the example of a move, as a starter kit does"
    field = {owners[name]: own for name, own in replies.items() if name not in left_out}
    house = set(tournament.settings.house)
    pairs = [pair for pair in pairs_of(field) if not house >= {pair.a, pair.b}]
    reasons = {owners[name]: why for name, why in sorted(left_out.items())}
    return Comparison(pairs, len(field), len(questions), reasons)


def _sends_examples(replies: Sequence[Reply], questions: Sequence[Question]) -> bool:
    """Whether most turns are freeform, and it makes no move of its own in any of them."""
    freeform = [pair for pair in zip(replies, questions, strict=True) if not pair[1].choices]
    return 2 * len(freeform) > len(questions) and all(
        reply.move is None or reply.move in map(question.spelled, question.legal)
        for reply, question in freeform
    )


def _confined(tournament: Tournament, folder: Path, chosen: Isolation | None) -> Tournament:
    """Unless the user has `chosen` otherwise, a bot's one process is asked every position."""
    settings = replace(tournament.settings, isolation=chosen or tournament.settings.isolation)
    tournament = replace(tournament, settings=settings, private=(*tournament.private, folder))
    tournament = with_entrants(tournament, tournament.entrants, chosen)
    kept: Isolation = "sandbox-reuse" if is_confined(tournament.settings.isolation) else "reuse"
    return replace(tournament, settings=replace(tournament.settings, isolation=chosen or kept))


async def _ask_all(admission: Admission, questions: Sequence[Question]) -> dict[str, list[Reply]]:
    waiting, replies = iter(list(admission.programs)), {}

    async def ask_in_turn() -> None:
        for name in waiting:
            async with pool_of(admission, [name], PlayerPool) as pool:
                replies[name] = await _ask_one(pool, name, questions)

    async with plain_nursery() as nursery:
        for _ in range(max(1, usable_cores() // admission.tournament.settings.limits.cores)):
            nursery.start_soon(ask_in_turn)
    return replies


async def _ask_one(pool: PlayerPool, name: str, questions: Sequence[Question]) -> list[Reply]:
    """Fewer replies than questions, if it was given up."""
    replies: list[Reply] = []
    faults, has_dice, dice = 0, False, Dice(0, "again", name)
    for question in questions:
        move, again = await ask(pool, name, question, question.seed), list[str]()
        faults += move is None
        if faults >= _MOST_FAULTS and 2 * faults > len(replies):
            break
        repeats = _REPEATS if has_dice else 1 if len(replies) < _STEADY_AFTER else 0
        for _ in range(repeats if move is not None else 0):
            if (other := await ask(pool, name, question, dice.below(1 << 128))) is None:
                break
            again.append(other)
            if other != move:
                has_dice = True
                break
        replies.append(Reply(move, tuple(again)))
    return replies
