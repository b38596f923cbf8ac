"""Asks for a path, shows what importing it would change, and imports it."""

import os
from pathlib import Path

from textual import work
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.suggester import Suggester
from textual.widgets import Input, Static

from ...core.api import Memory
from ...core.api.transfer import MOST_SHOWN, Outcome
from ...core.errors import MemtuiError
from ..format.maintenance import NOTHING_TO_IMPORT, import_sections, import_summary
from ..keys import key, real_names
from ..threads import on_a_thread
from ..widgets.bars import ButtonBar, key_button
from ..widgets.lines import muted, text, wrap
from .base import Problem, dialog_box

PREVIEW = key("enter", "go", "preview", "Show what it would change.", "import.preview")
CONFIRM = key("enter", "confirm", "import", "Import it.", "import.confirm")
MINE = key("m", "mine", "it's mine", "Say whether it is your own memory.", "import.mine")
BACK = key("escape", "back", "close", "Choose another path, or close.", "import.back")
SCROLL = key("j,down", "scroll(1)", "more", "Scroll down.", "import.down")
SCROLL_UP = key("k,up", "scroll(-1)", "up", "Scroll up.", "import.up")
ABOUT = (
    "A rules file such as CLAUDE.md, any Markdown, a folder of them, a memtui export, or the memory"
    " of mem0, claude_memory, memem, memory-mason or epistemic-graph-memory."
)
PAGE_WIDTH = 69


class PathSuggester(Suggester):
    async def get_suggestion(self, value: str) -> str | None:
        folder, start = os.path.split(os.path.expanduser(value))
        try:
            names = sorted(name for name in os.listdir(folder or ".") if name.startswith(start))
        except (OSError, ValueError):
            return None
        return value + names[0][len(start) :] if names and start else None


class ImportDialog(ModalScreen[Outcome | None]):
    # The box takes the first Enter, so that it comes after the letters that were typed before it.
    BINDINGS = [CONFIRM, MINE, BACK, SCROLL, SCROLL_UP]
    AUTO_FOCUS = "Input"

    def __init__(self, memory: Memory) -> None:
        super().__init__()
        self.memory, self.is_mine = memory, False
        paths = PathSuggester(use_cache=False, case_sensitive=True)
        self.line = Input(placeholder="CLAUDE.md", suggester=paths, select_on_focus=False)
        self.page, self.problem, self.bar = Static(), Problem(), ButtonBar()
        self.scroller = VerticalScroll(self.page, id="plan", can_focus=False)
        self.previewed: Outcome | None = None
        self.busy = False

    def compose(self) -> ComposeResult:
        self._ask()
        yield dialog_box("Import", self.scroller, self.line, self.problem, self.bar)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "mine":
            return bool(self.previewed and (self.previewed.may_be_mine or self.is_mine))
        return action not in ("scroll", "confirm") or self.previewed is not None

    def action_scroll(self, lines: int) -> None:
        self.scroller.scroll_relative(y=lines, animate=False)

    def action_back(self) -> None:
        if self.busy:
            return  # a thread can't be stopped, and its result must not go unseen
        if self.previewed:
            self._ask()
            self.line.focus()
        else:
            self.dismiss(None)

    def on_input_submitted(self) -> None:
        self.action_go()

    def action_confirm(self) -> None:
        self.action_go()

    def action_mine(self) -> None:
        if not self.busy:
            self.is_mine, self.previewed = not self.is_mine, None
            self.action_go()

    def action_go(self) -> None:
        if self.busy or (self.previewed and self.previewed.is_empty):
            return
        # A terminal puts quotes around a file that is dropped on it.
        typed = self.line.value.strip().strip("\"'") or self.line.placeholder
        self.busy = True
        self.problem.show("")
        self.bar.show([])
        self.page.update(muted("Importing…" if self.previewed else "Reading…"))
        self._run(Path(os.path.expanduser(typed)), preview=self.previewed is None)

    @work
    async def _run(self, path: Path, preview: bool) -> None:
        def run(memory: Memory) -> Outcome:
            return memory.transfer.import_path(path, mine=self.is_mine, dry_run=preview)

        try:
            outcome = await on_a_thread(self.memory, run)
        except MemtuiError as error:
            self._ask(str(error))
            self.line.focus()
        else:
            if preview:
                self._show(path, outcome)
            else:
                self.dismiss(outcome)
        self.busy = False

    def _ask(self, problem: str = "") -> None:
        self.previewed, self.line.display, self.is_mine = None, True, False
        self.page.update(muted(ABOUT))
        self.problem.show(problem)
        self.bar.show([key_button(PREVIEW, self), key_button(BACK, self)])

    def _show(self, path: Path, outcome: Outcome) -> None:
        self.previewed, self.line.display = outcome, False
        self.set_focus(None)
        gist = NOTHING_TO_IMPORT if outcome.is_empty else import_summary(outcome)
        lines: list[Content] = [
            text((path.name or str(path), "bold"), muted(f" · {outcome.system}")),
            text(gist),
            *(text((note, "$text-warning")) for note in outcome.notes),
        ]
        if outcome.may_be_mine:
            lines.append(text(f"If it is your own, press {real_names(MINE, self)[0]}."))
        elif self.is_mine:
            lines.append(text("It is your own: what it says will count as your words."))
        for heading, rows in import_sections(outcome, MOST_SHOWN):
            lines += [text(""), text((heading, "bold"))]
            lines += [line for row in rows for line in wrap(text(row), PAGE_WIDTH, muted("· "))]
        self.page.update(text("\n").join(lines))
        offers = [] if outcome.is_empty else [key_button(CONFIRM, self), key_button(SCROLL, self)]
        if outcome.may_be_mine or self.is_mine:
            offers.append(key_button(MINE, self, "not mine" if self.is_mine else "it's mine"))
        self.bar.show([*offers, key_button(BACK, self, "back")])
