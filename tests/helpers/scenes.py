"""The screens that are photographed: by the snapshot tests, and into `screenshots/`."""

from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from driving import NOW, Driver, app_on
from memtui.core.demo import demo_home, whole_demo
from memtui.core.paths import Home
from memtui.core.store.open import open_store

SMALL, LARGE = (80, 24), (132, 34)
SCENES = {
    "timeline": (LARGE, []),
    "timeline-small": (SMALL, ["enter", *"jjj", "enter"]),
    "find": (SMALL, ["f", *"lock"]),
    "light": (LARGE, ["T", "3"]),
    "conflicts": (LARGE, ["2", "j"]),
    "conflicts-light": ((110, 28), ["T", "2"]),
    "conflicts-small": (SMALL, ["2", "j"]),
    "qualify": (SMALL, ["2", "j", "B", *"for invoices"]),
    "merge": (SMALL, ["2", "M"]),
    "review": (LARGE, ["6"]),
    "review-small": (SMALL, ["6", "j"]),
    "reflect": (SMALL, ["7"]),
    "facts": (LARGE, ["3", "space", "space", *"jjj"]),
    "facts-small": (SMALL, ["3"]),
    "ledger": (LARGE, ["4", "t"]),
    "search": ((110, 28), ["/", *"lock"]),
    "search-understood": (SMALL, ["/", *"postgers -redis last month"]),
    "search-completing": (SMALL, ["/", *"lock kind:", "tab", "tab", "tab"]),
    "search-empty": (SMALL, ["/"]),
    "help": (SMALL, ["2", "?"]),
    "projects": (SMALL, ["w"]),
    "projects-merging": (SMALL, ["w", "down", "down", "ctrl+t"]),
    "wizard": (SMALL, ["space", "A"]),
    "wizard-chart": (SMALL, ["A", "j", "enter", *"2w", "enter"]),
    "wizard-forget": (SMALL, ["G", "X"]),
    "archived": (SMALL, ["G", "space", "A", *"jjj", "enter", "enter", "enter"]),
}

FILE_SCENES = {
    "audit": (LARGE, ["8", "j", "enter"]),
    "audit-small": (SMALL, ["8", "j"]),
    "drift": (SMALL, ["6", *"jjjj"]),
    "mend": (SMALL, ["F"]),
    "write": (SMALL, ["8", "enter", "W"]),
}


@cache
def _demo_store():
    """Its file's bytes. Making the demo takes longer than most scenes."""
    with demo_home() as home:
        return home.store.read_bytes()


@contextmanager
def demo_app():
    with (
        patch("memtui.core.clock.now", lambda: NOW),
        # The file's size varies with SQLite's version, and the demo's folder with each run.
        patch("memtui.core.maintenance.space.store_size", lambda _: 400_000),
        patch("memtui.tui.format.words.from_home", lambda path: f"~/memtui/{path.name}"),
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
    ):
        home = Home.at(Path(folder))
        home.store.touch(0o600)
        home.store.write_bytes(_demo_store())
        with open_store(home) as store:
            yield app_on(store, is_demo=True)


@contextmanager
def demo_with_files():
    """The whole demo. Its store names a throwaway home folder, so it is made anew each time."""
    with (
        patch("memtui.core.clock.now", lambda: NOW),
        whole_demo() as home,
        open_store(home) as store,
    ):
        yield app_on(store, is_demo=True)


async def stage(pilot, keys):
    driver = Driver(pilot)
    await driver.settle()
    await driver.press(*keys)
    for box in pilot.app.screen.query("Input, TextArea"):
        box.cursor_blink = False
