"""Open conflicts: both sides with their receipts, and one key to settle each."""

from textual.app import ComposeResult
from textual.content import Content

from ...core.api.conflicts import advise
from ...core.model import Conflict, Scope
from ..format import words
from ..keys import key
from ..widgets.lines import dotted, muted, text, wrap
from ..widgets.listing import Listing
from ..widgets.rows import Rows
from .base import Cached, PaneScreen
from .conflict_actions import BOTH, MERGE, NEWER, OLDER, QUALIFY, ConflictActions

EMPTY = "No conflicts. When two facts can't both hold, they wait here for you to settle them."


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
        key("e", "rewrite", "rewrite", "Write one fact to replace both.", "conflict.rewrite"),
        key("enter", "open", "source", "Go to where it was said.", "conflict.source"),
        key("a", "keep_suggested", "suggested", "Keep the suggested fact.", "conflict.suggested"),
        QUALIFY,
        MERGE,
    ]

    def __init__(self, main_screen: PaneScreen) -> None:
        super().__init__(main_screen)
        self._conflict_ids = Cached(lambda memory: memory.conflicts.ids())
        self.rows: Rows[Conflict] = Rows(self._draw, self._moved, id="open")

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.sides

    def reload(self) -> None:
        found = Listing(self.memory.conflicts.get_many)
        found.add_ids(self._conflict_ids(self.memory))
        self.set_class(not found, "-empty")
        self.rows.border_title = f"{len(found):,} open"
        self.rows.show(found, EMPTY)
        if not found and self.sides.has_focus_within:
            self.give_focus(self.rows)

    def return_to(self, fact_ids: list[int]) -> None:
        for conflict in self.memory.conflicts.list():
            if {conflict.older.id, conflict.newer.id} <= {*fact_ids}:
                self.rows.select(conflict.id)

    def action_open(self) -> None:
        self.follow_side(self.require_conflict())

    def copied_text(self) -> str | None:
        conflict = self.rows.selected
        return f"{conflict.older.text}\n{conflict.newer.text}" if conflict else None

    def require_conflict(self) -> Conflict:
        return self.rows.require("There is no conflict to settle.")

    def _moved(self) -> None:
        self.sides.show(conflict := self.rows.selected)
        suggested = "a keep suggested" if conflict and advise(conflict).keep else ""
        self.sides.verdict.border_subtitle = dotted(suggested, "B qualify both", "M merge")

    def _draw(self, conflict: Conflict, width: int) -> list[Content]:
        fact = conflict.newer
        where = "global" if fact.scope is Scope.GLOBAL else self.project_label(fact.project_id)
        label = wrap(text(conflict.reason or fact.text), width)[:2]
        when = words.day(fact.valid_from) if width > 24 or not where else ""
        return [*label, muted(dotted(where, when))]
