"""Whether a game's returns can say more than win, draw or loss. OpenSpiel does not declare it."""

from typing import Any

from tdarena.games.game import PlayedFor

#: Most games whose returns run from -1 to 1 are won or lost, and most others are not. These differ.
_EXCEPTIONS: dict[str, PlayedFor] = {
    # The winner is paid by each of the others.
    "chinese_checkers": "place",
    "maedn": "place",
    # 1 for a win, and otherwise 0.
    "capture_the_flag": "place",
    "matrix_shapleys_game": "place",
    # Ships sunk and card points, which may be scaled to lie between -1 and 1.
    "battleship": "score",
    "skat": "score",
}


def played_for(game: Any) -> PlayedFor:
    bounds = game.min_utility(), game.max_utility()
    by_bounds: PlayedFor = "place" if bounds == (-1, 1) else "score"
    parameters = game.get_parameters()
    name = game.get_type().short_name
    while "game" in parameters:  # a wrapper, such as misere
        parameters = parameters["game"]
        name = parameters["name"]
    return _EXCEPTIONS.get(name, by_bounds)
