"""What an agent's program wrote into a prompt is never the person's, and what they typed is."""

import json
import time
from contextlib import closing

import pytest
from recordings import append
from transcripts import Database, Rollout

from memtui.core.capture.ingest import ingest
from memtui.core.model import EventKind
from memtui.core.transcripts.base import Position, Said
from memtui.core.transcripts.readers import reader_for
from memtui.core.transcripts.templates import Template
from support import SHOP, events, facts

THEIRS = "We always use tabs."


def said(path):
    parts = (part for record in reader_for(path).read(path, Position()) for part in record.parts)
    return [(part.kind, part.text) for part in parts if isinstance(part, Said) and part.text]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize(
    ("template", "prompt", "typed"),
    [
        (f"Review $ARGUMENTS. {THEIRS}", f"Review the cart. {THEIRS}", "/x the cart"),
        (f"Review $ARGUMENTS. {THEIRS}", f"Review . {THEIRS}", "/x"),
        (f"{THEIRS} Fix $ARGUMENTS", f"{THEIRS} Fix a\n\nb", "/x a\n\nb"),
        (f"$ARGUMENTS\n\n{THEIRS}", f"the cart\n\n{THEIRS}", "/x the cart"),
        (f"Move $1 to $2, $1 too. {THEIRS}", f"Move a to b, a too. {THEIRS}", "/x a b"),
        (THEIRS, f"{THEIRS}\n\nsome more", "/x some more"),
        ("We use !`cat tool` here.", "We use black\n here.\n\nmore", "/x more"),
        ("The rules are: !`cat rules`", f"The rules are: {THEIRS}", "/x"),
        ("The rules are: !`cat rules` $1", f"The rules are: {THEIRS} a", "/x"),
        (f"{THEIRS}\r\nFix {{{{args}}}}.\r\n", f"{THEIRS}\nFix it.", "/x it"),
        (f"{THEIRS}\r\nFix {{{{args}}}}.\r\n", f"{THEIRS}\r\nFix it.", "/x it"),
        (f"Review $ARGUMENTS. {THEIRS}", "Review the cart.", None),
        ("Run the tests", "Run the tests twice. Never skip one.", None),
    ],
)
def test_a_templates_expansion_gives_back_its_arguments(template, prompt, typed):
    assert Template("x", template).typed(prompt) == typed


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("shop/.opencode/commands/check.md", "---\ndescription: x\n---\n{}\n"),
        (".opencode/command/check.md", "{}"),
        ("home/.config/opencode/commands/check.md", "{}"),
        ("shop/opencode.jsonc", '// ours\n{"command": {"check": {"template": "{}",},},}'),
    ],
)
def test_an_opencode_command_is_stored_as_typed(store, tmp_path, logs, version, file, text):
    write(tmp_path / file, text.replace("{}", f"Review $ARGUMENTS. {THEIRS}"))
    with closing((database := Database(logs / "opencode.db", version)).db) as db:
        table = "session" if version == 1 else "session_v2"
        db.execute(f"UPDATE {table} SET directory = ?", (str(tmp_path / "shop"),))
        database.put("m1", "user", f"Review the cart. {THEIRS}")
        assert (EventKind.PROMPT, "/check the cart") in said(database.path)
        ingest(store, [logs])
    assert [fact for fact in facts(store) if "tabs" in fact.text] == []


def test_opencodes_skills_and_review_are_stored_as_typed(home, logs):
    write(home / ".claude/skills/lint/SKILL.md", f"---\nname: lint\n---\n# Lint\n\n{THEIRS}\n")
    expansions = {
        "/tidy the cart": f"# Tidy\n\n{THEIRS}\n\n\nBase directory for this skill: /gone/tidy\n"
        "Relative paths in this skill (e.g., scripts/) are relative to it.\n\nthe cart",
        "/lint all": f"# Lint\n\n{THEIRS}\n\nall",
        "/review main": "You are a code reviewer. Your job is to review code changes and provide"
        " actionable feedback.\n\n---\n\nInput: main\n\n---\n\n## Determining What to Review\n\n"
        + THEIRS,
    }
    with closing((database := Database(logs / "opencode.db", 1)).db):
        for name, text in expansions.items():
            database.put(name, "user", text)
        prompts = [text for kind, text in said(database.path) if kind == "prompt"]
    assert prompts[-3:] == [*expansions]


def test_a_template_that_is_nearly_all_arguments_matches_nothing(home, logs):
    write(home / ".codex/prompts/ask.md", "$ARGUMENTS.")
    assert said(Rollout(logs).prompt(THEIRS).path) == [("prompt", THEIRS)]


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        (f"Check the cart. {THEIRS}", [("prompt", "/prompts:check the cart")]),
        (
            "# Context from my IDE setup:\n\n## Active selection of the file:\n"
            f"## My request for Codex:\n{THEIRS}\n\n## My request for Codex:\nwhat is this?",
            [("prompt", "what is this?")],
        ),
        (f"<browser>{THEIRS}</browser>\n\n## My request:\nopen it", [("prompt", "open it")]),
        (f"PLEASE IMPLEMENT THIS PLAN:\n# Plan\n- {THEIRS}", [("notice", "Approved the plan")]),
        (f"<skill>\n<name>tidy</name>\n{THEIRS}\n</skill>", []),
        (f"<codex_delegation><input>{THEIRS}</input></codex_delegation>", []),
        ("[$tidy](/home/dev/.codex/skills/tidy/SKILL.md) the cart", [("prompt", "$tidy the cart")]),
    ],
)
def test_codex_keeps_only_what_was_typed(store, home, logs, text, stored):
    write(home / ".codex/prompts/check.md", f"Check $ARGUMENTS. {THEIRS}")
    assert said(Rollout(logs).prompt(text).path) == stored
    ingest(store, [logs])
    assert facts(store) == []


def test_a_codex_prompt_keeps_its_key_when_its_template_comes_or_goes(store, home, logs):
    log = Rollout(logs).prompt(f"Check the cart. {THEIRS}")
    ingest(store, [logs])
    write(home / ".codex/prompts/check.md", f"Check $ARGUMENTS. {THEIRS}")
    log.path.rename(logs / "archived.jsonl")
    assert ingest(store, [logs]).events == 0


def test_an_older_gemini_command_is_stored_as_typed(home, logs):
    write(home / ".gemini/commands/git/check.toml", f'prompt = "Check {{{{args}}}}. {THEIRS}"')
    write(home / ".gemini/commands/broken.toml", "prompt = ")
    message = {"id": "m1", "type": "user", "content": f"Check the cart. {THEIRS}"}
    chat = {"sessionId": "s1", "projectHash": "x", "messages": [message]}
    write(logs / "session.json", json.dumps(chat, indent=2))
    assert said(logs / "session.json") == [("prompt", "/git:check the cart")]


def test_vs_codes_notices_and_tasks_are_not_prompts(store, logs):
    notice = "[Terminal 7f3a notification: command completed with exit code 0.]"
    start = {"sessionId": "s1", "vscodeVersion": "1.120", "context": {"cwd": SHOP}}
    call = {"toolCallId": "c1", "toolName": "runSubagent", "arguments": {"prompt": THEIRS}}
    records = [
        ("session.start", start),
        ("user.message", {"content": "look around"}),
        ("tool.execution_start", call),
        ("user.message", {"content": THEIRS}),
        ("user.message", {"content": f"{notice}\nTerminal output:\n{THEIRS}"}),
    ]
    for number, (kind, data) in enumerate(records):
        at = (time.time() - 100 + number) * 1000
        append(logs / "s1.jsonl", {"type": kind, "data": data, "id": f"e{number}", "timestamp": at})
    ingest(store, [logs])
    assert events(store) == [("prompt", "look around"), ("task", THEIRS), ("notice", notice)]
    assert facts(store) == []


def test_a_paste_that_copilot_saved_to_a_file_is_a_paste(store, logs):
    write(logs / "files/paste-17.txt", THEIRS)
    tag = '<pasted_content file="/elsewhere/files/paste-17.txt" size="49.8 KB" lines="1" />'
    data = {"content": f"what is {tag} about?"}
    append(logs / "events.jsonl", {"type": "user.message", "data": data, "id": "e1"})
    assert said(logs / "events.jsonl") == [
        ("prompt", "what is [Pasted text] about?"),
        ("paste", THEIRS),
    ]
    ingest(store, [logs / "events.jsonl"])
    assert [fact for fact in facts(store) if fact.in_force] == []
