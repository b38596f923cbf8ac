"""What Codex really wrote, in both formats and after migration, and its less obvious records."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from recordings import (
    RULE,
    Recording,
    another_store,
    append,
    check_damage_stops_nothing,
    contents,
    fuzzed,
    read_records,
)
from transcripts import Rollout

from memtui.core.capture.ingest import ingest
from memtui.core.store.sessions import find_session, list_subagents
from support import SHOP, events, facts, statuses

CODEX = Recording("codex")
OLD = CODEX.files[-1]
MIGRATED = CODEX.folder / "migrated.jsonl"  # OLD, after `codex migrate-rollouts --apply`


@pytest.mark.parametrize("order", [1, -1])
def test_the_sample_is_stored_as_expected_in_either_order(store, order):
    for path in CODEX.files[::order]:
        ingest(store, [path])
    CODEX.check_store(store)
    CODEX.check_hooks_name_its_sessions(store)
    assert ingest(store, [CODEX.folder]).events == 0


@pytest.mark.parametrize("expected", CODEX.sessions, ids=lambda s: s["session_id"][:13])
def test_the_samples_tool_calls_and_summaries_are_read(expected):
    CODEX.check_parts(expected)


def test_any_split_gives_the_same_store(store, logs):
    CODEX.check_any_split(store, logs)


def test_a_migrated_file_reads_as_before_and_doubles_nothing(store, logs):
    for version in (OLD, MIGRATED):
        ingest(store, [shutil.copyfile(version, logs / "rollout.jsonl")])
    for version in (OLD, MIGRATED):
        with another_store(logs) as other:
            ingest(other, [version])
            assert contents(other) == contents(store)


def test_exec_is_scripted_and_the_interface_is_not(store):
    ingest(store, CODEX.files)
    for expected in (s for s in CODEX.sessions if s["kind"] != "subagent"):
        session = find_session(store, expected["session_id"])
        assert (session.scripted, session.branch) == ("interactive" not in expected["note"], "main")


def test_a_scripted_session_that_the_person_resumes_is_theirs_from_there(store, logs):
    log = Rollout(logs, source="exec").prompt("We use Redis for the cache.")
    log.event("task_started", turn_attribution={"turn_trigger": "user"}).prompt(RULE)
    ingest(store, [logs])
    assert sorted(statuses(store).values()) == ["current", "proposed"]


@pytest.mark.parametrize("turn_ids", [True, False])
def test_an_old_forks_copy_of_its_parent_is_left_out(store, logs, turn_ids):
    parent, copied, fork, own = (f"019e5615-000{n}-7000-8000-000000000000" for n in range(4))
    log = Rollout(logs, fork, forked_from_id=parent).add("session_meta", 0, id=parent)
    for turn, text, seconds in ((copied, RULE, 0), (own, "what if?", 0.1 if turn_ids else 9)):
        log.event("task_started", seconds=seconds, turn_id=turn if turn_ids else None)
        log.prompt(text, seconds=0)
    Rollout(logs, parent)
    ingest(store, [logs])
    assert events(store, fork) == events(store) == [("prompt", "what if?")]


def test_a_sub_agents_task_is_no_fact(store, logs):
    Rollout(logs).prompt("go")
    Rollout(logs, "t2", source={"subagent": {"thread_spawn": {"parent_thread_id": "t1"}}}).prompt(
        RULE
    )
    ingest(store, [logs])
    assert [child.subagent for child in list_subagents(store, find_session(store, "t1").id)] == [
        "t2"
    ]
    assert facts(store) == []


@pytest.mark.parametrize(
    "text",
    [
        f"<environment_context>{RULE}</environment_context>",
        f"<user_instructions>{RULE}</user_instructions>",
        f'<hook_prompt hook_run_id="1">{RULE}</hook_prompt>',
        f"# AGENTS.md instructions for /a\n\n{RULE}",
    ],
)
def test_injected_text_is_not_captured(store, logs, text):
    Rollout(logs).prompt(text).prompt(f"# Context:\n{RULE}\n## My request for Codex:\nfix it")
    ingest(store, [logs])
    assert events(store) == [("prompt", "fix it")]


def test_each_file_of_a_patch_gets_an_edit(store, logs):
    patch = "*** Begin Patch\n*** Add File: a.py\n+x\n*** Delete File: b.py\n*** End Patch"
    log = Rollout(logs).call("shell", {"command": ["apply_patch", patch]}, "Success.")
    log.item("FileChange", changes={f"{SHOP}/c.py": {}, "d.py": {"move_path": "e.py"}})
    log.call("apply_patch", {"input": patch}, "apply_patch verification failed: no such line")
    ingest(store, [logs])
    assert events(store) == [
        *(("edit", name) for name in ("a.py", "b.py", "c.py", "e.py")),
        ("error", "apply_patch: apply_patch verification failed: no such line"),
    ]


def test_failures_refusals_answers_and_titles(store, logs):
    failure = json.dumps({"output": "no rule", "metadata": {"exit_code": 2}})
    log = Rollout(logs).call("shell", {"command": ["bash", "-lc", "make all"]}, failure)
    log.item("CommandExecution", command=["rm", "a b"], status="declined")
    log.call("request_user_input", {}, json.dumps({"answers": {"format": {"answers": ["tar"]}}}))
    log.call("memory_store", {}, "store failed: locked", namespace="mcp__memtui")
    log.event("turn_aborted", reason="interrupted").event("error", message="Out of quota")
    log.event("thread_name_updated", thread_name="Build").add("compacted", message="")
    ingest(store, [logs])
    assert events(store) == [
        ("command", "make all"),
        ("error", "no rule"),
        ("command", "rm 'a b'"),
        ("notice", "Declined the command"),
        ("answer", "format → tar"),
        ("notice", "Interrupted"),
        ("error", "Out of quota"),
    ]
    assert tuple(store.db.execute("SELECT title, compacted_at FROM sessions").fetchone()) == (
        "Build",
        log.at,
    )


def test_turns_that_were_rolled_back_leave_no_fact(store, logs):
    log = Rollout(logs).prompt(RULE).prompt("We use Redis for the cache.").prompt("go on")
    log.event("thread_rolled_back", num_turns=2)
    ingest(store, [logs])
    assert ["PostgreSQL" in fact.text for fact in facts(store)] == [True]


def test_the_first_format_with_bare_items(store, logs):
    def message(role, text):
        return {"type": "message", "role": role, "content": [{"text": text}]}

    append(
        logs / "rollout.jsonl",
        {"id": "t0", "timestamp": "2025-08-20T10:00:00Z", "instructions": None},
        {"record_type": "state"},
        message("user", f"<environment_context><cwd>{SHOP}</cwd></environment_context>"),
        *[message("user", "again"), message("assistant", "OK")] * 2,
    )
    ingest(store, [logs])
    assert events(store, "t0") == [("prompt", "again"), ("reply", "OK")] * 2
    assert find_session(store, "t0").project_path == SHOP


@fuzzed
@given(st.sampled_from([OLD, CODEX.files[3], CODEX.files[4]]), st.data())
def test_records_of_any_shape_never_stop_the_rest(store, logs, path, data):
    def last(text):
        return [{"type": "event_msg", "payload": {"type": "agent_message", "message": text}}]

    check_damage_stops_nothing(store, logs, data, read_records(path), last)
