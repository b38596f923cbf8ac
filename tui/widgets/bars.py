"""The one-line bars: tabs at the top, keys at the bottom, filters above a list."""

from collections.abc import Sequence
from typing import NamedTuple

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.dom import DOMNode
from textual.widget import Widget

from ..keymap import real_names
from .lines import MUTED, text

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
        """`end` stands at the right, and keeps its room."""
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
    name = real_names(binding, owner, typing)[0]
    words = binding.description if label is None else label
    return Button(text(" ", (name, KEY), (f" {words} ", MUTED)), binding.action, owner)


def filter_button(binding: Binding, owner: DOMNode, value: str, narrowed: bool) -> Button:
    button = key_button(binding, owner, f"{binding.description}:")
    return button._replace(label=text(button.label, (f"{value} ", "bold" if narrowed else "")))
