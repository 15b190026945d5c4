"""Other machines than this one: real where they can be installed, else stand-ins."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import uv

from tests.command import script
from tests.machine import ROOT, conda_environment, linux_only, need, need_sandbox

SDK_BOT = "from tdarena import sdk\nsdk.run(lambda turn: turn.view.hand and turn.legal[0])\n"
SHORT = ("--rule", "target=1")
REAL_PYTHON = Path(os.path.realpath(f"{sys.base_prefix}/bin/python3"))


@pytest.fixture
def confined(arena):
    need_sandbox()
    arena.folder.chmod(0o755)
    return arena


def play(arena, *bots, read=None, **options):
    listed = "\n".join(f'bot{at} = "{bot}"' for at, bot in enumerate(bots))
    offered = f'[sandbox]\nread = ["{read}"]' if read else ""
    top = 'game = "tiger-dragon"\ndeals = 1\nisolation = "sandbox-reuse"\n[rules]\ntarget = 1'
    arena.write("cup.toml", f"{top}\n{offered}\n[bots]\n{listed}")
    return arena("run", "cup.toml", "--out", "run", "--jobs", 1, **options)


def with_python(arena, python, *words):
    done = subprocess.run(
        [python, "-m", "tdarena", *words], cwd=arena.folder, env=arena.env, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()


def put_first(arena, name, text):
    path = arena.write(name, text, executable=True)
    arena.env["PATH"] = f"{path.parent}:{arena.env['PATH']}"


def hide(arena, *programs):
    """A PATH with everything of the present one but these."""
    (folder := arena.folder / "path").mkdir()
    for name in ("bwrap", "git", "sh", "java", "javac"):
        if name not in programs and (found := shutil.which(name)):
            (folder / name).symlink_to(os.path.realpath(found))
    (folder / "python3").symlink_to(REAL_PYTHON)
    arena.env["PATH"] = str(folder)


def uv_environment(arena):
    """Made by uv, from a Python behind a link to its folder, as those that uv installs are."""
    (pythons := arena.folder / "uv/python").mkdir(parents=True)
    (pythons / "cpython-3").symlink_to(REAL_PYTHON.parent.parent)
    python, venv = pythons / "cpython-3/bin" / REAL_PYTHON.name, arena.folder / "venv"
    options = "--quiet", "--offline", "--no-cache", "--no-config", "--python", python
    subprocess.run([uv.find_uv_bin(), "venv", *options, venv], check=True)
    assert (venv / "bin/python").readlink() == python
    return venv, next(venv.glob("lib/*/site-packages"))


@pytest.mark.slow
def test_the_newest_python_of_conda_forge_with_a_plain_install(confined):
    python = conda_environment("python") / "venv/bin/python"
    confined.write("sdk.py", SDK_BOT)
    words = "match tiger-dragon sdk.py builtin:random --deals 1 --out run --isolation sandbox"
    with_python(confined, python, *words.split(), *SHORT)
    assert confined.faults() == []


ZIPS = """
import struct, zipfile, zlib
bot = open("bot.py").read()
with zipfile.ZipFile("entries/ivan.zip", "w") as archive:
    archive.writestr("bot.py", bot)
    for name in ("ходы.txt", "веса.txt"):
        member, field = zipfile.ZipInfo("????.txt"), struct.pack("<BL", 1, zlib.crc32(b"????.txt"))
        member.extra = struct.pack("<HH", 0x7075, 5 + len(name.encode())) + field + name.encode()
        archive.writestr(member, name)
for name in ("whole", "torn"):
    with zipfile.ZipFile(f"entries/{name}.zip", "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("bot.py", bot.partition("\\n")[2])
with open("entries/torn.zip", "r+b") as torn:
    torn.seek(36)
    torn.write(b"not zstd")
"""


@pytest.mark.slow
def test_the_newest_python_reads_unicode_paths_and_zstd_in_a_zip(confined):
    python = conda_environment("python") / "venv/bin/python"
    confined.write("bot.py", script(before="assert open('ходы.txt').read() == 'ходы.txt'\n"))
    confined.write("cup.toml", 'game = "tiger"\ndeals = 1\nsubmissions = "entries"')
    (confined.folder / "entries").mkdir()
    subprocess.run([python, "-W", "ignore", "-c", ZIPS], cwd=confined.folder, check=True)
    with_python(confined, python, "run", "cup.toml", "--out", "run", "--jobs", "1")
    assert (sorted(confined.standings()), confined.faults()) == (["ivan", "whole"], [])
    assert "the zip is damaged" in confined.read("run/logs/torn/build.txt")


@pytest.mark.slow
def test_our_own_python_is_reached_through_links(confined):
    venv, packages = uv_environment(confined)
    (packages / "ours.pth").write_text(f"{ROOT}\n{sysconfig.get_path('purelib')}")
    words = "match tiger-dragon builtin:greedy builtin:random --deals 1 --out run"
    with_python(confined, venv / "bin/python", *words.split(), "--isolation", "sandbox", *SHORT)
    assert confined.faults() == []


@pytest.mark.slow
def test_an_offered_python_is_reached_through_links_and_is_lent_the_sdk(confined):
    (uv_environment(confined)[1] / "course.py").write_text("")
    confined.write("plain.py", script(before="import course\n"))
    confined.write("with_sdk.py", f"import course\n{SDK_BOT}")
    play(confined, "plain.py", "with_sdk.py", read="venv")
    assert confined.faults() == []


def test_an_offered_python_that_does_not_work_is_no_bots_fault(confined):
    uv_environment(confined)
    (confined.folder / "uv/python/cpython-3").unlink()
    confined.write("plain.py", script())
    said = play(confined, "plain.py", "builtin:random", read="venv", code=4).stderr
    assert said.startswith(f"Error: The Python in {confined.folder}/venv cannot run in the sandbox")
    assert confined.stored() == 0


def test_an_sdk_bot_plays_in_the_sandbox(confined):
    confined.write("with_sdk.py", SDK_BOT)
    confined.write(
        "plain.py", script(before="import importlib.util as u\nassert not u.find_spec('tdarena')\n")
    )
    hide(confined)
    play(confined, "with_sdk.py", "plain.py")
    assert confined.faults() == []


def test_unconfined_an_sdk_bot_is_told_which_python_has_the_sdk(arena):
    arena.write("with_sdk.py", SDK_BOT)
    put_first(arena, "bin/python3", f'#!/bin/sh\nexec {REAL_PYTHON} -S "$@"')
    arena.match("with_sdk.py", "builtin:random", *SHORT)
    hint = arena("standings", "run").stdout
    assert f"Its Python lacks tdarena. Run it with {sys.executable}, which has it" in hint


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("node", {"bot.js": ""}),
        ("node", {"run.sh": "exec node bot.js"}),
        ("cc", {"bot.c": "int main(void) { return 0; }"}),
    ],
)
def test_a_toolchain_that_fails_only_inside_stops_the_run_before_any_match(confined, name, files):
    """This one is a program that needs a file from outside its installation."""
    need("cc")
    lacks = f'!fopen("{confined.write("library", "")}", "r")'
    source = confined.write(
        "fake.c",
        f'#include <stdio.h>\nint main(void) {{ return {lacks} && puts("no lib"); }}',
    )
    put_first(confined, f"tools/bin/{name}", "")
    subprocess.run(["cc", "-o", f"tools/bin/{name}", source], cwd=confined.folder, check=True)
    for file, text in files.items():
        confined.write(f"entries/ada/{file}", text)
    confined.write("entries/bob.py", script())
    confined.write("entries/eve.py", script("legal[-1]"))
    confined.write("cup.toml", 'game = "tiger"\ndeals = 1\nsubmissions = "entries"')
    assert confined.refusal("run", "cup.toml", "--out", "run", code=4) == (
        f"Error: The sandbox cannot run {name} (no lib). That is no bot's fault, so nothing more "
        f"was played. Put the real {name} first on the PATH, readable by all, and offer any other "
        'folder that it needs with [sandbox] read. "tdarena doctor" tries every toolchain.\n'
    )
    assert confined.stored() == 0


OLD_BUBBLEWRAP = """\
#!/bin/sh
PATH=/usr/bin:/bin
[ "$1" = --help ] && { BWRAP --help | grep -v -e --size -e -userns -e --argv0; exit; }
if grep -qaz -e '^--size$' -e '^--disable-userns$' "/proc/$$/fd/$2"; then
    echo "bwrap: Unknown option --size" >&2; exit 1
fi
exec env -i BWRAP "$@"
"""


def test_bubblewrap_0_6_confines_and_says_what_it_cannot_bound(confined):
    put_first(confined, "bin/bwrap", OLD_BUBBLEWRAP.replace("BWRAP", shutil.which("bwrap")))
    inside = f"import os\nassert not os.path.exists('{confined.folder}/cup.toml')\n"
    confined.write("plain.py", script(before=inside))
    assert (
        "Warning: This bubblewrap cannot bound scratch space. No file of a bot can pass 64 MB, but "
        "many can fill the machine's memory. Version 0.7 bounds it.\n"
    ) in play(confined, "plain.py", "builtin:random").stderr
    assert confined.faults() == []


@linux_only
@pytest.mark.parametrize(
    "words",
    [
        "setting up uid map: Permission denied",
        "loopback: Failed RTM_NEWADDR: Operation not permitted",
    ],
)
def test_apparmors_refusal_comes_with_the_profile_that_the_docs_give(arena, words):
    put_first(arena, "bin/bwrap", f"#!/bin/sh\necho 'bwrap: {words}' >&2; exit 1")
    said = play(arena, "builtin:greedy", "builtin:random", code=4).stderr
    prose, commands, last = said.split("\n\n")
    assert prose == (
        f"Error: The sandbox is unavailable: bubblewrap is denied a user namespace (bwrap: {words})"
        ". AppArmor does that on Ubuntu 24.04 and later, GitHub's runners included. To let "
        "bubblewrap alone make user namespaces, run:"
    )
    assert last.startswith("No bot was run unconfined.")
    documented = commands.replace(f"{arena.folder}/bin/bwrap", "/usr/bin/bwrap")
    assert f"```sh\n{documented}\n```" in (ROOT / "docs/reference/machines.md").read_text()


GVISOR = """\
import os, sys
sys.modules["psutil"] = None
def refuse(event, arguments):
    if event == "open" and str(arguments[0]).endswith(("/schedstat", "/children", "smaps_rollup")):
        raise FileNotFoundError(2, "No such file or directory")
sys.addaudithook(refuse)
exists = os.path.exists
os.path.exists = lambda path: not str(path).endswith(("/schedstat", "/children")) and exists(path)
"""


@pytest.mark.slow
@linux_only
def test_with_no_schedstat_and_no_psutil_the_wall_clock_decides(arena):
    arena.env["PYTHONPATH"] = str(arena.write("site/sitecustomize.py", GVISOR).parent)
    stray = "import os, time\nif not os.fork():\n    os.setsid()\n    time.sleep(600)\n"
    arena.write("slow.py", script("time.sleep(60)", before=stray))
    done = arena.match("slow.py", "builtin:random", "--move-ms", 1500, *SHORT, jobs=2, process=True)
    assert (
        "Warning: This system does not tell how long a bot waited for a core, so the wall clock "
        "times each move. Leave the machine idle, and keep --jobs within its cores.\n"
    ) in done.stderr
    assert arena.faults() == [("slow", "timeout")] * 2


@pytest.mark.slow
@linux_only
def test_a_plain_install_plays_under_gvisor(arena):
    need("runsc")
    tdarena = conda_environment("python3.11") / "venv/bin/tdarena"
    arena.write("plain.py", script())
    gvisor = ["runsc", f"--root={arena.folder}/state", "--network=none", "--ignore-cgroups"]
    gvisor += ["--rootless"] if os.geteuid() else []
    words = "match tiger plain.py plain.py --deals 1 --jobs 1 --move-ms 60000 --start-ms 60000"
    done = subprocess.run(
        [*gvisor, "do", tdarena, *words.split(), "--format", "json"],
        cwd=arena.folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert done.returncode == 0, done.stderr
    assert "so the wall clock times each move" in done.stderr
    assert [(it["matches"], it["faults"]) for it in json.loads(done.stdout)["bots"]] == [(2, 0)] * 2


def java_kit(arena):
    """The kit, which also logs its properties, and checks that its heap fits in memory."""
    shutil.copytree(ROOT / "bots/kits/java", arena.folder / "kit")
    check = """static {
        if (Runtime.getRuntime().maxMemory() > 700 << 20) System.exit(9);
        System.getProperties().forEach((key, value) -> System.err.println(key + "=" + value));
    }"""
    arena.write("kit/Bot.java", arena.read("kit/Bot.java").rstrip()[:-1] + check + "}")
    return "kit"


@pytest.mark.slow
def test_jdk_8_behind_a_shim(confined):
    jdk = conda_environment("jdk8")
    hide(confined, "java", "javac")
    for name in ("java", "javac"):
        put_first(confined, f".asdf/shims/{name}", f'#!/bin/sh\nexec {jdk}/bin/{name} "$@"')
    play(confined, java_kit(confined), "builtin:random")
    assert confined.faults() == []
    assert "java.version=1.8" in confined.read("run/logs/bot0/log.txt")


@pytest.mark.slow
def test_the_newest_jdk_named_only_by_java_home(confined):
    confined.env["JAVA_HOME"] = str(conda_environment("jdk") / "lib/jvm")
    hide(confined, "java", "javac")
    play(confined, java_kit(confined), "builtin:random")
    assert confined.faults() == []
    assert f"java.home={confined.env['JAVA_HOME']}" in confined.read("run/logs/bot0/log.txt")


@pytest.mark.slow
def test_doctor_says_what_works_and_the_cure_for_the_rest(confined):
    hide(confined, "java", "javac")
    put_first(confined, "shims/jq", "#!/bin/sh\nexit 1")
    lines = confined("doctor").stdout.splitlines()
    states = {line[:13].strip(): line[13:22].strip() for line in lines if line[0] != " "}
    assert list(states)[:5] == ["Fair clock", "Pinning", "File system", "Sandbox", "Python"]
    assert (states["Sandbox"], states["Python"]) == ("ok", "ok")
    assert f"Shell        broken   {confined.folder}/shims/jq" in "\n".join(lines)
    assert len(lines) <= 24
