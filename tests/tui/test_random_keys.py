"""Random keys, with resizes and concurrent capture. `--long` presses thousands; `--seed` varies."""

import asyncio
import importlib
import pkgutil
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pyperclip
from faults.history import STACK, check_sound
from textual import events
from textual.binding import Binding
from textual.keys import key_to_character
from textual.widgets import Input

import memtui.tui
from driving import running
from memtui.core.capture.ingest import ingest
from memtui.core.config.load import Config
from memtui.core.demo import demo_home
from memtui.core.maintenance.checks import check_store
from memtui.core.store.open import open_store
from memtui.core.store.projects import list_projects
from memtui.core.store.view import EVERYTHING
from memtui.tui.keys import declared
from support import Transcript

SIZES = [(80, 24), (80, 24), (200, 50), (119, 30), (120, 30), (40, 12), (12, 4)]
TYPED = ("lock", "forget", "2w", "kind:", "We use Redis", "[b]", '"', "-", "é漢", "0", "yesterday")
EDITING = ("tab", "shift+tab", "backspace", "ctrl+u", "ctrl+c", "enter", "escape")
# Without these, no path that is typed into a dialog leads out of the throwaway home.
NEVER = {"slash", "backslash", "tilde", "full_stop", "ctrl+z"}
STUCK_SECONDS = 120


def names(bindings):
    return sorted({name for binding in bindings for name in binding.key.split(",")} - NEVER)


def every_key():
    """Of every screen, pane and widget, so that a new one is pressed without being listed here."""
    found = []
    for module in pkgutil.walk_packages(memtui.tui.__path__, "memtui.tui."):
        for value in vars(importlib.import_module(module.name)).values():
            if isinstance(value, Binding):
                found.append(value)
            elif isinstance(value, type) and value.__module__ == module.name:
                found += declared(getattr(value, "BINDINGS", ()))
    return names(found)


def choose(rng, app, keys):
    """Mostly what does something here, or dialogs would swallow nearly every key."""
    luck = rng.random()
    if isinstance(app.focused, Input) and luck < 0.5:
        typed = ["space" if letter == " " else letter for letter in rng.choice(TYPED)]
        return [*typed, rng.choice(EDITING)] if luck < 0.2 else [rng.choice(("enter", "escape"))]
    if app.screen is not app.main and luck < 0.7:
        return [rng.choice(("enter", "enter", "escape", "escape", "down"))]
    if luck < 0.35:
        return [rng.choice(names(declared(app.main.pane.BINDINGS)) or keys)]
    if luck < 0.5:
        return [rng.choice(names(b for b in declared(app.main.BINDINGS) if "pane(" in b.action))]
    return rng.choices([*keys, *EDITING], k=rng.choice((1, 1, 4)))


def capture(home, folders, logs, seed, due, stop):
    """A session each time one is due, so that their number doesn't depend on the machine."""
    rng, sessions = random.Random(seed), 0
    with open_store(home, Config()) as store:
        while due.acquire() and not stop.is_set():
            log = Transcript(logs, rng.choice(folders), rng.random() * 20)
            log.prompt(f"We use {rng.choice(STACK)}.").run("make", "no rule", True).reply("Done.")
            ingest(store, [log.path])
            sessions += 1
    return sessions


def refuse_to_copy(_):
    raise pyperclip.PyperclipException


async def test_nothing_crashes(tmp_path, logs, monkeypatch, long, seed, record_property):
    (tmp_path / "no-programs").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "no-programs"))  # so no agent or editor can start
    monkeypatch.setattr(pyperclip, "copy", refuse_to_copy)  # the real clipboard isn't ours
    rng, keys, wanted, pressed = random.Random(seed), every_key(), 4000 if long else 200, []
    assert {"q", "u", "X", "B", "ctrl+p"} <= {*keys}
    due, stop = threading.Semaphore(0), threading.Event()
    with demo_home() as home, open_store(home, Config()) as store, ThreadPoolExecutor(1) as pool:
        folders = [project.path for project in list_projects(store)]
        capturing = pool.submit(capture, home, folders, logs, seed, due, stop)
        try:
            async with running(store, EVERYTHING, is_demo=True) as driver:
                app = driver.app
                # The demo refuses to uninstall, and an app with no terminal can't be suspended.
                with monkeypatch.context() as patch:
                    patch.setattr(app, "exit", lambda *_, **__: None)
                    while len(pressed) < wanted and app.is_running and not app.return_code:
                        async with asyncio.timeout(STUCK_SECONDS):
                            await step(rng, driver, keys, pressed, due)
                    async with asyncio.timeout(STUCK_SECONDS):
                        await driver.settle()
        except BaseException:
            print(f"--seed {seed}, key {len(pressed)}. The last were:", *pressed[-40:])
            raise
        finally:
            stop.set()
            due.release()
        sessions = capturing.result()
        assert len(pressed) >= wanted and sessions
        check_sound(store)
        assert not [found.finding for found in check_store(home) if not found.ok]
    record_property("faults", f"{len(pressed)} random keys, with {sessions} sessions captured")


async def step(rng, driver, keys, pressed, due):
    if not pressed or rng.random() < 0.06:
        due.release()
    if rng.random() < 0.03:
        await driver.pilot.resize_terminal(*rng.choice(SIZES))
    # Not `pilot.press`, which waits after each key: a person's keys arrive in bursts.
    for name in choose(rng, driver.app, keys):
        pressed.append(name)
        driver.app.post_message(events.Key(name, key_to_character(name)))
    await driver.pilot.pause(0)


async def test_enter_twice_in_the_palette_runs_its_command_once(store, said):
    said("Look at the checkout")
    async with running(store) as app:
        await app.press("ctrl+p", *"undo your")
        await app.see("Key: u")
        await app.press("down")
        for _ in range(3):
            app.app.post_message(events.Key("enter", None))
        await app.see("nothing to undo")
        await app.settle()
        assert app.toasts.count("There is nothing to undo.") == 1


async def test_paging_in_a_palette_with_no_room_is_harmless(store, said):
    said("Look at the checkout")
    async with running(store, size=(12, 4)) as app:
        await app.press("ctrl+p", "down", "down", "pagedown", "pageup", "escape")
        assert app.app.is_running
