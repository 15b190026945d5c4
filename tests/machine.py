"""What the tests need from outside the project."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tdarena.process.opens import can_watch

ROOT = Path(__file__).parent.parent
MAVEN_REPOSITORY = Path("/usr/share/maven-repo")


def need(*programs):
    """Skip the test if a program is missing. In CI that is a failure."""
    for program in programs:
        if not shutil.which(program):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


def need_openspiel():
    """The module `pyspiel`, which is not built for every machine."""
    return __import__("pyspiel") if os.environ.get("CI") else pytest.importorskip("pyspiel")


def need_engines(*engines):
    """Debian puts them in a folder that may not be on the PATH."""
    need_openspiel()
    need(*(it for it in engines if not shutil.which(it, path="/usr/games")))


def maven_version(artifact):
    """The newest that Debian's packages have installed."""
    jars = MAVEN_REPOSITORY.glob(f"**/{artifact}/[0-9]*/*.jar")
    if not (versions := [jar.parent.name for jar in jars]):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{artifact} is not installed")
    return max(versions, key=lambda it: list(map(int, re.findall(r"\d+", it))))


def reference_data(name):
    """A file of public reference results, which are kept beside the project."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the reference file {name} is absent")
    return path


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux")


def need_sandbox():
    need("bwrap")
    if subprocess.run(["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"]).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("bubblewrap cannot start here")


def conda_environment(name):
    """One of those that .ci/environments installs, in the folder that TEST_ENVIRONMENTS names."""
    if not (folder := os.environ.get("TEST_ENVIRONMENTS")):
        is_failure = os.environ.get("CI") and shutil.which("micromamba")
        (pytest.fail if is_failure else pytest.skip)("TEST_ENVIRONMENTS is not set")
    return Path(folder, name)


def need_watching():
    """Skip the test where tdarena cannot observe the files that a bot opens."""
    if not can_watch():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("files cannot be watched here")
