"""What a run notes of each version that plays in it, to tell on a resume whether it is the same."""

from msgspec import Struct


class RunNotes(Struct):
    #: A digest of its command, build, `env` and `params`.
    command: str
    hashes: dict[str, str]
    #: What else could matter, as the hash of a list in the run's files. None if that is unknown.
    beside: str | None = None
    #: What its build wrote.
    outputs: dict[str, str] = {}
    #: Files that changed while it played, as they were left.
    left: dict[str, str] = {}
    #: When it began to play. It is still set if the run was killed.
    began_ns: int | None = None
