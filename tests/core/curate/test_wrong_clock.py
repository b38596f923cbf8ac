"""A fact with a date in the future."""

import pytest

from memtui.core import clock
from memtui.core.curate import facts as curate
from memtui.core.curate.remember import remember
from memtui.core.store.ledger import list_ledger
from memtui.core.store.view import EVERYTHING
from support import fact_about, facts, statuses

MYSQL, SWITCH = "We use MySQL", "We switched to Postgres"


@pytest.fixture(params=["the transcript's", "this machine's"])
def ahead(request, said, monkeypatch):
    """Captures a prompt while one of the two clocks is a year ahead."""

    def capture(prompt):
        with monkeypatch.context() as patch:
            if request.param == "this machine's":
                then = clock.now() + 365 * clock.DAY
                patch.setattr(clock, "now", lambda: then)
            said(prompt, days_ago=1 if request.param == "this machine's" else -365)

    return capture


@pytest.mark.parametrize("days_ago", [1, 0])
def test_it_can_be_superseded(store, said, ahead, days_ago):
    ahead(MYSQL)
    said(SWITCH, days_ago=days_ago)
    assert statuses(store) == {MYSQL: "superseded", SWITCH: "current"}


def test_a_change_from_the_future_does_not_silence_the_year_to_come(store, said, ahead, shop):
    said(MYSQL, days_ago=9)
    ahead(SWITCH)
    assert statuses(store) == {MYSQL: "superseded", SWITCH: "current"}
    assert remember(store, MYSQL, shop).status == "disputed"


def test_it_ages_from_when_it_was_read_and_can_be_confirmed(store, said, ahead):
    said("We use pnpm", days_ago=9)
    ahead(MYSQL)
    fact = fact_about(store, "MySQL")
    assert max(fact.confirmed_at, fact.valid_from) <= clock.now()
    (confirmed,) = curate.confirm(store, [fact])
    assert fact.confirmed_at < confirmed.confirmed_at <= clock.now()


def test_it_does_not_stay_on_top(store, said, shop):
    said(MYSQL, days_ago=-365)
    remember(store, "We use pnpm", shop)
    assert facts(store)[0].text == list_ledger(store, EVERYTHING)[0].text == "We use pnpm"
