import os

import pytest

from driving import running
from memtui.core.curate.remember import remember
from memtui.core.store.view import View
from support import fact_about, facts, statuses

PROPOSALS = ("We use Go.", "We use Redis for the cache.", "We use ruff.")


async def test_the_inbox_one_key_each(store, said):
    said(*PROPOSALS, entrypoint="sdk-cli")
    async with running(store) as app:
        await app.press("3")
        order = [fact.text for fact in facts(store)]
        await app.press("a", "x")
        assert [statuses(store)[text] for text in order] == ["current", "rejected", "proposed"]
        assert app.selected.text == order[2]


async def test_marked_facts_change_together_and_undo_together(store, said):
    said(*PROPOSALS, entrypoint="sdk-cli")
    async with running(store) as app:
        await app.press("3", "space", "space")
        assert "2 marked" in app.screen
        await app.press("a")
        assert sorted(statuses(store).values()) == ["current", "current", "proposed"]
        await app.press("u", "space", "escape")
        assert set(statuses(store).values()) == {"proposed"} and "marked" not in app.screen


async def test_a_long_inbox_shows_its_best_twenty_and_is_dismissed_in_bulk(store, shop):
    for number in range(25):
        remember(store, f"Always water the {chr(97 + number)}fern", shop, actor="x")
    async with running(store, size=(130, 40)) as app:
        await app.press("3")
        assert "5 more" in app.screen
        await app.press("m", "x")
        assert list(statuses(store).values()) == ["rejected"] * 25


async def test_add_edit_pin_and_confirm(store, said, shop):
    said("We use Go.", days_ago=200)
    said("hello")
    async with running(store, View(shop)) as app:
        await app.press("3")
        assert "old" in app.screen
        await app.press("a", "P")
        assert app.selected.pinned and app.selected.trust > 0.99
        await app.press("i")
        await app.type("Ship on Monday")
        await app.press("up", "enter")
        assert (app.selected.kind, app.selected.project_id) == ("lesson", shop)
        await app.press("e", "s", "enter")
        assert app.selected.text == "Ship on Mondays"


async def test_adding_while_all_projects_show_asks_which(store, said, shop):
    said("hello")
    async with running(store) as app:
        await app.press("3", "i")
        await app.type("sho")
        await app.press("enter")
        await app.type("We use Go")
        await app.press("enter")
        assert fact_about(store, "Go").project_id == shop


async def test_promote_into_a_conflict_and_back(store, said):
    remember(store, "We use MySQL", None)
    said("We use PostgreSQL.", days_ago=-0.001)
    async with running(store) as app:
        await app.press("3", "p")
        assert (app.selected.scope, app.selected.status) == ("global", "disputed")
        assert "conflict" in app.toast
        await app.press("p")
        assert (app.selected.scope, app.selected.status) == ("project", "current")


async def test_filters(store, said):
    said("We use Go.", "I prefer short commit messages in all my projects.")
    said("We use ruff.", entrypoint="sdk-cli")
    async with running(store) as app:

        def listed():
            return app.listed

        await app.press("3", "s")
        assert listed() == ["We use ruff"]
        await app.press("s", "t")
        assert listed() == ["We use Go"]
        await app.press("c", "c")
        assert "No fact passes these filters" in app.screen
        await app.press("escape", "c", "c")
        assert listed() == ["I prefer short commit messages"]


async def test_undo_returns_to_the_fact_and_a_blocked_one_can_be_skipped(store, said, shop):
    said(*PROPOSALS)
    async with running(store) as app:
        await app.press("3")
        first = app.selected.id
        await app.press("x")
        remember(store, "We use MySQL", shop)
        said("We use PostgreSQL.")
        await app.press("u")
        assert "depends on it" in app.toast
        await app.press("U", "u")
        assert (app.selected.id, app.selected.status) == (first, "current")


@pytest.mark.skipif(os.name != "posix", reason="Windows won't delete a working folder")
async def test_a_deleted_working_folder_crashes_neither_adding_nor_importing(
    store, said, tmp_path, monkeypatch
):
    said("We use Go.")
    (gone := tmp_path / "worktree").mkdir()
    monkeypatch.chdir(gone)
    async with running(store) as app:
        gone.rmdir()
        await app.press("3", "I")
        assert "The working folder is gone" in app.screen
        await app.press("i")
        assert "For which project?" in app.screen and "This folder" not in app.screen
