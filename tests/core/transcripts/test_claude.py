"""What Claude Code really wrote for a scripted conversation, and its less obvious records."""

import json

import pytest

from memtui.core.capture.ingest import ingest
from memtui.core.store.sessions import find_session, list_events, list_sessions, list_subagents
from memtui.core.store.view import EVERYTHING
from memtui.core.transcripts.base import Position, Said, ToolCall, ToolResult
from memtui.core.transcripts.claude import ClaudeReader
from support import SAMPLES, Transcript, events, facts, line

SAMPLE = SAMPLES / "claude-code"
EXPECTED = json.loads((SAMPLE / "expected.json").read_text())
RULE = "We use PostgreSQL for orders."


@pytest.mark.parametrize("order", [1, -1])
def test_the_sample_is_stored_as_expected_in_either_order(store, order):
    for expected in EXPECTED["sessions"][::order]:
        ingest(store, [SAMPLE / expected["file"]])
    for expected in EXPECTED["sessions"]:
        session, asked = find_session(store, expected["session_id"]), "prompt"
        if expected["kind"] == "subagent":
            (session,), asked = list_subagents(store, session.id), "task"
        stored = list_events(store, session.id)
        assert [e.text for e in stored if e.kind == asked] == expected["user_prompts"]
        assert [e.text for e in stored if e.kind == "reply"] == expected["assistant_replies"]
        assert session.project_path == EXPECTED["cwd"]
        for unwanted in EXPECTED["never_in_prompts_or_replies"]:
            assert not any(unwanted in event.text for event in stored)
    assert ingest(store, [SAMPLE]).events == 0


@pytest.mark.parametrize("expected", EXPECTED["sessions"][:2], ids=lambda s: s["kind"])
def test_the_samples_tool_calls_and_summaries_are_read(expected):
    records = ClaudeReader().read(SAMPLE / expected["file"], Position())
    parts = [part for record in records for part in record.parts]
    failed = {part.call_id: part.failed for part in parts if isinstance(part, ToolResult)}
    assert expected["tool_calls"] == [
        {"name": part.name, "input": part.input, "failed": failed[part.call_id]}
        for part in parts
        if isinstance(part, ToolCall)
    ]
    summaries = [part for part in parts if isinstance(part, Said) and part.kind == "summary"]
    assert len(summaries) == expected["compaction_summaries"]


@pytest.mark.parametrize("also_a_user_record", [False, True])
def test_a_queued_prompt_is_the_persons_once(store, logs, also_a_user_record):
    log = Transcript(logs).prompt("build it").call("Bash", command="make")
    log.add("queue-operation", operation="enqueue", content=RULE).result("")
    log.add("attachment", attachment={"type": "queued_command", "prompt": RULE})
    ingest(store, [logs])
    if also_a_user_record:
        log.prompt(RULE)
    ingest(store, [logs])
    assert events(store).count(("prompt", RULE)) == 1
    assert facts(store)[0].times_said == 1


def test_a_queued_notification_is_not_a_prompt(store, logs):
    queued = {"type": "queued_command", "prompt": RULE, "commandMode": "task-notification"}
    Transcript(logs).prompt("go").add("attachment", attachment=queued)
    ingest(store, [logs])
    assert events(store) == [("prompt", "go")]


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        (RULE, {"isCompactSummary": True}),
        (f"This session is being continued from a previous conversation. {RULE}", {}),
        (RULE, {"isMeta": True}),
        (RULE, {"isSidechain": True, "agentId": "a1"}),
        (RULE, {"origin": {"kind": "task-notification"}}),
        (f"<local-command-stdout>{RULE}</local-command-stdout>", {}),
        (f"<system-reminder>{RULE}</system-reminder>", {}),
        (f"<ide_selection>{RULE}</ide_selection>", {}),
        (f'<memtui-context project="shop">\n{RULE}\n</memtui-context>', {}),
        (f"<bash-stdout>{RULE}</bash-stdout>", {}),
    ],
)
def test_others_words_in_the_user_role_are_no_prompt_and_no_fact(store, logs, content, fields):
    Transcript(logs).prompt("go").prompt(content, **fields)
    ingest(store, [logs])
    assert store.db.execute("SELECT count(*) FROM events WHERE kind = 'prompt'").fetchone()[0] == 1
    assert facts(store) == []


def test_a_scripted_run_only_proposes(store, said):
    said(RULE, entrypoint="sdk-cli")
    assert [fact.status for fact in facts(store)] == ["proposed"]


def test_slash_commands_shell_escapes_and_interruptions(store, logs):
    log = Transcript(logs).prompt("<command-name>/clear</command-name>")
    log.prompt("<command-name>/review</command-name><command-args>12</command-args>")
    log.prompt("<bash-input>pytest</bash-input>").prompt("<bash-stdout>2 passed</bash-stdout>")
    log.prompt([{"type": "text", "text": "[Request interrupted by user]"}])
    log.prompt("first\\\nsecond: make \\\n  all")
    ingest(store, [logs])
    assert events(store) == [
        ("notice", "/review 12"),
        ("command", "pytest"),
        ("test", "2 passed"),
        ("notice", "Interrupted"),
        ("prompt", "first\nsecond: make \\\n  all"),
    ]


def test_answers_and_refusals_are_kept_as_the_persons(store, logs):
    refusal = "The user doesn't want to proceed with this tool use."
    log = Transcript(logs).call("AskUserQuestion")
    log.result("...", toolUseResult={"answers": {"Which format?": "tar"}})
    log.call("Edit", file_path="a.py").result(refusal, failed=True)
    log.call("Edit", file_path="a.py").result(f"{refusal} the user said:\nnot that", failed=True)
    ingest(store, [logs])
    assert events(store) == [
        ("answer", "Which format? → tar"),
        ("notice", "Declined Edit"),
        ("answer", "not that"),
    ]


def test_a_title_from_the_person_beats_the_agents_which_beats_the_first_prompt(store, logs):
    def title():
        ingest(store, [logs])
        return list_sessions(store, EVERYTHING)[0].title

    log = Transcript(logs).prompt("OK, can you please fix\nthe cart")
    assert title() == "Fix the cart"
    log.write(line({"type": "ai-title", "aiTitle": "Cart fix", "sessionId": log.id}))
    assert title() == "Cart fix"
    log.write(line({"type": "custom-title", "customTitle": "Mine", "sessionId": log.id}))
    log.write(line({"type": "ai-title", "aiTitle": "Later", "sessionId": log.id}))
    assert title() == "Mine"


def test_sub_agents_inside_the_main_file_are_told_apart(store, logs):
    log = Transcript(logs).prompt("look")
    log.prompt("task one", isSidechain=True, parentUuid=None)
    log.prompt("task two", isSidechain=True, parentUuid=None)
    log.reply("answer one", isSidechain=True, parentUuid=log.records[1]["uuid"])
    ingest(store, [logs])
    children = list_subagents(store, find_session(store, log.id).id)
    assert [[e.text for e in list_events(store, child.id)] for child in children] == [
        ["task one", "answer one"],
        ["task two"],
    ]


def test_warm_ups_and_sessions_with_nothing_in_them_are_not_listed(store, logs):
    Transcript(logs, isSidechain=True, agentId="a").prompt("Warmup").reply("Hello!")
    hello = {"content": [{"type": "text", "text": "Ready!"}], "stop_reason": "end_turn"}
    Transcript(logs, isSidechain=True, agentId="b").add("assistant", message=hello)
    Transcript(logs).prompt("<command-name>/exit</command-name>")
    assert ingest(store, [logs]).files == 3
    assert list_sessions(store, EVERYTHING) == []
