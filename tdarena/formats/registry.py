"""Finding the planners, so that a new format is one file and no edit."""

import importlib
import pkgutil
from typing import Any

import msgspec

from tdarena import formats
from tdarena.core.settings import Settings
from tdarena.formats.planner import Options, Planner
from tdarena.support.errors import InputError

AnyPlanner = Planner[Any]


def all_planners() -> dict[str, type[AnyPlanner]]:
    """By format. Every module here is imported, so each leaves its heavy imports for later."""
    found = {}
    for module in pkgutil.iter_modules(formats.__path__, f"{formats.__name__}."):
        for member in vars(importlib.import_module(module.name)).values():
            if (
                isinstance(member, type)
                and issubclass(member, Planner)
                and "format" in vars(member)
            ):
                found[member.format] = member
    return found


def planner_of(settings: Settings) -> type[AnyPlanner]:
    if planner := all_planners().get(settings.format):
        return planner
    raise InputError(f'This tdarena has no format "{settings.format}". Upgrade it to open the run.')


def options_of(settings: Settings) -> Any:
    return msgspec.convert(settings.options, planner_of(settings).options_type)


def as_stored(options: Options) -> dict[str, Any]:
    """The options as they are in `Settings.options`."""
    return msgspec.json.decode(msgspec.json.encode(options), type=dict[str, Any])
