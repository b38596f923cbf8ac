"""The two ways to look up a key: the help, and the command palette."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from textual import on
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.command import CommandPalette
from textual.containers import VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from ..format import words
from ..keys import key, real_names
from ..widgets.bars import KEY
from ..widgets.lines import muted, text

REMAPPING = 'In config.toml, under [keys], write for example "facts.edit" = "E".\n'


class Help(ModalScreen[None]):
    """Lists every key, straight from where it is declared."""

    BINDINGS = [
        key("escape,question_mark,q", "dismiss", "close", "Close the help.", "help.close"),
        key("j", "move(2)", "down", "Scroll down.", "help.down"),
        key("k", "move(-2)", "up", "Scroll up.", "help.up"),
        key("i", "ids", "ids", "Show each key's id, to remap it.", "help.ids"),
    ]

    def __init__(self, groups: Mapping[str, Sequence[Binding]]) -> None:
        super().__init__()
        self.groups = groups
        self.page = VerticalScroll(classes="dialog")
        self.listing, self.shows_ids = Static(), False

    def compose(self) -> ComposeResult:
        self.page.border_title = "Keys"
        self.page.border_subtitle = "j k scroll · i ids, to remap · esc close"
        self.listing.update(self._lines())
        with self.page:
            yield self.listing

    def _lines(self) -> Content:
        lines = [muted(REMAPPING)] if self.shows_ids else []
        for title, bindings in self.groups.items():
            lines.append(text((title, "bold")))
            for binding in bindings:
                keys = (f"  {' '.join(real_names(binding, self)):<12} ", KEY)
                named = text(f"{binding.id:<22}", muted(binding.description))
                lines.append(text(keys, named if self.shows_ids else binding.tooltip))
            lines.append(text(""))
        marks = (f"{mark} {status}" for status, mark in words.STATUS_MARKS.items())
        return text("\n").join([*lines, muted("  ".join(marks))])

    def action_ids(self) -> None:
        self.shows_ids = not self.shows_ids
        self.listing.update(self._lines())

    def action_move(self, lines: int) -> None:
        self.page.scroll_relative(y=lines, animate=False)


class Palette(CommandPalette):
    """Textual's palette, made safe for keys that come too soon or too late.

    Keys that were queued as it closed would run the command again, and close another screen.
    """

    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def _ignore_once_closed(self, choice: Message) -> None:
        if not self.is_active:
            choice.stop().prevent_default()

    def dismiss(self, result: None = None) -> AwaitComplete:
        return super().dismiss(result) if self.is_active else AwaitComplete()

    def _action_command_list(self, action: str) -> None:
        """Ignores paging through a list that isn't laid out yet, on which Textual crashes."""
        with suppress(KeyError):
            super()._action_command_list(action)
