"""The parts that dialogs share."""

from collections.abc import Callable
from typing import TypeVar

from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from ...core.errors import MemtuiError
from ..keys import key
from ..widgets.lines import text
from ..widgets.rows import Rows

Item = TypeVar("Item")


def dialog_box(title: str, *children: Widget, keys: str = "") -> Vertical:
    """Returns a dialog's frame, with `keys` named in its lower border."""
    box = Vertical(*children, classes="dialog")
    box.border_title, box.border_subtitle = text(title), keys or None
    return box


class Problem(Static):
    """The line that says why a dialog refused. It takes no room while it is empty."""

    def __init__(self) -> None:
        super().__init__(id="problem")

    def show(self, problem: str) -> None:
        self.update(text(problem))
        self.display = bool(problem)


class Form(ModalScreen[None]):
    """Text boxes that Enter submits. If that is refused, it stays open with the reason."""

    BINDINGS = [key("escape", "dismiss", "cancel", "Close without saving.", "form.cancel")]

    def __init__(self, submit: Callable[[], None]) -> None:
        super().__init__()
        self.submit, self.problem = submit, Problem()

    def on_input_submitted(self) -> None:
        if not self.is_active:
            return  # a second Enter, close behind the first
        try:
            self.submit()
        except MemtuiError as error:
            self.problem.show(str(error))
        else:
            self.dismiss()


class Picker(ModalScreen[Item]):
    """A list from which Enter or a double click takes one item."""

    BINDINGS = [
        key("escape", "dismiss", "cancel", "Close without choosing.", "picker.cancel"),
        key("enter", "choose", "choose", "Choose it.", "picker.choose"),
    ]

    def __init__(self, draw: Callable[[Item, int], list[Content]]) -> None:
        super().__init__()
        self.rows = Rows(draw, id="choices")

    def action_choose(self) -> None:
        if self.is_active:
            self.dismiss(self.rows.selected)

    def on_rows_opened(self) -> None:
        self.action_choose()
