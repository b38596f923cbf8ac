"""Reaching the model: the command, the background, and calls that go wrong."""

import json
import os
import socket

import pytest

from hooking import wait_until
from memtui.core.capture.ingest import ingest
from memtui.core.locking import try_lock
from memtui.core.store.model_calls import usage
from memtui.core.store.sessions import list_sessions
from memtui.core.store.view import EVERYTHING
from memtui.hooks.background.jobs import Job
from memtui.hooks.background.model.worker import take_model_lock
from memtui.hooks.launcher import hook_command
from memtui.hooks.payload import Call
from own_model import Server, answer, configure, finding, pose_as
from support import ROOT, Transcript, events, memtui, memtui_json

PROMPT = "Please look into the checkout total."


@pytest.fixture
def server():
    with Server() as started:
        yield started


def is_free(lock):
    if lock is not None:
        os.close(lock)
    return lock is not None


def wait_for_model(store, hooks):
    hooks.wait_for_worker()
    wait_until(lambda: is_free(take_model_lock(store.home)))
    hooks.wait_for_worker()


def test_nothing_is_sent_until_it_is_turned_on_and_after_it_is_off(
    store, said, hooks, logs, server
):
    store.home.config_file.write_text("# mine\nmax_tokens = 500\n")
    said(PROMPT, days_ago=3)
    assert "No model is on" in memtui("model", "run", code=1).stderr
    told = memtui("model", "on", server.url, "--name", "m", "--daily-calls", 5).stdout
    assert "At most 5 calls a day" in told and "No stored session will be sent" in told
    assert memtui_json("model", "run")["calls"] == 0
    assert memtui_json("model", "on", "--since", "7d")["waiting"] == 1
    assert memtui_json("model", "off")["on"] is False
    hooks.fire("stop", Transcript(logs).prompt(PROMPT), hook_event_name="SessionEnd")
    wait_for_model(store, hooks)
    assert server.requests == []
    assert store.home.config_file.read_text().startswith("# mine\nmax_tokens = 500\n")


def test_a_run_reports_and_shows_in_status(store, said, server):
    said("Prices are kept as integer cents.")
    configure(store, server.url.removesuffix("/v1"))
    server.says(finding("Prices are kept as integer cents in the ledger", "integer cents"))
    keys = {"MEMTUI_MODEL_KEY": "made-up", "OPENAI_API_KEY": "another"}
    assert "1 call, about" in memtui("model", "run", env=keys).stdout
    (request,) = server.requests
    assert (request["path"], request["model"]) == ("/v1/chat/completions", "mock")
    assert request["headers"]["Authorization"] == "Bearer made-up"
    assert "1 of 20" in memtui("status").stdout
    assert memtui_json("status")["model"]["calls_today"] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["on", "codex"], "tools can't all be switched off"),
        (["on", "gemini"], "not on the PATH"),
        (["on", "http://localhost:1/v1"], "needs a model's name"),
        (["on", "http://me:hunter2@localhost/v1", "--name", "m"], "no key, query or password"),
        (["on", "file:///tmp/x", "--name", "m"], "http(s) URL"),
        (["on", "claude", "--name=--tools"], "a model's name"),
        (["off", "claude"], "goes with"),
        (["undo"], "nothing"),
    ],
)
def test_what_cannot_work_is_refused(store, tmp_path, monkeypatch, arguments, cause):
    pose_as("claude", tmp_path, monkeypatch)
    refusal = memtui("model", *arguments, code=1).stderr
    assert cause in refusal and "hunter2" not in refusal
    assert not store.home.config_file.exists()


def test_neither_an_agent_nor_a_repository_can_turn_it_on(store, home, server):
    command = ("model", "on", server.url, "--name", "m")
    assert "Only the person" in memtui(*command, env={"CLAUDECODE": "1"}, code=1).stderr
    (home / ".memtui.toml").write_text(f'[model]\nvia = "{server.url}"\nname = "m"\n')
    assert memtui_json("model", env={"MEMTUI_MODEL": server.url})["on"] is False


def test_a_slow_model_holds_up_neither_capture_nor_the_store(store, hooks, logs, server):
    configure(store, server.url)
    log = Transcript(logs, days_ago=0).prompt(PROMPT)
    hooks.fire("stop", log, hook_event_name="Stop")
    wait_for_model(store, hooks)
    assert server.requests == []  # it doesn't call at every turn
    server.may_answer.clear()
    hooks.fire("stop", log, hook_event_name="SessionEnd")
    wait_until(lambda: server.requests)
    hooks.fire("stop", Transcript(logs, days_ago=0).prompt("meanwhile"))
    hooks.wait_for_worker()
    assert ("prompt", "meanwhile") in events(store)
    memtui("remember", "We use Go.")
    memtui("forget", "--matching", "meanwhile", "--yes")
    assert "at work in the background" in memtui("model", "run", code=1).stderr
    server.may_answer.set()
    wait_for_model(store, hooks)
    assert len(server.requests) == 1 and memtui_json("show", log.id)["summary"]["by_model"]


def test_our_own_call_is_never_captured_though_it_fires_our_hooks(
    store, hooks, logs, home, tmp_path, monkeypatch
):
    (history := home / ".claude" / "projects" / "own").mkdir(parents=True)
    commands = [hook_command(store.home, "claude", event) for event in ("start", "prompt", "stop")]
    agent = f"""
sys.path.append({str(ROOT / "tests" / "helpers")!r})
from hooking import payload
from support import Transcript
log = Transcript({str(history)!r}, cwd=os.getcwd()).prompt(sys.stdin.read()).reply("We use Go.")
cleared = {{name: os.environ[name] for name in ["SYSTEMROOT"] if name in os.environ}}
for command in {commands!r}:
    given = payload(log, hook_event_name="SessionEnd")
    subprocess.run(command, input=given, env=cleared, capture_output=True, check=True)
print({answer()!r})
"""
    pose_as("claude", tmp_path, monkeypatch, agent)
    configure(store, "claude")
    log = Transcript(logs).prompt(PROMPT)
    hooks.fire("stop", log)
    wait_for_model(store, hooks)
    ingest(store, [history])
    assert len([*history.iterdir()]) == 1 and usage(store).fault is None
    assert [session.native_id for session in list_sessions(store, EVERYTHING)] == [log.id]
    status = memtui_json("status")
    assert (status["model"]["calls_today"], status["paused"], status["pending"]) == (1, [], 0)
    assert not store.home.model_calls.exists()


def test_a_call_that_hangs_is_stopped_with_its_children(store, said, tmp_path, monkeypatch):
    lock, ready = tmp_path / "held", tmp_path / "ready"
    child = (
        f"import time; from memtui.core.locking import try_lock; try_lock({str(lock)!r});"
        f" open({str(ready)!r}, 'w'); time.sleep(300)"
    )
    pose_as("claude", tmp_path, monkeypatch, f"subprocess.run([sys.executable, '-c', {child!r}])")
    said(PROMPT)
    for seconds in (0.5, 2, 8, 30):  # until the child had the time to start
        configure(store, "claude", timeout_seconds=seconds)
        assert "was stopped after" in memtui("model", "run", code=1).stderr
        if ready.exists():
            break
    wait_until(lambda: is_free(try_lock(str(lock))))
    assert ready.exists() and memtui_json("model")["waiting"] == 1


@pytest.mark.parametrize("code", [0, 1])
def test_a_login_prompt_shows_and_the_work_waits(store, hooks, logs, tmp_path, monkeypatch, code):
    refusal = f"print('Not logged in. Please run /login'); sys.exit({code})"
    pose_as("claude", tmp_path, monkeypatch, refusal)
    configure(store, "claude")
    log = Transcript(logs).prompt(PROMPT)
    for _ in range(2):
        hooks.fire("start", log, source="resume")
        ingest(store, [log.path])
        wait_for_model(store, hooks)
    hooks.fire("start", log, source="resume")
    wait_for_model(store, hooks)
    state = memtui_json("model")
    assert (state["calls_today"], state["waiting"]) == (1, 1)
    assert "asks you to sign in" in memtui("status").stdout
    pose_as("claude", tmp_path, monkeypatch, f"print({answer()!r})")
    assert memtui_json("model", "run")["waiting"] == 0 and usage(store).fault is None


def test_the_agent_goes_where_it_was_turned_on_for(store, said, server, tmp_path, monkeypatch):
    seen = tmp_path / "seen"
    agent = f"json.dump(dict(os.environ), open({str(seen)!r}, 'w')); print({answer()!r})"
    pose_as("claude", tmp_path, monkeypatch, agent)
    said(PROMPT)
    memtui("model", "on", "--since", "7d", env={"ANTHROPIC_BASE_URL": server.url})
    session = {"ANTHROPIC_BASE_URL": f"{server.url}/a-client", "CLAUDE_CODE_USE_BEDROCK": "1"}
    memtui("model", "run", env={**session, "CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s"})
    variables = json.loads(seen.read_text())
    assert variables["ANTHROPIC_BASE_URL"] == server.url
    assert [name for name in variables if name.startswith("CLAUDE")] == []


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [(401, "MEMTUI_MODEL_KEY"), (302, "answered 302"), ("slow", "no answer"), ("down", "reach")],
)
def test_a_servers_fault_is_named_and_the_work_waits(store, said, server, trouble, cause):
    said(PROMPT)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        configure(store, server.url)
        if trouble == "slow":
            server.may_answer.clear()
            configure(store, server.url, timeout_seconds=0.2)
        elif trouble == "down":
            configure(store, f"http://127.0.0.1:{unanswered.getsockname()[1]}/v1")
        else:
            server.status = trouble
        assert cause in memtui("model", "run", code=1).stderr
    assert memtui_json("model")["waiting"] == 1 and len(server.requests) <= 1


@pytest.mark.parametrize(
    ("fields", "ends"),
    [
        ({"hook_event_name": "SessionEnd"}, True),
        ({"reason": "user_exit"}, True),
        ({"hook_event_name": "Stop"}, False),
    ],
)
def test_a_payload_that_is_rewritten_for_the_worker_still_tells_the_end(tmp_path, fields, ends):
    call = Call("claude", "stop", json.dumps({"session_id": "s", **fields}).encode())
    rewritten = Call("claude", "stop", call.for_worker())
    assert Job(tmp_path, 0, rewritten).closes_session is ends
