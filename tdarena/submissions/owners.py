"""Whose on the roster a hand-in is."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tdarena.submissions.file_names import version_of
from tdarena.submissions.hand_ins import Delivery
from tdarena.submissions.roster import Person, spellings, usual_id
from tdarena.support.spreadsheet import BadCell
from tdarena.support.text import plain

_MOST_WORDS = 12


class Owners:
    def __init__(self, people: list[Person], hand_ins: Sequence[Delivery]) -> None:
        self._people = people
        self._by_id = {key: person for person in people for key in person.ids}
        self._by_name = defaultdict[str, list[Person]](list)
        for person in people:
            for spelling in spellings(person.id) | spellings(person.real_name):
                self._by_name[spelling].append(person)
        moodles = [it for it in hand_ins if it.course and not it.course.has_students_id]
        #: A roster may hold Moodle's numbers, or ids that only look like them.
        self._has_moodles_numbers = not any(map(self._belies_its_number, moodles))

    def of(self, hand_in: Delivery) -> list[Person]:
        """Those who fit best: one, several or none."""
        return next(filter(None, self._fits(hand_in)), [])

    def _fits(self, hand_in: Delivery) -> Iterator[list[Person]]:
        label = hand_in.label
        if hand_in.course and (hand_in.course.has_students_id or self._has_moodles_numbers):
            yield self.with_ids(hand_in.course.number)
        elif hand_in.course:
            yield self._called(label)
        yield self.with_ids(label, hand_in.shown.rstrip("/"))
        yield self._with_names(label)
        if not hand_in.course:
            yield self.with_ids(stem := version_of(label).stem) or self._with_names(stem)
        # An id among other words, as in `hw3-s1234567`. Of a student's name, only a number is one.
        words = list(re.finditer(r"[^\W_]+", label))[:_MOST_WORDS]
        for length in range(len(words) - 1, 0, -1):
            spans = zip(words, words[length - 1 :], strict=False)
            parts = [label[first.start() : last.end()] for first, last in spans]
            yield self.with_ids(*(part for part in parts if _may_be_id(part, hand_in)))
        yield [person for person in self._people if plain(person.name) == plain(label)]

    def _belies_its_number(self, hand_in: Delivery) -> bool:
        """Whether its student's name fits another row than its number does."""
        numbered = self.with_ids(hand_in.course.number) if hand_in.course else []
        if not numbered or plain(hand_in.label) == "participant":
            return False
        if named := self._called(hand_in.label):
            return numbered[0] not in named
        words = _words(hand_in.label)
        if _may_be(numbered[0], words):
            return False
        return bool(numbered[0].real_name) or any(_may_be(it, words) for it in self._people)

    def _called(self, student: str) -> list[Person]:
        """By the real name, or else the public one."""
        forms = spellings(student)
        return self._with_names(student) or [
            it for it in self._people if spellings(it.name) & forms
        ]

    def with_ids(self, *texts: str) -> list[Person]:
        found: dict[Person, None] = {}
        for text in texts:
            try:
                found[self._by_id[usual_id(text)]] = None
            except (KeyError, BadCell):
                continue
        return list(found)

    def _with_names(self, name: str) -> list[Person]:
        forms = sorted(spellings(name))
        found = (person for form in forms for person in self._by_name.get(form, ()))
        return list(dict.fromkeys(found))


def _may_be_id(part: str, hand_in: Delivery) -> bool:
    return len(part) >= 3 and (not hand_in.course or any(map(str.isdigit, part)))


def _words(name: str) -> set[str]:
    return {form for word in name.split() for form in spellings(word)}


def _may_be(person: Person, words: set[str]) -> bool:
    return not words.isdisjoint(_words(f"{person.real_name} {person.name}"))
