"""All that an agent is told: our brief, its own files and notes, and what a prompt would recall."""

from operator import attrgetter
from pathlib import Path
from typing import Any

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from ...core.agents import AGENTS, agent_label
from ...core.api import View
from ...core.api.brief import Brief, Mark, Reason, Source
from ...core.errors import RefusedError
from ...core.model import Fact
from ...core.text.display import plural
from .. import programs
from ..format import audit as wording
from ..format import words
from ..format.brief import Row, cost, recall_cost
from ..keys import MEND, WRITE, key, real_names
from ..widgets.bars import Button, ButtonBar, filter_button
from ..widgets.detail import Detail
from ..widgets.lines import dotted, muted, text
from ..widgets.query_box import QueryBox
from ..widgets.rows import Rows
from ..widgets.source_lines import PROBLEMS, SourceLines
from ..widgets.sources import SourceList
from ..widgets.told import draw_row, left_out_rows, recall_rows
from .auditor import REST_SECONDS, Auditor, Subject
from .base import PaneScreen, Restore, after_typing, next_option
from .fact_actions import FactActions

HOSTS = [name for name, agent in AGENTS.items() if agent.has_hooks]
AGENT = key("v", "next_agent", "agent", "Show what the next agent is told.", "brief.agent", False)
MARKS = key("m", "next_marks", "lines", "Show only marked lines, or all.", "brief.marks", False)
ACCEPT = key("a", "accept", "accept", "Accept a proposal, or confirm a fact.", "brief.accept")
OPEN = key("enter", "open", "open", "Go to its lines, its fact or its conflict.", "brief.open")
FILTERS: dict[str, tuple[Mark, ...]] = {
    "all": (),
    "problems": PROBLEMS,
    **{wording.NAMES[mark]: (mark,) for mark in Mark},
}


class BriefPane(FactActions):
    TITLE = "Brief"
    BINDINGS = [
        key("t", "try", "try a prompt", "Type a prompt, to see what it recalls.", "brief.try"),
        key("P", "pin", "pin", "Pin the fact, so that it goes in first, or unpin it.", "brief.pin"),
        key("e", "edit", "edit", "Edit its words or its kind.", "brief.edit"),
        key("x", "reject", "reject", "Reject it, so that it doesn't come back.", "brief.reject"),
        ACCEPT,
        OPEN,
        key("E", "editor", "editor", "Open the file in your editor, at this line.", "brief.editor"),
        AGENT,
        MARKS,
    ]

    def __init__(self, main_screen: PaneScreen) -> None:
        super().__init__(main_screen)
        self.host = ""  # until one is chosen, the project's latest
        self.filter = "all"
        self.brief: Brief | None = None
        self.auditor = Auditor(self, self.memory, self._audited)
        self.bar, self.detail = ButtonBar(), Detail("told-fact")
        self.sources = SourceList(self._show_lines)
        self.rows: SourceLines = SourceLines(self.fact_by_id, self._moved)
        self.aside: Rows[Row] = Rows(
            self._draw, self._moved, identify=attrgetter("name"), id="untold"
        )
        self.active: Rows[Row] = self.rows  # whose fact the keys act on
        self.box = QueryBox(self.aside.action_step, "t  Type a prompt to see what it would recall")
        self._is_arriving = False  # the person has just come, and the first audit is under way

    def compose(self) -> ComposeResult:
        yield self.bar
        yield self.sources
        beside = Container(self.aside, self.box, self.detail, id="beside")
        yield Container(self.rows, beside, classes="split")

    def on_mount(self) -> None:
        self.set_interval(REST_SECONDS, self._notice_changes)

    def _notice_changes(self) -> None:
        if self.display and self.screen.is_active:  # the wizard may be rewriting the store
            self.auditor.look()

    @property
    def file(self) -> Source | None:
        """The source whose lines are shown, unless that is the brief."""
        return source if (source := self.sources.selected) and source.file else None

    def reload(self) -> None:
        project_id = self.memory.view.project_id
        if project_id is None:  # a brief is always for one project
            project_id = next(iter(self.main_screen.project_names), 0)
        there, folder = self.memory.within(View(project_id)), "" if project_id else str(Path.home())
        host = self.host or there.sessions.latest_agent(HOSTS)
        self.brief = there.brief.preview(host, folder=folder)
        self.auditor.look(Subject(project_id, host, folder))
        self._show_sources()
        self._show_aside()

    def enter(self) -> None:
        self.auditor.look(anew=True)  # a file may have been added
        self._is_arriving, self.rows.was_moved = self.auditor.audit is None, False
        self.give_focus(self.sources if self._has_files else self.rows)

    @property
    def _has_files(self) -> bool:
        audit = self.auditor.audit
        return bool(audit and (audit.sources[1:] or audit.lacking))

    def _show_sources(self) -> None:
        auditor = self.auditor
        self.sources.show_audit(auditor.audit, FILTERS[self.filter], auditor.is_following)
        if auditor.problem:
            self.sources.border_title = text(auditor.problem)

    def _audited(self) -> None:
        self._show_sources()
        is_untouched = self._is_arriving and self.rows.has_keys and not self.rows.was_moved
        if is_untouched and self._has_files:
            self.give_focus(self.sources)
        self._is_arriving = False

    def _show_lines(self) -> None:
        if (brief := self.brief) is None:
            return
        file, wanted = self.file, FILTERS[self.filter]
        self.set_class(bool(file), "-file")
        project = self.main_screen.project_names.get(brief.project_id, "a new project")
        self.rows.show_source(brief, self.sources.audit, file, wanted, project)
        meter = words.trust_bar(brief.tokens / max(brief.budget, 1), 16)
        style = "$text-warning" if Reason.NO_ROOM in brief.left_out else "$text-success"
        self.bar.show(
            [
                filter_button(AGENT, self, agent_label(brief.host), True),
                filter_button(MARKS, self, self.filter, bool(wanted)),
            ],
            [] if file else [Button(text((meter, style), muted(f" {cost(brief)} ")))],
        )

    def _show_aside(self, reset: bool = False) -> None:
        if self.brief is None:
            return
        if self.box.value.strip():
            recall = self.memory.brief.preview_recall(self.brief, self.box.value)
            self.aside.border_title = recall_cost(recall)
            self.aside.show(recall_rows(recall), "No fact bears on this prompt.", reset)
        else:
            count = sum(map(len, self.brief.left_out.values()))
            self.aside.border_title = dotted("Left out", plural(count, "fact") if count else "")
            self.aside.show(left_out_rows(self.brief), "Nothing is left out.", reset)

    def on_input_changed(self) -> None:
        self._show_aside(reset=True)

    def on_descendant_focus(self) -> None:
        self.set_class(self.sources.has_keys, "-choosing")
        self._moved()

    def on_resize(self) -> None:
        self.call_after_refresh(self._moved)

    def panels(self) -> list[Rows[Any]]:
        hidden: list[Rows[Any]] = [self.aside] if self.file else []
        hidden += [] if self._has_files else [self.sources]
        return [panel for panel in super().panels() if panel not in hidden]

    @property
    def can_step_back(self) -> bool:
        return not (self.sources if self._has_files else self.rows).has_keys

    def step_back(self) -> bool:
        had_prompt, self.box.value = bool(self.box.value), ""
        if self.filter != "all" and (self.rows.has_keys or self.sources.has_keys):
            self.filter = "all"
            self._show_sources()
            return True
        if self.sources.has_keys:
            return had_prompt
        if self.rows.has_keys and self._has_files:
            self.give_focus(self.sources)
            return True
        return super().step_back() or had_prompt

    def return_to(self, fact_ids: list[int]) -> None:
        for rows in (self.rows,) if self.file else (self.rows, self.aside):
            theirs = (r for r in rows.items if isinstance(r, Row) and r.fact_id in fact_ids)
            if any(rows.select(row.name) for row in theirs):
                self.give_focus(rows)
                return

    def bookmark(self) -> Restore:
        rows, name = self.active, self.active.selected_key
        return lambda: rows.select(name)

    def chosen(self) -> list[Fact]:
        if self.sources.has_keys:
            raise RefusedError(f"Choose a line first: {real_names(OPEN, self)[0]} goes to them.")
        fact = self._selected_fact()
        return [fact] if fact else []

    def selected_fact(self) -> Fact | None:
        return next(iter(self.chosen()), None)

    def selected_lines(self) -> tuple[list[int], list[str]]:
        row, files = self.rows.selected, [self.file.file] if self.file else []
        on_a_line = row and not self.sources.has_keys and self.rows.has(row, (Mark.OVERRULED,))
        return [row.fact_id] if row and row.fact_id and on_a_line else [], files

    def mended(self, news: str, fact_ids: set[int]) -> None:
        self.auditor.look(anew=True)
        super().mended(news, fact_ids)

    def copied_text(self) -> str | None:
        if self.file:
            row = self.rows.selected
            return self.file.file if self.sources.has_keys or not row else row.said
        if self.rows.has_keys or self.sources.has_keys:
            return self.brief.text if self.brief else None
        return fact.text if (fact := self._selected_fact()) else None

    def action_next_agent(self) -> None:
        in_use = self.memory.sessions.agents()
        hosts = sorted(HOSTS, key=lambda host: host not in in_use)
        self.host = next_option(hosts, self.brief.host if self.brief else "")
        self.reload()

    def action_next_marks(self) -> None:
        audit = self.sources.audit
        found = {mark for source in (audit.sources if audit else ()) for mark in source.marks}
        if len(found - {Mark.ONLY_HERE}) == 1:  # it would show what "problems" does
            found &= {Mark.ONLY_HERE}
        names = ["all", "problems", *(wording.NAMES[mark] for mark in Mark if mark in found)]
        self.filter = next_option(names, self.filter)
        self._show_sources()

    def action_try(self) -> None:
        self.filter = "all"
        self._show_sources()
        self.sources.select(("", False))
        self.give_focus(self.box)

    def action_editor(self) -> None:
        if not (file := self.file):
            raise RefusedError("memtui writes the brief, so there is no file to open.")
        row = self.rows.selected
        try:
            programs.edit_file(self.app, file.file, row.line.number if row and row.line else 1)
        finally:
            self.auditor.look(anew=True)

    def action_open(self) -> None:
        if self.screen.focused is self.box:
            self._leave_box()
        elif self.sources.has_keys:
            self.give_focus(self.rows)
        elif self.detail.has_keys:
            self.follow(self._selected_fact())
        else:
            fact = self.require_facts()[0]
            findings = self.rows.findings(self.rows.selected) if self.file else []
            disputes = [finding.conflict_id for finding in findings if finding.conflict_id]
            conflicts = self.memory.conflicts.get_many(disputes)
            self.main_screen.go_to(conflicts[0] if conflicts else fact)

    @after_typing
    def _leave_box(self) -> None:
        self._show_aside()
        if self.aside.selected:
            self.give_focus(self.aside)
        else:
            self.tell("No fact bears on this prompt. Esc clears it.", refused=True)

    def _selected_fact(self) -> Fact | None:
        if self.screen.focused in (self.sources, self.rows, self.aside, self.box):
            self.active = self.aside if self.screen.focused in (self.aside, self.box) else self.rows
        row = self.active.selected
        return self.fact_by_id(row.fact_id) if row else None

    def _moved(self) -> None:
        # A narrow screen hides the detail. Left empty, it is passed over by the keys too.
        fact = self._selected_fact() if self.screen.has_class("-wide") else None
        self.detail.show_fact(self.memory, fact)
        if self.detail.has_keys and not fact:
            self.give_focus(self.rows)
        self.rows.border_subtitle = text(hint) if (hint := self._hint()) else None

    def _hint(self) -> str:
        """Says what there is to do about the selected line."""
        row, audit = self.rows.selected, self.sources.audit
        if not (self.file and audit):
            several = (
                self.memory.view.project_id is None and len(self.main_screen.project_names) > 1
            )
            return "w chooses another project" if several else ""
        if not (row and row.line):
            return ""
        mend, write, accept, go = (real_names(k, self)[0] for k in (MEND, WRITE, ACCEPT, OPEN))
        if any(f.mark is Mark.OVERRULED and not f.is_noted for f in row.line.findings):
            return f"{mend} mends the file"
        if self.rows.has(row, (Mark.DISPUTED,)):
            return f"{go} goes to the conflict"
        if row.line.fact and not row.line.fact.in_force:
            if self.file.agents or row.line.is_cut:
                return f"{accept} has memtui tell {agent_label(audit.agent)}"
            if self.rows.has(row, (Mark.ONLY_HERE,)):
                return f"○ not told to {wording.agents(audit.others)} · {accept} tells them"
        is_note = self.file.kind == "notes" and row.line.fact and row.line.fact.in_force
        return f"{write} adds it to a rules file" if is_note else ""

    def _draw(self, row: Row, width: int) -> list[Content]:
        return draw_row(row, self.fact_by_id(row.fact_id), width)
