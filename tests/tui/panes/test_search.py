from dataclasses import replace

from driving import running
from memtui.core.capture.ingest import ingest
from memtui.core.curate.remember import remember
from memtui.core.search import plan
from scenes import SMALL, demo_app, stage
from support import Transcript


async def test_results_come_while_typing_and_enter_lands_on_the_line(store, logs):
    lines = [f"filler {number}" for number in range(300)]
    lines[150] = "the wombat handler leaks"
    Transcript(logs, days_ago=5).prompt("look").reply("\n".join(lines))
    Transcript(logs).prompt("something newer")
    ingest(store, [logs])
    async with running(store) as app:
        await app.type("/womb")
        assert "1 found" in app.screen and "the wombat handler" in app.screen
        await app.press("enter")
        assert app.pane == "Timeline" and "the wombat handler leaks" in app.screen
        await app.press("escape")
        assert app.pane == "Search" and "1 found" in app.screen


async def test_a_hit_in_a_sub_agents_tool_event_is_unfolded(store, logs):
    Transcript(logs, session="s").prompt("look")
    log = Transcript(logs, session="s", isSidechain=True, agentId="a").prompt("dig")
    log.run("make", "wombat exploded", failed=True)
    ingest(store, [logs])
    async with running(store) as app:
        await app.type("/wombat")
        await app.press("enter")
        assert "┆   × wombat exploded" in app.screen


async def test_a_decision_is_found_by_its_reason_and_keys_type_into_the_box(store, said):
    said("We decided to use Postgres because we need 2 exquisite replicas.")
    async with running(store) as app:
        await app.type("/2 exquisite")
        assert app.pane == "Search" and "Decision" in app.screen
        await app.press("down", "up", "enter")
        assert (app.pane, app.selected.kind) == ("Facts", "decision")


async def test_escape_leaves_the_box_and_then_the_pane(store, said):
    said("hello")
    async with running(store) as app:
        await app.type("4/zzz")
        assert "Nothing here matches" in app.screen
        await app.press("escape")
        assert app.pane == "Ledger"


async def test_tab_completes_a_filter_and_goes_through_its_values(store, logs):
    Transcript(logs).prompt("wombat?").reply("a wombat").run("make wombat")
    ingest(store, [logs])
    async with running(store) as app:
        await app.type("/wombat ki")
        await app.press("tab", "p", "r")
        assert "preference" in app.screen and "prompt" in app.screen
        await app.press("tab", "tab")
        assert "wombat kind:prompt" in app.screen and "1 found" in app.screen
        await app.press("space", "tab")
        assert app.main.pane.rows.has_keys  # with nothing to complete, it moves on


async def test_a_correction_and_a_date_are_shown_as_text(store, logs):
    Transcript(logs).reply("the webhook failed")
    ingest(store, [logs])
    async with running(store) as app:
        await app.type("/wehbook yesterday kind:[/b] ")
        for shown in ("wehbook → webhook", "yesterday: ", "[/b] is no kind", "1 found"):
            assert shown in app.screen


async def test_a_path_can_be_typed(store, logs):
    Transcript(logs).reply("see src/main.py")
    ingest(store, [logs])
    async with running(store) as app:
        await app.type("/src/ma")
        assert app.main.pane.query_input.value == "src/ma" and "1 found" in app.screen


async def test_the_selected_fact_says_why_it_matched(store, shop, logs):
    Transcript(logs).reply("the webhook failed")
    ingest(store, [logs])
    remember(store, "Each webhook is signed", shop)
    async with running(store) as app:
        await app.type("/webhook")
        assert "Why this matched" in app.screen and "trust ■" in app.screen
        await app.press("down")
        assert "Why this matched" not in app.screen


async def test_enter_ranks_in_full_what_a_keystroke_cut_short(store, logs, monkeypatch):
    monkeypatch.setattr(plan, "QUICK", replace(plan.QUICK, events=10, together=5, reread=3))
    log = Transcript(logs)
    for number in range(12):
        log.reply(f"retry job {number}")
    ingest(store, [logs])
    async with running(store) as app:
        await app.type("/retr")
        assert "5 found · ⏎ looks further back" in app.screen
        await app.press("enter")
        assert app.pane == "Search" and "12 found" in app.screen and "further" not in app.screen
        await app.press("enter")
        assert app.pane == "Timeline"
        await app.press("escape", "end", "y", "down", "enter")
        assert app.pane == "Timeline"  # a line that the person chose opens at once


def test_how_a_search_that_was_cut_short_looks(snap_compare, monkeypatch):
    monkeypatch.setattr(plan, "QUICK", replace(plan.QUICK, events=10, together=5, reread=3))
    with demo_app() as app:
        keys = ["/", *"kind:event test"]
        assert snap_compare(app, terminal_size=SMALL, run_before=lambda pilot: stage(pilot, keys))
