"""Entries that are git repositories, as they stood at the deadline.

Each is fetched into a bare repository of ours, so that no setting or hook of a stranger's is ever
obeyed, and the commit that plays is written out as a tar file. Beside it is a note of when each
commit was first seen, which is the only date that an entrant cannot forge.
"""

import atexit
import contextlib
import hashlib
import os
import signal
import subprocess
import time
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import msgspec

from tdarena.support.errors import InputError
from tdarena.support.files import locked, replacing
from tdarena.support.text import one_line
from tdarena.versions.cache import cache_folder, read_record, write_record

MOST_FETCH_MB = 1024
MOST_FETCH_S = 120

_TIP = "refs/entry"
#: Bounds each file that git writes. With `fetch.unpackLimit`, a fetch is one file.
_BOUNDED = f'ulimit -f {MOST_FETCH_MB * 2048} && exec git "$@"'
_SETTINGS = ("fetch.unpackLimit=1", "gc.auto=0", "maintenance.auto=false", "core.autocrlf=false")
_AS_COMMITTED = "* -export-ignore -export-subst -filter\n"


class Choice(msgspec.Struct):
    """The commit that plays, or why none does."""

    commit: str = ""
    #: Whether only its own date says that it was in time.
    rests_on_date: bool = False
    #: When it was fetched, if that settled it for good.
    settled: float | None = None
    later_commits: int = 0
    problem: str = "its repository has not been fetched. Run again."


class Repository:
    def __init__(self, url: str, deadline: datetime | None, *, is_clone: bool = False) -> None:
        """`is_clone`: `url` is a folder among the submissions, which the organiser updates."""
        self._url = url
        self._deadline = deadline.timestamp() if deadline else None
        self._is_clone = is_clone
        self._home = cache_folder("entries") / hashlib.sha256(os.fsencode(url)).hexdigest()[:24]
        self._label = "latest" if self._deadline is None else f"{self._deadline:.0f}"

    def choice(self) -> Choice:
        """As the last fetch left it."""
        return read_record(self._file("json"), Choice) or Choice()

    def archive(self, choice: Choice) -> Path:
        return self._file(f"{choice.commit}.tar")

    def told(self, choice: Choice) -> str:
        """Which commit plays, and what that rests on."""
        told = f"commit {choice.commit[:10]}"
        if choice.rests_on_date:
            told += ", in time by its own date, which can be forged"
        elif self._deadline is not None:
            told += ", fetched before the deadline"
        if choice.later_commits:
            told += f"; later commits left out: {choice.later_commits:,}"
        if choice.settled:
            when = datetime.fromtimestamp(choice.settled, UTC)
            told += f"; nothing pushed after {when:%Y-%m-%d %H:%M} UTC can change it"
        return told

    def fetch(self) -> str | None:
        """Bring the choice up to date. Gives what went wrong, if an earlier choice stands."""
        with locked(Path(f"{self._home}.lock")):
            self._home.mkdir(exist_ok=True)
            before = self.choice()
            if before.settled and (not before.commit or self.archive(before).exists()):
                return None
            try:
                choice = before if before.settled else self._fetched()
                if choice.commit and not self.archive(choice).exists():
                    with replacing(self.archive(choice)) as tar:
                        self._git("archive", "--format=tar", f"--output={tar}", choice.commit)
            except InputError as error:
                if before.commit and self.archive(before).exists():
                    return str(error)
                choice = Choice(
                    problem="its repository cannot be fetched. Check its URL and access."
                )
                write_record(self._file("json"), choice)
                return str(error)
            write_record(self._file("json"), choice)
            if before.commit != choice.commit:
                self.archive(before).unlink(missing_ok=True)
            return None

    def _file(self, ending: str) -> Path:
        return self._home / f"{self._label}.{ending}"

    def _fetched(self) -> Choice:
        if self._is_clone:
            _check_is_whole(Path(self._url, ".git"))
        attributes = self._home / "git/info/attributes"
        if not attributes.exists():
            self._git("init", "--quiet", "--bare", "--template=")
            attributes.parent.mkdir(exist_ok=True)
            attributes.write_text(_AS_COMMITTED)
        options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--update-shallow")
        self._git("fetch", *options, "--", self._url, f"+HEAD:{_TIP}")
        now = time.time()
        log = self._git("rev-list", "--first-parent", "--timestamp", _TIP, "--").split()
        commits, dates = log[1::2], [int(date) for date in log[::2]]
        seen = self._note_seen(commits[0], now)
        if self._deadline is None or now <= self._deadline:
            return Choice(commits[0], problem="")
        settled = None if self._is_clone else now
        in_time = {commit: when for commit, when in seen.items() if when <= self._deadline}
        proven = next((at for at, commit in enumerate(commits) if commit in in_time), len(commits))
        # A commit that stands on a late one is late, whatever its own date.
        late = max((at + 1 for at in range(proven) if dates[at] > self._deadline), default=0)
        if late < len(commits):
            return Choice(commits[late], late < proven, settled, late, "")
        if in_time:  # its history has been rewritten since
            return Choice(max(in_time, key=in_time.__getitem__), False, settled, late, "")
        return Choice(settled=settled, problem="it has no commit from before the deadline.")

    def _note_seen(self, commit: str, now: float) -> dict[str, float]:
        path = self._home / "seen.json"
        seen = read_record(path, dict[str, float]) or {}
        if commit not in seen:
            seen[commit] = now
            write_record(path, seen)
        return seen

    def _git(self, *arguments: str) -> str:
        kept = ("GIT_SSH", "GIT_SSL", "GIT_ASKPASS", "GIT_CONFIG", "GIT_EXEC_PATH")
        env = {k: v for k, v in os.environ.items() if k[:4] != "GIT_" or k.startswith(kept)}
        env |= {
            "GIT_DIR": str(self._home / "git"),
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
            "GIT_NO_LAZY_FETCH": "1",
        }
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        with subprocess.Popen(
            ["/bin/sh", "-c", _BOUNDED, "git", *settings, *arguments],
            env=env,
            cwd=self._home,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,  # with no terminal, ssh cannot ask for a password
        ) as git:
            stop = atexit.register(partial(_stop, git))  # our thread may be left behind
            try:
                out, said = git.communicate(timeout=MOST_FETCH_S)
            except subprocess.TimeoutExpired:
                raise InputError(f"git took over {MOST_FETCH_S} s") from None
            finally:
                atexit.unregister(stop)
                stop()
        if git.returncode:
            first = said.decode(errors="replace").strip().partition("\n")[0]
            raise InputError(one_line(first, 200) or f"it is over {MOST_FETCH_MB} MB")
        return out.decode()


def _stop(git: subprocess.Popen[bytes]) -> None:
    if git.poll() is None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(git.pid, signal.SIGKILL)


def _check_is_whole(git: Path) -> None:
    """A `.git` that leads elsewhere could enter a rival's commits."""
    pointers = (git / "commondir", git / "objects/info/alternates")
    inner = (Path(top, name) for top, folders, files in os.walk(git) for name in folders + files)
    if git.is_symlink() or not git.is_dir() or any(map(Path.exists, pointers)):
        raise InputError("its .git leads outside its folder")
    if any(path.is_symlink() and path.parent.name != "hooks" for path in inner):
        raise InputError("its .git holds a link")
