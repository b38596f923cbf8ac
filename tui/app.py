"""The Textual app: its start, themes and keymap. The main screen arranges the panes."""

import asyncio
import gc
import os
from collections.abc import Iterable
from functools import partial
from typing import Any

from textual import events, work
from textual.app import App, SystemCommand
from textual.screen import Screen
from textual.theme import BUILTIN_THEMES, Theme

from ..core.api import Memory
from ..core.errors import ConfigError
from ..core.text.display import printable
from .keys import Keymap, checked_keymap, declared, real_names, while_typing
from .places import SavedPlaces
from .screens.main import MainScreen
from .screens.main_keys import PALETTE, key_scopes
from .widgets.rows import Rows

MOVES = {name for binding in declared(Rows.BINDINGS) for name in binding.key.split(",")}
# Textual's own light theme is grey, and its orange can't be read on it.
LIGHT = Theme(
    name="memtui-light",
    primary="#0969da",
    secondary="#0550ae",
    accent="#bc4c00",
    warning="#b07800",
    error="#cf222e",
    success="#1a7f37",
    foreground="#000000",
    background="#ffffff",
    surface="#f0f2f5",
    panel="#e1e5ea",
    dark=False,
)
THEMES = {"dark": BUILTIN_THEMES["textual-dark"], "light": LIGHT}  # by the `theme` setting


class MemtuiApp(App[str]):
    """Exits with "demo" when the person asks to see that instead."""

    TITLE = "memtui"
    CSS_PATH = "app.tcss"
    BINDINGS = [PALETTE]  # or Textual adds one that can't be remapped

    def __init__(
        self, memory: Memory, is_demo: bool = False, places: SavedPlaces | None = None
    ) -> None:
        if not (plain := bool(os.environ.get("NO_COLOR"))):
            os.environ.pop("NO_COLOR", None)  # empty means unset, but not to Textual
        super().__init__(ansi_color=plain or None)  # the terminal's own colours, not greys
        self.register_theme(LIGHT)
        self.theme = THEMES[memory.config.theme].name
        self.memory, self.places = memory, places
        self.keymap: Keymap = {}
        self.main = MainScreen(memory, is_demo)
        self._last_place = places.recall() if places else None
        self._keys_unchecked = memory.config.keys

    def get_default_screen(self) -> MainScreen:
        return self.main

    def on_mount(self) -> None:
        self._finish_starting()

    def on_unmount(self) -> None:
        if self.places:
            self.places.keep(self._last_place or self.main.last_place())

    @work
    async def _finish_starting(self) -> None:
        drawn = asyncio.Event()
        self.main.call_after_refresh(drawn.set)
        await drawn.wait()
        if self._last_place and self._last_place.pane == self.main.pane.TITLE:
            self._resume()
        await self._complete()
        self._resume()
        if not gc.isenabled():  # the command put it off until now
            gc.freeze()  # or each full collection would walk through every module again
            gc.enable()

    def _resume(self) -> None:
        place, self._last_place = self._last_place, None
        if place and self.main.is_active:
            self.main.resume(place)

    async def _complete(self) -> None:
        """Adds the other panes, and then checks `[keys]`, which needs every pane."""
        await self.main.complete()
        wanted, self._keys_unchecked = self._keys_unchecked, {}
        if not wanted:
            return
        try:
            self.keymap = checked_keymap(wanted, key_scopes())
        except ConfigError as error:
            problem = f"config.toml, [keys]: {error}\nUntil it is fixed, the default keys apply."
            self.notify(printable(problem), severity="error", timeout=30, markup=False)
        self.main.reload()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown) and not event.is_forwarded:
            self._last_place = None  # a key is meant for what is on the screen
            if self._keys_unchecked or not (isinstance(event, events.Key) and event.key in MOVES):
                await self._complete()
            if self.keymap:
                # Textual lets a remapped letter act even in a text box.
                keymap = self.keymap
                if self.focused and self.focused.check_consume_key("a", "a"):
                    keymap = while_typing(keymap)
                self.set_keymap({id: ",".join(keys) for id, keys in keymap.items()})
        await super().on_event(event)

    async def run_action(self, *args: Any, **options: Any) -> bool:
        """Runs the action of a key, a button or the palette. To refuse, an action raises."""
        with self.main.showing_refusals():
            return await super().run_action(*args, **options)
        return True

    def action_command_palette(self) -> None:
        from .dialogs.help import Palette

        if not isinstance(self.screen, Palette):
            self.push_screen(Palette(id="--command-palette"))

    def action_toggle_theme(self) -> None:
        if self.no_color:
            self.main.tell("NO_COLOR is set, so the terminal's colours apply.", refused=True)
            return
        name = "light" if self.current_theme.dark else "dark"
        self.theme = THEMES[name].name
        try:
            self.memory.settings.set_theme(name)
        except ConfigError as error:
            self.main.tell(f"The theme won't be remembered. {error}", refused=True)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for owner in (self.main.pane, self.main) if screen is self.main else ():
            for binding in declared(owner.BINDINGS):
                if binding.id not in ("palette", "back", "panel.next", "panel.previous"):
                    yield SystemCommand(
                        binding.tooltip.removesuffix("."),
                        f"Key: {real_names(binding, owner)[0]}",
                        partial(self.run_action, binding.action, owner),
                    )
