"""Giving entrants other names throughout a store, so that no reader meets an old one."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from tdarena.core.records import MatchRecord, Outcome
from tdarena.core.settings import Settings
from tdarena.store import seasons
from tdarena.store.amendments import Amendment, seal_of_amendment
from tdarena.store.register import under_name
from tdarena.store.run import NOTE, OUTCOME, Entry, seal_of
from tdarena.store.writer import RunWriter

_SEATS_ANY = """
    EXISTS (SELECT 1 FROM json_each(bots) WHERE value IN (SELECT value FROM json_each(?)))
"""
_AT_ONCE = 1000


def rename(run: RunWriter, names: Mapping[str, str], stale_notes: Collection[str]) -> None:
    """`names` has each entrant's new name, by its old one. Call it in a transaction.

    What was sealed is sealed again, but an edit that showed before still shows.
    """
    execute = run.contest.database.execute
    rows = execute("SELECT number, facts_before FROM seasons").fetchall()
    past = {number: json.loads(facts) for number, facts in rows}
    latest = dict(execute("SELECT name, value FROM facts"))
    entries = [entry for facts in (*past.values(), latest) for entry in _entries(facts)]
    renaming = _Renaming(run, names, entries)
    for suffix in seasons.suffixes(run.contest):
        renaming.in_matches(f"matches{suffix}")
        renaming.in_superseded(f"superseded{suffix}")
        renaming.in_amendments(f"amendments{suffix}")
    renaming.in_rounds()
    for number, facts in past.items():
        text = json.dumps(facts | renaming.of_facts(facts))
        execute("UPDATE seasons SET facts_before = ? WHERE number = ?", (text, number))
    changed = renaming.of_facts(latest) | {"renamings": str(run.contest.renamings + 1)}
    for fact in changed.items():
        execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", fact)
    for name in stale_notes:
        execute("DELETE FROM facts WHERE name = ?", [NOTE + name])


def _entries(facts: Mapping[str, str]) -> list[Entry]:
    return msgspec.json.decode(facts["bots"], type=list[Entry])


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class _Renaming:
    def __init__(self, run: RunWriter, names: Mapping[str, str], entries: Sequence[Entry]) -> None:
        self._run, self._names, self._seed = run, names, run.settings.seed
        self._execute = run.contest.database.execute
        #: The new names of bots, which in a league are versions.
        self._bots = {it.name: self._entry(it).name for it in entries if it.owner in names}

    def _entry(self, entry: Entry) -> Entry:
        return under_name(entry, self._names.get(entry.owner, entry.owner))

    def _lineup(self, bots: Sequence[str]) -> tuple[str, ...]:
        return tuple(self._bots.get(bot, bot) for bot in bots)

    def _outcome(self, outcome: Outcome) -> Outcome:
        return replace(outcome, plan=replace(outcome.plan, bots=self._lineup(outcome.plan.bots)))

    def _anywhere_in(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._bots.get(key, key): self._anywhere_in(it) for key, it in value.items()}
        if isinstance(value, list):
            return list(map(self._anywhere_in, value))
        return self._bots.get(value, value) if isinstance(value, str) else value

    def _records(self, table: str) -> Iterator[tuple[MatchRecord, bytes]]:
        found = self._execute(f"SELECT number FROM {table} WHERE {_SEATS_ANY}", [self._old_bots])
        numbers = [number for (number,) in found]
        query = f"""
            SELECT {OUTCOME}, start, CAST(ifnull(packed, '') AS BLOB), seal
            FROM {table} LEFT JOIN transcripts USING (number)
            WHERE number IN (SELECT value FROM json_each(?))
        """
        for first in range(0, len(numbers), _AT_ONCE):
            rows = self._execute(query, [_json(numbers[first : first + _AT_ONCE])]).fetchall()
            for text, start, packed, seal in rows:
                outcome = msgspec.json.decode(text, type=Outcome)
                outcome = outcome if start is None else self._run.with_start(outcome, start)
                yield MatchRecord(outcome, packed), seal

    @property
    def _old_bots(self) -> str:
        return _json([*self._bots])

    def in_matches(self, table: str) -> None:
        for old, seal in self._records(table):
            new = replace(old, outcome=self._outcome(old.outcome))
            plan = new.outcome.plan
            # The space keeps the keys unique while two bots swap their names.
            bots = f" {_json(plan.bots)}"
            self._execute(f"UPDATE {table} SET bots = ? WHERE number = ?", (bots, plan.number))
            if seal == seal_of(old, self._seed):
                sealed = seal_of(new, self._seed), plan.number
                self._execute("UPDATE transcripts SET seal = ? WHERE number = ?", sealed)
        self._execute(f"UPDATE {table} SET bots = ltrim(bots) WHERE bots GLOB ' *'")

    def in_superseded(self, table: str) -> None:
        rows = self._execute(f"SELECT rowid, fingerprints, outcome FROM {table}").fetchall()
        for row, fingerprints, text in rows:
            outcome = self._outcome(msgspec.json.decode(text, type=Outcome))
            values = outcome.plan.bots, self._anywhere_in(json.loads(fingerprints)), outcome
            self._execute(
                f"UPDATE {table} SET bots = ?, fingerprints = ?, outcome = ? WHERE rowid = ?",
                (*map(_json, values), row),
            )

    def in_amendments(self, table: str) -> None:
        for number, text, seal in self._execute(f"SELECT * FROM {table}").fetchall():
            then = msgspec.json.decode(text, type=Amendment)
            old, new = list(map(self._outcome, then.old)), then.new and self._outcome(then.new)
            now = _json(replace(then, old=old, new=new))
            if seal == seal_of_amendment(number, text, self._seed):
                seal = seal_of_amendment(number, now, self._seed)
            query = f"UPDATE {table} SET amendment = ?, seal = ? WHERE number = ?"
            self._execute(query, (now, seal, number))

    def in_rounds(self) -> None:
        longest_first = "|".join(map(re.escape, sorted(self._bots, key=len, reverse=True)))
        named = re.compile(rf"(?<!\w)(?:{longest_first or '(?!)'})(?!\w)")
        for drawn in self._run.rounds():
            for table in drawn.tables:
                table.bots, table.order, table.advancing = map(
                    self._lineup, (table.bots, table.order, table.advancing)
                )
                table.tie_break = named.sub(lambda found: self._bots[found[0]], table.tie_break)
            drawn.byes, drawn.winner = self._lineup(drawn.byes), self._anywhere_in(drawn.winner)
            query = "UPDATE rounds SET drawn = ? WHERE number = ?"
            self._execute(query, (_json(drawn), drawn.number))

    def of_facts(self, facts: Mapping[str, str]) -> dict[str, str]:
        """The facts that may hold names, with the new ones."""
        settings, names = msgspec.json.decode(facts["settings"], type=Settings), self._names
        house, *apart = (
            tuple(sorted(names.get(name, name) for name in group))
            for group in (settings.house, *settings.apart)
        )
        options = dict(settings.options)
        if "challengers" in options:
            options["challengers"] = self._anywhere_in(options["challengers"])
        changed: dict[str, object] = {
            "settings": replace(settings, house=house, apart=tuple(apart), options=options),
            "bots": list(map(self._entry, _entries(facts))),
        }
        # A version's name ends in its number, so no other word in a league's notes is like it.
        for name in (name for name in facts if name.startswith(NOTE) and settings.is_league):
            changed[name] = self._anywhere_in(json.loads(facts[name]))
        return {name: _json(value) for name, value in changed.items()}
