"""Decisions with their reasons, and every change to memory."""

from dataclasses import dataclass, replace

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from ...core import clock
from ...core.agents import agent_label
from ...core.api import Memory
from ...core.api.ledger import HAS_A_TIME, TICK
from ...core.model import Fact, Kind, LedgerEntry
from ..dialogs.prompt import Prompt
from ..format import words
from ..keys import key
from ..widgets.bars import ButtonBar, filter_button
from ..widgets.entry_tree import EntryTree
from ..widgets.lines import MUTED, dotted, fit, muted, spread, text
from ..widgets.listing import Listing
from ..widgets.rows import Rows
from .as_of import AS_OF_KEYS, AsOfPane
from .base import Cached, PaneScreen, changes_memory, next_option

EMPTY = "Decisions appear here with their reasons, and so does every change to memory."
NONE_THEN = "There was no such entry then. ] steps forward, and Esc returns to now."
TYPE_KEY = key("t", "filter_type", "show", "Show only decisions, or all.", "ledger.type", False)
AGENT_KEY = key("v", "filter_agent", "agent", "Filter by agent.", "ledger.agent", False)
DATE_KEY = key("d", "filter_date", "dates", "Filter by date.", "ledger.date", False)


@dataclass(frozen=True)
class Filters:
    decisions_only: bool = False
    agent: str | None = None
    dates: str = ""


class LedgerPane(AsOfPane):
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
        super().__init__(main_screen)
        self.filters = Filters()
        self._entry_times = Cached(_entry_times)
        self.bar, self.detail = ButtonBar(), EntryTree("entry")
        self.rows: Rows[LedgerEntry] = Rows(self._draw, lambda e: e.id, self._moved, id="entries")

    @property
    def main(self) -> Rows[LedgerEntry]:
        return self.rows

    def compose(self) -> ComposeResult:
        yield self.banner
        yield self.bar
        yield Container(self.rows, self.detail, classes="split")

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
        self.bar.show(
            [
                filter_button(TYPE_KEY, self, "decisions" if only else "all", only),
                filter_button(AGENT_KEY, self, agent_label(agent) if agent else "all", bool(agent)),
                filter_button(DATE_KEY, self, dates or "all", bool(dates)),
                *self.past_buttons(),
            ]
        )

    def arrive(self) -> None:
        self.rows.action_end(1)  # where that day's entries are

    def show_all(self) -> None:
        self._filter(Filters())

    def copied_text(self) -> str | None:
        if (entry := self.rows.selected) is None:
            return None
        notes = (f"{label}: {note}" if label else note for label, note in words.entry_notes(entry))
        return "\n".join([entry.text, *notes])

    def action_open(self) -> None:
        if (fact := self._require_fact()) and self.rows.selected:
            self.follow(fact, self.rows.selected.at)

    def action_open_fact(self) -> None:
        if fact := self._require_fact():
            self.main_screen.go_to(fact)

    @changes_memory
    def action_reason(self) -> None:
        self._annotate("Reason", "Why was it decided?")

    @changes_memory
    def action_outcome(self) -> None:
        self._annotate("Outcome", "How did it turn out?")

    def _annotate(self, label: str, question: str) -> None:
        if (fact := self._require_fact()) is None:
            return
        was = fact.rationale if label == "Reason" else fact.outcome

        def save(typed: str, _: Kind | None) -> None:
            noted = self.memory.facts.edit(fact, **{label.lower(): typed})
            changed = (noted.rationale, noted.outcome) != (fact.rationale, fact.outcome)
            done = f"{'saved' if typed.strip() else 'removed'}. u takes that back"
            self.apply(lambda: f"{label} {done if changed else 'unchanged'}.")

        self.app.push_screen(Prompt(label, save, value=was, context=fact.text, hint=question))

    def action_filter_type(self) -> None:
        self._filter(replace(self.filters, decisions_only=not self.filters.decisions_only))

    def action_filter_agent(self) -> None:
        agents = [None, *self.memory.ledger.agents()]
        if len(agents) == 1:
            self.tell("No agent is in the ledger yet.", refused=True)
        self._filter(replace(self.filters, agent=next_option(agents, self.filters.agent)))

    def action_filter_date(self) -> None:
        def save(typed: str, _: Kind | None) -> None:
            _date_range(typed)  # refuses before the filter changes
            self._filter(replace(self.filters, dates=typed.strip()))

        examples = "Since a date: today, 7d, 2w, 2026-11-03\nBetween two: 2026-11-03..2026-11-20"
        self.app.push_screen(
            Prompt(
                "Dates",
                save,
                value=self.filters.dates,
                context=examples,
                hint="All dates",
                verb="filter",
            )
        )

    def _filter(self, filters: Filters) -> None:
        self.filters = filters
        self.reload()

    def _fact(self) -> Fact | None:
        entry = self.rows.selected
        found = self.memory.facts.get_many([entry.fact_id] if entry and entry.fact_id else [])
        return found[0] if found else None

    def _require_fact(self) -> Fact | None:
        if (fact := self._fact()) is None:
            self.tell("There is no fact behind this.", refused=True)
        return fact

    def _moved(self) -> None:
        if (entry := self.rows.selected) is None:
            self.detail.border_title = None
            self.detail.describe(None, [])
        else:
            self.detail.show_entry(self.memory, entry, self._fact(), hints=not self.in_the_past)

    def _draw(self, entry: LedgerEntry, width: int) -> list[Content]:
        style = "bold $text-accent" if entry.is_decision else MUTED
        lead = text(muted(words.time_of_day(entry.at)), " ", (f"{entry.action:<10} ", style))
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
