"""The site of a run of `tune`: its result, and each param's course."""

from pathlib import Path

from tdarena.core.settings import RateBy
from tdarena.experiments.tuning import stored_tuning
from tdarena.report import tuning as told
from tdarena.report.publisher import publish_site
from tdarena.report.site.pages import Pages, common_files, static
from tdarena.store.run import Run


def write_tuning(run: Run, out: Path, rate_by: RateBy | None = None) -> Path:
    """Gives the path of the page."""
    tuning = stored_tuning(run, rate_by)
    # A bot that was given params in its spec has them in its name, and those are the old ones.
    bot = tuning.bot.partition(":")[0] if "=" in tuning.bot else tuning.bot
    best = ",".join(f"{name}={value}" for name, value in tuning.best.items())
    pages = Pages(site=f"Tuning {bot}", told=told)
    page = pages.page("index.html", "tuning.html", run=run, tuning=tuning, bot=bot, best=best)
    return publish_site(out, "report", [*common_files(), static("tuning.css"), page])
