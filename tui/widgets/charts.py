"""Small charts in text. Every bar has its label and its number, so colour only decorates."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from math import ceil

from textual.content import Content
from textual.widget import Widget

from ...core import clock
from ..format import words
from .lines import MUTED, fit, muted, spread, text, wrap

RISING = " ▁▂▃▄▅▆▇█"
THICK, THIN = "▏▎▍▌▋▊▉█", "╸━"  # a cell, by growing parts. Thick bars need a line between them
TINTS = ("$text-primary", "$text-accent", "$text-success", "$text-secondary")
LONGEST_LABEL = 15
LEAST_SCALE = 2  # or one session a day would fill the box
TALL_ENOUGH = 3  # spare lines, for the columns of all agents together
Draw = Callable[[int, int], list[Content]]


@dataclass(frozen=True)
class Bar:
    label: str
    amount: int
    shown: str
    style: str = TINTS[0]


class Chart(Widget):
    """A titled box that is drawn anew for its width and height."""

    ALLOW_SELECT = False
    DEFAULT_CSS = """
    Chart {
        height: 100%;
        padding: 0 1;
        border: round $foreground 25%;
        border-title-color: $text-muted;
        border-subtitle-color: $text-muted;
        text-wrap: nowrap;
    }
    """

    def __init__(self, title: str, id: str) -> None:
        super().__init__(id=id)
        self.border_title = title
        self.draw: Draw = saying("Counting…")

    def show(self, draw: Draw, note: str = "") -> None:
        self.draw, self.border_subtitle = draw, text(note)
        self.refresh()

    def render(self) -> Content:
        width, height = self.size
        return Content("\n").join(fit(line, width) for line in self.draw(width, height)[:height])


def saying(message: str) -> Draw:
    return lambda width, _: wrap(muted(message), width)


def short(count: int) -> str:
    """At most four characters: 987, 1.2k, 34k, 5.6M."""
    amount = float(count)
    for unit in ("", "k", "M"):
        if amount < 999.5:
            return f"{amount:.1f}{unit}" if unit and amount < 9.95 else f"{amount:.0f}{unit}"
        amount /= 1000
    return f"{amount:.1f}G"


def bars(rows: Sequence[Bar], footnote: str = "") -> Draw:
    def draw(width: int, height: int) -> list[Content]:
        margin, digits = max(len(r.label) for r in rows), max(len(r.shown) for r in rows)
        room, most = max(width - margin - digits - 2, 1), max(r.amount for r in rows) or 1
        notes = wrap(muted(footnote), width) if footnote else []
        spaced = 2 * len(rows) + len(notes) <= height
        lines, parts = [], THICK if spaced else THIN
        for row in rows:
            whole, part = divmod(ceil(row.amount / most * room * len(parts)), len(parts))
            bar = (parts[-1] * whole + parts[part - 1] * bool(part)).ljust(room)
            number = (row.shown.rjust(digits), "bold" if row.amount else MUTED)
            lines.append(text(row.label.ljust(margin + 1), (bar, row.style), " ", number))
            lines += [text("")] * spaced
        return lines + notes if len(lines + notes) <= height else lines

    return draw


def days_per_column(days: int, room: int) -> int:
    return next((step for step in (1, 2, 3, 7, 14) if ceil(days / step) <= room), 30)


def calendar(series: Mapping[str, Counter[int]], days: int) -> Draw:
    """A row of columns for each name, all on one scale. The counts are by days ago."""

    def draw(width: int, height: int) -> list[Content]:
        rows = _busiest(series, max(height - 1, 1))
        longest = max(text(name).cell_length for name in (*rows, "peak 99/day"))
        margin = min(longest, LONGEST_LABEL) + 1
        room = max(width - margin - 5, 1)
        step = days_per_column(days, room)
        count = ceil(days / step)
        cell = max(room // count, 1)
        columns = {
            name: [sum(by_day[n * step + d] for d in range(step)) for n in reversed(range(count))]
            for name, by_day in rows.items()
        }

        def line(name: str, drawn: Content, total: str = "") -> Content:
            label = fit(text(name), margin - 1)
            gap = " " * (margin - label.cell_length)
            return text(label, gap, drawn, (total.rjust(5 * bool(total)), "bold"))

        lines = []
        most = max(map(max, columns.values()))
        if (spare := height - len(rows) - 1) >= TALL_ENOUGH:
            if len(rows) == 1:  # its own row would say the same again
                spare, (name,) = spare + 1, rows
                totals, columns = columns[name], {}
            else:
                name, totals = "All", [sum(day) for day in zip(*columns.values(), strict=True)]
            most = max(totals)
            for level in reversed(range(spare)):
                drawn = _columns(totals, max(most, LEAST_SCALE), cell, TINTS[0], level, spare)
                lines.append(line("", drawn) if level else line(name, drawn, short(sum(totals))))
        tallest = max((max(values) for values in columns.values()), default=1)
        for number, (name, values) in enumerate(columns.items(), bool(lines)):
            drawn = _columns(values, tallest, cell, TINTS[number % len(TINTS)])
            lines.append(line(name, drawn, short(sum(values))))
        first = words.calendar_day(clock.today() - timedelta(days=days - 1))
        axis = spread(muted(first), muted("today"), max(count * cell, len(first) + 6))
        scale = f"peak {short(most)}/{'day' if step == 1 else f'{step}d'}"
        return [*lines, text(muted(scale.ljust(margin)), axis)]

    return draw


def _busiest(series: Mapping[str, Counter[int]], most: int) -> dict[str, Counter[int]]:
    """Those that have no room share the last row."""
    names = sorted(series, key=lambda name: (-series[name].total(), name))
    if len(names) <= most:
        return {name: series[name] for name in names}
    rest = names[most - 1 :]
    together = sum((series[name] for name in rest), Counter[int]())
    return {**{name: series[name] for name in names[: most - 1]}, f"{len(rest)} others": together}


def _columns(
    values: Sequence[int], most: int, cell: int, style: str, level: int = 0, levels: int = 1
) -> Content:
    """One line of columns that are `levels` high. The top eighth stays clear of the line above."""
    thick = cell - (cell > 1)
    pieces = []
    for value in values:
        eighths = min(max(ceil(value / most * (levels * 8 - 1)) - level * 8, 0), 8)
        is_gap = not (value or level)
        glyphs = "·".center(thick) if is_gap else RISING[eighths] * thick
        pieces.append((glyphs.ljust(cell), MUTED if is_gap else style))
    return text(*pieces)
