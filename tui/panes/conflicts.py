"""Open conflicts: both sides among what was said, and one key to settle each."""

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.content import Content

from ...core.api.conflicts import advise
from ...core.model import Conflict, Scope
from ...core.text.differences import differences
from ...core.text.snippet import Span
from ..keys import key
from ..widgets.conflict_sides import marked
from ..widgets.lines import fit, muted, text
from ..widgets.listing import Listing
from ..widgets.rows import Rows
from .base import Cached, PaneScreen
from .conflict_actions import BOTH, MERGE, NEWER, OLDER, QUALIFY, ConflictActions

EMPTY = "No conflicts. When two facts can't both hold, they wait here for you to settle them."
REWRITE = key("e", "rewrite", "rewrite", "Write one fact to replace both.", "conflict.rewrite")
SOURCE = key("enter", "open", "source", "Go to where it was said.", "conflict.source")
SUGGESTED = key(
    "a", "keep_suggested", "suggested", "Keep the suggested fact.", "conflict.suggested"
)
VERSUS = " ≠ "
LONGEST_PLACE = 16


class ConflictsPane(ConflictActions):
    TITLE = "Conflicts"
    BINDINGS = [
        OLDER,
        NEWER,
        BOTH,
        key(
            "d",
            "dismiss",
            "not a conflict",
            "Not a conflict: change neither, and never ask again.",
            "conflict.dismiss",
        ),
        key("x", "keep_neither", "neither", "Reject both facts.", "conflict.neither"),
        REWRITE,
        SOURCE,
        SUGGESTED,
        QUALIFY,
        MERGE,
    ]

    def __init__(self, main_screen: PaneScreen) -> None:
        super().__init__(main_screen)
        self._conflict_ids = Cached(lambda memory: memory.conflicts.ids())
        self._listed, self._newly_listed = set[int](), set[int]()
        self.rows: Rows[Conflict] = Rows(self._draw, self._moved, id="open")

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.sides

    def reload(self) -> None:
        found = Listing(self.memory.conflicts.get_many)
        found.add_ids(ids := self._conflict_ids(self.memory))
        self._newly_listed, self._listed = {*ids} - self._listed, {*ids}
        self.set_class(not found, "-empty")
        self.rows.styles.height = len(found) + 2 if found else None
        self.rows.show(found, EMPTY)
        if not found and self.sides.has_focus_within:
            self.give_focus(self.rows)

    def return_to(self, fact_ids: list[int]) -> None:
        """Selects the conflict that an undo reopened. Keeping a side may have ended several."""
        named = {*fact_ids}
        reopened = self.memory.conflicts.get_many(self._newly_listed)
        if best := max(reopened, key=lambda c: len({c.older.id, c.newer.id} & named), default=None):
            self.rows.select(best.id)

    def action_open(self) -> None:
        self.follow_side(self.require_conflict())

    def copied_text(self) -> str | None:
        conflict = self.rows.selected
        return f"{conflict.older.text}\n{conflict.newer.text}" if conflict else None

    def require_conflict(self) -> Conflict:
        return self.rows.require("There is no conflict to settle.")

    def _moved(self) -> None:
        conflict, count = self.rows.selected, len(self.rows.items)
        suggested = [SUGGESTED] if conflict and advise(conflict).keep else []
        self.show_conflict(conflict, *suggested, REWRITE, SOURCE)
        place = f"{self.rows.cursor + 1:,} of " if count > 1 else ""
        self.rows.border_title = f"{place}{count:,} open"

    def _draw(self, conflict: Conflict, width: int) -> list[Content]:
        fact = conflict.local or conflict.newer
        where = "global" if fact.scope is Scope.GLOBAL else self.project_label(fact.project_id)
        cells = (
            min(width // 7, LONGEST_PLACE) if self.memory.view.project_id is None else len(where)
        )
        half = (width - cells - len(VERSUS) - 1) // 2
        texts = (conflict.older.text, conflict.newer.text)
        older, newer = (_cut(*side, half) for side in zip(texts, differences(*texts), strict=True))
        return [text(older, muted(VERSUS), newer, " ", fit(muted(where), cells))]


def _cut(said: str, spans: list[Span], cells: int) -> Content:
    """Returns a side in so many cells. It starts late, if what differs would be out of sight."""
    line = marked(said.replace("\n", " "), spans)
    if spans and line.cell_length > cells and cell_len(said[: spans[0][1]]) >= cells:
        start = spans[0][0]
        while start and cell_len(said[start - 1 : spans[0][1] + cells // 4]) < cells - 1:
            start -= 1
        line = text("…", line[said.find(" ", start, spans[0][0]) + 1 or start :]) if start else line
    line = fit(line, cells)
    return line.pad_right(cells - line.cell_length)
