"""A fact's vector from the lexicon is there when a write ends, and follows the fact's words."""

import sqlite3
from contextlib import closing

import pytest

from memtui.core.curate import facts as curate
from memtui.core.curate.remember import remember
from memtui.core.store.fact_cues import nearest_facts
from memtui.core.text import lexicon
from memtui.core.text.lexicon import Lexicon, cosine
from support import memory_on

FACTS = ("Wine needs an age check", "Trucks are refuelled overnight", "The violin is tuned daily")


def vector_of(text):
    known = Lexicon()
    known.look_up(text.split())
    return known.vector(text.split())


def nearest(store, text, condition="1"):
    return nearest_facts(store.db, vector_of(text), condition, 1)


@pytest.fixture
def facts(store, shop):
    return [remember(store, text, shop) for text in FACTS]


def test_a_fact_is_found_with_no_word_in_common(store, facts):
    found = [nearest(store, text) for text in ("beer", "lorry diesel", "cello")]
    assert found == [[fact.id] for fact in facts]
    assert nearest(store, "beer", f"f.id != {facts[0].id}") != [facts[0].id]
    assert nearest(store, "beer", "0") == []


def test_it_follows_an_edit_and_its_undo(store, facts):
    curate.edit(store, facts[0], "Horses are fed hay at dawn")
    assert nearest(store, "pony") == [facts[0].id]
    memory_on(store).undo()
    assert nearest(store, "beer") == [facts[0].id]


def test_it_goes_when_its_fact_is_forgotten(store, facts):
    maintenance = memory_on(store).maintenance
    maintenance.forget(maintenance.plan_forget(fact=facts[0].id))
    assert store.column("SELECT id FROM fact_cues") == [fact.id for fact in facts[1:]]


def test_a_write_from_outside_empties_it_until_our_next(store, facts):
    with closing(sqlite3.connect(store.home.store)) as other, other:
        other.execute("UPDATE facts SET terms = 'horses' WHERE id = ?", (facts[0].id,))
    assert store.value("SELECT vector FROM fact_cues WHERE id = ?", (facts[0].id,)) is None
    assert nearest(store, "cello") == [facts[2].id]
    with store.writing():
        pass
    assert nearest(store, "pony") == [facts[0].id]


def test_an_unknown_word_is_like_itself_only():
    assert cosine(vector_of("zorblax"), vector_of("zorblaxes")) == pytest.approx(1)
    assert abs(cosine(vector_of("zorblax"), vector_of("zorblay"))) < 0.25


def test_the_lexicon_is_found_in_a_folder_of_any_name(tmp_path, monkeypatch):
    expected, copy = vector_of("wine"), tmp_path / "50%25 #1 é.db"
    with open(lexicon.TABLE, "rb") as table:
        copy.write_bytes(table.read())
    monkeypatch.setattr(lexicon, "TABLE", str(copy))
    assert vector_of("wine") == expected
