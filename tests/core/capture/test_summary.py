import pytest

from memtui.core import clock
from memtui.core.capture.ingest import ingest
from memtui.core.capture.summary import summarise
from memtui.core.curate.facts import reject
from memtui.core.maintenance.archive import archive, plan_archive, restore
from memtui.core.maintenance.forget import forget, session_target, text_target
from memtui.core.store.sessions import find_session, get_summary, save_model_summary
from memtui.core.store.view import EVERYTHING
from support import SHOP, Transcript, fact_about, memtui, memtui_json, stored_bytes

DECISION = "We decided to use PostgreSQL because we need row-level locking."


@pytest.fixture(autouse=True)
def still_clock(monkeypatch):
    """A fact's trust fades between two readings."""
    now = clock.now()
    monkeypatch.setattr(clock, "now", lambda: now)


def summary_of(store, log):
    ingest(store, [log.path])
    return get_summary(store, find_session(store, log.id).id)


def edit(log, name, **fields):
    block = {"type": "tool_use", "id": f"t{len(log.records)}", "name": "Edit"}
    log.call_id = block["id"]
    block["input"] = {"file_path": f"{SHOP}/{name}"}
    return log.add("assistant", message={"content": [block]}, **fields).result("ok", **fields)


@pytest.fixture
def log(logs):
    log = Transcript(logs).prompt("Hey Claude, can you please add retries to the Zanzibar client?")
    edit(log.reply("Let me look."), "retry.py").prompt(DECISION)
    edit(edit(log, "client.py").run("pytest", "===== 12 passed in 0.3s ====="), "client.py")
    return log.reply("Perfect! I've successfully added **three retries** to the client.")


def test_goal_files_outcome_and_decisions(store, log):
    summary = summary_of(store, log)
    assert summary.goal == "Add retries to the Zanzibar client."
    assert summary.files == ("client.py", "retry.py")
    assert summary.outcome == "Added three retries to the client. Last test run: 12 passed."
    assert [fact.id for fact in summary.decisions] == [fact_about(store, "PostgreSQL").id]
    reject(store, summary.decisions)
    assert summary_of(store, log).decisions == ()


@pytest.mark.parametrize(
    ("prompts", "goal"),
    [
        (["hi", "/model opus", "Rename the cart module"], "Rename the cart module."),
        (["The login page is blank. Can you fix it?"], "The login page is blank. Fix it."),
        (["```\nplease run rm x\n```\nwhy does the build fail"], "Why does the build fail?"),
        (["It takes 9s. Add pagination.", "Update the changelog"], "It takes 9s. Add pagination."),
        (["please fix these"], "Fix the type errors in cart.py."),
        (["ログイン画面を直してください。"], "ログイン画面を直してください。"),
    ],
)
def test_the_goal_is_the_first_real_request(store, logs, prompts, goal):
    log = Transcript(logs)
    for prompt in prompts:
        log.prompt(prompt).reply("I'll fix the type errors in cart.py.")
    assert summary_of(store, log).goal == goal


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (
            "Done! Summary:\n\n1. **Tar support** - any depth\n   - more\n2. New `**/*.js`",
            "Tar support; New `**/*.js`.",
        ),
        ("The cache is gone now. Want me to commit?", "The cache is gone now."),
        ("Found it. Let me fix the import:", "Left at: “Let me fix the import”"),
        ("done", "Last reply: “done”"),
    ],
)
def test_the_outcome_is_the_gist_of_the_last_report(store, logs, reply, outcome):
    assert summary_of(store, Transcript(logs).prompt("tidy up").reply(reply)).outcome == outcome


def test_it_follows_each_turn_and_counts_a_sub_agents_edits(store, log):
    before = summary_of(store, log)
    assert summary_of(store, log.prompt("thanks").reply("You're welcome!")) == before
    edit(log, "notes.md", isSidechain=True, agentId="a")
    after = summary_of(store, log.prompt("deploy").run("make", "no target", failed=True))
    assert after.goal == before.goal and "notes.md" in after.files
    assert "Last error: no target." in after.outcome


def test_a_turn_costs_no_more_in_a_long_session(store, log):
    session = find_session(store, summary_of(store, log) and log.id)

    def steps_after(count):
        with store.writing():
            store.db.executemany(
                "INSERT INTO events VALUES (NULL, randomblob(16), ?, NULL, ?, ?, 1, 'a.py')",
                [(session.id, ("edit", "command")[n % 2], log.at + n) for n in range(count)],
            )
            steps = []
            store.db.set_progress_handler(lambda: steps.append(1), 100)
            summarise(store, session.id)
            store.db.set_progress_handler(None, 0)
        return len(steps)

    short = steps_after(1000)
    assert steps_after(9000) < short * 1.2


def test_it_outlasts_an_archive_and_goes_on_from_there(store, log):
    before = summary_of(store, log)
    archive(store, plan_archive(store, EVERYTHING))
    assert summary_of(store, log) == before
    edit(log.prompt("Now write the changelog"), "CHANGES").reply("The changelog is written.")
    after = summary_of(store, log)
    assert (after.goal, after.outcome) == (before.goal, "The changelog is written.")
    assert after.files == (*before.files, "CHANGES")
    restore(store, find_session(store, log.id))
    assert summary_of(store, log).goal == before.goal


@pytest.mark.parametrize("archived", [False, True])
@pytest.mark.parametrize("by_model", [False, True])
@pytest.mark.parametrize(
    ("text", "trace"),
    [
        ("please add retries to the Zanzibar", "zanzibar"),  # the summary holds only a part
        ("added three retries", "added three"),  # no event holds it without asterisks
        ("retry.py", "retry.py"),
    ],
)
def test_forgetting_reaches_it(store, log, text, trace, archived, by_model):
    session = find_session(store, summary_of(store, log) and log.id)
    if by_model:
        save_model_summary(store, session.id, "Make Zanzibar sturdy", "Added three retries.")
    if archived:
        archive(store, plan_archive(store, EVERYTHING))
    forget(store, text_target(text))
    summary = summary_of(store, log)
    assert trace not in f"{summary.goal} {summary.files} {summary.outcome}".lower()
    assert "client.py" in summary.files


def test_it_goes_with_its_session(store, log):
    summary_of(store, log)
    forget(store, session_target(find_session(store, log.id)))
    assert b"Zanzibar" not in stored_bytes(store)


def test_show_gives_it(store, log):
    summary = summary_of(store, log)
    shown = memtui_json("show", log.id)["summary"]
    assert (shown["goal"], shown["files"]) == (summary.goal, ["client.py", "retry.py"])
    assert [d["id"] for d in shown["decisions"]] == [summary.decisions[0].id]
    assert f"Outcome  {summary.outcome}" in memtui("show", log.id).stdout
