"""What the Facts and Ledger panes share: their layout, filters and the keys to the past."""

from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.containers import Container

from ...core import clock
from ...core.api.ledger import WEEK, Difference, last_moment, span
from ...core.errors import MemtuiError
from ...core.model import Kind
from ..dialogs.changes import Changes
from ..dialogs.prompt import Prompt
from ..format import history, words
from ..keys import key
from ..widgets.bars import KEY, Button, ButtonBar, key_button
from ..widgets.detail import Detail
from ..widgets.lines import muted, text
from .base import Pane, PaneScreen, Restore

EARLIER = key("[", "earlier", "earlier", "Step back to a day with changes.", "past.earlier", False)
LATER = key("]", "later", "later", "Step forward, up to the present.", "past.later", False)
DATE = key("@", "ask_date", "date", "Show memory as of a date.", "past.date", False)
CHANGES = key("D", "changes", "changes", "See what changed between dates.", "past.changes", False)
AS_OF_KEYS = [EARLIER, LATER, DATE, CHANGES]
DATES = "2026-11-03, yesterday, 7d or 2w"
Filters = TypeVar("Filters")


class AsOfPane(Pane, Generic[Filters]):
    """A pane that can show the past. After `sync_moment`, `memory` is that of the moment shown."""

    SHOWS_THE_PAST = True

    def __init__(self, main_screen: PaneScreen, no_filters: Filters) -> None:
        super().__init__(main_screen)
        self.filters = self.no_filters = no_filters
        self.banner, self.bar, self.detail = ButtonBar(), ButtonBar(), Detail("detail")
        self.banner.add_class("banner")

    def compose(self) -> ComposeResult:
        yield self.banner
        yield self.bar
        yield Container(self.rows, self.detail, classes="split")

    @property
    def in_the_past(self) -> bool:
        return self.as_of.moment is not None

    def sync_moment(self) -> None:
        """Points `memory` and the banner at the moment shown. Each reload begins with this."""
        try:
            self.memory = self.as_of.memory()
        except MemtuiError as error:
            self.as_of.go(None)
            self.memory = self.as_of.present
            self.tell(str(error), refused=True)
        self.set_class(self.in_the_past, "-past")
        if (moment := self.as_of.moment) is not None:
            badge = text((f" As of {history.dated(moment)} ", "bold reverse $text-warning"))
            now = Button(text(" ", ("esc", KEY), muted(" now ")), "present", self)
            self.banner.show(
                [Button(badge), Button(muted(f" {words.age(moment)}"))],
                [*(key_button(binding, self) for binding in AS_OF_KEYS), now],
            )

    def on_unmount(self) -> None:
        self.as_of.go(None)

    def show_filters(self, *buttons: Button) -> None:
        """Fills the filter bar. It also offers the keys to the past, until the banner has them."""
        past = [key_button(EARLIER, self, "past"), key_button(CHANGES, self)]
        self.bar.show(buttons if self.in_the_past else [*buttons, *past])

    def set_filters(self, filters: Filters) -> None:
        self.filters = filters
        self.reload()

    def bookmark(self) -> Restore:
        select, filters, moment = super().bookmark(), self.filters, self.as_of.moment

        def restore() -> None:
            self.set_filters(filters)
            self._go(moment)
            select()

        return restore

    def clear_filters(self) -> None:
        if self.in_the_past:
            self._go(None)
        else:
            self.set_filters(self.no_filters)

    def arrive(self) -> None:
        """Places the cursor after a step in time. By default it stays on its item."""

    def action_present(self) -> None:
        self._go(None)

    def action_earlier(self) -> None:
        if day := self.as_of.present.ledger.day_before(self.as_of.moment):
            self._go(day)
        else:
            self.tell("Nothing changed on an earlier day.", refused=True)

    def action_later(self) -> None:
        if self.as_of.moment is None:
            self.tell("This is the present. [ steps back.", refused=True)
        else:
            self._go(self.as_of.present.ledger.day_after(self.as_of.moment))

    def action_ask_date(self) -> None:
        def save(typed: str, _: Kind | None) -> None:
            self._go(last_moment(typed) if typed.strip() else None)

        context = f"The end of a day: {DATES}\nAn exact time: 2026-11-03 14:30"
        self.app.push_screen(Prompt("Memory as of", save, context=context, hint="Now", verb="go"))

    def action_changes(self) -> None:
        """Asks for a period: by default the last day with a change, or the week up to it."""
        ledger, moment = self.as_of.present.ledger, self.as_of.moment
        last = ledger.last_change(moment or clock.now())
        day = clock.day_of(last or moment or clock.now())
        usual = f"{day}..{day}" if moment else str(day - WEEK)

        def save(typed: str, _: Kind | None) -> None:
            since, _dots, until = (typed.strip() or usual).partition("..")
            start, end = span(since.strip(), until.strip())
            # After the prompt has closed, as only the top screen can.
            self.app.call_later(self._show_changes, ledger.changes(start, end), start, end)

        context = f"Since a date: {DATES}\nBetween two: 2026-11-03..2026-11-20"
        self.app.push_screen(Prompt("What changed", save, context=context, hint=usual, verb="show"))

    def _show_changes(self, found: list[Difference], start: float, end: float | None) -> None:
        def show(chosen: Difference | None) -> None:
            if chosen:
                self._go(start if "taken back" in chosen.verbs else end)
                self.main_screen.go_to(chosen.fact)

        period = history.period(start, end)
        if found:
            self.app.push_screen(Changes(found, period, self.project_label), show)
        else:
            self.tell(f"Nothing changed {period}.")

    def _go(self, moment: float | None) -> None:
        if moment != self.as_of.moment:
            self.app.clear_notifications()
            self.rows.marked.clear()
            self.as_of.go(moment)
            self.reload()
            self.arrive()
