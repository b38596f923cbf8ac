"""What a newcomer is shown: where the panes are, what a key will do, and what comes next."""

import pytest

from driving import running
from following import RULES, Followed
from memtui.core.config.load import load_config
from memtui.core.store.sessions import list_sessions
from memtui.core.store.view import EVERYTHING
from memtui.hooks.install.plan import apply, plan_install
from memtui.tui.format.words import trust_bar
from scenes import SMALL
from support import memory_on


async def test_a_narrow_timeline_names_the_further_panes_by_their_real_keys(store, said):
    said("We use Go.")
    store.home.config_file.write_text('[keys]\n"pane.overview" = "f2"')
    store.config = load_config(store.home)
    async with running(store, size=SMALL) as app:
        header, further = app.screen.splitlines()[:2]
        assert " 9 f2 " in header and "8 brief  9 code  f2 overview" in further
        await app.pilot.click("#further", offset=(further.index("brief"), 0))
        await app.settle()
        assert app.pane == "Brief" and "9 code" not in app.screen
        await app.pilot.resize_terminal(160, 24)
        await app.press("1")
        assert "f2 Overview" in app.screen and "9 code" not in app.screen


async def test_an_empty_store_mentions_importing_and_no_key_is_silent(store):
    async with running(store, size=SMALL) as app:
        assert "press I to import" in app.screen
        await app.press("escape")
        for pane, key in (("1", "space"), ("3", "enter"), ("9", "enter"), ("5", "enter")):
            app.toasts.clear()
            await app.press(pane, key)
            assert app.toast.startswith("There is no")


async def test_health_stops_advising_an_install_once_it_is_done(store, said):
    said("We use Go.")
    async with running(store) as app:
        await app.press("H")
        assert "`memtui install` sets it up" in app.toast
        apply(plan_install(store.home, ["claude"]))
        await app.press("H")
        assert "your agent's next session" in app.toast
        await app.press("?")
        assert "Live capture" not in app.screen and "esc close" in app.screen
        await app.press("escape", "3", "@")
        assert "⏎ go" in app.screen


async def test_enter_restores_an_archived_session_and_the_wizard_jumps(store, said):
    said("We use Go.", days_ago=200)
    async with running(store, size=SMALL) as app:
        await app.press("A", "G")
        assert "▌ Uninstall" in app.screen
        for key in ("g", "enter", "enter", "enter", "enter"):
            await app.press(key)
        app.main.pane.conversation.select("archived")
        assert list_sessions(store, EVERYTHING)[0].archived
        await app.press("enter")
        assert not list_sessions(store, EVERYTHING)[0].archived


@pytest.mark.parametrize(("trust", "cells"), [(0, 0), (0.004, 0), (0.01, 1), (1, 8)])
def test_a_bar_is_empty_only_beside_no_trust(trust, cells):
    assert trust_bar(trust).count("█") == cells


async def test_a_rules_file_that_fails_is_told_once_each_time_it_breaks(store, said, tmp_path):
    said("We use Go.")
    path = memory_on(store).brief.publish("home", tmp_path / "rules.md")
    async with running(store) as app:
        await app.press("3")
        for times in (1, 2):
            path.write_bytes((whole := path.read_bytes()) + b"\0")
            await app.press("P", "P")
            assert sum("out of date" in toast for toast in app.toasts) == times
            path.write_bytes(whole)
            await app.press("P")


async def test_a_button_refuses_as_its_key_does(store, said):
    said("We use Go.")
    async with running(store) as app:
        await app.press("2")
        *above, keys = app.screen.splitlines()
        await app.pilot.click(offset=(keys.index("older"), len(above)))
        await app.settle()
        await app.press("o")
        assert app.toasts == ["There is no conflict to settle."] * 2


async def test_the_app_catches_up_with_rules_files_when_it_opens(store, said, tmp_path):
    said("We use Go.")
    (shop := Followed(store, tmp_path / "shop")).save(RULES)
    shop.file.write_text(RULES.replace("Celery", "RQ"))
    async with running(store) as app:
        await app.see("1 line edited")
    assert shop.states()["Background jobs use RQ"] == "listed"
