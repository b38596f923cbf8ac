"""A person at an agent's own interface pastes, rewinds, shows an image and calls our skill."""

import base64
import re

import pytest

from .agents import CLAUDE, CODEX, call
from .machine import Machine
from .mock_model import REPLY

FIRST = "We decided to use Kafka for order events because we need replay."
KEPT = "We decided to use PostgreSQL because we need row-level locking."
REWOUND = "We switched from PostgreSQL to MySQL."
INSTEAD = "Never force-push to main."
QUESTION = "what should I answer? "
MAIL = "Hi Sam,\n\nAlways use yarn.\nNever commit lock files.\n\nBest,\nDana"
WITH_IMAGE = "We always use Tailwind for styling."
FOR_THE_SKILL = "Releases are always tagged from main"
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
ARGUMENTS = {"text": FOR_THE_SKILL, "quote": FOR_THE_SKILL, "kind": "rule"}


def send(last_words):
    return [["press", "Enter"], ["see", f"{re.escape(last_words)}.*{REPLY}"]]


def say(text):
    return [["type", text], *send(text)]


class ClaudeKeys:
    start = [["see", "auto mode"], ["press", "Escape"]]
    skill = [["type", "/memtui-remember "]]
    remember = [call("mcp__memtui__memory_remember", **ARGUMENTS)]

    @staticmethod
    def rewind():
        return [
            ["type", "/rewind"],
            ["press", "Enter"],
            ["press", "Up", "Enter"],
            ["press", "Enter"],
        ]


class CodexKeys:
    start = [["see", "Ask Codex.*GPT"]]
    skill = [["type", "$memtui-remember"], ["press", "Tab"]]
    remember = [
        call("tool_search", query="memtui remember"),
        {**call("memory_remember", **ARGUMENTS), "namespace": "mcp__memtui"},
    ]

    @staticmethod
    def rewind():
        return [["press_until", "Escape", "rewind"], ["press", "Enter"]]


@pytest.fixture(
    scope="module", params=[(CLAUDE, ClaudeKeys), (CODEX, CodexKeys)], ids=["claude", "codex"]
)
def machine(request, tmp_path_factory):
    agent, keys = request.param
    machine = Machine(tmp_path_factory.mktemp(f"{agent.name}-interactive"), agent)
    machine.install(agent.host)
    (image := machine.home / "shot.png").write_bytes(PIXEL)

    def rewind(prompt):
        """The prompt comes back into the box, with no reply after it."""
        gone = rf"{re.escape(prompt)}(?!.*{REPLY})"
        return [*keys.rewind(), ["see", gone], ["press", "C-u"]]

    steps = [
        *keys.start,
        *(*say(FIRST), *rewind(FIRST), *say(KEPT)),
        *(*say(REWOUND), *rewind(REWOUND), *say(INSTEAD)),
        *(["type", QUESTION], ["paste", MAIL], *send(QUESTION.strip())),
        *(["paste", str(image)], ["type", f" {WITH_IMAGE}"], *send(WITH_IMAGE)),
        *(*keys.skill, *say(FOR_THE_SKILL)),
    ]
    machine.converse(agent, steps, calls=keys.remember, after="Pick out what will still be true")
    return machine


@pytest.fixture(scope="module")
def facts(machine):
    return machine.query("facts", "--status", "any")


@pytest.fixture(scope="module")
def session(machine):
    (session,) = machine.query("sessions", "--all")
    return machine.query("show", session["id"])


def about(facts, word):
    return [fact for fact in facts if word in fact["text"]]


def test_a_rewound_turn_stays_in_the_log_and_leaves_no_fact(session, facts):
    prompts = [event["text"] for event in session["events"] if event["kind"] == "prompt"]
    assert prompts[:4] == [FIRST, KEPT, REWOUND, INSTEAD]
    assert about(facts, "Kafka") == about(facts, "MySQL") == []
    assert "Kafka" not in session["title"]


def test_the_turns_around_a_rewind_keep_their_facts(facts):
    for word in ("PostgreSQL", "force-push"):
        assert [fact["status"] for fact in about(facts, word)] == ["current"]


def test_a_pasted_mail_puts_nothing_into_force(session, facts):
    assert any("Always use yarn." in event["text"] for event in session["events"])
    assert {fact["status"] for fact in about(facts, "yarn") + about(facts, "lock file")} <= {
        "proposed"
    }


def test_the_words_beside_an_image_are_the_persons(facts):
    (fact,) = about(facts, "Tailwind")
    assert (fact["text"], fact["status"]) == (WITH_IMAGE.rstrip("."), "current")


def test_our_skill_called_by_name_stores_the_persons_words(machine, facts):
    (fact,) = about(facts, "Releases")
    assert (fact["text"], fact["status"]) == (FOR_THE_SKILL, "current")
    assert {r["speaker"] for r in machine.query("explain", str(fact["id"]))["receipts"]} == {
        "person"
    }
    assert f"[m{fact['id']}]" in machine.runs[-1].turns[-1]  # the tool's answer


def test_nothing_else_is_in_force_and_no_hook_failed(machine, facts):
    assert len([fact for fact in facts if fact["status"] == "current"]) == 4
    status = machine.query("status")
    assert (status["pending"], status["set_aside"], status["last_fault"]) == (0, 0, None)
