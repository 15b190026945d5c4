"""What a command prints as JSON, as values for a program."""

import inspect
import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, get_args, get_origin

import msgspec

from tdarena.games.moves import listed


class Fields(dict[str, Any]):
    """A JSON object whose fields are also attributes. A list of them makes a data frame.

    A subclass declares its fields. One that may be absent has a default for its attribute.
    """

    _types: ClassVar[dict[str, Any]] = {}
    _defaults: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls) -> None:
        declared = inspect.get_annotations(cls)
        defaults = {name: value for name, value in vars(cls).items() if name in declared}
        for name in defaults:
            delattr(cls, name)  # or it would hide the field
        for base in (base for base in cls.__bases__ if issubclass(base, Fields)):
            declared, defaults = base._types | declared, base._defaults | defaults
        cls._types, cls._defaults = declared, defaults

    @classmethod
    def of(cls, data: object) -> Self:
        """From anything that can be written as a JSON object."""
        fields: Self = _as_declared(msgspec.to_builtins(data, str_keys=True, enc_hook=listed), cls)
        return fields

    if not TYPE_CHECKING:  # so that a type checker knows only the declared fields

        def __getattr__(self, name):
            for fields in (self, self._defaults):
                if name in fields:
                    return fields[name]
            raise AttributeError(f"there is no field {name!r}, only {', '.join(self)}")

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self]


def _as_declared(value: Any, declared: Any) -> Any:
    """Each object in `value` becomes the `Fields` that is declared for it, or else a plain one."""
    if isinstance(value, float) and not math.isfinite(value):
        return None  # as in JSON
    if not isinstance(value, dict | list | tuple):
        return value
    inner = get_args(declared)
    if type(None) in inner:
        return _as_declared(value, inner[0])
    if not isinstance(value, dict):
        return [_as_declared(item, inner[0] if inner else None) for item in value]
    if get_origin(declared) is dict:
        return Fields({key: _as_declared(item, inner[1]) for key, item in value.items()})
    kind = declared if declared not in (None, Any) else Fields
    return kind({key: _as_declared(item, kind._types.get(key)) for key, item in value.items()})


class Conclusion(Fields):
    """The fields of a command's `--format json`. As a string it is the text that it prints."""

    _text: str = ""
    #: What the command would have warned of.
    warnings: Sequence[str] = ()

    @classmethod
    def told(cls, data: object, text: str, warnings: Sequence[str] = ()) -> Self:
        conclusion = cls.of(data)
        conclusion._text, conclusion.warnings = text, warnings
        return conclusion

    def __str__(self) -> str:
        return self._text
