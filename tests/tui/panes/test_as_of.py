"""The past in the app and on the command line, and a decision's chain."""

import pytest

from driving import running
from memtui.core.curate import facts as curate
from scenes import LARGE, SMALL, demo_app, stage
from support import SHOP, fact_about, memtui, memtui_json, statuses

MYSQL, SWITCH = "We decided to use MySQL", "We switched from MySQL to PostgreSQL"


@pytest.fixture
def history(said):
    said(f"{MYSQL}.", days_ago=20)
    said(f"{SWITCH}.", "We use ruff.", days_ago=10)


async def test_both_panes_step_through_the_days_with_changes(store, said, history):
    async with running(store, size=SMALL) as app:
        await app.press("3", "]")
        assert "This is the present" in app.toast
        await app.press("[", "[")
        assert app.listed == [MYSQL] and "As of" in app.screen
        await app.press("[")
        assert "Nothing changed on an earlier day" in app.toast
        await app.press("4")
        assert app.listed == [MYSQL] and "Replaced by" not in app.screen
        await app.press("enter", "escape")  # to its source, and back to the same day
        assert (app.pane, app.listed) == ("Ledger", [MYSQL])
        said("We use Go.", days_ago=40)
        app.main.reload()  # words that are read late change the past
        assert app.listed == [MYSQL, "We use Go"]
        await app.press("]", "]")
        assert SWITCH in app.listed and "As of" not in app.screen


async def test_keys_that_change_memory_refuse_in_the_past(store, history):
    curate.pin(store, [fact_about(store, "ruff")], True)
    before = store.revision()
    async with running(store) as app:
        await app.press("3", "@", "x", "enter")
        assert "is not a date" in app.screen
        await app.press("ctrl+u", *"2w", "enter")
        assert app.listed == [MYSQL]
        await app.pilot.press(*"axepiPM!XuUAIO4eo")
        assert len(app.toasts) == 16 and len(app.app.screen_stack) == 1
        assert all("The past can't be changed" in toast for toast in app.toasts)
        assert store.revision() == before
        await app.press("3", "escape", "g", "x")
        assert statuses(store)["We use ruff"] == "rejected"


async def test_what_changed_leads_to_its_fact(store, history):
    async with running(store, size=SMALL) as app:
        await app.press("4", "D", *"3d", "enter")
        assert "Nothing changed since" in app.toast
        await app.press("D", *"15d..5d", "enter")
        assert "2 new, 1 replaced" in app.screen and f"Replaced by: {SWITCH}" in app.screen
        await app.press("G", "enter")
        assert (app.pane, app.selected.text) == ("Facts", MYSQL)


async def test_a_chain_takes_a_reason_and_an_outcome_and_leads_on(store, history):
    async with running(store, size=(170, 30)) as app:
        await app.press("4", "G")
        assert "├─ Why: not recorded. e adds it." in app.screen
        await app.press("e", *"[b]", "enter", "o", *"Slow", "enter")
        assert "├─ Why: [b]" in app.screen and "├─ Outcome: Slow" in app.screen
        await app.press("u")
        assert "Outcome: not recorded" in app.screen
        await app.press("l", "j", "j", "j", "enter")
        assert (app.pane, app.selected.text) == ("Facts", SWITCH)
        await app.press("escape", "G", "enter")
        assert app.pane == "Timeline"


async def test_a_long_project_name_gives_way_to_the_fact(store, said):
    fact = "We use PostgreSQL for the orders and the invoices"
    said(fact, cwd="/home/dev/the-very-long-name-of-a-checkout-service-monorepo")
    async with running(store, size=SMALL) as app:
        await app.press("3")
        assert any(fact in line and "the-very-" in line for line in app.screen.splitlines())


def test_commands(store, history):
    def run(*arguments):
        return memtui_json(*arguments, "--project", SHOP)

    assert [fact["text"] for fact in run("recall", "mysql", "--as-of", "2w")] == [MYSQL]
    told = run("brief", "--as-of", "2w")["text"]
    assert MYSQL in told and "PostgreSQL" not in told
    old = fact_about(store, MYSQL)
    edited = memtui_json("edit", old.id, "--reason", "cheap", "--outcome", "Slow")
    assert (edited["rationale"], edited["outcome"]) == ("cheap", "Slow")
    changed = run("changes", "--since", "2w")[-1]
    assert changed["changes"] == ["replaced", "annotated"]
    assert changed["before"]["status"] == "current"
    assert "+ new" in memtui("changes", "--all", "--since", "3w", "--until", "2w").stdout


SCENES = {
    "facts": (SMALL, ["3", *"[[["]),
    "changes": (SMALL, ["3", "D", *"4w", "enter"]),
    "chain": (LARGE, ["4", "t", "j"]),
}


@pytest.mark.parametrize("scene", SCENES)
def test_screen(snap_compare, scene):
    size, keys = SCENES[scene]
    with demo_app() as app:
        assert snap_compare(app, terminal_size=size, run_before=lambda pilot: stage(pilot, keys))
