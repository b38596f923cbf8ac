"""Driving the app with keys, and the fixed moment at which it is photographed."""

import asyncio
from contextlib import asynccontextmanager
from datetime import datetime

from memtui.core.store.view import EVERYTHING
from memtui.tui.app import MemtuiApp
from support import memory_on

NOW = datetime(2026, 3, 12, 15, 0).timestamp()  # local, so that screens are alike in any zone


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
        await self.pilot.press(*keys)
        await self.settle()

    async def type(self, text):
        await self.press(*text)

    async def settle(self):
        await self.pilot.pause()
        while any(not worker.is_finished for worker in self.app.workers):
            await self.pilot.pause(0.01)
        await self.pilot.pause()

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
        return [item.text for item in self.main.pane.main.items if hasattr(item, "text")]

    @property
    def selected(self):
        return self.main.pane.main.selected


def app_on(store, view=EVERYTHING, **options):
    return MemtuiApp(memory_on(store, view), **options)


@asynccontextmanager
async def running(store, view=EVERYTHING, size=(100, 30), **options):
    async with app_on(store, view, **options).run_test(size=size, notifications=True) as pilot:
        driver = Driver(pilot)
        await driver.settle()
        yield driver
