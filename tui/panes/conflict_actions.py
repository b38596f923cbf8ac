"""The keys that settle a conflict, for the panes that show one."""

from collections.abc import Callable

from ...core.model import Conflict, Fact, Kind
from ...core.text.display import one_line
from ..dialogs.curation import Qualify
from ..dialogs.prompt import Prompt
from ..keys import key
from ..widgets.conflict import ConflictSides
from .base import Pane, PaneScreen
from .fact_actions import ask_to_merge

OLDER = key("o", "keep('older')", "older", "Keep the older fact.", "conflict.older")
NEWER = key("n", "keep('newer')", "newer", "Keep the newer fact.", "conflict.newer")
BOTH = key("b", "keep_both", "both", "Keep both facts: they don't clash.", "conflict.both")
QUALIFY = key("B", "qualify", "qualify", "Keep both, and say where each holds.", "conflict.qualify")
MERGE = key("M", "merge", "merge", "Merge them: they say the same.", "conflict.merge")


class ConflictActions(Pane):
    """A pane that shows one conflict at a time, and can settle it."""

    def __init__(self, main_screen: PaneScreen) -> None:
        super().__init__(main_screen)
        self.sides = ConflictSides(self.memory)

    def require_conflict(self) -> Conflict | None:
        """Returns the conflict on screen, or says why there is none to act on."""
        raise NotImplementedError

    def follow_side(self, conflict: Conflict) -> None:
        self.follow(conflict.older if self.sides.older.has_keys else conflict.newer)

    def action_keep(self, side: str) -> None:
        def keep(conflict: Conflict) -> str:
            fact = conflict.older if side == "older" else conflict.newer
            self.memory.conflicts.keep(conflict, fact)
            return _kept(fact)

        self._settle(keep)

    def action_keep_suggested(self) -> None:
        self._settle(lambda conflict: _kept(self.memory.conflicts.keep_suggested(conflict)))

    def action_keep_both(self) -> None:
        self._settle(self._keep_both)

    def action_keep_neither(self) -> None:
        def keep_neither(conflict: Conflict) -> str:
            self.memory.conflicts.keep_neither(conflict)
            return "Rejected both."

        self._settle(keep_neither)

    def action_qualify(self) -> None:
        if (conflict := self.require_conflict()) is None:
            return

        def save(qualifiers: dict[int, str]) -> None:
            self.apply(lambda: self._keep_both(conflict, qualifiers))

        self.app.push_screen(Qualify(conflict, save))

    def action_merge(self) -> None:
        if conflict := self.require_conflict():
            ask_to_merge(self, [conflict.older, conflict.newer])

    def action_rewrite(self) -> None:
        if (conflict := self.require_conflict()) is None:
            return

        def save(typed: str, _: Kind | None) -> None:
            rewrite = self.memory.conflicts.rewrite
            self.apply(lambda: f"Replaced both with: {rewrite(conflict, typed).text}")

        title, value = "One fact to replace both", conflict.newer.text
        context = f"Older: {conflict.older.text}\nNewer: {conflict.newer.text}"
        self.app.push_screen(Prompt(title, save, value=value, context=context))

    def _keep_both(self, conflict: Conflict, qualifiers: dict[int, str] | None = None) -> str:
        self.memory.conflicts.keep_both(conflict, qualifiers)
        return "Kept both."

    def _settle(self, settle: Callable[[Conflict], str]) -> None:
        if conflict := self.require_conflict():
            self.change(lambda: settle(conflict))


def _kept(fact: Fact) -> str:
    return f"Kept: {one_line(fact.text, 60)}"
