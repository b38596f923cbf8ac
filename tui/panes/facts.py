"""The inbox of proposed facts and the facts in force, to curate singly or in bulk."""

from collections.abc import Hashable
from dataclasses import replace

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from ...core import clock
from ...core.api import Memory
from ...core.model import LIVE, Fact, Kind, Scope
from ...core.text.display import plural
from ..keys import key
from ..widgets.bars import ButtonBar, filter_button
from ..widgets.detail import Detail, about_fact
from ..widgets.rows import Rows
from .as_of import TRAVEL_KEYS
from .base import Frame, Restore, after, dotted
from .cached import Cached
from .fact_actions import FactActions
from .fact_rows import (
    STATUSES,
    Filters,
    Item,
    MoreProposals,
    find_groups,
    group_of,
    grouped,
    item_line,
)

EMPTY = (
    "No facts yet. They come from what you tell an agent about your stack, conventions,"
    " decisions and preferences. Press i to add one yourself."
)
NONE_THEN = "There was no such fact then. ] steps forward, and Esc returns to now."
STATUS_KEY = key("s", "filter_status", "status", "Filter by status.", "facts.status", False)
KIND_KEY = key("t", "filter_kind", "kind", "Filter by kind.", "facts.kind", False)
SCOPE_KEY = key("c", "filter_scope", "scope", "Filter by scope.", "facts.scope", False)


class FactsPane(FactActions):
    TITLE = "Facts"
    BINDINGS = [
        key("a", "accept", "accept", "Accept a proposal, or confirm a fact.", "facts.accept"),
        key("x", "reject", "reject", "Reject it, so that it doesn't come back.", "facts.reject"),
        key("e", "edit", "edit", "Edit its words or its kind.", "facts.edit"),
        key("p", "promote", "promote", "Promote to all projects, or back.", "facts.promote"),
        key("i", "add", "add", "Add a fact.", "facts.add"),
        key("P", "pin", "pin", "Pin it to the top, or unpin it.", "facts.pin"),
        key("space", "mark", "mark", "Mark it for a bulk action.", "facts.mark"),
        key("m", "mark_group", "mark all", "Mark all of this group, or none.", "facts.mark_all"),
        key("M", "merge", "merge", "Merge the marked facts into one.", "facts.merge"),
        key(
            "exclamation_mark",
            "dispute",
            "clash",
            "Say that two marked facts clash.",
            "facts.clash",
        ),
        key("enter", "open", "source", "Go to where it was said.", "facts.source"),
        key("X", "forget", "forget", "Erase the fact for good.", "facts.forget", False),
        STATUS_KEY,
        KIND_KEY,
        SCOPE_KEY,
        *TRAVEL_KEYS,
    ]

    def __init__(self, frame: Frame) -> None:
        super().__init__(frame)
        self.filters = Filters()
        self.groups: dict[str, list[int]] = {}
        self._find_groups, self._last_verbs = Cached(find_groups), Cached(_last_actions)
        self._that_day: dict[int, str] = {}  # in the past: what happened to a fact on that day
        self.bar, self.detail = ButtonBar(), Detail("fact")
        self.rows: Rows[Item] = Rows(self._draw, lambda item: item.id, self._moved, id="fact-list")

    @property
    def main(self) -> Rows[Item]:
        return self.rows

    @property
    def listed(self) -> list[int]:
        return [fact_id for ids in self.groups.values() for fact_id in ids]

    def compose(self) -> ComposeResult:
        yield self.banner
        yield self.bar
        yield Container(self.rows, self.detail, classes="split")

    def reload(self) -> None:
        self.catch_up()
        status, kind, scope = self.filters.status, self.filters.kind, self.filters.scope
        self.groups = self._find_groups(self.memory, self.filters)
        moment = self.travel.moment
        self._that_day = self._last_verbs(self.memory, clock.start_of_day(moment)) if moment else {}
        items = grouped(self.memory, self.groups, self.filters.whole_inbox)
        narrowed = (status, kind, scope) != ("live", None, None)
        empty = "No fact passes these filters. Esc clears them." if narrowed else EMPTY
        self.rows.show(items, NONE_THEN if self.in_the_past else empty)
        self.bar.show(
            [
                filter_button(STATUS_KEY, self, status, status != "live"),
                filter_button(KIND_KEY, self, kind or "all", bool(kind)),
                filter_button(SCOPE_KEY, self, scope or "all", bool(scope)),
                *self.ways_back(),
            ]
        )

    def show_fact(self, fact: Fact) -> bool:
        self.give_focus(self.rows)
        if not self.rows.select(fact.id):
            self._filter(Filters("live" if fact.status in LIVE else "any", whole_inbox=True))
        return self.rows.select(fact.id)

    def return_to(self, fact_ids: list[int]) -> None:
        if first := next((fact_id for fact_id in self.listed if fact_id in fact_ids), None):
            self.rows.select(first)

    def show_all(self) -> None:
        self._filter(Filters())

    def bookmark(self) -> Restore:
        select, filters = super().bookmark(), self.filters

        def restore() -> None:
            self._filter(filters)
            select()

        return restore

    def copied_text(self) -> str | None:
        return "\n".join(fact.text for fact in self.chosen())

    def action_open(self) -> None:
        if isinstance(item := self.rows.selected, MoreProposals):
            self._filter(replace(self.filters, whole_inbox=True))
            self.rows.select(item.ids[0])
        else:
            self.follow(item)

    def action_mark(self) -> None:
        if isinstance(fact := self.rows.selected, Fact):
            self._mark({fact.id})
            self.rows.action_step(1)
        else:
            self.frame.tell("There is no fact here to mark.", refused=True)

    def action_mark_group(self) -> None:
        if item := self.rows.selected:
            group = group_of(item) if isinstance(item, Fact) else "Inbox"
            if group == "Inbox":  # a key acts only on what can be seen
                self._filter(replace(self.filters, whole_inbox=True))
            self._mark({*self.groups.get(group, ())})
        else:
            self.frame.tell("There is no fact here to mark.", refused=True)

    def action_filter_status(self) -> None:
        self._filter(replace(self.filters, status=after([*STATUSES], self.filters.status)))

    def action_filter_kind(self) -> None:
        self._filter(replace(self.filters, kind=after([None, *Kind], self.filters.kind)))

    def action_filter_scope(self) -> None:
        self._filter(replace(self.filters, scope=after([None, *Scope], self.filters.scope)))

    def _filter(self, filters: Filters) -> None:
        self.filters = filters
        self.reload()

    def _mark(self, ids: set[Hashable]) -> None:
        marked = self.rows.marked
        self.rows.marked = marked - ids if ids <= marked else marked | ids
        self.rows.repaint()
        self._moved()

    def chosen(self) -> list[Fact]:
        if self.rows.marked:
            return self.memory.facts.get_many(filter(self.rows.marked.__contains__, self.listed))
        return [self.rows.selected] if isinstance(self.rows.selected, Fact) else []

    def _moved(self) -> None:
        marked = len(self.rows.marked)
        self.rows.border_title = dotted(
            plural(sum(map(len, self.groups.values())), "fact"), f"{marked} marked" * bool(marked)
        )
        self.rows.border_subtitle = dotted("M merge", "! clash" * (marked == 2)) * (marked > 1)
        fact = self.rows.selected if isinstance(self.rows.selected, Fact) else None
        self.detail.border_title = f"Fact {fact.id}" if fact else None
        self.detail.describe(fact and fact.id, about_fact(self.memory, fact) if fact else [])

    def _draw(self, item: Item, width: int) -> list[Content]:
        project_id = (
            item.project_id if isinstance(item, Fact) and item.scope is Scope.PROJECT else None
        )
        news = self._that_day.get(item.id, "") if isinstance(item, Fact) else ""
        return [item_line(item, self.project_label(project_id), width, news)]


def _last_actions(memory: Memory, since: float) -> dict[int, str]:
    return memory.ledger.last_actions(since)
