"""What ranks first, why, and what a keystroke's small budget still finds."""

from dataclasses import replace

import pytest
from faults.history import check_sound

from memtui.core.capture.ingest import ingest
from memtui.core.curate.remember import remember
from memtui.core.model import Fact
from memtui.core.search import plan
from memtui.core.search.find import search, search_facts
from memtui.core.store.view import EVERYTHING, View
from support import SHOP, Transcript


def events(store, query, view=EVERYTHING, **options):
    hits = search(store, view, query, **options).hits
    return [hit.event.text for hit in hits if not isinstance(hit, Fact)]


def test_a_reply_borrows_its_prompts_words_across_tool_calls(store, logs):
    log = Transcript(logs).prompt("why is the invoice slow?")
    for number in range(5):
        log.run(f"make step{number}")
    log.reply("an index was missing").prompt("a").reply("b").prompt("c").reply("an index is nice")
    ingest(store, [logs])
    ranked = events(store, "invoice index")
    assert ranked.index("an index was missing") < ranked.index("an index is nice")
    assert "a" not in ranked  # a neighbour that holds no term is no result


def test_a_session_about_the_query_lifts_its_events(store, logs):
    older = Transcript(logs, days_ago=9).reply("invoice totals")
    older.reply("a").reply("b").reply("c").reply("an index here")
    Transcript(logs).reply("an index there")
    ingest(store, [logs])
    ranked = events(store, "invoice index")
    assert ranked.index("an index here") < ranked.index("an index there")


def test_a_repeated_command_fills_no_page(store, logs):
    for _ in range(6):
        Transcript(logs).run("pytest cart")
    Transcript(logs, days_ago=3).run("cd shop && pytest -x tests/cart --lf")
    ingest(store, [logs])
    assert events(store, "pytest cart")[1].startswith("cd shop")


def test_the_typed_word_comes_before_its_completions(store, logs):
    Transcript(logs, days_ago=3).reply("the lock broke")
    Transcript(logs).reply("the lockfile broke")
    ingest(store, [logs])
    assert events(store, "lock", typing=True) == ["the lock broke", "the lockfile broke"]


@pytest.fixture
def crowded(store, logs, monkeypatch):
    """More matches than a keystroke reads, with the one that is sought before them all."""
    monkeypatch.setattr(plan, "QUICK", replace(plan.QUICK, events=10, together=5, reread=3))
    old = Transcript(logs, cwd="/home/dev/blog", days_ago=40).reply("retry the webhook")
    old.call("Edit", file_path="/home/dev/blog/hook.py", old_string="", new_string="").result("ok")
    ingest(store, [logs])
    log = Transcript(logs)
    for number in range(30):
        log.reply(f"retry job {number}").reply(f"webhook call {number}")
    ingest(store, [logs])


@pytest.mark.parametrize(
    "query",
    [
        "retry webh",
        "project:blog retry",
        "file:hook.py retry",
        "until:30d retry",
        "-job retry",
        '"the webhook" retry',
        "40 days ago retry",
    ],
)
def test_a_keystroke_reaches_an_old_event_behind_many_new_ones(store, crowded, query):
    assert events(store, query, typing=True)[0] == "retry the webhook"


def test_a_keystroke_says_when_the_full_ranking_would_read_more(store, crowded):
    quick = search(store, EVERYTHING, "retr", 50, typing=True)
    full = search(store, EVERYTHING, "retr", 50, typing=True, thorough=True)
    assert quick.cut_short and not full.cut_short and len(full.hits) == 31


def test_a_keystroke_reaches_an_old_fact_too(store, shop, monkeypatch):
    monkeypatch.setattr(plan, "QUICK", replace(plan.QUICK, facts=6))
    sought = remember(store, "Retry each webhook twice", shop)
    for noun in ("mail", "upload", "export", "login"):
        remember(store, f"The {noun} job may retry", shop)
        remember(store, f"A webhook follows each {noun}", shop)
    assert search(store, EVERYTHING, "retry webh", typing=True).hits[0].id == sought.id


def test_events_that_change_project_are_found_in_the_new_one(store, logs, shop):
    original = Transcript(logs, days_ago=2).reply("wombat one")
    fork = original.fork(cwd="/home/dev/blog")
    fork.path.write_text(fork.path.read_text().replace(SHOP, "/home/dev/blog"))
    original.reply("more")
    ingest(store, [fork.reply("other").path])
    ingest(store, [original.path])
    late = Transcript(logs, cwd="").reply("wombat two")
    ingest(store, [late.path])
    ingest(store, [late.reply("here", cwd=SHOP).path])
    assert sorted(events(store, "wombat", View(shop))) == ["wombat one", "wombat two"]
    check_sound(store)


def test_why_gives_each_terms_share_and_the_bonuses(store, shop):
    remember(store, "Deploys go out after a long review", None)
    remember(store, "Deploys need a ticket", shop)
    fact = remember(store, "Deploys wait for Tuesday", shop)
    store.db.execute("""UPDATE facts SET paths = '["infra/**"]' WHERE id = ?""", (fact.id,))
    results = search_facts(store, View(shop), "tuesday deploys infra/main.tf")
    reasons = [results.why[hit.id] for hit in results.hits]
    assert results.hits[0].id == fact.id
    assert reasons[0].terms["tuesday"] > reasons[0].terms["deploys"] > 0
    assert sum(reasons[0].terms.values()) == pytest.approx(1)
    assert [{*reason.bonuses} for reason in reasons] == [
        {"trust", "scope", "path"},
        {"trust", "scope"},
        {"trust"},
    ]
    assert [reason.score for reason in reasons] == sorted((r.score for r in reasons), reverse=True)
