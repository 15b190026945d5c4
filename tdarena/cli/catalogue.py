"""`games` and `schema`."""

import click

from tdarena.cli import console


@click.command()
@click.argument("specs", nargs=-1, metavar="[GAME]...")
def games(specs: tuple[str, ...]) -> None:
    """List the games, their options and their built-in bots.

    "openspiel" lists the names of OpenSpiel's games.
    """
    import textwrap

    from tdarena.games.openspiel import openspiel_names
    from tdarena.games.registry import check_is_fit, game_names, load_game
    from tdarena.report.games import describe_game
    from tdarena.support.errors import ArenaError

    described = []
    for spec in specs or game_names():
        if spec in ("openspiel", "openspiel:"):
            names = f"Each of these is a game, as openspiel:NAME: {', '.join(openspiel_names())}."
            described.append(textwrap.fill(names, 100))
            continue
        try:
            check_is_fit(spec, {})
            described.append(describe_game(load_game(spec)))
        except ArenaError as error:
            if specs:
                raise
            console.warn(str(error))  # one broken plug-in should not hide the others
    if not specs:
        described.append(
            'Other games are named FILE.py:CLASS, "referee:COMMAND" or openspiel:NAME. '
            "To list those names: tdarena games openspiel"
        )
    console.show("\n\n".join(described))


@click.command()
@click.argument("game", required=False)
def schema(game: str | None) -> None:
    """Print JSON Schema for the messages, views and events."""
    import json

    from tdarena.games.registry import BUILT_IN, load_game
    from tdarena.workbench.schema import schema_for

    chosen = [load_game(spec) for spec in ([game] if game else BUILT_IN)]
    console.show(json.dumps(schema_for(chosen), indent=2))
