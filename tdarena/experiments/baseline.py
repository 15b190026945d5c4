"""Giving a baseline from git the untracked files that it had, and keeping those for later tests."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tdarena.experiments.history import Trial, TrialBot, best_bot, read_history
from tdarena.support.errors import InputError
from tdarena.support.text import printable
from tdarena.versions import commits, git, pruning
from tdarena.versions.bot import Bot
from tdarena.versions.file_store import FileStore
from tdarena.versions.param_files import name_of, texts_in
from tdarena.versions.snapshot import is_within
from tdarena.versions.sources import RUN_MARK
from tdarena.versions.version import Version


def kept_hashes(version: Version, given: Mapping[str, object]) -> dict[str, str]:
    """Of the files that its commit needs and git may not hold. `given` are its spec's params."""
    bot = version.described
    named = set(bot.param_files) - set(map(name_of, texts_in(dict(given))))
    named = {name for name in named if not git.is_tracked(Path(bot.folder, name))}
    if bot.snapshot:
        named &= set(bot.snapshot.untracked)
    return {
        name: digest
        for name, digest in version.hashes.items()
        if name == printable(name) and any(is_within(name, kept) for kept in (*bot.keep, *named))
    }


def as_it_was(
    bot: Bot, path: str | None, best: TrialBot | None, trials: Sequence[Trial], history: Path
) -> Bot:
    """`bot` with the kept files that an earlier test recorded for its commit, if one did.

    `path` is its place in its repository, and `best` the record that it was named as, if any.
    """
    records = [
        it
        for trial in trials
        for it in trial.bots
        if (it.path, it.commit, it.dirty) == (path, bot.commit, False) and it.kept
    ]
    if not records or not bot.snapshot:
        return bot
    # The first, since weights that were ruined later lay on the same commit.
    record = best if best and best.kept else min(records, key=lambda it: it.borrowed)
    todays = {name: bot.snapshot.hashes[name] for name in bot.snapshot.untracked}
    kept = dict(record.kept)
    if record.installed is None:
        # An older tdarena did not see what it opened, so it may have lacked what is kept since.
        since = [it for it in bot.keep if not any(is_within(name, it) for name in kept)]
        kept |= {
            name: it for name, it in todays.items() if any(is_within(name, at) for at in since)
        }
    has_more = any(name not in kept for name in todays if name not in bot.param_files)
    is_todays = not has_more and kept.items() <= bot.snapshot.hashes.items()
    if is_todays and (kept != record.kept or any(it.borrowed for it in records)):
        return bot
    runs = (*history.parent.glob(f"*/{RUN_MARK}"), *Path("results").glob(f"*/{RUN_MARK}"))
    try:
        return commits.with_kept_files(bot, kept, [FileStore.of_run(it.parent) for it in runs])
    except FileNotFoundError as error:
        raise InputError(
            f"{bot.place}: {history} says that this commit had another {error} than today's, and "
            "that one is neither in the cache nor in a run's folder. Put it back for one test, or "
            "start another history with --history. On a fresh machine each night, keep the "
            "folder that TDARENA_CACHE names."
        ) from None


def keep_for_later(history: Path, trial: Trial, run: Path | None) -> None:
    """Put a test's kept files in the cache, and pin there those of the history's best commits."""
    cached, trials = FileStore.of_cache(), read_history(history)
    if run:
        for digest in {digest for bot in trial.bots for digest in bot.kept.values()}:
            cached.adopt(digest, FileStore.of_run(run))
    lines = {
        (it.baseline.path, it.contest) for it in trials if it.baseline.kept or it.candidate.kept
    }
    best = (best_bot(trials, path, contest) for path, contest in lines)
    pruning.pin(history, {digest for bot in best if bot for digest in bot.kept.values()})
