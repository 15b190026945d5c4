import os
import sys
from random import Random
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from tests.command import Arena, wait_until

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# The tests start thousands of processes. Each would compile the package, and spin idle threads.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# A bot's `python3` is this one. A version manager's shim would take longer to start than to play.
os.environ["PATH"] = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep the tests' builds and checkouts out of the user's cache."""
    os.environ["TDARENA_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def same_secret_seeds():
    """A run that is begun in this process draws the same seed each time that its test is run."""
    with patch("secrets.randbits", Random(1).getrandbits):
        yield


@pytest.fixture
def arena(tmp_path):
    """The command, in an empty folder. No process that it starts may outlive the test."""
    arena = Arena(tmp_path)
    yield arena
    try:
        wait_until(lambda: not arena.processes(), seconds=5)
    finally:
        for survivor in arena.processes():
            survivor.kill()


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out of `make test`, but not of `make test-all`")


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses
def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "cluster"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


def pytest_addoption(parser):
    parser.addoption(
        "--rewrite", action="store_true", help="Write what the commands print to tests/output."
    )
