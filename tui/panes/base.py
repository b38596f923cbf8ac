"""What all panes share: the store, the chosen project, and the way to change memory or go away."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from textual.containers import Container
from textual.widget import Widget

from ...core.api import Memory, View
from ...core.api.facts import Reached
from ...core.errors import MemtuiError
from ...core.model import Fact, Receipt, Session
from ..widgets.detail import Detail
from ..widgets.rows import Rows

Restore = Callable[[], object]
Value = TypeVar("Value")


@dataclass(frozen=True)
class Line:
    """A place in a session, and what to highlight there."""

    session_id: int
    event_id: int | None
    phrases: list[str] = field(default_factory=list)
    told: int | None = None  # without an event: the fact to select among those it was told


class Frame(Protocol):
    """The screen around the panes."""

    memory: Memory
    view: View
    project_names: dict[int, str]
    is_demo: bool

    def reload(self) -> None: ...
    def go_to(self, target: Fact | Line) -> None: ...
    def tell(self, message: str, refused: bool = False) -> None: ...
    def forget(self, subject: Session | Fact) -> None: ...
    def restore(self, session: Session, then: Callable[[], object]) -> None: ...


class Pane(Container):
    TITLE = ""

    def __init__(self, frame: Frame) -> None:
        super().__init__(id=self.TITLE.lower())
        self.frame = frame
        self.memory = frame.memory

    @property
    def main(self) -> Rows[Any]:
        """The list that the pane is about."""
        raise NotImplementedError

    def reload(self) -> None:
        """Reads the store again, without moving the cursor."""
        raise NotImplementedError

    def action_open(self) -> None:
        raise NotImplementedError

    def copied_text(self) -> str | None:
        raise NotImplementedError

    def copied_markdown(self) -> str | None:
        """The marked facts, or else the selected item, by its type."""
        from ..format.markdown import as_markdown

        items: Sequence[object] = [self.main.selected]
        if self.main.marked and isinstance(self.main.selected, Fact):
            items = self.memory.facts.get_many(
                sorted(n for n in self.main.marked if type(n) is int)
            )
        elif isinstance(focused := self.screen.focused, Rows) and not focused.has_class("reading"):
            items = [focused.selected]
        return "\n\n".join(filter(None, (as_markdown(self.memory, item) for item in items))) or None

    def enter(self) -> None:
        self.give_focus(self.main)

    def step_back(self) -> bool:
        """Escape, within the pane. False when there is nothing left to step out of."""
        if self.main.has_keys:
            had_marks = bool(self.main.marked)
            self.main.marked.clear()
            self.reload()
            return had_marks
        self.give_focus(self.main)
        return True

    def return_to(self, fact_ids: list[int]) -> None:
        """Selects what an undo has brought back."""

    def clear_filters(self) -> None:
        """Escape, when there is nowhere to go back to."""

    def bookmark(self) -> Restore:
        name = self.main.selected_key
        return lambda: self.main.select(name)

    def give_focus(self, widget: Widget) -> None:
        self.screen.set_focus(widget)  # `widget.focus()` waits, and the next key may not

    def change(self, operation: Callable[[], str]) -> None:
        """Runs a change to memory that returns what to say about it."""
        try:
            self.apply(operation)
        except MemtuiError as error:
            self.frame.reload()
            self.frame.tell(str(error), refused=True)

    def apply(self, operation: Callable[[], str]) -> None:
        """Like `change`, for a dialog, which shows a refusal itself and keeps what was typed."""
        outcome = operation()
        self.frame.reload()
        self.frame.tell(outcome)

    def action_forget(self) -> None:
        if isinstance(subject := self.main.selected, Session | Fact):
            self.frame.forget(subject)
        else:
            self.frame.tell("There is nothing here to forget.", refused=True)

    def follow(self, fact: Fact | None, said_at: float | None = None) -> None:
        """Goes where the selected paragraph of a detail leads, or else to the fact's source."""
        focused = self.screen.focused
        paragraph = focused.selected if isinstance(focused, Detail) else None
        target = paragraph.leads_to if paragraph else None
        if isinstance(target, Fact):
            self.frame.go_to(target)
        elif isinstance(target, Reached):
            self._go_to_reach(target)
        elif fact:
            receipts = sorted(self.memory.facts.receipts(fact), key=lambda r: r.at != said_at)
            self._go_to_source([target] if target else receipts)
        else:
            self.frame.tell("There is no fact here to trace.", refused=True)

    def _go_to_reach(self, reach: Reached) -> None:
        fact_id = reach.telling.fact_id
        if reach.session_id:
            self.frame.go_to(Line(reach.session_id, reach.reply_id, [f"m{fact_id}"], fact_id))
        else:
            self.frame.tell("That session wasn't captured, so it can't be shown.", refused=True)

    def _go_to_source(self, receipts: Sequence[Receipt]) -> None:
        for receipt in receipts:
            if receipt.session_id:
                self.frame.go_to(
                    Line(receipt.session_id, receipt.event_id, receipt.quote.split("\n"))
                )
                return
        places = [r.source + f":{r.line}" * bool(r.line) for r in receipts if r.source]
        how = f"imported from {places[0]}" if places else "entered directly"
        self.frame.tell(f"This was {how}, so there is no session to show.", refused=True)

    def project_label(self, project_id: int | None) -> str:
        """A project's name, when several are on screen."""
        several = self.frame.view.project_id is None
        return self.frame.project_names.get(project_id or 0, "") if several else ""

    def on_rows_opened(self) -> None:
        self.action_open()


def after(options: Sequence[Value], current: Value) -> Value:
    """The next value of a filter."""
    return options[(options.index(current) + 1) % len(options) if current in options else 0]


def dotted(*parts: str) -> str:
    return " · ".join(filter(None, parts))
