"""One agent is told a decision, then another starts. Each test looks at that second session."""

import json

import pytest

from .agents import CLAUDE, CODEX
from .machine import Machine
from .mock_model import REPLY
from .routes import CONNECTIONS, plugin, project
from .story import DECISION, briefs, injected

# The budget has room for the decision, but not for either of these.
MAX_TOKENS = 100
THUMBNAILS = (
    "Thumbnails are rendered overnight by libvips at three widths, then copied into a cold bucket "
    "in Frankfurt, where they stay for ninety days before a sweeper deletes them."
)
INVOICES = (
    "Invoice numbers come from the Zanzibar sequence, restart each fiscal year and may have no "
    "gaps, since the auditors in Rotterdam reconcile them against a printed register."
)
PROMPT = "We decided to use Celery for background jobs. Where do thumbnails go?"
SKILLS = ["memtui-analyze-project", "memtui-read-history", "memtui-recall", "memtui-remember"]
NAMES = [f"{agent.name}-{route.__name__}" for agent, route in CONNECTIONS]


@pytest.fixture(scope="module", params=CONNECTIONS, ids=NAMES)
def connection(request):
    return request.param


@pytest.fixture(scope="module")
def agent(connection):
    return connection[0]


@pytest.fixture(scope="module")
def machine(connection, tmp_path_factory):
    agent, route = connection
    # No other agent reads Codex's files, so its installation can't stand in for theirs.
    teller = CLAUDE if agent is CODEX else CODEX
    machine = Machine(tmp_path_factory.mktemp(f"{agent.name}-{route.__name__}"), teller, agent)
    machine.configure(trust_scripted=True, max_tokens=MAX_TOKENS)
    machine.install(teller.host)
    route(machine, agent)
    machine.status_when_installed = machine.git_status()
    # The first worker also catches up on history, so the next session is left to its own hooks.
    machine.ask(teller, DECISION)
    machine.memtui("remember", THUMBNAILS)
    machine.memtui("remember", INVOICES)
    calls = (route is plugin and agent.plugin_recall) or agent.recall
    machine.ask(agent, PROMPT, calls=calls, until="Zanzibar")
    return machine


@pytest.fixture(scope="module")
def turns(machine):
    return machine.runs[-1].turns


@pytest.fixture(scope="module")
def session(machine, agent):
    (session,) = [s for s in machine.query("sessions") if s["host"] == agent.host]
    return machine.query("show", session["id"])


def test_the_conversation_is_captured_once(agent, session):
    prompt = f'"{PROMPT}"' if agent.host == "opencode" else PROMPT  # `opencode run` adds these
    said = [(e["kind"], e["text"]) for e in session["events"] if e["kind"] in ("prompt", "reply")]
    assert said == [("prompt", prompt), ("reply", REPLY)]


def test_its_decision_becomes_a_fact_in_force(machine, session):
    (fact,) = [fact for fact in machine.query("facts") if "Celery" in fact["text"]]
    assert (fact["status"], fact["sessions"]) == ("current", [session["id"]])


def test_another_agents_decision_is_in_one_brief_of_every_request(turns):
    assert len(turns) > 1
    for turn in turns:
        (brief,) = briefs(turn)
        assert "PostgreSQL" in brief
        assert "row-level locking" in brief


def test_a_prompt_recalls_a_fact_that_the_brief_left_out(turns):
    (recalled,) = [block for block in injected(turns[0]) if THUMBNAILS in block]
    assert recalled not in briefs(turns[0])


def test_an_mcp_call_returns_a_fact_to_the_model(turns):
    assert "Zanzibar" not in turns[0]
    assert INVOICES in turns[-1]


def test_the_skills_are_offered(turns):
    assert [skill for skill in SKILLS if skill in turns[0]] == SKILLS


def test_what_memtui_said_is_not_captured_again(machine, session):
    ours = ["memtui-context", "PostgreSQL", "libvips", "Zanzibar"]
    assert [word for word in ours if word in json.dumps(session)] == []
    facts = machine.query("facts", "--status", "any")
    assert [len(machine.query("explain", str(fact["id"]))["receipts"]) for fact in facts] == [1] * 4


def test_the_repository_is_untouched(machine, connection):
    asked_for = machine.status_when_installed if project in connection else ""
    assert machine.git_status() == asked_for


def test_nothing_of_memtui_is_left_running(machine):
    assert [line for run in machine.runs for line in run.left if "-m memtui" in line] == []
