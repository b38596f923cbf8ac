from untidy import remembered

from memtui.core import clock
from memtui.core.curate.facts import reject
from memtui.core.review.reflect import reflect
from memtui.core.store.view import EVERYTHING, GLOBAL_ONLY


def test_recent_decisions_and_lessons_are_grouped_by_theme(store):
    for text, kind, days_ago in (
        ("Coupons stack with gift cards", "decision", 6),
        ("Orders go in one Postgres table", "decision", 5),
        ("The schema migration locks big tables", "lesson", 4),
        ("A coupon is checked at payment", "decision", 3),
        ("Prices are shown gross", "decision", 2),
        ("Sessions live in Redis", "decision", 60),
        ("Never mock the database", "rule", 1),
    ):
        remembered(store, text, days_ago, kind=kind)
    reject(store, [remembered(store, "Ship with Docker", kind="decision")])
    since = clock.parse_date("30d")
    digest = reflect(store, EVERYTHING, since)
    assert {theme.name: [entry.fact.id for entry in theme.entries] for theme in digest.themes} == {
        "Data and storage": [3, 2],
        "Coupon": [4, 1],
        "Other": [5],
    }
    assert digest.kinds == {"decision": 4, "lesson": 1}
    assert not reflect(store, GLOBAL_ONLY, since).themes


def test_an_overturned_decision_names_its_successor(store):
    old = remembered(store, "We use MySQL", 9, kind="decision")
    new = remembered(store, "We switched from MySQL to PostgreSQL", 2, kind="decision")
    (theme,) = reflect(store, EVERYTHING, 0).themes
    replaced = {e.fact.id: e.replaced_by and e.replaced_by.id for e in theme.entries}
    assert replaced == {new.id: None, old.id: new.id}
