"""What an agent is told: its brief, what that leaves out, and what a prompt would recall."""

import re
from collections import Counter
from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from ...core.agents import AGENTS, agent_label
from ...core.api import View
from ...core.api.brief import DISPUTED, Brief, Reason, Recall, Told
from ...core.model import Fact
from ...core.text.display import plural
from ..format import words
from ..format.brief import KNOWN, Row, cost, recall_cost, why_left_out
from ..keys import key
from ..widgets.bars import Button, ButtonBar, filter_button
from ..widgets.detail import Detail
from ..widgets.lines import MUTED, dotted, fact_words, muted, spread, status_mark, text, wrap
from ..widgets.listing import Heading
from ..widgets.query_box import QueryBox
from ..widgets.rows import Rows
from .base import PaneScreen, Restore, after_typing, next_option
from .fact_actions import FactActions

HOSTS = [name for name, agent in AGENTS.items() if agent.has_hooks]
NO_BUDGET = "The budget is too small for any brief. Raise max_tokens in the config."
AGENT_KEY = key("v", "next_agent", "agent", "Show the next agent's brief.", "brief.agent", False)
FACT = re.compile(r"(- |VERSUS )(\[m(\d+)\])")
ROW_NAME = attrgetter("name")
OTHER_SIDE = re.compile(r" (?=VERSUS \[m\d+\] )")


class BriefPane(FactActions):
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

    def __init__(self, main_screen: PaneScreen) -> None:
        super().__init__(main_screen)
        self.host = ""  # until one is chosen, the project's latest
        self.brief: Brief | None = None
        self.bar, self.detail = ButtonBar(), Detail("told-fact")
        self.rows: Rows[Row] = Rows(self._draw, self._moved, identify=ROW_NAME, id="told")
        self.aside: Rows[Row] = Rows(self._draw, self._moved, identify=ROW_NAME, id="untold")
        self.active = self.rows  # whose fact the keys act on
        self.box = QueryBox(self.aside.action_step, "t  Type a prompt to see what it would recall")

    def compose(self) -> ComposeResult:
        yield self.bar
        beside = Container(self.aside, self.box, self.detail, id="beside")
        yield Container(self.rows, beside, classes="split")

    def reload(self) -> None:
        project_id, names = self.memory.view.project_id, self.main_screen.project_names
        if project_id is None:  # a brief is always for one project
            project_id = next(iter(names), 0)
        there, folder = self.memory.within(View(project_id)), "" if project_id else str(Path.home())
        host = self.host or there.sessions.latest_agent(HOSTS)
        self.brief = brief = there.brief.preview(host, folder=folder)
        self.rows.show(_told_rows(brief), NO_BUDGET)
        project, facts = names.get(project_id, "a new project"), plural(len(brief.facts), "fact")
        self.rows.border_title = text(f"A new session in {project} · {facts}")
        several = self.memory.view.project_id is None and len(names) > 1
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
            self.aside.show(_recall_rows(recall), "No fact bears on this prompt.", reset)
        else:
            count = sum(map(len, self.brief.left_out.values()))
            self.aside.border_title = dotted("Left out", plural(count, "fact") if count else "")
            self.aside.show(_left_out_rows(self.brief), "Nothing is left out.", reset)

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

    def chosen(self) -> list[Fact]:
        fact = self._selected_fact()
        return [fact] if fact else []

    def copied_text(self) -> str | None:
        if self.rows.has_keys:
            return self.brief.text if self.brief else None
        return fact.text if (fact := self._selected_fact()) else None

    def action_next_agent(self) -> None:
        self.host = next_option(HOSTS, self.brief.host if self.brief else "")
        self.reload()

    def action_try(self) -> None:
        self.give_focus(self.box)

    def action_open(self) -> None:
        if self.screen.focused is self.box:
            self._leave_box()
        elif self.detail.has_keys:
            self.follow(self._selected_fact())
        else:
            self.main_screen.go_to(self.require_facts()[0])

    @after_typing
    def _leave_box(self) -> None:
        self._show_aside()
        if self.aside.selected:
            self.give_focus(self.aside)
        else:
            self.tell("No fact bears on this prompt. Esc clears it.", refused=True)

    def _selected_fact(self) -> Fact | None:
        if self.screen.focused in (self.rows, self.aside, self.box):
            self.active = self.rows if self.rows.has_keys else self.aside
        row = self.active.selected
        return self.fact_by_id(row.fact_id) if row else None

    def _moved(self) -> None:
        # A narrow screen hides the detail. Left empty, it is passed over by the keys too.
        fact = self._selected_fact() if self.screen.has_class("-wide") else None
        self.detail.show_fact(self.memory, fact)
        if self.detail.has_keys and not fact:
            self.give_focus(self.rows)

    def _draw(self, row: Row, width: int) -> list[Content]:
        return _draw_row(row, self.fact_by_id(row.fact_id), width)


def _told_rows(told: Told) -> list[Row]:
    """Returns a row for each line, and one for each side of a conflict so that it can be chosen."""
    rows, turns, section = [], Counter[int](), ""
    for line in told.text.split("\n") if told.text else ():
        section = section if line.startswith("- ") else line
        for part in OTHER_SIDE.split(line) if section == DISPUTED else [line]:
            if (found := FACT.match(part)) and (fact_id := int(found[3])) in told.facts:
                rows.append(Row(fact_id, part, turns[fact_id]))
                turns[fact_id] += 1
            else:
                rows.append(Row(None, part))
    return rows


def _left_out_rows(brief: Brief) -> list[Row | Heading]:
    groups = (_group(why_left_out(brief, why), ids) for why, ids in brief.left_out.items())
    return [row for group in groups for row in group]


def _recall_rows(recall: Recall) -> list[Row | Heading]:
    return [*_told_rows(recall), *(_group(KNOWN, recall.known) if recall.known else ())]


def _group(heading: tuple[str, str], ids: Iterable[int]) -> list[Row | Heading]:
    return [Heading(*heading), *map(Row, ids)]


def _draw_row(row: Row, fact: Fact | None, width: int) -> list[Content]:
    if fact and not row.said:
        about = dotted("pinned" if fact.pinned else "", fact.kind, f"trust {fact.trust:.0%}")
        return [spread(text(status_mark(fact), fact_words(fact)), muted(about), width)]
    if fact and (found := FACT.match(row.said)):
        lead = ("- ", MUTED) if found[1] == "- " else text("  ", (found[1], "$text-error"))
        pin = ("  ◂ pinned" if fact.pinned else "", "italic $text-secondary")
        return wrap(text((found[2], "$text-accent"), row.said[found.end() :], pin), width, lead)
    if row.said.startswith("- "):
        return wrap(muted(row.said[2:]), width, ("- ", MUTED))
    style = "bold $text-primary" if row.said.endswith(":") else MUTED
    return wrap(text((row.said, style)), width)
