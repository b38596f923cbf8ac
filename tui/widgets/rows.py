"""The one list widget. It draws only what is visible, so its size doesn't matter."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from operator import attrgetter
from typing import Generic, TypeVar

from rich.segment import Segment
from textual import events
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from ...core.errors import RefusedError
from ..keys import key
from .lines import MATCH, fit, muted, text, wrap
from .listing import Heading, Listing

Spot = tuple[int, int]  # an item, and a line within it
Item = TypeVar("Item")
MARGINS = 3  # the cursor, the mark and the scroll bar
DRAWN_ITEMS_KEPT = 500


class Viewport:
    """The part of a list that is in sight. `measure` gives an item's height."""

    def __init__(self, measure: Callable[[int], int]) -> None:
        self.measure = measure
        self.count = 0
        self.height = 0
        self.top: Spot = (0, 0)

    def visible(self) -> Iterator[Spot]:
        item, line = self.top
        for _ in range(self.height):
            if item >= self.count:
                return
            yield item, line
            item, line = (item, line + 1) if line + 1 < self.measure(item) else (item + 1, 0)

    def last_line(self, item: int) -> Spot:
        return item, self.measure(item) - 1

    def shows(self, item: int) -> bool:
        return any(shown == item for shown, _ in self.visible())

    def place(self, spot: Spot, row: int = 0) -> None:
        """Scrolls so that the spot is on this row, as far as the ends allow."""
        if not self.count or not self.height:
            self.top = spot if spot[0] < self.count else (0, 0)
            return
        item = min(spot[0], self.count - 1)
        self.top = self._moved((item, min(spot[1], self.measure(item) - 1)), -row)
        if missing := self.height - sum(1 for _ in self.visible()):
            self.top = self._moved(self.top, -missing)

    def reveal(self, item: int) -> None:
        """Scrolls as little as will show the whole item, or else its start."""
        if not self.height:
            return
        if (item, 0) > self.top and self.last_line(item) not in self.visible():
            self.place(self.last_line(item), self.height - 1)
        if (item, 0) not in self.visible():
            self.place((item, 0))

    def thumb(self) -> range:
        """Returns the rows of the scroll bar's thumb. Items count alike, as few are measured."""
        spots = list(self.visible())
        if not spots or (spots[0] == (0, 0) and spots[-1] == self.last_line(self.count - 1)):
            return range(0)
        (first, skipped), (last, shown) = spots[0], spots[-1]
        start = (first + skipped / self.measure(first)) / self.count
        end = (last + (shown + 1) / self.measure(last)) / self.count
        top = min(int(start * self.height), self.height - 1)
        return range(top, max(top + 1, round(end * self.height)))

    def _moved(self, spot: Spot, lines: int) -> Spot:
        item, line = spot[0], spot[1] + lines
        while line < 0 and item > 0:
            item -= 1
            line += self.measure(item)
        while line >= self.measure(item) and item < self.count - 1:
            line -= self.measure(item)
            item += 1
        return item, max(0, min(line, self.measure(item) - 1))


class Rows(Widget, Generic[Item], can_focus=True):
    """A list with a cursor. `draw` gives an item's lines, and `identify` its lasting key."""

    ALLOW_SELECT = False
    COMPONENT_CLASSES = {"rows--cursor", "rows--bar", "rows--heading", "rows--thumb"}
    BINDINGS = [
        key("j,down", "step(1)", "down", "Move down.", "list.down", False),
        key("k,up", "step(-1)", "up", "Move up.", "list.up", False),
        key("pagedown,ctrl+d", "page(1)", "page down", "Move a page down.", "list.pgdn", False),
        key("pageup,ctrl+u", "page(-1)", "page up", "Move a page up.", "list.pgup", False),
        key("g,home", "end(1)", "top", "Go to the top.", "list.top", False),
        key("G,end", "end(-1)", "bottom", "Go to the bottom.", "list.bottom", False),
    ]

    class Opened(Message):
        """The selected item was clicked."""

    def __init__(
        self,
        draw: Callable[[Item, int], list[Content]],
        moved: Callable[[], None] = lambda: None,
        *,
        identify: Callable[[Item], Hashable] = attrgetter("id"),
        id: str,
        classes: str = "",
    ) -> None:
        super().__init__(id=id, classes=classes)
        # `moved` is a call and no message, so that the next key finds the detail up to date.
        self.draw, self.identify, self.moved = draw, identify, moved
        self.items: Sequence[Item | Heading] = ()
        self._keys: list[Hashable] = []
        self.cursor = -1
        self.was_moved = False
        self.marked: set[Hashable] = set()
        self.empty = ""
        self.view = Viewport(lambda index: len(self._lines(index)))
        self._drawn: dict[int, list[Content]] = {}
        self._room, self._fitted = 0, Size()
        self._frame: tuple[list[Spot], range] | None = None
        self._landing: int | None = None

    @property
    def selected(self) -> Item | None:
        item = self.items[self.cursor] if self.cursor >= 0 else None
        return None if isinstance(item, Heading) else item

    @property
    def has_keys(self) -> bool:
        """Like `has_focus`, which is set a moment too late for a key that follows at once."""
        return self.screen.focused is self

    @property
    def selected_key(self) -> Hashable:
        return self._key(self.cursor)

    def require(self, refusal: str) -> Item:
        """Returns the selected item, or refuses with these words."""
        if (item := self.selected) is None:
            raise RefusedError(refusal)
        return item

    def toggle_marks(self, names: set[Hashable]) -> None:
        """Marks the items, or unmarks them if all are marked."""
        self.marked = self.marked - names if names <= self.marked else self.marked | names
        self.repaint()
        self.moved()

    def show_count(self, count: str) -> None:
        """Puts a count in the title, with how many are marked."""
        self.border_title = f"{count} · {len(self.marked)} marked" if self.marked else count

    def show(self, items: Sequence[Item | Heading], empty: str = "", reset: bool = False) -> None:
        """Replaces the items. The cursor stays on its own, or else takes the one that came next."""
        followers = [] if reset else self._keys[max(self.cursor, 0) :]
        spots = [] if reset or self.view.top == (0, 0) else list(self.view.visible())
        anchors = [(self._key(item), line, row) for row, (item, line) in enumerate(spots)]
        was_in_sight = not spots or self.view.shows(self.cursor)
        self.items, self.empty, self.view.count, self._landing = items, empty, len(items), None
        self._drawn.clear()
        if isinstance(items, Listing):
            self._keys = items.keys
        else:
            self._keys = [None if isinstance(i, Heading) else self.identify(i) for i in items]
        places = dict(zip(self._keys, range(len(items)), strict=True))
        places.pop(None, None)
        self.marked &= places.keys()
        fallback = self._nearest(len(items) - 1, -1) if any(followers) else self._nearest(0, 1)
        self.cursor = next((places[name] for name in followers if name in places), fallback)
        kept = (((places[name], line), row) for name, line, row in anchors if name in places)
        self.view.place(*next(kept, ((0, 0), 0)))
        if was_in_sight and not self.view.shows(self.cursor):
            self._reveal()
        self.repaint()
        self.moved()

    def select(self, name: Hashable) -> bool:
        """Moves to an item's best highlighted line. Returns False if the item isn't listed."""
        if name is None or name not in self._keys:
            return False
        self._move(index := self._keys.index(name))
        self._landing = index  # the pane may still be hidden, or about to change its width
        self._land()
        return True

    def repaint(self) -> None:
        self._frame = None
        self.refresh()

    def action_step(self, direction: int) -> None:
        if self.cursor < 0:
            return
        edge = self.view.last_line(self.cursor) if direction > 0 else (self.cursor, 0)
        following = self._nearest(self.cursor + direction, direction)
        if following < 0 or (self.view.shows(self.cursor) and edge not in self.view.visible()):
            self._scroll(3 * direction)  # the rest of a tall item comes before the next one
        else:
            self._move(following)

    def action_page(self, direction: int) -> None:
        before = self.view.top
        self._scroll(direction * max(1, self.view.height - 2))
        if self.view.top == before:
            self.action_end(-direction)
        elif (index := self._nearest(self.view.top[0], 1)) >= 0:
            self._move(index, scroll=False)

    def action_end(self, inward: int) -> None:
        if self.cursor >= 0:
            end = 0 if inward > 0 else len(self.items) - 1
            self._move(self._nearest(end, inward))
            self.view.place((0, 0) if inward > 0 else self.view.last_line(end))

    def on_resize(self) -> None:
        if (size := self.size).width and size != self._fitted:
            self._fitted = size
            self._room, self.view.height = max(size.width - MARGINS, 8), size.height
            self._drawn.clear()
            self.view.place(self.view.top)
            if self._landing is not None:
                self._land()
            elif not self.view.shows(self.cursor):
                self._reveal()
            self.repaint()

    def on_click(self, event: events.Click) -> None:
        spots, at = list(self.view.visible()), event.get_content_offset(self)
        if at is None or at.y >= len(spots) or self._key(index := spots[at.y][0]) is None:
            return
        if index == self.cursor and event.chain > 1:
            self.post_message(self.Opened())
        elif index != self.cursor:
            self._move(index, scroll=False)

    def on_mouse_scroll_down(self) -> None:
        self._scroll(3)

    def on_mouse_scroll_up(self) -> None:
        self._scroll(-3)

    def render_line(self, y: int) -> Strip:
        self.on_resize()  # the event comes after the drawing, which would have to be done twice
        if self._frame is None:
            self._frame = list(self.view.visible()), self.view.thumb()
        (spots, thumb), style = self._frame, self.visual_style
        bar = mark = line = text("")
        if not self.items:
            advice = [line, *wrap(muted(self.empty), self._room - 1)]
            line = advice[y] if y < len(advice) else line
        elif y < len(spots):
            index, number = spots[y]
            line = self._lines(index)[number]
            if isinstance(self.items[index], Heading):
                style = self.get_visual_style("rows--heading")
            elif index == self.cursor and (number or line.plain) and self._shows_cursor:
                style = self.get_visual_style("rows--cursor")
                bar = Content("▌").stylize(self.get_visual_style("rows--bar", partial=True))
            if not number and self._key(index) in self.marked:
                mark = text(("✓", "bold $text-success"))
        cells = [(bar, 1), (mark, 1), (fit(line, self._room), self._room)]
        whole = text(*(cell.pad_right(size - cell.cell_length) for cell, size in cells))
        if y in thumb:
            whole += Content("▐").stylize(self.get_visual_style("rows--thumb", partial=True))
        # Not `Visual.to_strips`, which spends most of its time on wrapping, links and selection.
        runs = whole.render(style, end="")
        strip = Strip(Segment(run.replace("\n", " "), look.rich_style) for run, look in runs)
        return strip.adjust_cell_length(self._fitted.width, style.rich_style)

    @property
    def _shows_cursor(self) -> bool:
        return self.has_focus or not self.has_class("reading")

    def _key(self, index: int) -> Hashable:
        return self._keys[index] if 0 <= index < len(self._keys) else None

    def _lines(self, index: int) -> list[Content]:
        if index not in self._drawn:
            if len(self._drawn) > DRAWN_ITEMS_KEPT:
                self._drawn.clear()
            item, room = self.items[index], self._room or 80
            if isinstance(item, Heading):
                title = text(item.title, muted(f"  {item.note}").stylize("not bold"))
                self._drawn[index] = [text(""), title] if index else [title]
            else:
                self._drawn[index] = self.draw(item, room) or [text("")]
        return self._drawn[index]

    def _nearest(self, start: int, direction: int) -> int:
        indexes = range(start, len(self.items) if direction > 0 else -1, direction)
        return next((index for index in indexes if self._key(index) is not None), -1)

    def _move(self, index: int, scroll: bool = True) -> None:
        self.cursor, self._landing, self.was_moved = index, None, True
        if scroll:
            self._reveal()
        self.repaint()
        self.moved()

    def _reveal(self) -> None:
        if self.cursor > 0 and isinstance(self.items[self.cursor - 1], Heading):
            self.view.reveal(self.cursor - 1)
        if self.cursor >= 0:
            self.view.reveal(self.cursor)

    def _land(self) -> None:
        def matches(line: Content) -> int:
            return len(
                {line.plain[s.start : s.end].lower() for s in line.spans if s.style == MATCH}
            )

        scores = [matches(line) for line in self._lines(self.cursor)]
        if any(scores):
            self.view.place((self.cursor, scores.index(max(scores))), self.view.height // 3)
        else:
            self._reveal()
        self.repaint()

    def _scroll(self, lines: int) -> None:
        self._landing = None
        self.view.place(self.view.top, -lines)
        self.repaint()
