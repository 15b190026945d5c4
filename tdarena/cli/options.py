"""A command's options, from the keywords of its function in `tdarena.api`."""

from __future__ import annotations

import functools
import pkgutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

import click

if TYPE_CHECKING:
    from tdarena.api.keywords import Keyword

Decorator = Callable[[Callable[..., None]], Callable[..., None]]
PATH = click.Path(path_type=Path, readable=False)
run_argument = click.argument("folder", type=PATH, metavar="RUN")
match_argument = click.argument("number", type=click.IntRange(min=1), metavar="MATCH")


class ApiCommand(click.Command):
    """It imports its functions only when it is used, so that the others need not wait for that."""

    def __init__(self, *arguments: Any, functions: Sequence[str], **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._functions = functions

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*self._options, *super().get_params(ctx)]

    @functools.cached_property
    def _options(self) -> list[click.Option]:
        from tdarena.api.keywords import options_of

        keywords: dict[str, Keyword] = {}
        for name in self._functions:
            for key, keyword in options_of(pkgutil.resolve_name(f"tdarena.api.{name}")).items():
                if keyword.is_flag:
                    keywords.setdefault(key, keyword)
        return list(map(_as_click_option, keywords.values()))


def command_of(*functions: str) -> Callable[[Callable[..., None]], click.Command]:
    """A command with the options of these functions, each named from `tdarena.api`."""
    return click.command(cls=ApiCommand, functions=functions)


def _as_click_option(keyword: Keyword) -> click.Option:
    from tdarena.config.options import flag

    parameter, option, kind = keyword
    settings: dict[str, Any] = {"help": option.help, "metavar": option.metavar}
    if kind is bool:
        settings["is_flag"] = True
    elif get_origin(kind) is Literal:
        settings["type"] = click.Choice(get_args(kind))
    elif kind in (int, float):
        settings["type"] = kind
    else:
        settings["multiple"] = Sequence[str] in get_args(kind)
    if parameter.default is parameter.empty:
        settings["required"] = True
    elif parameter.default not in (None, ()):
        settings |= {"default": parameter.default, "show_default": True}
    flags = filter(None, (flag(parameter.name), option.short_flag))
    return click.Option([parameter.name, *flags], **settings)


def format_option(*formats: str) -> Decorator:
    return click.option(
        "--format", type=click.Choice(formats), default=formats[0], show_default=True
    )


table_format = format_option("table", "markdown", "csv", "json")
versus = click.option("--versus", is_flag=True, help="Add the head-to-head table.")
