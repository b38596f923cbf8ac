"""The keys that settle a conflict, for the panes that show one."""

from functools import partial

from textual.binding import Binding

from ...core.model import Conflict, Fact, Kind
from ...core.text.display import one_line
from ..dialogs.curation import Qualify
from ..dialogs.prompt import Prompt
from ..keys import key, real_names
from ..widgets.conflict_sides import ConflictSides
from ..widgets.lines import dotted, text
from .base import Pane, PaneScreen
from .fact_actions import ask_to_merge

OLDER = key("o", "keep('older')", "older", "Keep the older fact.", "conflict.older")
NEWER = key("n", "keep('newer')", "newer", "Keep the newer fact.", "conflict.newer")
BOTH = key("b", "keep_both", "both", "Keep both, and confirm that each is true.", "conflict.both")
QUALIFY = key("B", "qualify", "qualify", "Keep both, and say where each holds.", "conflict.qualify")
MERGE = key("M", "merge", "merge", "Merge them: they say the same.", "conflict.merge")


class ConflictActions(Pane):
    """A pane that shows one conflict at a time, and can settle it."""

    def __init__(self, main_screen: PaneScreen) -> None:
        super().__init__(main_screen)
        self.sides = ConflictSides(self.memory)

    def require_conflict(self) -> Conflict:
        """Returns the conflict on screen, or refuses."""
        raise NotImplementedError

    def show_conflict(self, conflict: Conflict | None, *keys: Binding) -> None:
        """Shows a conflict, and names the keys that the bar may have no room for."""
        self.sides.show(conflict)
        named = (f"{real_names(k, self)[0]} {k.description}" for k in (*keys, QUALIFY, MERGE))
        self.sides.verdict.border_subtitle = text(dotted(*named))

    def follow_side(self, conflict: Conflict) -> None:
        self.follow(conflict.older if self.sides.older.has_keys else conflict.newer)

    def action_keep(self, side: str) -> None:
        conflict = self.require_conflict()
        fact = conflict.older if side == "older" else conflict.newer
        self.memory.conflicts.keep(conflict, fact)
        self.report(_kept(conflict, fact))

    def action_keep_suggested(self) -> None:
        conflict = self.require_conflict()
        self.report(_kept(conflict, self.memory.conflicts.keep_suggested(conflict)))

    def action_keep_both(self) -> None:
        self._keep_both(self.require_conflict())

    def action_dismiss(self) -> None:
        conflict = self.require_conflict()
        self.memory.conflicts.dismiss(conflict)
        waits = " The proposal stays in the inbox." if conflict.waiting else ""
        self.report(f"Not a conflict. This pair won't be raised again.{waits}")

    def action_keep_neither(self) -> None:
        self.memory.conflicts.keep_neither(self.require_conflict())
        self.report("Rejected both.")

    def action_qualify(self) -> None:
        conflict = self.require_conflict()
        self.app.push_screen(Qualify(conflict, partial(self._keep_both, conflict)))

    def action_merge(self) -> None:
        conflict = self.require_conflict()
        ask_to_merge(self, [conflict.older, conflict.newer])

    def action_rewrite(self) -> None:
        def save(typed: str, _: Kind | None) -> None:
            fact = self.memory.conflicts.rewrite(conflict, typed)
            self.report(f"Replaced both with: {fact.text}")

        conflict = self.require_conflict()
        title, value = "One fact to replace both", conflict.newer.text
        context = f"Older: {conflict.older.text}\nNewer: {conflict.newer.text}"
        self.app.push_screen(Prompt(title, save, value=value, context=context))

    def _keep_both(self, conflict: Conflict, qualifiers: dict[int, str] | None = None) -> None:
        self.memory.conflicts.keep_both(conflict, qualifiers)
        self.report("Kept both.")


def _kept(conflict: Conflict, fact: Fact) -> str:
    where = ", as this project's exception" if fact is conflict.local else ""
    return f"Kept{where}: {one_line(fact.text, 60)}"
