import pytest

from memtui.core.curate.remember import remember
from memtui.core.distill.claims import parse_fact
from memtui.core.model import Claim, Kind
from memtui.core.resolve.neighbours import NEIGHBOURS, neighbours
from memtui.core.store.view import EVERYTHING, GLOBAL_ONLY


@pytest.mark.parametrize(
    ("stored", "said"),
    [
        ("We use Airflow", "Dagster runs everything"),
        ("Be concise", "I like it verbose"),
        ("No creds in logs", "Print the secret"),
    ],
)
def test_facts_with_no_word_in_common_are_neighbours(store, stored, said):
    fact = remember(store, stored, None)
    remember(store, "The office is in Oslo", None)
    bare = Claim(text=said, kind=Kind.RULE)  # without keywords, as a model may give it
    assert [found.id for found in neighbours(store, bare, EVERYTHING)] == [fact.id]


def test_a_rival_is_found_among_many_facts_with_more_words_in_common(store):
    rival = remember(store, "We use Airflow", None)
    for n in range(NEIGHBOURS + 5):
        remember(store, f"The nightly billing report{n} needs the ledger{n}", None)
    claim = parse_fact("Dagster runs the nightly billing").claim
    assert rival.id in [found.id for found in neighbours(store, claim, EVERYTHING)]


def test_common_words_still_find_a_fact_when_the_rare_ones_are_elsewhere(store, shop, monkeypatch):
    monkeypatch.setattr("memtui.core.resolve.neighbours.ENOUGH_TO_RANK", 1)
    remember(store, "The office is in Oslo", shop)
    near = [remember(store, f"Every {thing} needs a badge", None) for thing in ("desk", "guest")]
    claim = Claim(text="badge Oslo", kind=Kind.RULE)
    assert {found.id for found in neighbours(store, claim, GLOBAL_ONLY)} == {f.id for f in near}
