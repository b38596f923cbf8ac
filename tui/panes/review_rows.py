"""What the Review pane shows of a suggestion: its lines in the list, and its evidence."""

from collections.abc import Sequence
from itertools import groupby

from textual.content import Content

from ...core.agents import agent_label
from ...core.api.review import Move, Suggestion
from ...core.model import Fact, Scope
from ...core.text.display import one_line, plural
from ..format import review, words
from ..format.relations import link_rows
from ..widgets.detail import Paragraph, labelled, reasons, receipts
from ..widgets.lines import muted, spread, text
from ..widgets.listing import Heading
from .base import Frame, dotted


def grouped(waiting: Sequence[Suggestion]) -> list[Suggestion | Heading]:
    items: list[Suggestion | Heading] = []
    for move, group in groupby(waiting, key=lambda suggestion: suggestion.move):
        members = list(group)
        items += [Heading(review.HEADINGS[move], str(len(members))), *members]
    return items


def lines(frame: Frame, item: Suggestion, width: int) -> list[Content]:
    count = len(item.recurrence.sightings if item.recurrence else item.facts)
    note = {
        Move.RULE: plural(count, "session"),
        Move.PROMOTE: plural(count, "project"),
        Move.CONFIRM: _doubt(item.facts[0]) if item.facts else "",
    }.get(item.move, "")
    several = frame.view.project_id is None and item.move is not Move.PROMOTE
    about = muted(f" {dotted(note, review.place(frame.memory, item) * several)}")
    first = spread(text(item.text), about, width)
    sign = {Move.MERGE: "≈", Move.CONFLICT: "≠"}.get(item.move)
    return [first, muted(f"{sign} {item.facts[1].text}")] if sign else [first]


def evidence(frame: Frame, chosen: Suggestion) -> list[Paragraph | Heading]:
    memory = frame.memory
    reason = f"{chosen.why} {review.effect(memory, chosen)}"
    paragraphs: list[Paragraph | Heading] = [Paragraph("text", text((chosen.text, "bold")))]
    others = chosen.facts[chosen.move is not Move.PROMOTE :]  # a promotion names every project
    paragraphs += [labelled(_where(frame, fact), fact.text, fact) for fact in others]
    paragraphs += reasons(chosen.facts[0]) if chosen.move is Move.PROPOSAL else []
    paragraphs += [Paragraph("why", muted(reason)), Heading("Evidence")]
    if chosen.move is Move.CONFIRM:
        paragraphs += [
            labelled(*row)
            for row in link_rows(chosen.facts[0], memory.facts.links(chosen.facts[0]))
        ]
    for seen in reversed(chosen.recurrence.sightings if chosen.recurrence else ()):
        where = dotted(agent_label(seen.agent), words.moment(seen.at))
        paragraphs.append(Paragraph(seen, muted(where), seen.quote))
    return paragraphs + [
        said for fact in chosen.facts for said in receipts(memory.facts.receipts(fact))
    ]


def _where(frame: Frame, fact: Fact) -> str:
    project = frame.project_names.get(fact.project_id or 0)
    return f"In {project}" if project and fact.scope is Scope.PROJECT else "Global"


def _doubt(fact: Fact) -> str:
    if fact.missing:
        return f"{one_line(fact.missing[0], 24)} is gone"
    return words.age(fact.confirmed_at)
