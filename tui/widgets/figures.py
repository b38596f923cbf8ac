"""The overview's five charts."""

from collections import Counter

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from ...core.agents import agent_label
from ...core.api.overview import TRUST_BANDS, Figures
from ...core.model import Status
from ..format.maintenance import size
from ..format.words import STATUS_MARKS
from .charts import Bar, Chart, bars, calendar, saying, short
from .fact_line import STATUS_STYLES
from .lines import MUTED

TOKENS_NOTE = "Estimated, at four characters a token."
SPACE_NOTE = "Press A to archive old logs."
STATUS_ORDER = sorted(Status, key=lambda status: status is not Status.CURRENT)


class FigureCharts(Vertical):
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
            chart.show(saying(message))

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
        draw = calendar(series, days) if series else saying(f"None in this time. {advice}")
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
            else Bar(f"<{wide}% old", count, short(count), "$text-warning")
            for band, count in enumerate(figures.trust)
        ]
        self.trust.show(bars(rows[::-1]), f"{sum(figures.trust):,} in force")
