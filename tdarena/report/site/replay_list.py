"""The page that lists the replays, and what its reader can filter them by."""

from collections import defaultdict
from collections.abc import Iterable

from tdarena.core.records import Outcome
from tdarena.report.publisher import File
from tdarena.report.site.entrants import Entrants
from tdarena.report.site.pages import Pages
from tdarena.support.text import one_line


def replay_list(pages: Pages, outcomes: Iterable[Outcome], entrants: Entrants) -> File:
    def keys(outcome: Outcome) -> dict[str, list[str]]:
        """For each filter, the choices that find this match. A league's bots go by entrant."""
        kinds = sorted({fault.kind for fault in outcome.faults})
        return {
            "bot": sorted({one_line(entrants.owner(bot)) for bot in outcome.plan.bots}),
            "ending": [one_line(outcome.ending)] if outcome.ending else [],
            "fault": ["any fault", *kinds] if kinds else ["no fault"],
        }

    choices = defaultdict(set)
    for outcome in outcomes:
        for name, values in keys(outcome).items():
            choices[name].update(values)
    return pages.page(
        "replays.html",
        "replays.html",
        filter_keys=keys,
        filter_choices={
            name: sorted(own, key=str.casefold) for name, own in choices.items() if own
        },
    )
