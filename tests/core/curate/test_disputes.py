from dataclasses import replace

import pytest

from memtui.core.clock import DAY
from memtui.core.curate import conflicts
from memtui.core.curate.advice import advise, why_they_clash
from memtui.core.curate.facts import edit
from memtui.core.curate.remember import remember
from memtui.core.curate.undo import undo
from memtui.core.errors import RefusedError
from memtui.core.maintenance.forget import forget, text_target
from memtui.core.model import Authority, Kind, Party
from memtui.core.store.conflicts import list_conflicts, overrides_of
from memtui.core.store.projects import ensure_project
from memtui.core.store.view import EVERYTHING
from support import statuses, stored_bytes

MYSQL, POSTGRES = "We use MySQL", "We use PostgreSQL"


@pytest.fixture
def conflict(store, shop):
    remember(store, MYSQL, shop)
    remember(store, POSTGRES, shop)
    return list_conflicts(store, EVERYTHING)[0]


@pytest.mark.parametrize(
    ("older", "newer", "side", "because"),
    [
        ({}, {"confirmed_at": 9 * DAY}, POSTGRES, "you last said it 9 days after"),
        ({"confirmed_at": 3 * DAY}, {}, MYSQL, "said it 3 days after"),
        ({}, {"confirmed_at": 90 * DAY, "authority": Authority.AGENT}, MYSQL, "only an agent"),
        ({"occasions": 3}, {}, MYSQL, "said 3 times, and the other once"),
        ({"occasions": 4}, {"confirmed_at": 2 * DAY}, None, "4 times, but the other 2 days later"),
        ({"occasions": 4}, {"confirmed_at": 60 * DAY}, POSTGRES, "60 days"),
        ({"authority": Authority.CURATED}, {"confirmed_at": DAY}, None, "confirmed the older"),
        ({"authority": Authority.CURATED}, {}, MYSQL, "you confirmed it"),
        (
            {"authority": Authority.CURATED},
            {"change_announced_at": 2, "confirmed_at": 2},
            POSTGRES,
            "a change",
        ),
        ({}, {}, None, "within a day"),
        (
            {"authority": Authority.REPOSITORY},
            {"authority": Authority.REPOSITORY, "confirmed_at": 9 * DAY},
            None,
            "both come from files",
        ),
    ],
)
def test_a_side_is_suggested_only_on_some_ground(conflict, older, newer, side, because):
    level = {"confirmed_at": 0, "authority": Authority.PERSON}
    older, newer = (
        replace(conflict.older, **level | older),
        replace(conflict.newer, **level | newer),
    )
    advice = advise(replace(conflict, older=older, newer=newer))
    assert (advice.keep and advice.keep.text) == side and because in advice.because


@pytest.mark.parametrize(
    ("text", "qualifier", "reads"),
    [
        ("We use MySQL.", "for billing", "We use MySQL for billing."),
        ("Use tabs because gofmt does", " in  Go. ", "Use tabs in Go because gofmt does"),
        ("We use MySQL", r"legacy \1", r"We use MySQL (legacy \1)"),
        ("We use MySQL", " ", "We use MySQL"),
    ],
)
def test_a_qualifier_reads_on(text, qualifier, reads):
    assert conflicts.qualified(text, qualifier) == reads


def test_keeping_both_with_qualifiers_is_one_step(store, conflict):
    with pytest.raises(RefusedError, match="not 99"):
        conflicts.keep_both(store, conflict, qualifiers={99: "in CI"})
    conflicts.keep_both(store, conflict, qualifiers={conflict.older.id: "for billing"})
    assert statuses(store) == {f"{MYSQL} for billing": "current", POSTGRES: "current"}
    undo(store)
    assert statuses(store) == {MYSQL: "disputed", POSTGRES: "disputed"}


def test_the_person_marks_a_conflict_that_the_resolver_cannot_see(store, shop):
    a, b = remember(store, "Ship on Fridays", shop), remember(store, "Weekends stay quiet", shop)
    marked = conflicts.dispute(store, a, b, "zanzibar days")
    assert why_they_clash(marked) == "You marked them as conflicting: zanzibar days."
    with pytest.raises(RefusedError, match="already known"):
        conflicts.dispute(store, marked.older, marked.newer)
    assert edit(store, marked.older, a.text, Kind.LESSON).status == "disputed"
    undo(store), undo(store)
    assert {*statuses(store).values()} == {"current"}
    conflicts.dispute(store, a, b, "zanzibar days")
    forget(store, text_target("zanzibar"))
    assert b"zanzibar" not in stored_bytes(store)


def test_an_imports_mark_is_not_called_the_persons(conflict):
    imported = replace(conflict, marked=True, raised_by=Party.IMPORT, reason="marked in mason")
    assert why_they_clash(imported) == "An import says that they conflict: marked in mason."


def test_marking_respects_scopes(store, shop):
    own, everywhere = remember(store, "Ship on Fridays", shop), remember(store, "Be calm", None)
    elsewhere = remember(store, "Stay quiet", ensure_project(store, "/home/dev/blog").id)
    with pytest.raises(RefusedError, match="different projects"):
        conflicts.dispute(store, own, elsewhere)
    assert conflicts.dispute(store, own, everywhere) is None
    assert [fact.id for fact in overrides_of(store, own.id)] == [everywhere.id]
