"""The Textual app. It only sets the stage: the main screen arranges the panes."""

import asyncio
import gc
from collections.abc import Iterable
from functools import partial
from typing import Any

from textual import events, work
from textual.app import App, SystemCommand
from textual.screen import Screen

from ..core.store.database import Store
from ..core.store.view import View
from .keys import declared, key_names
from .screens.main import MainScreen
from .widgets.rows import Rows

MOVES = {name for binding in declared(Rows.BINDINGS) for name in binding.key.split(",")}


class MemtuiApp(App[str]):
    """Exits with "demo" when the person asks to see that instead."""

    TITLE = "memtui"
    CSS_PATH = "app.tcss"

    def __init__(self, store: Store, view: View, is_demo: bool = False) -> None:
        super().__init__()
        self.main = MainScreen(store, view, is_demo)

    def get_default_screen(self) -> MainScreen:
        return self.main

    def on_mount(self) -> None:
        self._finish_starting()

    @work
    async def _finish_starting(self) -> None:
        drawn = asyncio.Event()
        self.main.call_after_refresh(drawn.set)
        await drawn.wait()
        await self.main.complete()
        if not gc.isenabled():  # the command put it off until now
            gc.freeze()  # or each full collection would walk through every module again
            gc.enable()

    async def on_event(self, event: events.Event) -> None:
        is_move = isinstance(event, events.Key) and event.key in MOVES
        if isinstance(event, events.Key | events.MouseDown) and not is_move:
            await self.main.complete()
        await super().on_event(event)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for owner in (self.main.pane, self.main) if screen is self.main else ():
            for binding in declared(owner.BINDINGS):
                if binding.id not in ("palette", "back", "panel.next", "panel.previous"):
                    yield SystemCommand(
                        binding.tooltip.removesuffix("."),
                        f"Key: {key_names(binding)[0]}",
                        partial(self.run_action, binding.action, owner),
                    )
        yield SystemCommand("Change the theme", "Light, dark and others", self.action_change_theme)
