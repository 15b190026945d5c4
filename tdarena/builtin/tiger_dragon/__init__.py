"""Strategies for Tiger & Dragon."""

from tdarena.builtin.tiger_dragon.lookahead import EFFORT, search
from tdarena.builtin.tiger_dragon.rollout_policy import greedy

__all__ = ["EFFORT", "greedy", "search"]
