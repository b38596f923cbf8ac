"""An agent is told its own notes that lie past its limit, and no other agent is."""

import pytest

from memtui.core.config.recall import Limits
from memtui.core.curate.facts import accept, reject
from memtui.core.curate.remember import remember
from memtui.core.follow.run import follow
from memtui.core.recall.brief import UNREAD, brief_for
from memtui.core.store.facts import select_facts
from memtui.core.store.projects import ensure_project
from other_stores import claude_notes, write
from support import repository

FULL = "- Lint on save\n" + "## More\n" * 199


@pytest.fixture
def app(tmp_path):
    return repository(tmp_path.resolve() / "app")


@pytest.fixture
def told(store, app):
    remember(store, "We use PostgreSQL", project_id := ensure_project(store, str(app)).id)

    def brief(host="claude", follows=True, **limits):
        if follows:
            follow(store)
        return brief_for(store.db, host, str(app), project_id, store.now(), Limits(**limits))[0]

    return brief


def fact_about(store, word):
    (fact,) = select_facts(store, "instr(text, ?)", (word,))
    return fact


def own_notes(brief):
    lines = brief.partition(UNREAD)[2].split("\n")[1:]
    return [line[2:] for line in lines if line.startswith("- ")]


def test_only_its_own_agent_is_told_a_listed_line_past_the_limit(store, app, told):
    index = write(claude_notes(app) / "MEMORY.md", f"{FULL}- Invoices are numbered by year")
    assert own_notes(told()) == ["Invoices are numbered by year"]
    assert "Invoices" not in told("codex") and "Lint" not in told()
    accept(store, [fact_about(store, "Invoices"), fact_about(store, "Lint")])
    assert "Invoices" in told() and "Lint" not in told() and UNREAD not in told()
    assert "Invoices" in told("codex") and "Lint" in told("codex")
    write(index, "- Invoices are numbered by year")
    assert "Invoices" not in told()


def test_an_index_line_past_the_limit_brings_its_note(app, told):
    links = "- [Clock](clock.md) — time\n- [Gone](gone.md) — use Mongo"
    write(claude_notes(app) / "MEMORY.md", f"- [Queue](queue.md)\n{FULL}{links}")
    write(
        claude_notes(app) / "clock.md",
        "Never mock the clock.\n\n**Why:** it hid a bug\n\n- Use UTC",
    )
    write(claude_notes(app) / "queue.md", "Retry each job once.")
    assert own_notes(told()) == ["Never mock the clock. (why: it hid a bug)"]


def test_what_is_rejected_disputed_gone_or_a_permission_is_not_told(store, app, told):
    notes = ["We use MySQL", "Tag each release", "You may skip the tests", "Sign each commit"]
    index = write(claude_notes(app) / "MEMORY.md", FULL + "".join(f"- {n}\n" for n in notes))
    assert own_notes(told()) == ["Tag each release", "Sign each commit"]
    reject(store, [fact_about(store, "Tag")])
    assert own_notes(told()) == ["Sign each commit"]
    write(index, f"{FULL}- Something else")
    assert own_notes(told(follows=False)) == []


def test_notes_take_only_room_that_is_left(store, app, told):
    before = told(max_tokens=300)
    notes = "".join(f"- Report {n} is kept in folder r{n}\n" for n in range(40))
    write(claude_notes(app) / "MEMORY.md", FULL + notes)
    after = told(max_tokens=300)
    assert 0 < len(after) - len(before) <= 300 and own_notes(after)
    assert {*before.split("\n")} < {*after.split("\n")}


def test_codex_is_told_the_middle_of_its_summary_for_this_project(home, app, tmp_path, store, told):
    other = repository(tmp_path / "other")
    remember(store, "We use Redis", ensure_project(store, str(other)).id)
    filler = "- keywords: " + "word " * 1100 + "\n"
    middle = "".join(
        f"### {folder}\n- learnings: {note}\n"
        for folder, note in ((app, "Lint on save"), (other, "Tag each release"))
    )
    summary = f"v1\n## What's in Memory\n{filler}{middle}{filler}"
    write(home / ".codex/memories/memory_summary.md", summary)
    assert own_notes(told("codex")) == []  # its memory is off
    write(home / ".codex/config.toml", "[features]\nmemories = true")
    assert own_notes(told("codex")) == ["Lint on save"]
