"""Writing to the terminal, and being told to stop."""

import signal
import sys
from collections.abc import Iterable

from tdarena.report.terminal import complain as complain
from tdarena.report.terminal import warn as warn
from tdarena.support.text import printable

#: The real standard output. While a command runs, whatever else is printed goes to standard error.
RESULTS = sys.stdout
_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Interrupted(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.signal = number
        self.message = "Interrupted."


class Signals:
    """Turns the first signal to stop into `Interrupted`, and ignores those that follow it."""

    def __init__(self) -> None:
        self.interruption: Interrupted | None = None
        sys.unraisablehook = self._raise_again
        for number in _STOPS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, self._stop)

    def _stop(self, number: int, _: object) -> None:
        if not self.interruption:
            self.interruption = Interrupted(number)
            raise self.interruption

    def _raise_again(self, lost: "sys.UnraisableHookArgs") -> None:
        """Python drops an exception that lands in a finaliser, so send the signal once more."""
        if not isinstance(lost.exc_value, Interrupted):
            sys.__unraisablehook__(lost)
            return
        number, self.interruption = lost.exc_value.signal, None
        signal.signal(signal.SIGALRM, lambda *_: self._stop(number, None))
        signal.setitimer(signal.ITIMER_REAL, 0.01)


def show(text: str) -> None:
    """A result, on standard output."""
    print(printable(text), file=RESULTS)


def show_lines(lines: Iterable[str]) -> None:
    """Data for a program, in UTF-8 whatever the locale."""
    if RESULTS.isatty():
        for line in lines:
            show(line.rstrip("\n"))
    else:
        RESULTS.flush()
        RESULTS.buffer.writelines(line.encode(errors="backslashreplace") for line in lines)


def prompt(question: str) -> str:
    """A line from the person at the terminal. Raises `EOFError`."""
    print(question, end="", file=RESULTS, flush=True)
    # Unbuffered: Python aborts as it exits if an abandoned thread holds the buffer's lock.
    stream = sys.stdin and getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
    if not stream or not (line := stream.readline()):
        raise EOFError
    return line.decode(sys.stdin.encoding).rstrip("\n")
