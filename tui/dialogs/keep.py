"""Shows a fact drafted from a turn beside its source, to change and to keep."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static, TextArea

from ...core.api import Memory, folder_parts
from ...core.errors import MemtuiError
from ...core.model import Kind
from ...core.text.display import one_line, printable
from ..format import words
from ..keys import key
from ..programs import edit, editor_command
from ..widgets.bars import ButtonBar, filter_button
from ..widgets.exchange import exchange_lines
from ..widgets.lines import MUTED, dotted, fit, muted, text
from ..widgets.picking import Pick
from .base import Form, dialog_box

if TYPE_CHECKING:
    from ...core.api.facts import Draft, Kept

KIND = key("tab", "turn_kind(1)", "kind", "Choose the next kind.", "keep.kind")
SCOPE = key("ctrl+t", "turn_scope", "for", "Keep it for this project, or for all.", "keep.scope")
OTHER_ROWS = 19  # of the screen: all that the dialog needs beside the source
MOST_SOURCE_LINES = 9


class Source(Static):
    """The turns that will be the receipts, with the quote highlighted."""

    draft: "Draft"

    def render(self) -> Content:
        draft, width = self.draft, self.size.width or 70
        session, turns = draft.session, [*draft.turns]
        marks = ("rewound" if draft.rewound else "", "sub-agent" if session.subagent else "")
        about = dotted(words.moment(draft.event.at), *marks, session.title)
        height = min(self.app.size.height - OTHER_ROWS, MOST_SOURCE_LINES)
        most = max(height // len(turns), 2)  # or a long quote would push the box out of sight
        lines = (line for turn in exchange_lines(turns, width, height, most) for line in turn)
        return text("\n").join([fit(muted(about), width), *lines])


class KeepDialog(Form):
    """Until the words are touched, the arrows move the draft through its message."""

    BINDINGS = [
        key("enter", "later('save')", "keep", "Keep it.", "keep.save"),
        key("down", "step(1, False)", "next", "Take the next line instead.", "keep.next"),
        key("up", "step(-1, False)", "previous", "Take the line before instead.", "keep.previous"),
        key("shift+down", "step(1, True)", "more", "Take the next line too.", "keep.below"),
        key("shift+up", "step(-1, True)", "more", "Take the line before too.", "keep.above"),
        KIND,
        key("shift+tab", "turn_kind(-1)", "kind", "Choose the kind before.", "keep.kind_before"),
        SCOPE,
        key("ctrl+g", "later('editor')", "editor", "Write it in your editor.", "keep.editor"),
    ]

    def __init__(self, memory: Memory, draft: "Draft", done: Callable[["Kept"], None]) -> None:
        super().__init__(self._keep)
        self.memory, self.draft, self.done = memory, draft, done
        self.pick = Pick.of(draft.event, draft.span)
        self.kind: Kind | None = None  # None, like the scope: as drafted
        self.everywhere: bool | None = None
        self.source, self.note, self.choices = Source(), Static(), ButtonBar()
        self.source.draft = draft
        self.words = TextArea(highlight_cursor_line=False)

    def compose(self) -> ComposeResult:
        editor = " · ctrl+g editor" if editor_command() else ""
        parts = (self.source, self.words, self.choices, self.note, self.problem)
        yield dialog_box("Keep as a fact", *parts, keys=f"⏎ keep{editor} · esc cancel")

    def on_mount(self) -> None:
        self._write(self.draft.text)
        self.set_focus(self.words)

    @property
    def is_touched(self) -> bool:
        is_at_the_end = self.words.cursor_at_end_of_text and not self.words.selected_text
        return self.words.text != printable(self.draft.text) or not is_at_the_end

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "step" or not self.is_touched

    def action_step(self, direction: int, extend: bool) -> None:
        if not (pick := self.pick.stepped(direction, extend)):
            return
        try:
            self.draft = self.source.draft = self.memory.facts.draft(pick.event, pick.span)
        except MemtuiError as error:
            self.problem.show(str(error))
            return
        self.pick = pick
        self.source.refresh(layout=True)
        self._write(self.draft.text)

    def action_turn_kind(self, step: int) -> None:
        kinds = [*Kind]
        self.kind = kinds[(kinds.index(self.kind or self.draft.kind) + step) % len(kinds)]
        self._describe()

    def action_turn_scope(self) -> None:
        self.everywhere = not self._is_global
        self._describe()

    def action_later(self, what: str) -> None:
        """Acts once the letters that are still on their way have reached the box."""
        act = self.on_input_submitted if what == "save" else self._edit
        self.words.call_later(partial(self.call_later, act))

    def on_text_area_selection_changed(self) -> None:
        self._describe()

    @property
    def _is_global(self) -> bool:
        return self.draft.everywhere if self.everywhere is None else self.everywhere

    def _keep(self) -> None:
        facts, typed = self.memory.facts, self.words.text
        self.done(facts.keep(self.draft, typed, kind=self.kind, everywhere=self.everywhere))

    def _edit(self) -> None:
        try:
            self._write(edit(self.app, self.words.text))
        except MemtuiError as error:
            self.problem.show(f"{error} Your text is as it was.")

    def _write(self, said: str) -> None:
        self.words.text = printable(said)
        self.words.move_cursor(self.words.document.end)
        self.problem.show("")
        self._describe()

    def _describe(self) -> None:
        draft = self.draft
        project = one_line(folder_parts(draft.session.project_path)[-1], 24)
        kind = filter_button(KIND, self, self.kind or draft.kind, True)
        scope = filter_button(SCOPE, self, "all projects" if self._is_global else project, True)
        self.choices.show([kind, scope])
        notes = []
        if len(self.pick.lines) > 1 and not self.is_touched:
            notes.append(muted(" ↑↓ another line · shift+↑↓ more lines"))
        if fact := draft.settles or next(iter(draft.given), None):
            label = "Settles the proposal" if draft.settles else f"It gave fact {fact.id}"
            notes.append(text((f" {label}: ", MUTED), one_line(fact.text, 66 - len(label))))
        elif draft.alternatives:
            notes.append(
                text((" Instead of: ", MUTED), one_line(", ".join(draft.alternatives), 56))
            )
        self.note.update(text("\n").join(notes))
