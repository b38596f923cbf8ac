import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memtui.core.curate import facts as curate
from memtui.core.curate.remember import remember
from memtui.core.model import Fact
from memtui.core.search.find import search, search_facts
from memtui.core.store.view import EVERYTHING, GLOBAL_ONLY, View
from memtui.core.text.snippet import match_spans, snippet


def found(store, query, view=EVERYTHING, **options):
    hits = search(store, view, query, **options).hits
    return [hit.text if isinstance(hit, Fact) else hit.event.text for hit in hits]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("src/main.py", "open src/main.py now"),
        ("don't", "please don't panic"),
        ("multi-agent", "a multi-agent setup"),
        ("a::b", "call a::b here"),
        ("AND", "this AND that"),
        ("@scope", "install @scope/pkg"),
        ("a=b", "set a=b first"),
        ("50%", "cut it by 50% today"),
        ('"', 'a lone " mark'),
        ("=>", "x => y"),
        ("数据", "这是数据库设置"),
        ("库", "这是数据库设置"),
        ("データ", "このデータベースを使う"),
        ("redis", "我们用Redis缓存"),
        ("cafe", "the Café page"),
        ("closed", "see checkClosed here"),
        ("max_retries", "raise MAX_RETRIES please"),
        ("migrating", "the migrations ran"),
    ],
)
def test_the_matching_text_is_found_and_marked(store, said, shop, query, text):
    said("something else entirely", text)
    remember(store, text, shop)
    results = search(store, EVERYTHING, query)
    assert found(store, query) == [text, text]
    assert match_spans(text, results.phrases)


def test_a_word_is_found_at_every_keystroke(store, said, shop):
    said("fix the encoding")
    remember(store, "We use Playwright", shop)
    for word, text in (("encoding", "fix the encoding"), ("playwright", "We use Playwright")):
        for typed in range(2, len(word) + 1):
            assert text in found(store, word[:typed], typing=True)


def test_facts_with_part_of_the_query_leave_room_for_an_event_with_all_of_it(store, said, shop):
    said("why is there a timeout on invoices")
    for topic in ("tax", "fonts", "margins", "totals", "dates", "logos", "numbers", "footers"):
        remember(store, f"Ask about {topic} when invoices change", shop)
    results = found(store, "invoices timeout", limit=100)
    assert len(results) == 9 and results.index("why is there a timeout on invoices") == 4
    assert found(store, "invoices", limit=100).index("why is there a timeout on invoices") == 8


def test_more_matching_words_rank_higher_even_in_a_young_store(store, said, shop):
    for text in ("Deploys need a ticket", "Deploys go out on Tuesday", "Deploys are manual"):
        remember(store, text, shop)
    assert (
        search_facts(store, View(shop), "when do deploys go out?").hits[0].text.endswith("Tuesday")
    )
    said("retry the job", "retry the webhook job", "a webhook", "other", "more")
    assert found(store, "webhook retry")[0] == "retry the webhook job"


def test_search_keeps_to_the_project_and_recall_to_facts_in_force(store, said, shop):
    said("the wombat page", cwd="/home/dev/blog")
    curate.reject(store, [remember(store, "The wombat is blue", shop)])
    remember(store, "Wombats get short names", None)
    assert found(store, "wombat", View(shop)) == found(store, "wombat", GLOBAL_ONLY)
    assert len(found(store, "wombat")) == 2
    assert len(search_facts(store, View(shop), "wombat").hits) == 1


def test_a_snippet_shows_where_most_words_match():
    text = "retry " + "filler " * 50 + "retry the webhook " + "filler " * 50
    assert "retry the webhook" in snippet(text, ["retry", "webhook"], 60)


@settings(suppress_health_check=list(HealthCheck), deadline=None)
@given(st.text() | st.text('"*^():-+ ANDORNEARa数\x00\udc80'), st.booleans())
def test_no_query_is_an_error(store, query, typing):
    results = search(store, EVERYTHING, query, typing=typing)
    assert results.hits == search_facts(store, EVERYTHING, query).hits == []
    assert snippet("some text", results.phrases, 20).endswith("text")


def test_results_can_be_counted_and_looped_over(store, shop):
    fact = remember(store, "Invoices are stored in cents", shop)
    results = search(store, EVERYTHING, "invoices")
    assert len(results) == 1
    assert [hit.id for hit in results] == [fact.id]
