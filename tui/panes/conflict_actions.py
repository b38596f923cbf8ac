"""The keys that settle a conflict, for the panes that show one."""

from functools import partial

from textual.containers import Container, Vertical
from textual.widgets import Static

from ...core.api import Memory
from ...core.api.conflicts import advise, why_they_clash
from ...core.model import Conflict, Fact, Kind
from ...core.text.display import one_line
from ..dialogs.curation import Qualify
from ..dialogs.prompt import Prompt
from ..format import words
from ..keys import key
from ..widgets.detail import Detail, Paragraph, reasons, receipts, trust_line
from ..widgets.lines import MUTED, dotted, muted, text
from .base import Pane, PaneScreen
from .fact_actions import ask_to_merge

OLDER = key("o", "keep('older')", "older", "Keep the older fact.", "conflict.older")
NEWER = key("n", "keep('newer')", "newer", "Keep the newer fact.", "conflict.newer")
BOTH = key("b", "keep_both", "both", "Keep both, and confirm that each is true.", "conflict.both")
QUALIFY = key("B", "qualify", "qualify", "Keep both, and say where each holds.", "conflict.qualify")
MERGE = key("M", "merge", "merge", "Merge them: they say the same.", "conflict.merge")


class ConflictSides(Vertical):
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.older, self.newer = Detail("older"), Detail("newer")
        self.verdict = Static(id="verdict")
        super().__init__(self.verdict, Container(self.older, self.newer, id="sides"), id="conflict")

    def show(self, conflict: Conflict | None) -> None:
        if conflict is None:
            self.older.clear()
            self.newer.clear()
            return
        advice = advise(conflict)
        verdict = ("No ground to choose", "bold")
        for side, panel, fact in (
            ("older", self.older, conflict.older),
            ("newer", self.newer, conflict.newer),
        ):
            title = f"{side.title()} · {words.age(fact.valid_from)}"
            title += " · in the inbox" if fact is conflict.waiting else ""
            panel.border_subtitle = "suggested" if fact is advice.keep else None
            panel.describe(fact.id, title, self._side(fact, conflict))
            if fact is advice.keep:
                verdict = (f"Suggested: the {side}", "bold $text-success")
        because = (f", as {advice.because}.", MUTED)
        self.verdict.update(text(why_they_clash(conflict), "\n", verdict, because))
        self.verdict.border_title = "Why they clash"

    def _side(self, fact: Fact, conflict: Conflict) -> list[Paragraph]:
        flags = (flag for flag in words.flags(fact) if flag != "disputed")
        about = dotted(words.times_said(fact), *flags)
        summary = text((fact.text, "bold"), "\n\n", trust_line(fact), "\n", muted(about))
        if support := conflict.support_for(fact):
            summary = text(summary, "\n", (f"✓ {support}", "$text-success"))
        said = receipts(self.memory.facts.receipts(fact), spaced=True)
        return [Paragraph("text", summary), *reasons(fact), *said]


class ConflictActions(Pane):
    """A pane that shows one conflict at a time, and can settle it."""

    def __init__(self, main_screen: PaneScreen) -> None:
        super().__init__(main_screen)
        self.sides = ConflictSides(self.memory)

    def require_conflict(self) -> Conflict:
        """Returns the conflict on screen, or refuses."""
        raise NotImplementedError

    def follow_side(self, conflict: Conflict) -> None:
        self.follow(conflict.older if self.sides.older.has_keys else conflict.newer)

    def action_keep(self, side: str) -> None:
        conflict = self.require_conflict()
        fact = conflict.older if side == "older" else conflict.newer
        self.memory.conflicts.keep(conflict, fact)
        self.report(_kept(fact))

    def action_keep_suggested(self) -> None:
        self.report(_kept(self.memory.conflicts.keep_suggested(self.require_conflict())))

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


def _kept(fact: Fact) -> str:
    return f"Kept: {one_line(fact.text, 60)}"
