"""The requests of `regress`, `bisect` and `tune`."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from msgspec import Meta

from tdarena.config.options import MOST_DEALS, GameOptions, MeasureOption, Option, Several, Spec
from tdarena.core.measure import Measure
from tdarena.formats.bisect import USUAL_LEAST_LOSS
from tdarena.formats.tune import FEWEST_DEALS
from tdarena.runner.options import RunOptions
from tdarena.stats.sprt import GAIN, Model, Question
from tdarena.support.errors import InputError

USUAL_TUNING_DEALS, MOST_TUNING_DEALS = 5000, 1_000_000
HISTORY = "results/history.jsonl"
HistoryFile = Annotated[Spec, Option("The record of past tests.", "FILE")]
_Deals = Annotated[int, Option("A budget of deals.", "N", Meta(ge=1, le=MOST_DEALS))]
_USUAL = Question()


@dataclass(kw_only=True)
class ExperimentRequest(MeasureOption, GameOptions, RunOptions):
    game: Annotated[str, Option(metavar="GAME")]
    max_minutes: Annotated[float | None, Option("A budget of time.", "N", Meta(gt=0))] = None


@dataclass
class RegressRequest(ExperimentRequest):
    candidate: Spec
    baseline: Spec
    _: KW_ONLY
    gain: Annotated[
        bool, Option(f'Ask "is it stronger?": --elo0 {GAIN.elo0:g} --elo1 {GAIN.elo1:g}.')
    ] = False
    elo0: Annotated[
        float | None, Option(f"A candidate this strong should fail.  [default: {_USUAL.elo0:g}]")
    ] = None
    elo1: Annotated[
        float | None, Option(f"A candidate this strong should pass.  [default: {_USUAL.elo1:g}]")
    ] = None
    model: Annotated[
        Model | None,
        Option("The kind of Elo that those are in.  [default: logistic; normalized by score]"),
    ] = None
    alpha: Annotated[float, Option("The chance of a pass at elo0.")] = _USUAL.alpha
    beta: Annotated[float, Option("The chance of a fail at elo1.")] = _USUAL.beta
    against: Annotated[Several, Option("Compare the two by how each plays this rival.", "BOT")] = ()
    skip_tested: Annotated[bool, Option("Repeat the verdict if nothing has changed.")] = False
    junit: Annotated[Spec | None, Option("Also write the verdict as JUnit XML.", "FILE")] = None
    markdown: Annotated[Spec | None, Option("Also write the verdict as Markdown.", "FILE")] = None
    history: HistoryFile = HISTORY
    max_faults: Annotated[int, Option("Allowed to the candidate.", "N", Meta(ge=0))] = 0
    max_deals: _Deals = 20_000

    def question(self, measure: Measure) -> Question:
        """Raises `InputError` unless a test by that measure can answer it."""
        if measure.is_by_score and self.model == "logistic":
            raise InputError(
                "--model logistic counts who finished ahead, but this test is by score. Leave it "
                "out to test in normalised Elo, or add --rate-by place."
            )
        model = self.model or ("normalized" if measure.is_by_score else "logistic")
        usual = GAIN if self.gain else _USUAL
        elo0 = usual.elo0 if self.elo0 is None else self.elo0
        elo1 = usual.elo1 if self.elo1 is None else self.elo1
        question = Question(elo0, elo1, self.alpha, self.beta, model)
        question.check()
        return question


@dataclass
class BisectRequest(ExperimentRequest):
    bot: Spec
    commits: str
    _: KW_ONLY
    least_loss: Annotated[
        float,
        Option("The smallest to seek. By score, in normalised Elo.", "ELO", Meta(ge=1, le=1000)),
    ] = USUAL_LEAST_LOSS
    against: Annotated[Several, Option("Compare commits by how each plays this rival.", "BOT")] = ()
    max_deals: _Deals = 50_000


@dataclass
class TuneRequest(ExperimentRequest):
    bot: Spec
    _: KW_ONLY
    param: Annotated[
        Several | Mapping[str, Any],
        Option(
            "A param to tune: of floats if an end has a decimal point, else of whole numbers. "
            "A UCI engine's option needs no range.",
            "NAME=LOW..HIGH",
        ),
    ]
    against: Annotated[Several, Option("Play these rivals, and not the bot itself.", "BOT")] = ()
    write: Annotated[bool, Option("If there is a gain, put the params in its bot.toml.")] = False
    max_deals: Annotated[
        int | None,
        Option(
            f"A budget of deals.  [default: {USUAL_TUNING_DEALS}, or none with --max-minutes]",
            "N",
            Meta(ge=2 * FEWEST_DEALS, le=MOST_TUNING_DEALS),
        ),
    ] = None
