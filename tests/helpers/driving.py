"""Driving the app with keys, and the fixed moment at which it is photographed."""

import asyncio
from contextlib import asynccontextmanager
from datetime import datetime

from textual import events
from textual.keys import _character_to_key, key_to_character

from memtui.core.semantic import offer
from memtui.core.store.view import EVERYTHING
from memtui.tui.app import MemtuiApp
from support import memory_on

NOW = datetime(2026, 3, 12, 15, 0).timestamp()  # local, so that screens are alike in any zone


async def _let_all_run():
    await asyncio.sleep(0)
    while asyncio.get_running_loop()._ready:
        await asyncio.sleep(0)


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app, self.main = pilot, pilot.app, pilot.app.main
        # A toast is noted as it appears, since on a slow machine it fades before a test looks.
        self.toasts = [notification.message for notification in self.app._notifications]
        notify = self.app.notify

        def note(message, **options):
            self.toasts.append(message)
            notify(message, **options)

        self.app.notify = note

    async def press(self, *keys):
        for key in keys:
            await self.send(key)
            await self.settle()

    async def type(self, text):
        """The screen is drawn only at the end, as for someone who types fast."""
        await self.send(*text)
        await self.settle()

    async def send(self, *keys):
        """Waits for no worker. `pilot.press` would sleep for 40 ms after each key."""
        for key in keys:
            name = _character_to_key(key) if len(key) == 1 else key
            character = key if len(key) == 1 else key_to_character(key)
            self.app.post_message(events.Key(name, character))
            await _let_all_run()

    async def settle(self):
        """Waits until no message, worker or change to the screen is left."""
        while True:
            await _let_all_run()
            self.app.screen._on_timer_update()  # the next frame, without waiting for its time
            if any(not worker.is_finished for worker in self.app.workers):
                await asyncio.sleep(0.005)
            elif not asyncio.get_running_loop()._ready:
                return

    async def see(self, text):
        """Waits for what another process brings about."""
        async with asyncio.timeout(60):
            while text not in self.screen:
                await self.pilot.pause(0.05)

    @property
    def screen(self):
        """What the terminal shows."""
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def toast(self):
        return self.toasts[-1]

    @property
    def pane(self):
        return self.main.pane.TITLE

    @property
    def listed(self):
        """The words of each row in the pane's list."""
        return [item.text for item in self.main.pane.rows.items if hasattr(item, "text")]

    @property
    def selected(self):
        return self.main.pane.rows.selected


def app_on(store, view=EVERYTHING, offers_models=False, **options):
    if not offers_models:  # the offer depends on whether the extra is installed
        offer.note(store.home, is_settled=True)
    return MemtuiApp(memory_on(store, view), **options)


@asynccontextmanager
async def running(store, view=EVERYTHING, size=(100, 30), **options):
    async with app_on(store, view, **options).run_test(size=size, notifications=True) as pilot:
        driver = Driver(pilot)
        await driver.settle()
        yield driver
