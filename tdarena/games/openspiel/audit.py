"""Which games may be played in a new run. A game with secrets must have been checked.

The check is against the game's rules: a seat learns nothing that is hidden, and misses nothing
that is shown, also while its moves are forced. `tests/games/test_openspiel_secrets.py` repeats it.
"""

from typing import Any

from tdarena.games.openspiel import library
from tdarena.games.openspiel.library import Parameters, Refusal

_DARK_HEX = ("board_size", "gameversion", "num_cols", "num_rows", "obstype")
#: The games with secrets that passed, each with the parameters that may leave their defaults.
CHECKED: dict[str, tuple[str, ...]] = {
    "bargaining": ("discount", "max_num_instances", "max_turns", "prob_end"),
    "battleship": (
        "allow_repeated_shots", "board_height", "board_width", "loss_multiplier", "num_shots",
        "ship_sizes", "ship_values",
    ),
    "bridge": ("dealer", "dealer_vul", "non_dealer_vul", "use_double_dummy_result"),
    "coordinated_mp": (),
    "dark_hex": _DARK_HEX,
    "dark_hex_ir": _DARK_HEX,
    "euchre": ("allow_lone_defender", "stick_the_dealer"),
    "first_sealed_auction": ("max_value", "players"),
    "gin_rummy": (
        "gin_bonus", "hand_size", "knock_card", "num_ranks", "num_suits", "oklahoma",
        "undercut_bonus",
    ),
    "goofspiel": ("imp_info", "num_cards", "num_turns", "players", "points_order", "returns_type"),
    "hearts": (
        "avoid_all_tricks_bonus", "can_lead_any_club", "can_lead_hearts_instead_of_qs", "jd_bonus",
        "must_break_hearts", "no_pts_on_first_trick", "pass_cards", "qs_breaks_hearts",
    ),
    "kriegspiel": ("50_move_rule", "board_size", "threefold_repetition"),
    "kuhn_poker": ("players",),
    "latent_ttt": (),
    "leduc_poker": ("players", "starting_player", "suit_isomorphism"),
    "liars_dice": ("bidding_rule", "dice_sides", "numdice", "players"),
    "liars_dice_ir": ("bidding_rule", "dice_sides", "numdice", "players"),
    "oh_hell": (
        "num_cards_per_suit", "num_suits", "num_tricks_fixed", "off_bid_penalty", "players",
        "points_per_trick",
    ),
    "phantom_ttt": ("gameversion", "obstype"),
    "phantom_ttt_ir": ("gameversion",),
    "repeated_leduc_poker": ("num_hands", "players"),
    "sheriff": (
        "item_penalty", "item_value", "max_bribe", "max_items", "num_rounds", "sheriff_penalty",
    ),
    "skat": (),
    "social_deduction": ("imposters", "max_rounds", "observation_noise", "players"),
    "spades": ("mercy_threshold", "use_mercy_rule", "win_or_loss_bonus", "win_threshold"),
    "tiny_bridge_4p": (),
    "universal_poker": (
        "betting", "bettingAbstraction", "blind", "firstPlayer", "maxRaises", "numBoardCards",
        "numHoleCards", "numPlayers", "numRanks", "numRounds", "numSuits", "raiseSize", "stack",
    ),
}  # fmt: skip

#: The games that failed, or that are unfit for another reason which OpenSpiel does not declare.
REFUSED = {
    "add_noise": "its noise depends on the matches played before, so no match could be replayed",
    "coin_game": library.COOPERATIVE,
    "colored_trails": "the responder is never shown its own chips",
    "crazy_eights": "a seat may never see the first card, and cards left over are misvalued",
    "cribbage": "no seat is ever shown the crib when it is counted",
    "cursor_go": "a side that is losing gets a draw by repeating a position",
    "dark_chess": "its count of moves tells a seat that its rival has moved a pawn in the dark",
    "dou_dizhu": "the peasants are never shown the three cards that the landlord takes",
    "go_fish": "a seat is told the cards that its rival draws",
    "lewis_signaling": library.COOPERATIVE,
    "phantom_go": "a seat hears only of the last try, and misses what the umpire said before it",
    "rbc": "a seat is told that its rival's move was illegal",
    "repeated_poker": "no seat is ever shown the board",
    "trade_comm": library.COOPERATIVE,
}


def objection(parameters: Parameters) -> str | None:
    """Why no new run may play this game, as a clause."""
    try:
        _refuse(parameters)
    except Refusal as refusal:
        return str(refusal)
    return None


def load_or_explain(parameters: Parameters) -> Any:
    """As `library.load`, but a game that fails for a known flaw is refused in our own words."""
    try:
        return library.load(parameters)
    except Refusal:
        _refuse_known(parameters)
        raise


def _refuse(parameters: Parameters) -> None:
    name = parameters["name"]
    _refuse_known(parameters)
    for wrapped in parameters.values():
        if isinstance(wrapped, dict):
            _refuse_wrapped(wrapped)
    if not library.has_secrets(library.load(parameters)):
        return
    unchecked = "has not been checked that a seat sees all that it should and no more"
    if name not in CHECKED:
        raise Refusal(f"it has secrets, and it {unchecked}")
    free = {key: value for key, value in parameters.items() if key in ("name", *CHECKED[name])}
    # A default may follow from other parameters, as Kriegspiel's `fen` does from its board's size.
    declared = library.game_types()[name].parameter_specification
    defaults = declared | library.load(free).get_parameters()
    for key, value in parameters.items():
        if key not in free and value != defaults[key]:
            raise Refusal(f"with this {key}, it {unchecked}. Leave {key} out")


def _refuse_known(parameters: Parameters) -> None:
    """Raise `Refusal` for a flaw that is known without loading the game."""
    name = parameters["name"]
    if name in REFUSED:
        raise Refusal(REFUSED[name])
    if name == "backgammon" and parameters.get("hyper_backgammon"):
        raise Refusal("with hyper_backgammon, OpenSpiel calls every match a draw")
    stones, size = parameters.get("handicap", 0), parameters.get("board_size", 19)
    if name == "go" and stones not in range(10 if size == 19 else 2):
        raise Refusal(
            "OpenSpiel places a handicap only of 2 to 9 stones, and only on a board of 19. "
            "Lower the komi instead"
        )


def _refuse_wrapped(wrapped: Parameters) -> None:
    """A wrapper plays the game as OpenSpiel has it, with none of our mending."""
    name = wrapped["name"]
    if reason := objection(wrapped):
        raise Refusal(f"it wraps {name}, where {reason}")
    if name == "go":
        raise Refusal(f"inside a wrapper, {REFUSED['cursor_go']} in go")
    if library.has_secrets(library.load(wrapped)):
        raise Refusal(f"it wraps {name}, which has secrets and has been checked only by itself")
