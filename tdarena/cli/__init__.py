"""The command line. Each command parses, calls and prints, and imports what it needs when run."""

import contextlib
import gc
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

import tdarena
from tdarena.cli import authors, console, maintainers, organisers, results, serving
from tdarena.cli.console import Interrupted, Signals, complain
from tdarena.support.errors import ArenaError, MachineError

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_SECTIONS = {
    "Commands for a bot's author": authors.COMMANDS,
    "Commands for a contest's entrant": serving.COMMANDS,
    "Commands for a bot's maintainer": maintainers.COMMANDS,
    "Commands for a contest's organiser": organisers.COMMANDS,
    "Commands for reading any run": results.COMMANDS,
}


class _Sectioned(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    (f"{command.name:{width}}", command.get_short_help_str(100))
                    for command in commands
                )


@click.group(
    cls=_Sectioned,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(tdarena.__version__, prog_name="tdarena", message="%(prog)s %(version)s")
@click.pass_context
def cli(context: click.Context) -> None:
    """Play bots against each other at board games, and rate them.

    \b
    To begin:
      tdarena games
      tdarena match GAME builtin:greedy builtin:random
      tdarena new mybot --lang python
    """
    if context.invoked_subcommand in ("run", "match", "regress", "bisect", "tune"):
        from tdarena.runner.pools import fork_server

        context.with_resource(fork_server.started_early())


def _printing_aside(callback: Any) -> Callable[..., None]:
    """A plugged-in game's prints must not land among the results."""

    def call(**arguments: object) -> None:
        console.RESULTS = sys.stdout
        with contextlib.redirect_stdout(sys.stderr):
            callback(**arguments)

    return call


for section in _SECTIONS.values():
    for command in section:
        for inner in command.commands.values() if isinstance(command, click.Group) else [command]:
            inner.callback = _printing_aside(inner.callback)
        cli.add_command(command)


def main() -> None:
    # What imports make is never garbage, and looking through it is much of a short run's time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    signals = Signals()
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    code = run(sys.argv[1:], signals)
    try:
        sys.stdout.flush()
    except OSError:
        # Or Python would try to write what is left again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()  # or Python would collect it all as it exits
    sys.exit(code)


def run(arguments: Sequence[str], signals: Signals | None = None) -> int:
    """Carry out a command line, and give its exit code."""
    try:
        # Not `cli.main`, which exits with 1 on a closed pipe or the end of input.
        try:
            with cli.make_context("tdarena", list(arguments), obj=arguments) as context:
                cli.invoke(context)
        finally:
            sys.stdout.flush()
    except (Exception, Interrupted, SystemExit) as error:
        # A library that is interrupted may raise something else in its place.
        return _explain((signals and signals.interruption) or error)
    return 0


def _explain(error: BaseException) -> int:
    """The exit code. It is 1 only for a verdict, since a nightly job reads it as one."""
    match error:
        case click.exceptions.Exit():
            return error.exit_code
        case click.ClickException():
            error.show()
            return 2
        case Interrupted():
            complain(error.message)
            return 128 + error.signal
        case BrokenPipeError():
            return 141  # as if by SIGPIPE: whoever read us has seen enough
        case ArenaError():
            complain(f"Error: {error}")
            return error.exit_code
        case OSError() | MemoryError():
            complain(f"Error: {MachineError.of(error)}")
            return MachineError.exit_code
    import traceback

    told = "".join(traceback.format_exception(error))
    complain(f"Error: a bug in tdarena or in a plugged-in game.\n{told}")
    return ArenaError.exit_code
