"""Confining a bot or a build with bubblewrap."""

from tdarena.process.sandbox.bubblewrap import (
    BOT_FOLDER,
    CAPTURED,
    NOBODY,
    Sandbox,
    base_pythons,
    open_sandbox,
)

__all__ = ["BOT_FOLDER", "CAPTURED", "NOBODY", "Sandbox", "base_pythons", "open_sandbox"]
