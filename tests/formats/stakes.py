"""Simulated games that are played for score, in which a bot's weakness costs it a known mean.

A weakness is given as a loss in Elo, and each of those costs `per_elo` in a match.
"""

from statistics import fmean


class Steady:
    """A weaker bot scores less in every match. Luck is about as wide as that of a place."""

    per_elo = 0.01

    def own_score(self, loss, dice):
        return 4 * dice.random() - 2 - self.per_elo * loss

    def scores(self, losses, dice):
        """Zero-sum: what one seat loses, the others share."""
        own = [self.own_score(loss, dice) for loss in losses]
        mean = fmean(own)
        return [score - mean for score in own]


class RareLosses(Steady):
    """A weaker bot wins more matches, and more often loses 50: at 100 Elo, once in fifty."""

    per_elo = 0.008

    def own_score(self, loss, dice):
        is_ruined = dice.random() < loss / 5000
        return 2 * dice.random() - 1 + 0.002 * loss - 50 * is_ruined
