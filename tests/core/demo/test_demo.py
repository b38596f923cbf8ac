"""The demo's answers go through the real checks. These tests notice when one no longer passes."""

import os

import pytest

from memtui.core import clock
from memtui.core.audit.report import Mark
from memtui.core.demo import demo_home
from memtui.core.demo.scripts import all_scripts
from memtui.core.model import Authority, Kind, Status
from memtui.core.store.conflicts import list_conflicts
from memtui.core.store.counts import count_memory
from memtui.core.store.facts import list_receipts, select_facts
from memtui.core.store.ledger import list_ledger
from memtui.core.store.open import open_store
from memtui.core.store.view import EVERYTHING, View
from memtui.hooks.memory import demo_memory
from support import stored_bytes


@pytest.fixture
def demo():
    with demo_home() as home, open_store(home) as store:
        yield store
    assert not home.data.exists()


def test_it_has_something_for_every_pane(demo):
    counts = count_memory(demo, EVERYTHING)
    assert (counts.sessions, counts.conflicts) == (16, 3)
    assert all(0 < len(c.reason.split()) < 5 for c in list_conflicts(demo, EVERYTHING))
    assert len(select_facts(demo, "status = 'superseded'")) == 2
    assert len(select_facts(demo, "scope = 'global'")) == 2
    assert b"not-a-real-password" not in demo.home.store.read_bytes()
    assert b"[redacted]" in stored_bytes(demo)


def test_its_facts_are_the_answers_and_only_the_unsure_or_unproven_wait(demo):
    answered = [fact for script in all_scripts(clock.now()) for fact in script.table["fact"]]
    facts = select_facts(demo, "1")
    assert {fact.text for fact in facts} == {fact["text"] for fact in answered}
    waiting = {fact.text for fact in facts if fact.status is Status.PROPOSED}
    unsure = {fact["text"] for fact in answered if not fact["sure"]}
    (unproven,) = waiting - unsure
    assert unsure < waiting and "jsdom" in unproven
    lessons = [fact for fact in facts if fact.kind is Kind.LESSON and fact.in_force]
    assert Authority.AGENT in {lesson.authority for lesson in lessons}


def test_each_decision_has_a_reason_and_the_options_turned_down(demo):
    decisions = list_ledger(demo, EVERYTHING, decisions_only=True)
    assert len(decisions) == 7
    assert all(entry.rationale and entry.alternatives for entry in decisions)
    assert {entry.actor for entry in decisions} == {"person"}
    (picked,) = (entry for entry in decisions if "cursor" in entry.text)
    pick, proposal = list_receipts(demo, picked.fact_id)
    assert (proposal.speaker, pick.speaker) == ("claude", "person") and pick.quote.startswith("2.")


def test_its_agents_have_files_with_something_to_see_and_the_real_home_is_left_alone(
    home, monkeypatch
):
    (home / "claude").mkdir()
    (home / "claude/CLAUDE.md").write_text("- Answer in British English\n")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "claude"))
    before = dict(os.environ)
    with demo_memory() as memory:
        shop = memory.within(View(memory.projects.list()[0].id))
        audit = shop.brief.audit("claude")
        assert {mark for s in audit.sources for mark in s.marks} == {*Mark} - {Mark.PAST_LIMIT}
        assert [line.text for line in memory.drift.list()] == ["Background jobs use Celery"]
        targets = memory.drift.targets(memory.facts.list()[0])
        files = [*(source.file for source in audit.sources[1:]), *(t.path for t in targets)]
        assert not any(file.startswith(str(home)) for file in files) and audit.lacking
    assert dict(os.environ) == before and not any(map(os.path.exists, files))
