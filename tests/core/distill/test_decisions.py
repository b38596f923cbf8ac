"""Decisions from a pick among the agent's options, and from its question form."""

import pytest

from memtui.core.capture.ingest import ingest
from memtui.core.maintenance.redistill import plan_redistill
from memtui.core.model import Kind, Status
from memtui.core.store.facts import list_receipts
from support import Transcript, facts

QUEUES = """Three options for the job queue:

1. **Celery** — mature, but it needs a broker.
2. **Postgres** — jobs are enqueued in the same transaction as the order.
3. **Sidekiq** — fast, but it brings Ruby with it.

Which do you prefer?"""
PDFS = """There are two options for the invoice PDFs:

**A. Puppeteer** — exact, but it ships a whole browser.
**B. WeasyPrint** — pure Python, with no JavaScript.

Which one?"""
DESIGN = """Where should uploaded avatars be resized?

- **A) In the request** — simple, and the upload waits for it.
- **B) In a worker** — the upload returns at once, with a placeholder.
"""


def learned(store, log):
    ingest(store, [log.path])
    return facts(store)


def answered(store, tmp_path, reply, answer):
    return learned(store, Transcript(tmp_path).prompt("Plan it").reply(reply).prompt(answer))


def test_a_pick_by_number_names_the_option_the_reason_and_the_others(store, tmp_path):
    answer = "yeah 2. the transactional thing sells it"
    (fact,) = answered(store, tmp_path, QUEUES, answer)
    assert (fact.text, fact.kind) == ("Use Postgres for the job queue", Kind.DECISION)
    assert fact.rationale == "the transactional thing sells it"
    assert (fact.alternatives, fact.in_force) == (("Celery", "Sidekiq"), True)
    (receipt,) = list_receipts(store, fact.id)
    assert receipt.quote.startswith("2. **Postgres**") and receipt.quote.endswith(answer)


def test_a_pick_with_no_reason_takes_the_agents(store, tmp_path):
    (fact,) = answered(store, tmp_path, PDFS, "A it is")
    assert (fact.text, fact.alternatives) == ("Use Puppeteer for the invoice PDFs", ("WeasyPrint",))
    assert fact.rationale == "exact, but it ships a whole browser"


def test_a_change_of_mind_takes_back_the_first_pick(store, tmp_path):
    log = Transcript(tmp_path).prompt("Plan it").reply(PDFS).prompt("A it is")
    assert len(learned(store, log)) == 1
    log.reply("It adds 300 MB to the image.").prompt("scratch that, weasyprint then")
    (fact,) = learned(store, log)
    assert (fact.text, fact.alternatives) == ("Use WeasyPrint for the invoice PDFs", ("Puppeteer",))
    plan = plan_redistill(store)
    assert not (plan.new or plan.withdrawn or plan.revised)


def test_a_pick_that_also_states_it_is_one_fact(store, tmp_path):
    (fact,) = answered(store, tmp_path, QUEUES, "let's go with Postgres")
    assert fact.alternatives == ("Celery", "Sidekiq")


def test_a_choice_of_design_waits_with_its_question(store, tmp_path):
    (fact,) = answered(store, tmp_path, DESIGN, "B")
    assert fact.text.startswith("Where should uploaded avatars be resized? In a worker: the upload")
    assert (fact.status, fact.alternatives) == (Status.PROPOSED, ("In the request",))


@pytest.mark.parametrize("answer", ["2 for now", "let's try 2", "2, but only in staging"])
def test_a_pick_with_a_reservation_waits(store, tmp_path, answer):
    assert [f.status for f in answered(store, tmp_path, QUEUES, answer)] == [Status.PROPOSED]


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Options:\n1. Commit and push\n2. Run the tests again\n3. Stop here", "1"),
        ("Two options:\nA. Fix the `parse` helper now\nB. Leave it for a follow-up", "A"),
        ("I found:\n1. `load` leaks a handle\n2. `save` has no lock", "2"),
        (QUEUES, "what about 2?"),
        (QUEUES, "2 is too slow"),
    ],
)
def test_steering_the_task_decides_nothing(store, tmp_path, reply, answer):
    assert not answered(store, tmp_path, reply, answer)


def test_a_yes_never_puts_a_permission_into_force(store, tmp_path):
    reply = "Should I always commit with `--no-verify`?"
    assert [f.status for f in answered(store, tmp_path, reply, "yes")] == [Status.PROPOSED]


def test_an_answer_in_the_form_names_the_reason_and_the_others(store, tmp_path):
    forms = {
        "Which broker do you want for order events?": {
            "RabbitMQ (Recommended)": "Routes by topic",
            "Kafka": "Keeps a log",
        },
        "How should a lost order be reported?": {"By email": "One a day", "In the log": ""},
        "What should I do next?": {"Write the handler": "", "Stop": ""},
    }
    details = {
        "questions": [
            {"question": q, "options": [{"label": k, "description": v} for k, v in offered.items()]}
            for q, offered in forms.items()
        ],
        "answers": {question: next(iter(offered)) for question, offered in forms.items()},
    }
    log = Transcript(tmp_path).prompt("Add a queue").call("AskUserQuestion")
    found = learned(store, log.result("answered", toolUseResult=details))
    assert {(f.text, f.rationale, f.alternatives, f.status) for f in found} == {
        ("Use RabbitMQ for order events", "Routes by topic", ("Kafka",), Status.PROPOSED),
        ("How should a lost order be reported? By email", "One a day", ("In the log",), "proposed"),
    }


def test_never_do_that_means_what_the_prompt_speaks_of_and_not_the_last_command(store, tmp_path):
    prompt = "why did you add a Co-Authored-By line?? never do that, in any of my repos"
    (fact,) = learned(store, Transcript(tmp_path).prompt("Commit").run("uv lock").prompt(prompt))
    assert (fact.text, fact.status) == ("Never add a Co-Authored-By line", Status.PROPOSED)


def test_never_do_that_after_other_words_forbids_no_command(store, tmp_path):
    prompt = "The message had an emoji in it. Never do that again"
    assert not learned(store, Transcript(tmp_path).prompt("Commit").run("uv lock").prompt(prompt))
