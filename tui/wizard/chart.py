"""Space by project and month: a row of bars for each project, starred where space is freed."""

from collections import Counter
from dataclasses import dataclass
from math import ceil

from textual.content import Content

from ...core import clock
from ...core.api import Memory
from ...core.api.maintenance import ArchivePlan
from ..format.maintenance import size
from ..widgets.lines import MUTED, fit, muted, text

BARS = "▁▂▃▄▅▆▇"  # not the full block, which would run into the row above
FREED = "$text-warning"
MOST_ROWS = 15
TOTAL_WIDTH = 8
LABEL_WIDTH = len("2026-03 ")
WIDTH_WITH_SIZE = len("▇* 12.3 MB ")
Cells = Counter[tuple[str, int]]  # bytes by project, and by months since the year 0


@dataclass(frozen=True)
class SpaceChart:
    used: Cells
    freed: Cells

    def lines(self, width: int) -> list[Content]:
        if not self.used:
            return []
        names = [name for name, _ in _by_project(self.used).most_common()]
        if len(names) > MOST_ROWS:
            names[MOST_ROWS - 1 :] = [f"{len(names) - MOST_ROWS + 1} others"]
        margin = min(max(text(name).cell_length for name in names), width // 4) + 1
        room = max(width - margin - 2 * TOTAL_WIDTH, LABEL_WIDTH)
        oldest, newest = (pick(month for _, month in self.used) for pick in (min, max))
        months = range(max(oldest, newest + 1 - room // 2), newest + 1)
        cell = min(room // len(months), WIDTH_WITH_SIZE)
        span = max(cell * len(months), LABEL_WIDTH)
        used, freed = (_folded(cells, names, months[0]) for cells in (self.used, self.freed))
        most, totals, savings = max(used.values()), _by_project(used), _by_project(freed)
        heads = f"{'logs':>{TOTAL_WIDTH}}{'freed':>{TOTAL_WIDTH}}"
        lines = [muted(" " * margin + _axis(months, cell, span) + heads)]
        for name in names:
            bars = text(*(_bar(used[name, m], freed[name, m], most, cell) for m in months))
            saving = size(savings[name]) if savings[name] else "-"
            lines.append(
                text(
                    _padded(fit(text(name), margin - 1), margin),
                    _padded(bars, span),
                    size(totals[name]).rjust(TOTAL_WIDTH),
                    (saving.rjust(TOTAL_WIDTH), FREED if savings[name] else MUTED),
                )
            )
        earlier = ", first with earlier" if oldest < months[0] else ""
        scale = f" freed, all or part · {BARS[-1]} {size(most)} · a bar a month{earlier}"
        return [*lines, text(("*", FREED), muted(scale))]


def chart_of(memory: Memory, plan: ArchivePlan) -> SpaceChart:
    """Returns the chart of all raw logs, and of what the plan would free."""
    names = {project.id: project.name for project in memory.projects.list()}
    chart, sizes = SpaceChart(Counter(), Counter()), memory.maintenance.session_sizes()
    for space in memory.maintenance.space_by_month():
        chart.used[names.get(space.project_id, ""), _number(space.month)] += space.bytes
    for session in plan.sessions:
        month = _number(f"{clock.local(session.ended_at):%Y-%m}")
        chart.freed[names.get(session.project_id, ""), month] += sizes.get(session.id, 0)
    return chart


def _number(month: str) -> int:
    year, within = map(int, month.split("-"))
    return year * 12 + within - 1


def _by_project(cells: Cells) -> Counter[str]:
    totals = Counter[str]()
    for (name, _), count in cells.items():
        totals[name] += count
    return totals


def _folded(cells: Cells, names: list[str], first: int) -> Cells:
    """Adds what has no room to the last row and the first column."""
    folded: Cells = Counter()
    for (name, month), count in cells.items():
        folded[name if name in names else names[-1], max(month, first)] += count
    return folded


def _axis(months: range, cell: int, span: int) -> str:
    every = ceil(LABEL_WIDTH / cell)
    labels = (f"{m // 12}-{m % 12 + 1:02}".ljust(every * cell) for m in months[::every])
    whole = (label for n, label in enumerate(labels) if n * every * cell + LABEL_WIDTH <= span + 1)
    return "".join(whole)[:span].ljust(span)


def _bar(used: int, freed: int, most: int, width: int) -> Content:
    if not used:
        return muted("·".ljust(width))
    bar = BARS[ceil(used / most * len(BARS)) - 1] + ("*" if freed else " ")
    amount = f" {size(used)}" if width >= WIDTH_WITH_SIZE else ""
    return _padded(text((bar, FREED if freed else "$text-primary"), amount), width)


def _padded(content: Content, width: int) -> Content:
    return content.pad_right(width - content.cell_length)
