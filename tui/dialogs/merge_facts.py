"""Asks which wording stays when facts are merged."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from ...core.model import Fact
from ..format import words
from ..keys import key
from ..widgets.lines import muted, text, wrap
from ..widgets.rows import Rows

NOTE = "The rest become its aliases, which search still finds. Every receipt is kept."


class WordingPicker(ModalScreen[Fact]):
    BINDINGS = [
        key("escape", "dismiss", "cancel", "Close without merging.", "wording.cancel"),
        key("enter", "choose", "merge", "Merge, and keep this wording.", "wording.choose"),
    ]

    def __init__(self, facts: Sequence[Fact]) -> None:
        super().__init__()
        self.facts = facts
        self.rows: Rows[Fact] = Rows(_draw, lambda fact: fact.id, id="choices")

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = "Merge: which wording stays?"
            dialog.border_subtitle = "⏎ merge · esc cancel"
            yield self.rows
            yield Static(muted(NOTE), classes="second")

    def on_mount(self) -> None:
        self.rows.styles.height = min(sum(len(_draw(fact, 64)) for fact in self.facts), 12)
        self.rows.show(self.facts)

    def action_choose(self) -> None:
        if self.is_active:
            self.dismiss(self.rows.selected)

    def on_rows_opened(self) -> None:
        self.action_choose()


def _draw(fact: Fact, width: int) -> list[Content]:
    about = " · ".join([f"fact {fact.id}", words.times_said(fact), *words.flags(fact)])
    return [*wrap(text(fact.text), width), muted(about)]
