"""Merging and replacing never drop a word that says something."""

import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from memtui.core.curate import facts as curate
from memtui.core.curate.advice import advise
from memtui.core.curate.projects import merge_projects
from memtui.core.curate.remember import remember
from memtui.core.distill.claims import parse_fact
from memtui.core.model import Claim, Kind
from memtui.core.resolve.compare import Relation, compare, restates
from memtui.core.store.conflicts import list_conflicts
from memtui.core.store.projects import ensure_project, get_project
from memtui.core.store.view import EVERYTHING
from memtui.core.text.patterns import wordset
from pairs import DIFFERENT, LONGER, SWAPPED
from support import SHOP, facts, memtui, statuses

REPEATS = [
    ("We use pnpm", "we use pnpm."),
    ("We use pnpm", "Always use `pnpm`!"),
    ("We use pnpm", "pnpm is our package manager"),
    ("We use PostgreSQL", "Our database is Postgres"),
    ("We use pytest", "Use pytest for tests, please"),
    ("Never push to main", "Don’t ever push to main"),
    ("Never push to main", "NEVER PUSH TO MAIN"),
    ("Never push to main", "Remember: we do not push to main in this repo"),
    ("Never deploy on Fridays", "never deploy on fridays"),
    ("Always run the tests before committing", "Before you commit, run tests"),
    ("Never log request bodies", "Request bodies must not be logged"),
    ("Orders are stored in MySQL", "We store orders in MySQL"),
    ("The timeout is 60s", "Timeout is one minute"),
    ("Fixtures live in tests/data/", "Fixtures go in `tests/data/`"),
    (SWAPPED[0], f"{SWAPPED[0].lower()}."),
]


def relation(first, second):
    a, b = parse_fact(first).claim, parse_fact(second).claim
    assert compare(a, b).relation is compare(b, a).relation
    return compare(a, b).relation


@pytest.mark.parametrize(("first", "second"), DIFFERENT)
def test_facts_that_differ_are_not_the_same(first, second):
    assert relation(first, second) is not Relation.SAME


@pytest.mark.parametrize("pair", [SWAPPED, LONGER])
def test_they_are_neither_offered_for_merging_nor_taken_as_the_persons_words(pair):
    assert relation(*pair) is Relation.UNRELATED
    assert not restates(*(parse_fact(text).claim for text in pair))


@pytest.mark.parametrize(("first", "second"), REPEATS)
def test_a_plain_repeat_is_the_same(first, second):
    assert relation(first, second) is Relation.SAME


def test_the_same_words_for_other_paths_are_another_fact():
    everywhere = Claim(text="Never write new tests", kind=Kind.RULE)
    limited = Claim(text=everywhere.text, kind=Kind.RULE, paths=("legacy/**",))
    assert compare(everywhere, limited).relation is Relation.UNRELATED


def by_capture(store, said, shop, first, second):
    said(first, days_ago=3)
    said(second, days_ago=2)


def by_remembering(store, said, shop, first, second):
    remember(store, first, shop)
    remember(store, second, shop)


def by_import(store, said, shop, first, second):
    remember(store, first, shop)
    (rules := store.home.data.parent / "AGENTS.md").write_text(f"- {second}\n")
    memtui("import", rules, "--project", SHOP, "--yes")


def by_promotion(store, said, shop, first, second):
    blog = ensure_project(store, "/home/dev/blog").id
    curate.promote(store, [remember(store, first, shop), remember(store, second, blog)])


def by_a_project_merge(store, said, shop, first, second):
    blog = ensure_project(store, "/home/dev/blog")
    remember(store, first, shop)
    remember(store, second, blog.id)
    merge_projects(store, blog, get_project(store, shop))


def by_an_edit(store, said, shop, first, second):
    remember(store, first, shop)
    curate.edit(store, remember(store, "Keep answers short", shop), second)


@pytest.mark.parametrize("pair", [SWAPPED, LONGER, LONGER[::-1]])
@pytest.mark.parametrize(
    "way", [by_capture, by_remembering, by_import, by_promotion, by_a_project_merge, by_an_edit]
)
def test_no_way_in_loses_either(store, said, shop, way, pair):
    way(store, said, shop, *pair)
    held = [fact.text.lower() for fact in facts(store) if fact.in_force]
    assert len(held) == 2
    for clause in (clause for text in pair for clause in text.lower().split(", so ")):
        assert any(clause in text for text in held)


def test_a_merge_keeps_every_reason(store, shop):
    remember(store, "We use Vite", shop, rationale="the team knows it")
    remember(store, "We use Vite because it is fast", shop)
    edited = remember(store, "Keep answers short", shop, rationale="it has plugins")
    curate.edit(store, edited, "Use Vite")
    (fact,) = [fact for fact in facts(store) if fact.in_force]
    assert fact.rationale == "the team knows it; it is fast; it has plugins"


TELLING = sorted(
    wordset("""main develop staging worker gateway lint deploy merge copy Redis Docker pnpm C C++ C#
    userId user_id --force -f -F < > = 2 3 3.1 src/ `make` nur nicht siempre 本番 only some most
    should may can unless except if without until before after from to into over not""")
)
SMALL = sorted(wordset("we use the our is are a in on for with always please , ."))
BETWEEN = sorted(wordset("into before after from to over in on for with is uses calls than as"))
sentences = st.lists(st.sampled_from(TELLING + SMALL), min_size=2, max_size=9)


def is_same(first, second):
    texts = (re.sub(r" ([,.])", r"\1", " ".join(words)) for words in (first, second))
    return compare(*(Claim(text=text, kind=Kind.RULE) for text in texts)).relation is Relation.SAME


@settings(max_examples=settings.default.max_examples * 4)
@given(sentences, st.sampled_from(TELLING), st.integers(0, 9), st.sampled_from(SMALL), st.data())
def test_adding_a_telling_word_anywhere_makes_another_fact(words, word, at, small, data):
    longer = [*words[:at], word, *words[at:]]
    longer.insert(data.draw(st.integers(0, len(longer))), small)
    assert not is_same(words, longer)


@settings(max_examples=settings.default.max_examples * 4)
@given(sentences, st.sampled_from(TELLING), st.data())
def test_changing_a_telling_word_makes_another_fact(words, word, data):
    at = data.draw(st.integers(0, len(words) - 1))
    assume(words[at] != word)
    assert not is_same(words, [*words[:at], word, *words[at + 1 :]])


@settings(max_examples=settings.default.max_examples * 4)
@given(
    st.sampled_from(["", "Never", "Always run", "We use", "Copy", "Don't put the"]),
    st.permutations(["main", "the worker", "Redis", "Docker", "`lint`", "src/", "users"]),
    st.sampled_from(BETWEEN),
    st.sampled_from(["", "first", "in CI", ", please"]),
)
def test_swapping_two_roles_makes_another_fact(lead, things, between, tail):
    a, b = things[:2]
    assume((between, lead) != ("is", ""))  # "Redis is the worker" is "the worker is Redis"
    assert not is_same([lead, a, between, b, tail], [lead, b, between, a, tail])


@pytest.mark.parametrize(
    ("old", "change"),
    [
        ("We use MySQL and never commit .env files", "We switched to Postgres"),
        ("We use MySQL and Redis", "We switched from MySQL to Postgres"),
        ("We use MySQL with Prisma", "We switched from MySQL to Postgres"),
        ("We use pnpm, so never commit package-lock.json", "We switched from pnpm to bun"),
        ("We use Jest. Keep snapshots small", "We switched to Vitest"),
        ("The timeout is 30s and uploads are scanned", "The timeout is now 60s"),
        ("We use Python and Go", "We switched from Go to Rust"),
    ],
)
def test_a_change_to_half_of_a_fact_retires_neither(store, shop, old, change):
    remember(store, old, shop)
    remember(store, change, shop)
    assert statuses(store) == {old: "disputed", change: "disputed"}
    assert advise(*list_conflicts(store, EVERYTHING)).keep is None


@pytest.mark.parametrize(
    ("old", "change"),
    [
        ("We use MySQL because it is simple, and cheap", "We switched to Postgres"),
        ("Use pnpm, not npm", "We switched from pnpm to bun"),
        ("For orders, we use MySQL", "We switched orders from MySQL to Postgres"),
    ],
)
def test_a_change_to_all_of_a_fact_still_replaces_it(store, shop, old, change):
    remember(store, old, shop)
    remember(store, change, shop)
    assert statuses(store) == {old: "superseded", change: "current"}
