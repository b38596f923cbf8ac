"""Reading past history: the plan, its limits, stopping and going on, and undo."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from memtui.core.errors import RefusedError, StoreError
from memtui.core.llm import estimate
from memtui.core.llm.queue import due
from memtui.core.store.projects import find_project
from memtui.core.store.view import EVERYTHING, View
from memtui.core.text.display import count_tokens
from memtui.hooks.background.model.worker import take_model_lock
from own_model import Server, configure, finding
from support import SHOP, Transcript, facts, memory_on

BLOG, NOTES = "/home/dev/blog", "/home/dev/notes"
CENTS = "Prices are kept as integer cents"


class StopError(Exception):
    pass


@pytest.fixture
def server():
    with Server() as started:
        yield started


@pytest.fixture
def memory(store):
    return memory_on(store)


@pytest.fixture
def session(logs, capture):
    def session(prompt, cwd=SHOP, days_ago=30, **fields):
        return capture(Transcript(logs, cwd, days_ago, **fields).prompt(prompt).reply("OK."))

    return session


@pytest.fixture
def three(session):
    """A session in each of three projects, so that each takes a call."""
    session(f"{CENTS}.", SHOP, 10)
    session("Please look at the feed.", BLOG, 20)
    session("Please sort the notes.", NOTES, 30)


@pytest.fixture
def read(memory, server):
    def read(watch=lambda _: None, **options):
        plan = memory.model.plan_history(server.url, "m", **options)
        return memory.model.read_history(plan, watch)

    return read


def prompts_sent(server):
    sessions = (session for data in server.sent for session in data["sessions"])
    return [turn["person"] for session in sessions for turn in session["turns"] if "person" in turn]


def after(calls, then):
    """Returns a watcher that does something once, when so many calls are answered."""
    waiting = [then]

    def watch(run):
        if run.calls == calls and waiting:
            waiting.pop()()

    return watch


def stop():
    raise StopError


def test_the_plan_counts_agents_and_projects_and_sends_nothing(store, three, server):
    store.execute("UPDATE sessions SET host = 'codex' WHERE folder = ?", (BLOG,))
    in_notes, before = memory_on(store, View(find_project(store, NOTES).id)), store.revision()
    assert in_notes.model.plan_history(server.url, "m").projects == [("notes", 1)]
    plan = in_notes.model.plan_history(server.url, "m", view=EVERYTHING)
    assert plan.projects == [("notes", 1), ("shop", 1), ("blog", 1)]
    assert plan.agents == {"claude": 2, "codex": 1}
    assert server.requests == [] and store.revision() == before
    in_notes.model.read_history(plan)
    assert prompts_sent(server)[0] == "Please sort the notes."


def test_the_cost_is_that_of_the_real_requests_or_of_a_sample(
    logs, capture, memory, server, monkeypatch
):
    for number in range(12):
        log = Transcript(logs, days_ago=40 - number)
        for turn in range(1 + number % 4 * 5):
            log.prompt(f"Please look at part {turn} of the report. " * 12).reply("It is fine.")
        capture(log)
    plan = memory.model.plan_history(server.url, "m")
    monkeypatch.setattr(estimate, "MOST_MEASURED", 10)
    sampled = memory.model.plan_history(server.url, "m").cost
    server.text = '{"facts": []}'
    memory.model.read_history(plan)
    sizes = [count_tokens(len(request["messages"][-1]["content"])) for request in server.requests]
    assert len(sizes) > 5 and plan.cost == estimate.Cost(len(sizes), sum(sizes))
    assert sampled.is_sampled and sampled.tokens == pytest.approx(sum(sizes), rel=0.2)
    assert sampled.calls == pytest.approx(len(sizes), rel=0.3)


def test_it_works_while_the_model_is_off_and_leaves_it_off(store, three, read, server):
    server.says(finding(CENTS))
    run = read()
    assert (run.read, run.left, run.calls, run.tally.added) == (3, 0, 3, 1)
    assert [fact.text for fact in facts(store)] == [CENTS]
    assert not store.home.config_file.exists() and read().calls == 0


def test_the_cap_and_since_neither_bind_it_nor_change(store, memory, three, read, server):
    configure(store, server.url, daily_calls=1, since="2999-01-01")
    settings = store.home.config_file.read_text()
    with pytest.raises(StopError):
        read(after(2, stop))
    assert len(server.requests) == 2 and store.home.config_file.read_text() == settings
    assert memory.model.usage().calls_today == 0 and due(store, store.config.model) == []


def test_since_narrows_it(three, read, server):
    assert read(since="15d").read == 1 and prompts_sent(server) == [f"{CENTS}."]


def test_a_session_that_came_after_the_plan_is_not_sent(three, session, read, server):
    read(after(1, lambda: session("Please look at this new one.", NOTES, 1)))
    assert len(prompts_sent(server)) == 3


def test_excluded_paused_and_scripted_sessions_are_left_out(store, memory, session, read, server):
    session("Please send only this.")
    session("This folder is excluded.", BLOG)
    session("This project is paused.", NOTES)
    session("A script wrote this one.", entrypoint="sdk-cli")
    memory.capture.pause(session("This session is paused.").id)
    memory_on(store, View(find_project(store, NOTES).id)).capture.pause()
    configure(store, server.url, enabled=False, exclude=[BLOG])
    assert memory.model.plan_history().left_out == 4
    read()
    assert prompts_sent(server) == ["Please send only this."]


@pytest.mark.parametrize("how", ["exclude", "pause", "off"])
def test_it_heeds_what_the_person_does_meanwhile(store, memory, three, read, server, how):
    change = {
        "exclude": lambda: store.home.config_file.write_text(
            f'[model]\nexclude = ["{BLOG}", "{NOTES}"]'
        ),
        "pause": memory.capture.pause,
        "off": memory.model.turn_off,
    }[how]
    assert read(after(1, change)).read == 1 and len(server.requests) == 1


@pytest.mark.skipif(os.name == "nt", reason="an open file can't be deleted")
def test_it_stops_if_the_store_is_deleted(store, three, read, server):
    with pytest.raises(StoreError, match="deleted"):
        read(after(1, store.home.store.unlink))
    assert len(server.requests) == 1


def test_a_stopped_reading_goes_on_where_it_was_and_only_when_asked(memory, three, read, server):
    with pytest.raises(StopError):
        read(after(1, stop))
    rest = memory.model.unfinished_history()
    assert (rest.left, rest.is_running, rest.view) == (2, False, EVERYTHING)
    memory.model.wake()
    plan = memory.model.plan_history()  # by the same model
    assert len(server.requests) == 1 and memory.model.read_history(plan).read == 2
    assert len(set(prompts_sent(server))) == len(server.requests) == 3
    assert memory.model.unfinished_history() is None


def test_a_fault_stops_it_and_stays_out_of_the_backgrounds_record(memory, three, read, server):
    run = read(after(1, lambda: setattr(server, "status", 429)))
    assert (run.read, run.left, run.calls) == (1, 2, 2) and "limit is reached" in run.fault
    assert memory.model.usage().fault is None
    server.status = 200
    assert read().read == 2


def test_a_session_whose_answers_keep_being_discarded_is_not_paid_for_without_end(
    store, session, memory, server
):
    session("Please look at the total.")
    plan = memory.model.plan_history(server.url, "m")

    def change_it(request):
        with memory.reopen() as other:
            other.store.execute("UPDATE events SET text = text || '!' WHERE kind = 'prompt'")

    server.on_request = change_it
    assert memory.model.read_history(plan).left == 1 and len(server.requests) == 2


def test_it_waits_for_the_background_and_skips_what_that_read(store, memory, three, read, server):
    held, first = [take_model_lock(store.home)], memory.sessions.list()[0]

    def watch(run):
        if run.is_held_up:
            assert server.requests == []
            memory.model.submit(first, '{"facts": []}')
            os.close(held.pop())
        else:
            assert take_model_lock(store.home) is None

    assert read(watch).read == 3 and len(server.requests) == 2 and not held


def test_a_second_reading_and_an_undo_are_refused_meanwhile(memory, three, read):
    def meddle():
        assert memory.model.unfinished_history().is_running
        with pytest.raises(RefusedError, match="already being read"):
            read()
        with pytest.raises(RefusedError, match="Stop that first"):
            memory.undo()

    assert read(after(1, meddle)).read == 3


def test_it_can_run_on_a_thread(memory, three, server):
    def read():
        with memory.reopen() as own:
            return own.model.read_history(own.model.plan_history(server.url, "m"))

    with ThreadPoolExecutor() as pool:
        assert pool.submit(read).result().read == 3


def test_undo_takes_back_all_its_parts_and_lets_another_model_read(
    store, said, memory, three, read, server
):
    said("We use Postgres for orders.", days_ago=25, cwd=BLOG)

    def state():
        summaries = store.tuples("SELECT * FROM summaries")
        return [(fact.text, fact.status) for fact in facts(store)], summaries

    before = state()
    server.says(finding(CENTS), summary={"goal": "Keep prices in cents.", "outcome": "Done."})
    with pytest.raises(StopError):
        read(after(1, stop))
    read()
    assert [fact.text for fact in facts(store)] == [CENTS] and state()[1] != before[1]
    assert memory.model.undo_history().summary == "your model's reading of history"
    assert state() == before and len(memory.model.plan_history().sessions) == 4
    with pytest.raises(RefusedError, match="no reading"):
        memory.model.undo_history()


def test_undo_gives_the_background_nothing_to_pay_for_again(store, memory, three, read, server):
    configure(store, server.url)
    read()
    memory.model.undo_history()
    assert due(store, store.config.model) == []


def test_plain_undo_takes_the_persons_own_change_first(store, memory, three, read, server):
    def remember():
        with memory.reopen() as own:
            own.facts.remember("Deploys go out on Tuesdays", everywhere=True)

    server.says(finding("Sort the notes", "sort the notes"), finding(CENTS))
    server.on_request = lambda _: len(server.requests) == 2 and remember()
    read()
    assert "Tuesdays" in memory.undo().summary and len(facts(store)) == 2
    assert "reading of history" in memory.undo().summary and facts(store) == []


def test_a_project_with_an_unfinished_reading_can_be_merged_and_forgotten(
    store, memory, three, read
):
    shop, blog = find_project(store, SHOP), find_project(store, BLOG)
    with pytest.raises(StopError):
        read(after(0, stop), view=View(shop.id))
    memory.projects.merge(shop, blog)
    assert memory.model.unfinished_history().view == View(blog.id)
    memory.maintenance.forget(memory.maintenance.plan_forget(project=blog))
    assert memory.model.unfinished_history() is None
