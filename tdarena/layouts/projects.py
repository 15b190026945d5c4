"""Projects that have a build file: Cargo, Go, Maven, CMake and Make."""

import re
import shlex
from pathlib import Path
from typing import Any

from tdarena.layouts.files import BUILD_FOLDER, files_under, source_text
from tdarena.layouts.layout import Layout, several_programs
from tdarena.layouts.mains import has_main_function, is_named_main
from tdarena.layouts.sources import java_class, java_mains, source_layout
from tdarena.support.errors import InputError
from tdarena.support.problems import Problem
from tdarena.support.text import listed
from tdarena.support.toml_keys import TomlFile

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")

_PROGRAM = f"./{BUILD_FOLDER}/bot"
#: Only the build file knows what it makes, so this looks for the programs that are new after it.
_AND_FIND_THE_PROGRAM = f"""\
set -e
rm -rf {BUILD_FOLDER}; mkdir {BUILD_FOLDER}; : > {BUILD_FOLDER}/begun
BUILD
made=$(find . -name CMakeFiles -prune -o -type f -perm -u+x -newer {BUILD_FOLDER}/begun -print |
  grep -Eiv '\\.(o|a|so[.0-9]*|dylib)$|(^|[/_-])tests?([/_.-]|$)' | sort)
named=$(printf '%s\\n' "$made" | grep -Ei '/(bot|main)$' || true)
made=${{named:-$made}}
case $made in
  '') echo 'The build made no program. Add a bot.toml with build and run.'; exit 1;;
  *'
'*) printf 'The build made several programs. Call one "bot", or add a bot.toml:\\n%s\\n' "$made"
    exit 1;;
esac
ln -s "../$made" {_PROGRAM}
"""


def project_layout(folder: Path) -> Layout | None:
    """Raises `InputError` if it is not one program."""
    kinds = {"Cargo.toml": _cargo, "go.mod": _go, "pom.xml": _maven}
    marks = [name for name in kinds if (folder / name).is_file()]
    if len(marks) > 1:
        raise several_programs(marks)
    if marks:
        return kinds[marks[0]](folder)
    return made_layout(folder)


def made_layout(folder: Path, inner: str = "") -> Layout | None:
    """By the file for CMake or Make in `folder`, or in its `inner` one."""
    top = folder / inner
    # CMake comes first: a Makefile beside its file is one that it wrote, or one that calls it.
    marks = [name for name in ("CMakeLists.txt", *MAKEFILES) if (top / name).is_file()]
    compiled = files_under(top, ".c", ".cpp", ".cc", ".cxx", ".rs", ".go") if marks else []
    if not any(map(has_main_function, compiled)):
        return None
    mark, source = str(Path(inner, marks[0])), shlex.quote(inner or ".")
    if marks[0] in MAKEFILES:
        # Everything, since a program that came with the sources may be older than they are.
        return _unknown_product(mark, f"make -B -C {source}" if inner else "make -B", ("make",))
    binaries = f"{BUILD_FOLDER}/cmake"
    configure = f"cmake -S {source} -B {binaries} -DCMAKE_BUILD_TYPE=Release --log-level=WARNING"
    return _unknown_product(mark, f"{configure}\ncmake --build {binaries}", ("cmake", "make"))


def _unknown_product(mark: str, build: str, tools: tuple[str, ...]) -> Layout:
    script = _AND_FIND_THE_PROGRAM.replace("BUILD", build)
    return Layout(mark, [_PROGRAM], script, f"{tools[0]}, which must make one program", tools)


def _from_the_network(mark: str, names: list[str]) -> str:
    if not names:
        return ""
    return (
        f"Its {mark} asks for {listed(names)}, which a build in the sandbox can fetch only if the "
        "organiser sets [sandbox] build_network = true."
    )


def _one_of(mains: list[Path], folder: Path, lacking: str) -> Path:
    named = [path for path in mains if is_named_main(path)]
    if not mains:
        cure = "Add one, or a bot.toml with build and run."
        raise InputError(Problem.of("layout", lacking, cure=cure))
    if len(named or mains) > 1:
        raise several_programs([path.relative_to(folder) for path in named or mains])
    return (named or mains)[0]


def _table(keys: Any, name: str) -> dict[str, Any]:
    found = keys.get(name) if isinstance(keys, dict) else None
    return found if isinstance(found, dict) else {}


def _cargo(folder: Path) -> Layout:
    keys = TomlFile(folder / "Cargo.toml", "Cargo.toml").keys
    package = _table(keys, "package")
    declared = keys["bin"] if isinstance(keys.get("bin"), list) else []
    tables = (table for table in declared if isinstance(table, dict))
    programs = {str(table.get("name")): table.get("path") for table in tables}
    found = {str(package.get("name")): "src/main.rs"}
    found |= {path.stem: f"src/bin/{path.name}" for path in sorted(folder.glob("src/bin/*.rs"))}
    for name, path in found.items():
        if (folder / path).is_file() and path not in programs.values():
            programs.setdefault(name, path)
    names = [str(package["default-run"])] if "default-run" in package else list(programs)
    own = [name for name in names if programs.get(name) == "src/main.rs" or name == "bot"]
    lacking = "its Cargo.toml names no program, and there is no src/main.rs."
    name = _one_of([folder / program for program in own or names], folder, lacking).name
    dependencies = _table(keys, "dependencies").items()
    crates = [crate for crate, source in dependencies if "path" not in str(source)[:999]]
    is_vendored = (folder / "vendor").is_dir()
    offline = "" if crates and not is_vendored else " --offline"
    build = f"cargo build -q --release{offline} --target-dir {BUILD_FOLDER}"
    return Layout(
        "Cargo.toml",
        [f"./{BUILD_FOLDER}/release/{name}"],
        f"CARGO_NET_RETRY=0 {build} --bin {shlex.quote(name)}",
        "cargo build --release",
        tools=("cargo",),
        lacks=_from_the_network("Cargo.toml", [] if is_vendored else crates),
    )


def _go(folder: Path) -> Layout:
    mains = filter(has_main_function, files_under(folder, ".go"))
    packages = sorted({path.parent for path in mains})
    lacking = "it is a Go module with no func main."
    package = folder if folder in packages else _one_of(packages, folder, lacking)
    required = re.findall(r"([\w.~/-]{1,200}) v\d", source_text(folder / "go.mod"))
    target = shlex.quote(f"./{package.relative_to(folder)}")
    return Layout(
        "go.mod",
        [_PROGRAM],
        f"go build -buildvcs=false -o {_PROGRAM} {target}",
        tools=("go",),
        lacks=_from_the_network("go.mod", [] if (folder / "vendor").is_dir() else required),
    )


def _maven(folder: Path) -> Layout:
    pom = source_text(folder / "pom.xml")
    mains = java_mains(folder)
    declared = re.findall(r"mainClass>\s{0,99}([\w.]+)", pom)
    mains = [path for path in mains if java_class(path) in declared] or mains
    main = _one_of(mains, folder, "it is a Maven project with no main method in src/main/java.")
    blocks = (block.partition("</dependency>")[0] for block in pom.split("<dependency>")[1:])
    libraries = [
        name
        for block in blocks
        if not re.search(r"<scope>\s{0,99}(test|import)|junit", block)
        for name in re.findall(r"<artifactId>\s{0,99}([\w.-]+)", block)[:1]
    ]
    plain = source_layout(main, folder)
    if not libraries:
        return plain  # Maven would fetch its own plug-ins, and javac needs no network
    jars = f"{BUILD_FOLDER}/jars"
    return Layout(
        "pom.xml",
        [*plain.run[:-2], f"target/classes:{jars}/*", java_class(main)],
        # Java takes the home folder from the list of users, which a sandbox lacks.
        'rm -rf target; mvn -q -B -Dmaven.repo.local="$HOME/.m2/repository" compile '
        f"dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory={jars}",
        "mvn compile",
        tools=("mvn",),
        lacks=_from_the_network("pom.xml", libraries),
    )
