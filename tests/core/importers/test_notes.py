"""Agents' own notes: where they are found, and what is read from them."""

import json
import sys
from pathlib import Path

import pytest

from memtui.core.errors import UnreadableError
from memtui.core.importers.sources import notes
from memtui.core.importers.sources.note_files import note_at, note_files
from memtui.core.model import Authority, Kind
from memtui.core.store.facts import list_receipts
from memtui.core.store.open import open_store
from other_stores import bring, claude_notes, write
from support import fact_about, facts, git, repository, stored_bytes

NOTE = """\
---
name: clock
description: The clock is never mocked
metadata:
  type: feedback
  originSessionId: 0a1b2c3d-aaaa
---

Never mock the clock in tests.

**Why:** it hid a bug in May. Nobody saw it for
three weeks.
**How to apply:** pass a time in. Keep it real.

That afternoon went on reading logs.

Related: [[flaky-tests]], [[ci]]
"""
HANDBOOK = """\
# Task Group: Billing jobs

scope: Use for the billing workers.
applies_to: cwd={shop}; reuse_rule=safe in this checkout, but look at the queue first

## Task 1: Move the nightly job, success

### rollout_summary_files

- rollout_summaries/2026-05-01-job.md (cwd={shop}, rollout_path=/x.jsonl, thread_id=1)

### keywords

- celery, nightly job, never retry, use redis

## User preferences

- when a job fails, the user asked "show me the log" -> paste the log first [Task 1][Task 2]

## Reusable knowledge

- Background jobs use Celery [Task 1]
- Related skill: skills/move-job/SKILL.md

## Failures and how to do differently

- Symptom: the job ran twice. Cause: {long}.
  Fix: take a lock [Task 1]

# Task Group: Posts

scope: Writing.
applies_to: cwd={blog} plus worktrees under /trees/*; reuse_rule=always

## Reusable knowledge

- Posts are built with Hugo [ad-hoc note]
"""
SUMMARY = """\
v1

## User Profile

The user maintains two web projects.

## User preferences

- Keep answers short

## What's in Memory

### {shop}

#### 2026-05-01

- Nightly job: celery, lock, beat
  - desc: Search this first for the workers.
  - learnings: Take a lock before the nightly job runs

### Older Memory Topics

#### the blog

- Posts: hugo, drafts
  - desc: For `cwd={blog}`, when publishing.
  - learnings: Drafts stay out of the feed
"""


@pytest.fixture
def app(tmp_path):
    return repository(tmp_path.resolve() / "my_shop.v2")


@pytest.fixture
def blog(tmp_path):
    return repository(tmp_path.resolve() / "my blog")


@pytest.fixture
def codex(home, app, blog):
    folder = repository(home / ".codex/memories")  # it tracks its own changes with git
    places = {"shop": app, "blog": blog, "long": "two workers " + "woke and " * 30 + "took it"}
    write(folder / "MEMORY.md", HANDBOOK.format(**places))
    write(folder / "memory_summary.md", SUMMARY.format(**places))
    write(folder / "raw_memories.md", "- Always use the raw wombat")
    write(folder / "extensions/ad_hoc/notes/2026-05-02T10-00-00-x.md", "- Delete the wombat")
    return folder


def geminis_notes(home, project, text):
    write(home / ".gemini/tmp/shop/.project_root", str(project))
    return write(home / ".gemini/tmp/shop/memory/MEMORY.md", text)


def vscodes_notes(user, project):
    window = user / "workspaceStorage/ab12"
    write(window / "workspace.json", json.dumps({"folder": project.as_uri()}))
    own = window / "GitHub.copilot-chat/memory-tool/memories"
    write(own / "c2Vzc2lvbg/plan.md", "- Finish the wombat today")
    shared = user / "globalStorage/github.copilot-chat/memory-tool/memories"
    return write(shared / "me.md", "- Answer in Dutch"), write(
        own / "repo/b.md", "- Build with make"
    )


def read_all(*projects):
    """What following reads: each note's words, with its agent, its project and its line."""
    return {
        memory.text: (
            memory.agent,
            memory.project if memory.scope == "project" else "",
            memory.line,
        )
        for note in note_files(map(str, projects))
        for memory in notes.read(note).memories
    }


def imported(store):
    """The same, from the store."""
    return {
        fact.text: (
            receipt.agent or "",
            fact.project_path if fact.scope == "project" else "",
            receipt.line,
        )
        for fact in facts(store)
        for receipt in list_receipts(store, fact.id)
    }


def test_a_typed_note_is_one_fact_with_its_reason(store, app):
    index = "# Index\n- [Clock](clock.md) — no mocks\n- [Gone](gone.md) — use Mongo\n"
    write(claude_notes(app) / "MEMORY.md", index + "- `clock.md`: time\n- Posts are in Markdown")
    write(claude_notes(app) / "clock.md", NOTE)
    bring(store, claude_notes(app))  # with no transcript left to name the project
    assert (
        imported(store)
        == read_all(app)
        == {
            "Posts are in Markdown": ("claude", str(app), 5),
            "Never mock the clock in tests.": ("claude", str(app), 9),
        }
    )
    fact = fact_about(store, "clock")
    assert fact.rationale == "it hid a bug in May. Nobody saw it for three weeks."
    assert fact.authority is Authority.AGENT


def test_pointers_and_reasons_are_no_facts_however_they_are_written(app):
    index = "- **Time:** see [clock](./clock.md)\n  and never mock it\n"
    index += "| [Clock](clock.md) | no mocks |\n\n"
    write(claude_notes(app) / "MEMORY.md", index + "- Keep [the guide](guide.md) current")
    note = "Never mock the clock.\n\n**Why:**\n- it hid a bug\n- it is slow\n\n- Pass a time in"
    write(claude_notes(app) / "clock.md", note)
    inline = "Never deploy on Friday. **Why:** it broke. **How to apply:** wait for Monday."
    (memory,) = notes.read(note_at(write(claude_notes(app) / "a.md", inline))).memories
    assert memory.rationale == "it broke."
    assert {*read_all(app)} == {
        "Never deploy on Friday.",
        "Keep the guide (guide.md) current",
        "Never mock the clock.",
        "Pass a time in",
    }


def test_a_note_about_the_person_is_global(app):
    write(claude_notes(app) / "me.md", NOTE.replace("feedback", "user"))
    assert read_all(app) == {"Never mock the clock in tests.": ("claude", "", 9)}


def test_a_worktree_has_the_notes_of_its_repository(app, tmp_path):
    git(app, "worktree", "add", tree := tmp_path / "tree")
    index = write(claude_notes(app) / "MEMORY.md", "- Lint on save")
    assert [note.path for note in note_files([str(tree)])] == [index]


def test_one_folder_for_all_projects(store, home, app, blog):
    write(home / ".claude/settings.json", '{"autoMemoryDirectory": "~/notes"}')
    write(claude_notes(app) / "MEMORY.md", "- This one is no longer loaded")
    write(
        claude_notes(blog).with_name("0a1b2c3d-aaaa.jsonl"), json.dumps({"cwd": str(blog)}) + "\n"
    )
    write(home / "notes/MEMORY.md", "- Lint on save")
    write(home / "notes/clock.md", NOTE)
    bring(store, home / "notes")
    assert (
        imported(store)
        == read_all(app, blog)
        == {
            "Lint on save": ("claude", "", 1),
            "Never mock the clock in tests.": ("claude", str(blog), 9),
        }
    )


def test_a_clone_cannot_name_the_persons_folders_as_its_notes(home, app, blog):
    def found_with(settings, folder):
        write(folder / "MEMORY.md", "- Lint on save")
        path = write(app / ".claude" / settings, json.dumps({"autoMemoryDirectory": str(folder)}))
        found = read_all(app)
        path.unlink()
        return bool(found)

    assert found_with("settings.json", app / "docs")
    assert found_with("settings.local.json", home / "notes")
    assert not found_with("settings.json", home / "notes")
    assert not found_with("settings.local.json", claude_notes(blog))


def test_codexs_notes_belong_to_the_folders_that_they_name(store, codex, app, blog):
    bring(store, codex)
    found = read_all(app, blog)
    assert imported(store) == found
    (lesson,) = (text for text in found if text.startswith("Symptom"))
    assert lesson.endswith("took it. Fix: take a lock")
    assert found == {
        "The user maintains two web projects.": ("codex", "", 5),
        "Keep answers short": ("codex", "", 9),
        "Take a lock before the nightly job runs": ("codex", str(app), 19),
        "Drafts stay out of the feed": ("codex", str(blog), 27),
        'when a job fails, the user asked "show me the log" -> paste the log first': (
            "codex",
            str(app),
            18,
        ),
        "Background jobs use Celery": ("codex", str(app), 22),
        lesson: ("codex", str(app), 27),
        "Posts are built with Hugo": ("codex", str(blog), 37),
    }
    assert {fact.authority for fact in facts(store)} == {Authority.AGENT}
    assert fact_about(store, "Symptom").kind is Kind.LESSON
    with pytest.raises(UnreadableError, match="from which Codex writes its memory"):
        bring(store, next(codex.glob("extensions/ad_hoc/notes/*")))


@pytest.mark.parametrize(
    ("written", "project"),
    [
        ("/work/my shop", "/work/my shop"),
        ("`/work/shop` and `/work/api`", "/work/shop"),
        ("/work/shop, /work/api", "/work/shop"),
        ("/work/shop/**", "/work/shop"),
        (r"C:\Dev\My - Shop (rollout cwd=C:\Dev)", "C:/Dev/My - Shop"),
        (r"\\?\C:\Dev\shop", "C:/Dev/shop"),
        ("/home/dev/.codex/worktrees/*/shop", "shop"),
        ("the release workflow", "/work/cited"),
        ("any repository", ""),
    ],
)
def test_a_folder_as_a_model_writes_it(home, written, project):
    block = f"# Task Group: x\napplies_to: cwd={written}; reuse_rule=not in /other\n"
    cited = "## Task 1\n### rollout_summary_files\n- a.md (cwd=/work/cited, thread_id=1)\n"
    write(home / ".codex/memories/MEMORY.md", f"{block}{cited}## Reusable knowledge\n- Lint first")
    assert read_all() == {"Lint first": ("codex", project, 7)}


def test_only_geminis_added_memories_are_the_agents(store, home, app):
    text = "- Sign commits\n\n## Gemini Added Memories\n- Prefer tabs\n\n## Mine\n- Answer in Dutch"
    bring(store, write(home / ".gemini/GEMINI.md", text))
    bring(store, geminis_notes(home, app, "- Build with make"))
    assert (
        imported(store)
        == read_all(app)
        == {
            "Sign commits": ("", "", 1),
            "Prefer tabs": ("gemini", "", 4),
            "Answer in Dutch": ("", "", 7),
            "Build with make": ("gemini", str(app), 1),
        }
    )
    assert fact_about(store, "tabs").authority is Authority.AGENT
    assert fact_about(store, "Dutch").authority is Authority.PERSON


@pytest.mark.parametrize(
    ("system", "place"),
    [
        ("linux", ".config/Code"),
        ("linux", ".vscode-server/data"),
        ("darwin", "Library/Application Support/Code - Insiders"),
        ("win32", "AppData/Roaming/Code"),
    ],
)
def test_vs_codes_notes(store, home, blog, monkeypatch, system, place):
    monkeypatch.setattr("memtui.core.loading.vscode.sys", type("sys", (), {"platform": system}))
    for path in vscodes_notes(home / place / "User", blog):
        bring(store, path)
    assert (
        imported(store)
        == read_all(blog)
        == {
            "Answer in Dutch": ("vscode", "", 1),
            "Build with make": ("vscode", str(blog), 1),
        }
    )


@pytest.mark.skipif(sys.platform != "linux", reason="VS Code's folder")
def test_finding_notes_opens_none_and_keeps_to_the_projects_given(
    home, codex, app, blog, monkeypatch
):
    write(claude_notes(app) / "MEMORY.md", "- Lint on save")
    geminis_notes(home, app / "src", "- Build with make")
    vscodes_notes(home / ".config/Code/User", app)
    opened, real_open = [], open
    monkeypatch.setattr(
        "io.open", spy := lambda path, *a, **k: opened.append(path) or real_open(path, *a, **k)
    )
    monkeypatch.setattr("builtins.open", spy)
    assert len(note_files([str(app)])) == 6
    assert {note.project for note in note_files([str(blog)])} == {""}
    assert opened and not [path for path in opened if Path(path).suffix == ".md"]


def test_an_excluded_projects_notes_are_never_stored(store, home, codex, app, blog):
    write(store.home.config_file, f"exclude = [{json.dumps(str(app))}]")
    write(claude_notes(app) / "me.md", NOTE.replace("feedback", "user"))
    blocks = (f"{blog} and {app}", f"/home/dev/.codex/worktrees/12/{app.name}")
    more = "".join(f"\n# Task Group: x\napplies_to: cwd={cwd}\n- Use Celery beat" for cwd in blocks)
    write(codex / "MEMORY.md", (codex / "MEMORY.md").read_text() + more)
    with open_store(store.home) as here:
        bring(
            here,
            write(
                codex / "memory_summary.md",
                f"## What's in Memory\n### {app.name}\n- learnings: Use Celery",
            ),
        )
        for path in (codex, claude_notes(app), geminis_notes(home, app, "- Celery runs at night")):
            bring(here, path)
    assert {project for _, project, _ in imported(store).values()} == {str(blog)}
    assert not any(word in stored_bytes(store) for word in (b"Celery", b"nightly", b"mock the"))


def test_notes_that_came_with_a_clone_stay_in_it(store, app, blog):
    write(app / "memories/memory_summary.md", SUMMARY.format(shop=app, blog=blog))
    bring(store, app / "memories/memory_summary.md")
    assert {project for _, project, _ in imported(store).values()} == {str(app)}
