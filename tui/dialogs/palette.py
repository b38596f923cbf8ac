"""Textual's command palette, made safe for keys that come too soon or too late."""

from contextlib import suppress

from textual import on
from textual.await_complete import AwaitComplete
from textual.command import CommandPalette
from textual.message import Message
from textual.widgets import Input, OptionList


class Palette(CommandPalette):
    """Keys that were queued as it closed would run the command again, and close another screen."""

    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def _ignore_once_closed(self, choice: Message) -> None:
        if not self.is_active:
            choice.stop().prevent_default()

    def dismiss(self, result: None = None) -> AwaitComplete:
        return super().dismiss(result) if self.is_active else AwaitComplete()

    def _action_command_list(self, action: str) -> None:
        """Textual crashes on paging through a list that hasn't been laid out."""
        with suppress(KeyError):
            super()._action_command_list(action)
