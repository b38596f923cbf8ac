"""One conflict: why they clash, what is suggested, and each side among what was said around it."""

from textual.containers import Container, Vertical
from textual.content import Content
from textual.widgets import Static

from ...core.api import Memory
from ...core.api.conflicts import advise, why_they_clash
from ...core.api.review import Saying
from ...core.errors import MemtuiError
from ...core.model import Conflict, Fact
from ...core.text.differences import differences
from ...core.text.snippet import Span
from ..format import words
from ..format.conflicts import RAISED, origin, suggestion, whereabouts
from ..threads import on_a_thread
from .detail import Detail, Paragraph, exchange, labelled, receipts, trust_line
from .lines import MUTED, dotted, muted, text
from .listing import Heading

DIFFERS = "bold underline $text-warning on $warning 15%"  # the line shows without colour too
TRUST_CELLS = 4


def marked(said: str, spans: list[Span], style: str = "") -> Content:
    """Returns a side's words, with those that differ highlighted."""
    pieces, done = [], 0
    for start, end in spans:
        pieces += [(said[done:start], style), (said[start:end], DIFFERS)]
        done = end
    return text(*pieces, (said[done:], style))


class ConflictSides(Vertical):
    """Shows the two facts at once. Their sessions and files are read on a thread, and follow."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.older, self.newer = Detail("older"), Detail("newer")
        self.verdict = Static(id="verdict")
        super().__init__(self.verdict, Container(self.older, self.newer, id="sides"), id="conflict")
        self._conflict: Conflict | None = None
        self._sayings: dict[int, list[Saying]] = {}
        self._is_reading = self._is_due = False

    def show(self, conflict: Conflict | None) -> None:
        self._conflict = conflict
        if conflict is None:
            self._sayings = {}
            self.older.clear()
            self.newer.clear()
            return
        advice = advise(conflict)
        verdict, because = suggestion(conflict, advice)
        style = "bold $text-success" if advice.keep else "bold"
        self.verdict.update(text(why_they_clash(conflict), "\n", (verdict, style), because))
        self.verdict.border_title = dotted("Why they clash", RAISED[conflict.raised_by])
        for panel, fact in ((self.older, conflict.older), (self.newer, conflict.newer)):
            panel.border_subtitle = "suggested" if fact is advice.keep else None
            panel.set_class(fact is advice.keep, "-suggested")
        self._describe(conflict)
        self._is_due = True
        if not self._is_reading:
            self._is_reading = True
            self.run_worker(self._read(), group="sayings")

    async def _read(self) -> None:
        """Reads for one conflict at a time, so those that the cursor only passes cost nothing."""
        while self._is_due and (conflict := self._conflict):
            self._is_due = False
            sayings = await self._sayings_of(conflict)
            if not self._is_due and self._conflict and sayings != self._sayings:
                self._sayings = sayings
                self._describe(conflict)
        self._is_reading = False

    async def _sayings_of(self, conflict: Conflict) -> dict[int, list[Saying]]:
        ids = (conflict.older.id, conflict.newer.id)
        try:
            return await on_a_thread(
                self.memory, lambda own: {n: own.review.sayings(n) for n in ids}
            )
        except MemtuiError as error:  # the quotes are still at hand
            said = {fact.id: self.memory.facts.receipts(fact) for fact in _sides(conflict)}
            return {n: [Saying(r, lack=str(error)) for r in said[n]] for n in ids}

    def _describe(self, conflict: Conflict) -> None:
        spans = differences(conflict.older.text, conflict.newer.text)
        panels = (self.older, self.newer)
        for panel, fact, differing in zip(panels, _sides(conflict), spans, strict=True):
            title = dotted(
                "Older" if panel is self.older else "Newer",
                "listed" if fact.listed else words.age(fact.valid_from),
                "in the inbox" if fact is conflict.waiting else "",
            )
            said = _surroundings(fact, self._sayings.get(fact.id, []))
            subject = (conflict.id, fact.id)
            panel.describe(subject, title, [*_summary(conflict, fact, differing), *said])


def _sides(conflict: Conflict) -> tuple[Fact, Fact]:
    return conflict.older, conflict.newer


def _summary(conflict: Conflict, fact: Fact, differing: list[Span]) -> list[Paragraph]:
    said_above = ("disputed", "proposed", "global" if conflict.local else "")
    flags = (flag for flag in words.flags(fact) if flag not in said_above)
    about = muted(f" · {dotted(words.times_said(fact), *flags)}")
    lines = [marked(fact.text, differing, "bold")]
    if where := whereabouts(conflict, fact):
        lines.append(text((where[0].upper() + where[1:], "$text-accent")))
    if not fact.listed:  # a line's trust and count say nothing
        lines.append(text(trust_line(fact, TRUST_CELLS), about))
    if support := conflict.support_for(fact):
        lines.append(text((f"✓ {support}", "$text-success")))
    reasons = (labelled(*row) for row in words.reasons(fact) if row[1] not in fact.text)
    return [Paragraph("text", text("\n").join(lines)), *reasons]


def _surroundings(fact: Fact, sayings: list[Saying]) -> list[Paragraph | Heading]:
    paragraphs: list[Paragraph | Heading] = []
    for number, saying in enumerate(sayings):
        receipt = saying.receipt
        if number and not (saying.turns or saying.excerpt or saying.lack):
            paragraphs += receipts([receipt], spaced=True)
            continue
        paragraphs.append(Heading(*origin(fact, saying)))
        if saying.turns:
            paragraphs += exchange(saying.turns)
        elif saying.excerpt:
            paragraphs.append(Paragraph(receipt, text(""), leads_to=receipt, around=saying.excerpt))
        else:
            lack = text((saying.lack, MUTED))
            paragraphs.append(Paragraph(receipt, lack, receipt.quote, receipt))
    return paragraphs
