"""A conversation in which lines can be picked, by key or with the mouse, to keep them."""

from collections.abc import Callable
from dataclasses import replace

from textual import events
from textual.content import Content

from ...core.api import Memory
from ...core.api.sessions import lines_of
from ...core.errors import RefusedError
from ...core.model import Event, EventKind, Session
from ...core.text.sentences import likeliest, overlap
from ...core.text.snippet import Span
from ..format.words import EVENT_MARKS
from .conversation import AS_TYPED, Block, Conversation
from .picking import PICKED, PICKED_WITHOUT_COLOUR, Layout, Pick

NO_LINE = "There is no line here to keep. Move to a message first."


class PickableConversation(Conversation):
    """The pick always lies in the selected message."""

    FOCUS_ON_CLICK = False  # on a narrow screen it would widen under the mouse, during a drag

    def __init__(self, memory: Memory, picked: Callable[[], None]) -> None:
        super().__init__(memory)
        self.picked = picked  # is called when the pick changes
        self.pick: Pick | None = None
        self.by_lines = False  # the cursor keys move the pick
        self.is_extending = False
        self._bodies: dict[int, list[Content]] = {}  # by event, as last drawn
        self._layout_in_use: Layout | None = None
        self._pressed: tuple[int, Span] | None = None  # the item and the word under the button
        self._has_dragged = False

    def load(self, session: Session | None) -> None:
        self._bodies.clear()
        super().load(session)
        if self.pick and self._event(self.cursor) != self.pick.event:
            self.stop_picking()

    def pointed_at(self) -> tuple[Event, Span | None]:
        """Returns the pick, or else the selected message with its best line that is in sight."""
        if self.pick:
            return self.pick.event, self.pick.span
        if (block := self.selected) and isinstance(tools := block.subject, list):
            first = (EventKind.ERROR, EventKind.COMMAND)
            return next((e for kind in first for e in tools if e.kind is kind), tools[0]), None
        if not (event := self._event(self.cursor)):
            raise RefusedError(NO_LINE)
        lines = self._lines_in_sight(event)
        if not lines or (lines == lines_of(event) and not self._phrases):
            return event, None
        return event, likeliest(event.text, lines, self._phrases)

    def begin_picking(self) -> None:
        """Puts the cursor on a line or, if it is on one, starts or ends a range there."""
        if self.pick:
            self.by_lines, self.is_extending = True, not self.is_extending
            pick = self.pick if self.is_extending else replace(self.pick, anchor=self.pick.head)
            self._show_pick(self.cursor, pick)
            return
        if (block := self.selected) and isinstance(block.subject, list | Session):
            self.folds.unfolded.add(block.name)
            self.load(self.session)
        if (event := self._event(self.cursor)) and (lines := self._lines_in_sight(event)):
            line = likeliest(event.text, lines, self._phrases) if self._phrases else lines[0]
            self.by_lines = True
            self._show_pick(self.cursor, Pick.of(event, line))
        elif not (self._pick_beyond(1) or self._pick_beyond(-1)):
            raise RefusedError("This session has no line to keep.")

    def step_pick(self, direction: int, extend: bool = False) -> None:
        if self.pick is None:
            self.begin_picking()
        extend, self.by_lines = extend or self.is_extending, True
        if pick := self.pick and self.pick.stepped(direction, extend):
            self._show_pick(self.cursor, pick)
        elif not extend:
            self._pick_beyond(direction)

    def end_range(self) -> None:
        """After keeping: leaves the cursor on the last line, to go on from there."""
        if self.pick and self.by_lines:
            self.is_extending = False
            self._show_pick(self.cursor, replace(self.pick, anchor=self.pick.head))
        else:
            self.stop_picking()

    def stop_picking(self) -> None:
        had_one, self.pick = self.pick, None
        self.by_lines = self.is_extending = False
        if had_one:
            self._drawn.clear()
            self.repaint()
            self.picked()

    def action_step(self, direction: int) -> None:
        if self.by_lines:
            self.step_pick(direction)
        else:
            self.stop_picking()
            super().action_step(direction)

    def action_page(self, direction: int) -> None:
        self._jump(super().action_page, direction)

    def action_end(self, inward: int) -> None:
        self._jump(super().action_end, inward)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        spots, at = [*self.view.visible()], event.get_content_offset(self)
        self._pressed, self._has_dragged = None, False
        if event.button == 1 and at and at.y < len(spots):
            index = spots[at.y][0]
            if word := self._word_at(index, spots[at.y][1], at.x):
                self._pressed = index, word
                self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if not (self._pressed and (message := self._event(self._pressed[0]))):
            return
        (index, anchor), at = self._pressed, event.get_content_offset_capture(self)
        if not 0 <= at.y < self.view.height:
            self._scroll(-1 if at.y < 0 else 1)
        spots = [*self.view.visible()]
        under, line = spots[max(0, min(at.y, len(spots) - 1))]
        if under != index:  # a fact has one source, so the selection stays in its message
            line = -1 if under < index else self.view.measure(index)
        head = self._word_at(index, line, at.x)
        if head and (head != anchor or self._has_dragged):
            lines = self.pick.lines if self.pick and self._has_dragged else lines_of(message)
            self._has_dragged, self.by_lines, self.is_extending = True, False, False
            self._show_pick(index, Pick(message, lines, anchor, head), reveal=False)

    def on_mouse_up(self) -> None:
        self.release_mouse()
        pressed, self._pressed = self._pressed, None
        if pressed and not self._has_dragged and (event := self._event(pressed[0])):
            line = next((line for line in lines_of(event) if overlap(line, pressed[1])), pressed[1])
            self.is_extending = False
            self._show_pick(pressed[0], Pick.of(event, line), reveal=False)
        self.screen.set_focus(self)

    def on_click(self, event: events.Click) -> None:
        if self._has_dragged:
            event.prevent_default()

    def on_resize(self) -> None:
        was = self._fitted
        super().on_resize()
        if self.pick and self._fitted != was:
            self._reveal_pick(self.pick)

    @property
    def _phrases(self) -> list[str]:
        return [self.sought] if self.sought else self.folds.phrases

    def _event(self, index: int) -> Event | None:
        block = self.items[index] if 0 <= index < len(self.items) else None
        subject = block.subject if isinstance(block, Block) else None
        return subject if isinstance(subject, Event) else None

    def _body(self, event: Event, lines: list[Content]) -> list[Content]:
        self._bodies[event.id] = lines
        if not (self.pick and self.pick.event.id == event.id):
            return lines
        style = PICKED_WITHOUT_COLOUR if self.app.no_color else PICKED
        return self._layout_of(event).highlighted(self.pick.span, style)

    def _layout_of(self, event: Event) -> Layout:
        lines, last = self._bodies[event.id], self._layout_in_use
        if not (last and last.said is event.text and last.drawn == lines):
            is_prose = event.kind not in (*EVENT_MARKS, EventKind.NOTICE)
            last = Layout(event.text, lines, event.kind not in AS_TYPED if is_prose else None)
        last.drawn, self._layout_in_use = lines, last
        return last

    def _drawn_as(self, index: int, event: Event) -> tuple[Layout, int]:
        """Returns an item's layout, and how many of its lines come before its text."""
        if event.id not in self._bodies:
            self._drawn.pop(index, None)
        self._lines(index)
        block = self.items[index]
        above = len(self._head(block, event)) if isinstance(block, Block) else 0
        return self._layout_of(event), above

    def _word_at(self, index: int, line: int, x: int) -> Span | None:
        block = self.items[index]
        if not (isinstance(block, Block) and (event := self._event(index))):
            return None
        layout, above = self._drawn_as(index, event)
        return layout.word_at(line - above, x - (4 if block.nested else 2))

    def _lines_in_sight(self, event: Event) -> list[Span]:
        layout, above = self._drawn_as(self.cursor, event)
        rows = [line - above for item, line in self.view.visible() if item == self.cursor]
        shown = layout.span_of(range(rows[0], rows[-1] + 1)) if rows else None
        return [line for line in lines_of(event) if not shown or overlap(line, shown)]

    def _pick_beyond(self, direction: int) -> bool:
        """Goes on to the nearest line of another message."""
        stop = len(self.items) if direction > 0 else -1
        for index in range(self.cursor + direction, stop, direction):
            if (event := self._event(index)) and (lines := lines_of(event)):
                self.by_lines = True
                self._show_pick(index, Pick.of(event, lines[0 if direction > 0 else -1]))
                return True
        return False

    def _jump(self, move: Callable[[int], None], direction: int) -> None:
        by_lines = self.by_lines
        self.stop_picking()
        move(direction)
        if by_lines:
            self.begin_picking()

    def _move(self, index: int, scroll: bool = True) -> None:
        if self.pick and self._event(index) != self.pick.event:
            self.stop_picking()
        super()._move(index, scroll)

    def _show_pick(self, index: int, pick: Pick, reveal: bool = True) -> None:
        self.pick = pick
        self._drawn.pop(self.cursor, None)
        self._drawn.pop(index, None)
        self._move(index, scroll=False)
        if reveal:
            self._reveal_pick(pick)
        self.picked()

    def _reveal_pick(self, pick: Pick) -> None:
        layout, above = self._drawn_as(self.cursor, pick.event)
        drawn = layout.span_of(range(len(layout.drawn)))
        if any(map(str.isalnum, pick.event.text[drawn[1] if drawn else 0 : pick.head[1]])):
            self.folds.unfolded.add(self.selected_key)
            self._drawn.pop(self.cursor, None)
            layout, above = self._drawn_as(self.cursor, pick.event)
        rows = layout.rows_of(pick.head) or [0]
        first = (self.cursor, rows[0] + above if rows[0] else 0)
        last = (self.cursor, rows[-1] + above)
        if last > self.view.top and last not in self.view.visible():
            self.view.place(last, self.view.height - 2)
        if first not in self.view.visible():
            self.view.place(first, 1)
        self.repaint()
