"""Whether a stored run may go on under today's settings and bots."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import asdict, replace

from tdarena.config.tournament import Tournament
from tdarena.core.adjudication import as_table
from tdarena.core.measure import Measure
from tdarena.core.settings import BookFacts, Settings
from tdarena.formats.registry import options_of
from tdarena.games.registry import check_is_fit, load_game, source_of
from tdarena.store.run import Run
from tdarena.support.errors import InputError
from tdarena.support.text import command_line, counted
from tdarena.versions.unplayable import Unplayable

#: These change no stored result, so a resume may have others.
_FREE_LIMITS = {"build_ms": 0, "game_ms": 0}
#: No result decides these formats' matches once and for all, so a resume may name another measure.
_FREE_OF_MEASURE = ("round-robin", "gauntlet", "league", "self-play")


def afresh(run: Run) -> str:
    cure = f"To start afresh, name another folder with --out, or delete {run.folder}."
    if not run.settings.is_league or run.is_finished:
        return cure
    season = command_line("tdarena", "contest", "season", "FILE", "--out", run.folder)
    return f"{cure} To keep the versions and start only the ratings again: {season} --note TEXT"


def with_fit_game(tournament: Tournament, run: Run | None) -> Tournament:
    """A new run is refused an unfit game. One that has begun keeps its rules, with a warning."""
    now = tournament.settings
    if not (run and run.has_begun):
        check_is_fit(now.game, now.rules)
        return tournament
    game, version = tournament.game, run.settings.rules_version
    if version != now.rules_version:
        game = load_game(now.game, version)
    if reason := source_of(now.game).objection(now.rules):
        warning = f"{now.game_name} is refused in new runs: {reason}. This run goes on as it began."
    elif game.rules_version != now.rules_version:
        warning = (
            f"{now.game_name} has been mended since this run began, and the run keeps the old "
            f"rules. {afresh(run)}"
        )
    else:
        return tournament
    settings = replace(now, rules_version=game.rules_version)
    warnings = (*tournament.warnings, warning)
    return replace(tournament, game=game, settings=settings, warnings=warnings)


def check_settings(run: Run, now: Settings) -> None:
    if changes := list(_changes(run.settings, now)):
        raise InputError(
            f"{run.folder} holds matches played under other settings: {'; '.join(changes)}. "
            f"Change that back to resume. {afresh(run)}"
        )


def _changes(then: Settings, now: Settings) -> Iterator[str]:
    if then.game_name != now.game_name:
        yield f"the game was {then.game_name} and is now {now.game_name}"
        return
    if then.game_hash != now.game_hash:
        yield "the game's file has changed"
    if then.seed != now.seed:
        yield "the seed has changed"
    yield from _changes_of_book(then.book, now.book)
    was, is_now = Measure.of(then).rate_by, Measure.of(now).rate_by
    if was != is_now and then.format not in _FREE_OF_MEASURE:
        yield f"rate_by was {_shown(was)} and is now {_shown(is_now)}"
    fixed = ["rules_version", "players", "format", "opening", "isolation"]
    if then.format == now.format:
        fixed += options_of(then).fixed_keys(options_of(now))
    before, after = _by_key(then, fixed), _by_key(now, fixed)
    for key in before | after:
        if (old := before.get(key)) != (new := after.get(key)):
            yield f"{key} was {_shown(old)} and is now {_shown(new)}"


def _changes_of_book(then: BookFacts | None, now: BookFacts | None) -> Iterator[str]:
    """The starts themselves are compared by `runner.starts`."""
    if (then and then.size) != (now and now.size):
        was, is_now = (
            f"{book.name} with {counted(book.size, 'start')}" if book else "unset"
            for book in (then, now)
        )
        yield f"the book was {was} and is now {is_now}"
    elif then and now and then.plies != now.plies:
        yield f"book_plies was {_shown(then.plies)} and is now {_shown(now.plies)}"


def _by_key(settings: Settings, fixed: Sequence[str]) -> dict[str, Any]:
    """The `fixed` keys, the rules and the limits, as a tournament file names them."""
    top = asdict(settings) | {"house": settings.house or None} | settings.options
    limits = asdict(settings.limits) | _FREE_LIMITS
    keys = {key: top.get(key) for key in fixed}
    keys |= {f"[rules] {key}": value for key, value in settings.rules.items()}
    keys |= {f"[adjudicate] {key}": value for key, value in as_table(settings.adjudicate).items()}
    return keys | {f"[limits] {key}": value for key, value in limits.items()}


def _shown(value: object) -> str:
    return "unset" if value is None else json.dumps(value)


def changed_bots(run: Run, fingerprints: Mapping[str, str]) -> list[str]:
    return [
        entry.name
        for entry in run.entries
        if fingerprints.get(entry.name, entry.fingerprint) != entry.fingerprint
        and run.has_played(entry.name)
    ]


def check_bots(run: Run, fingerprints: Mapping[str, str], redo: Collection[str]) -> None:
    if changed := [name for name in changed_bots(run, fingerprints) if name not in redo]:
        again = " ".join(command_line("--redo", name) for name in changed)
        again = again if len(changed) < 3 else "--redo-changed"
        has_redo = run.settings.is_contest
        cure = f" Add {again} to play those matches again." if has_redo else ""
        raise InputError(
            f"{', '.join(changed)} changed since playing in {run.folder}: the command, env, params "
            f"or source files differ, and old and new results are never mixed.{cure} {afresh(run)}"
        )


def met_before_apart(run: Run, now: Settings) -> Iterator[str]:
    """A warning, if bots that are newly kept apart have met."""
    groups = [set(group) for group in now.apart if group not in run.settings.apart]
    owner = {entry.name: entry.owner for entry in run.entries}
    outcomes = run.outcomes() if groups else ()
    tables = ({*map(owner.get, outcome.plan.bots)} for outcome in outcomes)
    if met := sum(any(len(table & group) > 1 for group in groups) for table in tables):
        yield (
            f"{counted(met, 'match')} seated bots that are now kept apart, and will "
            f"still count. To strike one out: {command_line('tdarena', 'amend', run.folder)} "
            "MATCH --void --reason TEXT"
        )


def check_field(
    run: Run, playing: Sequence[str], unplayable: Iterable[Unplayable], redo: Collection[str]
) -> None:
    """Refuse to lose an entrant by accident, and newcomers that the format has no room for."""
    for error in unplayable:
        if error.bot in run.playing and error.bot not in redo and run.has_played(error.bot):
            raise InputError(
                f"{error.bot} has played in {run.folder}, but now cannot: {error.in_full} Put back "
                "the entry that played, or remove it to withdraw the bot."
            )
    known = [entry.name for entry in run.entries if entry.fingerprint]
    late, kind = [name for name in playing if name not in known], run.settings.kind
    if late and run.settings.has_bracket:
        raise InputError(
            f"{', '.join(late)} cannot join the knockout in {run.folder}, whose bracket is drawn. "
            f"Leave that out to resume. {afresh(run)}"
        )
    if kind in ("regress", "bisect") and set(playing) != set(known):
        did = f"tested {' and '.join(known)}" if kind == "regress" else "bisected another bot"
        raise InputError(f"{run.folder} {did}. {afresh(run)}")
