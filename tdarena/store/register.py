"""A league's versions: their numbers, which of them play, and which are only evidence."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from tdarena.store.contest import ContestRecord, current_version
from tdarena.store.run import Entry


def version_name(entrant: str, number: int) -> str:
    return f"{entrant}.{number}"


def is_version_name(name: str, entrant: str) -> bool:
    stem, _, number = name.rpartition(".")
    return stem == entrant and number.isdecimal()


def version_with(
    entries: Iterable[Entry], entrant: str, fingerprint: str, described: dict[str, Any]
) -> Entry:
    """The entrant's version that has this content, be it an old one or the next."""
    own = [entry for entry in entries if entry.entrant == entrant]
    number = 1 + max((entry.version or 0 for entry in own), default=0)
    name = version_name(entrant, number)
    new = Entry(name, "playing", fingerprint, described | {"name": name}, "", entrant, number)
    return next((entry for entry in own if entry.fingerprint == fingerprint), new)


def new_versions(entries: Sequence[Entry], fingerprints: Mapping[str, str]) -> list[str]:
    """The names that these entrants' contents would get, unless they are the current ones."""
    versions = (version_with(entries, name, content, {}) for name, content in fingerprints.items())
    return [entry.name for entry in versions if not entry.is_current]


def unread(entrant: str, reason: str) -> Entry:
    """What cannot even be unpacked has no content to be known by, and so gets no number."""
    return Entry(f"{entrant} (last entry)", "unplayable", None, {}, reason, entrant)


def under_name(entry: Entry, name: str) -> Entry:
    """As it is once its entrant has that name."""
    own = name + entry.name.removeprefix(entry.owner)
    described = entry.described and entry.described | {"name": own}
    return replace(entry, name=own, entrant=entry.entrant and name, described=described)


def as_recorded(
    entries: Sequence[Entry], record: ContestRecord, *, shows_all: bool, most_rated: int
) -> list[Entry]:
    """Each with the status that the hand-ins and the rulings give it.

    Past `most_rated`, the oldest retired ones are not rated.
    """
    hand_ins, holds = record.hand_ins_by_entrant(), record.holds()
    present: set[str] = set()
    # Each holds entrants' names, with a version's number or a fingerprint.
    current, accepted, broken = (set[tuple[str, object]]() for _ in range(3))
    for entrant in record.entrants():
        name, own = entrant.name, hand_ins[entrant.id]
        current.add((name, current_version(own, holds.ruling("pin", entrant.id))))
        accepted.update((name, it.version) for it in own if it.state == "accepted")
        if not entrant.has_withdrawn:
            present.add(name)
            judged = [it for it in own if it.state in ("accepted", "refused")]
            broken.update((name, it.fingerprint) for it in judged[-1:] if it.state == "refused")

    def with_status(entry: Entry) -> Entry:
        if (entry.entrant, entry.version) in accepted:
            is_current = (entry.entrant, entry.version) in current
            plays = entry.entrant in present and (is_current or shows_all)
            return replace(entry, status="playing" if plays else "retired", is_current=is_current)
        is_broken = entry.reason and (entry.entrant, entry.fingerprint or "") in broken
        return replace(entry, status="unplayable" if is_broken else "withdrawn", is_current=False)

    listed = [it for it in map(with_status, entries) if it.fingerprint or it.status == "unplayable"]
    by_claim = sorted(
        (entry for entry in listed if entry.is_rated),
        key=lambda entry: (
            entry.status == "playing",
            entry.status == "playing" and entry.is_current,
        ),
    )
    unrated = {entry.name for entry in by_claim[:-most_rated]}
    return [replace(it, status="withdrawn") if it.name in unrated else it for it in listed]
