"""A ledger entry as a tree: its reason, evidence, what it replaced and what replaced it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from textual.content import Content

from ...core.api import Memory
from ...core.api.facts import Replacement
from ...core.model import Fact, LedgerEntry, Receipt
from ..format import words
from .detail import Detail, Paragraph
from .lines import MUTED, dotted, muted, text, wrap

GUIDE = "$foreground 35%"
MOST_SHOWN = 3  # of receipts, and of the facts that one replaced


@dataclass(frozen=True)
class Node:
    content: Content
    leads_to: Fact | Receipt | None = None
    children: Sequence["Node"] = ()


@dataclass(frozen=True)
class Branch(Paragraph):
    lead: str = ""  # the guides before its first line, and before the others
    hang: str = ""


class EntryTree(Detail):
    def __init__(self, id: str) -> None:
        super().__init__(id)
        self.draw = _draw

    def show_entry(
        self, memory: Memory, entry: LedgerEntry, fact: Fact | None, hints: bool
    ) -> None:
        """Shows an entry and its fact. With `hints`, it names the keys that add what is missing."""
        self.border_title = dotted(entry.action.capitalize(), "undone" if entry.undone else "")
        self.describe(entry.id, [*_branches(_tree(memory, entry, fact, hints), (0,), "", "")])


def _tree(memory: Memory, entry: LedgerEntry, fact: Fact | None, hints: bool) -> Node:
    about = f"{words.who(entry.actor, entry.agent)} · {words.moment(entry.at)}"
    title = text((entry.text or "Forgotten", "bold"), "\n", muted(about))
    if fact is None or not entry.is_decision:
        notes = [_labelled(label, note) for label, note in words.entry_notes(entry)]
    else:
        notes = [_reason("Why", fact.rationale, "e" if hints else "")]
        if fact.alternatives:
            notes.append(_labelled("Instead of", ", ".join(fact.alternatives)))
        notes.append(_reason("Outcome", fact.outcome, "o" if hints else ""))
    if fact is None:
        return Node(title, children=notes)
    status = dotted(*words.flags(fact)) or "in force"
    reworded = "" if fact.text == entry.text else f", as “{fact.text}”"
    evidence = [_evidence(receipt) for receipt in memory.facts.receipts(fact, MOST_SHOWN)]
    evidence += _earlier(fact.times_said - len(evidence), fact)
    earlier, later = memory.facts.chain(fact)
    children = [
        *notes,
        *_replaced(fact, earlier),
        *(_replacing(fact, link) for link in later),
        _labelled("Status", status + reworded, fact),
        _labelled("Evidence", words.times_said(fact), children=evidence),
    ]
    return Node(title, children=children)


def _labelled(
    label: str, value: str | Content, leads_to: Fact | None = None, children: Sequence[Node] = ()
) -> Node:
    return Node(text((f"{label}: " if label else "", MUTED), value), leads_to, children)


def _reason(label: str, given: str, adding_key: str) -> Node:
    missing = f"not recorded. {adding_key} adds it." if adding_key else "not recorded"
    return _labelled(label, given or text((missing, f"italic {MUTED}")))


def _linked(label: str, fact: Fact, at: float, onward: list[Node]) -> Node:
    shown = text((fact.text, "$text-primary"), muted(f" · {words.day(at)}"))
    return _labelled(label, shown, fact, onward)


def _replaced(new: Fact, links: list[Replacement]) -> list[Node]:
    shown = [
        _linked("Replaces", link.fact, link.fact.valid_from, _replaced(link.fact, link.onward))
        for link in links[:MOST_SHOWN]
    ]
    return shown + _earlier(len(links) - len(shown), new)


def _earlier(count: int, fact: Fact) -> list[Node]:
    return [Node(muted(f"and {count:,} earlier, with the fact"), fact)] if count > 0 else []


def _replacing(old: Fact, link: Replacement) -> Node:
    onward = [_replacing(link.fact, newer) for newer in link.onward]
    label = "Merged into" if old.merged else "Replaced by"
    return _linked(label, link.fact, old.valid_to or link.fact.valid_from, onward)


def _evidence(receipt: Receipt) -> Node:
    quote = text((f"“{receipt.quote}”", "italic"), "\n", muted(words.attribution(receipt)))
    return Node(quote, receipt)


def _branches(node: Node, path: tuple[int, ...], lead: str, under: str) -> Iterator[Branch]:
    yield Branch(path, node.content, leads_to=node.leads_to, lead=lead, hang=under)
    for place, child in enumerate(node.children):
        fork, rail = ("└─ ", "   ") if place == len(node.children) - 1 else ("├─ ", "│  ")
        yield from _branches(child, (*path, place), under + fork, under + rail)


def _draw(paragraph: Paragraph, width: int) -> list[Content]:
    lead, hang = (paragraph.lead, paragraph.hang) if isinstance(paragraph, Branch) else ("", "")
    return wrap(paragraph.content, width, (lead, GUIDE), (hang, GUIDE))
