"""What the searches that work on whole arrays share."""

import math
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def draws(rng: Random, *shape: int) -> Array:
    """Whole numbers below 65,536. They are the bot's own dice, so they do not depend on numpy."""
    size = math.prod(shape)
    return np.frombuffer(rng.randbytes(2 * size), "<u2").reshape(shape)
