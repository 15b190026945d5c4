"""A bot as the user described it, before it is built."""

from typing import Any, Literal

from msgspec import Struct, structs, to_builtins

from tdarena.core.settings import ProtocolName
from tdarena.versions import patterns
from tdarena.versions.snapshot import Snapshot

BUILTIN = "builtin:"
_RARE = ("param_files", "alternatives", "packages", "import_path")


class Bot(Struct, frozen=True, kw_only=True):
    name: str
    #: Which files are its own: all in its `folder`, a lone `file`, or those its `command` names.
    kind: Literal["builtin", "folder", "file", "command"]
    #: For a built-in bot, just its name.
    run: tuple[str, ...]
    #: Where the user has it; empty for a built-in bot.
    folder: str = ""
    build: tuple[str, ...] = ()
    env: dict[str, str] = {}
    params: dict[str, Any] = {}
    protocol: ProtocolName = "json"
    #: Its own, in place of the run's, as for time odds.
    limits: dict[str, int | None] = {}
    #: What else it is made of. None if it has not said, so that its whole repository may matter.
    sources: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    #: The files that its params name, as they name them.
    param_files: tuple[str, ...] = ()
    #: Patterns for the files that other bots have in their place, such as other checkpoints.
    alternatives: tuple[str, ...] = ()
    #: The project's own packages, which it finds through an editable install, a link in
    #: node_modules or PYTHONPATH.
    packages: tuple[str, ...] = ()
    #: The folders that Python finds those in. A copy must look in its own first.
    import_path: tuple[str, ...] = ()
    #: With this it is a stored version, and plays from a copy. Without, it plays in `folder`.
    snapshot: Snapshot | None = None
    #: The commit that `snapshot` was taken from.
    commit: str | None = None
    #: Set for a submission, whose `folder` is already a copy of ours.
    submitted_as: str | None = None
    #: Where the user named it, for messages.
    place: str = ""

    @property
    def is_trusted(self) -> bool:
        """Whether it is the user's own, and not a stranger's."""
        return self.submitted_as is None

    @property
    def other_paths(self) -> tuple[str, ...]:
        """What it is made of besides its folder, its file or the files of its command."""
        return (*(self.sources or ()), *self.keep, *self.packages, *self.param_files)

    def leaves_out(self, name: str, *, is_folder: bool = False, is_own: bool = True) -> bool:
        """Whether a path from its folder is said to be no part of it. See `Patterns.fit`."""
        if patterns.fits(name, self.ignore, is_folder=is_folder, is_own=is_own):
            return True
        is_alternative = not is_folder and patterns.fits(name, self.alternatives)
        return is_alternative and name not in self.param_files

    def description(self) -> dict[str, Any]:
        """What a run's store says of it. Its files are listed beside the store."""
        described: dict[str, Any] = to_builtins(structs.replace(self, snapshot=None))
        del described["snapshot"]
        return {key: value for key, value in described.items() if value or key not in _RARE}
