"""What reports have shown of a run's deals. It is noted beside the store, which they only read."""

from collections.abc import Iterable

import msgspec

from tdarena.core.settings import seed_hash
from tdarena.store.run import Run
from tdarena.support.files import locked, replacing

FILE = "shown.json"


class Shown(msgspec.Struct, frozen=True):
    #: Of the run that it is about, since a folder may be used again for another.
    seed_hash: str
    #: From the seed, every deal follows.
    seed: bool = False
    deals: frozenset[int] = frozenset()

    def has(self, deal: int) -> bool:
        return self.seed or deal in self.deals


def read_shown(run: Run) -> Shown:
    nothing = Shown(seed_hash(run.settings.seed))
    try:
        noted = msgspec.json.decode((run.folder / FILE).read_bytes(), type=Shown)
    except FileNotFoundError:
        return nothing
    except (OSError, ValueError):
        return Shown(nothing.seed_hash, seed=True)  # something was shown: it may be anything
    return noted if noted.seed_hash == nothing.seed_hash else nothing


def note_shown(run: Run, deals: Iterable[int], *, seed: bool) -> None:
    """Add to what is noted. Raises `OSError`."""
    if not (deals := frozenset(deals)) and not seed:
        return
    with locked(run.folder / f"{FILE}.lock"):
        before = read_shown(run)
        now = Shown(before.seed_hash, before.seed or seed, before.deals | deals)
        if now != before:
            with replacing(run.folder / FILE, sole_writer=True) as partial:
                partial.write_bytes(msgspec.json.encode(now, order="deterministic"))
