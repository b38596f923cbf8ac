"""The dialogs about several facts: merging them, and keeping both sides of a conflict."""

from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input, Static

from ...core.api.conflicts import qualified
from ...core.model import Conflict, Fact
from ...core.text.display import one_line
from ..format import words
from ..keys import key
from ..widgets.lines import MUTED, dotted, muted, text, wrap
from .base import Form, Picker, dialog_box

MERGE_NOTE = "The rest become its aliases, which search still finds. Every receipt is kept."
HINTS = ("Such as: for the old service", "Such as: in production. Either may stay empty")
LONGEST_SHOWN = 200


class WordingPicker(Picker[Fact]):
    """Asks which wording stays when facts are merged."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        super().__init__(_draw)
        self.facts = facts

    def compose(self) -> ComposeResult:
        title, note = "Merge: which wording stays?", Static(muted(MERGE_NOTE), classes="second")
        yield dialog_box(title, self.rows, note, keys="⏎ merge · esc cancel")

    def on_mount(self) -> None:
        self.rows.styles.height = min(sum(len(_draw(fact, 64)) for fact in self.facts), 12)
        self.rows.show(self.facts)


def _draw(fact: Fact, width: int) -> list[Content]:
    about = dotted(f"fact {fact.id}", words.times_said(fact), *words.flags(fact))
    return [*wrap(text(fact.text), width), muted(about)]


class Qualify(Form):
    """Asks where or when each side of a conflict holds, and shows how each will then read."""

    BINDINGS = [
        key("tab,shift+tab,down,up", "other", "other", "Go to the other side.", "qualify.other"),
    ]

    def __init__(self, conflict: Conflict, save: Callable[[dict[int, str]], None]) -> None:
        super().__init__(lambda: save(self._qualifiers()))
        self.facts = (conflict.older, conflict.newer)
        self.lines = [Input(placeholder=hint, select_on_focus=False) for hint in HINTS]
        self.previews = [Static(), Static(classes="second")]

    def compose(self) -> ComposeResult:
        self.on_input_changed()
        title = "Keep both: where or when does each hold?"
        with dialog_box(title, keys="tab other side · ⏎ save · esc cancel"):
            for preview, line in zip(self.previews, self.lines, strict=True):
                yield preview
                yield line
            yield self.problem

    def action_other(self) -> None:
        older, newer = self.lines
        self.set_focus(newer if self.focused is older else older)

    def on_input_changed(self) -> None:
        sides = zip(("Older", "Newer"), self.facts, self.lines, self.previews, strict=True)
        for side, fact, line, preview in sides:
            reads = one_line(qualified(fact.text, line.value), LONGEST_SHOWN)
            preview.update(text((f"{side}: ", MUTED), reads))

    def _qualifiers(self) -> dict[int, str]:
        return {fact.id: line.value for fact, line in zip(self.facts, self.lines, strict=True)}
