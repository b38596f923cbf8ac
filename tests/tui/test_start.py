"""What the first frame does without."""

import subprocess
import sys

from textual import events

from driving import Driver, app_on
from memtui.tui.keys import PANES
from memtui.tui.panes.registry import pane_classes

SLOW = (
    "memtui.core.distill",
    "memtui.core.resolve",
    "memtui.core.capture.ingest",
    "memtui.core.api.overview",
    "memtui.hooks.doctor",
    "memtui.core.recall.preview",
    "pygments.lexers",
)


def test_the_slow_modules_are_not_imported_for_it():
    code = "import sys, memtui.tui.cli.open_app, memtui.tui.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-Pc", code], text=True).split()
    assert [name for name in loaded if name.startswith(SLOW)] == []


def test_the_titles_are_those_of_the_panes():
    assert [pane.TITLE for pane in pane_classes()] == [*PANES]


async def test_keys_typed_before_the_other_panes_are_there_reach_them(store, said):
    said("We use Go.")
    app = app_on(store)
    async with app.run_test() as pilot:
        app.post_message(events.Key("3", "3"))
        await (driver := Driver(pilot)).settle()
        await driver.see("In force")
        assert (driver.pane, len(app.main.panes)) == ("Facts", len(PANES))
