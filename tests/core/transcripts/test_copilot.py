"""What Copilot CLI really wrote, and its less obvious records."""

import uuid
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from recordings import RULE, Recording, append, check_damage_stops_nothing, fuzzed, read_records

from memtui.core.capture.ingest import ingest
from memtui.core.store.sessions import find_session
from support import SHOP, events, facts

COPILOT = Recording("copilot-cli")


class Log:
    def __init__(self, home):
        self.path, self.at = home / "session-state" / "s1" / "events.jsonl", 1_790_000_000
        self.add("session.start", sessionId="s1", context={"cwd": SHOP, "branch": "main"})

    def add(self, type, **data):
        self.at += 1
        time = datetime.fromtimestamp(self.at, UTC).isoformat()
        append(self.path, {"type": type, "data": data, "id": str(uuid.uuid4()), "timestamp": time})
        return self

    def prompt(self, text, **data):
        return self.add("user.message", content=text, **data)

    def tool(self, name, arguments, **outcome):
        self.add("tool.execution_start", toolCallId="c", toolName=name, arguments=arguments)
        return self.add("tool.execution_complete", toolCallId="c", **outcome)


@pytest.mark.parametrize("order", [1, -1])
def test_the_sample_is_stored_as_expected_in_either_order(store, order):
    for path in COPILOT.files[::order]:
        ingest(store, [path])
    COPILOT.check_store(store)
    COPILOT.check_hooks_name_its_sessions(store)
    assert find_session(store, "9ef51396").title == "What if we used Redis instead?"
    report = ingest(store, [COPILOT.folder / "session-state"])
    assert (report.events, report.unknown_files) == (0, 0)


@pytest.mark.parametrize("expected", COPILOT.sessions, ids=lambda s: s["session_id"][:8])
def test_the_samples_tool_calls_and_summaries_are_read(expected):
    COPILOT.check_parts(expected)


def test_any_split_gives_the_same_store(store, logs):
    COPILOT.check_any_split(store, logs)


@pytest.mark.parametrize(
    "data", [{"source": "skill-db"}, {"isAutopilotContinuation": True}, {"parentToolCallId": "c"}]
)
def test_others_words_in_the_user_role_are_no_prompt_and_no_fact(store, logs, data):
    Log(logs).prompt("go").prompt(RULE, **data)
    ingest(store, [logs])
    assert (events(store), facts(store)) == ([("prompt", "go")], [])


def test_silent_failures_patches_and_refusals(store, logs):
    patch = "*** Begin Patch\n*** Add File: a.py\n+x\n*** Update File: b.py\n*** End Patch"
    log = Log(logs).tool(
        "bash", {"command": "false"}, result={"content": "\n<exited with exit code 1>"}
    )
    log.tool("apply_patch", patch, success=True)
    log.tool("edit", {"path": "c.py"}, success=False, error={"code": "rejected"}).add("abort")
    ingest(store, [logs])
    assert events(store) == [
        ("command", "false"),
        ("error", "Failed"),
        ("edit", "a.py"),
        ("edit", "b.py"),
        ("notice", "Declined edit"),
        ("notice", "Interrupted"),
    ]


def test_a_failure_names_its_command_when_several_ran_at_once(store, logs):
    log = Log(logs)
    for command in ("make", "true"):
        arguments = {"command": command}
        log.add("tool.execution_start", toolCallId=command, toolName="bash", arguments=arguments)
    log.add("tool.execution_complete", toolCallId="make", shellExecution={"exitCode": 2})
    ingest(store, [logs])
    assert events(store)[-1] == ("error", "make: Failed")


@pytest.mark.parametrize("name", ["Cart: it's fixed", "'Cart: it''s fixed'", '"Cart: it\'s fixed"'])
def test_the_title_comes_from_the_workspace_file(store, logs, name):
    Log(logs).prompt("go").path.with_name("workspace.yaml").write_text(f"id: s1\nname: {name}\n")
    ingest(store, [logs])
    session = find_session(store, "s1")
    assert (session.title, session.branch) == ("Cart: it's fixed", "main")


def test_a_rewind_takes_back_what_was_cut_out_of_the_file(store, logs):
    log = Log(logs).prompt(RULE)
    kept = log.path.read_bytes()
    log.prompt("We use Redis for the cache.")
    ingest(store, [logs])
    assert len(facts(store)) == 2
    log.path.write_bytes(kept)
    log.add("session.info", infoType="rewind")
    ingest(store, [logs])
    assert ["PostgreSQL" in fact.text for fact in facts(store)] == [True]


@fuzzed
@given(st.data())
def test_records_of_any_shape_never_stop_the_rest(store, logs, data):
    def last(text):
        return [{"type": "assistant.message", "data": {"content": text}}]

    records = [r for r in read_records(COPILOT.files[0]) if not r["type"].startswith("hook")]
    check_damage_stops_nothing(store, logs, data, records, last)
