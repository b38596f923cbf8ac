"""The Overview's charts, in text. Each bar has a label and a number, so colour only decorates."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from math import ceil

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget

from ...core import clock
from ...core.agents import agent_label
from ...core.api.overview import TRUST_BANDS, Figures
from ...core.model import Status
from ..format import words
from ..format.maintenance import size
from ..format.words import STATUS_MARKS
from .lines import MUTED, STATUS_STYLES, fit, muted, spread, text, wrap

RISING = " ▁▂▃▄▅▆▇█"
THICK, THIN = "▏▎▍▌▋▊▉█", "╸━"  # a cell, by growing parts. Thick bars need a line between them
TINTS = ("$text-primary", "$text-accent", "$text-success", "$text-secondary")
LONGEST_LABEL = 15
LEAST_SCALE = 2  # or one session a day would fill the box
TALL_ENOUGH = 3  # spare lines, for the columns of all agents together
Draw = Callable[[int, int], list[Content]]
TOKENS_NOTE = "Estimated, at four characters a token."
SPACE_NOTE = "Press A to archive old logs."
STATUS_ORDER = sorted(Status, key=lambda status: status is not Status.CURRENT)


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
        self.draw: Draw = message_only("Counting…")

    def show(self, draw: Draw, note: str = "") -> None:
        self.draw, self.border_subtitle = draw, text(note)
        self.refresh()

    def render(self) -> Content:
        width, height = self.size
        return Content("\n").join(fit(line, width) for line in self.draw(width, height)[:height])


def message_only(message: str) -> Draw:
    return lambda width, _: wrap(muted(message), width)


def short(count: int) -> str:
    """Returns a count in at most four characters: 987, 1.2k, 34k, 5.6M."""
    amount = float(count)
    for unit in ("", "k", "M"):
        if amount < 999.5:
            return f"{amount:.1f}{unit}" if unit and amount < 9.95 else f"{amount:.0f}{unit}"
        amount /= 1000
    return f"{amount:.1f}G"


def bars(rows: Sequence[Bar], footnote: str = "") -> Draw:
    """Draws a horizontal bar for each row."""

    def draw(width: int, height: int) -> list[Content]:
        margin, digits = max(len(r.label) for r in rows), max(len(r.shown) for r in rows)
        room, most = max(width - margin - digits - 2, 1), max(r.amount for r in rows) or 1
        notes = wrap(muted(footnote), width) if footnote else []
        spaced = 2 * len(rows) + len(notes) <= height
        lines, parts = [], THICK if spaced else THIN
        for row in rows:
            whole, part = divmod(ceil(row.amount / most * room * len(parts)), len(parts))
            bar = (parts[-1] * whole + (parts[part - 1] if part else "")).ljust(room)
            number = (row.shown.rjust(digits), "bold" if row.amount else MUTED)
            lines.append(text(row.label.ljust(margin + 1), (bar, row.style), " ", number))
            if spaced:
                lines.append(text(""))
        return lines + notes if len(lines + notes) <= height else lines

    return draw


def _days_per_column(days: int, room: int) -> int:
    return next((step for step in (1, 2, 3, 7, 14) if ceil(days / step) <= room), 30)


def calendar(series: Mapping[str, Counter[int]], days: int) -> Draw:
    """Draws a row of columns for each name, all on one scale. The counts are by days ago."""

    def draw(width: int, height: int) -> list[Content]:
        rows = _busiest(series, max(height - 1, 1))
        longest = max(text(name).cell_length for name in (*rows, "peak 99/day"))
        margin = min(longest, LONGEST_LABEL) + 1
        room = max(width - margin - 5, 1)
        step = _days_per_column(days, room)
        count = ceil(days / step)
        cell = max(room // count, 1)
        columns = {
            name: [sum(by_day[n * step + d] for d in range(step)) for n in reversed(range(count))]
            for name, by_day in rows.items()
        }

        def line(name: str, drawn: Content, total: str = "") -> Content:
            label = fit(text(name), margin - 1)
            gap = " " * (margin - label.cell_length)
            return text(label, gap, drawn, (total.rjust(5) if total else "", "bold"))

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
        for number, (name, values) in enumerate(columns.items(), 1 if lines else 0):
            drawn = _columns(values, tallest, cell, TINTS[number % len(TINTS)])
            lines.append(line(name, drawn, short(sum(values))))
        first = words.calendar_day(clock.today() - timedelta(days=days - 1))
        axis = spread(muted(first), muted("today"), max(count * cell, len(first) + 6))
        scale = f"peak {short(most)}/{'day' if step == 1 else f'{step}d'}"
        return [*lines, text(muted(scale.ljust(margin)), axis)]

    return draw


def _busiest(series: Mapping[str, Counter[int]], most: int) -> dict[str, Counter[int]]:
    """Returns at most `most` series, the busiest first. The rest share the last row."""
    names = sorted(series, key=lambda name: (-series[name].total(), name))
    if len(names) <= most:
        return {name: series[name] for name in names}
    rest = names[most - 1 :]
    together = sum((series[name] for name in rest), Counter[int]())
    return {**{name: series[name] for name in names[: most - 1]}, f"{len(rest)} others": together}


def _columns(
    values: Sequence[int], most: int, cell: int, style: str, level: int = 0, levels: int = 1
) -> Content:
    """Draws one line of columns that are `levels` high, with the top eighth kept clear."""
    thick = max(cell - 1, 1)
    pieces = []
    for value in values:
        eighths = min(max(ceil(value / most * (levels * 8 - 1)) - level * 8, 0), 8)
        is_gap = not (value or level)
        glyphs = "·".center(thick) if is_gap else RISING[eighths] * thick
        pieces.append((glyphs.ljust(cell), MUTED if is_gap else style))
    return text(*pieces)


class FigureCharts(Vertical):
    """The five charts together."""

    DEFAULT_CSS = """
    FigureCharts {
        height: 2fr;
        Horizontal { height: 1fr; }
        #holdings { max-height: 12; }
        #activity { width: 66fr; }
        #tokens, #space { width: 34fr; }
        #statuses { width: 36fr; }
        #trust { width: 30fr; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self.activity = Chart("Sessions by day and agent", "activity")
        self.tokens, self.space = Chart("Tokens", "tokens"), Chart("Space", "space")
        self.statuses, self.trust = Chart("Facts", "statuses"), Chart("Trust", "trust")

    def compose(self) -> ComposeResult:
        yield Horizontal(self.activity, self.tokens)
        yield Horizontal(self.statuses, self.trust, self.space, id="holdings")

    def say(self, message: str) -> None:
        for chart in self.query(Chart):
            chart.show(message_only(message))

    def show(self, figures: Figures, days: int) -> None:
        self._show_activity(figures, days)
        self._show_facts(figures)
        tokens = {name: getattr(figures, name) for name in ("captured", "stored", "injected")}
        rows = [Bar(name, count, f"~{short(count)}") for name, count in tokens.items()]
        self.tokens.show(bars(rows, TOKENS_NOTE), "all projects")
        rows = [Bar(name, used, size(used), "$text-accent") for name, used in figures.space.items()]
        self.space.show(bars(rows, SPACE_NOTE), f"{size(sum(figures.space.values()))} in all")

    def _show_activity(self, figures: Figures, days: int) -> None:
        series = {
            agent_label(host): recent
            for host, by_day in figures.activity.items()
            if (recent := Counter({ago: n for ago, n in by_day.items() if ago < days}))
        }
        total = sum(recent.total() for recent in series.values())
        advice = "d looks further back." if figures.activity else "r reads your agents' history."
        draw = calendar(series, days) if series else message_only(f"None in this time. {advice}")
        self.activity.show(draw, f"{total:,} in the last {days} days")

    def _show_facts(self, figures: Figures) -> None:
        counts = figures.statuses
        rows = [
            Bar(f"{STATUS_MARKS[s]} {s}", counts[s], short(counts[s]), STATUS_STYLES.get(s, MUTED))
            for s in STATUS_ORDER
        ]
        self.statuses.show(bars(rows), f"{counts.total():,} in all")
        wide = 100 // TRUST_BANDS
        rows = [
            Bar(f"{band * wide}–{(band + 1) * wide}%", count, short(count), "$text-success")
            if band
            else Bar(f"<{wide}%", count, short(count), "$text-warning")
            for band, count in enumerate(figures.trust)
        ]
        self.trust.show(bars(rows[::-1]), f"{sum(figures.trust):,} in force")
