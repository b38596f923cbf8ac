"""The inbox, the facts in force and the listed ones, to curate singly or in bulk."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath

from textual.content import Content

from ...core import clock
from ...core.agents import agent_label
from ...core.api import GLOBAL_ONLY, Memory, View
from ...core.api.facts import SHOWN
from ...core.errors import RefusedError
from ...core.model import IN_FORCE, LISTED, LIVE, Fact, Kind, Scope, Status
from ...core.text.display import plural
from ..dialogs.projects import choose_project
from ..dialogs.prompt import Prompt
from ..format import words
from ..format.facts import outcome
from ..keys import key
from ..widgets.bars import filter_button
from ..widgets.lines import dotted, fact_words, fit, muted, spread, status_mark, text
from ..widgets.listing import Heading, Listing
from ..widgets.rows import Rows
from .as_of import AS_OF_KEYS, AsOfPane
from .base import Cached, PaneScreen, next_option
from .fact_actions import FactActions, ask_to_merge

EMPTY = (
    "No facts yet. They come from what you tell an agent about your stack, conventions,"
    " decisions and preferences. Press i to add one yourself."
)
NONE_THEN = "There was no such fact then. ] steps forward, and Esc returns to now."
NOTHING_TO_MARK = "There is no fact here to mark."
STATUS_KEY = key("s", "filter_status", "status", "Filter by status.", "facts.status", False)
KIND_KEY = key("t", "filter_kind", "kind", "Filter by kind.", "facts.kind", False)
SCOPE_KEY = key("c", "filter_scope", "scope", "Filter by scope.", "facts.scope", False)
INBOX_SHOWN = 20
SHORTEST_PROJECT = 10
GROUPS = ("Inbox", "In force", "Listed", "Retired")
NOTES = {"Inbox": " proposed, not yet in force", "Listed": " from followed files, not in force"}
STATUSES: dict[str, Sequence[str]] = {
    "live": SHOWN,
    "proposed": [Status.PROPOSED],
    "in force": IN_FORCE,
    "disputed": [Status.DISPUTED],
    "superseded": [Status.SUPERSEDED],
    "rejected": [Status.REJECTED],
    LISTED: [LISTED],
    "any": [*Status, LISTED],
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
    if fact.status is Status.PROPOSED:
        return "Listed" if fact.listed else "Inbox"
    return "In force" if fact.in_force else "Retired"


def _find_groups(memory: Memory, filters: Filters) -> dict[str, list[int]]:
    groups = memory.facts.ids(STATUSES[filters.status], filters.kind, filters.scope)
    return {title: ids for title, ids in zip(GROUPS, groups, strict=True) if ids}


def _grouped(memory: Memory, groups: dict[str, list[int]], whole_inbox: bool) -> Listing[Item]:
    items: Listing[Item] = Listing(memory.facts.get_many)
    for title, ids in groups.items():
        cut = INBOX_SHOWN if title == "Inbox" and not whole_inbox else len(ids)
        note = f"{len(ids):,}{NOTES.get(title, '')}"
        items.add_ids(ids[:cut], partial(Heading, title, note))
        if ids[cut:]:
            items.add(MoreProposals(ids[cut:]))
    return items


def _file_of(fact: Fact) -> str:
    """Names a line's first file, briefly. The detail gives them all."""
    for place in fact.places:
        return f"{agent_label(place.agent)}'s note" if place.agent else PurePath(place.path).name
    return LISTED


def _fact_line(fact: Fact, project: str, width: int, news: str) -> Content:
    """Draws one row. `news` is what happened to the fact on the day in view."""
    flags = (flag for flag in words.flags(fact) if flag not in (Status.PROPOSED, LISTED))
    where = _file_of(fact) if fact.is_listed else ""
    line = text(
        status_mark(fact), muted(f"{fact.kind:<11}" if width > 70 else ""), fact_words(fact)
    )
    happened = text(("" if news in ("", fact.status) else f" {news}", "bold $text-warning"))
    # The fact comes first. A project's name gets the room that is left, and at least its start.
    notes = dotted(*flags, where)
    spare = width - line.cell_length - happened.cell_length - len(notes) - len("   · ")
    project = fit(text(project), max(spare, SHORTEST_PROJECT)).plain
    about = dotted(notes, project)
    return spread(line, text(happened, muted(f" {about}" if about else "")), width)


class FactsPane(AsOfPane[Filters], FactActions):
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
        super().__init__(main_screen, Filters())
        self.groups: dict[str, list[int]] = {}
        self._groups, self._last_actions = Cached(_find_groups), Cached(_last_actions)
        self._that_day: dict[int, str] = {}  # in the past: what happened to a fact on that day
        self.rows: Rows[Item] = Rows(self._draw, self._moved, id="fact-list")

    @property
    def listed(self) -> list[int]:
        return [fact_id for ids in self.groups.values() for fact_id in ids]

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
        self.show_filters(
            filter_button(STATUS_KEY, self, status, status != "live"),
            filter_button(KIND_KEY, self, kind or "all", bool(kind)),
            filter_button(SCOPE_KEY, self, scope or "all", bool(scope)),
        )

    def show_fact(self, fact: Fact) -> bool:
        """Selects a fact, widening the filters if need be. Returns False if it isn't in view."""
        self.give_focus(self.rows)
        if not self.rows.select(fact.id):
            self.set_filters(Filters("live" if fact.status in LIVE else "any", whole_inbox=True))
        return self.rows.select(fact.id)

    def return_to(self, fact_ids: list[int]) -> None:
        if first := next((fact_id for fact_id in self.listed if fact_id in fact_ids), None):
            self.rows.select(first)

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
            self.set_filters(replace(self.filters, whole_inbox=True))
            self.rows.select(item.ids[0])
        else:
            self.follow(item)

    def action_add(self) -> None:
        def ask(project_id: int | None) -> None:
            def save(typed: str, kind: Kind | None) -> None:
                there = self.memory.within(View(project_id) if project_id else GLOBAL_ONLY)
                fact = there.facts.remember(typed, kind=kind, everywhere=not project_id)
                verb = "Remembered" if fact.times_said == 1 else "Already known"
                self.report(outcome(verb, [fact]))
                self.show_fact(fact)

            title = "Add a fact" if project_id else "Add a fact for all your projects"
            self.app.push_screen(Prompt(title, save, kind="guess", hint="One short sentence"))

        self.as_of.require_present()
        choose_project(self.app, self.memory, ask, offer_global=True)

    def action_promote(self) -> None:
        def demote(project_id: int | None) -> None:
            name = self.main_screen.project_names.get(project_id or chosen[0].project_id or 0)
            verb = f"Now only in {name}" if name and len(chosen) == 1 else "Demoted"
            there = self.memory.within(View(project_id))
            with self.main_screen.showing_refusals():
                self.curate(verb, lambda _: there.facts.demote(chosen, here=bool(project_id)))

        chosen = self.require_facts()
        if any(fact.scope is Scope.PROJECT for fact in chosen):
            self.curate("Promoted to all projects", self.memory.facts.promote)
        elif all(fact.project_id for fact in chosen):
            demote(None)
        else:
            choose_project(self.app, self.memory, demote, offer_global=False)

    def action_merge(self) -> None:
        self.as_of.require_present()
        if len(chosen := self.chosen()) < 2:
            raise RefusedError("Mark the duplicates with space first: two or more.")
        ask_to_merge(self, chosen)

    def action_dispute(self) -> None:
        self.as_of.require_present()
        if len(chosen := self.chosen()) != 2:
            raise RefusedError("Mark the two facts that clash with space first.")
        conflict = self.memory.conflicts.mark(chosen[0], chosen[1])
        self.rows.marked.clear()
        if conflict:
            self.report("Marked as conflicting. Press 2 to settle it.")
        else:
            self.report("In its project, one now overrides the global fact.")

    def action_mark(self) -> None:
        if not isinstance(fact := self.rows.selected, Fact):
            raise RefusedError(NOTHING_TO_MARK)
        self.rows.toggle_marks({fact.id})
        self.rows.action_step(1)

    def action_mark_group(self) -> None:
        item = self.rows.require(NOTHING_TO_MARK)
        group = _group_of(item) if isinstance(item, Fact) else "Inbox"
        if group == "Inbox":  # a key acts only on what can be seen
            self.set_filters(replace(self.filters, whole_inbox=True))
        self.rows.toggle_marks({*self.groups.get(group, ())})

    def action_filter_status(self) -> None:
        self.set_filters(
            replace(self.filters, status=next_option([*STATUSES], self.filters.status))
        )

    def action_filter_kind(self) -> None:
        self.set_filters(replace(self.filters, kind=next_option([None, *Kind], self.filters.kind)))

    def action_filter_scope(self) -> None:
        self.set_filters(
            replace(self.filters, scope=next_option([None, *Scope], self.filters.scope))
        )

    def _moved(self) -> None:
        count, marked = sum(map(len, self.groups.values())), len(self.rows.marked)
        self.rows.show_count(plural(count, "fact"))
        keys = "M merge · ! clash" if marked == 2 else "M merge"
        self.rows.border_subtitle = keys if marked > 1 else ""
        item = self.rows.selected
        self.detail.show_fact(self.memory, item if isinstance(item, Fact) else None)

    def _draw(self, item: Item, width: int) -> list[Content]:
        if isinstance(item, MoreProposals):
            return [muted(f"  {len(item.ids):,} more, less likely. ⏎ shows them.")]
        project = self.project_label(item.project_id) if item.scope is Scope.PROJECT else ""
        return [_fact_line(item, project, width, self._that_day.get(item.id, ""))]


def _last_actions(memory: Memory, moment: float) -> dict[int, str]:
    return memory.ledger.last_actions(clock.start_of_day(moment))
