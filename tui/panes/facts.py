"""The inbox of proposed facts and the facts in force, to curate singly or in bulk."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from ...core.curate import facts as curate
from ...core.curate.remember import remember
from ...core.model import LIVE, Fact, Kind, Scope, Status
from ...core.store.facts import facts_by_id
from ...core.text import one_line, plural
from ..keys import REFLECT, REVIEW, key
from ..screens.projects import choose_home
from ..screens.prompt import Prompt
from ..widgets.bars import ButtonBar, filter_button, key_button
from ..widgets.detail import Detail, about_fact
from ..widgets.rows import Rows
from .base import Frame, Pane, Restore, after, dotted
from .fact_listing import (
    STATUSES,
    Filters,
    Item,
    MoreProposals,
    find_groups,
    group_of,
    grouped,
    item_line,
)
from .pairing import ask_to_merge, mark_conflict

EMPTY = (
    "No facts yet. They come from what you tell an agent about your stack, conventions,"
    " decisions and preferences. Press i to add one yourself."
)
STATUS_KEY = key("s", "filter_status", "status", "Filter by status.", "facts.status", False)
KIND_KEY = key("t", "filter_kind", "kind", "Filter by kind.", "facts.kind", False)
SCOPE_KEY = key("c", "filter_scope", "scope", "Filter by scope.", "facts.scope", False)


class FactsPane(Pane):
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
    ]

    def __init__(self, frame: Frame) -> None:
        super().__init__(frame)
        self.filters = Filters()
        self.groups: dict[str, list[int]] = {}
        self._sorted_for: object = None
        self.bar, self.detail = ButtonBar(), Detail("fact")
        self.rows: Rows[Item] = Rows(self._draw, lambda item: item.id, self._moved, id="fact-list")

    @property
    def main(self) -> Rows[Item]:
        return self.rows

    @property
    def listed(self) -> list[int]:
        return [fact_id for ids in self.groups.values() for fact_id in ids]

    def compose(self) -> ComposeResult:
        yield self.bar
        yield Container(self.rows, self.detail, classes="split")

    def reload(self) -> None:
        status, kind, scope = self.filters.status, self.filters.kind, self.filters.scope
        if (wanted := (self.store.revision(), self.frame.view, self.filters)) != self._sorted_for:
            self.groups = find_groups(self.store, self.frame.view, self.filters)
            self._sorted_for = wanted
        items = grouped(self.store, self.groups, self.filters.whole_inbox)
        narrowed = (status, kind, scope) != ("live", None, None)
        self.rows.show(
            items, "No fact passes these filters. Esc clears them." if narrowed else EMPTY
        )
        self.bar.show(
            [
                filter_button(STATUS_KEY, self, status, status != "live"),
                filter_button(KIND_KEY, self, kind or "all", bool(kind)),
                filter_button(SCOPE_KEY, self, scope or "all", bool(scope)),
            ],
            [key_button(binding, self.screen) for binding in (REVIEW, REFLECT)],
        )

    def show_fact(self, fact: Fact) -> bool:
        self.give_focus(self.rows)
        if not self.rows.select(fact.id):
            self._filter(Filters("live" if fact.status in LIVE else "any", whole_inbox=True))
        return self.rows.select(fact.id)

    def return_to(self, fact_ids: list[int]) -> None:
        if first := next((fact_id for fact_id in self.listed if fact_id in fact_ids), None):
            self.rows.select(first)

    def clear_filters(self) -> None:
        self._filter(Filters())

    def bookmark(self) -> Restore:
        select, filters = super().bookmark(), self.filters

        def restore() -> None:
            self._filter(filters)
            select()

        return restore

    def copied_text(self) -> str | None:
        return "\n".join(fact.text for fact in self._chosen())

    def action_open(self) -> None:
        if isinstance(item := self.rows.selected, MoreProposals):
            self._filter(replace(self.filters, whole_inbox=True))
            self.rows.select(item.ids[0])
        else:
            self.follow(item)

    def action_accept(self) -> None:
        verb = "Confirmed" if all(fact.in_force for fact in self._chosen()) else "Accepted"
        self._curate(verb, lambda facts: curate.accept(self.store, facts), stay=verb == "Accepted")

    def action_reject(self) -> None:
        self._curate("Rejected", lambda facts: curate.reject(self.store, facts), stay=True)

    def action_pin(self) -> None:
        pinned = not all(fact.pinned for fact in self._chosen())
        verb = "Pinned" if pinned else "Unpinned"
        self._curate(verb, lambda facts: curate.pin(self.store, facts, pinned))

    def action_promote(self) -> None:
        chosen = self._chosen()
        if not chosen or any(fact.scope is Scope.PROJECT for fact in chosen):
            self._curate("Promoted to all projects", lambda f: curate.promote(self.store, f))
            return

        def demote(project_id: int | None) -> None:
            home = self.frame.project_names.get(project_id or chosen[0].project_id or 0)
            verb = f"Now only in {home}" if home and len(chosen) == 1 else "Demoted"
            self._curate(verb, lambda _: curate.demote(self.store, chosen, project_id))

        if all(fact.project_id for fact in chosen):
            demote(None)
        else:
            choose_home(self.app, self.store, self.frame.view, demote, offer_global=False)

    def action_edit(self) -> None:
        if len(chosen := self._chosen()) != 1:
            self.frame.tell("Choose one fact to edit.", refused=True)
            return
        (fact,) = chosen

        def save(typed: str, kind: Kind | None) -> None:
            self.apply(lambda: _outcome("Edited", [curate.edit(self.store, fact, typed, kind)]))

        self.app.push_screen(Prompt("Edit the fact", save, value=fact.text, kind=fact.kind))

    def action_add(self) -> None:
        def ask(project_id: int | None) -> None:
            def save(typed: str, kind: Kind | None) -> None:
                fact = remember(self.store, typed, project_id, kind=kind)
                verb = "Remembered" if fact.times_said == 1 else "Already known"
                self.apply(lambda: _outcome(verb, [fact]))
                self.show_fact(fact)

            title = "Add a fact" if project_id else "Add a fact for all your projects"
            self.app.push_screen(Prompt(title, save, kind="guess", hint="One short sentence"))

        choose_home(self.app, self.store, self.frame.view, ask, offer_global=True)

    def action_merge(self) -> None:
        ask_to_merge(self, self._chosen())

    def action_dispute(self) -> None:
        mark_conflict(self, self._chosen())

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

    def _chosen(self) -> list[Fact]:
        if self.rows.marked:
            return facts_by_id(self.store, filter(self.rows.marked.__contains__, self.listed))
        return [self.rows.selected] if isinstance(self.rows.selected, Fact) else []

    def _curate(
        self, verb: str, operation: Callable[[list[Fact]], list[Fact]], stay: bool = False
    ) -> None:
        """With `stay`, the cursor goes on to the next row instead of following the fact away."""
        if not (chosen := self._chosen()):
            self.frame.tell("There is no fact here to act on.", refused=True)
            return
        onward = (self.rows.items[n] for n in range(self.rows.cursor, len(self.rows.items)))
        ids = {fact.id for fact in chosen}
        following = next((f for f in onward if isinstance(f, Fact) and f.id not in ids), None)

        def run() -> str:
            changed = operation(chosen)
            self.rows.marked.clear()
            if stay and following:
                self.rows.select(following.id)
            return _outcome(verb, changed)

        self.change(run)

    def _moved(self) -> None:
        marked = len(self.rows.marked)
        self.rows.border_title = dotted(
            plural(sum(map(len, self.groups.values())), "fact"), f"{marked} marked" * bool(marked)
        )
        self.rows.border_subtitle = dotted("M merge", "! clash" * (marked == 2)) * (marked > 1)
        fact = self.rows.selected if isinstance(self.rows.selected, Fact) else None
        self.detail.border_title = f"Fact {fact.id}" if fact else None
        self.detail.describe(fact and fact.id, about_fact(self.store, fact) if fact else [])

    def _draw(self, item: Item, width: int) -> list[Content]:
        project_id = (
            item.project_id if isinstance(item, Fact) and item.scope is Scope.PROJECT else None
        )
        return [item_line(item, self.project_label(project_id), width)]


def _outcome(verb: str, facts: list[Fact]) -> str:
    what = one_line(facts[0].text, 60) if len(facts) == 1 else plural(len(facts), "fact")
    disputed = any(fact.status is Status.DISPUTED for fact in facts)
    return f"{verb}: {what}" + "\nThere is a conflict to settle: press 2." * disputed
