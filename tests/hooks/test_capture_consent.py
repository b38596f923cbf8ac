"""Capture stays within what the person allowed."""

import os
import sys
import time

import pytest

from memtui.core.capture.ingest import ingest
from memtui.core.config.keys import KEYS
from memtui.core.store.pauses import Pause, pause, unpause
from memtui.core.store.sessions import list_sessions
from memtui.core.store.view import EVERYTHING
from memtui.hooks import spool
from memtui.hooks.spool import take_lock
from support import SHOP, Transcript, events, line, memtui, repository, statuses


@pytest.fixture
def history(home):
    (folder := home / ".claude" / "projects" / "all").mkdir(parents=True)
    return folder


def test_an_install_for_one_project_catches_up_on_that_project_alone(
    store, hooks, history, tmp_path
):
    app = repository(tmp_path / "app")
    memtui("install", "claude", "--project", app)
    Transcript(history, cwd=app).prompt("missed")
    Transcript(history, cwd="/home/dev/client").prompt("a client's")
    hooks.fire("start", Transcript(history, cwd=app))
    hooks.wait_for_worker()
    assert events(store) == [("prompt", "missed")]
    memtui("ingest")
    assert len(events(store)) == 2


def test_each_sessions_variables_govern_that_session_alone(store, hooks, logs):
    def scripted(cwd, text):
        return Transcript(logs, cwd=cwd, entrypoint="sdk-cli").prompt(text)

    own = {"MEMTUI_TRUST_SCRIPTED": "true", "MEMTUI_EXCLUDE": "/home/dev/blog"}
    hooks.fire("stop", scripted(SHOP, "We use Go."), env=own)
    hooks.fire("stop", scripted("/home/dev/blog", "We use Hugo."))
    hooks.fire("stop", scripted("/home/dev/x", "We use C."), env={"MEMTUI_EXCLUDE": "/home/dev/x"})
    hooks.wait_for_worker()
    assert statuses(store) == {"We use Go": "current", "We use Hugo": "proposed"}
    assert set(spool.SETTINGS) == {f"MEMTUI_{key.upper()}" for key in KEYS}


def test_a_fork_does_not_bring_out_what_was_said_during_a_pause(store, hooks, logs):
    paused = Transcript(logs).prompt("We use Cassandra.")
    hooks.fire("stop", paused, env={"MEMTUI_SYNC": "false"})
    hooks.wait_for_worker()
    ingest(store, [paused.fork().prompt("carry on").path])
    assert events(store) == [("prompt", "carry on")]


def test_a_pause_reaches_subfolders_and_the_title_made_during_it(store, shop, logs):
    pause(store, Pause(project_id=shop))
    log = Transcript(logs, days_ago=0)
    log.at = time.time() - 1
    log.prompt("layoffs", cwd=f"{SHOP}/notes")
    time.sleep(0.01)
    unpause(store, Pause(project_id=shop))
    log.prompt("lunch").write(line({"type": "ai-title", "aiTitle": "Layoffs", "sessionId": log.id}))
    ingest(store, [logs])
    assert [session.title for session in list_sessions(store, EVERYTHING)] == ["lunch"]


def test_an_agent_cannot_end_a_pause():
    memtui("pause")
    assert "Only the person" in memtui("unpause", env={"CLAUDECODE": "1"}, code=1).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
def test_the_worker_starts_on_a_python_that_cannot_spawn_a_session(store, hooks, logs, monkeypatch):
    def unavailable(*_, **__):
        raise NotImplementedError

    lock = take_lock(hooks.data)
    hooks.fire("stop", Transcript(logs).prompt("hello"))
    os.close(lock)
    monkeypatch.setattr(os, "posix_spawn", unavailable)
    spool.wake(hooks.data, hooks.data)
    hooks.wait_for_worker()
    assert events(store) == [("prompt", "hello")] and not spool.entries(hooks.data)
