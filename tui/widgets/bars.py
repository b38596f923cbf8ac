"""The one-line bars: tabs at the top, keys at the bottom, filters and progress above a list."""

from collections.abc import Sequence
from typing import NamedTuple

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.dom import DOMNode
from textual.widget import Widget

from ..keys import real_names
from .lines import MUTED, muted, text

KEY = "bold $text-accent"


class Button(NamedTuple):
    label: Content
    action: str = ""
    owner: DOMNode | None = None


class ButtonBar(Widget):
    """Buttons that take the mouse. Those that don't fit are left out, never cut."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.start: Sequence[Button] = ()
        self.end: Sequence[Button] = ()
        self._placed: list[tuple[range, Button]] = []

    def show(self, start: Sequence[Button], end: Sequence[Button] = ()) -> None:
        """Sets the buttons. `end` stands at the right, and keeps its room."""
        self.start, self.end = start, end
        self.refresh()

    def render(self) -> Content:
        width, line, self._placed = self.size.width, text(""), []
        reserved = sum(button.label.cell_length for button in self.end)
        shown, room = [], width - reserved
        for button in self.start:
            if (room := room - button.label.cell_length) < 0:
                break
            shown.append(button)
        gap = width - reserved - sum(button.label.cell_length for button in shown)
        for button in (*shown, Button(text(" " * gap)), *self.end):
            start, line = line.cell_length, line + button.label
            self._placed.append((range(start, line.cell_length), button))
        return line

    async def on_click(self, event: events.Click) -> None:
        for cells, button in self._placed:
            if event.x in cells and button.action:
                await self.app.run_action(button.action, button.owner or self.screen)


def key_button(
    binding: Binding, owner: DOMNode, label: str | None = None, typing: bool = False
) -> Button:
    """Returns a button that names a binding's key, and runs its action on a click."""
    name = real_names(binding, owner, typing)[0]
    words = binding.description if label is None else label
    return Button(text(" ", (name, KEY), (f" {words} ", MUTED)), binding.action, owner)


def filter_button(binding: Binding, owner: DOMNode, value: str, narrowed: bool) -> Button:
    """Returns a key's button with the filter's value, in bold if that narrows the list."""
    button = key_button(binding, owner, f"{binding.description}:")
    return button._replace(label=text(button.label, (f"{value} ", "bold" if narrowed else "")))


def bar_of(done: int, total: int, width: int) -> Content:
    full = width * done // max(total, 1)
    return text(("━" * full, "$text-success"), ("─" * (width - full), "$foreground 25%"))


class RoundProgress(Widget):
    """How far a round of Review has come, as a count and a bar."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__(id="progress")
        self.done = self.total = 0
        self.note = ""

    def show(self, done: int, total: int, note: str) -> None:
        self.done, self.total, self.note = done, total, note
        self.display = total > 0
        self.refresh()

    def render(self) -> Content:
        count = f"{min(self.done + 1, self.total)} of {self.total} "
        note = f" {self.note}" if self.note else ""
        room = max(self.size.width - len(count) - len(note), 0)
        return text((count, "bold"), bar_of(self.done, self.total, room), muted(note))
