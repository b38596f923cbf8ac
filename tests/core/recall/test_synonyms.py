"""What a model's synonyms and a project's everyday words do to recall and search."""

from dataclasses import replace

import pytest

from memtui.core import clock
from memtui.core.config.recall import Limits
from memtui.core.distill.claims import parse_fact
from memtui.core.model import Authority, Kind, Receipt, Statement
from memtui.core.recall.relevant import relevant_facts
from memtui.core.resolve.resolver import learn
from memtui.core.search.find import search_facts
from memtui.core.store.journal import MEMTUI, Action
from memtui.core.store.view import View

SCANNER = "The scanner drops parcels unless its driver is restarted after each firmware update"


@pytest.fixture
def read(store, shop):
    """Stores a fact as a model gives it."""

    def read(text, *synonyms, kind=Kind.LESSON):
        claim = parse_fact(text).claim
        claim = replace(claim, kind=kind, confidence=0.9, keywords=claim.keywords + synonyms)
        receipt = Receipt(quote=text, speaker="claude", authority=Authority.AGENT, at=clock.now())
        with store.writing():
            return learn(Action(store, MEMTUI), Statement(claim, text), receipt, shop, among=[]).id

    return read


@pytest.fixture
def recalled(store, shop):
    def recalled(prompt, session=""):
        return relevant_facts(store.db, shop, prompt, session, [], clock.now(), Limits())[1]

    return recalled


@pytest.mark.parametrize(
    ("prompt", "applies"),
    [
        ("barcodes stopped coming thru", True),
        ("the wireless handset is dead again", True),
        ("is the wireless down in the office?", False),
        ("make the hero banner taller", False),
    ],
)
def test_a_whole_synonym_recalls_a_fact(read, recalled, prompt, applies):
    fact = read(SCANNER, "barcode", "wireless handset")
    assert recalled(prompt) == ([fact] if applies else [])


def test_search_finds_a_synonym_after_the_word_itself(store, shop, read):
    by_synonym, by_word = read(SCANNER, "barcode"), read("Barcodes on wet parcels can't be read")
    assert [hit.id for hit in search_facts(store, View(shop), "barcode")] == [by_word, by_synonym]


@pytest.mark.xfail(strict=True, reason="a word that the lexicon lacks is taken for a name")
def test_a_rare_word_from_the_middle_of_a_long_fact_is_not_enough(read, recalled):
    read(f"{SCANNER}, because Zebra keeps a stale socket to the conveyor")
    assert recalled("paint the conveyor") == []


def test_a_word_from_the_middle_of_a_long_fact_is_not_enough(read, recalled):
    fact = read(f"{SCANNER}, because Zebra keeps a stale socket to the conveyor")
    assert recalled("paint the socket") == []
    assert recalled("ask zebra") == recalled("stale socket on the conveyor") == [fact]


def test_a_word_of_every_session_recalls_a_rule_but_no_lesson(said, read, recalled):
    lesson, rule = read(SCANNER, "barcode"), read("Pallets are stacked two high", kind=Kind.RULE)
    assert recalled("rename the scanner") == [lesson]
    for days_ago in range(1, 6):
        said("move the scanner beside the pallets", days_ago=days_ago)
    assert recalled("rename the scanner") == []
    assert recalled("scanner lost a barcode") == [lesson]
    assert recalled("rename the pallets") == [rule]
