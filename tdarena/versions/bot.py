"""A bot as the user described it, before it is built."""

from typing import Any, Literal

from msgspec import Struct, structs, to_builtins

from tdarena.core.settings import ProtocolName
from tdarena.versions.snapshot import Snapshot

BUILTIN = "builtin:"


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
    limits: dict[str, int] = {}
    #: What else it is made of. None if it has not said, so that its whole repository may matter.
    sources: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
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

    def description(self) -> dict[str, Any]:
        """What a run's store says of it. Its files are listed beside the store."""
        described: dict[str, Any] = to_builtins(structs.replace(self, snapshot=None))
        del described["snapshot"]
        return described
