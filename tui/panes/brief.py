"""What an agent is told: its brief, what that leaves out, and what a prompt would recall."""

from collections.abc import Callable
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from ...core.agents import AGENTS, agent_label
from ...core.api import View
from ...core.api.brief import Brief, Reason
from ...core.model import Fact
from ...core.text.display import plural
from ..format import words
from ..format.brief import Row, cost, recall_cost
from ..keys import key
from ..widgets.bars import Button, ButtonBar, filter_button
from ..widgets.detail import Detail, about_fact
from ..widgets.lines import muted, text
from ..widgets.query_box import QueryBox
from ..widgets.rows import Rows
from .base import Frame, Pane, Restore, after, dotted
from .brief_rows import draw_row, left_out_rows, recall_rows, told_rows
from .fact_changes import ask_to_edit, outcome

HOSTS = [name for name, agent in AGENTS.items() if agent.has_hooks]
NO_BUDGET = "The budget is too small for any brief. Raise max_tokens in the config."
AGENT_KEY = key("v", "next_agent", "agent", "Show the next agent's brief.", "brief.agent", False)


class BriefPane(Pane):
    TITLE = "Brief"
    BINDINGS = [
        key("t", "try", "try a prompt", "Type a prompt, to see what it recalls.", "brief.try"),
        key("P", "pin", "pin", "Pin the fact, so that it goes in first, or unpin it.", "brief.pin"),
        key("e", "edit", "edit", "Edit its words or its kind.", "brief.edit"),
        key("x", "reject", "reject", "Reject it, so that it doesn't come back.", "brief.reject"),
        key("a", "accept", "accept", "Accept a proposal, or confirm a fact.", "brief.accept"),
        key(
            "enter", "open", "open", "Go to the fact; from the prompt, to its facts.", "brief.open"
        ),
        AGENT_KEY,
    ]

    def __init__(self, frame: Frame) -> None:
        super().__init__(frame)
        self.host = ""  # until one is chosen, the project's latest
        self.brief: Brief | None = None
        self.bar, self.detail = ButtonBar(), Detail("told-fact")
        self.rows: Rows[Row] = Rows(self._draw, lambda row: row.name, self._moved, id="told")
        self.aside: Rows[Row] = Rows(self._draw, lambda row: row.name, self._moved, id="untold")
        self.active = self.rows  # whose fact the keys act on
        self.box = QueryBox(self.aside.action_step, lambda typed: (typed, []))
        self.box.placeholder = "t  Type a prompt to see what it would recall"

    @property
    def main(self) -> Rows[Row]:
        return self.rows

    def compose(self) -> ComposeResult:
        yield self.bar
        beside = Container(self.aside, self.box, self.detail, id="beside")
        yield Container(self.rows, beside, classes="split")

    def reload(self) -> None:
        project_id, names = self.frame.view.project_id, self.frame.project_names
        if project_id is None:  # a brief is always for one project
            project_id = next(iter(names), 0)
        there, folder = self.memory.within(View(project_id)), "" if project_id else str(Path.home())
        host = self.host or there.sessions.latest_agent(HOSTS)
        self.brief = brief = there.brief.preview(host, folder=folder)
        self.rows.show(told_rows(brief), NO_BUDGET)
        self.rows.border_title = text(
            dotted(
                f"A new session in {names.get(project_id, 'a new project')}",
                plural(len(brief.facts), "fact"),
            )
        )
        several = self.frame.view.project_id is None and len(names) > 1
        self.rows.border_subtitle = "w chooses another project" if several else None
        meter = words.trust_bar(brief.tokens / max(brief.budget, 1), 16)
        style = "$text-warning" if Reason.NO_ROOM in brief.left_out else "$text-success"
        self.bar.show(
            [filter_button(AGENT_KEY, self, agent_label(host), True)],
            [Button(text((meter, style), muted(f" {cost(brief)} ")))],
        )
        self._show_aside()

    def _show_aside(self, reset: bool = False) -> None:
        if self.brief is None:
            return
        if self.box.value.strip():
            recall = self.memory.brief.preview_recall(self.brief, self.box.value)
            self.aside.border_title = recall_cost(recall)
            self.aside.show(recall_rows(recall), "No fact bears on this prompt.", reset)
        else:
            count = sum(map(len, self.brief.left_out.values()))
            self.aside.border_title = dotted("Left out", plural(count, "fact") * bool(count))
            self.aside.show(left_out_rows(self.brief), "Nothing is left out.", reset)

    def on_input_changed(self) -> None:
        self._show_aside(reset=True)

    def on_descendant_focus(self) -> None:
        self._moved()

    def on_resize(self) -> None:
        self.call_after_refresh(self._moved)

    def step_back(self) -> bool:
        had_prompt, self.box.value = bool(self.box.value), ""
        return super().step_back() or had_prompt

    def return_to(self, fact_ids: list[int]) -> None:
        for rows in (self.rows, self.aside):
            if any(rows.select((fact_id, 0)) for fact_id in fact_ids):
                self.give_focus(rows)
                return

    def bookmark(self) -> Restore:
        rows, name = self.active, self.active.selected_key
        return lambda: rows.select(name)

    def copied_text(self) -> str | None:
        if self.rows.has_keys:
            return self.brief.text if self.brief else None
        return fact.text if (fact := self._chosen()) else None

    def action_next_agent(self) -> None:
        self.host = after(HOSTS, self.brief.host if self.brief else "")
        self.reload()

    def action_try(self) -> None:
        self.give_focus(self.box)

    def action_open(self) -> None:
        if self.screen.focused is self.box:
            # Letters typed just before the key may still be on their way to the box.
            self.box.call_later(self.call_later, self._leave_box)
        elif self.detail.has_keys:
            self.follow(self._chosen())
        elif fact := self._require_fact():
            self.frame.go_to(fact)

    def _leave_box(self) -> None:
        self._show_aside()
        if self.aside.selected:
            self.give_focus(self.aside)
        else:
            self.frame.tell("No fact bears on this prompt. Esc clears it.", refused=True)

    def action_pin(self) -> None:
        if fact := self._require_fact():
            verb = "Unpinned" if fact.pinned else "Pinned"
            self._curate(verb, lambda: self.memory.facts.pin([fact], not fact.pinned))

    def action_accept(self) -> None:
        if fact := self._require_fact():
            verb = "Confirmed" if fact.in_force else "Accepted"
            self._curate(verb, lambda: self.memory.facts.accept([fact]))

    def action_reject(self) -> None:
        if fact := self._require_fact():
            self._curate("Rejected", lambda: self.memory.facts.reject([fact]))

    def action_edit(self) -> None:
        if fact := self._require_fact():
            ask_to_edit(self, fact)

    def _curate(self, verb: str, operation: Callable[[], list[Fact]]) -> None:
        self.change(lambda: outcome(verb, operation()))

    def _require_fact(self) -> Fact | None:
        if not (fact := self._chosen()):
            self.frame.tell("There is no fact here to act on.", refused=True)
        return fact

    def _chosen(self) -> Fact | None:
        if self.screen.focused in (self.rows, self.aside, self.box):
            self.active = self.rows if self.rows.has_keys else self.aside
        return self._fact(self.active.selected)

    def _fact(self, row: Row | None) -> Fact | None:
        found = self.memory.facts.get_many([row.fact_id]) if row and row.fact_id else []
        return found[0] if found else None

    def _moved(self) -> None:
        # A narrow screen hides the detail. Left empty, it is passed over by the keys too.
        fact = self._chosen() if self.screen.has_class("-wide") else None
        self.detail.border_title = f"Fact {fact.id}" if fact else None
        self.detail.describe(fact and fact.id, about_fact(self.memory, fact) if fact else [])
        if self.detail.has_keys and not fact:
            self.give_focus(self.rows)

    def _draw(self, row: Row, width: int) -> list[Content]:
        return draw_row(row, self._fact(row), width)
