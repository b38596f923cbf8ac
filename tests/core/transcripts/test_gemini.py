"""What Gemini CLI really wrote, its older format, and turns that the person takes back."""

import hashlib
import json
import uuid
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from recordings import RULE, Recording, append, check_damage_stops_nothing, fuzzed, read_records

from memtui.core.capture.ingest import ingest
from memtui.core.curate.facts import confirm
from memtui.core.store.sessions import find_session
from support import SHOP, events, fact_about, facts, statuses

GEMINI = Recording("gemini-cli")
HEADER = {"sessionId": "s1", "projectHash": hashlib.sha256(SHOP.encode()).hexdigest()}


class Chat:
    def __init__(self, home, name="shop", at=1_790_000_000):
        self.path, self.at, self.messages = home / "tmp" / name / "chats" / "s1.jsonl", at, []
        append(self.path, HEADER)
        (home / "projects.json").write_text(json.dumps({"projects": {SHOP: "shop"}}))

    def message(self, type, content, **fields):
        self.at += 1
        time = datetime.fromtimestamp(self.at, UTC).isoformat()
        return {
            "id": str(uuid.uuid4()),
            "timestamp": time,
            "type": type,
            "content": content,
            **fields,
        }

    def say(self, content, type="user", **fields):
        self.messages.append(self.message(type, content, **fields))
        append(self.path, self.messages[-1], {"$set": {"lastUpdated": "now"}})
        return self

    def rewind(self, index):
        append(self.path, {"$rewindTo": self.messages[index]["id"]})
        return self

    def save_whole(self):
        whole = self.path.with_suffix(".json")
        whole.write_text(json.dumps({**HEADER, "messages": self.messages}, indent=2))
        return whole


@pytest.mark.parametrize("order", [1, -1])
def test_the_sample_is_stored_as_expected_in_either_order(store, order):
    for path in GEMINI.files[::order]:
        ingest(store, [path])
    GEMINI.check_store(store)
    GEMINI.check_hooks_name_its_sessions(store)
    report = ingest(store, [GEMINI.folder / "tmp"])
    assert (report.events, report.unknown_files) == (0, 0)


@pytest.mark.parametrize("expected", GEMINI.sessions, ids=lambda s: s["session_id"][:8])
def test_the_samples_tool_calls_and_summaries_are_read(expected):
    GEMINI.check_parts(expected)


def test_any_split_gives_the_same_store(store, logs):
    GEMINI.check_any_split(store, logs)


@pytest.mark.parametrize("order", [1, -1])
def test_both_formats_side_by_side_double_nothing(store, logs, order):
    chat = Chat(logs).say(RULE).say("Noted.", "gemini")
    whole = chat.save_whole()
    chat.say("more")
    for path in (whole, chat.path)[::order]:
        ingest(store, [path])
    assert events(store) == [("prompt", RULE), ("reply", "Noted."), ("prompt", "more")]
    assert facts(store)[0].times_said == 1


def test_the_older_format_is_read_again_once_it_is_rewritten(store, logs):
    chat = Chat(logs).say("one")
    ingest(store, [chat.save_whole()])
    whole = chat.say("two", "gemini").save_whole()
    chat.path.unlink()
    whole.write_bytes(whole.read_bytes()[:-9])
    assert ingest(store, [logs]).events == 0
    ingest(store, [chat.save_whole()])
    assert events(store) == [("prompt", "one"), ("reply", "two")]


@pytest.mark.parametrize("name", ["shop", HEADER["projectHash"]])
def test_the_project_comes_from_the_registry_by_name_or_hash(store, logs, name):
    Chat(logs, name).say("one")
    assert ingest(store, [logs]).unknown_files == 0
    assert find_session(store, "s1").project_path == SHOP


@pytest.mark.parametrize("read_before", [False, True])
def test_a_rewound_turn_yields_no_fact_and_replaces_none(store, logs, read_before):
    chat = Chat(logs).say("We use MySQL for orders.").say("OK", "gemini")
    chat.say("We switched from MySQL to PostgreSQL for orders.").say("Always use tabs.")
    if read_before:
        ingest(store, [logs])
        assert "superseded" in statuses(store).values()
    chat.rewind(2).say("go on")
    for paths in ([logs], [chat.save_whole()]):
        ingest(store, paths)
        assert [(f.status, "MySQL" in f.text) for f in facts(store)] == [("current", True)]
    assert events(store)[-2:] == [("notice", "Rewound to an earlier turn"), ("prompt", "go on")]


def test_a_rewound_fact_can_be_said_again(store, logs):
    Chat(logs).say(RULE).rewind(0).say(RULE)
    ingest(store, [logs])
    assert [(fact.status, fact.times_said) for fact in facts(store)] == [("current", 1)]


def test_a_rewind_spares_what_the_person_confirmed_or_said_elsewhere(store, logs, said):
    chat = Chat(logs).say(RULE).say("We use Redis for the cache.")
    ingest(store, [logs])
    confirm(store, [fact_about(store, "Redis")])
    said(RULE)
    chat.rewind(0)
    ingest(store, [logs])
    assert [(fact.status, fact.times_said) for fact in facts(store)] == [("current", 1)] * 2


def test_a_rewound_fact_that_was_disputed_since_goes_to_the_inbox(store, logs, said):
    chat = Chat(logs).say(RULE)
    ingest(store, [logs])
    said("We use MySQL for orders.")
    chat.rewind(0)
    ingest(store, [logs])
    assert fact_about(store, "PostgreSQL").status == "proposed"
    assert fact_about(store, "MySQL").status == "current"


def test_a_resume_with_no_patch_loses_no_turn(store, logs):
    chat = Chat(logs).say("one")
    append(chat.path, {"$set": {"sessionId": "s1"}})
    chat.say("two").say("three", "gemini")
    ingest(store, [logs])
    assert [text for _, text in events(store)] == ["one", "two", "three"]


def test_a_compression_that_sets_all_messages_and_a_title(store, logs):
    chat = Chat(logs).say("one")
    texts = [("user", RULE), ("gemini", "Got it. Thanks for the additional context!")]
    kept = [chat.message(*text) for text in (*texts, ("user", "one"))]
    append(chat.path, {"$set": {"messages": kept}}, {"$set": {"summary": "Counting"}})
    ingest(store, [logs])
    assert events(store) == [("prompt", "one")]
    title, compacted_at = store.db.execute("SELECT title, compacted_at FROM sessions").fetchone()
    assert (title, compacted_at) == ("Counting", chat.at - 2)


def test_only_what_the_person_typed_is_a_prompt(store, logs):
    ran = "I ran the following shell command:\n```sh\nmake\n```\n\n"
    chat = Chat(logs).say(f"&lt;memtui-context&gt;{RULE}&lt;/memtui-context&gt;one")
    chat.say([{"text": RULE}], displayContent=[{"text": "/setup"}])
    chat.say([{"text": "see @a"}, {"text": f"\n--- Content from referenced files ---\n{RULE}"}])
    chat.say(f"{ran}This produced the following result:\n```\n{RULE}\n```")
    chat.say("System: Please continue.").say([{"text": "Hm", "thought": True}], "gemini")
    chat.say("", "gemini", toolCalls=[{"id": "c", "name": "replace", "status": "cancelled"}])
    ingest(store, [logs])
    assert events(store) == [
        *(("prompt", text) for text in ("one", "/setup", "see @a")),
        ("command", "make"),
        ("notice", "Declined replace"),
    ]


@fuzzed
@given(st.sampled_from(GEMINI.files), st.data())
def test_records_of_any_shape_never_stop_the_rest(store, logs, path, data):
    def last(text):
        return [{"$patch": {}}, {"id": text, "type": "gemini", "content": text}]

    check_damage_stops_nothing(store, logs, data, read_records(path), last)
