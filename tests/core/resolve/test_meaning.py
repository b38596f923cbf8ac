"""What the judge's chances come to, once the bars and the guards have had their say."""

from dataclasses import replace

import pytest

from memtui.core.curate.remember import remember
from memtui.core.model import Authority, Scope
from memtui.core.resolve import meaning
from memtui.core.resolve.compare import Relation
from memtui.core.semantic.judge import Chances
from pairs import DIFFERENT


class Says:
    def __init__(self, conflict=0.0, change=0.0, same=0.0):
        self.given = Chances(conflict, change, same)

    def chances(self, older, newer):
        return self.given


@pytest.fixture
def weigh(store, shop):
    fact = remember(store, "Keep answers short", shop)

    def run(older, newer, judge, paths=((), ()), **fields):
        sides = zip((older, newer), paths, strict=True)
        return meaning.weigh(*(replace(fact, text=t, paths=p, **fields) for t, p in sides), judge)

    return run


@pytest.mark.parametrize(("first", "second"), DIFFERENT)
def test_a_sure_judge_cannot_merge_facts_that_differ_in_a_word(weigh, first, second):
    assert weigh(first, second, Says(same=1)).relation is not Relation.SAME


@pytest.mark.parametrize(
    "fuller",
    [
        "Background workers render every small preview image within 5 seconds",
        "Background workers in Sidekiq render every small preview image",
        "Background workers render each small preview image into `public/thumbs`",
        "Background workers render every small preview image unless it is cached",
        "Background workers usually render the small preview images",
        "Background workers render every small preview image and purge stale cached copies nightly",
    ],
)
def test_a_paraphrase_with_a_value_a_limit_or_a_rule_of_its_own_is_only_suggested(weigh, fuller):
    assert weigh("Thumbnails are made by a job", fuller, Says(same=1)).relation is Relation.ALIKE


def test_a_paraphrase_merges_only_if_the_judge_is_sure(weigh):
    pair = "Requests give up after 30 seconds", "we abort any call that takes 30000ms"
    assert weigh(*pair, Says(same=meaning.TO_MERGE)).relation is Relation.SAME
    assert weigh(*pair, Says(same=meaning.TO_MERGE - 0.01)).relation is Relation.ALIKE
    assert weigh(*pair, Says(same=0.1)).relation is Relation.UNRELATED


def test_a_sure_judge_retires_nothing_without_a_word_of_change(weigh):
    older, judge = "Thumbnails are made by a job", Says(change=1)
    unannounced = weigh(older, "Previews come from the upload request", judge)
    assert (unannounced.relation, unannounced.replaces) == (Relation.CLASH, False)
    assert weigh(older, "Previews come from the upload request these days", judge).replaces


def test_rules_for_other_paths_never_clash(weigh):
    pair, judge = ("Indent with 2 spaces", "Indent with 4 spaces"), Says(conflict=1)
    assert weigh(*pair, judge, paths=(("*.ts",), ("*.py",))).relation is Relation.UNRELATED
    assert weigh(*pair, judge, paths=(("*.ts",), ("*.ts",))).relation is Relation.CLASH


@pytest.mark.parametrize(
    "pair",
    [
        ("Wrap at 80 columns in `docs/`", "Wrap at 120 columns in `src/`"),
        ("Use 2 spaces for `*.ts`", "Use 4 spaces for `*.py`"),
        ("We use Redis", "We use Postgres"),
        ("This project uses React", "We use Vite now"),
    ],
)
def test_a_sure_judge_cannot_dispute_facts_for_other_paths_or_jobs(weigh, pair):
    assert weigh(*pair, Says(conflict=1)).relation is Relation.UNRELATED


def test_tools_of_two_kinds_can_still_be_rivals_for_one_job(weigh):
    pair = "Carts are stored in Redis", "Carts are stored in Postgres"
    assert weigh(*pair, Says(conflict=1)).relation is Relation.CLASH


def test_a_clash_needs_less_if_the_rules_see_it_and_more_between_files(weigh):
    plain = "Always squash commits", "Never squash commits"
    subtle = "History stays linear", "Each branch lands with a merge commit"
    likely = "The storefront is packed by webpack", "Vite now prepares the storefront"
    assert weigh(*plain, Says()).relation is Relation.CLASH
    assert weigh(*likely, Says()).relation is Relation.UNRELATED
    assert weigh(*likely, Says(conflict=meaning.TO_CONFIRM)).relation is Relation.CLASH
    assert weigh(*subtle, Says(conflict=meaning.TO_CONFIRM)).relation is Relation.UNRELATED
    judge = Says(conflict=meaning.TO_DISPUTE)
    assert weigh(*subtle, judge).relation is Relation.CLASH
    assert weigh(*subtle, judge, authority=Authority.REPOSITORY).relation is Relation.UNRELATED


def test_only_a_sure_judge_disputes_two_long_facts(weigh):
    pair = (
        "The exporter reads every order of the day before it writes a single row",
        "Rows go to the file as they arrive, so that memory stays flat on busy days",
    )
    assert weigh(*pair, Says(conflict=meaning.TO_DISPUTE)).relation is Relation.UNRELATED
    assert weigh(*pair, Says(conflict=meaning.TO_BE_SURE)).relation is Relation.CLASH


def test_only_a_sure_judge_lets_a_projects_fact_override_a_global_one(store, shop):
    everywhere = remember(store, "History stays linear", shop, everywhere=True)
    local = remember(store, "Each branch lands with a merge commit", shop)
    assert (everywhere.scope, local.scope) == (Scope.GLOBAL, Scope.PROJECT)
    doubtful, sure = Says(conflict=meaning.TO_DISPUTE), Says(conflict=meaning.TO_BE_SURE)
    assert meaning.weigh(everywhere, local, doubtful).relation is Relation.UNRELATED
    assert meaning.weigh(everywhere, local, sure).relation is Relation.CLASH
