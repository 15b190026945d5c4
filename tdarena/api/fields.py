"""What a command prints as JSON, as values for a program."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, Self


class Fields(dict[str, Any]):
    """A JSON object whose fields are also attributes. A list of them makes a data frame."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"there is no field {name!r}, only {', '.join(self)}") from None

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self]


def fields_of(text: str | bytes) -> Any:
    return json.loads(text, object_pairs_hook=Fields)


class Conclusion(Fields):
    """The fields of a command's `--format json`. As a string it is the text that it prints."""

    _text = ""
    #: What the command would have warned of.
    warnings: Sequence[str] = ()

    @classmethod
    def of(cls, as_json: str | bytes, as_text: str, warnings: Sequence[str] = ()) -> Self:
        conclusion = cls(fields_of(as_json))
        conclusion._text, conclusion.warnings = as_text, warnings
        return conclusion

    def __str__(self) -> str:
        return self._text
