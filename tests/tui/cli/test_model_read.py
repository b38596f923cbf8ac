"""`memtui model read`: its plan, its question, and stopping it."""

import json
import signal
import subprocess
import sys

import pytest

from hooking import wait_until
from own_model import Server, finding, pose_as
from support import MEMTUI, SHOP, facts, memtui, memtui_json

CENTS = "Prices are kept as integer cents"


@pytest.fixture
def server(said):
    said(f"{CENTS}.", days_ago=10)
    said("Please look at the feed.", cwd="/home/dev/blog", days_ago=20)
    with Server() as started:
        started.says(finding(CENTS))
        yield started


def reading(server, *more):
    return ("model", "read", server.url, "--name", "m", *more)


def plan(*arguments, **options):
    return " ".join(memtui("model", "read", *arguments, "--dry-run", **options).stdout.split())


def test_a_session_that_is_archived_during_the_undo_can_be_read_again(server):
    memtui(*reading(server, "--all", "--yes"))
    session = memtui_json("sessions", "--all")[0]["id"]
    memtui("archive", "--session", session, "--yes")
    memtui("model", "undo", "--history")
    memtui("restore", session)
    assert "2 in 2 projects" in plan("--all")


def test_flags_may_come_before_the_reader(server):
    assert "2 in 2 projects" in plan("--all", "--name", "m", server.url)
    assert "1 in blog" in plan("--project", "blog", server.url, "--name", "m")
    for words in (("model", "read", "--all", server.url, "more"), ("backup", "here", "more")):
        assert "unrecognized arguments: more" in memtui(*words, code=2).stderr


def test_the_plan_says_which_vendor_gets_which_agents_sessions(
    store, server, tmp_path, monkeypatch
):
    store.execute("UPDATE sessions SET host = 'codex' WHERE folder = ?", (SHOP,))
    for agent in ("claude", "opencode"):
        pose_as(agent, tmp_path, monkeypatch)
    shown = plan("--all")
    assert "2 in 2 projects: 1 from Codex, 1 from Claude Code" in shown
    assert "Anthropic, on your plan or key. It gets your Codex sessions too." in shown
    assert "About 2 calls" in shown and "shop (1), blog (1)" in shown
    assert "the provider set in OpenCode" in plan("opencode", "--project", "blog")
    bedrock = {"CLAUDE_CODE_USE_BEDROCK": "1", "OPENAI_BASE_URL": "http://localhost:1"}
    assert "the provider that CLAUDE_CODE_USE_BEDROCK selects" in plan("--all", env=bedrock)
    memtui("model", "on", "claude")  # its gateway, here none, then holds for history too
    assert "Anthropic" in plan("--all", env=bedrock)


def test_nothing_is_sent_without_a_yes(server):
    for flags in ([], ["--json"]):
        assert "Add --yes" in memtui(*reading(server, "--all", *flags), code=1).stderr
    shown = memtui_json(*reading(server, "--all", "--dry-run", "--yes"))
    assert (shown["applied"], shown["sessions"], shown["estimate"]["calls"]) == (False, 2, 2)
    assert "--all reads every project's" in memtui(*reading(server, "--yes")).stdout
    assert "knows no project" in memtui(*reading(server, "--project", "x", "-y"), code=1).stderr
    assert server.requests == []


def test_it_reads_one_project_or_all_and_is_undone(store, server):
    done = memtui_json(*reading(server, "--project", "shop", "--yes"))
    assert (done["applied"], done["read"], done["calls"], done["added"]) == (True, 1, 1, 1)
    assert "Undone" in memtui("model", "undo", "--history").stdout
    assert "Read 2 sessions in 2 calls" in memtui("model", "read", "--all", "--yes").stdout
    assert [fact.text for fact in facts(store)] == [CENTS] and not memtui_json("model")["on"]


def test_a_quota_error_stops_it_with_the_cause(server):
    server.status = 429
    failed = memtui(*reading(server, "--all", "--yes"), code=1)
    assert "limit is reached" in failed.stderr and len(server.requests) == 1
    assert "`memtui model read --all` goes on" in " ".join(memtui("status").stdout.split())


def test_with_no_agent_to_call_it_names_the_skill(server, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "memtui-read-history" in memtui("model", "read", "--all", code=1).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_signal_in_mid_call_loses_nothing(server, name):
    server.on_request = lambda _: len(server.requests) == 2 and server.may_answer.clear()
    command = [*MEMTUI, *reading(server, "--all", "--yes", "--json")]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a runner may ignore it
    ) as process:
        wait_until(lambda: not server.may_answer.is_set())
        assert memtui_json("model")["history"] == {"running": True, "left": 1}
        process.send_signal(getattr(signal, name))
        printed = process.stdout.read()
    if name == "SIGINT":
        assert process.returncode == 130 and json.loads(printed)["read"] == 1
    assert memtui_json("model")["history"] == {"running": False, "left": 1}
    server.may_answer.set()
    assert memtui_json("model", "read", "--all", "--yes")["read"] == 1
    assert server.sent[2] == server.sent[1] != server.sent[0]
