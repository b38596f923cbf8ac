"""`model next` and `model submit`, through which an agent or a program does the reading."""

import json
import shlex

import pytest

from memtui.core.curate import facts as curate
from memtui.core.model import Status
from own_model import answer, finding
from support import API_KEY, Transcript, fact_about, facts, memtui, memtui_json, statuses

INVOICES = "Invoices are numbered by the Zanzibar sequence"
AGENT = {"CLAUDECODE": "1"}


def submit(session, *findings, **options):
    return memtui_json("model", "submit", session, input=answer(*findings), **options)


def waiting(*flags, **options):
    return [request["session"] for request in memtui_json("model", "next", *flags, **options)]


def test_a_session_is_read_and_answered_while_the_model_is_off(store, logs, capture):
    late = capture(Transcript(logs, days_ago=1).prompt(f"Use the key {API_KEY} for the sandbox"))
    early = capture(Transcript(logs, days_ago=400).prompt(f"{INVOICES}."))
    first, second = memtui_json("model", "next")
    assert (first["session"], second["session"]) == (early.id, late.id)
    assert INVOICES in first["request"] and API_KEY not in second["request"]
    assert waiting("--limit", "1") == [early.id]
    assert submit(early.id, finding(INVOICES))["added"] == 1
    assert statuses(store) == {INVOICES: "current"} and waiting() == [late.id]


def test_the_same_answer_twice_changes_nothing(store, logs, capture):
    log = capture(Transcript(logs).prompt(f"{INVOICES}."))
    for _ in range(2):
        submit(log.id, finding(INVOICES), finding(f"{INVOICES} on Mars", INVOICES))
    assert sorted((fact.status, fact.times_said) for fact in facts(store)) == [
        (Status.CURRENT, 1),
        (Status.PROPOSED, 1),
    ]


def test_a_long_session_comes_in_parts_that_the_printed_command_takes(store, logs, capture):
    log = Transcript(logs)
    for number in range(9):
        log.prompt(f"step {number} of the plan " + "word " * 150).reply("Did that.")
    capture(log)
    printed = []
    while "Nothing is waiting" not in (
        text := memtui("model", "next", "--max-tokens", "1500").stdout
    ):
        printed.append(text)
        command = next(line for line in text.splitlines() if "model submit" in line)
        memtui(*shlex.split(command.partition(": memtui ")[2]), input=answer())
    assert len(printed) > 2
    is_partial = [True] * (len(printed) - 1) + [False]
    assert ["A part of a session" in text for text in printed] == is_partial
    assert ["1 session to go" in text for text in printed] == is_partial
    assert [sum(f"step {number} " in text for text in printed) for number in range(9)] == [1] * 9


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_answer_is_read_as_a_shell_may_save_it(store, logs, capture, encoding):
    said = "Prices are shown in €, never in ¢"
    log = capture(Transcript(logs).prompt(said))
    text = json.dumps({"facts": [finding(said)]}, ensure_ascii=False, indent=1)
    memtui("model", "submit", log.id, input=text.replace("\n", "\r\n").encode(encoding))
    assert statuses(store) == {said: "current"}


@pytest.mark.parametrize("given", ["", "no json", '{"facts": [{"text": "cut', "[]"])
def test_a_broken_answer_is_refused_and_the_session_still_waits(store, said, given):
    log = said("We use PostgreSQL for the orders.")
    before = statuses(store)
    assert "Nothing was stored" in memtui("model", "submit", log.id, input=given, code=1).stderr
    assert (statuses(store), waiting()) == (before, [log.id])


def test_an_unknown_session_is_named(store):
    assert "nowhere" in memtui("model", "submit", "nowhere", input=answer(), code=1).stderr


def test_an_excluded_or_scripted_session_is_not_handed_out(store, logs, capture):
    store.home.config_file.write_text('[model]\nexclude = ["/home/dev/client"]\n')
    capture(Transcript(logs, cwd="/home/dev/client/app").prompt("a client's own business"))
    scripted = capture(Transcript(logs, entrypoint="sdk-cli").prompt(f"{INVOICES}."))
    assert waiting() == []
    submit(scripted.id, finding(INVOICES))
    assert statuses(store) == {INVOICES: "proposed"}


def test_an_agent_is_handed_only_its_own_project(store, logs, capture, home):
    (here := home / "here").mkdir()
    own = capture(Transcript(logs, cwd=str(here)).prompt("a chore in this folder"))
    capture(Transcript(logs).prompt("a chore in another"))
    assert waiting(env=AGENT, cwd=here) == [own.id]
    assert len(waiting(cwd=here)) == 2


def test_an_agent_answers_only_for_what_it_is_handed(store, said, home):
    (here := home / "here").mkdir()
    other = said("We use PostgreSQL for the orders.")
    scripted = said("a script's run, every hour", cwd=str(here), entrypoint="sdk-cli")
    before, options = statuses(store), {"env": AGENT, "cwd": here, "input": answer()}
    for log, cause in ((other, "another project"), (scripted, "scripted")):
        assert cause in memtui("model", "submit", log.id, code=1, **options).stderr
    assert statuses(store) == before != {}
    printed = memtui("model", "next", "--all", env=AGENT, cwd=here).stdout
    command = next(line for line in printed.splitlines() if "model submit" in line)
    memtui(*shlex.split(command.partition(": memtui ")[2]), **options)
    assert waiting() == []


def test_it_says_what_became_of_each_finding(store, logs, capture):
    late = "Refunds need a second signature"
    log = capture(Transcript(logs).prompt(f"{INVOICES}. {late}."))
    given = (finding(INVOICES), finding(late, sure=False), finding("Carts are in Redis"), "cut")
    printed = memtui("model", "submit", log.id, input=answer(*given)).stdout.splitlines()
    results = [line[2:].partition(":")[0] for line in printed if line.startswith("- ")]
    assert results == ["in force", "proposed", "dropped", "malformed"]
    (again,) = submit(log.id, given[0])["findings"]
    assert (again["result"], again["fact"]) == ("known", fact_about(store, "Zanzibar").id)


def test_guesses_that_the_model_passed_over_go_and_undo_brings_them_back(store, said):
    log = said("We use PostgreSQL for the orders.", "We use Celery for background jobs.")
    before = statuses(store)
    curate.confirm(store, [fact for fact in facts(store) if "Celery" in fact.text])
    assert submit(log.id)["guesses_dropped"] == 1
    assert [fact.text for fact in facts(store)] == ["We use Celery for background jobs"]
    memtui("model", "undo")
    assert statuses(store) == before


@pytest.mark.parametrize(("env", "status"), [(None, "proposed"), (AGENT, "current")])
def test_silence_never_drops_an_explicit_rule_and_an_agents_does_not_lift_it(
    store, said, env, status, home
):
    log = said("Never push to main.", cwd=str(home))
    submit(log.id, env=env, cwd=home)
    assert statuses(store) == {"Never push to main": status}


def test_what_was_dictated_stays(store, said):
    log = said("Remember that staging runs on port 8443.")
    before = statuses(store)
    submit(log.id)
    assert statuses(store) == before and [*before.values()] == ["current"]
