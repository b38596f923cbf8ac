"""A conflict laid out to be judged: why they clash, the suggestion, and both sides' receipts."""

from textual.containers import Container, Vertical
from textual.widgets import Static

from ...core.api import Memory
from ...core.api.conflicts import advise, why_they_clash
from ...core.model import Conflict, Fact
from ..format import words
from .detail import Detail, Paragraph, reasons, receipts, trust_line
from .lines import MUTED, dotted, muted, text


class ConflictSides(Vertical):
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.older, self.newer = Detail("older"), Detail("newer")
        self.verdict = Static(id="verdict")
        super().__init__(self.verdict, Container(self.older, self.newer, id="sides"), id="conflict")

    def show(self, conflict: Conflict | None) -> None:
        if conflict is None:
            self.older.describe(None, [])
            self.newer.describe(None, [])
            return
        advice = advise(conflict)
        verdict = ("No ground to choose", "bold")
        for side, panel, fact in (
            ("older", self.older, conflict.older),
            ("newer", self.newer, conflict.newer),
        ):
            panel.border_title = f"{side.title()} · {words.age(fact.valid_from)}"
            panel.border_subtitle = "suggested" if fact is advice.keep else None
            panel.describe(fact.id, self._side(fact, conflict))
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
