"""What must hold for any split of a transcript, and for any sequence of curation."""

import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from faults.history import check_sound, contents, holds
from hypothesis import given
from hypothesis import strategies as st
from recordings import another_store, fuzzed

from memtui.core.capture.ingest import ingest
from memtui.core.curate import conflicts as settling
from memtui.core.curate import facts as curating
from memtui.core.curate.remember import remember
from memtui.core.curate.undo import undo
from memtui.core.errors import RefusedError
from memtui.core.maintenance.forget import forget, text_target
from memtui.core.store.conflicts import list_conflicts
from memtui.core.store.projects import ensure_project
from memtui.core.store.view import EVERYTHING
from support import SAMPLES, SHOP, Transcript, facts

TOOLS = ("MySQL", "PostgreSQL", "SQLite", "Redis")
SENTENCES = [
    *(f"We use {tool}" for tool in TOOLS),
    "We switched from MySQL to PostgreSQL",
    "We don't use Redis",
    "We use tabs for indentation",
    "We use spaces for indentation",
    "Never push to main",
]
sentences, picks = st.sampled_from(SENTENCES), st.integers(0, 11)
texts = sentences | st.sampled_from(["数据库 é 🙂", "error: no such file", "3 passed"]) | st.text()
TURNS = {
    "prompt": lambda log, text: log.prompt(text),
    "reply": lambda log, text: log.reply(text),
    "run": lambda log, text: log.run("make", text),
    "fail": lambda log, text: log.run(text, text, failed=True),
    "edit": lambda log, text: log.call("Edit", file_path=f"{SHOP}/a.py").result(text),
    "title": lambda log, text: log.add("ai-title", aiTitle=text),
    "queued": lambda log, text: log.add(
        "attachment", attachment={"type": "queued_command", "prompt": text}
    ),
    "subagent": lambda log, text: log.prompt(text, isSidechain=True, agentId="scout"),
    "summary": lambda log, text: log.prompt(text, isCompactSummary=True),
    "damage": lambda log, text: log.write(b"{" + text.encode() + b"\r\n"),
}


def check_split(logs, whole, data):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(whole)), min_size=1, max_size=12)))
    path = Path(tempfile.mkdtemp(dir=logs), "session.jsonl")
    with another_store(logs) as in_pieces, another_store(logs) as at_once:
        for cut in (*cuts, len(whole)):
            with path.open("ab") as file:
                file.write(whole[file.tell() : cut])
            ingest(in_pieces, [path.parent])
        ingest(at_once, [path.parent])
        assert contents(in_pieces) == contents(at_once) and contents(at_once)["events"]


@fuzzed
@given(st.lists(st.tuples(st.sampled_from([*TURNS]), texts), max_size=12), st.data())
def test_any_split_of_a_made_up_transcript_gives_the_same_store(logs, turns, data):
    log = Transcript(logs).prompt("héllo")
    for kind, text in turns:
        TURNS[kind](log, text)
    check_split(logs, log.path.read_bytes(), data)


@fuzzed
@given(st.sampled_from(sorted(SAMPLES.glob("claude-code/projects/**/*.jsonl"))), st.data())
def test_any_split_of_a_real_transcript_gives_the_same_store(logs, path, data):
    check_split(logs, path.read_bytes(), data)


ON_FACTS = {
    "accept": curating.accept,
    "reject": curating.reject,
    "promote": curating.promote,
    "demote": curating.demote,
    "pin": lambda store, chosen: curating.pin(store, chosen, True),
    "unpin": lambda store, chosen: curating.pin(store, chosen, False),
}
ON_A_CONFLICT = {
    "older": lambda store, conflict: settling.keep(store, conflict, conflict.older.id),
    "newer": lambda store, conflict: settling.keep(store, conflict, conflict.newer.id),
    "both": settling.keep_both,
    "dismiss": settling.dismiss,
    "neither": settling.keep_neither,
}
VERBS = ["remember", "remember everywhere", "edit", "rewrite", *ON_FACTS, *ON_A_CONFLICT]
steps = st.lists(
    st.tuples(st.sampled_from(VERBS), st.lists(picks, min_size=1, max_size=4), sentences),
    min_size=3,
    max_size=12,
)


def curate(store, verb, numbers, text):
    """Whether it changed anything."""
    count = "SELECT count(*) FROM actions WHERE undoable"
    before = store.db.execute(count).fetchone()[0]
    known, disputes = facts(store), list_conflicts(store, EVERYTHING)
    chosen = [known[n] for n in dict.fromkeys(n % len(known) for n in numbers)]
    conflict = disputes[numbers[0] % len(disputes)] if disputes else None
    with suppress(RefusedError):
        if verb.startswith("remember"):
            remember(store, text, ensure_project(store, SHOP).id, everywhere=verb != "remember")
        elif verb == "edit":
            curating.edit(store, chosen[0], text)
        elif verb in ON_FACTS:
            ON_FACTS[verb](store, chosen)
        elif conflict and verb == "rewrite":
            settling.rewrite(store, conflict, text)
        elif conflict:
            ON_A_CONFLICT[verb](store, conflict)
    return store.db.execute(count).fetchone()[0] > before


def memory(store):
    tables = ("facts", "receipts", "conflicts", "fact_index")
    return [sorted(map(tuple, store.db.execute(f"SELECT * FROM {table}"))) for table in tables]


@pytest.fixture
def beginning(logs):
    """Two conflicts, a proposal and a fact of another project."""
    Transcript(logs, days_ago=9).prompt(SENTENCES[0]).prompt(SENTENCES[6])
    Transcript(logs).prompt(SENTENCES[1]).prompt(SENTENCES[7])
    Transcript(logs, entrypoint="sdk-cli").prompt(SENTENCES[8])
    Transcript(logs, cwd="/home/dev/blog").prompt(SENTENCES[2])
    return logs


@fuzzed
@given(steps)
def test_undo_walks_back_through_any_curation(beginning, steps):
    with another_store(beginning) as store:
        ingest(store, [beginning])
        earlier = []
        for step in steps:
            before = memory(store)
            if curate(store, *step):
                earlier.append(before)
            else:
                assert memory(store) == before
        for before in reversed(earlier):
            undo(store)
            assert memory(store) == before
        with pytest.raises(RefusedError, match="nothing to undo"):
            undo(store)


@fuzzed
@given(steps, st.integers(0, 3), st.sampled_from(TOOLS[:2]))
def test_undo_neither_breaks_nor_brings_back_what_was_forgotten(beginning, steps, undone, word):
    with another_store(beginning) as store:
        ingest(store, [beginning])
        for step in steps:
            curate(store, *step)
        with suppress(RefusedError):
            for _ in range(undone):
                undo(store)
        forget(store, text_target(word))
        assert not holds(store, word)
        with suppress(RefusedError):
            while True:
                undo(store)
        assert not holds(store, word)
        check_sound(store)
