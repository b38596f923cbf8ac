"""The inbox of proposed facts and the facts in force, to curate singly or in bulk."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from ...core import clock
from ...core.api import GLOBAL_ONLY, Memory, View
from ...core.model import IN_FORCE, LIVE, Fact, Kind, Scope, Status
from ...core.text.display import plural
from ..dialogs.projects import choose_project
from ..dialogs.prompt import Prompt
from ..format import words
from ..keys import key
from ..widgets.bars import ButtonBar, filter_button
from ..widgets.detail import Detail
from ..widgets.lines import dotted, fact_words, fit, muted, spread, status_mark, text
from ..widgets.listing import Heading, Listing
from ..widgets.rows import Rows
from .as_of import AS_OF_KEYS, AsOfPane
from .base import Cached, PaneScreen, Restore, changes_memory, next_option
from .fact_actions import FactActions, ask_to_merge, outcome

EMPTY = (
    "No facts yet. They come from what you tell an agent about your stack, conventions,"
    " decisions and preferences. Press i to add one yourself."
)
NONE_THEN = "There was no such fact then. ] steps forward, and Esc returns to now."
STATUS_KEY = key("s", "filter_status", "status", "Filter by status.", "facts.status", False)
KIND_KEY = key("t", "filter_kind", "kind", "Filter by kind.", "facts.kind", False)
SCOPE_KEY = key("c", "filter_scope", "scope", "Filter by scope.", "facts.scope", False)
INBOX_SHOWN = 20
SHORTEST_PROJECT = 10
GROUPS = ("Inbox", "In force", "Retired")
STATUSES: dict[str, Sequence[Status]] = {
    "live": LIVE,
    "proposed": [Status.PROPOSED],
    "in force": IN_FORCE,
    "disputed": [Status.DISPUTED],
    "superseded": [Status.SUPERSEDED],
    "rejected": [Status.REJECTED],
    "any": list(Status),
}


@dataclass(frozen=True)
class Filters:
    status: str = "live"
    kind: Kind | None = None
    scope: Scope | None = None
    whole_inbox: bool = False


@dataclass(frozen=True)
class MoreProposals:
    """The row that stands for the rest of a long inbox."""

    ids: list[int]
    id = "more"


Item = Fact | MoreProposals


def _group_of(fact: Fact) -> str:
    return "Inbox" if fact.status is Status.PROPOSED else "In force" if fact.in_force else "Retired"


def _find_groups(memory: Memory, filters: Filters) -> dict[str, list[int]]:
    groups = memory.facts.ids(STATUSES[filters.status], filters.kind, filters.scope)
    return {title: ids for title, ids in zip(GROUPS, groups, strict=True) if ids}


def _grouped(memory: Memory, groups: dict[str, list[int]], whole_inbox: bool) -> Listing[Item]:
    items: Listing[Item] = Listing(memory.facts.get_many)
    for title, ids in groups.items():
        cut = INBOX_SHOWN if title == "Inbox" and not whole_inbox else len(ids)
        note = f"{len(ids):,} proposed, not yet in force" if title == "Inbox" else f"{len(ids):,}"
        items.add_ids(ids[:cut], partial(Heading, title, note))
        if ids[cut:]:
            items.add(MoreProposals(ids[cut:]))
    return items


def _item_line(item: Item, project: str, width: int, news: str = "") -> Content:
    """Draws one row. `news` is what happened to the fact on the day in view."""
    if isinstance(item, MoreProposals):
        return muted(f"  {len(item.ids):,} more, less likely. ⏎ shows them.")
    flags = (flag for flag in words.flags(item) if flag != Status.PROPOSED)
    line = text(
        status_mark(item), muted(f"{item.kind:<11}" if width > 70 else ""), fact_words(item)
    )
    happened = text(("" if news in ("", item.status) else f" {news}", "bold $text-warning"))
    # The fact comes first. A project's name gets the room that is left, and at least its start.
    notes = dotted(*flags)
    spare = width - line.cell_length - happened.cell_length - len(notes) - len("   · ")
    project = fit(text(project), max(spare, SHORTEST_PROJECT)).plain
    about = dotted(notes, project)
    return spread(line, text(happened, muted(f" {about}" if about else "")), width)


class FactsPane(AsOfPane, FactActions):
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
        *AS_OF_KEYS,
    ]

    def __init__(self, main_screen: PaneScreen) -> None:
        super().__init__(main_screen)
        self.filters = Filters()
        self.groups: dict[str, list[int]] = {}
        self._groups, self._last_actions = Cached(_find_groups), Cached(_last_actions)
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
        self.sync_moment()
        status, kind, scope = self.filters.status, self.filters.kind, self.filters.scope
        self.groups = self._groups(self.memory, self.filters)
        moment = self.as_of.moment
        self._that_day = self._last_actions(self.memory, moment) if moment else {}
        items = _grouped(self.memory, self.groups, self.filters.whole_inbox)
        narrowed = (status, kind, scope) != ("live", None, None)
        empty = "No fact passes these filters. Esc clears them." if narrowed else EMPTY
        self.rows.show(items, NONE_THEN if self.in_the_past else empty)
        self.bar.show(
            [
                filter_button(STATUS_KEY, self, status, status != "live"),
                filter_button(KIND_KEY, self, kind or "all", bool(kind)),
                filter_button(SCOPE_KEY, self, scope or "all", bool(scope)),
                *self.past_buttons(),
            ]
        )

    def show_fact(self, fact: Fact) -> bool:
        """Selects a fact, widening the filters if need be. Returns False if it isn't in view."""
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

    def chosen(self) -> list[Fact]:
        """Returns the marked facts, or else the selected one."""
        if self.rows.marked:
            return self.memory.facts.get_many(filter(self.rows.marked.__contains__, self.listed))
        return [self.rows.selected] if isinstance(self.rows.selected, Fact) else []

    def move_past(self, facts: list[Fact]) -> None:
        onward = (self.rows.items[n] for n in range(self.rows.cursor, len(self.rows.items)))
        ids = {fact.id for fact in facts}
        if following := next((f for f in onward if isinstance(f, Fact) and f.id not in ids), None):
            self.rows.select(following.id)

    def copied_text(self) -> str | None:
        return "\n".join(fact.text for fact in self.chosen())

    def action_open(self) -> None:
        if isinstance(item := self.rows.selected, MoreProposals):
            self._filter(replace(self.filters, whole_inbox=True))
            self.rows.select(item.ids[0])
        else:
            self.follow(item)

    @changes_memory
    def action_add(self) -> None:
        def ask(project_id: int | None) -> None:
            def save(typed: str, kind: Kind | None) -> None:
                there = self.memory.within(View(project_id) if project_id else GLOBAL_ONLY)
                fact = there.facts.remember(typed, kind=kind, everywhere=not project_id)
                verb = "Remembered" if fact.times_said == 1 else "Already known"
                self.apply(lambda: outcome(verb, [fact]))
                self.show_fact(fact)

            title = "Add a fact" if project_id else "Add a fact for all your projects"
            self.app.push_screen(Prompt(title, save, kind="guess", hint="One short sentence"))

        choose_project(self.app, self.memory, ask, offer_global=True)

    @changes_memory
    def action_promote(self) -> None:
        def demote(project_id: int | None) -> None:
            name = self.main_screen.project_names.get(project_id or chosen[0].project_id or 0)
            verb = f"Now only in {name}" if name and len(chosen) == 1 else "Demoted"
            there = self.memory.within(View(project_id))
            self.curate(verb, lambda _: there.facts.demote(chosen, here=bool(project_id)))

        chosen = self.chosen()
        if not chosen or any(fact.scope is Scope.PROJECT for fact in chosen):
            self.curate("Promoted to all projects", self.memory.facts.promote)
        elif all(fact.project_id for fact in chosen):
            demote(None)
        else:
            choose_project(self.app, self.memory, demote, offer_global=False)

    @changes_memory
    def action_merge(self) -> None:
        if len(chosen := self.chosen()) < 2:
            self.tell("Mark the duplicates with space first: two or more.", refused=True)
        else:
            ask_to_merge(self, chosen)

    @changes_memory
    def action_dispute(self) -> None:
        def mark() -> str:
            conflict = self.memory.conflicts.mark(chosen[0], chosen[1])
            self.rows.marked.clear()
            if conflict:
                return "Marked as conflicting. Press 2 to settle it."
            return "In its project, one now overrides the global fact."

        if len(chosen := self.chosen()) == 2:
            self.change(mark)
        else:
            self.tell("Mark the two facts that clash with space first.", refused=True)

    def action_mark(self) -> None:
        if isinstance(fact := self.rows.selected, Fact):
            self._mark({fact.id})
            self.rows.action_step(1)
        else:
            self.tell("There is no fact here to mark.", refused=True)

    def action_mark_group(self) -> None:
        if item := self.rows.selected:
            group = _group_of(item) if isinstance(item, Fact) else "Inbox"
            if group == "Inbox":  # a key acts only on what can be seen
                self._filter(replace(self.filters, whole_inbox=True))
            self._mark({*self.groups.get(group, ())})
        else:
            self.tell("There is no fact here to mark.", refused=True)

    def action_filter_status(self) -> None:
        self._filter(replace(self.filters, status=next_option([*STATUSES], self.filters.status)))

    def action_filter_kind(self) -> None:
        self._filter(replace(self.filters, kind=next_option([None, *Kind], self.filters.kind)))

    def action_filter_scope(self) -> None:
        self._filter(replace(self.filters, scope=next_option([None, *Scope], self.filters.scope)))

    def _filter(self, filters: Filters) -> None:
        self.filters = filters
        self.reload()

    def _mark(self, ids: set[Hashable]) -> None:
        marked = self.rows.marked
        self.rows.marked = marked - ids if ids <= marked else marked | ids
        self.rows.repaint()
        self._moved()

    def _moved(self) -> None:
        count, marked = sum(map(len, self.groups.values())), len(self.rows.marked)
        self.rows.border_title = dotted(plural(count, "fact"), f"{marked} marked" if marked else "")
        keys = "M merge · ! clash" if marked == 2 else "M merge"
        self.rows.border_subtitle = keys if marked > 1 else ""
        item = self.rows.selected
        self.detail.show_fact(self.memory, item if isinstance(item, Fact) else None)

    def _draw(self, item: Item, width: int) -> list[Content]:
        project_id = (
            item.project_id if isinstance(item, Fact) and item.scope is Scope.PROJECT else None
        )
        news = self._that_day.get(item.id, "") if isinstance(item, Fact) else ""
        return [_item_line(item, self.project_label(project_id), width, news)]


def _last_actions(memory: Memory, moment: float) -> dict[int, str]:
    return memory.ledger.last_actions(clock.start_of_day(moment))
