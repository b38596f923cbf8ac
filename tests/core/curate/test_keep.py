"""Keeping a line of a conversation: its receipt, the resolver, undo and secrets."""

import pytest

from memtui.core.capture.ingest import ingest
from memtui.core.errors import NotFoundError, RefusedError
from memtui.core.model import Authority, EventKind
from support import (
    API_KEY,
    SHOP,
    Transcript,
    facts,
    memory_on,
    memtui,
    memtui_json,
    statuses,
    stored_bytes,
)

REPLY = """I read the importer.

- **Prices** are stored in `cents`.
- The nightly export skips refunded orders.

Anything else?"""
EXPORT = "The nightly export skips refunded orders"


@pytest.fixture
def memory(store):
    return memory_on(store)


@pytest.fixture
def talk(store, logs):
    """Captures turns, the person's first, and returns the transcript."""

    def capture(*turns, **options):
        log = Transcript(logs, **options)
        for number, turn in enumerate(turns):
            (log.reply if number % 2 else log.prompt)(turn)
        ingest(store, [log.path])
        return log

    return capture


def keep(memory, log, words, *text, **options):
    return memory.facts.keep(memory.facts.draft_from(log.id, words), *text, **options)


def spoken(memory, fact):
    return {(receipt.speaker, receipt.quote) for receipt in memory.facts.receipts(fact)}


def test_it_is_the_persons_fact_with_the_speakers_receipt_and_one_undo(store, memory, talk):
    log = talk("look at the importer", REPLY)
    draft = memory.facts.draft_from(log.id, "prices are stored")
    assert draft.text == "Prices are stored in `cents`" and not facts(store)
    fact = memory.facts.keep(draft, "Prices are whole cents", kind="rule").fact
    assert (fact.text, fact.kind, fact.status) == ("Prices are whole cents", "rule", "current")
    assert (fact.authority, fact.project_path) == (Authority.CURATED, SHOP)
    (receipt,) = memory.facts.receipts(fact)
    assert (receipt.speaker, receipt.quote) == ("claude", "**Prices** are stored in `cents`.")
    assert (receipt.event_id, receipt.at) == (draft.event.id, draft.event.at)
    assert "Prices are whole cents" in memtui("brief", "--project", SHOP).stdout
    memory.undo()
    assert not facts(store)


def test_keeping_twice_makes_one_fact_and_can_widen_it(store, memory, talk):
    log = talk("look at the importer", REPLY)
    first, again = keep(memory, log, "nightly"), keep(memory, log, "nightly", everywhere=True)
    assert (first.known, again.known, again.fact.id) == (False, True, first.fact.id)
    assert [(fact.scope, fact.times_said) for fact in facts(store)] == [("global", 1)]


def test_two_lines_of_one_message_are_two_facts(store, memory, talk):
    log = talk("look at the importer", REPLY)
    keep(memory, log, "nightly"), keep(memory, log, "cents")
    assert statuses(store) == {EXPORT: "current", "Prices are stored in `cents`": "current"}


def test_it_meets_the_resolver(store, memory, talk, shop):
    memtui("remember", "We use MySQL", "--project", SHOP)
    keep(memory, talk("which one is it?", "We use PostgreSQL."), "postgresql")
    assert statuses(store) == {"We use MySQL": "disputed", "We use PostgreSQL": "disputed"}
    memory.undo()
    assert statuses(store) == {"We use MySQL": "current"}


def test_a_rejected_fact_comes_back_when_it_is_kept(store, memory, talk):
    log = talk("look at the importer", REPLY)
    memory.facts.reject([keep(memory, log, "nightly").fact])
    keep(memory, log, "nightly")
    assert [(fact.text, fact.status) for fact in facts(store)] == [(EXPORT, "current")]


def test_it_settles_the_proposal_from_the_same_words(store, memory, talk):
    log = talk("We use pnpm for everything here.", "OK.")
    store.db.execute("UPDATE facts SET status = 'proposed'")
    before = statuses(store)
    kept = keep(memory, log, "pnpm", "Install packages with pnpm 9")
    assert kept.settled and statuses(store) == {"Install packages with pnpm 9": "current"}
    memory.undo()
    assert statuses(store) == before


def test_a_yes_keeps_what_it_answers_with_both_turns(memory, talk):
    offer = "Should I store the sessions in Redis?"
    log = talk("logins get lost", f"Each worker has its own copy. {offer}", "yes please", "Done.")
    fact = keep(memory, log, "yes please").fact
    assert "sessions in Redis" in fact.text and fact.kind == "decision"
    said = " ".join(quote for _, quote in spoken(memory, fact))
    assert offer in said and "yes please" in said
    assert {speaker for speaker, _ in spoken(memory, fact)} == {"claude", "person"}


def test_a_pick_keeps_its_option_and_names_the_others(memory, talk):
    options = "Two ways:\n\n1. **Celery** - needs a broker\n2. **Huey** - runs on SQLite\n\nWhich?"
    fact = keep(memory, talk("we need a queue", options, "option 2", "Done."), "option 2").fact
    assert "Huey" in fact.text and "*" not in fact.text and fact.alternatives == ("Celery",)


def test_a_number_finds_the_pick_and_not_the_lists_own(memory, talk):
    options = "Two ways:\n\n1. **Celery** - needs a broker\n2. **Huey** - runs on SQLite\n\nWhich?"
    assert "Huey" in keep(memory, talk("we need a queue", options, "2", "Done."), "2").fact.text


def test_an_error_is_a_lesson_with_its_command(store, memory, logs):
    log = Transcript(logs).prompt("build it").run("make docs", "No module named sphinx", True)
    ingest(store, [log.path])
    (error,) = (e for e in memory.sessions.events(log.id) if e.kind is EventKind.ERROR)
    draft = memory.facts.draft(error)
    assert (draft.text, draft.kind) == ("`make docs` fails with: No module named sphinx", "lesson")


def test_only_the_persons_own_words_make_a_draft_global(memory, talk):
    log = talk("in all my projects, wrap at 100", "In all my projects I sign commits.")
    assert memory.facts.draft_from(log.id, "wrap").everywhere
    assert not memory.facts.draft_from(log.id, "sign commits").everywhere


def test_a_secret_is_stored_nowhere(store, memory, talk):
    log = talk("look at the importer", f"The importer signs in with {API_KEY} at night.")
    fact = keep(memory, log, "signs in", f"The importer's key is {API_KEY}\x1b[2J").fact
    assert fact.text.startswith("The importer's key is") and "\x1b" not in fact.text
    assert API_KEY.encode() not in stored_bytes(store)


def test_forgetting_the_session_erases_it_and_stops_an_open_draft(store, memory, talk):
    log = talk("look at the importer", REPLY)
    keep(memory, log, "nightly")
    draft = memory.facts.draft_from(log.id, "cents")
    memory.maintenance.forget(memory.maintenance.plan_forget(session=log.id))
    with pytest.raises(RefusedError, match="erased or changed"):
        memory.facts.keep(draft)
    assert not facts(store) and b"refunded" not in stored_bytes(store)


def test_an_archived_line_is_kept_and_finds_its_turn_after_a_restore(memory, talk):
    log = talk("look at the importer", REPLY, days_ago=400)
    memtui("archive", "--yes", "--all")
    assert memory.sessions.get(log.id).archived
    fact = keep(memory, log, "nightly").fact
    memory.maintenance.restore([memory.sessions.get(log.id)])
    assert [turn.event.text for turn in memory.review.exchange(fact) if turn.quoted] == [REPLY]


def test_distilling_again_leaves_it_alone(store, memory, talk):
    keep(memory, talk("look at the importer", REPLY), "nightly")
    memtui("redistill", "--yes")
    assert statuses(store) == {EXPORT: "current"}


def test_bad_input_is_named_and_stores_nothing(store, memory, talk):
    log = talk("look at the importer", REPLY)
    reply = memory.facts.draft_from(log.id, "cents").event
    with pytest.raises(NotFoundError, match="Nobody said “kafka”"):
        memory.facts.draft_from(log.id, "kafka")
    with pytest.raises(RefusedError, match="2 sentences hold those words"):
        memory.facts.draft_from(log.id, "importer")
    for span in ((5, 2), (-1, 4), (0, 9999), (20, 23)):
        with pytest.raises(RefusedError, match="no words there"):
            memory.facts.draft(reply, span)
    for text, cause in ((" ", "needs some text"), ("word " * 300, "one short sentence")):
        with pytest.raises(RefusedError, match=cause):
            keep(memory, log, "cents", text)
    assert not facts(store)


def test_the_command_shows_its_draft_and_keeps_it(store, talk):
    log = talk("look at the importer", REPLY)
    draft = memtui_json("keep", log.id[:8], "nightly", "export", "--dry-run")
    assert (draft["text"], draft["exchange"][0]["quoted"]) == (EXPORT, [f"{EXPORT}."])
    assert not facts(store)
    fact = memtui_json("keep", log.id[:8], "nightly", "--global", "--kind", "lesson")
    assert (fact["scope"], fact["kind"], fact["sessions"]) == ("global", "lesson", [log.id])
