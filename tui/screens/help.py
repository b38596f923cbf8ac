"""Every key, straight from where it is declared."""

from collections.abc import Mapping, Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from .. import words
from ..keys import key, key_names
from ..widgets.bars import KEY
from ..widgets.lines import muted, text


class Help(ModalScreen[None]):
    BINDINGS = [
        key("escape,question_mark,q", "dismiss", "close", "Close the help.", "help.close"),
        key("j", "move(2)", "down", "Scroll down.", "help.down"),
        key("k", "move(-2)", "up", "Scroll up.", "help.up"),
    ]

    def __init__(self, groups: Mapping[str, Sequence[Binding]]) -> None:
        super().__init__()
        self.groups = groups
        self.page = VerticalScroll(classes="dialog")

    def compose(self) -> ComposeResult:
        lines = []
        for title, bindings in self.groups.items():
            lines.append(text((title, "bold")))
            for binding in bindings:
                lines.append(text((f"  {' '.join(key_names(binding)):<13}", KEY), binding.tooltip))
            lines.append(text(""))
        marks = (f"{mark} {status}" for status, mark in words.STATUS_MARKS.items())
        self.page.border_title, self.page.border_subtitle = "Keys", "j k scroll · esc close"
        with self.page:
            yield Static(text("\n").join([*lines, muted("  ".join(marks))]))

    def action_move(self, lines: int) -> None:
        self.page.scroll_relative(y=lines, animate=False)
