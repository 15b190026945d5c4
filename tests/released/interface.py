"""Prints as JSON what programs may rely on in the tdarena that this Python imports."""

import importlib
import inspect
import json

import click

from tdarena.cli import cli

_GAMES = ("games.pai_sho", "games.tiger", "games.tiger_dragon")
#: The built-in games' other methods are their own affair.
_ONLY_FIELDS = tuple(f"tdarena.{name}." for name in _GAMES)


def _parameters(function):
    return [
        [it.name, it.kind.name, None if it.default is it.empty else repr(it.default)]
        for it in inspect.signature(function).parameters.values()
    ]


def _members(path, value):
    yield path, _parameters(value) if inspect.isfunction(value) else None
    if not inspect.isclass(value) or issubclass(value, Exception):
        return
    if hasattr(value, "__struct_fields__") or "__init__" in vars(value):
        yield f"{path}()", _parameters(value)
    if not path.startswith(_ONLY_FIELDS):
        for name in (name for name in dir(value) if not name.startswith("_")):
            member = getattr(value, name)
            is_ours = inspect.isfunction(member) or inspect.ismethod(member)
            yield f"{path}.{name}", _parameters(member) if is_ours else None


def python_names():
    """Each public name, with the name, kind and default of its parameters if it has any."""
    found = {}
    for short in ("games", *_GAMES, "sdk", "testing"):
        module = importlib.import_module(f"tdarena.{short}")
        for name in module.__all__:
            found.update(_members(f"{module.__name__}.{name}", getattr(module, name)))
    return found


def command_words():
    """Every command, flag and choice, as it is typed."""
    for name, command in cli.commands.items():
        yield name
        for option in (it for it in command.params if isinstance(it, click.Option)):
            values = getattr(option.type, "choices", ["" if option.is_flag else "VALUE"])
            yield from (f"{name} {flag} {it}".strip() for flag in option.opts for it in values)


if __name__ == "__main__":
    print(json.dumps({"python": python_names(), "commands": list(command_words())}))
