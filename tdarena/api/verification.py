"""`verify`."""

from itertools import islice
from pathlib import Path

from tdarena.api.keywords import checked
from tdarena.api.result_types import Verification
from tdarena.config.options import OwnGamesOption, Spec, as_list
from tdarena.contest.published import open_seasons
from tdarena.core.settings import seed_hash
from tdarena.ratings.notices import Notices
from tdarena.replays.verify import discrepancies
from tdarena.report import amendments, rulings
from tdarena.store.run import Run
from tdarena.support.text import counted

_MOST_DISCREPANCIES = 20


@checked
def verify(folder: Spec, *, game: OwnGamesOption = ()) -> Verification:
    """Play every record through the engine again. A discrepancy is a result, and no error."""
    with open_seasons(Path(folder), as_list(game)) as seasons:
        run = seasons[-1]
        found = (discrepancy for season in seasons for discrepancy in discrepancies(season))
        first, matches = list(islice(found, _MOST_DISCREPANCIES)), sum(map(Run.count, seasons))
        fields = {"verified": not first, "matches": matches, "discrepancies": first}
        if first:
            count = counted(len(first) + sum(1 for _ in found), "discrepancy", "discrepancies")
            text = "\n".join([*first, f"Not verified: {count}."])
            return Verification.told(fields | {"seed_hash": None, "seed": None}, text)
        stored, seed = counted(matches, "match"), run.settings.seed
        stored += f" in {run.seasons} seasons" * (run.seasons > 1)
        lines = [f"Verified {stored}: every deal, move and result follows from the seed."]
        if amended := [amendment for season in seasons for amendment in season.amendments()]:
            lines.append(amendments.listing(amended))
        if ruled := Notices.of([run]).rulings:
            lines.append(rulings.listing(ruled))
        end = "the league is closed" if run.settings.is_league else "the run is over"
        lines.append(f"Seed hash: {seed_hash(seed)}")
        lines.append(f"Seed: {seed if run.is_seed_public else f'secret until {end}'}")
        fields |= {"seed_hash": seed_hash(seed), "seed": seed if run.is_seed_public else None}
        warnings = []
        if not (run.is_finished or run.settings.is_league):
            warnings = [f"{run.folder} is not finished: it is to have {run.progress.planned:,}."]
        return Verification.told(fields, "\n".join(lines), warnings)
