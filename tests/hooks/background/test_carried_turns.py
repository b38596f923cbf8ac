"""Capture from Cursor, ZCode, VS Code and any other tool, with payloads as their docs give them."""

import json

from memtui.core.curate.remember import remember
from memtui.core.store.pauses import Pause, pause
from memtui.core.store.sessions import list_sessions
from memtui.core.store.view import EVERYTHING
from memtui.hooks import spool
from memtui.hooks.background.jobs import load_job
from memtui.hooks.health import capture_health, set_aside_folder
from memtui.hooks.payload import Call
from support import API_KEY, SHOP, events, line, stored_bytes

CURSOR = {
    "conversation_id": "c1",
    "cursor_version": "3.20",
    "workspace_roots": [SHOP],
    "cwd": "",
    "transcript_path": "/nowhere/c1.jsonl",
}


def cursor(hooks, event, name, installed_for="cursor", **fields):
    payload = json.dumps({**CURSOR, "hook_event_name": name, **fields})
    return hooks.raw(event, f"\ufeff{payload}".encode(), installed_for)


def sessions(store):
    return [(s.host, s.native_id, s.project_path) for s in list_sessions(store, EVERYTHING)]


def test_cursor(store, shop, hooks):
    remember(store, "Invoices are rendered by WeasyPrint", shop)
    assert "WeasyPrint" in json.loads(cursor(hooks, "start", "sessionStart"))["additional_context"]
    assert cursor(hooks, "start", "sessionStart", installed_for="claude") == ""
    for installed_for in ("cursor", "cursor", "claude"):
        cursor(hooks, "prompt", "beforeSubmitPrompt", installed_for, prompt=f"café {API_KEY}")
    cursor(hooks, "stop", "afterShellExecution", command="make", output="built", cwd="/tmp")
    cursor(hooks, "stop", "afterFileEdit", file_path=f"{SHOP}/app.py", edits=[])
    cursor(hooks, "stop", "afterAgentResponse", text="Done.")
    cursor(hooks, "compact", "preCompact")
    again = json.loads(cursor(hooks, "prompt", "beforeSubmitPrompt", prompt="go on"))
    assert again["continue"] is True and "WeasyPrint" in again["additional_context"]
    hooks.wait_for_worker()
    assert events(store) == [
        *(("prompt", "café [redacted]"), ("command", "make"), ("edit", "app.py")),
        *(("reply", "Done."), ("prompt", "go on")),
    ]
    assert sessions(store) == [("cursor", "c1", SHOP)]
    assert API_KEY.encode() not in stored_bytes(store)


def test_cursors_folder_on_windows():
    payload = json.dumps({**CURSOR, "workspace_roots": ["/c:/shop"]}).encode()
    assert Call("cursor", "start", payload).folder == "c:/shop"


def test_zcode_and_a_tool_that_we_do_not_know(store, hooks, logs):
    def zcode(event, **fields):
        hooks.fire(event, host="zcode", transcript_path="/gone/by/now", **fields)

    zcode("prompt", prompt="Build it")
    zcode("prompt", prompt="a sub-agent's task", agent_id="a1")
    zcode("stop", tool_name="Read", tool_input={"file_path": "a"}, tool_response="never kept")
    zcode("stop", tool_name="Bash", tool_input={"command": "make"}, error="No rule")
    zcode("stop", last_assistant_message="It fails.")
    hooks.fire("prompt", host="zcode", session_id="off", prompt="no", env={"MEMTUI_SYNC": "false"})
    pause(store, Pause(session="paused"))
    hooks.fire("prompt", host="zcode", session_id="paused", prompt="no")
    turns = [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "ho"}, 7]
    hooks.fire("stop", host="my-tool", session_id="t1", turns=turns)
    hooks.fire("", host="person", session_id="t2", hook_event_name="prompt", prompt="hey")
    (log := logs / "log").write_bytes(line({"role": "user", "content": "from a file"}))
    hooks.fire("stop", host="my-tool", session_id="t3", transcript_path=str(log))
    hooks.wait_for_worker()
    assert events(store, "session-1") == [
        *(("prompt", "Build it"), ("command", "make")),
        *(("error", "No rule"), ("reply", "It fails.")),
    ]
    assert events(store, "t1") == [("prompt", "hi"), ("reply", "ho")]
    assert events(store, "t3") == [("prompt", "from a file")]
    assert {host for host, *_ in sessions(store)} == {"zcode", "my-tool", "person-agent"}
    assert len(sessions(store)) == 4


def test_a_turn_that_must_wait_is_kept_redacted_until_something_is_forgotten(store):
    payload = {**CURSOR, "hook_event_name": "afterAgentResponse", "text": f"Use {API_KEY}"}
    spool.add(data := str(store.home.data), "cursor", "stop", json.dumps(payload).encode())
    (name,) = spool.entries(data)
    load_job(store.home, name).strip()
    assert load_job(store.home, name).call.turns[0]["content"] == "Use [redacted]"
    load_job(store.home, name).strip(keep_turns=False)
    assert load_job(store.home, name).call.turns == []


def test_vscode(store, hooks, logs, tmp_path):
    (project := tmp_path / "my shop").mkdir()
    (logs / "workspace.json").write_text(json.dumps({"folder": project.as_uri()}))
    (log := logs / "GitHub.copilot-chat/transcripts/v1.jsonl").parent.mkdir(parents=True)
    run = {"toolCallId": "1", "toolName": "run_in_terminal", "arguments": {"command": "make"}}
    edit = {"toolCallId": "2", "toolName": "create_file", "arguments": {"filePath": "a.py"}}
    records = [
        ("session.start", {"sessionId": "v1", "vscodeVersion": "1.123.1"}),
        ("user.message", {"content": "Build it"}),
        *(("tool.execution_start", run), ("tool.execution_start", edit)),
        ("tool.execution_complete", {"toolCallId": "2", "success": True}),
        ("assistant.message", {"content": "Done."}),
    ]
    log.write_bytes(b"".join(line({"type": kind, "data": data}) for kind, data in records))
    remember(store, "Always answer in Frisian", None, everywhere=True)
    about = {"session_id": "v1", "cwd": None, "transcript_path": str(log)}
    told = [hooks.told("start", host=host, **about) for host in ("claude", "copilot", "vscode")]
    assert ["Frisian" in text for text in told] == [False, False, True]
    hooks.fire("stop", host="vscode", **about)
    hooks.wait_for_worker()
    assert [kind for kind, _ in events(store)] == ["prompt", "command", "edit", "reply"]
    assert sessions(store) == [("vscode", "v1", str(project))]


def test_a_turn_that_is_set_aside_is_kept_whole_and_redacted(store):
    said = f"Use {API_KEY} " + "and more " * 500
    payload = {**CURSOR, "hook_event_name": "afterAgentResponse", "text": said}
    spool.add(data := str(store.home.data), "cursor", "stop", json.dumps(payload).encode())
    load_job(store.home, *spool.entries(data)).set_aside(store.home, "It failed.")
    (note,) = set_aside_folder(store.home).iterdir()
    (turn,) = json.loads(json.loads(note.read_text())["payload"])["turns"]
    assert turn["content"] == said.replace(API_KEY, "[redacted]").strip()


def test_another_tools_transcript_that_is_gone_is_a_fault(store, hooks):
    hooks.fire("stop", host="my-tool", transcript_path="/gone/by/now")
    hooks.wait_for_worker()
    assert "wasn't there" in capture_health(store.home).last_fault.message


def test_a_sub_agents_plain_transcript_is_not_the_persons(store, hooks, logs):
    (log := logs / "log").write_bytes(line({"role": "user", "content": "Always use pnpm."}))
    hooks.fire("stop", host="my-tool", transcript_path=str(log), agent_id="a1")
    hooks.wait_for_worker()
    assert events(store) == [("task", "Always use pnpm.")]
