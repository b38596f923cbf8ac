"""Shows one step at a time, and runs the work between them in a thread."""

import asyncio
import sqlite3
from collections.abc import Callable
from dataclasses import replace

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, ProgressBar, Static

from ...core.api import Memory
from ...core.errors import MemtuiError
from ..dialogs.base import Problem
from ..keys import key
from ..widgets.bars import ButtonBar, key_button
from ..widgets.lines import muted, spread, text
from ..widgets.rows import Rows
from .steps import Next, Option, Step, Task

NEXT = key("enter", "next", "next", "Take this step.", "wizard.next")
BACK = key("escape", "back", "back", "Go back a step.", "wizard.back")
DOWN = key("down,j", "move(1)", "more", "Move or scroll down.", "wizard.down")
FAILURES = (MemtuiError, OSError, sqlite3.Error)
MOST_OPTIONS_SHOWN = 14


class Wizard(ModalScreen[str]):
    """Its result is what to say. `changed` tells whether any step changed something."""

    AUTO_FOCUS = ""
    BINDINGS = [
        NEXT,
        BACK,
        DOWN,
        key("up,k", "move(-1)", "up", "Move or scroll up.", "wizard.up"),
        key("pagedown", "move(10)", "page down", "Move a page down.", "wizard.pgdn"),
        key("pageup", "move(-10)", "page up", "Move a page up.", "wizard.pgup"),
        key("g", "move(-9999)", "top", "Go to the top.", "wizard.top"),
        key("G", "move(9999)", "bottom", "Go to the bottom.", "wizard.bottom"),
        key("ctrl+q", "quit", "quit", "Quit, unless a step is running.", "wizard.quit"),
    ]

    def __init__(self, memory: Memory, first: Next) -> None:
        super().__init__()
        self.memory, self.first = memory, first
        self.trail: list[Step] = []
        self.running: Task | None = None
        self.changed = self.store_is_gone = False
        self.dialog, self.page = Vertical(classes="dialog"), Static()
        self.scroller = VerticalScroll(self.page, id="page", can_focus=False)
        self.options: Rows[Option] = Rows(_draw, identify=id, id="choices")
        self.options.can_focus = False
        self.line, self.problem = Input(), Problem()
        self.progress, self.bar = ProgressBar(show_eta=False), ButtonBar()

    def compose(self) -> ComposeResult:
        with self.dialog:
            yield self.scroller
            yield Vertical(
                self.options, self.line, self.progress, self.problem, self.bar, id="foot"
            )

    def on_mount(self) -> None:
        self.watch(self.scroller, "show_vertical_scrollbar", self._show_keys, init=False)
        self._go(lambda: self.first)

    def on_resize(self) -> None:
        self._fill_page()

    @property
    def step(self) -> Step:
        return Step(self.running.label) if self.running else (self.trail or [Step("")])[-1]

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return key in ("ctrl+q", "ctrl+c", "ctrl+p")  # or the app's own would come first

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        # In the box, Enter must queue behind the letters that were typed before it.
        return action != "next" or self.focused is not self.line

    def on_input_submitted(self) -> None:
        if self.step.question:
            self.action_take()

    def on_rows_opened(self) -> None:
        self.action_take()

    def action_next(self) -> None:
        self.action_take()

    def action_take(self) -> None:
        if self.running or not self.is_active:
            return
        step, option, typed = self.step, self.options.selected, self.line.value
        if option:
            self._go(option.then)
        elif then := step.then:
            self.trail[-1] = replace(step, answer=typed)  # for a return to it
            self._go(lambda: then(typed))
        else:
            self._close()

    def action_back(self) -> None:
        if self._must_wait():
            return
        if self.running:
            self.running = None  # it only reads, and its answer is dropped
        elif len(self.trail) > 1:
            self.trail.pop()
        else:
            self._close()
            return
        if self.trail:
            self._show()
        else:
            self._close()

    def action_quit(self) -> None:
        if not self._must_wait():
            self.app.exit()

    def action_move(self, lines: int) -> None:
        if self.step.options:
            for _ in range(min(abs(lines), len(self.step.options))):
                self.options.action_step(1 if lines > 0 else -1)
        else:
            self.scroller.scroll_relative(y=lines, animate=False)

    def _must_wait(self) -> bool:
        if busy := bool(self.running and self.running.changes):
            self.problem.show("This can't be left half done. Wait for it to finish.")
        return busy

    def _go(self, way: Callable[[], Next]) -> None:
        try:
            following = way()
        except FAILURES as error:
            self.problem.show(str(error))
            return
        if isinstance(following, Step):
            self.trail.append(following)
        else:
            self.running = following
            self.changed |= following.changes
            if following.deletes_store:
                self.store_is_gone = True
                self.memory.maintenance.close_for_deletion()
            self.progress.update(total=None, progress=0)
            self._run(following)
        self._show()

    @work(group="wizard")
    async def _run(self, task: Task) -> None:
        def advance(done: int, total: int) -> None:
            self.call_later(self.progress.update, total=total, progress=done)

        try:
            outcome, problem = await asyncio.to_thread(task.run, advance), ""
        except FAILURES as error:
            problem = str(error) or type(error).__name__
            outcome = Step(f"{task.label} failed", [text((problem, "$text-error"))])
        if self.running is not task:
            return
        self.running = None
        if isinstance(outcome, str):
            self._close(outcome)
        elif problem and self.trail and not self.store_is_gone:
            if task.changes:  # a confirmation is given afresh
                self.trail[-1] = replace(self.trail[-1], answer="")
            self._show()
            self.problem.show(problem)
        else:
            self.trail = [outcome] if task.changes else [*self.trail, outcome]
            self._show()

    def _close(self, news: str = "") -> None:
        if self.store_is_gone:  # the result stays in the terminal
            self.app.exit(message=Text("\n".join(text(line).plain for line in self.step.lines)))
        elif self.is_active:
            self.dismiss(news)

    def _show(self) -> None:
        step = self.step
        self.dialog.border_title = text(step.title)
        self._fill_page()
        self.scroller.scroll_home(animate=False)
        self.options.display = bool(step.options)
        self.options.styles.height = min(len(step.options), MOST_OPTIONS_SHOWN)
        self.options.show(step.options, reset=True)
        self.line.display, self.line.border_title = bool(step.question), text(step.question)
        self.line.value = step.answer
        self.line.select_all()
        self.set_focus(self.line if step.question else None)
        self.progress.display = bool(self.running)
        self.problem.show("")
        self._show_keys()

    def _fill_page(self) -> None:
        step = self.step
        # Less the border, the padding and a scroll bar.
        chart = step.chart.lines(min(self.app.size.width, 100) - 5) if step.chart else []
        lines = [*map(text, step.lines)]
        if chart:
            lines += [text(""), *chart]
        self.scroller.display = bool(lines)
        self.dialog.set_class(bool(lines), "-page")
        self.dialog.set_class(bool(chart), "-chart")
        self.page.update(text("\n").join(lines))

    def _show_keys(self) -> None:
        step, buttons = self.step, []
        ended = not (step.options or step.then or self.running)
        if not self.running:
            verb = ("quit" if self.store_is_gone else "close") if ended else step.verb
            buttons.append(key_button(NEXT, self, verb)._replace(action="take"))
        if not (self.running.changes if self.running else ended and len(self.trail) < 2):
            buttons.append(key_button(BACK, self))
        more = self.scroller.display and self.scroller.show_vertical_scrollbar
        self.bar.show(buttons, [key_button(DOWN, self)] if more else [])


def _draw(option: Option, width: int) -> list[Content]:
    return [spread(text(option.label), muted(option.note), width)]
