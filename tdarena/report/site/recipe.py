"""The settings of a run, in the form in which they play it again."""

from typing import Any

import msgspec

from tdarena.core.adjudication import as_flags, as_table
from tdarena.core.settings import Settings
from tdarena.formats.bisect import USUAL_LEAST_LOSS
from tdarena.formats.registry import options_of
from tdarena.formats.sprt import SprtOptions
from tdarena.games.registry import source_of
from tdarena.stats.sprt import GAIN, Question
from tdarena.store.run import Run
from tdarena.support.text import command_line
from tdarena.support.toml_text import document, rule_pairs

#: Where the reader fills in a bot, since how each is started is not published.
_BLANK = "PATH"


def recipe(run: Run, *, shows_seed: bool) -> str:
    """A tournament file or, for a run that no file can describe, a command."""
    settings = run.settings
    keys = {
        "game": source_of(settings.game).published(),
        "players": settings.players,
        "seed": settings.seed if shows_seed else None,
        "book": settings.book and settings.book.name,
        "book_plies": settings.book and settings.book.plies,
        "opening": settings.opening,
        "isolation": settings.isolation,
        "rate_by": settings.overriding_measure,
    }
    limits = msgspec.structs.asdict(settings.limits)
    if start := _start_of_command(settings):
        return _command(start, keys | limits | as_flags(settings.adjudicate), settings.rules)
    keys |= {
        "format": settings.format,
        "deals": settings.deals,
        **settings.options,
        "house": list(settings.house) or None,
        "apart": list(map(list, settings.apart)) or None,
    }
    tables = {"rules": settings.rules, "limits": limits}
    tables |= {"adjudicate": as_table(settings.adjudicate), "bots": _bots(run)}
    return document(keys, tables)


def _bots(run: Run) -> dict[str, Any]:
    playing = (entry for entry in run.entries if entry.status == "playing")
    limits = {entry.owner: entry.described.get("limits") for entry in playing}
    return {name: {"run": _BLANK, "limits": own} if own else _BLANK for name, own in limits.items()}


def _start_of_command(settings: Settings) -> list[str]:
    """The command with blanks for the bots, and then each of its own options with its value."""
    options, budget = options_of(settings), f"--max-deals {settings.deals}"
    match settings.kind:
        case "regress":
            return [*_regress(options), budget]
        case "bisect":
            flags = ["--against RIVAL"] * len(options.against)
            if options.least_loss != USUAL_LEAST_LOSS:
                flags.append(f"--least-loss {options.least_loss:g}")
            return [f"tdarena bisect BOT {options.span}", *flags, budget]
        case "self-play":
            return ["tdarena match GAME BOT", f"--deals {settings.deals}"]
        case "play":
            return ["tdarena play GAME BOT", f"--seat {options.seat}"]
    return []


def _regress(options: SprtOptions) -> list[str]:
    start, question = "tdarena regress CANDIDATE BASELINE", options.question
    if question is None:
        unknown = "# This run does not record its question. Add any --gain, --elo0 or the like."
        return [f"{unknown}\n{start}"]
    usual = GAIN if (question.elo0, question.elo1) == (GAIN.elo0, GAIN.elo1) else Question()
    flags = ["--gain"] if usual == GAIN else []
    flags += [
        f"--{key} {value:.15g}"
        for key, value in msgspec.structs.asdict(question).items()
        if key != "model" and value != getattr(usual, key)
    ]
    flags += [f"--model {question.model}"] if question.model != usual.model else []
    flags += [f"--max-faults {options.max_faults}"] if options.max_faults else []
    return [start, *flags, *["--against RIVAL"] * len(options.against)]


def _command(start: list[str], options: dict[str, Any], rules: dict[str, Any]) -> str:
    if " GAME " in start[0]:  # the command takes its game as an argument
        start = [start[0].replace("GAME", command_line(options.pop("game"))), *start[1:]]
    given = [(key.replace("_", "-"), value) for key, value in options.items() if value is not None]
    given += [("rule", pair) for pair in rule_pairs(rules)]
    flags = [command_line(f"--{key}", value) for key, value in given]
    return " \\\n  ".join([*start, *flags])
