import pytest

from memtui.core import clock
from memtui.core.config.recall import Limits
from memtui.core.curate import conflicts
from memtui.core.curate.facts import accept, demote, edit, merge, pin
from memtui.core.curate.remember import remember
from memtui.core.curate.undo import undo
from memtui.core.errors import RefusedError
from memtui.core.maintenance.forget import fact_target, forget, text_target
from memtui.core.recall.relevant import relevant_facts
from memtui.core.search.find import search, search_facts
from memtui.core.store.conflicts import list_conflicts
from memtui.core.store.facts import get_fact, list_receipts
from memtui.core.store.projects import ensure_project
from memtui.core.store.view import EVERYTHING, View
from support import facts, stored_bytes

KEPT, ALIAS, THIRD = (
    "Keep handlers thin",
    "Controllers hold no zanzibar logic",
    "Routes only delegate",
)


@pytest.fixture
def pair(store, shop):
    return remember(store, KEPT, shop), remember(store, ALIAS, shop)


def test_the_alias_is_found_counts_as_a_repeat_and_keeps_its_receipt(store, shop, pair):
    kept = merge(store, pair[0], [pair[1]])
    assert kept.aliases == (ALIAS,) and get_fact(store, pair[1].id).merged
    assert {receipt.quote for receipt in list_receipts(store, kept.id)} == {KEPT, ALIAS}
    assert [fact.id for fact in search_facts(store, View(shop), "zanzibar thin", 10).hits] == [
        kept.id
    ]
    assert [hit.id for hit in search(store, View(shop), "zanzibar", 10).hits] == [kept.id]
    told, _ = relevant_facts(store.db, shop, "What about zanzibar?", "s", [], clock.now(), Limits())
    assert KEPT in told and ALIAS not in told
    again = remember(store, ALIAS, shop)
    assert (again.id, again.text, again.times_said) == (kept.id, KEPT, 3)


def test_undo_parts_them_again(store, shop, pair):
    merge(store, pair[0], [pair[1]])
    assert undo(store).summary == f"merged “{ALIAS}”"
    assert {(f.status, f.times_said, f.aliases) for f in facts(store)} == {("current", 1, ())}
    assert [fact.text for fact in search_facts(store, View(shop), "zanzibar", 10).hits] == [ALIAS]


def test_aliases_pins_and_conflicts_follow_a_second_merge(store, shop, pair):
    first = merge(store, pair[0], [pair[1]])
    conflicts.dispute(store, *pin(store, [first], True), remember(store, "Views do it all", shop))
    kept = merge(store, remember(store, THIRD, shop), [get_fact(store, first.id)])
    assert ({*kept.aliases}, kept.pinned, kept.status) == ({KEPT, ALIAS}, True, "disputed")
    assert remember(store, ALIAS, shop).id == kept.id


def test_a_new_meaning_ends_the_aliases_and_accepting_one_parts_it(store, shop, pair):
    kept = merge(store, pair[0], [pair[1]])
    assert edit(store, kept, f"{KEPT}.").aliases
    assert not edit(store, get_fact(store, kept.id), "Deploy on Tuesdays").aliases
    undo(store)
    assert accept(store, [get_fact(store, pair[1].id)])[0].status == "current"
    assert not get_fact(store, kept.id).aliases


def test_no_project_loses_a_fact_by_a_merge(store, shop, pair):
    elsewhere = remember(store, THIRD, ensure_project(store, "/home/dev/blog").id)
    for duplicates, cause in (([elsewhere], "different projects"), ([pair[0]], "two different")):
        with pytest.raises(RefusedError, match=cause):
            merge(store, pair[0], duplicates)
    assert merge(store, pair[1], [remember(store, "Be brief", None)]).scope == "global"
    demote(store, [merge(store, pair[0], [elsewhere], everywhere=True)])
    assert get_fact(store, elsewhere.id).status == "current"


@pytest.mark.parametrize("named", ["text", "kept", "alias"])
def test_forget_reaches_an_alias(store, pair, named):
    merge(store, pair[0], [pair[1]])
    targets = {"kept": fact_target(pair[0]), "alias": fact_target(pair[1])}
    forget(store, targets.get(named) or text_target("zanzibar"))
    assert b"zanzibar" not in stored_bytes(store)
    assert [fact.text for fact in facts(store)] == [KEPT] * (named != "kept")
    assert not list_conflicts(store, EVERYTHING)
