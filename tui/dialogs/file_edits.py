"""Shows what an edit of a rules file or a note would change, and makes it on Enter."""

from collections.abc import Callable, Sequence
from operator import attrgetter

from textual import work
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen

from ...core.api import Memory
from ...core.api.drift import Plan, Target
from ...core.errors import MemtuiError
from ...core.model import Fact
from ..format.audit import agents
from ..format.files import file_name, with_short_paths
from ..keys import key
from ..threads import on_a_thread
from ..widgets.bars import Button, ButtonBar, key_button
from ..widgets.diff import Diff
from ..widgets.lines import fit, muted, text
from ..widgets.rows import Rows
from .base import Problem, dialog_box

APPLY = key("enter", "apply", "write it", "Make these changes.", "diff.apply")
CANCEL = key("escape", "dismiss", "cancel", "Close, and change nothing.", "diff.cancel")
NEXT_FILE = key("tab", "switch(1)", "another file", "Choose the next file.", "diff.next")
FILE_BEFORE = key("shift+tab", "switch(-1)", "back", "Choose the file before.", "diff.previous")
Planner = Callable[[Memory], Plan]  # it runs on a thread
ONLY_GLOBAL = "for your global file, first promote it with p in Facts"


class DiffDialog(ModalScreen[str | None]):
    """Enter writes only what is on the screen. If that is refused, the diff is made anew.

    Its result is what to say about the edit.
    """

    BINDINGS = [APPLY, CANCEL]
    AUTO_FOCUS = "#diff"

    def __init__(self, memory: Memory, title: str, folder: str, planner: Planner) -> None:
        super().__init__()
        self.memory, self.heading, self.folder, self.planner = memory, title, folder, planner
        self.plan: Plan | None = None  # the one on the screen
        self.is_writing = False
        self.diff, self.problem, self.bar = Diff(), Problem(), ButtonBar()

    def compose(self) -> ComposeResult:
        yield dialog_box(self.heading, self.diff, Vertical(self.problem, self.bar, id="foot"))

    def on_mount(self) -> None:
        self.show_plan()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self.is_writing  # a thread can't be stopped, and its result mustn't go unseen

    def show_plan(self, refusal: str = "") -> None:
        self.plan = None
        self.bar.show([Button(muted(" Reading…"))])
        self._plan(refusal)

    @work(exclusive=True, group="plan")
    async def _plan(self, refusal: str) -> None:
        try:
            self.plan = plan = await on_a_thread(self.memory, self.planner)
            refusal += " The diff above is new." if refusal and plan.edits else ""
        except MemtuiError as error:
            refusal = str(error)
        self.problem.show(with_short_paths(refusal))
        self.diff.show_plan(self.plan, self.folder)
        does = "write through the link" if self.plan and self.plan.outside else None
        writes = [key_button(APPLY, self, does)] if self.plan and self.plan.edits else []
        others = [key_button(NEXT_FILE, self)] if NEXT_FILE in self.BINDINGS else []
        self.bar.show([*writes, *others, key_button(CANCEL, self)])

    def action_apply(self) -> None:
        if self.is_active and (shown := self.plan) and shown.edits:
            self.plan, self.is_writing = None, True
            self.bar.show([Button(muted(" Writing…"))])
            self._apply(shown)

    @work(group="apply")
    async def _apply(self, plan: Plan) -> None:
        try:
            done = await on_a_thread(
                self.memory, lambda own: own.drift.apply(plan, through_links=bool(plan.outside))
            )
        except MemtuiError as error:
            self.is_writing = False
            self.show_plan(str(error))
        else:
            undo = " u takes it back." if all(edit.can_be_undone for edit in plan.edits) else ""
            self.dismiss("\n".join((f"{done.summary}.{undo}", *done.problems)))


class WriteDialog(DiffDialog):
    """Adds a fact to one of the files that agents load."""

    BINDINGS = [NEXT_FILE, FILE_BEFORE]

    def __init__(self, memory: Memory, fact: Fact, targets: Sequence[Target], folder: str) -> None:
        super().__init__(memory, "Add the fact to a file", folder, _addition(fact, targets[0]))
        self.fact, self.targets = fact, targets
        self.loaders = {t.path: memory.brief.agents_loading(t.path, folder) for t in targets}
        self.files: Rows[Target] = Rows(
            self._draw, self._moved, identify=attrgetter("path"), id="files"
        )
        self.files.can_focus = False

    def compose(self) -> ComposeResult:
        self.files.styles.height = len(self.targets)
        foot = Vertical(self.problem, self.bar, id="foot")
        keys = "" if any(target.is_global for target in self.targets) else ONLY_GLOBAL
        yield dialog_box(self.heading, self.files, self.diff, foot, keys=keys)

    def on_mount(self) -> None:
        self.files.show(self.targets)

    def _moved(self) -> None:
        if (target := self.files.selected) and self.files.was_moved and not self.is_writing:
            self.planner = _addition(self.fact, target)
            self.show_plan()

    def action_switch(self, direction: int) -> None:
        self.files.select(self.targets[(self.files.cursor + direction) % len(self.targets)].path)

    def _draw(self, target: Target, width: int) -> list[Content]:
        names = {t.path: self._label(t) for t in self.targets}
        cells = min(max(map(len, names.values())), width // 2)
        name = fit(text(names[target.path]), cells)
        loaders = self.loaders[target.path]
        where = " in every project" if target.is_global else ""
        who = f"loaded by {agents(loaders)}{where}" if loaders else "no agent would load it"
        return [text(name.pad_right(cells + 2 - name.cell_length), muted(who))]

    def _label(self, target: Target) -> str:
        return file_name(target.path, self.folder) + ("" if target.exists else " (new)")


def _addition(fact: Fact, target: Target) -> Planner:
    return lambda memory: memory.drift.plan_addition(fact, target.path)
