"""The parts that dialogs share."""

from textual.containers import Vertical
from textual.widget import Widget
from textual.widgets import Static

from ..widgets.lines import text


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
