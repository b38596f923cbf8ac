"""A panel of paragraphs about one thing. Those that lead somewhere can be selected."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from textual.content import Content

from ...core.api import Memory
from ...core.api.facts import Explanation, Reached
from ...core.api.sessions import Excerpt, Turn
from ...core.model import Fact, Receipt
from ..format import words
from ..format.facts import LISTED_MEANS, about_reach, link_rows, linked_facts, place_rows, reach_of
from .exchange import MOST_LINES, excerpt_lines, exchange_lines
from .lines import MUTED, QUOTE_MARGIN, dotted, muted, text, wrap
from .listing import Heading
from .rows import Rows

GUIDE = "$foreground 35%"
MOST_SESSIONS = 30
FIRST_ROOM = 16  # lines that an exchange gets before it shares with the next
LATER_ROOM = 8  # lines for one that only scrolling shows


@dataclass(frozen=True)
class Paragraph:
    name: Hashable
    content: Content
    quote: str = ""
    leads_to: Fact | Receipt | Reached | Turn | None = None
    spaced: bool = False
    guides: tuple[str, str] = ("", "")  # in a tree: before its first line, and before the others
    around: tuple[Turn, ...] | Excerpt | None = None  # its turn's exchange, or its receipt's lines


def _draw(paragraph: Paragraph, width: int) -> list[Content]:
    lines = [text("")] if paragraph.spaced else []
    lead, hang = paragraph.guides
    if paragraph.content.plain or not paragraph.quote:
        lines += wrap(paragraph.content, width, (lead, GUIDE), (hang, GUIDE))
    if paragraph.quote:
        lines += wrap(text((paragraph.quote, "italic")), width, QUOTE_MARGIN, QUOTE_MARGIN)
    return lines


class Detail(Rows[Paragraph]):
    def __init__(self, id: str) -> None:
        super().__init__(self._draw, identify=attrgetter("name"), id=id, classes="reading")
        self._subject: Hashable = None
        self._laid_out: tuple[object, list[list[Content]]] = None, []  # the last exchange

    def _draw(self, paragraph: Paragraph, width: int) -> list[Content]:
        if (around := paragraph.around) is None:
            return _draw(paragraph, width)
        height = self._height_for(around)
        if isinstance(around, Excerpt):
            return excerpt_lines(around, width, height)
        place = next(n for n, turn in enumerate(around) if turn is paragraph.leads_to)
        if self._laid_out[0] != (around, width, height):
            lines = exchange_lines([*around], width, height, max(height - 2, MOST_LINES))
            self._laid_out = (around, width, height), lines
        return self._laid_out[1][place]

    def _height_for(self, around: object) -> int:
        """Returns the lines that are left below what is above it, less those of later ones."""
        all_ = [getattr(item, "around", None) for item in self.items]
        start = next(index for index, other in enumerate(all_) if other is around)
        left = self.view.height - sum(map(self.view.measure, range(start)))
        if any(all_[:start]):
            left = max(left, LATER_ROOM)
        later = {id(other) for other in all_[start:] if other and other is not around}
        return max(left // (len(later) + 1), min(left, FIRST_ROOM))

    def describe(
        self,
        subject: Hashable,
        title: str | Content | None,
        paragraphs: Sequence[Paragraph | Heading],
    ) -> None:
        """Shows paragraphs. The cursor keeps its place while the subject stays the same."""
        self.show(paragraphs, reset=subject != self._subject)
        self._subject, self.border_title = subject, title

    def clear(self) -> None:
        self.describe(None, None, [])

    def show_fact(self, memory: Memory, fact: Fact | None) -> None:
        """Shows all that is known about a fact, or nothing."""
        if fact:
            self.describe(fact.id, f"Fact {fact.id}", _about_fact(memory, fact))
        else:
            self.clear()


def labelled(label: str, value: str, leads_to: Fact | None = None) -> Paragraph:
    content = text((f"{label}: " if label else "", MUTED), value)
    return Paragraph((label, leads_to.id if leads_to else value), content, leads_to=leads_to)


def trust_line(fact: Fact, cells: int = 8) -> Content:
    bar = (words.trust_bar(fact.trust, cells), "$text-warning" if fact.old else "$text-success")
    return text(("trust ", MUTED), bar, (f" {fact.trust:.0%}", MUTED))


def reasons(fact: Fact) -> list[Paragraph]:
    return [labelled(label, value) for label, value in words.reasons(fact)]


def receipts(said: list[Receipt], spaced: bool = False) -> list[Paragraph]:
    """Returns a paragraph for each receipt. `spaced` puts an empty line before each."""
    return [
        Paragraph(("receipt", r), muted(words.attribution(r)), r.quote, r, spaced) for r in said
    ]


def exchange(turns: Sequence[Turn]) -> list[Paragraph]:
    """Returns a paragraph for each turn. One turn may also be in another exchange."""
    around, ids = (*turns,), (*(turn.event.id for turn in turns),)
    return [Paragraph((t.event.id, ids), text(""), leads_to=t, around=around) for t in turns]


def evidence(memory: Memory, proposal: Fact) -> list[Paragraph | Heading]:
    """Returns the exchange that a proposal came from, and then its other receipts."""
    turns, said = memory.review.exchange(proposal), memory.facts.receipts(proposal)
    shown = [turn.receipt for turn in turns if turn.receipt]
    others = receipts([receipt for receipt in said if receipt not in shown])
    if not turns:
        return [Heading("Evidence"), *others]
    title = memory.sessions.get(turns[0].event.session_id).title
    return [
        Heading("Exchange", dotted(words.moment(shown[-1].at), title)),
        *exchange(turns),
        *([Heading("Also said"), *others] if others else ()),
    ]


def _where_it_went(about: Explanation) -> list[Paragraph | Heading]:
    paragraphs = []
    for reach in about.told:
        verb, title, how = about_reach(reach)
        lead = (f"{verb:<6}", "$text-accent" if reach.telling.cited_at else MUTED)
        content = text(lead, title, "\n", muted(f"      {how}"))
        paragraphs.append(Paragraph(("told", reach.telling.session), content, leads_to=reach))
    if (more := about.times_told - len(paragraphs)) > 0:
        rest = f"{more:,} more: `memtui explain {about.fact.id}` lists them all."
        paragraphs.append(Paragraph("more told", muted(rest)))
    return [Heading("Sessions", reach_of(about)), *paragraphs] if paragraphs else []


def _about_fact(memory: Memory, fact: Fact) -> list[Paragraph | Heading]:
    about = memory.facts.explain(fact, MOST_SESSIONS)
    flags = words.flags(fact) or ["current"]
    status = muted(dotted(fact.kind, *flags, "negative" if fact.negated else ""))
    history = [
        f"{words.day(entry.at)} · {words.verb(entry)} · {words.who(entry.actor, None)}"
        + (" (undone)" if entry.undone else "")
        for entry in about.history
    ]
    if fact.in_inbox:
        said = [labelled("Why it waits", memory.review.why_it_waits(fact)), *evidence(memory, fact)]
    else:
        said = [Heading("Receipts", words.times_said(fact)), *receipts(about.receipts)]
    return [
        Paragraph("text", text((fact.text, "bold"), "\n", status, "\n", trust_line(fact))),
        *(labelled(label, value) for label, value in place_rows(fact)),
        *([Paragraph("listed", muted(LISTED_MEANS))] if fact.is_listed else []),
        *reasons(fact),
        *(labelled(label, value) for label, value in link_rows(fact, about.links)),
        *(labelled(label, other.text, other) for label, other in linked_facts(about)),
        *said,
        *_where_it_went(about),
        Heading("History"),
        Paragraph("history", muted("\n".join(history))),
    ]
