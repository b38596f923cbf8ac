"""The keys that settle a conflict, for the panes that show one."""

from collections.abc import Callable

from ...core.model import Conflict, Kind
from ...core.text.display import one_line
from ..dialogs.prompt import Prompt
from ..dialogs.qualify import Qualify
from ..keys import key
from ..widgets.conflict import Case
from .base import Frame, Pane
from .pair_actions import ask_to_merge

OLDER = key("o", "keep('older')", "older", "Keep the older fact.", "conflict.older")
NEWER = key("n", "keep('newer')", "newer", "Keep the newer fact.", "conflict.newer")
BOTH = key("b", "keep_both", "both", "Keep both facts: they don't clash.", "conflict.both")
QUALIFY = key("B", "qualify", "qualify", "Keep both, and say where each holds.", "conflict.qualify")
MERGE = key("M", "merge", "merge", "Merge them: they say the same.", "conflict.merge")


class Settling(Pane):
    def __init__(self, frame: Frame) -> None:
        super().__init__(frame)
        self.case = Case(self.memory)

    def conflict(self) -> Conflict | None:
        """The one on screen. If there is none to act on, it says why."""
        raise NotImplementedError

    def follow_side(self, conflict: Conflict) -> None:
        self.follow(conflict.older if self.case.older.has_keys else conflict.newer)

    def action_keep(self, side: str) -> None:
        def keep(conflict: Conflict) -> str:
            fact = conflict.older if side == "older" else conflict.newer
            self.memory.conflicts.keep(conflict, fact.id)
            return f"Kept: {one_line(fact.text, 60)}"

        self._settle(keep)

    def action_keep_suggested(self) -> None:
        self._settle(
            lambda c: f"Kept: {one_line(self.memory.conflicts.keep_suggested(c).text, 60)}"
        )

    def action_qualify(self) -> None:
        if (conflict := self.conflict()) is None:
            return

        def keep_both(qualifiers: dict[int, str]) -> str:
            self.memory.conflicts.keep_both(conflict, qualifiers=qualifiers)
            return "Kept both."

        self.app.push_screen(Qualify(conflict, lambda typed: self.apply(lambda: keep_both(typed))))

    def action_merge(self) -> None:
        if conflict := self.conflict():
            ask_to_merge(self, [conflict.older, conflict.newer])

    def action_keep_both(self) -> None:
        def keep_both(conflict: Conflict) -> str:
            self.memory.conflicts.keep_both(conflict)
            return "Kept both."

        self._settle(keep_both)

    def action_keep_neither(self) -> None:
        def keep_neither(conflict: Conflict) -> str:
            self.memory.conflicts.keep_neither(conflict)
            return "Rejected both."

        self._settle(keep_neither)

    def action_rewrite(self) -> None:
        if (conflict := self.conflict()) is None:
            return

        def rewrite(typed: str, _: Kind | None) -> str:
            return f"Replaced both with: {self.memory.conflicts.rewrite(conflict, typed).text}"

        self.app.push_screen(
            Prompt(
                "One fact to replace both",
                lambda typed, kind: self.apply(lambda: rewrite(typed, kind)),
                value=conflict.newer.text,
                context=f"Older: {conflict.older.text}\nNewer: {conflict.newer.text}",
            )
        )

    def _settle(self, settle: Callable[[Conflict], str]) -> None:
        if conflict := self.conflict():
            self.change(lambda: settle(conflict))
