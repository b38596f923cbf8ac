from dataclasses import replace

import pytest

from memtui.core.capture import learn
from memtui.core.capture.ingest import ingest
from memtui.core.curate import facts as curate
from memtui.core.distill.claims import parse_fact
from memtui.core.maintenance.forget import fact_target, forget, text_target
from memtui.core.maintenance.redistill import plan_redistill, redistill
from memtui.core.model import Kind, Status
from memtui.core.store.model_calls import note_progress
from support import Transcript, fact_about, facts, memtui, memtui_json, statuses

SAID = "We use Postgres. Never commit secrets. We use Tailwind for styling."


@pytest.fixture
def read_by(store, tmp_path, monkeypatch):
    """Ingests as an earlier distiller would have, which found just these statements."""

    def read(prompt, statements):
        with monkeypatch.context() as patch:
            patch.setattr(learn, "distill", lambda *_: statements)
            ingest(store, [Transcript(tmp_path).prompt(prompt).path])

    return read


def run(store):
    redistill(store, plan := plan_redistill(store))
    return plan


def test_it_finds_what_was_missed_once(store, read_by):
    read_by(SAID, [parse_fact("We use Postgres")])
    assert len(plan_redistill(store).new) == 2 and len(facts(store)) == 1
    run(store)
    assert [(f.status, f.times_said) for f in facts(store)] == [(Status.CURRENT, 1)] * 3
    again = run(store)
    assert (again.new, again.revised, again.withdrawn) == ([], [], [])


def test_it_adds_no_guess_to_what_the_persons_model_has_read(store, read_by):
    read_by(SAID, [])
    note_progress(store, 1, store.value("SELECT max(id) FROM events"))
    read_by("We use Redis", [])
    run(store)
    assert [*statuses(store)] == ["We use Redis"]


def test_junk_goes_back_to_the_inbox_unless_the_person_vouched_for_it(store, read_by):
    read_by(
        "Fix the footer. Run the tests.", [*map(parse_fact, ["Fix the footer", "Run the tests"])]
    )
    curate.pin(store, [fact_about(store, "tests")], True)
    run(store)
    assert statuses(store) == {"Fix the footer": Status.PROPOSED, "Run the tests": Status.CURRENT}


def test_a_proposal_that_is_now_sure_goes_into_force(store, read_by):
    unsure = parse_fact("We use Postgres")
    read_by("We use Postgres", [replace(unsure, claim=replace(unsure.claim, confidence=0.5))])
    run(store)
    assert statuses(store) == {"We use Postgres": Status.CURRENT}


def test_rejections_and_edits_stay(store, tmp_path):
    ingest(store, [Transcript(tmp_path).prompt(SAID).path])
    curate.reject(store, [fact_about(store, "Postgres")])
    curate.edit(store, fact_about(store, "secrets"), "Keys stay out of git")
    before = facts(store)
    run(store)
    assert [(f.text, f.status, f.times_said) for f in facts(store)] == [
        (f.text, f.status, f.times_said) for f in before
    ]


@pytest.mark.parametrize(
    ("said", "curation"),
    [
        ("In all my projects, never commit secrets.", lambda s, fact: curate.demote(s, [fact])),
        (
            "We chose Redis over Memcached because it persists.",
            lambda s, fact: curate.edit(s, fact, fact.text, Kind.STACK),
        ),
        ("We use MySQL for orders.", lambda s, f: curate.edit(s, f, "We use Postgres for orders")),
        ("We use MySQL for orders.", lambda s, fact: forget(s, fact_target(fact))),
        ("In all my projects, never commit secrets.", lambda s, f: forget(s, fact_target(f))),
    ],
    ids=["demoted", "new kind", "new words", "forgotten", "forgotten everywhere"],
)
def test_curation_outlasts_a_mention_that_was_missed(store, read_by, tmp_path, said, curation):
    def memory():
        return [(fact.text, fact.status, fact.scope, fact.kind) for fact in facts(store)]

    read_by(said, [])
    ingest(store, [Transcript(tmp_path).prompt(said).path])
    curation(store, *facts(store))
    before = memory()
    run(store)
    assert memory() == before


def test_a_fact_stays_when_words_around_it_were_forgotten(store, tmp_path):
    asked = Transcript(tmp_path).prompt("add caching").reply("Should we use Redis for the cache?")
    ingest(store, [asked.prompt("yes").path])
    forget(store, text_target("Should we"))
    run(store)
    assert fact_about(store, "Redis").status is Status.CURRENT


def test_it_does_not_report_what_it_will_not_learn(store, read_by):
    read_by("We use Postgres. Ask Alice.", [])
    forget(store, text_target("Alice"))
    assert not run(store).new and not facts(store)


def test_the_command_shows_a_dry_run_and_then_does_it(store, read_by):
    read_by("We use Postgres", [])
    assert memtui_json("redistill", "--dry-run")["found"] == ["We use Postgres"]
    assert not facts(store)
    assert "1 found" in memtui("redistill").stdout
    assert statuses(store) == {"We use Postgres": Status.CURRENT}
