"""`tune`."""

from typing import Any

import click

from tdarena.cli import options, playing


@click.command()
@click.argument("bot")
@click.option(
    "--param", multiple=True, required=True, metavar="NAME=LOW..HIGH",
    help="A param to tune: of floats if an end has a decimal point, else of whole numbers.",
)  # fmt: skip
@click.option("--game", required=True, metavar="GAME")
@click.option(
    "--against", multiple=True, metavar="BOT", help="Play these rivals, and not the bot itself."
)
@click.option("--write", is_flag=True, help="If there is a gain, put the params in its bot.toml.")
@click.option(
    "--max-deals",
    type=int,
    metavar="N",
    help="A budget of deals.  [default: 5000, or none with --max-minutes]",
)
@click.option("--max-minutes", type=float, metavar="N", help="A budget of time.")
@options.together(options.rules, options.seed)
@options.together(options.opening, options.isolation, options.limits(), options.machines)
@options.format_option("text", "json")
def tune(bot: str, format: str, **given: Any) -> None:
    """Search for the params with which BOT plays best.

    It starts from the bot's own, and spends the last fifth of its budget on measuring the gain.
    """
    from tdarena import api

    with playing.shown(given) as keywords:
        conclusion = api.tune(bot, **keywords)
    playing.show_conclusion(conclusion, format)


COMMANDS = (tune,)
