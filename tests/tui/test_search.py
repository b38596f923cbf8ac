from driving import running
from memtui.core.capture.ingest import ingest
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
