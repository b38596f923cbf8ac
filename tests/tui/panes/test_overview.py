"""The Overview pane, by keys."""

import re
import threading
from collections import Counter

import pytest

from driving import running
from memtui.core.capture.ingest import ingest
from memtui.core.config.load import load_config
from memtui.core.maintenance.finding import failed_check, passed_check
from memtui.core.store.open import open_store
from memtui.core.store.pauses import Pause, open_pauses
from memtui.core.store.view import View
from memtui.tui.widgets.charts import calendar, short
from scenes import SMALL, demo_app, stage
from support import Transcript

CLEAR = ("end", "ctrl+u")


async def test_settings_change_at_once(store, said, shop, home):
    said("We use Postgres for orders.")
    async with running(store, View(shop), SMALL) as app:
        await app.press("0", "enter")
        assert "0 Overview" in app.screen and "paused here" in app.screen
        assert open_pauses(store) == [Pause(shop)]
        await app.press("enter", "j", "enter", "j", "enter", *CLEAR, "x", "enter")
        assert "must be a whole number of 0 or more, not 'x'" in app.screen
        await app.press(*CLEAR, *"90", "enter")
        saved = load_config(store.home).general
        assert (saved.mode, saved.max_tokens, open_pauses(store)) == ("full", 90, [])
        assert store.config.general == saved and "90 tokens" in app.screen
        await app.press("j", "enter")
        assert type(app.app.screen).__name__ == "ModelDialog"
        await app.press("escape", "j", "enter", *"~/v", "enter")
        assert "kept current" in app.toast and (home / "v" / "Index.md").exists()
        await app.press("enter", *CLEAR, "enter")
        assert not load_config(store.home).vault.path


async def test_a_variable_that_overrides_a_setting_is_named(store, said, monkeypatch):
    said("hello")
    monkeypatch.setenv("MEMTUI_MODE", "lite")
    with open_store(store.home) as overridden:
        async with running(overridden, size=SMALL) as app:
            await app.press("0")
            assert "lite · by MEMTUI_MODE" in app.screen
            await app.press("j", "enter")
            assert app.toast == "Saved mode = full, but MEMTUI_MODE overrides it with lite."


async def test_doctor_waits_for_its_key_on_a_large_store_and_blocks_nothing(
    store, said, logs, monkeypatch
):
    def slow(home):
        release.wait(60)
        return [failed_check("hooks", "They are [/b] gone.", "Install them.")]

    release = threading.Event()
    monkeypatch.setattr("memtui.hooks.doctor.checks.examine", slow)
    monkeypatch.setattr("memtui.tui.widgets.health.MOST_EVENTS_UNASKED", 1)
    said("hello", days_ago=40)
    async with running(store, size=SMALL) as app:
        await app.press("0")
        assert "c runs it" in app.screen and "d looks further back" in app.screen
        await app.pilot.press("c", "d")
        await app.see("1 in the last 90 days")
        assert app.main.pane.health.is_examining
        release.set()
        await app.settle()
        await app.press("l", "G", "enter")
        assert app.toast == "hooks: They are [/b] gone. Install them."
        with open_store(store.home) as other:
            ingest(other, [Transcript(logs).prompt("again").path])
        await app.see("2 in the last 90 days")


async def test_the_demo_stays_in_its_folder(store, said, home, monkeypatch):
    monkeypatch.setattr(
        "memtui.hooks.doctor.checks.examine", lambda _: pytest.fail("It looked outside.")
    )
    said("hello")
    async with running(store, size=SMALL, is_demo=True) as app:
        await app.press("0")
        assert "checks pass" in app.screen
        await app.press("G", "enter")
        assert "throwaway folder" in app.toast and [*home.iterdir()] == []


@pytest.mark.parametrize("days", [7, 30, 90, 365])
@pytest.mark.parametrize("size", [(48, 5), (128, 14)])
def test_the_calendar_fits_and_loses_no_session(days, size):
    series = {f"Agent {n}": Counter({0: n, days - 1: 1}) for n in range(1, 7)}
    lines = calendar(series, days)(*size)
    assert len(lines) == size[1] and max(line.cell_length for line in lines) <= size[0]
    rows = [line.plain for line in lines if line.plain.startswith(("Agent", "3 others"))]
    assert sum(int(row.split()[-1]) for row in rows) == 27


def test_short_numbers():
    assert [*map(short, (999, 1000, 9960, 999_600))] == ["999", "1.0k", "10k", "1.0M"]


@pytest.mark.parametrize(
    ("size", "theme"),
    [(SMALL, "textual-dark"), ((200, 50), "memtui-light")],
    ids=["dark", "light"],
)
def test_pane(snap_compare, monkeypatch, size, theme):
    async def show(pilot):
        pilot.app.theme = theme
        await stage(pilot, ["0"])

    # These vary with SQLite's version and with the length of the demo's folder.
    monkeypatch.setattr("memtui.core.api.overview.store_size", lambda _: 400_000)
    monkeypatch.setattr("memtui.core.maintenance.checks.passed_check", _without_paths)
    with demo_app() as app:
        assert snap_compare(app, terminal_size=size, run_before=show)


def _without_paths(check, finding):
    return passed_check(check, re.sub(r".*(?=memtui\.db)", "", finding))
