"""What the local judge does with listed facts, and with a file's word against a global fact."""

from unittest.mock import patch

import pytest
from judging import CHANGE, CLASH, SAME
from listing import Clone

from memtui.core import clock
from memtui.core.api.conflicts import advise

REVIEW = "Every change needs a second reviewer"
PEERS = "Nothing merges without a colleague's approval"
ALONE = "Merge your own pull requests right away"


@pytest.fixture
def clone(store, tmp_path, models):
    return Clone(store, tmp_path / "shop")


def test_one_rule_in_two_wordings_has_one_conflict_with_a_note(clone, models):
    models.say(SAME, REVIEW, PEERS)
    for rule in (REVIEW, PEERS):
        models.say(CLASH, rule, ALONE)
    clone.says(clone.notes, ALONE)
    clone.says("AGENTS.md", REVIEW)
    clone.says("CLAUDE.md", PEERS)
    assert clone.conflicts() == [{REVIEW, ALONE}] and len(clone.fact(REVIEW).places) == 2
    clone.says("AGENTS.md", "Use tabs for indentation")
    assert clone.conflicts() == [{PEERS, ALONE}]


def test_a_line_that_says_the_same_gives_a_fact_nothing(clone, models):
    models.say(SAME, REVIEW, PEERS)
    before = clone.memory().facts.remember(REVIEW)
    clone.says("AGENTS.md", PEERS)
    assert clone.memory().facts.list() == [before] and clone.fact(REVIEW).places


def test_only_the_person_announces_a_change(clone, models):
    models.say(CHANGE, REVIEW, ALONE)
    models.say(CHANGE, PEERS, ALONE)
    with patch.object(clock, "now", return_value=clock.now() - 30 * clock.DAY):
        clone.memory().facts.remember(REVIEW)
    clone.says("AGENTS.md", ALONE)
    assert clone.states() == {REVIEW: "current", ALONE: "listed"}
    clone.memory().facts.remember(PEERS)
    assert clone.overruled() == [ALONE] and not clone.conflicts()


def test_a_false_conflict_with_a_line_is_closed(clone):
    clone.memory().facts.remember("We use MySQL")
    clone.says("AGENTS.md", "We use PostgreSQL")
    assert not clone.conflicts() and clone.states()["We use PostgreSQL"] == "listed"


def test_lines_crowd_out_no_rival_in_force(clone, models):
    models.say(CLASH, REVIEW, ALONE)
    clone.says("AGENTS.md", *(f"Job {name} logs to logs/{name}.log" for name in "abcdefghij"))
    for text in (REVIEW, ALONE):
        clone.memory().facts.remember(text)
    assert clone.conflicts() == [{REVIEW, ALONE}]


def test_an_imported_line_against_a_global_fact_is_a_conflict_there(store, clone, models, tmp_path):
    blog, memory = Clone(store, tmp_path / "blog"), clone.memory()
    models.say(CLASH, REVIEW, ALONE)
    memory.facts.remember(REVIEW, everywhere=True)
    elsewhere = blog.brief()
    memory.transfer.import_path(clone.write("AGENTS.md", ALONE))
    (conflict,) = memory.conflicts.list()
    assert advise(conflict).keep is None and "VERSUS" in clone.brief()
    assert blog.brief() == elsewhere
    memory.conflicts.keep(conflict, clone.fact(ALONE))
    assert REVIEW not in clone.brief() and ALONE in clone.brief() and blog.brief() == elsewhere
