"""Asks for one line of text, and for a fact's kind where that applies."""

from collections.abc import Callable
from typing import Literal

from textual.app import ComposeResult
from textual.widgets import Input, Static

from ...core.errors import MemtuiError
from ...core.model import Kind
from ..keys import key
from ..programs import edit, editor_command
from ..widgets.bars import KEY
from ..widgets.lines import MUTED, muted, text
from .base import Form, dialog_box


class Prompt(Form):
    """Passes what is typed to `save`."""

    BINDINGS = [
        key("down,tab", "turn_kind(1)", "kind", "Choose the next kind.", "prompt.next"),
        key("up,shift+tab", "turn_kind(-1)", "kind", "Choose the kind before.", "prompt.previous"),
        key("ctrl+g", "editor", "editor", "Write it in your editor.", "prompt.editor"),
    ]

    def __init__(
        self,
        title: str,
        save: Callable[[str, Kind | None], None],
        *,
        value: str = "",
        kind: Kind | Literal["guess"] | None = None,
        context: str = "",
        hint: str = "",
        verb: str = "save",
    ) -> None:
        super().__init__(lambda: save(self.line.value, self.kind))
        self.heading, self.context, self.verb = title, context, verb
        self.kinds: list[Kind | None] = []
        if kind:
            self.kinds = [None, *Kind] if kind == "guess" else [*Kind]
        self.kind = kind if isinstance(kind, Kind) else None
        self.line = Input(value, placeholder=hint, select_on_focus=False)
        self.kind_line = Static()

    def compose(self) -> ComposeResult:
        editor = " · ctrl+g editor" if editor_command() else ""
        with dialog_box(self.heading, keys=f"⏎ {self.verb}{editor} · esc cancel"):
            if self.context:
                yield Static(muted(self.context))
            yield self.line
            if self.kinds:
                self.action_turn_kind(0)
                yield self.kind_line
            yield self.problem

    def action_turn_kind(self, step: int) -> None:
        if self.kinds:
            self.kind = self.kinds[(self.kinds.index(self.kind) + step) % len(self.kinds)]
            name = self.kind or "let memtui choose"
            self.kind_line.update(text(("↑↓", KEY), (" kind: ", MUTED), name))

    def action_editor(self) -> None:
        self.line.call_later(self._edit)  # after the letters that are still on their way to it

    def _edit(self) -> None:
        """Puts the editor's text in the dialog, where it can still be cancelled."""
        try:
            self.line.value = edit(self.app, self.line.value)
        except MemtuiError as error:
            self.problem.show(f"{error} Your text is as it was.")
        else:
            self.line.cursor_position = len(self.line.value)
            self.problem.show("")
