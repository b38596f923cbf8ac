"""The arithmetic of scrolling through items of different heights, measuring only those near."""

from collections.abc import Callable, Iterator

Spot = tuple[int, int]  # an item, and a line within it


class Viewport:
    def __init__(self, measure: Callable[[int], int]) -> None:
        self.measure = measure
        self.count = 0
        self.height = 0
        self.top: Spot = (0, 0)

    def visible(self) -> Iterator[Spot]:
        item, line = self.top
        for _ in range(self.height):
            if item >= self.count:
                return
            yield item, line
            item, line = (item, line + 1) if line + 1 < self.measure(item) else (item + 1, 0)

    def last_line(self, item: int) -> Spot:
        return item, self.measure(item) - 1

    def shows(self, spot: Spot) -> bool:
        return spot in self.visible()

    def place(self, spot: Spot, row: int = 0) -> None:
        """Scrolls so that the spot is on this row, as far as the ends allow."""
        if not self.count or not self.height:
            self.top = spot if spot[0] < self.count else (0, 0)
            return
        item = min(spot[0], self.count - 1)
        self.top = self._moved((item, min(spot[1], self.measure(item) - 1)), -row)
        if missing := self.height - sum(1 for _ in self.visible()):
            self.top = self._moved(self.top, -missing)

    def scroll(self, lines: int) -> None:
        self.place(self.top, -lines)

    def reveal(self, item: int) -> None:
        """Scrolls as little as will show the whole item, or else its start."""
        if not self.height:
            return
        if (item, 0) > self.top and not self.shows(self.last_line(item)):
            self.place(self.last_line(item), self.height - 1)
        if not self.shows((item, 0)):
            self.place((item, 0))

    def thumb(self) -> range:
        """Returns the rows of the scroll bar's thumb. Items count alike, as few are measured."""
        spots = list(self.visible())
        if not spots or (spots[0] == (0, 0) and spots[-1] == self.last_line(self.count - 1)):
            return range(0)
        (first, skipped), (last, shown) = spots[0], spots[-1]
        start = (first + skipped / self.measure(first)) / self.count
        end = (last + (shown + 1) / self.measure(last)) / self.count
        top = min(int(start * self.height), self.height - 1)
        return range(top, max(top + 1, round(end * self.height)))

    def _moved(self, spot: Spot, lines: int) -> Spot:
        item, line = spot[0], spot[1] + lines
        while line < 0 and item > 0:
            item -= 1
            line += self.measure(item)
        while line >= self.measure(item) and item < self.count - 1:
            line -= self.measure(item)
            item += 1
        return item, max(0, min(line, self.measure(item) - 1))
