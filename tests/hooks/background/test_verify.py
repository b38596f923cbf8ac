"""The worker checks memory against the checkout, and agents hear what it found."""

import os

import pytest
from checkouts import Checkout, source
from mcp import Client

from hooking import payload, wait_until
from memtui.core.curate.remember import remember
from memtui.core.store.facts import get_fact
from memtui.core.store.pauses import Pause, pause
from memtui.hooks import spool, worker
from memtui.hooks.health import capture_health
from memtui.hooks.mcp.calls import Setup
from memtui.hooks.mcp.server import build_server
from memtui.hooks.spool import take_lock
from support import Transcript

QUERIES = "Queries live in src/db.py"
MARKED = f"{QUERIES} (may be stale: the repository no longer has src/db.py)"


@pytest.fixture
def repo(store, tmp_path, monkeypatch):
    monkeypatch.setattr(worker, "SETTLE_SECONDS", 0)
    return Checkout(store, tmp_path / "shop", {"src/db.py": source("db"), "README.md": "Shop"})


def spool_turn(repo, logs, prompt="Carry on."):
    log = Transcript(logs, cwd=str(repo.root)).prompt(prompt)
    spool.add(str(repo.store.home.data), "claude", "stop", payload(log))


def prompts(store):
    return [text for (text,) in store.tuples("SELECT text FROM events ORDER BY id")]


def test_the_next_session_is_told_what_a_turn_deleted(repo, store, logs, hooks):
    repo.learn(QUERIES)
    repo.remove("src/db.py")
    spool_turn(repo, logs)
    worker.Worker(store.home).run()
    asked = {"prompt": "Where do the queries live? In src/db.py?", "session_id": "two"}
    lock = take_lock(hooks.data)  # so that the hooks start no worker to wait for
    assert MARKED in hooks.told("start", cwd=str(repo.root), session_id="one")
    assert MARKED in hooks.told("prompt", cwd=str(repo.root), **asked)
    os.close(lock)


@pytest.mark.parametrize("how", ["paused", "off"])
def test_a_project_that_is_not_captured_is_not_looked_at(repo, store, logs, how):
    fact = repo.learn(QUERIES)
    repo.remove("src/db.py")
    if how == "paused":
        pause(store, Pause(repo.project.id))
    else:
        store.home.config_file.write_text("sync = false")
    spool_turn(repo, logs)
    worker.Worker(store.home).run()
    assert not get_fact(store, fact.id).missing
    assert capture_health(store.home).last_fault is None


def test_a_slow_check_that_fails_neither_delays_nor_loses_a_capture(repo, store, logs, monkeypatch):
    def slow_and_faulty(own, project, routine):
        if "second" not in prompts(own):
            spool_turn(repo, logs, "second")
            wait_until(lambda: "second" in prompts(own))
        raise ValueError("odd")

    monkeypatch.setattr("memtui.core.verify.project.verify", slow_and_faulty)
    spool_turn(repo, logs, "first")
    worker.Worker(store.home).run()
    assert prompts(store) == ["first", "second"]
    assert capture_health(store.home).last_fault.message.endswith("ValueError: odd")


async def test_an_agent_asks_about_a_file_and_gets_no_proposal(repo, store):
    fact = remember(store, QUERIES, repo.project.id)
    proposal = remember(store, "Never edit src/db.py", repo.project.id, actor="claude")
    assert proposal.status == "proposed"
    async with Client(build_server(Setup(store.home, str(repo.root), False, False))) as client:

        async def ask(name):
            return (await client.call_tool("memory_code", {"name": name})).content[0].text

        assert await ask(str(repo.root / "src/db.py")) == f"[m{fact.id}] {QUERIES}"
        repo.remove("src/db.py")
        assert await ask("db.py") == f"[m{fact.id}] {MARKED}"
        assert await ask("cart.py") == "No fact is about cart.py."
        assert (await ask("/")).startswith("Name a file")
