import pytest

from driving import running
from memtui.core import clock
from memtui.core.curate.remember import remember
from memtui.core.store.ledger import entry_times
from memtui.core.store.view import EVERYTHING


@pytest.fixture(autouse=True)
def history(store, said, shop):
    said("We decided to use MySQL instead of SQLite because we need replicas.", days_ago=20)
    said("We switched from MySQL to PostgreSQL.", days_ago=3)
    remember(store, "We use Go", shop)


def actions(app):
    return [entry.action for entry in app.main.pane.rows.items if hasattr(entry, "action")]


async def test_a_fact_said_often_shows_its_latest_evidence_and_counts_the_rest(store, said):
    for _ in range(8):
        said("We use Go")
    async with running(store, size=(170, 40)) as app:
        await app.press("4")
        assert "and 6 earlier" in app.screen


async def test_a_decision_with_who_why_alternatives_and_successor(store):
    async with running(store, size=(170, 30)) as app:
        await app.press("4", "t", "j")
        for shown in (
            "you, to Claude Code",
            "Why: we need replicas",
            "Instead of: SQLite",
            "Replaced by: We switched from MySQL to PostgreSQL",
        ):
            assert shown in app.screen
        await app.press("f")
        assert (app.pane, app.selected.status) == ("Facts", "superseded")
        await app.press("escape", "enter")
        assert app.pane == "Timeline" and "MySQL instead" in app.selected.title


async def test_filters_by_agent_and_date(store):
    async with running(store) as app:
        await app.press("4")
        assert actions(app) == ["remembered", "superseded", "decided", "decided"]
        await app.press("v")
        assert actions(app) == ["superseded", "decided", "decided"]
        await app.press("d", "7", "x", "enter")
        assert "is not a date" in app.screen
        await app.press("backspace", "d", "enter")
        assert actions(app) == ["superseded", "decided"]
        await app.press("escape", "d")
        await app.type("..2w")
        await app.press("enter")
        assert actions(app) == ["decided"]


async def test_an_undo_is_added_and_the_change_stays_marked(store):
    async with running(store) as app:
        await app.press("4", "u")
        assert actions(app)[:2] == ["undid", "remembered"] and "undone" in app.screen


async def test_an_entry_leads_to_its_own_session_though_the_fact_was_repeated(store, said):
    first = said("We use ruff.", days_ago=40)
    said("We use ruff.")
    async with running(store) as app:
        await app.press("4", "G", "enter")
        assert app.selected.native_id == first.id


async def test_a_date_filter_that_ends_at_a_time_ends_there(store):
    before_the_last = clock.local(max(at for _, at in entry_times(store, EVERYTHING)) - 120)
    async with running(store) as app:
        await app.press("4", "d")
        await app.type(f"..{before_the_last:%Y-%m-%d %H:%M}")
        await app.press("enter")
        assert actions(app) == ["superseded", "decided", "decided"]
