import difflib

import pytest

from tests.output.transcript import REVIEWED, Transcript


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    """A test that takes `tdarena` passes if its transcript is `reviewed/NAME.txt`."""
    result = yield
    if transcript := pyfuncitem.funcargs.get("tdarena"):
        name = pyfuncitem.name.removeprefix("test_").replace("[", "_").rstrip("]")
        path, found = REVIEWED / f"{name}.txt", transcript.text()
        if pyfuncitem.config.getoption("rewrite"):
            path.write_text(found, "utf-8")
        reviewed = path.read_text("utf-8") if path.exists() else ""
        if found != reviewed:
            lines = (text.splitlines(keepends=True) for text in (reviewed, found))
            difference = "".join(difflib.unified_diff(*lines, path.name, "now"))
            pytest.fail(f"{difference}\nIf that is right, run pytest with --rewrite.", False)
    return result


@pytest.fixture
def tdarena(arena):
    return Transcript(arena)
