"""Dask sets variables for its own sake, which would change how a bot plays or how fast."""

import os

_SET_BY_DASK = (
    "PYTHONHASHSEED",
    "MALLOC_TRIM_THRESHOLD_",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
)


def home_variables() -> dict[str, str]:
    """Those of them that are set here, on the runner's machine."""
    return {name: os.environ[name] for name in _SET_BY_DASK if name in os.environ}


def restore_variables(at_home: dict[str, str]) -> None:
    for name in list(os.environ):
        if name in _SET_BY_DASK or name.startswith(("DASK_", "__DASK_")):
            del os.environ[name]
    os.environ.update(at_home)
