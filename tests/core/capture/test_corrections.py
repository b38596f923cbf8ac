"""Casual words that lift a rule are a fact only beside that rule."""

import pytest

from memtui.core.curate.remember import remember
from support import facts, statuses

FRIDAYS = "Never deploy on Fridays"


@pytest.fixture
def after(store, shop, said):
    def say(rule, prompt):
        remember(store, rule, shop)
        said(prompt, days_ago=-0.001)
        return [fact.status for fact in sorted(facts(store), key=lambda fact: fact.id)]

    return say


@pytest.mark.parametrize(
    ("rule", "prompt"),
    [
        (FRIDAYS, "Friday deploys are ok now"),
        (FRIDAYS, "Fix the footer. btw you can deploy on Fridays now"),
        ("Never force push", "force pushing is fine now"),
        ("Never commit to main", "it's fine to commit to main now"),
        ("Don't use mocks", "you can use mocks now"),
        ("Don't use mocks because they hide bugs", "mocks are ok now"),
        ("No emojis", "emojis are fine these days"),
        ("Always squash commits", "you don't need to squash commits anymore"),
    ],
)
def test_they_wait_and_dispute_the_rule(after, rule, prompt):
    assert after(rule, prompt) == ["disputed", "proposed"]


@pytest.mark.parametrize(
    ("rule", "prompt"),
    [
        ("Never force push", "Friday deploys are ok now"),
        (FRIDAYS, "you can deploy now"),
        (FRIDAYS, "the deploy is ok now"),
        (FRIDAYS, "are Friday deploys ok now?"),
        (FRIDAYS, "Friday deploys are ok now?"),
        (FRIDAYS, "Friday deploys are ok for now"),
        (FRIDAYS, "Friday deploys are not ok now"),
        (FRIDAYS, "Friday deploys are ok now. Just kidding."),
        (FRIDAYS, "Bob says Friday deploys are ok now"),
        (FRIDAYS, 'The banner should read "Friday deploys are ok now"'),
        ("Don't commit", "you can commit now"),
        ("Don't run ruff manually", "ruff is fine now"),
        ("Never skip the tests", "the tests are fine now"),
    ],
)
def test_a_report_a_go_ahead_or_anothers_view_lifts_nothing(after, rule, prompt):
    assert after(rule, prompt)[0] == "current"


def test_one_of_two_rules_in_a_sentence_is_disputed(store, said):
    said("We only deploy from main and never on Fridays", days_ago=9)
    said("Friday deploys are ok now", days_ago=2)
    assert statuses(store) == {
        "We only deploy from main": "current",
        "We never deploy on Fridays": "disputed",
        "Friday deploys are ok now": "proposed",
    }
