"""A note and a rules file disagree. The person settles it in the app, and mends the wrong one."""

import json
import sys

import pytest

from memtui.core.loading.claude import project_name
from memtui.core.recall.brief import UNREAD
from memtui.core.recall.notices import NO_LONGER
from other_stores import write
from support import MEMTUI

from .agents import CLAUDE, CODEX, COPILOT, GEMINI, OPENCODE_1, call
from .machine import TYPIST, Machine
from .story import injected

IN_THE_NOTE, IN_THE_FILE = "We use MySQL for orders", "We use MongoDB for orders"
OTHER = "Run the linter before each commit"
NOTE = f"""\
---
name: orders-database
description: Orders are kept in MySQL
metadata:
  type: project
---

{IN_THE_NOTE}.

**Why:** the host offers only MySQL.
**How to apply:** write migrations for MySQL.
"""
INDEX = "- [Orders database](orders-database.md) — MySQL holds the orders\n"


@pytest.fixture
def machine(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("mending"), CLAUDE, CODEX)
    machine.install("claude", "codex")
    return machine


def notes_of(machine):
    return machine.home / ".claude/projects" / project_name(str(machine.project)) / "memory"


def claude_writes(machine, prompt, files):
    calls = [call("Write", file_path=str(path), content=text) for path, text in files.items()]
    machine.ask(
        CLAUDE, prompt, "--allowedTools", "Write", "--permission-mode", "acceptEdits", calls=calls
    )
    assert all(path.read_text() for path in files)


def request(machine, agent):
    """What a new session's model gets from memtui, and what from the agent itself."""
    turn = machine.ask(agent, "hello").turns[0]
    ours = injected(turn)
    for block in ours:
        turn = turn.replace(block, "")
    return "\n".join(ours), turn


def in_the_app(machine, *steps):
    plan = json.dumps([[*map(str, MEMTUI)], ["see", "Conflicts"], *steps])
    machine.run([sys.executable, TYPIST, plan], {"TMUX_TMPDIR": str(machine.folder / "tmp")})


def settle(machine, kept):
    (conflict,) = machine.query("conflicts")
    texts = {fact["id"]: fact["text"] for fact in machine.query("facts")}
    key = "o" if kept in texts[conflict["facts"][0]] else "n"
    in_the_app(machine, ["press", "2"], ["see", "MySQL"], ["press", key], ["see", "F mends"])
    assert machine.query("conflicts") == []


def mend(machine):
    in_the_app(machine, ["press", "F"], ["see", "write it"], ["press", "Enter"], ["see", "Mended"])


@pytest.mark.parametrize(
    ("right", "wrong", "misled"),
    [("MongoDB", "MySQL", [CLAUDE]), ("MySQL", "MongoDB", [CLAUDE, CODEX])],
    ids=["the note is wrong", "the file is wrong"],
)
def test_one_key_settles_and_a_second_mends(machine, right, wrong, misled):
    rules = write(machine.project / "AGENTS.md", f"# Shop\n\n- {IN_THE_FILE}\n- {OTHER}\n")
    notes = notes_of(machine)
    claude_writes(
        machine, "hello", {notes / "orders-database.md": NOTE, notes / "MEMORY.md": INDEX}
    )
    for agent in (CLAUDE, CODEX):
        ours, own = request(machine, agent)
        assert right not in ours and wrong not in ours
        assert (wrong in own) == (agent in misled)

    settle(machine, right)
    for agent in (CLAUDE, CODEX):
        ours, _ = request(machine, agent)
        assert (NO_LONGER in ours and wrong in ours) == (agent in misled)

    mend(machine)
    assert OTHER in rules.read_text()
    for agent in (CLAUDE, CODEX):
        ours, own = request(machine, agent)
        assert wrong not in ours + own and NO_LONGER not in ours
        assert right in ours + own and OTHER in own


def test_a_wrong_note_of_codexs_is_corrected_by_its_own_route(machine):
    config, memories = machine.home / ".codex/config.toml", machine.home / ".codex/memories"
    write(
        config,
        f"features.memories = true\nmemories.generate_memories = false\n{config.read_text()}",
    )
    write(machine.project / "AGENTS.md", f"- {IN_THE_FILE}\n")
    summary = f"v1\n\n## What's in Memory\n\n### {machine.project}\n\n- learnings: {IN_THE_NOTE}\n"
    write(memories / "memory_summary.md", summary)
    assert IN_THE_NOTE in request(machine, CODEX)[1]
    settle(machine, "MongoDB")
    machine.memtui("drift", "--fix", "--yes")
    (note,) = memories.glob("extensions/ad_hoc/notes/*.md")
    assert IN_THE_NOTE in note.read_text() and IN_THE_FILE in note.read_text()
    ours, own = request(machine, CODEX)  # it keeps the line until it next rewrites its memory
    assert IN_THE_NOTE in own and NO_LONGER in ours
    assert "MySQL" not in "".join(request(machine, CLAUDE))


def test_a_rule_that_the_agent_adds_has_that_session_as_its_receipt(machine):
    claude_writes(machine, "note that down", {machine.project / "CLAUDE.md": f"- {OTHER}\n"})
    (session,) = machine.query("sessions")
    (fact,) = machine.query("facts", "--status", "listed")
    (receipt,) = machine.query("explain", str(fact["id"]))["receipts"]
    assert (receipt["session"], receipt["agent"]) == (session["id"], "claude")
    assert str(machine.project / "CLAUDE.md") in json.dumps(receipt)


PATCH = (
    "apply_patch <<'END'\n*** Begin Patch\n*** Update File: {}\n@@\n {}\n+{}\n*** End Patch\nEND"
)
ADDITIONS = {
    "codex-patch": (
        CODEX,
        lambda path, old, new: call("exec_command", cmd=PATCH.format(path, old, new)),
    ),
    "codex-shell": (
        CODEX,
        lambda path, old, new: call("exec_command", cmd=f"echo '{new}' >> {path}"),
    ),
    "gemini": (
        GEMINI,
        lambda path, old, new: call(
            "replace", file_path=path, instruction="Add", old_string=old, new_string=f"{old}\n{new}"
        ),
    ),
    "copilot": (
        COPILOT,
        lambda path, old, new: call("edit", path=path, old_str=old, new_str=f"{old}\n{new}"),
    ),
    "opencode": (
        OPENCODE_1,
        lambda path, old, new: call(
            "edit", filePath=path, oldString=old, newString=f"{old}\n{new}"
        ),
    ),
}


@pytest.mark.parametrize(("agent", "edit"), ADDITIONS.values(), ids=ADDITIONS)
def test_only_the_line_that_an_agent_added_is_credited_to_it(agent, edit, tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp(agent.name), agent)
    machine.install(agent.host)
    path = write(machine.project / "AGENTS.md", f"- {IN_THE_FILE}\n")
    machine.ask(agent, "note that down", calls=[edit(str(path), f"- {IN_THE_FILE}", f"- {OTHER}")])
    (session,) = machine.query("sessions")
    credited = {
        fact["text"]: machine.query("explain", str(fact["id"]))["receipts"][0]["session"]
        for fact in machine.query("facts", "--status", "listed")
    }
    assert credited == {IN_THE_FILE: None, OTHER: session["id"]}


def test_claude_code_is_told_the_note_past_its_limit(machine):
    index = "".join(f"## Part {n}\n" for n in range(200)) + f"- {OTHER}\n"
    claude_writes(machine, "hello", {notes_of(machine) / "MEMORY.md": index})
    ours, _ = request(machine, CLAUDE)
    assert OTHER in ours.partition(UNREAD)[2]
    assert OTHER not in "".join(request(machine, CODEX))
