"""What a final takes from the run that seeds it: its order, its entrants, and the rulings."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tdarena.config.played import as_it_played
from tdarena.config.tournament import Surroundings
from tdarena.core.settings import Settings
from tdarena.ratings.naming import Naming, names_in
from tdarena.ratings.standings import Standings, standings_of
from tdarena.store.contest import ContestRecord, Ruling
from tdarena.store.run import Entry, Run
from tdarena.submissions.hand_ins import Delivery
from tdarena.submissions.listing import Intake
from tdarena.submissions.owners import Owners
from tdarena.submissions.roster import Person, spellings
from tdarena.submissions.submission import Submission
from tdarena.support.errors import InputError
from tdarena.support.text import listed
from tdarena.versions.bot import Bot


class Seeding(NamedTuple):
    entrants: list[Bot | Submission]
    warnings: list[str]
    #: Those of everyone in the earlier run.
    fingerprints: dict[str, str]
    #: The house bots among `entrants`, be it by this file or the earlier one.
    house: tuple[str, ...]
    #: The earlier run's.
    settings: Settings
    surroundings: Surroundings
    #: By their names here: each one's last disqualification, be it undone or not, and the ids of
    #: `entrants` on a roster.
    disqualifications: dict[str, Ruling]
    roster_ids: dict[str, str]


def seeded(
    named: list[Bot | Submission],
    folder: Path,
    top: int | None,
    house: Collection[str],
    intake: Intake | None,
) -> Seeding:
    """The `top` of `named`, in the earlier run's order. With none but house bots, of its own.

    If `intake` has a roster, only those on that come from the earlier run, under its names.
    """
    by_name = {entrant.name: entrant for entrant in named}
    takes_its_own = by_name.keys() <= set(house)
    people = intake.read_roster().people if intake else []
    with Run(folder) as earlier:
        stage = _Stage(earlier, None if takes_its_own else "entrant", people)
        held_to = stage.held_to(earlier.contest) if stage.had_entries_of(intake) else {}
    all_house = {name for name, it in stage.entries.items() if it.owner in stage.settings.house}
    all_house.update(house)
    qualified = [name for name, it in stage.entries.items() if it.status == "playing"]
    listed_here = {person.name for person in people} | all_house
    own = [name for name in qualified if takes_its_own and (name in listed_here or not people)]
    warnings = [f"{name} was disqualified in {folder}, and is left out." for name in stage.barred]
    for name in sorted(held_to.keys() & by_name.keys() - stage.barred.keys()):
        outcome = "the version that qualified plays" if name in qualified else "it is left out"
        warnings.append(f"{name} {held_to[name]} in {folder}, so {outcome}.")
        del by_name[name]
        own += [name] * (name in qualified)
    present = dict.fromkeys(name for name in (*by_name, *own) if name not in stage.barred)
    contenders = [name for name in stage.order if name not in all_house]
    warnings += [
        f"{name} placed in {folder}, but is not an entrant here, so the next moves up."
        for name in contenders[:top]
        if name not in present
    ]
    if takes_its_own and (unknown := [it.name for it in people if it.name not in stage.entries]):
        warnings.append(f"On the roster, but with no bot in {folder}: {listed(unknown, 20)}.")
    warnings += _doubts(stage.standings, folder)
    if top:
        chosen = [name for name in contenders if name in present][:top]
        chosen += [
            name for name in present if name in house or (name in all_house and name in by_name)
        ]
    else:
        chosen = [name for name in dict.fromkeys([*stage.order, *present]) if name in present]
    foreign = stage.surroundings.foreign(folder)
    for name in (name for name in chosen if name not in by_name):
        bot, has_changed = as_it_played(stage.entries[name], folder, foreign)
        by_name[name] = replace(bot, name=name) if isinstance(bot, Bot) else bot._replace(name=name)
        if has_changed:
            warnings.append(
                f"{name} has changed since {folder.name}, so the version that qualified plays. To "
                "play the bots as they are now, name them under [bots]."
            )
    ids = stage.roster_ids | {person.name: person.id for person in people}
    return Seeding(
        entrants=[by_name[name] for name in chosen],
        warnings=warnings,
        fingerprints={name: it.fingerprint for name, it in stage.entries.items() if it.fingerprint},
        house=tuple(name for name in chosen if name in all_house),
        settings=stage.settings,
        surroundings=stage.surroundings,
        disqualifications=stage.disqualifications,
        roster_ids={name: ids[name] for name in chosen if name in ids},
    )


class _Stage:
    """The earlier run, with each entrant under the name that it has in the final."""

    def __init__(self, run: Run, naming: Naming, people: Sequence[Person]) -> None:
        if not run.is_finished:
            cure = (
                "Run its file with --close first." if run.settings.is_league else "Finish it first."
            )
            raise InputError(f"{run.folder} is not finished, so its order may change. {cure}")
        self.settings, self.surroundings = run.settings, Surroundings.of(run)
        self.standings = standings_of([run], naming=naming)
        (rated_as,) = names_in([run], naming, [])
        ids = {it.name: it.roster_id for it in run.contest.entrants() if it.roster_id}
        owners = dict.fromkeys([*(it.owner for it in run.entries), *run.contest.held()])
        strangers = [name for name in owners if name in ids or name not in run.settings.house]
        self._names = _names_on_roster(strangers, ids, people, run.folder)

        def name_here(entry: Entry) -> str:
            name = rated_as.get(entry.name, entry.name)
            return self._name(entry.owner) + name.removeprefix(entry.owner)

        self.entries = {name_here(entry): entry for entry in run.entries}
        here = {rated_as.get(it.name, it.name): name for name, it in self.entries.items()}
        rows = sorted(self.standings.rows, key=lambda row: row.finish or math.inf)
        self.order = [here[row.name] for row in rows]
        names = run.contest.names()
        self.disqualifications = {
            self._name(names[ruling.entrant or ""]): ruling
            for ruling in run.contest.rulings()
            if ruling.kind == "disqualify"
        }
        self.barred = {name: it for name, it in self.disqualifications.items() if not it.undone}
        self.roster_ids = {self._name(name): id for name, id in ids.items()}

    def _name(self, entrant: str) -> str:
        return self._names.get(entrant, entrant)

    def had_entries_of(self, intake: Intake | None) -> bool:
        """Whether the final names the same hand-ins again, and not new ones of its own."""
        source = intake and (intake.source or intake.roster)
        return source is not None and source.resolve() in map(_real, self.surroundings.private)

    def held_to(self, record: ContestRecord) -> dict[str, str]:
        """Those whose latest hand-in is not the one that counts, each with the reason."""
        holds = record.holds()
        pinned = (
            entrant.name
            for entrant in record.entrants()
            if (pin := holds.ruling("pin", entrant.id))
            and record.current(entrant.id) == pin.version
        )
        names = record.names()
        refused = (
            names[id]
            for id, own in record.hand_ins_by_entrant().items()
            if own[-1].state == "refused" and record.current(id)
        )
        reasons = dict.fromkeys(refused, "had its last hand-in refused")
        reasons |= dict.fromkeys(pinned, "was pinned to a version")
        reasons |= dict.fromkeys(record.held(), "had its last hand-in held")
        return {self._name(name): reason for name, reason in reasons.items()}


def _names_on_roster(
    entrants: Sequence[str],
    ids: Mapping[str, str],
    people: Sequence[Person],
    folder: Path,
) -> dict[str, str]:
    """The name that the final's roster gives each. An id decides before a name does."""
    if not people:
        return {}
    owners, names = Owners(list(people), []), dict[str, str]()
    for name in entrants:
        if name in ids:
            # A roster whose ids are the earlier run's public names will do too.
            by_name = [it for it in people if spellings(it.id) & spellings(name)]
            fits = owners.with_ids(ids[name]) or by_name
        else:
            fits = owners.of(Delivery(name, name, {}, True))
        if len(fits) > 1:
            raise InputError(
                f"{name} of {folder} fits several rows of the roster. Give one its id."
            )
        if fits:
            names[name] = fits[0].name
    for name, count in Counter(names.values()).items():
        if count > 1:
            both = listed([old for old, new in names.items() if new == name])
            raise InputError(f"{name} on the roster fits {both} of {folder}. Give it one's id.")
    # Whoever has taken the name of one that is not on the roster takes nothing else of theirs.
    taken = {person.name for person in people}
    absent = (name for name in entrants if name not in names and name in taken)
    return names | {name: f"{name} (of {folder.name})" for name in absent}


def _real(path: str) -> Path:
    return Path(path).resolve()


def _doubts(standings: Standings, folder: Path) -> Iterator[str]:
    if standings.scale.is_against_own_rivals and not standings.has_bracket:
        yield (
            f"The scores in {folder} are against different rivals, and do not all compare. The "
            "seeds follow its standings, group by group."
        )
