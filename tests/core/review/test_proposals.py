"""A proposal's rank, the reason that it waits, and the exchange around it."""

import pytest
from proposing import APPROVAL, DOUBT, OFFER, approved_proposal, propose

from memtui.core.capture.ingest import ingest
from memtui.core.curate.guesses import drop_guess
from memtui.core.model import Authority, Kind
from memtui.core.store.journal import Action
from support import Transcript, memory_on, memtui, memtui_json


def shown(turns):
    return [[turn.event.text[start:end] for start, end in turn.quoted] for turn in turns]


def test_an_approved_proposal_shows_both_receipts_and_the_models_doubt(store, logs):
    memory, fact = memory_on(store), approved_proposal(store, logs)
    assert shown(memory.review.exchange(fact)) == [[OFFER], [APPROVAL], []]
    (listed,) = memtui_json("review", "--all")
    assert listed["why"] == DOUBT
    assert [turn["quoted"] for turn in listed["exchange"]] == [[OFFER], [APPROVAL], []]
    for command in (["review", "--all"], ["explain", fact.id]):
        printed = " ".join(memtui(*command).stdout.split())
        assert DOUBT in printed and OFFER in printed and f"> You {APPROVAL}" in printed


def test_without_a_doubt_the_reason_comes_from_who_spoke(store, logs):
    memory, fact = memory_on(store), approved_proposal(store, logs, doubt="")
    assert memory.review.why_it_waits(fact).startswith("Claude Code proposed it and you agreed")


def test_a_facts_own_reason_is_not_why_it_waits(store, logs):
    memory, fact = memory_on(store), approved_proposal(store, logs)
    assert fact.rationale
    with store.writing():
        Action(store, "model").log("proposed", fact)
    assert memory.review.why_it_waits(fact) == DOUBT


def test_an_archived_proposal_has_no_exchange_and_is_still_asked(store, logs):
    approved_proposal(store, logs, days_ago=400)
    memtui("archive", "--yes", "--all")
    assert [(one["why"], one["exchange"]) for one in memtui_json("review", "--all")] == [
        (DOUBT, [])
    ]


@pytest.mark.parametrize(
    "worse",
    [
        {"confidence": 0.4},
        {"authority": Authority.INFERRED},
        {"kind": Kind.RULE},
        {"days_ago": 200},
        {"text": "Beta"},
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_the_worthier_proposal_comes_first_everywhere(store, logs, worse, step):
    better = {"text": "Alpha goes by rail", "kind": Kind.LESSON, "days_ago": 1}
    worse = {**better, "text": "Omega sank at noon", **worse}
    for options in map(dict, [better, worse][::step]):
        log = Transcript(logs, days_ago=options.pop("days_ago")).prompt("hello")
        ingest(store, [log.path])
        propose(store, log, quotes=["hello"], **options)
    for command in ("review", "facts"):
        assert [one["text"] for one in memtui_json(command, "--all")] == [
            better["text"],
            worse["text"],
        ]


def test_the_ledger_says_what_the_model_did_in_plain_words(store, logs):
    fact = approved_proposal(store, logs)
    with store.writing():
        drop_guess(Action(store, "model", agent="claude"), fact, "It was an errand.")
    printed = " ".join(memtui("ledger", "--all").stdout.split())
    assert f"held back {fact.text} Why it waits: {DOUBT} your model" in printed
    assert f"removed {fact.text} Why: It was an errand. your model" in printed
    assert {"doubted", "dropped"} < {entry["action"] for entry in memtui_json("ledger", "--all")}
