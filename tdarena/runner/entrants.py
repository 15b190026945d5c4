"""Which entrant of the record each bot of a tournament file is.

The roster's id decides. Without one it is what the entry was handed in under, which for a course's
download has the student's number. A public name decides only in a run that knows nothing else.
"""

import hashlib
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from tdarena.config.tournament import Tournament
from tdarena.store.contest import JOINED, Entrant
from tdarena.store.contest_writer import writing_record
from tdarena.store.run import Run
from tdarena.submissions.roster import usual_id
from tdarena.submissions.submission import Submission
from tdarena.support.errors import InputError
from tdarena.support.text import listed, plain

T = TypeVar("T")
#: Begins the mark of a bot that is the organiser's own.
_OWN = "/"


class _Claim(NamedTuple):
    """What the file and its roster say of one entrant."""

    name: str
    roster_id: str
    #: Both are empty if it has handed in nothing.
    mark: str = ""
    path: str = ""


class RollCall(NamedTuple):
    #: By name, those that the tournament has, as the record is to have them.
    present: dict[str, Entrant]
    #: The record's entrants that are new or differ, be they present or not.
    changed: list[Entrant]
    #: The new names, by the old ones.
    renames: dict[str, str]


def roll_call(run: Run, tournament: Tournament) -> RollCall:
    """Nothing is written. Raises `InputError` if it cannot be told who somebody is."""
    claims, known = list(_claims(tournament)), {it.id: it for it in run.contest.entrants()}
    found = _recognise(run, claims, known.values())
    _refuse_inherited_files(claims, known.values())
    ids, present = {plain(id) for id in known}, {}
    for claim in claims:
        old = found.get(claim) or Entrant(_unused(claim.roster_id or claim.name, ids), claim.name)
        roster_id, mark = claim.roster_id or old.roster_id, claim.mark or old.mark
        present[claim.name] = replace(old, name=claim.name, roster_id=roster_id, mark=mark)
    claimed = {entrant.id for entrant in found.values()}
    absent = [entrant for entrant in known.values() if entrant.id not in claimed]
    everyone = [*present.values(), *_out_of_the_way(run, tournament, absent, present)]
    changed = [entrant for entrant in everyone if entrant != known.get(entrant.id)]
    names = ((known[it.id].name, it.name) for it in changed if it.id in known)
    return RollCall(present, changed, {old: new for old, new in names if old != new})


def enrol(run: Run, roll: RollCall) -> None:
    """Note who is new, and what is new of the others. No name may have changed."""
    assert not roll.renames
    if roll.changed:
        with writing_record(run.folder) as record:
            for entrant in roll.changed:
                record.save_entrant(entrant)


def renames_told(renames: Mapping[str, str]) -> str:
    return listed([f"{old} to {new}" for old, new in renames.items()], 20)


def _claims(tournament: Tournament) -> Iterator[_Claim]:
    ids = dict(tournament.roster_ids)
    for bot in tournament.entrants:
        if isinstance(bot, Submission):
            yield _Claim(bot.name, ids.pop(bot.name, ""), bot.mark, str(bot.path))
        else:
            yield _Claim(bot.name, ids.pop(bot.name, ""), _OWN * bot.is_trusted + plain(bot.name))
    yield from itertools.starmap(_Claim, ids.items())


def _recognise(run: Run, claims: list[_Claim], known: Iterable[Entrant]) -> dict[_Claim, Entrant]:
    paths = {entry.owner: entry.described.get("submitted_as") or "" for entry in run.entries}

    def if_unknown(key: Callable[[Entrant], str]) -> Callable[[Entrant], str]:
        return lambda entrant: "" if entrant.mark or entrant.roster_id else key(entrant)

    name = if_unknown(lambda entrant: plain(entrant.name))
    # From the surest down: what is compared of a claim, and of an entrant.
    ways: list[tuple[Callable[[_Claim], str], Callable[[Entrant], str]]] = [
        (lambda claim: usual_id(claim.roster_id), lambda entrant: usual_id(entrant.roster_id)),
        (lambda claim: claim.mark, lambda entrant: entrant.mark),
        (
            lambda claim: claim.mark and f"{claim.mark} {claim.name}",
            lambda it: f"{it.mark} {it.name}",
        ),
        (lambda claim: claim.path, if_unknown(lambda entrant: paths.get(entrant.name, ""))),
        (lambda claim: plain(claim.name), name),
        (lambda claim: claim.mark, name),
        (lambda claim: claim.mark.rpartition(" (")[0], name),
    ]
    found: dict[_Claim, Entrant] = {}
    free = {entrant.id: entrant for entrant in known if entrant.mark != JOINED}
    for of_claim, of_entrant in ways:
        entrants = _by_unique_key(free.values(), of_entrant)
        for key, claim in _by_unique_key(
            [it for it in claims if it not in found], of_claim
        ).items():
            # Two ids of the roster are two entrants, whatever else they share.
            ids = {usual_id(it.roster_id) for it in (claim, entrants.get(key, claim))} - {""}
            if key in entrants and len(ids) < 2:
                found[claim] = free.pop(entrants[key].id)
    return found


def _by_unique_key(items: Iterable[T], key_of: Callable[[T], str]) -> dict[str, T]:
    groups = defaultdict(list)
    for item in items:
        groups[key_of(item)].append(item)
    return {key: group[0] for key, group in groups.items() if key and len(group) == 1}


def _refuse_inherited_files(claims: list[_Claim], known: Iterable[Entrant]) -> None:
    """An entry that is called by a public name must not pass to another along with that name."""
    holders = {entrant.mark: entrant for entrant in known if entrant.roster_id}
    for claim in claims:
        holder = holders.get(claim.mark) if claim.roster_id else None
        is_by_name = claim.mark == plain(claim.name) != plain(claim.roster_id)
        if holder and is_by_name and usual_id(holder.roster_id) != usual_id(claim.roster_id):
            raise InputError(
                f"{claim.path} is called by a public name, which has passed from the id "
                f"{holder.roster_id} to {claim.roster_id}. Call it by its owner's id."
            )


def _out_of_the_way(
    run: Run, tournament: Tournament, absent: list[Entrant], present: dict[str, Entrant]
) -> Iterator[Entrant]:
    """The `absent`, with no name that another has now, and none that the roster did not give."""
    wanted = set(map(plain, present))
    taken = wanted | {plain(entrant.name) for entrant in absent}
    strangers = {entry.owner for entry in run.entries if entry.described.get("submitted_as")}
    for entrant in absent:
        name, mark = entrant.name, entrant.mark
        if mark == JOINED and plain(name) in wanted:
            raise InputError(f'An entrant has joined as "{name}". Give the other another name.')
        is_handed_in = mark != JOINED and mark[0] != _OWN if mark else name in strangers
        made_up = f"entrant-{hashlib.sha256(entrant.id.encode()).hexdigest()[:4]}"
        is_private = is_handed_in and not entrant.roster_id and not name.startswith(made_up)
        if tournament.roster_ids and is_private:
            name = _unused(made_up, taken)
        elif plain(name) in wanted:
            name = _unused(f"{name} (former)", taken)
        yield replace(entrant, name=name)


def _unused(word: str, taken: set[str]) -> str:
    """The word, with a number if need be. It is then taken too."""
    numbered = (f"{word} ({number})" for number in itertools.count(2))
    word = next(it for it in itertools.chain([word], numbered) if plain(it) not in taken)
    taken.add(plain(word))
    return word
