"""Having the person's own model read past history, from the app."""

import asyncio
import sys

import pytest

from driving import NOW, app_on, running
from hooking import wait_until
from memtui.core.config.load import load_config
from memtui.core.llm.estimate import Cost
from memtui.core.locking import try_lock
from memtui.core.store.projects import find_project
from memtui.core.store.view import View
from own_model import Server, answer, configure, finding, pose_as
from scenes import SMALL, stage
from support import SHOP, Transcript, facts, memory_on

CENTS = "Prices are kept as integer cents"


@pytest.fixture(autouse=True)
def agents(tmp_path, monkeypatch):
    for name in ("claude", "copilot"):
        pose_as(name, tmp_path, monkeypatch, f"print({answer(finding(CENTS))!r})")


@pytest.fixture
def two(said):
    said(f"{CENTS}.", days_ago=10)
    said("Please look at the feed.", cwd="/home/dev/blog", days_ago=20)


@pytest.fixture
def server(store, two):
    """It answers one call, and then keeps thinking."""
    with Server() as started:
        configure(store, started.url, enabled=False)
        started.says(finding(CENTS))
        started.on_request = lambda _: len(started.requests) == 2 and started.may_answer.clear()
        yield started


def words(app):
    return " ".join(app.screen.replace("│", "").split())


async def until(condition):
    await asyncio.to_thread(wait_until, condition)


async def start_and_reach_the_second_call(app, server):
    await app.press("L")
    await app.send("y")
    await app.see("Reading 1 of 2")
    await until(lambda: not server.may_answer.is_set())


@pytest.mark.parametrize("future_too", [False, True])
async def test_the_first_run_offers_it_and_turns_nothing_on_unasked(store, home, future_too):
    (history := home / ".claude" / "projects" / "shop").mkdir(parents=True)
    Transcript(history).prompt(f"{CENTS}.")
    async with running(store, size=SMALL) as app:
        await app.send("enter")
        await app.see("Connect your agents")
        await app.press("escape", "enter")
        assert "Recommended." in app.screen and "1 in shop: all from Claude Code" in app.screen
        assert "Anthropic" in app.screen and "About 1 call and" in app.screen
        await app.press("a")
        assert "GitHub, on your plan or key. It gets your Claude Code sessions." in words(app)
        assert memory_on(store).model.unfinished_history() is None
        await app.press(*"f" * future_too, "y")
        assert "Read 1 session in 1 call" in app.toast
    assert [fact.text for fact in facts(store)] == [CENTS]
    assert load_config(store.home).model.is_on == store.home.config_file.exists() == future_too


async def test_one_key_stops_it_in_mid_call_and_it_goes_on_when_asked(store, server):
    async with running(store, size=SMALL) as app:
        await start_and_reach_the_second_call(app, server)
        await app.send("3")
        await app.see(CENTS)
        await app.press("L")
        assert "Nothing is lost" in app.toast and "with 1 session to go" in app.screen
        server.may_answer.set()
        await app.press("L")
        assert "y go on with 1 session" in app.screen and len(server.requests) == 2
        await app.press("y")
        assert "Read 1 session" in app.toast and "to go" not in app.screen
        await app.press("L")
        assert "No session is left" in app.screen
        await app.press("u")
        assert "Undone" in app.screen and "y read 2 sessions" in app.screen


async def test_after_quitting_it_is_offered_until_it_is_declined(store, server):
    model = memory_on(store).model
    async with running(store, size=SMALL) as app:
        await start_and_reach_the_second_call(app, server)
    await until(lambda: not model.is_reading_history())
    async with running(store, size=SMALL) as app:
        assert "stopped, with 1 session to go" in app.screen
        await app.press("L", "escape")
        assert "to go" not in app.screen and model.unfinished_history() is None
    assert len(server.requests) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="there, the call runs to its end")
async def test_stopping_ends_the_agent_that_was_called(store, two, tmp_path, monkeypatch):
    lock, began = str(tmp_path / "held"), tmp_path / "began"
    code = f"""import fcntl
fcntl.flock(held := open({lock!r}, "w"), fcntl.LOCK_EX)
open({str(began)!r}, "w").close()
time.sleep(100)"""
    pose_as("claude", tmp_path, monkeypatch, code)
    async with running(store) as app:
        await app.press("L")
        await app.send("y")
        await until(began.exists)
        await app.press("L")
    await until(lambda: try_lock(lock) is not None)
    assert not store.home.model_calls.exists()


async def test_a_fault_is_shown_until_it_is_dealt_with(store, server):
    server.status = 429
    async with running(store, size=SMALL) as app:
        await app.press("L", "y")
        assert "limit is reached" in app.toast and "failed, with 2 sessions" in app.screen
        await app.press("L")
        assert "limit is reached" in words(app)


async def test_it_begins_with_this_project_and_takes_a_url_or_a_models_name(store, two):
    with Server() as server:
        async with running(store, View(find_project(store, "/home/dev/blog").id)) as app:
            await app.press("O", "L")
            assert "1 in blog" in app.screen
            await app.press("w", "m", *"a b", "enter")
            assert "a model's name, such as haiku" in words(app)
            await app.press("ctrl+u", *"haiku", "enter")
            assert "Claude Code (haiku)" in app.screen and "blog (1), shop (1)" in app.screen
            await app.press("l")
            await app.type(f"{server.url} m")
            await app.press("enter")
            assert "on this machine" in app.screen and server.requests == []
            await app.press("y")
        assert len(server.requests) == 2 and not store.home.config_file.exists()


async def test_with_no_agent_to_call_it_names_the_skill(store, two, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    async with running(store) as app:
        await app.press("L", "y")
        assert "memtui-read-history skill" in words(app)


async def test_the_demo_calls_no_model(store, two):
    async with running(store, is_demo=True) as app:
        await app.press("L")
        assert "never calls a model" in app.toast


def test_dialog(snap_compare, store, said, monkeypatch):
    monkeypatch.setattr("memtui.core.clock.now", lambda: NOW)
    # The real figure would change the picture whenever the request is reworded.
    monkeypatch.setattr("memtui.core.llm.history.cost_of", lambda *_: Cost(2, 1234))
    for cwd, days in ((SHOP, 1), (SHOP, 2), ("/home/dev/blog", 3)):
        said("Please look into the checkout total.", cwd=cwd, days_ago=days)
    store.execute("UPDATE sessions SET host = 'codex' WHERE id = 1")
    app = app_on(store)
    assert snap_compare(app, terminal_size=SMALL, run_before=lambda pilot: stage(pilot, ["L"]))
