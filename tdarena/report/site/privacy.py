"""Keeping the organiser's machine out of text that is to be published."""

import re
from pathlib import Path

from tdarena.store.run import Run

#: The folders of an absolute path. A slash in a word, a URL or a closing tag does not start one.
_FOLDERS = re.compile(r"(?:…|file://|(?<![\w/<.)\]*]))(?:/[\w.@+~%=,-]+)+(?=/[\w.@+~%-])")
#: A shorter value, such as `1` or `true`, would be found in innocent text.
_SHORTEST_SECRET = 8


def without_paths(text: str) -> str:
    """`/home/ann/bot.py` becomes `…/bot.py`."""
    return _FOLDERS.sub("…", text)


class Censor:
    """Shortens paths, and masks the values of the bots' `env` and a seed that is not shown."""

    def __init__(self, run: Run, *, shows_seed: bool) -> None:
        # Folders are also sought by name, since no pattern can tell where one with spaces ends.
        folders = {str(run.folder.absolute()), str(run.folder.resolve()), str(Path.home())}
        secrets = set() if shows_seed else {str(run.settings.seed)}
        paths = [run.settings.game]
        for bot in (entry.described for entry in run.entries):
            folders.add(bot.get("folder", ""))
            paths += [*bot.get("run", ()), *bot.get("build", ()), bot.get("submitted_as") or ""]
            secrets.update(bot.get("env", {}).values())
        folders.update(str(Path(path).parent) for path in paths)
        sought = [re.escape(path) + r"(?![\w-])" for path in folders if re.match("/.", path)]
        masked = [re.escape(secret) for secret in secrets if len(secret) >= _SHORTEST_SECRET]
        self._folders = re.compile(rf"(?<![\w<])(?:{_any_of(sought)})")
        self._secrets = re.compile(_any_of(masked))

    def __call__(self, text: str) -> str:
        text = self._secrets.sub("[hidden]", text)
        return without_paths(self._folders.sub("…", text)) if "/" in text else text


def _any_of(patterns: list[str]) -> str:
    return "|".join(sorted(patterns, key=len, reverse=True)) or "(?!)"
