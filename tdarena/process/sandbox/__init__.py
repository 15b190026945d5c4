"""Confining a bot or a build with bubblewrap."""

from tdarena.process.sandbox.bubblewrap import BOT_FOLDER, NOBODY, Sandbox
from tdarena.process.sandbox.opening import open_sandbox
from tdarena.process.sandbox.pythons import base_pythons
from tdarena.process.toolchains import CAPTURED

__all__ = ["BOT_FOLDER", "CAPTURED", "NOBODY", "Sandbox", "base_pythons", "open_sandbox"]
