"""A league's versions: their numbers, which of them play, and which are only evidence."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from tdarena.store.run import Entry, Run


class Register:
    def __init__(self, entries: Iterable[Entry], *, shows_all: bool, most_rated: int) -> None:
        self._shows_all = shows_all
        self._most_rated = most_rated
        #: By name, in the order in which they came.
        self._entries = {entry.name: entry for entry in entries}
        self._names: defaultdict[str, list[str]] = defaultdict(list)
        #: For each entrant that is in the league, the name of what it handed in last.
        self._handed_in: dict[str, str] = {}
        for entry in self._entries.values():
            entrant = entry.entrant or entry.name
            self._names[entrant].append(entry.name)
            if entry.status == "unplayable":
                self._handed_in[entrant] = entry.name
            elif entry.status == "playing" and entry.is_current:
                self._handed_in.setdefault(entrant, entry.name)

    @property
    def entrants(self) -> list[str]:
        return list(self._handed_in)

    def _own(self, entrant: str) -> list[Entry]:
        return [self._entries[name] for name in self._names[entrant]]

    def last_handed_in(self, entrant: str) -> Entry | None:
        return self._entries.get(self._handed_in.get(entrant, ""))

    def current(self, entrant: str) -> Entry | None:
        """The last version that it handed in and that could play."""
        return next((entry for entry in self._own(entrant) if entry.is_current), None)

    def version(self, entrant: str, fingerprint: str, described: dict[str, Any]) -> Entry:
        """The version that has this content, be it an old one or the next. Nothing is noted."""
        own = self._own(entrant)
        number = 1 + max((entry.version or 0 for entry in own), default=0)
        name = f"{entrant}.{number}"
        new = Entry(name, "playing", fingerprint, described | {"name": name}, "", entrant, number)
        return next((entry for entry in own if entry.fingerprint == fingerprint), new)

    def accept(self, version: Entry) -> None:
        if last := self.current(version.entrant or ""):
            self._entries[last.name] = replace(last, is_current=False)
        self._note(replace(version, reason="", is_current=True))

    def reject(self, version: Entry, reason: str) -> None:
        self._note(replace(version, reason=reason))

    def reject_unread(self, entrant: str, reason: str) -> Entry:
        """What cannot even be unpacked has no content to be known by, and so gets no number."""
        entry = Entry(f"{entrant} (last entry)", "unplayable", None, {}, reason, entrant)
        self._note(entry)
        return entry

    def withdraw(self, entrant: str) -> None:
        self._forget_unread(entrant)
        del self._handed_in[entrant]

    def _note(self, entry: Entry) -> None:
        entrant = entry.entrant or ""
        self._forget_unread(entrant)
        if entry.name not in self._entries:
            self._names[entrant].append(entry.name)
        self._entries[entry.name] = entry
        self._handed_in[entrant] = entry.name

    def _forget_unread(self, entrant: str) -> None:
        for entry in self._own(entrant):
            if entry.fingerprint is None:
                del self._entries[entry.name]
                self._names[entrant].remove(entry.name)

    def entries(self) -> list[Entry]:
        """Each with its status of today. Past the limit, the oldest retired ones are not rated."""
        good = [entry for entry in self._entries.values() if not entry.reason]
        by_claim = sorted(
            good,
            key=lambda entry: (self._is_present(entry) and entry.is_current, self._plays(entry)),
        )
        rated = {entry.name for entry in by_claim[-self._most_rated :]}
        return [self._with_status(entry, entry.name in rated) for entry in self._entries.values()]

    def _is_present(self, entry: Entry) -> bool:
        return entry.entrant in self._handed_in

    def _plays(self, entry: Entry) -> bool:
        return self._is_present(entry) and (entry.is_current or self._shows_all)

    def _with_status(self, entry: Entry, is_rated: bool) -> Entry:
        if entry.reason and self._handed_in.get(entry.entrant or "") == entry.name:
            return replace(entry, status="unplayable")
        if not is_rated:
            return replace(entry, status="withdrawn")
        return replace(entry, status="playing" if self._plays(entry) else "retired")


def new_versions(run: Run | None, fingerprints: Mapping[str, str]) -> list[str]:
    """The names that these entrants' contents would get, unless they are the current ones."""
    register = Register(run.entries if run else (), shows_all=True, most_rated=0)
    entries = (register.version(name, content, {}) for name, content in fingerprints.items())
    return [entry.name for entry in entries if not entry.is_current]


def playing(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.status == "playing"]
