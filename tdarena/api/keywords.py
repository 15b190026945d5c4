"""Giving a function its keywords, and checking what they are given."""

import functools
import inspect
import operator
import os
from collections.abc import Callable, Sequence
from datetime import datetime
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, ParamSpec, TypeVar, Union, get_args, get_origin

from msgspec import defstruct, structs

from tdarena.config.options import Option, Spec, flag
from tdarena.support.errors import InputError, MachineError, suggest
from tdarena.support.toml_keys import fill

Arguments = ParamSpec("Arguments")
Request = TypeVar("Request")
Result = TypeVar("Result")


class Keyword(NamedTuple):
    parameter: inspect.Parameter
    option: Option
    plain_type: Any

    @property
    def is_flag(self) -> bool:
        return self.parameter.kind == self.parameter.KEYWORD_ONLY and not self.option.is_python_only

    @property
    def checked_type(self) -> Any:
        within = self.option.within
        return Annotated[self.plain_type, within] if within else self.plain_type


def options_of(function: Callable[..., object]) -> dict[str, Keyword]:
    """The parameters that are annotated with an `Option`."""
    found = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if get_origin(parameter.annotation) is Annotated:
            annotation, option = get_args(parameter.annotation)
            found[name] = Keyword(parameter, option, _plain_type(annotation))
    return found


def checked(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A function whose every failure is an `ArenaError`. None stands for a keyword's default."""

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Result:
        signature = inspect.signature(function)
        for name in keywords.keys() - signature.parameters.keys():
            cure = suggest(name, signature.parameters)
            raise InputError(f'"{name}" is not an option here. {cure}')
        given = {name: value for name, value in keywords.items() if value is not None}
        try:
            bound = signature.bind(*arguments, **given)
        except TypeError as error:
            raise InputError(f"{function.__name__}: {error}.") from None
        bound.arguments.update(_checked_values(options_of(function), bound.arguments))
        try:
            return function(*bound.args, **bound.kwargs)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise MachineError.of(error) from error

    return call


def takes(
    request: Callable[Arguments, Request],
) -> Callable[[Callable[[Request], Result]], Callable[Arguments, Result]]:
    """Make a function of a request into a `checked` function of the request's fields."""

    def decorate(carry_out: Callable[[Request], Result]) -> Callable[Arguments, Result]:
        @functools.wraps(carry_out)
        def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            return carry_out(request(*arguments, **keywords))

        result = inspect.signature(carry_out).return_annotation
        vars(call)["__signature__"] = inspect.Signature(_fields(request), return_annotation=result)
        return checked(call)

    return decorate


def _plain_type(annotation: Any) -> Any:
    """The type of a value that is given, once its paths and times are text."""
    as_text = {os.PathLike[str]: str, datetime: str, Sequence[Spec]: Sequence[str]}
    members = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else [annotation]
    kinds = (as_text.get(kind, kind) for kind in members if kind is not NoneType)
    return functools.reduce(operator.or_, kinds)


def _fields(request: Any) -> list[inspect.Parameter]:
    """The required ones, then the request's own, then those that it shares."""
    parameters = inspect.signature(request).parameters
    names = (name for kind in request.__mro__ for name in inspect.get_annotations(kind))
    fields = [parameters[name] for name in dict.fromkeys(names) if name in parameters]
    return sorted(fields, key=lambda field: (field.kind, field.default is not field.empty))


def _checked_values(options: dict[str, Keyword], given: dict[str, Any]) -> dict[str, Any]:
    values = {name: _as_text(value) for name, value in given.items() if name in options}
    kind = defstruct("Given", [(name, options[name].checked_type) for name in values])
    return structs.asdict(fill(kind, values, flag))


def _as_text(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_as_text, value))
    if isinstance(value, datetime):
        return value.isoformat()
    return os.fspath(value) if isinstance(value, os.PathLike) else value
