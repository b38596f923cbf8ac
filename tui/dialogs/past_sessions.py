"""Offers to have the person's own model read past history, and shows what that sends and costs."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from textual import work
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from ...core.agents import agent_label
from ...core.api import EVERYTHING, Memory, View
from ...core.errors import MemtuiError
from ...core.text.display import one_line, plural
from ..format.model import WHY, model_label
from ..format.past_sessions import SKILL, nothing_to_read, plan_rows
from ..keys import READ_PAST, key, real_names
from ..threads import on_a_thread
from ..widgets.bars import ButtonBar, key_button
from ..widgets.lines import muted, text
from .base import dialog_box
from .model import labelled, url_prompt
from .prompt import Prompt

if TYPE_CHECKING:
    from ...core.api.model import HistoryPlan

# Not Enter or a digit, which may be meant for the dialog before this one or the panes behind it.
READ = key("y", "read", "read", "Send these sessions.", "past.read")
SCOPE = key("w", "next_scope", "projects", "Choose one project, or all.", "past.scope")
NEXT = key("a", "next_reader", "reader", "Choose the next agent.", "past.next")
NAME = key("m", "name", "model", "Name the model to ask for.", "past.name")
URL = key("l", "url", "URL", "Give a server's URL and a model.", "past.url")
FUTURE = key("f", "future", "future sessions too", "Also turn the model on.", "past.future")
UNDO = key("u", "undo", "undo last reading", "Reverse all that it did.", "past.undo")
CLOSE = key("escape", "close", "not now", "Close.", "past.close")
TITLE = "Read your history with your own model"
LABEL_WIDTH, LONGEST_NAME = 10, 16
LOOK_SECONDS = 0.1


class PastSessionsDialog(ModalScreen["HistoryPlan | None"]):
    """Its result is the plan that was agreed to."""

    BINDINGS = [READ, SCOPE, NEXT, NAME, URL, FUTURE, UNDO, CLOSE]

    def __init__(self, memory: Memory, is_ingesting: Callable[[], bool], fault: str = "") -> None:
        super().__init__()
        self.memory, self.is_ingesting, self.news = memory, is_ingesting, fault
        self.readers = memory.model.readers()  # the first is chosen, as with the scopes
        self.scopes: list[tuple[View, float]] = []  # each with the time that it starts from
        self.unfinished = memory.model.unfinished_history()
        self.plan: HistoryPlan | None = None  # of what is chosen, once it is known
        self.busy = ""  # what it is waiting for
        self.is_undoing = self.future_too = False
        self.page, self.choices, self.bar = Static(), ButtonBar(), ButtonBar()

    def compose(self) -> ComposeResult:
        yield dialog_box(TITLE, VerticalScroll(self.page, id="plan"), self.choices, self.bar)

    def on_mount(self) -> None:
        self._plan_again()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        has_work = bool(self.plan and self.plan.cost.calls)
        usable = {
            READ.action: has_work,
            SCOPE.action: len(self.scopes) > 1,
            NEXT.action: len(self.readers) > 1,
            NAME.action: bool(self.readers),
            FUTURE.action: has_work and not self.memory.config.model.is_on,
            UNDO.action: self.memory.model.can_undo_history(),
        }
        return usable.get(action, True) and not self.is_undoing

    def action_read(self) -> None:
        if not (self.plan and self.is_active):
            return
        try:
            if self.future_too:
                model, settings = self.memory.model, self.plan.settings
                model.turn_on(model.plan(settings.via, settings.name))
        except MemtuiError as error:
            self.news = str(error)
            self._show()
        else:
            self.dismiss(self.plan)

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()

    def action_next_scope(self) -> None:
        self.scopes.append(self.scopes.pop(0))
        self._plan_again()

    def action_next_reader(self) -> None:
        self.readers.append(self.readers.pop(0))
        self.news = ""
        self._plan_again()

    def action_name(self) -> None:
        via, name = self.readers[0]
        about = "A small model spends less of your quota. Leave it empty for the agent's usual one."
        self.app.push_screen(
            Prompt(
                "Which model",
                lambda typed, _: self._choose(via, typed.strip()),
                value=name,
                context="" if "://" in via else about,
                verb="choose",
            )
        )

    def action_url(self) -> None:
        self.app.push_screen(url_prompt(self._choose, verb="see the cost"))

    def action_future(self) -> None:
        self.future_too = not self.future_too
        self._show()

    def action_undo(self) -> None:
        self.plan, self.busy, self.is_undoing = None, "Undoing…", True
        self.workers.cancel_group(self, "past sessions")
        self._show()
        self._undo()

    @work(group="undo")
    async def _undo(self) -> None:
        try:
            undone = await on_a_thread(self.memory, lambda own: own.model.undo_history())
            self.news = f"Undone: {undone.summary}."
        except MemtuiError as error:
            self.news = str(error)
        self.unfinished, self.is_undoing = self.memory.model.unfinished_history(), False
        self._plan_again()

    def _choose(self, via: str, name: str) -> None:
        settings = self.memory.model.plan(via, name)  # it refuses what can't work
        others = [reader for reader in self.readers if reader[0] != settings.via]
        self.readers, self.news = [(settings.via, settings.name), *others], ""
        self._plan_again()

    def _plan_again(self) -> None:
        self.plan, self.busy = None, "Measuring what it would send…"
        self._show()
        self._measure()

    @work(exclusive=True, group="past sessions")
    async def _measure(self) -> None:
        while self.is_ingesting():
            self.busy = "The cost shows here once memtui has its own copy of your history…"
            self._show()
            await asyncio.sleep(LOOK_SECONDS)
        try:
            self.scopes = self.scopes or self._scopes()
            if self.readers:
                (view, since), (via, name) = self.scopes[0], self.readers[0]
                self.plan = await on_a_thread(
                    self.memory,
                    lambda own: own.model.plan_history(via, name, since=since, view=view),
                )
        except MemtuiError as error:
            self.news = str(error)
        self.busy = ""
        self._show()

    def _scopes(self) -> list[tuple[View, float]]:
        """Returns what can be read: the rest of an unfinished reading, this project, or all."""
        here = self.memory.model.project_here()
        scopes = [(View(here), 0.0)] if here else []
        if self.unfinished:
            scopes.insert(0, (self.unfinished.view, self.unfinished.since))
        if len(self.memory.projects.list()) > 1 or not scopes:
            scopes.append((EVERYTHING, 0.0))
        return [*dict.fromkeys(scopes)]

    def _show(self) -> None:
        stopped = "The last reading stopped early. This goes on from where it was."
        lead = text(stopped) if self.unfinished else text(("Recommended. ", "bold"), WHY)
        news = [text((self.news, "$text-warning"))] if self.news else []
        self.page.update(text("\n\n").join([*(news or [lead]), self._body()]))
        labels = {FUTURE: "past sessions only" if self.future_too else FUTURE.description}
        if self.plan:
            verb = "go on with" if self.unfinished else "read"
            labels[READ] = f"{verb} {plural(len(self.plan.sessions), 'session')}"
        if len(self.scopes) > 1:
            labels[SCOPE] = self._scope_label(self.scopes[1][0])
        if len(self.readers) > 1:
            via = self.readers[1][0]
            labels[NEXT] = "your server" if "://" in via else agent_label(via)
        if not self.check_action(READ.action, ()) and not self.busy:
            labels[CLOSE] = "close"
        for bar, keys in (
            (self.choices, (SCOPE, NEXT, NAME, URL, FUTURE)),
            (self.bar, (READ, UNDO, CLOSE)),
        ):
            offers = [binding for binding in keys if self.check_action(binding.action, ())]
            bar.show([key_button(binding, self, labels.get(binding)) for binding in offers])

    def _scope_label(self, view: View) -> str:
        names = {project.id: project.name for project in self.memory.projects.list()}
        name = names.get(view.project_id or 0)
        return f"only {one_line(name, LONGEST_NAME)}" if name else "all projects"

    def _body(self) -> Content:
        if not self.readers:
            return text(f"No agent that memtui can call is on the PATH. Give a URL, or {SKILL}.")
        if self.plan is None:
            return muted(self.busy)
        if not self.plan.cost.calls:
            return text(nothing_to_read(self.plan))
        rows = plan_rows(self.plan)
        order = {"In order": rows.pop("In order")} if "In order" in rows else {}
        return labelled({**rows, "Later": self._later(), **order}, LABEL_WIDTH)

    def _later(self) -> str:
        settings = self.memory.config.model
        if settings.is_on:
            return f"{model_label(settings)} goes on reading new sessions."
        if self.future_too:
            cap = plural(settings.daily_calls, "call")
            return f"New sessions of every project and agent go there too, in at most {cap} a day."
        return f"Nothing more is sent unless you ask. {real_names(READ_PAST, self)[0]} opens this."
