"""The Brief pane, the way from a fact to the sessions that it reached, and the header's tabs."""

import re

import pytest

from driving import running
from memtui.core.capture.ingest import ingest
from memtui.core.config.load import with_variables
from memtui.core.curate.remember import remember
from memtui.core.store.counts import Counts
from memtui.core.store.tellings import Telling, record_tellings, sessions_reached
from memtui.tui.keys import PANES
from scenes import SMALL, demo_app, stage
from support import Transcript, fact_about, memtui

LONG = "Invoices are numbered by the Zanzibar service, " + "which never skips a number, " * 5


async def test_a_fact_with_no_room_is_recalled_and_once_pinned_is_in_the_brief(store, shop):
    remember(store, "Never commit on Fridays, " + "however small the change is, " * 4, shop)
    fact = remember(store, LONG, shop)
    store.config = with_variables(store.config, {"MEMTUI_MAX_TOKENS": "130"})
    async with running(store, size=SMALL) as app:
        await app.press("8")
        assert "No room" in app.screen and f"[m{fact.id}]" not in app.screen
        assert "of 130 tokens" in app.screen
        await app.press("t", *"zanzibar/x", "enter")
        assert "Would recall 1 fact" in app.screen and f"[m{fact.id}] Invoices" in app.screen
        await app.press("P")
        assert app.toast.startswith("Pinned") and fact.id in app.main.pane.brief.facts
        assert "Not repeated" in app.screen
        await app.press("escape")
        assert "Left out · 1 fact" in app.screen and app.main.pane.rows.has_keys
    assert sessions_reached(store, fact.id) == []


async def test_either_side_of_a_conflict_is_rejected_edited_or_opened(store, said):
    said("Orders are stored in MySQL.", days_ago=3)
    said("Orders are stored in Postgres.")
    async with running(store) as app:
        await app.press("8", "j", "enter")
        assert (app.pane, app.selected.text) == ("Facts", "Orders are stored in Postgres")
        await app.press("escape", "x")
        assert fact_about(store, "Postgres").status == "rejected" and "VERSUS" not in app.screen
        await app.press("e", "end", *" 8", "enter")
        assert "] Orders are stored in MySQL 8" in app.screen
        await app.press("u", "u")
        assert "VERSUS [m2]" in app.screen


async def test_with_no_facts_every_key_answers_and_the_agent_cycles(store, said):
    said("hello")
    async with running(store) as app:
        await app.press("8", "P", "e", "x", "a", "enter")
        assert app.toasts == ["There is no fact here to act on."] * 5
        assert "agent: Claude Code" in app.screen and "Nothing is left out." in app.screen
        await app.press("v", "t", "q", "enter")
        assert "agent: Codex" in app.screen and "No fact bears" in app.toast


async def test_from_a_fact_to_each_session_that_it_reached(store, shop, logs):
    fact = remember(store, "We use Go", shop)
    citing, silent = Transcript(logs, days_ago=3), Transcript(logs, days_ago=2)
    sessions = [(citing.id, "recall", 3), (silent.id, "brief", 2), ("unseen", "mcp", 1)]
    record_tellings(store, [Telling(fact.id, s, "claude", via, at) for s, via, at in sessions])
    citing.prompt("which language?").reply("Let me see.").reply(f"Go, as [m{fact.id}] says.")
    silent.prompt("good morning").reply("Hello.")
    ingest(store, [logs])
    async with running(store, size=(140, 40)) as app:
        await app.press("3", "l")
        conversation, detail = app.main.panes[0].conversation, app.main.pane.detail
        assert "cited which language?" in app.screen and "told  good morning" in app.screen
        detail.select(("told", citing.id))
        await app.press("enter")
        assert conversation.selected.subject.text.startswith("Go, as")
        assert "We use Go  cited here" in app.screen and "Told 1 fact · 1 cited" in app.screen
        await app.press("escape", "j", "enter")
        assert app.selected.title == "good morning" and "We use Go  in the brief" in app.screen
        await app.press("enter")
        assert (app.pane, app.selected.id) == ("Facts", fact.id)
        detail.select(("told", "unseen"))
        await app.press("l", "enter")
        assert "wasn't captured" in app.toast
    assert re.search(
        r"cited which language\?  Claude Code · at a prompt.*\n  told  good morning",
        memtui("explain", str(fact.id)).stdout,
    )


async def test_at_any_width_the_current_tab_is_named_and_from_60_on_all_are_there(store, said):
    said("hello", cwd="/work/a-project-with-a-very-long-name")
    async with running(store) as app:
        header = app.main.header
        for width in (20, 34, 60, 80, 120):
            await app.pilot.resize_terminal(width, 10)
            for number, title in enumerate(PANES, 1):
                header.update("a-very-long-project-name", title, Counts(1, 1, 2, 2))
                line = header.render().plain
                assert f" {number % 10} {title}" in line and len(line) <= width
                others = (f" {other % 10}" in line for other in range(1, len(PANES) + 1))
                assert width < 60 or all(others)


@pytest.mark.parametrize(
    ("size", "keys"),
    [(SMALL, ["8"]), ((200, 50), ["8", "t", *"mysql", "enter"])],
    ids=["small", "large"],
)
def test_pane(snap_compare, size, keys):
    with demo_app() as app:
        assert snap_compare(app, terminal_size=size, run_before=lambda pilot: stage(pilot, keys))
