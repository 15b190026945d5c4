"""Who has entered: the hand-ins and the repositories, under their public names."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import trio

from tdarena.submissions.file_names import version_of
from tdarena.submissions.hand_ins import Delivery, hand_ins, tidy
from tdarena.submissions.owners import Owners
from tdarena.submissions.repositories import Repository
from tdarena.submissions.roster import Person, Roster, read_roster
from tdarena.submissions.submission import Submission
from tdarena.support.blocking import run_blocking
from tdarena.support.nurseries import plain_nursery
from tdarena.support.problems import Problem
from tdarena.support.text import listed, plain

_FETCHES_AT_ONCE = 8
_MOST_NAMED = 100
_SEVERAL = "it has several hand-ins, and nothing says which plays."


class Listing(NamedTuple):
    #: In name order.
    submissions: list[Submission]
    #: Everyone on the roster, if there is one.
    people: list[Person]
    warnings: list[str]

    @property
    def absent(self) -> list[Person]:
        """Those on the roster who handed in nothing."""
        present = {submission.name for submission in self.submissions}
        return [person for person in self.people if person.name not in present]


class Intake(NamedTuple):
    """Where the entries come from. Its calls read all afresh, and may raise `InputError`."""

    #: A folder, or an archive of one.
    source: Path | None = None
    roster: Path | None = None
    deadline: datetime | None = None
    #: The names of the tournament file's own bots.
    taken: tuple[str, ...] = ()
    #: False in a league, which takes the latest commit and holds it by its own clock.
    goes_by_dates: bool = True

    @property
    def cut_off(self) -> datetime | None:
        """The time as of which a repository plays."""
        return self.deadline if self.goes_by_dates else None

    def fetch(self) -> list[str]:
        """Fetch the entries that are repositories, and give a warning for each that failed."""
        people = [person for person in self.read_roster().people if person.git]
        repositories = {person.name: Repository(person.git, self.cut_off) for person in people}
        for hand_in in hand_ins(self.source) if self.source and self.deadline else ():
            if clone := self.clone(hand_in):
                repositories[hand_in.shown] = clone
        problems = run_blocking(_fetch_all, repositories) if repositories else {}
        return [
            f"The repository of {name} could not be fetched ({problems[name]})."
            + (" The commit fetched before plays." if repository.choice().commit else "")
            for name, repository in repositories.items()
            if problems[name]
        ]

    def listing(self) -> Listing:
        """The entries as they lie now, and as last fetched. It unpacks nothing and runs nothing."""
        return _Lister(self).listing()

    def read_roster(self) -> Roster:
        return read_roster(self.roster, self.taken) if self.roster else Roster([], [])

    def clone(self, hand_in: Delivery) -> Repository | None:
        """With no deadline, a clone plays as its files are."""
        if self.source and self.deadline and hand_in.shown.endswith("/"):
            folder = self.source / hand_in.shown
            if os.path.lexists(folder / ".git"):
                return Repository(str(folder), self.cut_off, is_clone=True)
        return None


async def _fetch_all(repositories: dict[str, Repository]) -> dict[str, str | None]:
    """In threads that are left behind on Ctrl-C, since a server may never answer."""
    limiter, problems = trio.CapacityLimiter(_FETCHES_AT_ONCE), {}

    async def fetch(name: str) -> None:
        problems[name] = await trio.to_thread.run_sync(
            repositories[name].fetch, limiter=limiter, abandon_on_cancel=True
        )

    async with plain_nursery() as nursery:
        for name in repositories:
            nursery.start_soon(fetch, name)
    return problems


class _Lister:
    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self._people, self._warnings = intake.read_roster()
        self._by_date: list[str] = []
        self._files: list[str] = []

    def listing(self) -> Listing:
        intake = self._intake
        found = hand_ins(intake.source) if intake.source else []
        found = [hand_in for hand_in in found if not self._is_the_roster(hand_in)]
        named = self._by_roster(found) if intake.roster else self._by_own_names(found)
        submissions = sorted(named, key=lambda submission: submission.name)
        if self._by_date:
            self._warnings.append(
                "The deadline rests on commit dates, which an entrant can forge, for "
                f"{listed(self._by_date, _MOST_NAMED)}. Only a fetch before it is proof."
            )
        if intake.cut_off and self._files:
            self._warnings.append(
                "The deadline holds only for repositories. Files have no date to trust, so these "
                f"play as they are: {listed(self._files)}."
            )
        return Listing(submissions, self._people, self._warnings)

    def _is_the_roster(self, hand_in: Delivery) -> bool:
        source = self._intake.source
        return source is not None and source / hand_in.shown == self._intake.roster

    def _not_entered(self, why: str, found: list[Delivery], cure: str = "") -> None:
        if found:
            names = listed([hand_in.shown.rstrip("/") for hand_in in found], _MOST_NAMED)
            self._warnings.append(f"Not entered, as {why}: {names}.{cure}")

    def _by_own_names(self, found: list[Delivery]) -> Iterator[Submission]:
        entries = [hand_in for hand_in in found if hand_in.is_entry]
        holders = dict.fromkeys(map(plain, self._intake.taken), "a bot of the tournament file")
        namesakes = Counter(plain(entry.label) for entry in entries if entry.course)
        versions = defaultdict(list)
        for hand_in in entries:
            name = hand_in.label
            if hand_in.course and namesakes[plain(name)] > 1:
                name = f"{name} ({hand_in.course.number})"
            if holder := holders.get(plain(name)):
                name = name if hand_in.course else tidy(hand_in.shown.rstrip("/"))
                while plain(name) in holders:
                    name += " (submitted)"
                self._warnings.append(
                    f"{hand_in.shown.rstrip('/')} has the name of {holder}, so it plays as "
                    f'"{name}". If the two are one entrant\'s, remove one.'
                )
            elif not hand_in.course:
                versions[version_of(name).stem].append(name)
            holders[plain(name)] = hand_in.shown
            mark = _mark(hand_in) if hand_in.course else plain(name)
            yield self._submission(name, hand_in)._replace(mark=mark)
        self._warnings += [
            f"{listed(sorted(names), _MOST_NAMED)} look like versions of one entry, but each "
            f'plays. Remove the old ones, or give a roster with the id "{stem}".'
            for stem, names in versions.items()
            if len(names) > 1
        ]
        if any(entry.course and not entry.course.is_anonymous for entry in entries):
            self._warnings.append(
                "Entries play under their students' names, which a report would publish. Give a "
                "roster with public names."
            )
        others = [hand_in for hand_in in found if not hand_in.is_entry]
        self._not_entered("not folders, zips or programs", others)

    def _by_roster(self, found: list[Delivery]) -> Iterator[Submission]:
        owners, owned = Owners(self._people, found), defaultdict[str, list[Delivery]](list)
        strays, shared = [], []
        for hand_in in found:
            match owners.of(hand_in):
                case [person]:
                    owned[person.name].append(hand_in)
                case []:
                    strays.append(hand_in)
                case _:
                    shared.append(hand_in)
        self._not_entered("not on the roster", strays, " Add a row with the name or number as id.")
        self._not_entered("several on the roster fit", shared, " Use its number or name as one id.")
        for person in self._people:
            own = [hand_in for hand_in in owned[person.name] if hand_in.is_entry]
            if submission := self._of_person(
                person, own or ([] if person.git else owned[person.name][:1])
            ):
                yield submission._replace(mark=_mark(own[0]) if own else "")

    def _of_person(self, person: Person, own: list[Delivery]) -> Submission | None:
        if len(own) > 1 and (newest := _newest(own)):
            self._warnings.append(
                f"{person.name} handed in {listed([entry.shown for entry in own])}. {newest.shown} "
                "plays, as the highest version."
            )
            own = [newest]
        if len(own) + bool(person.git) > 1:
            shown = [hand_in.shown for hand_in in own] + ["a repository"] * bool(person.git)
            problem = Problem.of("hand-in", _SEVERAL, cure="Keep one.")
            self._warnings.append(f"{person.name} handed in {listed(shown)}. Keep one.")
            return self._submission(person.name, own[0])._replace(problem=problem)
        if person.git:
            repository = Repository(person.git, self._intake.cut_off)
            return self._from_git(person.name, repository, "its repository")
        return self._submission(person.name, own[0]) if own else None

    def _submission(self, name: str, hand_in: Delivery) -> Submission:
        source = self._intake.source
        assert source
        if clone := self._intake.clone(hand_in):
            return self._from_git(name, clone, hand_in.shown)
        self._files.append(name)
        if hand_in.course and hand_in.course.is_late:
            self._warnings.append(
                f"Canvas marks the entry of {name} as late. It plays all the same."
            )
        more = len(hand_in.picks) - 1
        origin = hand_in.shown + (f" and {more} more" if more else "")
        if source.is_dir() and (not hand_in.course or hand_in.shown.endswith("/")):
            return Submission(name, source / hand_in.shown, origin=origin)
        picks, is_from_canvas = hand_in.picks, hand_in.course and hand_in.course.upload
        uploads = tuple(picks.values()) if is_from_canvas else ()
        return Submission(name, source, tuple(picks.items()), origin, hand_in.problem, uploads)

    def _from_git(self, name: str, repository: Repository, shown: str) -> Submission:
        choice = repository.choice()
        if choice.rests_on_date:
            self._by_date.append(name)
        origin = f"{shown} at {repository.told(choice)}" if choice.commit else shown
        problem = Problem.of("hand-in", choice.problem) if choice.problem else None
        return Submission(
            name, repository.archive(choice), origin=origin, problem=problem, is_from_git=True
        )


def _mark(hand_in: Delivery) -> str:
    return plain(hand_in.label + (f" ({hand_in.course.number})" if hand_in.course else ""))


def _newest(own: list[Delivery]) -> Delivery | None:
    versions = [version_of(hand_in.label) for hand_in in own]
    is_ordered = all(version.number for version in versions) and len(set(versions)) == len(own)
    if is_ordered and len({version.stem for version in versions}) == 1:
        return own[versions.index(max(versions))]
    return None
