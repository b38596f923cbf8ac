"""A turn that the person rewound stays in the log and teaches nothing. No other turn is touched."""

import shutil
import uuid
from pathlib import Path

import pytest
from recordings import append
from transcripts import Database, Rollout

from memtui.core.capture.ingest import ingest
from memtui.core.curate.remember import remember
from memtui.core.distill.claims import parse_fact
from memtui.core.maintenance.redistill import plan_redistill
from memtui.core.model import PERSON, Authority, Receipt
from memtui.core.resolve.resolver import learn
from memtui.core.store.events import NOTICE, withdrawn
from memtui.core.store.journal import Action
from support import SAMPLES, Transcript, events, fact_about, facts, line, statuses

RULES = {
    "orders": "We use PostgreSQL for orders.",
    "cache": "We use Redis for the cache.",
    "force": "Never force-push to main.",
    "tabs": "Always indent Makefiles with tabs.",
    "builds": "We use Vite for builds.",
}
SWITCH = "We switched from PostgreSQL to MySQL for orders."
THREAD = "01a2caf4-8ef3-7141-9b68-e216bb336c85"


class Claude(Transcript):
    def __init__(self, folder, **options):
        super().__init__(folder, **options)
        self.turns = []

    def say(self, text, **fields):
        self.prompt(text, **fields)
        self.turns.append(self.records[-1])
        return self.reply("OK.")

    def rewind(self, turn):
        """The next record hangs from where that turn did."""
        self.records.append({"uuid": self.turns[turn]["parentUuid"]})
        del self.turns[turn:]
        return self


class Codex:
    def __init__(self, folder):
        self.folder, self.ordinal, self.at, self.turns = folder, 0, 1_790_000_000, []
        self._begin(THREAD, THREAD)

    def _begin(self, file, name, **meta):
        self.file, day = file, self.folder / "2026" / "09" / f"{self.at % 100:02}"
        self.path = day / f"rollout-{self.at}-{name}.jsonl"
        self._add("session_meta", id=THREAD, cwd="/home/dev/shop", source="cli", **meta)

    def _add(self, kind, **payload):
        self.at, self.ordinal = self.at + 1, self.ordinal + 1
        record = {"timestamp": self.at * 1000, "ordinal": self.ordinal - 1, "payload": payload}
        append(self.path, {**record, "type": kind})

    def say(self, text):
        self.turns.append((self.file, self.ordinal))
        self._add("event_msg", type="user_message", message=text)
        self._add("event_msg", type="agent_message", message="OK.")
        return self

    def rewind(self, turn):
        base, self.ordinal = self.turns[turn]
        del self.turns[turn:]
        built_on = {"history_base": {"thread_id": base, "end_ordinal_exclusive": self.ordinal}}
        file = str(uuid.uuid4())
        self._begin(file, f"{THREAD}_{file}", **(built_on if self.turns else {}))
        return self


def known(store):
    """The rules that memory holds in any way."""
    return {word for word in RULES for fact in facts(store) if word in fact.text}


def disputes(store):
    return store.db.execute("SELECT count(*) FROM open_conflicts").fetchone()[0]


def play(store, logs, agent, script, order):
    """A word says that rule, and a number rewinds to before that turn."""
    session = agent(logs)
    for step in script:
        session.rewind(step) if isinstance(step, int) else session.say(RULES.get(step, step))
        if order == "live":
            ingest(store, [session.path])
    for path in sorted(logs.rglob("*.jsonl"), key=lambda p: p.name, reverse=order == "backwards"):
        ingest(store, [path])
    return session


everyone = pytest.mark.parametrize(
    ("agent", "order"),
    [(Claude, "live"), (Claude, "once"), (Codex, "live"), (Codex, "once"), (Codex, "backwards")],
)


@everyone
@pytest.mark.parametrize(
    ("script", "left"),
    [
        (["orders", "cache", 1, "force"], {"orders", "force"}),
        (["orders", 0, "force"], {"force"}),
        (["orders", "cache", 0, "force"], {"force"}),
        (["orders", "cache", "tabs", "builds", 1, "force"], {"orders", "force"}),
        (["orders", "cache", 1, "tabs", 1, "force"], {"orders", "force"}),
        (["orders", "cache", 1, "tabs", "builds", 2, "force"], {"orders", "tabs", "force"}),
        (["orders", "cache", "tabs", 2, "builds", 1, "force"], {"orders", "force"}),
        (["orders", "cache", 1, "cache"], {"orders", "cache"}),
    ],
    ids=["last", "only", "first", "several", "same-twice", "twice", "further", "said-again"],
)
def test_the_withdrawn_turns_leave_no_fact(store, logs, agent, order, script, left):
    play(store, logs, agent, script, order)
    assert known(store) == left
    assert [(fact.status, fact.times_said) for fact in facts(store)] == [("current", 1)] * len(left)
    prompts = [text for kind, text in events(store) if kind == "prompt"]
    assert prompts == [RULES[step] for step in script if step in RULES]
    assert ingest(store, [logs]).events == 0
    assert plan_redistill(store).new == []


@everyone
def test_what_a_withdrawn_turn_replaced_comes_back(store, logs, agent, order):
    play(store, logs, agent, ["orders", SWITCH, 1, "go on"], order)
    assert statuses(store) == {RULES["orders"].rstrip("."): "current"}


@everyone
def test_a_withdrawn_prompt_is_no_quote_for_an_agent(store, logs, shop, agent, order):
    play(store, logs, agent, ["tabs", "force", 1, "go on"], order)
    fact = remember(store, RULES["force"], shop, actor="claude", quote=RULES["force"])
    assert (fact.status, fact.authority) == ("proposed", Authority.AGENT)
    query = f"SELECT text FROM events e WHERE kind = 'prompt' AND {withdrawn('e')}"
    assert store.tuples(query) == [(RULES["force"],)]


def test_what_it_replaced_comes_back_though_something_built_on_it(store, logs, said):
    session = Claude(logs, days_ago=3).say(RULES["orders"]).say(SWITCH)
    ingest(store, [session.path])
    said("We use MongoDB for orders.", days_ago=2)
    ingest(store, [session.rewind(1).say("go on").path])
    assert fact_about(store, "MySQL").status == "proposed"
    (old,) = [fact for fact in facts(store) if fact.text == RULES["orders"].rstrip(".")]
    assert old.in_force and disputes(store) == 1


def test_one_reading_of_several_turns_loses_only_the_withdrawn(store, logs, shop):
    session = Claude(logs).say("hm, orders").say("hm, cache")
    ingest(store, [session.path])
    query = "SELECT id, session_id, at, text FROM events WHERE kind = 'prompt'"
    with store.writing():
        action = Action(store, "model")
        for event_id, session_id, at, text in store.tuples(query):
            where = {"at": at, "event_id": event_id, "session_id": session_id}
            receipt = Receipt(quote=text, speaker=PERSON, authority=Authority.PERSON, **where)
            learn(action, parse_fact(RULES[text.split()[-1]]), receipt, shop)
    ingest(store, [session.rewind(1).say("go on").path])
    assert [fact.text for fact in facts(store) if fact.in_force] == [RULES["orders"]]


@pytest.mark.parametrize("order", [1, -1])
def test_what_the_agents_really_wrote(store, order):
    for path in sorted((SAMPLES / "rewinds").iterdir())[::order]:
        ingest(store, [path])
    assert [fact for fact in facts(store) if "Kafka" in fact.text or "Celery" in fact.text] == []
    for word in ("PostgreSQL", "RabbitMQ", "Dramatiq"):
        assert fact_about(store, word).in_force
    assert disputes(store) == 0


@pytest.mark.parametrize("whole_folder", [True, False])
def test_a_codex_rewind_counts_once_the_rollout_before_it_turns_up(store, logs, whole_folder):
    for sample in sorted((SAMPLES / "rewinds").glob("rollout-*"), reverse=True):
        copy = Path(shutil.copy(sample, logs))
        ingest(store, [logs if whole_folder else copy])
    assert [fact for fact in facts(store) if "Celery" in fact.text] == []
    assert fact_about(store, "Dramatiq").in_force and disputes(store) == 0


def test_a_codex_rewind_is_read_from_files_with_other_names(store, logs):
    for sample, name in zip(sorted((SAMPLES / "rewinds").glob("rollout-*")), "ba", strict=True):
        shutil.copy(sample, logs / f"{name}.jsonl")
    ingest(store, [logs])
    assert [fact for fact in facts(store) if "Celery" in fact.text] == []


def test_a_codex_fork_rewinds_nothing(store, logs):
    Codex(logs).say(RULES["orders"]).say(RULES["cache"])
    base = {"thread_id": THREAD, "end_ordinal_exclusive": 3}
    (day,) = {path.parent for path in logs.rglob("*.jsonl")}
    Rollout(day, at=1_790_000_100, forked_from_id=THREAD, history_base=base).prompt("what if?")
    assert ingest(store, [logs]).problems == []
    assert known(store) == {"orders", "cache"}


def test_claude_starts_over_with_the_old_parent_and_a_new_count(store, logs):
    session = Claude(logs)
    for index, word in ((1, "orders"), (2, "cache"), (1, "tabs"), (1, "force"), (2, "builds")):
        session.say(RULES[word], turnPosition={"turnIndex": index}, turnPromptId=word)
        ingest(store, [session.path])
    assert known(store) == {"force", "builds"}


def test_claude_rewinds_across_a_compaction(store, logs):
    session = Claude(logs).say(RULES["orders"]).say(RULES["cache"])
    session.add("system", subtype="compact_boundary", parentUuid=None)
    session.prompt("The summary.", isCompactSummary=True).say(RULES["tabs"])
    ingest(store, [session.rewind(2).say(RULES["builds"]).path])
    assert known(store) == {"orders", "cache", "builds"}
    ingest(store, [session.rewind(1).say(RULES["force"]).path])
    assert known(store) == {"orders", "force"}


@pytest.mark.parametrize("then", ["<command-name>/model</command-name>", RULES["force"]])
def test_claude_takes_an_edit_after_escape_for_a_rewind(store, logs, then):
    session = Claude(logs).say(RULES["orders"]).prompt(RULES["cache"])
    session.turns.append(session.records[-1])
    ingest(store, [session.prompt("[Request interrupted by user]").path])
    ingest(store, [session.rewind(1).prompt(then).path])
    assert known(store) - {"force"} == {"orders"}


def parallel_calls(session):
    calls = [(session.call("Read").records[-1]["uuid"], session.call_id) for _ in range(3)]
    for parent, session.call_id in calls:
        session.result("text", parentUuid=parent)


def late_hook_note(session):
    session.add("system", subtype="stop_hook_summary", parentUuid=session.turns[1]["parentUuid"])


def queued_prompt(session):
    session.add("attachment", attachment={"type": "queued_command", "prompt": "and then?"})


def retry(session):
    parent = session.turns[1]["uuid"]
    session.add("system", subtype="api_error", parentUuid=parent).reply("OK.", parentUuid=parent)


def sidechain(session):
    for parent in (None, session.turns[1]["parentUuid"]):
        session.prompt("look around", isSidechain=True, parentUuid=parent)


def written_again(session):
    for record in session.records:
        session.write(line(record))


def second_terminal(session):
    session.rewind(1).add("attachment", attachment={"type": "hook_success"})


def old_resume(session):
    caveat = session.prompt("Caveat: local commands", isMeta=True, parentUuid=None).records[-1]
    session.prompt("<command-name>/clear</command-name>").say("hello")
    session.prompt("<bash-input>ls</bash-input>", parentUuid=caveat["uuid"])


@pytest.mark.parametrize(
    "branch",
    [
        *(parallel_calls, late_hook_note, queued_prompt, retry, sidechain),
        *(written_again, second_terminal, old_resume),
    ],
)
def test_claudes_other_branches_are_no_rewind(store, logs, branch):
    session = Claude(logs).say(RULES["orders"]).say(RULES["cache"])
    branch(session)
    ingest(store, [session.say(RULES["force"]).path])
    assert known(store) == {"orders", "cache", "force"}
    assert ("notice", NOTICE) not in events(store)


def test_a_transcript_that_names_no_parents_has_no_rewinds(store, logs):
    session = Claude(logs, parentUuid=None).say(RULES["orders"]).say(RULES["cache"])
    ingest(store, [session.path])
    assert known(store) == {"orders", "cache"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_rewind_in_a_fork_leaves_the_original_its_facts(store, logs, order):
    session = Claude(logs).say(RULES["orders"]).say(RULES["cache"])
    fork = session.fork().prompt(RULES["force"], parentUuid=session.turns[1]["parentUuid"])
    for path in (session.path, fork.path)[::order]:
        ingest(store, [path])
    assert known(store) == {"orders", "cache", "force"}


@pytest.mark.parametrize("version", [1, 2])
def test_opencodes_undo_reaches_back_over_a_long_turn(store, logs, version):
    opencode = Database(logs / "opencode.db", version).put("kept", "user", RULES["force"])
    opencode.put("undone", "user", RULES["tabs"])
    for number in range(120):
        opencode.put(f"undone-{number}", "assistant", "Working.")
    opencode.gains(store)
    opencode.db.execute(f"DELETE FROM {opencode.messages} WHERE id LIKE 'undone%'")
    opencode.put("next", "user", "go on").gains(store)
    opencode.db.close()
    assert known(store) & {"force", "tabs"} == {"force"}
