"""What the person can say of several facts: that they are the same, or that they clash."""

from collections.abc import Sequence

from ...core.model import Fact
from ...core.text.display import one_line
from ..dialogs.merge_facts import WordingPicker
from .base import Pane


def ask_to_merge(pane: Pane, facts: Sequence[Fact], everywhere: bool = False) -> None:
    if len(facts) < 2:
        pane.frame.tell("Mark the duplicates with space first: two or more.", refused=True)
        return

    def merge_into(kept: Fact) -> str:
        merged = pane.memory.facts.merge(kept, facts, everywhere=everywhere)
        pane.main.marked.clear()
        return f"Merged: {one_line(merged.text, 60)}"

    def chosen(kept: Fact | None) -> None:
        if kept:
            pane.change(lambda: merge_into(kept))

    pane.app.push_screen(WordingPicker(pane.memory.facts.best_wording_first(facts)), chosen)


def mark_conflict(pane: Pane, facts: Sequence[Fact]) -> None:
    if len(facts) != 2:
        pane.frame.tell("Mark the two facts that clash with space first.", refused=True)
        return

    def mark() -> str:
        conflict = pane.memory.conflicts.mark(facts[0], facts[1])
        pane.main.marked.clear()
        if conflict:
            return "Marked as conflicting. Press 2 to settle it."
        return "In its project, one now overrides the global fact."

    pane.change(mark)
