"""What the Facts and Ledger panes share: the keys that go to the past, and the banner there."""

from collections.abc import Callable
from functools import wraps
from typing import Protocol, TypeVar, cast

from ...core import clock
from ...core.api.ledger import WEEK, Difference, last_moment, span
from ...core.errors import MemtuiError
from ...core.model import Kind
from ..dialogs.changes import Changes
from ..dialogs.prompt import Prompt
from ..format import history, words
from ..keys import key
from ..widgets.bars import KEY, Button, ButtonBar, key_button
from ..widgets.lines import muted, text
from .base import Frame, Pane, Restore
from .moment import Travel

EARLIER = key("[", "earlier", "earlier", "Step back to a day with changes.", "past.earlier", False)
LATER = key("]", "later", "later", "Step forward, up to the present.", "past.later", False)
DATE = key("@", "ask_date", "date", "Show memory as of a date.", "past.date", False)
CHANGES = key("D", "changes", "changes", "See what changed between dates.", "past.changes", False)
TRAVEL_KEYS = [EARLIER, LATER, DATE, CHANGES]
DATES = "2026-11-03, yesterday, 7d or 2w"


class TravellingFrame(Frame, Protocol):
    travel: Travel


class TravellingPane(Pane):
    """After `catch_up`, its `store` is the one of the moment that is shown."""

    DEFAULT_CLASSES = "travels"

    def __init__(self, frame: Frame) -> None:
        super().__init__(frame)
        self.travel = cast(TravellingFrame, frame).travel
        self.banner = ButtonBar()
        self.banner.add_class("banner")

    @property
    def in_the_past(self) -> bool:
        return self.travel.moment is not None

    def catch_up(self) -> None:
        """Begins each reload."""
        try:
            self.memory = self.travel.memory()
        except MemtuiError as error:
            self.travel.go(None)
            self.memory = self.travel.present
            self.frame.tell(str(error), refused=True)
        self.set_class(self.in_the_past, "-past")
        if (moment := self.travel.moment) is not None:
            badge = text((f" As of {history.dated(moment)} ", "bold reverse $text-warning"))
            now = Button(text(" ", ("esc", KEY), muted(" now ")), "present", self)
            self.banner.show(
                [Button(badge), Button(muted(f" {words.age(moment)}"))],
                [*(key_button(binding, self) for binding in TRAVEL_KEYS), now],
            )

    def on_unmount(self) -> None:
        self.travel.go(None)

    def ways_back(self) -> list[Button]:
        """For the filter bar. In the past, the banner has them."""
        buttons = [key_button(EARLIER, self, "past"), key_button(CHANGES, self)]
        return [] if self.in_the_past else buttons

    def bookmark(self) -> Restore:
        select, moment = super().bookmark(), self.travel.moment

        def restore() -> None:
            self._go(moment)
            select()

        return restore

    def clear_filters(self) -> None:
        if self.in_the_past:
            self._go(None)
        else:
            self.show_all()

    def show_all(self) -> None:
        """Clears the pane's own filters."""
        raise NotImplementedError

    def arrive(self) -> None:
        """Places the cursor after a step in time. By default it stays on its item."""

    def action_present(self) -> None:
        self._go(None)

    def action_earlier(self) -> None:
        if day := self.travel.present.ledger.day_before(self.travel.moment):
            self._go(day)
        else:
            self.frame.tell("Nothing changed on an earlier day.", refused=True)

    def action_later(self) -> None:
        if self.travel.moment is None:
            self.frame.tell("This is the present. [ steps back.", refused=True)
        else:
            self._go(self.travel.present.ledger.day_after(self.travel.moment))

    def action_ask_date(self) -> None:
        def save(typed: str, _: Kind | None) -> None:
            self._go(last_moment(typed) if typed.strip() else None)

        context = f"The end of a day: {DATES}\nAn exact time: 2026-11-03 14:30"
        self.app.push_screen(Prompt("Memory as of", save, context=context, hint="Now", verb="go"))

    def action_changes(self) -> None:
        """Offers the last day with a change, or in the present the week that led up to it."""
        ledger, moment = self.travel.present.ledger, self.travel.moment
        last = ledger.last_change(moment or clock.now())
        day = clock.day_of(last or moment or clock.now())
        usual = f"{day}..{day}" if moment else str(day - WEEK)

        def save(typed: str, _: Kind | None) -> None:
            since, _dots, until = (
                part.strip() for part in (typed.strip() or usual).partition("..")
            )
            start, end = span(since, until)
            # After the prompt has closed, as only the top screen can.
            self.app.call_later(self._show_changes, ledger.changes(start, end), start, end)

        context = f"Since a date: {DATES}\nBetween two: 2026-11-03..2026-11-20"
        self.app.push_screen(Prompt("What changed", save, context=context, hint=usual, verb="show"))

    def _show_changes(self, found: list[Difference], start: float, end: float | None) -> None:
        def show(chosen: Difference | None) -> None:
            if chosen:
                self._go(start if "taken back" in chosen.verbs else end)
                self.frame.go_to(chosen.fact)

        period = history.period(start, end)
        if found:
            self.app.push_screen(Changes(found, period, self.project_label), show)
        else:
            self.frame.tell(f"Nothing changed {period}.")

    def _go(self, moment: float | None) -> None:
        if moment != self.travel.moment:
            self.app.clear_notifications()
            self.main.marked.clear()
            self.travel.go(moment)
            self.reload()
            self.arrive()


Travelling = TypeVar("Travelling", bound=TravellingPane)


def changes_memory(action: Callable[[Travelling], None]) -> Callable[[Travelling], None]:
    """Marks a key that refuses in the past, before it asks for anything."""

    @wraps(action)
    def guarded(pane: Travelling) -> None:
        if refusal := pane.travel.refusal():
            pane.frame.tell(refusal, refused=True)
        else:
            action(pane)

    return guarded
