"""The Textual app. It only sets the stage: the main screen arranges the panes."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from textual.app import App, SystemCommand
from textual.screen import Screen

from ..core.store.database import Store
from ..core.store.view import View
from .keys import declared, key_names
from .screens.main import MainScreen


class MemtuiApp(App[str]):
    """Exits with "demo" when the person asks to see that instead."""

    TITLE = "memtui"
    CSS_PATH = "app.tcss"

    def __init__(self, store: Store, view: View, is_demo: bool = False) -> None:
        super().__init__()
        self.main = MainScreen(store, view, is_demo)

    def get_default_screen(self) -> MainScreen:
        return self.main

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
