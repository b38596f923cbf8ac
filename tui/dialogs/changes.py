"""Lists what changed in memory between two moments."""

from collections.abc import Callable
from itertools import groupby

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from ...core.api.ledger import Difference
from ...core.model import Scope
from ..format import history
from ..keys import key
from ..widgets.lines import muted, text, wrap
from ..widgets.listing import Heading
from .base import Picker, dialog_box

STYLES = {"+": "$text-success", "-": "$text-error", "!": "$text-error", "?": "$text-warning"}


class Changes(Picker[Difference]):
    BINDINGS = [key("q", "dismiss", "close", "Close the list of changes.", "changes.close")]

    def __init__(
        self, found: list[Difference], period: str, project_label: Callable[[int | None], str]
    ) -> None:
        super().__init__(self._draw)
        self.found, self.period, self.project_label = found, period, project_label

    def compose(self) -> ComposeResult:
        title, summary = f"What changed {self.period}", Static(muted(history.summary(self.found)))
        yield dialog_box(title, summary, self.rows, keys="⏎ fact · esc close")

    def on_mount(self) -> None:
        counts = history.tally(self.found)
        items: list[Difference | Heading] = []
        for verb, group in groupby(self.found, lambda change: change.verbs[0]):
            items += [Heading(verb.capitalize(), f"{counts[verb]:,}"), *group]
        self.rows.show(items)

    def _draw(self, change: Difference, width: int) -> list[Content]:
        fact, mark = change.fact, history.mark(change)
        place = self.project_label(fact.project_id) if fact.scope is Scope.PROJECT else "global"
        about = "".join(f" · {word}" for word in (*change.verbs[1:], place) if word)
        lead = (f"{mark} ", f"bold {STYLES.get(mark, '$text-primary')}")
        lines = wrap(text(fact.text, muted(about)), width, lead)
        for label, note in history.notes(change):
            lines += wrap(muted(f"{label}: {note}"), width, "  ")
        return lines
