"""The limits, the sandbox and the adjudication that a final inherits, where its file is silent."""

import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import asdict, replace

from tdarena.config.tournament import SandboxKeys, Surroundings
from tdarena.core.settings import Limits, Settings, is_confined
from tdarena.store import database
from tdarena.store.run import Run
from tdarena.support.errors import InputError
from tdarena.support.toml_keys import Place
from tdarena.support.toml_text import rule_pairs


class EarlierTerms(NamedTuple):
    settings: Settings
    sandbox: SandboxKeys


def terms_of(folder: Path) -> tuple[EarlierTerms | None, tuple[str, ...]]:
    """Those of the run that seeds a final, finished or not; or a warning, if it is not here."""
    if not (folder / database.FILE).is_file():
        return None, (
            f"The contest inherits its limits and sandbox from {folder.name}, which is not here, "
            "so those that its file leaves out are the defaults. Use that stage's file for them.",
        )
    with Run(folder) as run:
        return EarlierTerms(run.settings, Surroundings.of(run).sandbox), ()


def limits_after(earlier: Settings, own: Mapping[str, Any]) -> dict[str, Any]:
    return {key: it for key, it in asdict(earlier.limits).items() if it is not None} | dict(own)


def sandbox_after(earlier: SandboxKeys, own: Mapping[str, Any], place: Place) -> dict[str, Any]:
    for folder in earlier.read if "read" not in own else ():
        if not os.path.exists(folder):
            raise InputError(
                f"{place('seeding')}: the bots of that run were offered {folder}, which is gone. "
                "Put it back, or give [sandbox] read here."
            )
    return asdict(earlier) | dict(own)


def settings_after(settings: Settings, earlier: Settings, inherited: Collection[str]) -> Settings:
    """Confined if the earlier run was, and adjudicated as that was, if that can apply.

    A run without the sandbox hands that on to nobody.
    """
    if "isolation" in inherited and is_confined(earlier.isolation):
        kind = settings.isolation if is_confined(settings.isolation) else earlier.isolation
        settings = replace(settings, isolation=kind)
    applies = len(settings.teams) == 2 and settings.rate_by != "score"
    if "adjudicate" in inherited and applies and settings.game_name == earlier.game_name:
        settings = replace(settings, adjudicate=earlier.adjudicate)
    return settings


def unnamed(keys: Collection[str], limits: Collection[str]) -> tuple[str, ...]:
    """What is inherited by a file that has these top-level `keys`, and these under [limits]."""
    inheritable = "isolation", "adjudicate", *Limits.__struct_fields__
    return tuple(key for key in inheritable if key not in (*keys, *limits))


def other_rules(settings: Settings, earlier: Settings, own: Collection[str]) -> Iterator[str]:
    """A warning, if a rule goes back to its default. The game itself is never inherited."""
    rules = earlier.rules.items() if settings.game_name == earlier.game_name else ()
    if lost := {
        key: it for key, it in rules if key not in own and settings.rules.get(key, it) != it
    }:
        yield (
            f"The run that seeds this one had the rules {', '.join(rule_pairs(lost))}, and this "
            "one has the defaults. Name them under [rules] to choose."
        )
