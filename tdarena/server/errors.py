"""A request that is refused."""

from tdarena.support.text import printable


class HttpError(Exception):
    """Its text is shown to whoever asked, so it names no path and nothing of another's."""

    def __init__(self, status: int, text: str, *, retry_seconds: float | None = None) -> None:
        super().__init__(text)
        self.status = status
        self.text = printable(text)
        self.retry_seconds = retry_seconds
