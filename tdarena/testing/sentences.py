"""Checking that a game can put each move of a match into a sentence."""

from collections.abc import Sequence
from random import Random

from tdarena.games import Game, Played, Rules
from tdarena.games.registry import AnyGame
from tdarena.testing.contract import PlayedStep, expect, objections, play_step


def check_sentences(
    kind: type[AnyGame], rules: Rules, players: int, seed: int, steps: Sequence[PlayedStep]
) -> None:
    """Each step is told to one watcher, as that watcher heard it."""
    words = kind.explain_words(rules, players).items()
    is_text = all(isinstance(text, str) for pair in words for text in pair)
    expect(is_text, "make explain_words() return a string for each word.")
    if kind.explain_move is Game.explain_move:
        return
    game, rng = kind(rules, players, seed), Random(seed)
    follower, followed, made = kind(rules, players, seed), 0, 0

    def before() -> AnyGame:
        nonlocal followed
        for step in steps[followed : max(0, made - 1)]:
            play_step(follower, step)
            followed += 1
        return follower

    names = [f"seat {seat}" for seat in range(players)]
    for made, step in enumerate([{}, *steps]):
        seat, heard = rng.choice([None, *range(players)]), dict(step)
        if step:
            objections(game, step)
            heard |= {it: game.told(it, step[it]) for it in step if seat not in (None, it)}
            game.news.clear()
            play_step(game, step)
        events = [event for to, event in game.news if seat is None or to in (None, seat)]
        told = game.explain_move(Played(seat, names, heard, events, before))
        expect(isinstance(told, str), "make explain_move() return a string, at step {}.", made)
