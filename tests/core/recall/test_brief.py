"""Which facts the brief chooses, which it marks as old, and which sessions it lists."""

import pytest

from memtui.core import clock
from memtui.core.capture.ingest import ingest
from memtui.core.config.recall import Limits
from memtui.core.curate import facts as curate
from memtui.core.curate.remember import remember
from memtui.core.model import PERSON, Authority, Claim, Kind, Party, Receipt, Statement
from memtui.core.recall.brief import brief
from memtui.core.resolve.resolver import learn
from memtui.core.resolve.settle import record_clash, supersede
from memtui.core.store.facts import get_fact
from memtui.core.store.journal import MEMTUI, Action
from memtui.core.store.sessions import main_session_id, save_model_summary
from support import SHOP, Transcript, facts, memtui, memtui_json


@pytest.fixture
def briefed(store, shop):
    return lambda **limits: brief(store.db, shop, clock.now(), Limits(**limits))[0]


@pytest.fixture
def heard(store, shop):
    """Stores a fact as it is given, whatever the distiller would make of the words."""

    def hear(text, kind=Kind.DECISION, days_ago=1, by=Authority.PERSON, log=None, confidence=0.9):
        receipt = Receipt(
            quote=text,
            speaker=PERSON if by is Authority.PERSON else "claude",
            authority=by,
            at=clock.now() - days_ago * clock.DAY,
            session_id=log and main_session_id(store, log.id),
        )
        statement = Statement(Claim(text=text, kind=kind, confidence=confidence), text)
        with store.writing():
            return learn(Action(store, MEMTUI), statement, receipt, shop, among=[])

    return hear


def order(text, *words):
    return sorted(words, key=text.index)


def sessions(text):
    lines = text.partition("Recent sessions")[2].splitlines()[1:-1]
    return [line.partition(": ")[2] for line in lines]


def test_the_best_facts_are_read_first(store, shop, said, heard, briefed):
    pinned = heard("Invoices live in the vault", Kind.STACK, days_ago=40)
    curate.pin(store, [pinned], True)
    heard("Never squash merges", Kind.RULE, days_ago=60)
    remember(store, "Carts expire weekly", shop, kind=Kind.DECISION)
    for days_ago in (50, 40, 30):
        heard("Refunds go by post", days_ago=days_ago, log=said("hello", days_ago=days_ago))
    once = said("hello")
    for days_ago in (2, 3, 4):
        heard("Coupons never stack", days_ago=days_ago, log=once)
    heard("Banners rotate hourly", days_ago=20)
    heard("Labels print sideways", confidence=0.7)
    heard("The scanner needs a restart", Kind.LESSON, by=Authority.AGENT)
    expected = ["Invoices", "squash", "Carts", "Refunds", "Coupons", "Banners", "Labels", "scanner"]
    assert order(briefed(), *expected) == expected


def test_agents_lessons_take_only_a_corner_of_the_brief(heard, briefed):
    heard("Refunds go by post", days_ago=80)
    for n in range(60):
        heard(
            f"The probe{n}x hangs until its cache{n}x is cleared", Kind.LESSON, 1, Authority.AGENT
        )
    text = briefed()
    assert "Refunds" in text and text.count("said by an agent") == 1
    assert 3 < text.count("probe") < 15 and len(text) < 1200
    assert f"{60 - text.count('probe')} more left out" in text and "memory_recall" in text


def test_a_decision_from_each_session_pushes_out_no_rule_or_convention(heard, briefed):
    heard("Never squash merges", Kind.RULE, days_ago=200)
    heard("Parcels are weighed in grams", Kind.CONVENTION, days_ago=200)
    for n in range(120):
        heard(f"The crate{n}x goes on the shelf{n}x by the door{n}x", days_ago=n + 1)
    text = briefed()
    assert "squash" in text and "grams" in text
    assert "crate0x" in text and "crate119x" not in text


def test_a_long_detail_gives_way_to_short_decisions(heard, briefed):
    heard("The ramp is reached " + "past the third bay and " * 8 + "then left", Kind.STACK)
    for n in range(70):
        heard(f"The crate{n}x goes on the shelf{n}x by the door{n}x", days_ago=2)
    assert "ramp" not in briefed() and "crate69x" in briefed()


@pytest.fixture
def dispute(store):
    def between(*sides):
        with store.writing():
            record_clash(Action(store, MEMTUI), *sides, "they differ", Party.RULES)

    return between


@pytest.fixture
def many_disputes(heard, dispute):
    for n in range(40):
        dispute(*(heard(f"The gate{n}x opens {way}", Kind.RULE) for way in ("inwards", "outwards")))


def shelves(heard, count):
    for n in range(count):
        heard(f"Always dust the shelf{n}x before stocking the crate{n}x", Kind.RULE, days_ago=90)


def bytes_about(word, text):
    return sum(len(line) + 1 for line in text.splitlines() if word in line)


@pytest.mark.parametrize(("tokens", "rules"), [(150, 4), (300, 12), (800, 38), (2250, 120)])
def test_many_disputes_push_no_plain_rule_out(heard, briefed, many_disputes, tokens, rules):
    shelves(heard, rules)
    text = briefed(max_tokens=tokens)
    assert text.count("Always dust") == rules and len(text) <= tokens * 4


@pytest.mark.parametrize("tokens", [300, 800, 1500])
def test_disputes_keep_to_their_share_of_an_empty_brief(briefed, many_disputes, tokens):
    text = briefed(max_tokens=tokens)
    assert tokens * 4 / 10 < bytes_about("gate", text) < tokens * 4 / 3
    assert f"{80 - text.count('gate')} more left out" in text


def test_rules_decisions_and_disputes_share_a_full_brief(heard, briefed, request):
    shelves(heard, 60)
    for n in range(60):
        heard(f"The parcel{n}x goes by the door{n}x")
    rules = briefed().count("Always dust")
    request.getfixturevalue("many_disputes")
    text = briefed()
    assert text.count("Always dust") == rules > 20 and text.count("parcel") > 8
    assert 2 < text.count("VERSUS") < 9


def test_a_pin_in_many_disputes_pushes_no_rule_out(store, heard, briefed, dispute):
    (pinned,) = curate.pin(store, [heard("Parcels leave by the north gate")], True)
    for n in range(40):
        dispute(pinned, heard(f"Parcels leave by the door{n}x"))
    shelves(heard, 35)
    assert briefed().count("Always dust") == 35 and "north gate" in briefed()
    assert "north gate (disputed)" in briefed(max_tokens=200)


def test_a_rule_outlives_a_dispute_that_is_too_long_to_tell(heard, briefed, dispute):
    rival = heard("Squash " + "the merges of the third bay and " * 12, Kind.RULE)
    dispute(heard("Never squash merges", Kind.RULE), rival)
    assert "Never squash merges (disputed)" in briefed(max_tokens=160)
    assert briefed().count("Never squash merges") == briefed().count("VERSUS") == 1


def test_lesser_rivals_cost_no_rule_its_place(heard, briefed, dispute):
    for n in range(30):
        rival = heard(f"The gate{n}x is left open at night", by=Authority.AGENT)
        dispute(heard(f"Always lock the gate{n}x", Kind.RULE), rival)
    text = briefed()
    assert all(text.count(f"Always lock the gate{n}x") == 1 for n in range(30))
    assert text.count("VERSUS") + text.count("(disputed)") == 30 > text.count("VERSUS") > 2


def test_a_published_file_keeps_its_plain_rules_too(store, heard, many_disputes, tmp_path):
    shelves(heard, 40)
    with store.writing():
        store.execute("UPDATE facts SET scope = 'global'")
    memtui("publish", "--mode", "home", "--to", tmp_path / "rules.md")
    text = (tmp_path / "rules.md").read_text()
    assert text.count("Always dust") == 40 and "VERSUS" in text


def test_a_history_that_ended_months_ago_has_no_old_facts(store, said, heard, briefed):
    for days_ago in (300, 280, 260, 240):
        heard(f"The crate{days_ago}x is blue", days_ago=days_ago, log=said("hi", days_ago=days_ago))
    said("back again")
    assert briefed().count("[m") == 4 and "(old" not in briefed()
    assert not any(fact.old for fact in facts(store))


def test_all_agree_on_what_a_project_has_left_behind(store, said, heard, briefed):
    first = said("hello", days_ago=300)
    left = heard("Refunds go by post", days_ago=300, log=first)
    heard("Never squash merges", Kind.RULE, days_ago=300, log=first)
    heard("Coupons never stack", days_ago=70, log=said("hello", days_ago=70))
    said("hello", days_ago=5)
    assert briefed().count("(old") == 1 and "by post (old: " in briefed()
    assert [f["id"] for f in memtui_json("facts", "--project", SHOP) if f["old"]] == [left.id]
    for command in (("lint",), ("review", "--all")):
        assert memtui(*command).stdout.count("last confirmed") == 1
    curate.confirm(store, [left])
    assert "(old" not in briefed()


def test_sessions_are_listed_by_their_last_activity(store, logs, said, briefed):
    resumed = said("paint the loading dock", days_ago=30)
    for days_ago, thing in enumerate(("gate", "roof", "fence", "door"), 2):
        said(f"paint the {thing}", days_ago=days_ago)
    resumed.at = clock.now() - 60
    resumed.prompt("one more coat").reply("OK.")
    ingest(store, [logs])
    assert [name.split()[-1] for name in sessions(briefed())] == ["dock", "gate", "roof", "fence"]
    assert f"- {clock.day_of(resumed.at)} claude: Paint the loading" in briefed()


def test_runs_of_one_errand_share_a_line(said, briefed):
    said("paint the gate", days_ago=9)
    for days_ago in range(1, 6):
        said("Review this branch against main", days_ago=days_ago)
    assert sessions(briefed()) == ["Review this branch against main", "Paint the gate"]


def test_a_session_that_yielded_a_proposal_is_listed(store, said, heard, briefed):
    log = said("paint the gate")
    assert not heard("The gate is painted yearly", log=log, confidence=0.5).in_force
    assert sessions(briefed()) == ["Paint the gate"]


@pytest.mark.parametrize(
    ("prompts", "name"),
    [
        (["yes", "now sort the invoices by date"], "Sort the invoices by date"),
        (["/clear", "sort the invoices by date"], "Sort the invoices by date"),
        (
            ["Implement the following plan:\n\n# Plan: Sort invoices by date\n\n## Context\nSlow."],
            "Sort invoices by date",
        ),
        (["look at https://example.com/acme/shop/issues/12 again"], "Look at …/issues/12 again"),
    ],
)
def test_a_sessions_name_tells_what_it_was_about(said, briefed, prompts, name):
    said(*prompts)
    assert sessions(briefed()) == [name]


def test_a_plan_that_was_stored_without_a_title_is_named_by_its_heading(store, said, briefed):
    said("Find the lost parcels")
    opening = "Implement the following plan: # Plan: Weigh each parcel ## Context They are lo…"
    with store.writing():  # as 0.1.0 left it
        store.execute("UPDATE sessions SET title = NULL, opening = ?", (opening,))
        store.execute("UPDATE summaries SET goal = 'Implement the following plan. They are lost.'")
    assert sessions(briefed()) == ["Weigh each parcel"]


def test_a_waiting_correction_is_not_told_as_a_sessions_name(said, heard, briefed):
    heard("Never deploy on Fridays", Kind.RULE, days_ago=3)
    said("friday deploys are ok now btw")
    assert "Never deploy on Fridays (disputed)" in briefed() and "are ok" not in briefed()


def test_the_note_on_a_revised_guess_withholds_no_name(store, said, heard, briefed):
    fact = heard("We use Go", log=said("Paint the garden gate again", days_ago=1))
    with store.writing():
        Action(store, MEMTUI).log("edited", fact, "Distilled again.")
    assert sessions(briefed()) == ["Paint the garden gate again"]


@pytest.mark.parametrize("prompt", ["approved", "1. a) 2. b)"])
def test_a_session_with_no_request_is_named_by_its_outcome_or_a_model(store, logs, briefed, prompt):
    log = Transcript(logs).prompt(prompt).reply("Version 2.1 is published to the registry.")
    ingest(store, [logs])
    assert sessions(briefed()) == ["Version 2.1 is published to the registry"]
    with store.writing():
        save_model_summary(store, main_session_id(store, log.id), "Release version 2.1.", "Done.")
    assert sessions(briefed()) == ["Release version 2.1"]


@pytest.mark.parametrize("fate", ["rejected", "edited", "replaced", "pasted"])
@pytest.mark.parametrize(
    ("opening", "fact", "word", "name"),
    [
        ("We keep parcels in MySQL.", "Parcels are kept in MySQL", "MySQL", ""),
        ("Paint the gate. We use MySQL", "We use MySQL", "MySQL", "Paint the gate"),
        ("请注意订单都放在旧库里", "订单都放在旧库里", "旧库", ""),
    ],
)
def test_a_retired_fact_does_not_return_as_a_sessions_name(
    store, said, heard, briefed, fate, opening, fact, word, name
):
    log = said(opening, days_ago=3)
    with store.writing():  # only the fact under test is left
        store.execute("DELETE FROM receipts")
        store.execute("DELETE FROM facts")
    if fate == "pasted":
        heard(fact, log=log, by=Authority.INFERRED, confidence=0.5)
    elif fate == "rejected":
        curate.reject(store, [heard(fact, log=log)])
    elif fate == "edited":
        curate.edit(store, heard(fact, log=log), "Everything goes into Postgres")
    else:
        old, new = heard(fact, days_ago=3, log=log), heard("Everything goes into Postgres")
        with store.writing():
            supersede(Action(store, MEMTUI), get_fact(store, old.id), new, clock.now(), MEMTUI)
    assert word not in briefed() and sessions(briefed()) == [name]
