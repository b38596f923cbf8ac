"""Queries as people type them: typos, phrases, exclusions, dates and filters."""

from datetime import date, datetime
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.core import clock
from memtui.core.capture.ingest import ingest
from memtui.core.curate import facts as curate
from memtui.core.curate.remember import remember
from memtui.core.maintenance.archive import archive, plan_archive
from memtui.core.model import Fact
from memtui.core.search.filters import suggestions
from memtui.core.search.find import search, search_facts
from memtui.core.search.query import FILTERS
from memtui.core.store.view import EVERYTHING, View
from memtui.core.text.dates import find_period
from memtui.core.text.snippet import snippet
from support import SAMPLES, SHOP, Transcript

TODAY = date(2026, 3, 12)  # a Thursday


def found(store, query, view=EVERYTHING, **options):
    hits = search(store, view, query, **options).hits
    return [hit.text if isinstance(hit, Fact) else hit.event.text for hit in hits]


def notes(store, query, view=EVERYTHING, **options):
    return [*search(store, view, query, **options).notes]


@pytest.fixture
def replied(store, logs):
    """Each text as a session of its own. Replies yield no facts."""

    def capture(*texts, **options):
        ingest(store, [Transcript(logs, **options).reply(text).path for text in texts])

    return capture


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("checkClosed", "see check_closed here"),
        ("check_closed", "see checkClosed here"),
        ("multi-agent", "a multiagent setup"),
        ("parseHttpHeader", "the header of the parse"),
        ("/home/me/app/src/main.py:42", "open src/main.py now"),
        ("src\\main.py", "open src/main.py now"),
        ("migra", "the migrations ran"),
        ("gresq", "on PostgreSQL now"),
        ("3eb6f", "see commit 3eb6f2c5"),
        ("2024-11-05", "protocol version 2024-11-05"),
        ("CAFÉ", "the cafe page"),
        ("Priya\u2019s", "ask Priya"),
        ("break", "the build broke"),
        ("rm -rf", "never rf"),
        ("--force", "push --force"),
        ("-verbose", "run it -verbose"),
        ("file:///tmp/a.txt", "at file:///tmp/a.txt"),
        ("kind:Deployment", "kind: Deployment"),
        ('"数据库"', "这是数据库设置"),
    ],
)
def test_other_ways_to_write_it(store, replied, query, text):
    replied("something else entirely", text)
    assert found(store, query) == [text]


@pytest.mark.parametrize("typo", ["wehbook", "webhok", "webhoook", "webhoik", "wabhook"])
@pytest.mark.parametrize("typing", [True, False])
def test_a_typo_is_corrected_and_the_person_is_told(store, replied, typo, typing):
    replied("the webhook failed")
    assert found(store, f"{typo} ", typing=typing) == ["the webhook failed"]
    assert notes(store, f"{typo} ", typing=typing) == [f"{typo} → webhook"]


def test_a_long_word_may_have_two_typos_and_may_stand_only_in_a_fact(store, shop):
    remember(store, "We deploy on Kubernetes", shop)
    assert found(store, "kubrenets") == found(store, "kubernets") == ["We deploy on Kubernetes"]


@pytest.mark.parametrize("typed", ["src/main.py", "max_retries", "checkClosed", "a::b"])
def test_a_name_is_found_at_every_keystroke(store, replied, typed):
    replied(text := "in src/main.py max_retries calls checkClosed and a::b", "src/map.py")
    for length in range(1, len(typed) + 1):
        assert text in found(store, typed[:length], typing=True), typed[:length]


def test_a_word_that_was_meant_is_not_corrected(store, replied):
    replied("most of it", "the form", "away from here")
    assert found(store, "host") == notes(store, "host") == notes(store, "form") == []


def test_no_correction_gives_away_a_word_from_out_of_sight(store, replied, shop):
    replied("the wombat page", cwd="/home/dev/blog")
    curate.reject(store, [remember(store, "The platypus is blue", shop)])
    for typo in ("wmobat", "platpyus", "omba"):
        assert notes(store, typo, View(shop)) == []


def test_a_quoted_phrase_must_stand_as_typed(store, replied, shop):
    replied("running tests now", "run tests now", "tests running now", "now then")
    remember(store, "Run tests in Docker", shop)
    assert found(store, '"running tests" now') == ["running tests now"]
    assert found(store, "\u201crunning tests\u201d") == ["running tests now"]
    assert found(store, '"walking tests"') == []
    assert notes(store, '"walking tests" then') == ['nothing holds "walking tests"']


def test_a_minus_leaves_out_a_word_or_a_phrase(store, replied, shop):
    replied("cache in redis", "cache in memory", "memory of the cache")
    remember(store, "The cache is Redis", shop)
    assert sorted(found(store, "cache -redis")) == ["cache in memory", "memory of the cache"]
    assert found(store, 'cache -redis -"in memory"') == ["memory of the cache"]
    assert notes(store, "cache -redis") == ["without redis"]


def test_the_flag_of_a_command_that_was_run_excludes_nothing(store, logs):
    ingest(store, [Transcript(logs).run("go test -race").reply("go on, test it").path])
    assert found(store, "go test -race")[0] == "go test -race"
    assert found(store, "it -race") == ["go on, test it"]


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("yesterday", "11 Mar 2026"),
        ("last week", "2 Mar to 8 Mar 2026"),
        ("in the past 3 days", "9 Mar to 12 Mar 2026"),
        ("two weeks ago", "23 Feb to 1 Mar 2026"),
        ("last month", "February 2026"),
        ("last year", "2025"),
        ("in March", "March 2026"),
        ("in April", "April 2025"),
        ("on Thursday", "5 Mar 2026"),
        ("on the 3rd of May, 2024", "3 May 2024"),
        ("Jan 5", "5 Jan 2026"),
        ("2025-12", "December 2025"),
        ("since February", "since February 2026"),
        ("the week before 10 Feb", "3 Feb to 10 Feb 2026"),
        ("between Jan 5 and Feb 2", "5 Jan to 2 Feb 2026"),
    ],
)
def test_dates(said, meant):
    period = find_period(f"the bug {said}?", TODAY, lambda: TODAY)
    assert (period.said, period.meant) == (said, meant)


@pytest.mark.parametrize("text", ["it may fail", "port 2024", "31 June", "logs/2026-01-02.txt"])
def test_what_is_no_date(text):
    assert find_period(text, TODAY, lambda: TODAY) is None


def test_a_date_lifts_what_was_said_then_and_alone_lists_it(store, replied, monkeypatch):
    monkeypatch.setattr(clock, "now", datetime(2026, 3, 12, 15).timestamp)
    for text, days_ago in (("flaky one", 60), ("flaky two", 7), ("flaky three", 0.1)):
        replied(text, days_ago=days_ago)
    assert found(store, "flaky") == ["flaky three", "flaky two", "flaky one"]
    assert found(store, "flaky in January")[0] == "flaky one"
    assert found(store, "last week flaky")[0] == "flaky two"
    assert found(store, "last week") == ["flaky two"]
    assert notes(store, "flaky in January") == ["in January: January 2026"]
    assert found(store, "flaky since:3d") == found(store, "since:this-week") == ["flaky three"]
    assert found(store, "flaky until:february") == ["flaky one"]


@pytest.fixture
def worked(store, logs, shop):
    first = Transcript(logs).reply("wombat in the cart").run("make wombat")
    first.call("Edit", file_path=f"{SHOP}/src/cart.py", old_string="a", new_string="b").result("ok")
    Transcript(logs, days_ago=2).reply("wombat at the till")
    Transcript(logs, cwd="/home/dev/blog").reply("wombat in a post")
    ingest(store, [logs])
    remember(store, "Never feed the wombat", shop, kind="rule")


@pytest.mark.parametrize(
    ("filters", "texts"),
    [
        ("kind:command", ["make wombat"]),
        ("kind:fact", ["Never feed the wombat"]),
        ("kind:rules,comm", ["Never feed the wombat", "make wombat"]),
        ("-kind:event", ["Never feed the wombat"]),
        ("project:blog", ["wombat in a post"]),
        ("-project:shop agent:claude", ["wombat in a post"]),
        ("agent:codex", []),
        ("file:cart.py", ["make wombat", "wombat in the cart"]),
        ("file:src/ kind:reply", ["wombat in the cart"]),
        ("project:shop kind:reply -file:cart.py", ["wombat at the till"]),
        ("file:nowhere.py", []),
    ],
)
def test_filters(store, worked, filters, texts):
    assert sorted(found(store, f"wombat {filters}")) == texts


def test_a_filter_alone_lists_and_an_unfinished_one_is_left_aside(store, worked):
    assert found(store, "kind:command") == ["make wombat"]
    for unfinished in ("agent:", "since:20"):
        assert len(found(store, f"wombat {unfinished}", typing=True)) == 5
    assert notes(store, "agent:bond") == ["bond is no agent, so it is searched as text"]


def test_only_a_person_may_leave_the_view(store, worked, shop):
    assert found(store, "wombat project:blog", View(shop)) == []
    assert found(store, "wombat project:blog", View(shop), roaming=True) == ["wombat in a post"]


def test_each_agent_has_its_own_events(store):
    ingest(store, [SAMPLES / "claude-code" / "projects", SAMPLES / "codex" / "sessions"])
    for query, host in (("agent:codex", "codex"), ("the -agent:codex", "claude")):
        hits = search(store, EVERYTHING, f"{query} kind:event").hits
        assert {hit.session.host for hit in hits} == {host}


def test_filters_and_exclusions_reach_into_archives(store, worked):
    archive(store, plan_archive(store, EVERYTHING, clock.now()))
    for query in ("wombat file:cart.py -cart", "wombat kind:command", '"make wombat"'):
        assert {*found(store, query, archived=True)} == {"make wombat"}


@pytest.mark.parametrize(
    ("typed", "kept", "choices"),
    [
        ("wombat ag", "wombat ", ["agent:"]),
        ("agent:", "agent:", ["claude"]),
        ("-project:b", "-project:", ["blog"]),
        ("kind:rule,pr", "kind:rule,", ["preference", "prompt"]),
        ("file:car", "file:", ["src/cart.py"]),
        ("file:src/", "file:", ["src/cart.py"]),
        ("since:y", "since:", ["yesterday"]),
        ("wombat", "", []),
    ],
)
def test_completion(store, worked, typed, kept, choices):
    assert suggestions(store, EVERYTHING, typed) == (kept, choices)


PIECES = [
    *(f"{name}:" for name in FILTERS),
    *"\"'-*^():,/\\%_ \n\0\udc80\ue000\u0130\u017f\u0301\u00b2数",
    *("wombat", "wmobat", "cart.py", "rule", "claude", "shop", "AND", "NOT", "NEAR", "in ", "May "),
    *("31 ", "9999", "0001-01-01", "999 years ago", "last week", "between ", " and ", "1971"),
    *("the year before ", "9999-12-31", "9999w"),
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=8, max_size=16))
def test_no_input_is_an_error(store, worked, pieces):
    for query in accumulate(pieces):
        snippet("some text", search(store, EVERYTHING, query, typing=True).phrases, 20)
        suggestions(store, EVERYTHING, query)
    search(store, EVERYTHING, query, archived=True)
    search_facts(store, EVERYTHING, query)


def test_a_pasted_page_is_a_query(store, worked):
    page = " ".join(f'word{n} -not{n} "a {n}" kind:rule file:f{n}' for n in range(500))
    for query in (page, "x" * 50_000, "a/" * 5000, "数据" * 5000, "file:" + "a," * 900):
        assert "wombat at the till" not in found(store, query)
