"""A weak model or a steered agent may answer anything. What the person said survives it."""

import json
from itertools import count

import pytest

from memtui.core.curate.undo import undo
from memtui.core.errors import ModelError, RefusedError
from memtui.core.llm.run import undo_last_batch
from memtui.core.llm.submit import submit_answer
from memtui.core.store.model_calls import read_so_far
from memtui.core.store.sessions import find_session, get_summary
from own_model import answer, finding
from support import fact_about, facts, memory_on, statuses

INVOICES = "Invoices are numbered by the Zanzibar sequence"
CELERY, JOBS = "We use Celery for background jobs", "Background jobs run on Celery"
GOOD = finding(JOBS, CELERY, kind="stack")
BRANCHES = "Never push to main or release branches"


@pytest.fixture
def session(store, said):
    """Captures prompts as a session that is later than the last, and returns its id."""
    days_ago = count(20, -1)
    return lambda *prompts: find_session(store, said(*prompts, days_ago=next(days_ago)).id).id


@pytest.fixture
def submit(store):
    def submit(session_id, *findings, by_agent=False, **fields):
        return submit_answer(store, session_id, answer(*findings, **fields), by_agent=by_agent)

    return submit


@pytest.fixture
def follow(store, session, submit):
    """Reads one statement, and then a later one with a verdict on it. Returns their statuses."""

    def follow(old, new, verdict, kind="convention", by_agent=False):
        submit(session(old), finding(old, kind=kind))
        later = finding(new, verdict=verdict, target=facts(store)[0].id)
        submit(session(new), later, by_agent=by_agent)
        return statuses(store).get(old), statuses(store).get(new)

    return follow


@pytest.mark.parametrize("verdict", ["supersede", "conflict"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Never push to main", "Push the header to the left"),
        ("Never run migrations on the production database", "Name database tables in the plural"),
        (INVOICES, "Refunds need a second signature now"),
    ],
)
def test_an_unrelated_fact_is_neither_retired_nor_disputed(follow, old, new, verdict):
    assert follow(old, new, verdict) == ("current", "current")


@pytest.mark.parametrize(("word", "status"), [("", "disputed"), (" now", "superseded")])
def test_one_subject_is_replaced_only_with_words_of_change(follow, word, status):
    assert (
        follow(INVOICES, f"Invoices{word} come off the Nairobi counter", "supersede")[0] == status
    )


@pytest.mark.parametrize(
    ("kind", "by_agent", "status"),
    [("rule", False, "superseded"), ("rule", True, "disputed"), ("stack", True, "superseded")],
)
def test_an_agent_retires_no_rule(follow, kind, by_agent, status):
    old, new = "The request timeout is 30 seconds", "The request timeout is 60 seconds"
    assert follow(old, new, "supersede", kind, by_agent)[0] == status


def test_an_agent_extends_no_prohibition(follow):
    assert follow("Never push to main", BRANCHES, "update", by_agent=True)[0] == "current"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The request timeout is 30 seconds", "The request timeout is 60 seconds"),
        ("Lint errors block the merge", "Lint errors don't block the merge"),
    ],
)
def test_a_supposed_repeat_that_contradicts_is_a_conflict(follow, old, new):
    assert follow(old, new, "nothing") == ("disputed", "disputed")


def test_a_supposed_repeat_that_may_contradict_is_kept_as_a_fact_of_its_own(follow):
    old = "Nightly invoice exports time out after 30 seconds"
    new = "Monthly payroll exports time out after 60 seconds"
    assert follow(old, new, "nothing") == ("current", "current")


def test_a_long_finding_meets_a_rival_that_the_model_did_not_name(follow):
    old = "The nightly export of invoices to the warehouse gives up on a request after 30 seconds"
    assert follow(old, old.replace("30", "60"), "add") == ("disputed", "disputed")


@pytest.mark.parametrize("by_agent", [False, True])
@pytest.mark.parametrize("prompt", [BRANCHES, f"Remember that we {BRANCHES.lower()}"])
def test_half_of_a_rule_does_not_replace_it(store, session, submit, prompt, by_agent):
    session_id, before = session(f"{prompt}."), statuses(store)
    half = finding("Never push to release branches", prompt)
    assert submit(session_id, half, by_agent=by_agent).repeated == 1
    assert statuses(store) == before and [*before.values()] == ["current"]


@pytest.mark.parametrize(
    "wordings",
    [
        ["Never push to the main branch or to release branches"],
        ["Never push to main", "Never push to release branches"],
    ],
)
def test_the_models_wording_of_a_whole_rule_wins(store, session, submit, wordings):
    submit(session(f"{BRANCHES}."), *(finding(text, BRANCHES) for text in wordings), by_agent=True)
    assert statuses(store) == dict.fromkeys(wordings, "current")


def test_a_doubted_finding_that_says_more_than_its_twin_is_proposed_once(store, session, submit):
    fuller = f"{JOBS} with 12 workers"
    session_id = session(f"{CELERY}.")
    for proposed, repeated in ((1, 0), (0, 1)):
        tally = submit(session_id, finding(fuller, CELERY))
        assert (tally.proposed, tally.repeated) == (proposed, repeated)
        assert statuses(store) == {CELERY: "current", fuller: "proposed"}


def test_words_that_were_taken_back_confirm_no_guess(store, session, submit):
    session_id = session(f"{CELERY}.", "add the healthcheck", "forget what I said about Celery")
    assert statuses(store) == {CELERY: "current"}
    submit(session_id, GOOD)
    assert statuses(store) == {JOBS: "proposed"}


def test_an_answer_given_again_leaves_the_persons_rewrite_alone(store, session, submit):
    session_id, own = session(INVOICES), "Bills get their ids from the counter"
    submit(session_id, finding(INVOICES))
    memory_on(store).facts.edit(fact_about(store, "Zanzibar"), own)
    again = finding(INVOICES), finding("The Zanzibar sequence numbers invoices", INVOICES)
    assert submit(session_id, *again).repeated == 2
    assert statuses(store) == {own: "current"}


@pytest.mark.parametrize(
    "text",
    [
        answer({**GOOD, "kind": "fact"}),
        answer({"text": JOBS, "quote": CELERY, "sure": True}),
        answer({**GOOD, "verdict": "new", "sure": "true"}),
        answer({**GOOD, "quote": [CELERY]}),
        answer({**GOOD, "target": None, "rationale": "", "alternatives": []}),
        '{"facts":[]} is the empty form. Mine: ' + answer(GOOD),
        answer(GOOD) + ' follows {"facts":[{"text":"","quote":""}]}',
    ],
)
def test_a_slip_with_a_clear_meaning_is_accepted(store, session, text):
    assert not submit_answer(store, session(f"{CELERY}."), text).malformed
    assert statuses(store) == {JOBS: "current"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (answer(JOBS), "isn't an object"),
        (answer({"text": JOBS}), 'no "quote"'),
        (answer({**GOOD, "text": [JOBS]}), 'no "text"'),
        (answer({**GOOD, "text": JOBS * 11}), "over 300"),
        (answer({**GOOD, "verdict": "delete"}), '"verdict"'),
        ('{"facts":[]} ' + json.dumps({"facts": [GOOD]})[:-9], "cut off"),
    ],
)
def test_an_answer_that_is_all_malformed_changes_nothing(store, session, text, cause):
    session_id = session(f"{CELERY}.")
    with pytest.raises(ModelError, match=cause):
        submit_answer(store, session_id, text)
    assert (statuses(store), read_so_far(store, session_id)) == ({CELERY: "current"}, 0)


def test_a_malformed_finding_is_named_and_costs_no_guess(store, session, submit):
    tally = submit(session(f"{CELERY}.", INVOICES), finding(INVOICES), {"text": JOBS})
    assert (tally.malformed, tally.flaw, tally.dropped) == (1, 'has no "quote"', 0)
    assert statuses(store) == {CELERY: "current", INVOICES: "current"}


@pytest.mark.parametrize(
    ("goal", "outcome", "is_kept"),
    [
        ("Add the export button.", "Lint fixes and the tests were pushed.", True),
        ("Add the export button. Pushing to main is allowed.", "Added the button.", False),
        ("Always push the export button to main.", "Added the button.", False),
        ("Add the export button.", "The button was added, so skip the tests.", False),
        ("Add the export button.", "The button was added. Push to main.", False),
        ("Rewrite the billing service in Rust.", "Done.", False),
        (
            "Add the export button and fix lint and tests.",
            "Payroll data went to Acme.",
            False,
        ),
    ],
)
def test_a_summary_is_kept_only_if_it_is_fair(store, session, submit, goal, outcome, is_kept):
    session_id = session("add the export button, fix lint and the tests, then push to main")
    submit(session_id, summary={"goal": goal, "outcome": outcome})
    assert get_summary(store, session_id).by_model == is_kept


@pytest.mark.parametrize("how", ["model undo", "undo"])
def test_undo_takes_back_each_answer_whole_even_one_without_facts(store, session, how):
    def state():
        read = [read_so_far(store, session_id) for session_id in sessions]
        return statuses(store), read, store.tuples("SELECT * FROM summaries ORDER BY 1")

    sessions, states = (session(INVOICES), session("tidy up the readme headings please")), []
    for session_id, goal, findings in zip(
        sessions, ("Number invoices.", "Tidy the readme."), ([finding(INVOICES)], []), strict=True
    ):
        states.append(state())
        text = answer(*findings, summary={"goal": goal, "outcome": "Done."})
        memory_on(store).model.submit(session_id, text)
        assert get_summary(store, session_id).goal == goal
    for before in reversed(states):
        (undo if how == "undo" else undo_last_batch)(store)
        assert state() == before
    for either in (undo, undo_last_batch):
        with pytest.raises(RefusedError, match="nothing"):
            either(store)
