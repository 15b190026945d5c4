"""A starter pack's page on its game: the rules in play, and one turn as a bot meets it."""

import json
import re
import textwrap
from pathlib import Path

import tdarena
from tdarena.core.match import Match, Setup, call_game
from tdarena.core.seating import TimeBank
from tdarena.core.settings import Settings
from tdarena.games import Dice
from tdarena.games.freeform import Examples
from tdarena.games.game import playable
from tdarena.games.registry import BUILT_IN
from tdarena.protocols.json_lines import JsonLines
from tdarena.support.toml_text import rule_pairs

#: Of the example's deal. It has nothing to do with the contest's seed.
_SEED = 1
#: The example is the last turn of so many, by when there is something to see.
_TURNS = 5
_WIDTH = 100

_PAGE = """\
# {name}

{rules}

This contest has {players} seats{options}.{more}

## A turn

Your bot is sent lines of JSON. Each one that has an `id` gets one line back, with that `id`. The
kit does this for you, and calls `choose` with the `view` and the `legal` moves of each request.
`schema.json` has the type of every field, event and message.
"""
_TURN = """
This is a position from a match of random moves, as seat {seat} sees it:

```text
{picture}
```

The match began with this message, which needs no reply:

```json
{start}
```

The request for the move follows. `view` is all that the seat can see, `events` is what it has seen
happen since its last message, and `ms` is the time that it may take.

```json
{act}
```

{how}:

```json
{reply}
```
"""
_LISTED = "The move is one of `legal`, spelled exactly as it is there"
_FREEFORM = "`legal` has only an example, and any move that the game accepts will do"


def game_pages(settings: Settings) -> dict[str, bytes]:
    """`GAME.md`, and for a built-in game its page of the manual."""
    setup, pages = Setup.of(settings), {}
    if settings.game in BUILT_IN:
        pages["RULES.md"] = _manual_page(settings.game)
    told = call_game(
        setup.game,
        lambda: "its rules",
        lambda: setup.game.explain_rules(setup.rules, setup.players),
    )
    options = ", ".join(f"`{pair}`" for pair in rule_pairs(settings.rules) if "\n" not in pair)
    page = _PAGE.format(
        name=settings.game_name,
        rules="\n\n".join(textwrap.fill(paragraph, _WIDTH) for paragraph in told),
        players=settings.players,
        options=f", and the options {options}" if options else "",
        more="\n`RULES.md` has the whole rules, and says what each field of the view means."
        * bool(pages),
    )
    page += call_game(setup.game, lambda: "an example of a turn", lambda: _turn(setup, settings))
    return {name: text.encode() for name, text in {"GAME.md": page, **pages}.items()}


def _manual_page(game: str) -> str:
    """Without its links, which lead to pages that the pack lacks. The wheel carries a copy."""
    package = Path(tdarena.__file__).parent
    folder = package / "rules" if (package / "rules").is_dir() else package.parent / "docs/games"
    page = (folder / f"{game}.md").read_text("utf-8")
    return re.sub(r"\[([^\]]+)\]\((?!http)[^)]+\)", r"\1", page)


def _turn(setup: Setup, settings: Settings) -> str:
    match, dice, told = Match(setup, _SEED), Dice(_SEED, "example"), ""
    banks = [TimeBank(settings.limits)] * setup.players
    turns, move = match.turns(), None
    for _ in range(_TURNS):
        try:
            seat, legal, _ = turns.send(move)
        except StopIteration:
            break
        move = dice.choice(playable(legal, match.game.concessions))
        codec = JsonLines(lambda _: None)
        told = _TURN.format(
            seat=seat,
            picture=match.game.render(seat).rstrip(),
            start=_spread(codec.start(match.seating(seat, {}, banks))),
            act=_spread(codec.act(match.inboxes[seat], legal)),
            how=_FREEFORM if isinstance(legal, Examples) else _LISTED,
            reply=json.dumps({"id": 1, "move": move}, ensure_ascii=False),
        )
        match.inboxes[seat].clear()
    return told


def _spread(line: bytes | bytearray) -> str:
    return _laid_out(json.loads(line), "")


def _laid_out(value: object, indent: str) -> str:
    """As JSON, on one line if it fits, and else with a line for each of its parts."""
    line, inner = json.dumps(value, ensure_ascii=False), f"{indent}  "
    if len(indent) + len(line) <= _WIDTH - 20:
        return line
    if isinstance(value, dict):
        parts = [f"{json.dumps(key)}: {_laid_out(part, inner)}" for key, part in value.items()]
    elif isinstance(value, list) and any(isinstance(part, dict | list) for part in value):
        parts = [_laid_out(part, inner) for part in value]
    else:
        return line
    return f"{line[0]}\n{inner}" + f",\n{inner}".join(parts) + f"\n{indent}{line[-1]}"
