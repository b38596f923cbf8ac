"""What all panes share: `Pane`, the screen around it, the moment in view, and cached reads."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar

from textual.containers import Container
from textual.widget import Widget
from textual.widgets import Input

from ...core.api import Memory
from ...core.api.facts import Reached
from ...core.api.sessions import Turn
from ...core.errors import RefusedError
from ...core.model import Conflict, Fact, Receipt, Session
from ..format.facts import outcome, way_kept
from ..widgets.detail import Detail
from ..widgets.rows import Rows

if TYPE_CHECKING:
    from ...core.api.facts import Draft, Kept

Restore = Callable[[], object]
Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")
AnyPane = TypeVar("AnyPane", bound="Pane")


@dataclass(frozen=True)
class SessionLine:
    """A place in a session, and what to highlight there."""

    session_id: int
    event_id: int | None
    phrases: list[str] = field(default_factory=list)
    told: int | None = None  # without an event: the fact to select among those it was told


class Cached(Generic[Arguments, Value]):
    """A query that keeps its last result until the store, the view or its arguments change."""

    def __init__(self, query: Callable[Concatenate[Memory, Arguments], Value]) -> None:
        self._query = query
        self._last: tuple[object, Value] | None = None

    def __call__(
        self, memory: Memory, /, *args: Arguments.args, **named: Arguments.kwargs
    ) -> Value:
        asked = (memory, memory.view, memory.revision(), args, named)
        if self._last is None or self._last[0] != asked:
            self._last = asked, self._query(memory, *args, **named)
        return self._last[1]


class AsOf:
    """The moment that the Facts and Ledger panes show, and memory as it stood then."""

    def __init__(self, present: Memory) -> None:
        self.present = present
        self.moment: float | None = None  # None: the present
        self._past: Memory | None = None
        self._built_for: object = None

    def go(self, moment: float | None) -> None:
        self.moment = moment
        if moment is None and self._past:
            self._past.close()  # it would stand in the way of forgetting or restoring
            self._past = None

    def require_present(self) -> None:
        """Refuses in the past. A key that changes memory calls it before asking for anything."""
        if self.moment is not None:
            raise RefusedError("The past can't be changed. Esc returns to now.")

    def memory(self) -> Memory:
        """Returns memory at the moment. It is rebuilt when words are read late or forgotten."""
        if self.moment is None:
            return self.present
        wanted = (self.moment, self.present.ledger.history_mark())
        if self._past is None or wanted != self._built_for:
            outdated, self._past = self._past, self.present.as_of(self.moment, searchable=False)
            self._built_for = wanted
            if outdated:
                outdated.close()
        self._past.view = self.present.view
        return self._past


class PaneScreen(Protocol):
    """What a pane may ask of the main screen."""

    memory: Memory
    as_of: AsOf
    project_names: dict[int, str]
    is_demo: bool

    def reload(self) -> None: ...
    def go_to(self, target: Fact | Conflict | SessionLine) -> None: ...
    def report(self, news: str) -> None: ...
    def mend_selected(self) -> None: ...
    def tell(self, message: str, refused: bool = False) -> None: ...
    def showing_refusals(self) -> AbstractContextManager[None]: ...
    def forget(self, subject: Session | Fact) -> None: ...
    def restore(self, session: Session, then: Callable[[], object]) -> None: ...


class Pane(Container):
    """One of the main screen's tabs, with its own keys."""

    TITLE = ""
    OFFERS_KEEP = False  # whether the key bar names K
    SHOWS_THE_PAST = False
    rows: Rows[Any]  # the list that the pane is about

    def __init__(self, main_screen: PaneScreen) -> None:
        super().__init__(id=self.TITLE.lower())
        self.main_screen = main_screen
        self.memory, self.as_of = main_screen.memory, main_screen.as_of

    def reload(self) -> None:
        """Reads the store again, without moving the cursor."""
        raise NotImplementedError

    def copied_text(self) -> str | None:
        """Returns what y copies."""
        raise NotImplementedError

    def copied_markdown(self) -> str | None:
        """Returns what Y copies: the marked facts, or else the selected item."""
        from ..format.markdown import as_markdown

        items: Sequence[object] = [self.rows.selected]
        if self.rows.marked and isinstance(self.rows.selected, Fact):
            items = self.memory.facts.get_many(
                sorted(n for n in self.rows.marked if type(n) is int)
            )
        elif isinstance(focused := self.screen.focused, Rows) and not focused.has_class("reading"):
            items = [focused.selected]
        return "\n\n".join(filter(None, (as_markdown(self.memory, item) for item in items))) or None

    @property
    def has_marks(self) -> bool:
        """Whether Escape has something to clear before it goes back along a link."""
        return bool(self.rows.marked)

    def panels(self) -> list[Rows[Any]]:
        """Returns the lists that h and l move between."""
        return [panel for panel in self.query(Rows) if panel.items or panel is self.rows]

    def selected_fact(self) -> Fact | None:
        """Returns the fact that the selected row is, or is about."""
        item = self.rows.selected
        fact = item if isinstance(item, Fact) else getattr(item, "fact", None)
        return self.fact_by_id(fact.id if fact else getattr(item, "fact_id", None))

    def selected_lines(self) -> tuple[list[int], list[str]]:
        """Returns the facts and the files whose overruled lines F mends first. None means any."""
        return [fact.id] if (fact := self.selected_fact()) else [], []

    def mended(self, news: str, fact_ids: set[int]) -> None:
        """Reports an edit of a file, which was meant to take out the lines of these facts."""
        self.report(news)

    def draft(self) -> "Draft | None":
        """Returns the draft that K opens: of the selected turn or receipt, or a fact's source."""
        focused = self.screen.focused
        paragraph = focused.selected if isinstance(focused, Detail) else None
        target = paragraph.leads_to if paragraph else None
        if isinstance(target, Turn):
            return self.memory.facts.draft(target.receipt or target.event)
        if isinstance(target, Receipt):
            return self.memory.facts.draft(target)
        return self.draft_of(self.rows.selected)

    def draft_of(self, item: object) -> "Draft":
        said = self.memory.facts.receipts(item) if isinstance(item, Fact) else []
        if not said:
            raise RefusedError("There is no line here to keep. Find one in Timeline or Search.")
        return self.memory.facts.draft(next((r for r in said if r.event_id), said[0]))

    def kept(self, kept: "Kept") -> None:
        self.report(outcome(way_kept(kept), [kept.fact]))

    def enter(self) -> None:
        """Takes the focus, as the person comes to this pane."""
        self.give_focus(self.rows)

    @property
    def can_step_back(self) -> bool:
        return not self.rows.has_keys

    def step_back(self) -> bool:
        """Handles Escape within the pane. Returns False if there was nothing to step out of."""
        if self.rows.has_keys:
            had_marks = bool(self.rows.marked)
            self.rows.marked.clear()
            self.reload()
            return had_marks
        self.give_focus(self.rows)
        return True

    def return_to(self, fact_ids: list[int]) -> None:
        """Selects what an undo has brought back."""

    def clear_filters(self) -> None:
        """Handles Escape when there is nowhere to go back to."""

    def bookmark(self) -> Restore:
        """Returns a function that restores the pane as it is now."""
        name = self.rows.selected_key
        return lambda: self.rows.select(name)

    def give_focus(self, widget: Widget) -> None:
        self.screen.set_focus(widget)  # `widget.focus()` waits, and the next key may not

    def tell(self, message: str, refused: bool = False) -> None:
        self.main_screen.tell(message, refused)

    def report(self, news: str) -> None:
        """Shows memory as a change has left it, and says what was done."""
        self.main_screen.report(news)

    def action_forget(self) -> None:
        self.as_of.require_present()
        if not isinstance(subject := self.rows.selected, Session | Fact):
            raise RefusedError("There is nothing here to forget.")
        self.main_screen.forget(subject)

    def follow(self, fact: Fact | None, said_at: float | None = None) -> None:
        """Goes where the selected paragraph of a detail leads, or else to the fact's source."""
        focused = self.screen.focused
        paragraph = focused.selected if isinstance(focused, Detail) else None
        target = paragraph.leads_to if paragraph else None
        if isinstance(target, Fact):
            self.main_screen.go_to(target)
        elif isinstance(target, Reached):
            self._go_to_reach(target)
        elif isinstance(target, Turn):
            event = target.event
            quoted = [event.text[start:end] for start, end in target.quoted]
            self.main_screen.go_to(SessionLine(event.session_id, event.id, quoted))
        elif fact:
            receipts = sorted(self.memory.facts.receipts(fact), key=lambda r: r.at != said_at)
            self._go_to_source([target] if target else receipts)
        else:
            self.tell("There is no fact here to trace.", refused=True)

    def _go_to_reach(self, reach: Reached) -> None:
        fact_id = reach.telling.fact_id
        if reach.session_id:
            self.main_screen.go_to(
                SessionLine(reach.session_id, reach.reply_id, [f"m{fact_id}"], fact_id)
            )
        else:
            self.tell("That session wasn't captured, so it can't be shown.", refused=True)

    def _go_to_source(self, receipts: Sequence[Receipt]) -> None:
        for receipt in receipts:
            if receipt.session_id:
                self.main_screen.go_to(
                    SessionLine(receipt.session_id, receipt.event_id, receipt.pieces)
                )
                return
        places = [f"{r.source}:{r.line}" if r.line else r.source for r in receipts if r.source]
        how = f"imported from {places[0]}" if places else "entered directly"
        self.tell(f"This was {how}, so there is no session to show.", refused=True)

    def fact_by_id(self, fact_id: int | None) -> Fact | None:
        found = self.memory.facts.get_many([fact_id]) if fact_id else []
        return found[0] if found else None

    def project_label(self, project_id: int | None) -> str:
        """Returns a project's name, if several projects are in view."""
        several = self.memory.view.project_id is None
        return self.main_screen.project_names.get(project_id or 0, "") if several else ""

    async def on_rows_opened(self) -> None:
        await self.run_action("open")


def after_typing(action: Callable[[AnyPane], None]) -> Callable[[AnyPane], None]:
    """Makes an action wait until the letters typed just before its key have reached their box."""

    @wraps(action)
    def waiting(pane: AnyPane) -> None:
        if isinstance(box := pane.screen.focused, Input):
            box.call_later(pane.call_later, action, pane)
        else:
            action(pane)

    return waiting


def next_option(options: Sequence[Value], current: Value) -> Value:
    """Returns the option that follows the current one, going round at the end."""
    return options[(options.index(current) + 1) % len(options) if current in options else 0]
