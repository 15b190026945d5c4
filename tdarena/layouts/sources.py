"""Building and running plain source files."""

import re
import shlex
from pathlib import Path

from tdarena.layouts.files import command_for, files_in, files_under, source_text
from tdarena.layouts.layout import Layout
from tdarena.layouts.mains import has_main_function, is_test
from tdarena.support.text import listed

_PACKAGE = re.compile(r"^[ \t]*package[ \t]+([\w.]+)[ \t]*;", re.MULTILINE)
_JAVA = ["java", "-XX:+UseSerialGC", "-cp"]
_JAVAC = "javac -encoding UTF-8 -d classes"
_JAVA_ROOTS = ("", "src", "src/main/java", "app/src/main/java")


def source_layout(main: Path, folder: Path) -> Layout:
    """For the program that starts in `main`, which is in `folder` or under it."""
    suffix, name = main.suffix.lower(), str(main.relative_to(folder))
    if suffix == ".java":
        return _java(main, folder)
    siblings = [path for path in files_in(main.parent) if path.suffix == main.suffix]
    parts = [path for path in siblings if path == main or _is_part(path)]
    is_all = parts == siblings and main.parent == folder
    files = f"./*{main.suffix}" if is_all else _words(parts, folder)
    builds = {
        ".c": f"cc -O2 -o bot {files} -lm",
        **dict.fromkeys((".cpp", ".cc", ".cxx"), f"c++ -O2 -std=c++17 -o bot {files}"),
        ".rs": f"rustc -O --edition 2021 --crate-name bot -o bot {_words([main], folder)}",
        ".go": f"go build -o bot {files}",
    }
    if build := builds.get(suffix):
        return Layout(name, ["./bot"], build, tools=(build.split()[0],))
    return Layout(name, command_for(main, folder), lacks=libraries_asked_for(folder))


def package_layout(package: Path, alone: Layout | None) -> Layout | None:
    """From the folder above, if `package` is one of Python's that imports its own modules.

    `alone` is how it would run by itself, where such imports fail.
    """
    if not (alone and alone.main.endswith(".py") and package.name.isidentifier()):
        return None
    if (package / f"{package.name}.py").exists() or (package / package.name).exists():
        return None
    own = re.compile(rf"^[ \t]*(?:from \.|(?:from|import) {package.name}\b)", re.MULTILINE)
    if not any(own.search(source_text(path)) for path in files_in(package) if path.suffix == ".py"):
        return None
    module = f"{package.name}.{alone.main.removesuffix('.py')}".removesuffix(".__main__")
    lacks = libraries_asked_for(package.parent) or alone.lacks
    return alone._replace(
        main=f"{package.name}/{alone.main}", run=["python3", "-m", module], lacks=lacks
    )


def _is_part(path: Path) -> bool:
    return not (has_main_function(path) or path.name.endswith("_test.go"))


def _words(paths: list[Path], folder: Path) -> str:
    return shlex.join(f"./{path.relative_to(folder)}" for path in paths)


def libraries_asked_for(folder: Path) -> str:
    """What a script's list of libraries needs of the organiser."""
    wanted = re.findall(r"^[A-Za-z][\w.-]*", source_text(folder / "requirements.txt"), re.MULTILINE)
    if wanted:
        return (
            f"Its requirements.txt asks for {listed(wanted)}, and nothing is installed for an "
            "entry: the organiser can offer a virtual environment with [sandbox] read."
        )
    has_packages = re.search(r'"dependencies"\s*:\s*\{\s*"', source_text(folder / "package.json"))
    if has_packages and not (folder / "node_modules").is_dir():
        return (
            "Its package.json has dependencies, and nothing is installed for an entry: hand in "
            "node_modules too."
        )
    return ""


def java_class(path: Path) -> str:
    package = _PACKAGE.search(source_text(path))
    return f"{package[1]}.{path.stem}" if package else path.stem


def _source_root(path: Path) -> Path:
    """The folder in which a class's package starts, or its own if the folders do not match."""
    package = tuple(java_class(path).split(".")[:-1])
    is_in_place = package and path.parent.parts[-len(package) :] == package
    return path.parents[len(package)] if is_in_place else path.parent


def java_mains(folder: Path) -> list[Path]:
    """The classes with a main method in the usual trees of packages."""
    roots = [folder / root for root in _JAVA_ROOTS]
    return [
        path
        for path in files_under(folder, ".java")
        if path.parent not in roots[:2]
        and not is_test(path)
        and has_main_function(path)
        and _source_root(path) in roots
    ]


def _java(main: Path, folder: Path) -> Layout:
    siblings = [path for path in files_in(main.parent) if path.suffix == ".java"]
    tests = [path for path in siblings if "import org.junit" in source_text(path)]
    parts = [path for path in siblings if path == main or path not in tests]
    classes, build = "classes", f"{_JAVAC} *.java"
    if parts != siblings or main.parent != folder:
        root = _source_root(main)
        root = root if root.is_relative_to(folder) else main.parent
        build = f"{_JAVAC} -sourcepath {_words([root], folder)} {_words(parts, folder)}"
        if (resources := root.parent / "resources").is_relative_to(folder) and resources.is_dir():
            classes += f":{resources.relative_to(folder)}"
    run = [*_JAVA, classes, java_class(main)]
    return Layout(str(main.relative_to(folder)), run, build, tools=("javac",))
