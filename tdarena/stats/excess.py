"""Whether one bot has more of some mishap than chance explains."""

import math

_FALSE_ALARMS = 0.01
#: The alternatives: how far the bot's true share lies from its fair one towards all.
_EXCESSES = (0.2, 0.5, 0.8, 0.99)


def is_in_excess(own: int, others: int, fair_share: float) -> bool:
    """A bot that has only its fair share is found so with a chance of 1%, however often one asks.

    The mean likelihood ratio of the alternatives is a martingale, so Ville's inequality bounds the
    chance that it ever reaches 100.
    """
    ratios = [
        own * math.log1p(excess * (1 / fair_share - 1)) + others * math.log1p(-excess)
        for excess in _EXCESSES
    ]
    top = max(ratios)
    mean = sum(math.exp(ratio - top) for ratio in ratios) / len(ratios)
    return top + math.log(mean) >= -math.log(_FALSE_ALARMS)
