import pytest

from driving import running
from memtui.core.store.conflicts import list_conflicts
from memtui.core.store.view import EVERYTHING
from support import memtui, statuses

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
        assert all(s in app.screen for s in (f"┃ {MYSQL}", "you, to Claude Code", "9 days ago"))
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


async def test_undo_returns_to_the_conflict_so_the_next_key_corrects_it(store):
    async with running(store) as app:
        await app.press("2", "o", "u", "n")
        assert (statuses(store)[MYSQL], statuses(store)[POSTGRES]) == ("superseded", "current")
