"""The deals that a process has met, at about a bit each, since it may play millions."""

_DEALS_IN_PAGE = 1024


class DealSet:
    def __init__(self) -> None:
        self._pages: dict[int, int] = {}
        self.count = 0

    def __contains__(self, deal: int) -> bool:
        page, bit = divmod(deal, _DEALS_IN_PAGE)
        return bool(self._pages.get(page, 0) >> bit & 1)

    def add(self, deal: int) -> None:
        """Add a deal that it does not have."""
        page, bit = divmod(deal, _DEALS_IN_PAGE)
        self._pages[page] = self._pages.get(page, 0) | 1 << bit
        self.count += 1
