"""Decisions and every change to memory, each with a tree of its reasons and evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from textual.content import Content

from ...core import clock
from ...core.agents import agent_label
from ...core.api import Memory
from ...core.api.facts import Replacement
from ...core.api.ledger import HAS_A_TIME, TICK
from ...core.errors import RefusedError
from ...core.model import Fact, Kind, LedgerEntry, Receipt
from ..dialogs.prompt import Prompt
from ..format import words
from ..keys import key
from ..widgets.bars import filter_button
from ..widgets.detail import Paragraph
from ..widgets.lines import MUTED, dotted, fit, muted, spread, text
from ..widgets.listing import Listing
from ..widgets.rows import Rows
from .as_of import AS_OF_KEYS, AsOfPane
from .base import Cached, PaneScreen, next_option

EMPTY = "Decisions appear here with their reasons, and so does every change to memory."
NONE_THEN = "There was no such entry then. ] steps forward, and Esc returns to now."
NO_FACT = "There is no fact behind this."
MOST_SHOWN = 3  # of receipts, and of the facts that one replaced
TYPE_KEY = key("t", "filter_type", "show", "Show only decisions, or all.", "ledger.type", False)
AGENT_KEY = key("v", "filter_agent", "agent", "Filter by agent.", "ledger.agent", False)
DATE_KEY = key("d", "filter_date", "dates", "Filter by date.", "ledger.date", False)


@dataclass(frozen=True)
class Filters:
    decisions_only: bool = False
    agent: str | None = None
    dates: str = ""


@dataclass(frozen=True)
class Node:
    """A branch of an entry's tree."""

    content: Content
    leads_to: Fact | Receipt | None = None
    children: Sequence["Node"] = ()


class LedgerPane(AsOfPane[Filters]):
    TITLE = "Ledger"
    BINDINGS = [
        key("enter", "open", "source", "Go to where it was said.", "ledger.source"),
        key("f", "open_fact", "fact", "Go to its fact.", "ledger.fact"),
        key("e", "reason", "reason", "Add or change its reason.", "ledger.reason"),
        key("o", "outcome", "outcome", "Add or change its outcome.", "ledger.outcome"),
        TYPE_KEY,
        AGENT_KEY,
        DATE_KEY,
        *AS_OF_KEYS,
    ]

    def __init__(self, main_screen: PaneScreen) -> None:
        super().__init__(main_screen, Filters())
        self._entry_times = Cached(_entry_times)
        self.rows: Rows[LedgerEntry] = Rows(self._draw, self._moved, id="entries")

    def reload(self) -> None:
        self.sync_moment()
        only, agent, dates = self.filters.decisions_only, self.filters.agent, self.filters.dates
        entries = self._entry_times(self.memory, self.filters, *_date_range(dates))
        items = Listing(self.memory.ledger.get_many)
        items.add_by_day(entries)
        self.rows.border_title = "Decisions" if only else "Decisions and changes"
        narrowed = self.filters != Filters()
        empty = "Nothing passes these filters. Esc clears them." if narrowed else EMPTY
        self.rows.show(items, NONE_THEN if self.in_the_past else empty)
        self.show_filters(
            filter_button(TYPE_KEY, self, "decisions" if only else "all", only),
            filter_button(AGENT_KEY, self, agent_label(agent) if agent else "all", bool(agent)),
            filter_button(DATE_KEY, self, dates or "all", bool(dates)),
        )

    def arrive(self) -> None:
        self.rows.action_end(1)  # where that day's entries are

    def copied_text(self) -> str | None:
        if (entry := self.rows.selected) is None:
            return None
        notes = (f"{label}: {note}" if label else note for label, note in words.entry_notes(entry))
        return "\n".join([entry.text, *notes])

    def action_open(self) -> None:
        self.follow(self._require_fact(), self.rows.require(NO_FACT).at)

    def action_open_fact(self) -> None:
        self.main_screen.go_to(self._require_fact())

    def action_reason(self) -> None:
        self._annotate("Reason", "Why was it decided?")

    def action_outcome(self) -> None:
        self._annotate("Outcome", "How did it turn out?")

    def _annotate(self, label: str, question: str) -> None:
        self.as_of.require_present()
        fact = self._require_fact()
        was = fact.rationale if label == "Reason" else fact.outcome

        def save(typed: str, _: Kind | None) -> None:
            noted = self.memory.facts.edit(fact, **{label.lower(): typed})
            changed = (noted.rationale, noted.outcome) != (fact.rationale, fact.outcome)
            done = f"{'saved' if typed.strip() else 'removed'}. u takes that back"
            self.report(f"{label} {done if changed else 'unchanged'}.")

        self.app.push_screen(Prompt(label, save, value=was, context=fact.text, hint=question))

    def action_filter_type(self) -> None:
        self.set_filters(replace(self.filters, decisions_only=not self.filters.decisions_only))

    def action_filter_agent(self) -> None:
        agents = [None, *self.memory.ledger.agents()]
        if len(agents) == 1:
            self.tell("No agent is in the ledger yet.", refused=True)
        self.set_filters(replace(self.filters, agent=next_option(agents, self.filters.agent)))

    def action_filter_date(self) -> None:
        def save(typed: str, _: Kind | None) -> None:
            _date_range(typed)  # refuses before the filter changes
            self.set_filters(replace(self.filters, dates=typed.strip()))

        examples = "Since a date: today, 7d, 2w, 2026-11-03\nBetween two: 2026-11-03..2026-11-20"
        was = self.filters.dates
        prompt = Prompt("Dates", save, value=was, context=examples, hint="All dates", verb="filter")
        self.app.push_screen(prompt)

    def _require_fact(self) -> Fact:
        if (fact := self.fact_by_id(self.rows.require(NO_FACT).fact_id)) is None:
            raise RefusedError(NO_FACT)
        return fact

    def _moved(self) -> None:
        if entry := self.rows.selected:
            title = dotted(words.verb(entry).capitalize(), "undone" if entry.undone else "")
            tree = _tree(self.memory, entry, self.fact_by_id(entry.fact_id), not self.in_the_past)
            self.detail.describe(entry.id, title, [*_branches(tree, (0,), "", "")])
        else:
            self.detail.clear()

    def _draw(self, entry: LedgerEntry, width: int) -> list[Content]:
        style = "bold $text-accent" if entry.is_decision else MUTED
        lead = text(muted(words.time_of_day(entry.at)), " ", (f"{words.verb(entry):<10} ", style))
        about = dotted(
            "undone" if entry.undone else "",
            "replaced" if entry.is_decision and entry.replaced_by else "",
            self.project_label(entry.project_id) if width > 90 else "",
            words.who(entry.actor, entry.agent if width > 90 else None),
        )
        words_shown = text((entry.text or "forgotten", f"strike {MUTED}" if entry.undone else ""))
        lines = [spread(text(lead, words_shown), muted(f" {about}"), width)]
        if entry.is_decision and entry.rationale:
            lines.append(fit(muted(f"{' ' * lead.cell_length}why: {entry.rationale}"), width))
        return lines


def _entry_times(
    memory: Memory, filters: Filters, since: float | None, until: float | None
) -> list[tuple[int, float]]:
    return memory.ledger.times(
        agent=filters.agent, since=since, until=until, decisions_only=filters.decisions_only
    )


def _date_range(typed: str) -> tuple[float | None, float | None]:
    """Reads `first..last`. Both days are included, and either may be left out."""
    first, _, last = (part.strip() for part in typed.partition(".."))
    until = clock.parse_date(last) if last else None
    if until is not None and not HAS_A_TIME.search(last):
        until = clock.end_of_day(until) + TICK
    return clock.parse_date(first) if first else None, until


def _tree(memory: Memory, entry: LedgerEntry, fact: Fact | None, hints: bool) -> Node:
    """Returns an entry's tree. With `hints`, it names the keys that add what is missing."""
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


def _branches(node: Node, path: tuple[int, ...], lead: str, under: str) -> Iterator[Paragraph]:
    yield Paragraph(path, node.content, leads_to=node.leads_to, guides=(lead, under))
    for place, child in enumerate(node.children):
        fork, rail = ("└─ ", "   ") if place == len(node.children) - 1 else ("├─ ", "│  ")
        yield from _branches(child, (*path, place), under + fork, under + rail)
