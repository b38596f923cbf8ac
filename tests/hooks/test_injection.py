"""What each agent is told through its hooks, and in which shape."""

import json
import time

import pytest

from memtui.core.capture.ingest import ingest
from memtui.core.curate.remember import remember
from memtui.core.store.tellings import sessions_reached
from support import SAMPLES, SHOP, Transcript, facts, git, memtui, memtui_json, repository

FACT = "Orders are stored in PostgreSQL"
ON_TOPIC = "add an index to the orders table"


def recorded(name):
    lines = (SAMPLES / name).read_text().splitlines()
    return [{**json.loads(line)["payload"], "cwd": SHOP} for line in lines]


@pytest.mark.parametrize(
    ("host", "name", "briefs", "shape"),
    [
        ("claude", "claude-code/hook-payloads.jsonl", {"SessionStart"}, "nested"),
        ("codex", "codex/hook-payloads-direct-tools.jsonl", {"SessionStart"}, "nested"),
        ("gemini", "gemini-cli/hook-payloads-interactive.jsonl", {"BeforeAgent"}, "nested"),
        ("copilot", "copilot-cli/hook-payloads-interactive.jsonl", {None}, "flat"),
    ],
)
def test_recorded_payloads_get_the_shape_that_the_agent_takes(
    store, shop, hooks, host, name, briefs, shape
):
    fact, briefed = remember(store, FACT, shop), set()
    for fields in recorded(name):
        if printed := hooks.raw("", json.dumps(fields).encode(), host):
            answer, event = json.loads(printed), fields.get("hook_event_name")
            if shape == "nested":
                (answer,) = answer.values()
                assert answer.pop("hookEventName") == event
            (text,) = answer.values()
            assert [*answer] == ["additionalContext"] and f"[m{fact.id}] {FACT}" in text
            briefed.add(event)
    hooks.wait_for_worker()
    assert briefed == briefs and memtui_json("status")["last_fault"] is None


def test_copilot_running_claude_codes_hook_is_answered_as_copilot(store, shop, hooks):
    remember(store, FACT, shop)
    (fields,) = recorded("copilot-cli/hook-payloads-from-claude-settings.jsonl")
    inside = {"COPILOT_CLI": "1"}
    assert [*json.loads(hooks.fire("start", env=inside, **fields))] == ["additionalContext"]
    assert [*json.loads(hooks.fire("start", env=inside))] == ["hookSpecificOutput"]


def test_opencode_gets_plain_text_in_utf8_whatever_the_console(store, shop):
    remember(store, "订单 are stored in PostgreSQL", shop)
    fields = json.dumps({"session_id": "s", "cwd": SHOP, "prompt": "订单"}, ensure_ascii=False)
    legacy = {"PYTHONIOENCODING": "cp1252"}
    printed = memtui("hook", "opencode", "prompt", input="\ufeff" + fields, env=legacy).stdout
    assert printed.startswith("<memtui-context>") and "订单" in printed


def test_a_fact_is_told_once_until_compaction(store, shop, hooks):
    hooks.fire("start")
    remember(store, FACT, shop)
    assert hooks.told("prompt", prompt="write a haiku about rain") == ""
    assert hooks.told("prompt", prompt=ON_TOPIC, agent_id="a1") == ""
    assert FACT in hooks.told("prompt", prompt=ON_TOPIC)
    assert hooks.told("prompt", prompt=ON_TOPIC) == ""
    assert FACT in hooks.told("prompt", prompt=ON_TOPIC, session_id="another")
    assert FACT in hooks.told("start", source="compact")
    assert hooks.told("prompt", prompt=ON_TOPIC) == ""


@pytest.mark.parametrize("host", ["gemini", "copilot"])
def test_with_no_start_hook_after_compaction_the_next_prompt_brings_the_brief(
    store, shop, hooks, host
):
    remember(store, FACT, shop)

    def greeted():
        return FACT in hooks.told("prompt", host=host, prompt="hello")

    assert (FACT in hooks.told("start", host=host)) == (host == "copilot")
    assert [greeted(), greeted()] == [host == "gemini", False]
    hooks.fire("compact", host=host, trigger="manual")
    assert [greeted(), greeted()] == [True, False]


def test_gemini_compressing_by_itself_is_noticed_in_its_transcript(store, shop, hooks, said):
    remember(store, FACT, shop)
    log = said("hello")
    hooks.fire("prompt", log, host="gemini", prompt="hello")
    hooks.fire("compact", log, host="gemini", trigger="auto")
    assert hooks.told("prompt", log, host="gemini", prompt="hello") == ""
    log.at = time.time() - 1
    ingest(store, [log.prompt("so far", isCompactSummary=True).path])
    assert FACT in hooks.told("prompt", log, host="gemini", prompt="hello")


def test_codex_is_not_briefed_twice_for_one_prompt(store, shop, hooks):
    remember(store, FACT, shop)
    told = [hooks.told("start", host="codex", source=source) for source in ("resume", "compact")]
    hooks.fire("prompt", host="codex", prompt="hello")
    told.append(hooks.told("start", host="codex", source="compact"))
    assert [FACT in text for text in told] == [True, False, True]


@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_a_resumed_session_is_briefed_again_only_with_news(store, shop, hooks, host):
    def turn(source):
        start = hooks.told("start", host=host, source=source)
        return FACT in start + hooks.told("prompt", host=host, prompt="hello")

    remember(store, FACT, shop)
    assert [turn("startup"), turn("resume")] == [True, False]
    remember(store, "We use ruff", shop)
    assert turn("resume")


def test_a_new_worktree_is_briefed_and_a_new_repository_at_an_old_path_is_not(hooks, tmp_path):
    app = repository(tmp_path / "app")
    memtui("remember", FACT, "--project", app)
    git(app, "worktree", "add", tmp_path / "feature")
    assert FACT in hooks.told("start", cwd=str(tmp_path / "feature"))
    hooks.wait_for_worker()
    app.rename(tmp_path / "old")
    git(tmp_path, "init", app)
    assert FACT not in hooks.told("start", cwd=str(app))


def test_the_budget_follows_the_config_and_the_environment(store, shop, hooks):
    remember(store, FACT, shop)
    assert FACT in hooks.told("start")
    hooks.home.config_file.write_text("max_tokens = 60")
    assert FACT not in hooks.told("start") and FACT not in hooks.told("start")
    assert FACT in hooks.told("start", env={"MEMTUI_MAX_TOKENS": "500"})


def test_ten_rounds_of_inject_then_capture_change_nothing(store, said, hooks, logs):
    said(f"{FACT}.", days_ago=40)
    (before,) = facts(store)
    for _ in range(10):
        log = Transcript(logs, days_ago=0)
        told = hooks.told("start", log)
        log.prompt(f"{told}\ncarry on").reply(f"{FACT} [m{before.id}].").run("memtui brief", told)
        hooks.fire("stop", log)
    hooks.wait_for_worker()
    (after,) = facts(store)
    assert (after.times_said, after.confirmed_at) == (1, before.confirmed_at)
    tellings = sorted((r.telling for r in sessions_reached(store, after.id)), key=lambda t: t.at)
    assert [(t.via, bool(t.cited_at)) for t in tellings] == [("brief", True)] * 10
    assert "Told to 10 sessions, cited in 10" in memtui("explain", f"m{after.id}").stdout
