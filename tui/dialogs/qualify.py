"""Asks where or when each side of a conflict holds, and shows how each will then read."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from ...core.api.conflicts import qualified
from ...core.errors import MemtuiError
from ...core.model import Conflict
from ...core.text.display import one_line
from ..keys import key
from ..widgets.lines import MUTED, text

HINTS = ("Such as: for the old service", "Such as: in production. Either may stay empty")
LONGEST_SHOWN = 200


class Qualify(ModalScreen[None]):
    BINDINGS = [
        key("escape", "dismiss", "cancel", "Close without saving.", "qualify.cancel"),
        key("tab,shift+tab,down,up", "other", "other", "Go to the other side.", "qualify.other"),
    ]

    def __init__(self, conflict: Conflict, save: Callable[[dict[int, str]], None]) -> None:
        super().__init__()
        self.save, self.facts = save, (conflict.older, conflict.newer)
        self.lines = [Input(placeholder=hint, select_on_focus=False) for hint in HINTS]
        self.previews = [Static(), Static(classes="second")]
        self.problem = Static(id="problem")

    def compose(self) -> ComposeResult:
        self.on_input_changed()
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = "Keep both: where or when does each hold?"
            dialog.border_subtitle = "tab other side · ⏎ save · esc cancel"
            for preview, line in zip(self.previews, self.lines, strict=True):
                yield preview
                yield line
            yield self.problem

    def action_other(self) -> None:
        self.set_focus(self.lines[self.focused is self.lines[0]])

    def on_input_changed(self) -> None:
        sides = zip(("Older", "Newer"), self.facts, self.lines, self.previews, strict=True)
        for side, fact, line, preview in sides:
            reads = one_line(qualified(fact.text, line.value), LONGEST_SHOWN)
            preview.update(text((f"{side}: ", MUTED), reads))

    def on_input_submitted(self) -> None:
        if not self.is_active:
            return  # a second Enter, close behind the first
        try:
            self.save({f.id: line.value for f, line in zip(self.facts, self.lines, strict=True)})
        except MemtuiError as error:
            self.problem.update(text(str(error)))
            self.problem.display = True
        else:
            self.dismiss()
