import asyncio
from threading import Event

import pytest

from driving import running
from memtui.core.curate.remember import remember
from memtui.core.review import surroundings
from memtui.core.store.conflicts import list_conflicts
from memtui.core.store.view import EVERYTHING
from support import memory_on, memtui, memtui_json, repository, statuses

MYSQL, POSTGRES = "We use MySQL", "We use PostgreSQL"


@pytest.fixture(autouse=True)
def two_conflicts(said):
    said("We use tabs for indentation", MYSQL, days_ago=9)
    said("We use spaces for indentation", POSTGRES)


@pytest.mark.parametrize(
    ("key", "older", "newer"),
    [
        ("o", "current", "rejected"),
        ("n", "superseded", "current"),
        ("b", "current", "current"),
        ("d", "current", "current"),
        ("x", "rejected", "rejected"),
    ],
)
async def test_one_key_settles_and_moves_on_and_undo_outlives_a_restart(store, key, older, newer):
    async with running(store) as app:
        await app.press("2")
        assert all(s in app.screen for s in (f"You  {MYSQL}", "Claude Code  OK.", "9 days ago"))
        await app.press(key)
        assert (statuses(store)[MYSQL], statuses(store)[POSTGRES]) == (older, newer)
        assert "tabs" in app.screen and "Conflicts (1)" in app.screen
    async with running(store) as app:
        await app.press("u")
        assert len(list_conflicts(store, EVERYTHING)) == 2


async def test_rewrite_keeps_the_dialog_open_on_a_refusal(store):
    async with running(store) as app:
        await app.press("2", "e", "ctrl+u", "enter")
        assert "A fact needs some text" in app.screen
        await app.type("We use SQLite")
        await app.press("enter")
        assert statuses(store)["We use SQLite"] == "current"
        assert statuses(store)[MYSQL] == statuses(store)[POSTGRES] == "superseded"


async def test_a_conflict_settled_elsewhere_is_not_settled_twice(store):
    async with running(store) as app:
        await app.press("2")
        memtui("resolve", app.selected.id, "--both")
        await app.main.pane.run_action("keep_neither")  # before the app looks at the store again
        await app.settle()
        assert "settled elsewhere" in app.toast
        assert "rejected" not in statuses(store).values()


async def test_each_side_leads_to_its_source_and_the_empty_pane_explains_itself(store):
    async with running(store) as app:
        await app.press("2", "l", "enter")
        assert "tabs" in app.selected.title
        await app.press("escape", "n", "n", "n")
        assert "No conflicts" in app.screen and "no conflict to settle" in app.toast


@pytest.mark.parametrize("slip", "odbx")
async def test_undo_returns_to_the_conflict_so_the_next_key_corrects_it(store, slip):
    async with running(store) as app:
        await app.press("2", slip, "u", "n")
        assert (statuses(store)[MYSQL], statuses(store)[POSTGRES]) == ("superseded", "current")


def underlined(app):
    strips = app.app.screen._compositor.render_strips()
    return {piece.text for strip in strips for piece in strip if piece.style.underline}


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_the_words_that_differ_stand_out_and_the_suggestion_is_explained(store, size):
    async with running(store, size=size) as app:
        await app.press("2")
        assert underlined(app) == {"MySQL", "PostgreSQL", "tabs", "spaces"}
        assert "Suggested: the newer, because you last said it 8 days after" in app.screen
        assert "found by wording" in app.screen and "d not a conflict" in app.screen
    assert {found["raised_by"] for found in memtui_json("conflicts", "--all")} == {"rules"}


async def test_the_list_shows_where_long_facts_differ_and_draws_no_markup(store, shop):
    start = "[/bold] 提交信息 " + "and then the parcel " * 9
    sides = [remember(store, f"{start}goes to bay {bay}", shop).id for bay in (17, 42)]
    if not memory_on(store).conflicts.of(sides[0]):
        memory_on(store).conflicts.mark(*sides)
    async with running(store, size=(80, 24)) as app:
        await app.press("2", "g")
        (row,) = (line for line in app.screen.splitlines() if "≠" in line and "bay" in line)
        assert "bay 17" in row and "bay 42" in row and "[/bold] 提交信息" in app.screen


async def test_a_rule_is_shown_among_the_lines_of_its_file(store, tmp_path):
    folder = repository(tmp_path / "blog")
    (folder / "web").mkdir()
    for name, tool in (("AGENTS.md", "MySQL"), ("web/README.md", "PostgreSQL")):
        (folder / name).write_text(f"## Data\n- Name tables in the plural\n- We use {tool}\n")
        memtui("import", folder / name, "--yes", cwd=folder)
    async with running(store, size=(120, 40)) as app:
        await app.press("2", "g")
        for shown in ("web/README.md:3  under “Data”", "┃ - We use MySQL", "- Name tables in the"):
            assert shown in app.screen


async def test_the_cursor_moves_and_keys_settle_while_an_exchange_is_being_read(store, monkeypatch):
    is_free, read = Event(), surroundings.list_receipts
    monkeypatch.setattr(surroundings, "list_receipts", lambda *a: is_free.wait(60) and read(*a))
    async with running(store) as app:
        await app.send("2")
        async with asyncio.timeout(60):
            while app.pane != "Conflicts":
                await app.pilot.pause(0.01)
        await app.send("j", "n")
        assert statuses(store)["We use tabs for indentation"] == "superseded"
        is_free.set()
        await app.settle()
        assert f"You  {POSTGRES}" in app.screen and "You  We use tabs" not in app.screen


async def test_words_that_are_forgotten_leave_the_exchange_on_screen(store, said):
    said(f"The zanzibar report is slow. {POSTGRES}")
    async with running(store, size=(120, 40)) as app:
        await app.press("2")
        assert "zanzibar" in app.screen
        memtui("forget", "--matching", "zanzibar", "--yes")
        app.main.reload()
        await app.settle()
        assert "zanzibar" not in app.screen and "report is slow" in app.screen
