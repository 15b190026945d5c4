"""Telling the file that starts a bot from its helpers, its tests and its tools."""

import re
from collections.abc import Sequence
from pathlib import Path

from tdarena.layouts.files import RECOGNISED, is_program, source_text

MAIN_STEMS = ("bot", "main", "run")

#: What compilers leave behind. It starts as a program does, but cannot be run.
_OBJECTS = (".class", ".o", ".so", ".dylib")
_C_MAIN = re.compile(r"\bmain\s{0,99}\(")
_MAIN_FUNCTION = {
    **dict.fromkeys((".c", ".cpp", ".cc", ".cxx"), _C_MAIN),
    ".java": re.compile(r"\bvoid\s{1,99}main\s{0,99}\("),
    ".rs": re.compile(r"\bfn\s{1,99}main\b"),
    ".go": re.compile(r"^func main\(", re.MULTILINE),
}
_TEST = re.compile(r"tests?|tests?[_-].*|.*[_.-](tests?|spec)|.*[a-z\d]Tests?|Test[A-Z].*")
_PACKAGING = frozenset({"setup.py", "conftest.py", "__init__.py", "mvnw", "gradlew", "configure"})
_IMPORT = re.compile(
    r"^[ \t]*(?:import|from) ([\w., ]{1,200})|(?:require\(|from |import ?\(?)['\"]\./([\w-]+)",
    re.MULTILINE,
)
_RUNS_ITSELF = re.compile(r"__main__|require\.main")
_READS_INPUT = re.compile(
    r"(?<![.\w])stdin\b(?!=)|(?:sys|process)\.stdin|\binput\(|fileinput|tdarena|readline|"
    r"(?:read|open|Sync)\(0|/dev/stdin|\bread\b[ \t]+[-\w]|\bjq\b"
)


def is_test(path: Path) -> bool:
    return bool(_TEST.fullmatch(path.stem)) or path.name in _PACKAGING


def has_main_function(path: Path) -> bool:
    pattern = _MAIN_FUNCTION.get(path.suffix.lower())
    return bool(pattern and pattern.search(source_text(path)))


def is_named_main(path: Path) -> bool:
    return path.stem.lower() in MAIN_STEMS


class Candidates:
    """The files of one folder that could start a bot."""

    def __init__(self, files: Sequence[Path]) -> None:
        self.sources = [path for path in files if path.suffix.lower() in RECOGNISED]
        others = (path for path in files if path.suffix.lower() not in (*RECOGNISED, *_OBJECTS))
        self._programs = list(filter(is_program, others))
        self._uses: dict[Path, list[Path]] = {}
        self._reading: set[Path] = set()
        self._whole: set[Path] = set()
        by_stem = {(path.stem, path.suffix == ".py"): path for path in self.sources}
        for path in self.sources:
            text = "" if path.suffix.lower() == ".jar" else source_text(path)
            words = re.findall(r"[\w-]+", " ".join(map(" ".join, _IMPORT.findall(text))))
            imported = (by_stem.get((word, path.suffix == ".py")) for word in words)
            used = [part for part in imported if part and part != path]
            self._uses[path] = used if _is_script(path) else []
            if _READS_INPUT.search(text) or not (_is_script(path) or path.suffix == ".sh"):
                self._reading.add(path)
            if _RUNS_ITSELF.search(text):
                self._whole.add(path)

    def mains(self) -> list[Path]:
        """One file, several that nothing tells apart, or none."""
        starts = self.starts()
        for group in (starts, self._programs):
            if named := [path for path in group if is_named_main(path)]:
                return self._narrowed(named)
        programs = [path for path in self._programs if not is_test(path)]
        return self._narrowed(starts) or programs or self._unfinished()

    def starts(self) -> list[Path]:
        """The sources that are neither tests nor parts of another."""
        own = [path for path in self.sources if not is_test(path)]
        # A tool that imports the bot, to train it say, does not make the bot a part.
        parts = {
            part
            for path in own
            for part in self._uses[path]
            if not (self.reads_input(part) and (part in self._whole or is_named_main(part)))
            or (is_named_main(path) and part not in self._whole)
        }
        return [
            path
            for path in own
            if path not in parts
            and (path.suffix.lower() not in _MAIN_FUNCTION or has_main_function(path))
        ]

    def reads_input(self, path: Path) -> bool:
        """Whether it, or what it imports, may read standard input, as every bot must."""
        seen, waiting = {path}, [path]
        while waiting:
            if (next_up := waiting.pop()) in self._reading or next_up not in self._uses:
                return True
            fresh = set(self._uses[next_up]) - seen
            seen |= fresh
            waiting += fresh
        return False

    def _narrowed(self, mains: list[Path]) -> list[Path]:
        """Without jars made from the sources, scripts that start another, and tools."""
        if any(path.suffix.lower() == ".java" for path in mains):
            mains = [path for path in mains if path.suffix.lower() != ".jar"]
        # A script that shows no sign of input may be unfinished, so it gives way only to a name.
        tools = [path for path in mains if not self.reads_input(path) and _is_tool(path, mains)]
        silent = (path for path in mains if path not in self._reading)
        tools += [path for path in silent if any(self.imports(path, it) for it in mains)]
        return [path for path in mains if path not in tools] or mains

    def imports(self, path: Path, part: Path) -> bool:
        return part in self._uses.get(path, ())

    def _unfinished(self) -> list[Path]:
        """A lone source is the bot even with no main function: its build will say what is wrong."""
        named = [path for path in self.sources if is_named_main(path)]
        is_lone = len(self.sources) == 1 and self.sources[0].name not in _PACKAGING
        return named or (self.sources if is_lone else [])


def _is_script(path: Path) -> bool:
    return path.suffix.lower() in (".py", ".js", ".mjs")


def _is_tool(path: Path, rivals: list[Path]) -> bool:
    """Whether a file that reads no input is plainly not the bot."""
    known = r"help|util|common|config|const|train|tune|plot|bench|eval|build|compile|lib|weights"
    return (
        path.suffix.lower() == ".sh"
        or bool(re.match(known, path.stem, re.IGNORECASE))
        or all(map(is_named_main, rivals))
    )
