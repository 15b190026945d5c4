"""The site of a run."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from tdarena.errors import InputError
from tdarena.replay import Mismatch
from tdarena.report.site import bracket, selection
from tdarena.report.site.folder import File, publish
from tdarena.report.site.frames import EncodedReplay, ReplayEncoder, find_viewer
from tdarena.report.site.pages import Pages, bot_page, match_page, static
from tdarena.report.site.privacy import Censor, is_seed_public, without_paths
from tdarena.report.site.recipe import recipe
from tdarena.report.site.survey import TIME_CLASSES, Survey
from tdarena.results.faults import what_happened
from tdarena.results.standings import standings_of
from tdarena.results.stored_game import blame_game, setup_of
from tdarena.settings import seed_hash
from tdarena.store import logs as bot_logs
from tdarena.store.run import Run
from tdarena.text import command_line, counted

#: With no number given, replays end at whichever of these is reached first.
_USUAL_REPLAYS = 500
_USUAL_MOVES = 30_000
#: Of a log, its end is published.
_LOG_BYTES = 64 << 10

Warn = Callable[[str], None]


def write_site(run: Run, out: Path, *, replays: int | None, logs: bool, warn: Warn) -> Path:
    """Gives the path of the first page."""
    return publish(out, "report", _files(run, replays, logs, warn))


def _files(run: Run, most: int | None, logs: bool, warn: Warn) -> Iterator[File]:
    standings, survey, censor = standings_of([run]), Survey(run), Censor(run)
    chosen = selection.choose(run, standings, survey, _USUAL_REPLAYS if most is None else most)
    replays, viewer = _encode_replays(run, chosen, censor, warn, is_bounded=most is None)
    if replays and not run.is_finished:
        warn(
            f"{run.folder} is not finished, and its replays show deals that other tables may "
            "still play. To publish it now, use --replays 0."
        )
    of_deal, of_bot = defaultdict(list), defaultdict(list)
    first_replays: dict[tuple[int, tuple[str, ...]], int] = {}
    for number, replay in replays.items():
        plan = replay.outcome.plan
        first_replays.setdefault((plan.round, tuple(sorted(set(plan.bots)))), number)
        of_deal[plan.deal].append(replay)
        for bot in set(plan.bots):
            of_bot[bot].append(replay)
    pages = Pages(
        site=run.settings.name,
        run=run,
        settings=run.settings,
        standings=standings,
        rows={row.name: row for row in standings.rows},
        survey=survey,
        replays=replays,
        finals=set(selection.final_matches(run, standings)),
        censor=censor,
        logs=logs,
    )
    yield pages.page(
        "index.html",
        "index.html",
        # The page has its own words for an unfinished run, which name no folder.
        warnings=[it for it in standings.warnings if not it.startswith(f"{run.folder} is not ")],
        bracket=bracket.columns(standings.rounds),
        first_replays=first_replays,
        recipe=without_paths(recipe(run)),
        seed=run.settings.seed if is_seed_public(run) else None,
        seed_hash=seed_hash(run.settings.seed),
    )
    yield pages.page("replays.html", "replays.html")
    for entry in run.entries:
        yield pages.page(
            bot_page(entry.name),
            "bot.html",
            entry=entry,
            own_replays=of_bot[entry.name],
            time_classes=TIME_CLASSES,
            what_happened=what_happened,
            written=_logs(run, entry.name) if logs else {},
        )
    for number, replay in replays.items():
        same_deal = of_deal[replay.outcome.plan.deal]
        yield pages.page(
            match_page(number),
            "match.html",
            replay=replay,
            same_deal=same_deal,
            viewer=bool(viewer),
        )
    yield from map(static, ("site.css", "sort.js"))
    if replays:
        yield from map(static, ("player.css", "drawing.js", "player.js"))
        yield from [("static/viewer.js", viewer)] if viewer else []


def _encode_replays(
    run: Run, chosen: list[int], censor: Censor, warn: Warn, *, is_bounded: bool
) -> tuple[dict[int, EncodedReplay], bytes | None]:
    """The replays by their matches' numbers, and the game's script for showing them."""
    if not chosen:
        return {}, None
    try:
        setup = setup_of(run)
    except InputError as error:
        warn(f"The report has no replays. {error}")
        return {}, None
    viewer = find_viewer(setup.game, run.settings)
    if setup.game.viewer and not viewer:
        warn(f"{setup.game.viewer} is not beside the game's file, so replays are shown as text.")
    encoder = ReplayEncoder(setup, run.settings.seed, censor, has_viewer=bool(viewer))
    replays, moves, damaged = {}, 0, []
    for number in chosen:
        if is_bounded and moves >= _USUAL_MOVES:
            break
        try:
            replays[number] = encoder.encode(run.record(number))
            moves += replays[number].moves
        except Mismatch as mismatch:
            blame_game(run, number, mismatch)
            damaged.append(f"match {number}: {mismatch}")
    if damaged:
        warn(
            f"{counted(len(damaged), 'damaged match', 'damaged matches')} got no replay "
            f"({damaged[0]}). To check them all: {command_line('tdarena', 'verify', run.folder)}"
        )
    return dict(sorted(replays.items())), viewer


def _logs(run: Run, name: str) -> dict[str, str]:
    """The ends of a bot's logs that are not empty, by their titles."""
    paths = {
        "Build log": bot_logs.build_log(run.folder, name),
        "Log": bot_logs.bot_folder(run.folder, name) / bot_logs.LOG,
    }
    found = {}
    for title, path in paths.items():
        if path.is_file() and (data := path.read_bytes()):
            if len(data) > _LOG_BYTES:
                # From a line's start, or half a path could slip past the censor.
                data = b"[...]\n" + data[-_LOG_BYTES:].partition(b"\n")[2]
            found[title] = data.decode(errors="replace")
    return found
