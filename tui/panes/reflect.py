"""Recent decisions and lessons by theme, each leading to its fact and to where it was said."""

from textual.app import ComposeResult
from textual.content import Content

from ...core.api.review import USUAL_DAYS, Entry
from ..format import review
from ..keys import key
from ..widgets.bars import ButtonBar, filter_button
from ..widgets.lines import dotted, fact_words, muted, status_mark, wrap
from ..widgets.listing import under_headings
from ..widgets.rows import Rows
from .base import Pane, PaneScreen, next_option

PERIODS = (7, USUAL_DAYS, 90, 365)
EMPTY = "No decisions or lessons in this time. Press d to look further back."
NO_ENTRY = "There is nothing here to go to."
PERIOD_KEY = key("d", "period", "date", "Look further back, or less far.", "reflect.period", False)


class ReflectPane(Pane):
    TITLE = "Reflect"
    BINDINGS = [
        key("enter", "open", "source", "Go to where it was said.", "reflect.source"),
        key("f", "fact", "fact", "Go to its fact.", "reflect.fact"),
        PERIOD_KEY,
    ]

    def __init__(self, main_screen: PaneScreen) -> None:
        super().__init__(main_screen)
        self.days, self.bar = USUAL_DAYS, ButtonBar()
        self.rows: Rows[Entry] = Rows(self._draw, identify=lambda e: e.fact.id, id="digest")

    def compose(self) -> ComposeResult:
        yield self.bar
        yield self.rows

    def reload(self) -> None:
        digest = self.memory.review.digest(f"{self.days}d")
        self.rows.border_title = dotted("Reflect", review.tally(digest))
        self.rows.show(
            under_headings((theme.name, theme.entries) for theme in digest.themes), EMPTY
        )
        period = f"last {self.days} days"
        self.bar.show([filter_button(PERIOD_KEY, self, period, self.days != USUAL_DAYS)])

    def clear_filters(self) -> None:
        self.days = USUAL_DAYS
        self.reload()

    def copied_text(self) -> str | None:
        entry = self.rows.selected
        return f"{entry.fact.text}\n{review.citation(self.memory, entry)}" if entry else None

    def action_period(self) -> None:
        self.days = next_option(PERIODS, self.days)
        self.reload()

    def action_open(self) -> None:
        self.follow(self.rows.require(NO_ENTRY).fact)

    def action_fact(self) -> None:
        self.main_screen.go_to(self.rows.require(NO_ENTRY).fact)

    def _draw(self, entry: Entry, width: int) -> list[Content]:
        notes = (*review.notes(entry), review.citation(self.memory, entry))
        lines = wrap(fact_words(entry.fact), width, status_mark(entry.fact))
        return lines + [line for note in notes for line in wrap(muted(note), width, "  ")]
