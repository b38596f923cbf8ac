import json
import re
import sqlite3
import tracemalloc
from contextlib import closing

import pytest

from memtui.core import json_limits
from memtui.core.capture.clean import LONGEST_TEXT, clean
from memtui.core.capture.ingest import ingest
from memtui.core.json_limits import DEEPEST, MOST_VALUES, parse_record
from memtui.core.redaction import redact
from memtui.core.transcripts import jsonl, opencode
from support import API_KEY, ROOT, SAMPLES, Transcript, events, memtui

SMALL = 3 << 20  # stands in for the real limit, where a test would only be slower for it
MARK = re.compile(r"\n\[… [\d,]+ characters left out …\]\n?")
EXCESSES = {
    "deep": "[" * DEEPEST + "]" * DEEPEST,
    "bottomless": '{"a":' * 20_000 + "1" + "}" * 20_000,
    "wide": f"[{'0,' * MOST_VALUES}0]",
    "long": json.dumps("a " * (SMALL // 2)),
}
excesses = pytest.mark.parametrize("excess", EXCESSES.values(), ids=EXCESSES)


@pytest.fixture
def small(monkeypatch):
    for module in (jsonl, opencode):
        monkeypatch.setattr(module, "LONGEST_LINE", SMALL)


def held(store):
    return [text for (text,) in store.db.execute("SELECT text FROM events")]


def test_the_limits_are_exact_and_text_is_not_structure():
    assert parse_record(f'{{"a": {"[" * (DEEPEST - 1)}{"]" * (DEEPEST - 1)}, "b": []}}')
    assert parse_record(f'{{"a": {EXCESSES["deep"]}}}') is None
    assert parse_record(f'{{"a": [{"0," * (MOST_VALUES - 2)}0]}}')
    assert parse_record(json.dumps({"a": '[{,"' * MOST_VALUES}))


def test_the_manual_states_them():
    page = (ROOT / "docs/reference/capture.md").read_text(encoding="utf-8")
    for size in (json_limits.LONGEST_LINE, json_limits.LONGEST_DOCUMENT):
        assert f"{size >> 20} MB" in page
    for count in (DEEPEST, MOST_VALUES, LONGEST_TEXT, redact.MARGIN):
        assert f" {count:,} " in page


@excesses
@pytest.mark.parametrize(
    "sample",
    [
        "claude-code/projects/*/4*.jsonl",
        "codex/migrated.jsonl",
        "gemini-cli/**/session-*83e.jsonl",
        "copilot-cli/**/baf*/events.jsonl",
    ],
)
def test_a_line_past_a_limit_is_refused_alone(store, logs, small, sample, excess):
    (source,) = SAMPLES.glob(sample)
    first, *rest = source.read_text().splitlines(keepends=True)
    (path := logs / source.name).write_text("".join([first, f'{{"a": {excess}}}\n', *rest]))
    report = ingest(store, [path])
    assert (report.skipped_lines, report.events > 0) == (1, True)
    path.write_bytes(source.read_bytes())
    assert ingest(store, [path]).events == 0


@excesses
@pytest.mark.parametrize("host", ["gemini", "opencode"])
def test_a_message_of_a_document_is_refused_alone(store, logs, small, host, excess):
    def message(number, **more):
        text, id_ = f'Turn {number} ["{{', f"m{number}"
        if host == "gemini":
            return {"id": id_, "type": "user", "content": text, **more}
        info = {"id": id_, "role": "user", "time": {"created": 1.7e12 + number}}
        return {"info": info, "parts": [{"type": "text", "text": text}], **more}

    header = {"sessionId": "one"} if host == "gemini" else {"info": {"id": "ses_1"}}
    document = {**header, "messages": [message(1), message(2, more="@"), message(3)]}
    (path := logs / "chat.json").write_text(json.dumps(document, indent=2).replace('"@"', excess))
    assert ingest(store, [path]).skipped_lines == 1
    assert held(store) == ['Turn 1 ["{', 'Turn 3 ["{']


@excesses
@pytest.mark.parametrize(
    ("sample", "table"),
    [("opencode", "part"), ("opencode", "message"), ("opencode2", "session_message")],
)
def test_a_row_of_a_database_is_refused_alone(store, logs, small, sample, table, excess):
    with closing(sqlite3.connect(path := logs / "opencode.db")) as db, db:
        db.executescript((SAMPLES / sample / "opencode.sql").read_text())
        first = f"SELECT id FROM {table} ORDER BY rowid LIMIT 1"
        db.execute(f"UPDATE {table} SET data = ? WHERE id = ({first})", (f'{{"a": {excess}}}',))
    report = ingest(store, [path])
    assert (report.skipped_lines, report.events > 5) == (1, True)


def test_a_refusal_is_shown_and_takes_bounded_memory(store, logs, small):
    log = Transcript(logs).prompt("Before").write(b'{"a": "')
    for _ in range(8 * SMALL >> 20):
        log.write(b"words, " * 150_000)
    log.write(b'"}\n').prompt("After")
    tracemalloc.start()
    try:
        assert ingest(store, [log.path]).skipped_lines == 1
        assert tracemalloc.get_traced_memory()[1] < 4 * SMALL
    finally:
        tracemalloc.stop()
    assert held(store) == ["Before", "After"]
    assert re.search("1 .*line skipped", memtui("status").stdout)


def test_a_long_event_keeps_both_ends_and_only_they_are_searched(store, logs, monkeypatch):
    searched, redact_around = [], redact.redact_around
    monkeypatch.setattr(
        redact, "redact_around", lambda text, cut: searched.append(text) or redact_around(text, cut)
    )
    output = f"Start {API_KEY}\n" + "key=1 and so on\n" * 200_000 + f"End {API_KEY}"
    ingest(store, [Transcript(logs).run("make", output, failed=True).path])
    head, tail = MARK.split(events(store)[-1][1])
    assert head.startswith("Start [redacted]\n") and tail.endswith("End [redacted]")
    assert sum(len(text) for text in searched if "key=1" in text) == 4000 + 2 * redact.MARGIN


def test_a_folder_that_no_system_could_have_is_cut(store, logs):
    ingest(store, [Transcript(logs, cwd="/abc" * 100_000).prompt("Hello").path])
    assert store.db.execute("SELECT length(folder) FROM sessions").fetchone()[0] == 4096


def test_one_long_line_keeps_its_end():
    assert clean("word " * 100_000 + "end", 1000).endswith("word end")


MANY = redact.MARGIN  # times a few characters: far longer than the margin
SECRETS = {
    "key": "sk-ant-api03-" + "QZ7x" * 20,
    "prose": "the password is QZ7xQZ7xQZ7x.",
    "private": "<private>" + "QZ7x said\n" * MANY + "</private>",
    "quoted": 'password="' + "QZ7x " * MANY + '"',
    "bare": "ghp_" + "QZ7x_" * MANY,
    "jwt": "eyJhbGciOiJIUzI1NiJ9." + "QZ7x_" * MANY + ".QZ7x",
    "block": "api_secret: |\n" + "  QZ7x\n" * MANY,
    "command": "curl " + "-v \\\n" * MANY + " -u me:QZ7xQZ7x",
    "cookies": '"cookies": [\n' + '{"value": "QZ7x"},\n' * (MANY // 8) + "]",
    "pem": "-----BEGIN PRIVATE KEY-----\n"
    + f"1: {'QZ7x' * 8}\n" * (MANY // 8)
    + "-----END PRIVATE KEY-----",
}


@pytest.mark.parametrize("secret", SECRETS.values(), ids=SECRETS)
def test_no_cut_leaves_a_part_of_a_secret(secret):
    middle = "\nand so on" * redact.MARGIN + "\n"
    for inside in (9, 22, 45, 400):  # how much of it lies on the side that is kept
        outside = " " * (500 - inside - 2)
        for text in (f"a\n{outside}{secret}{middle}", f"{middle}{secret}\n{outside}z"):
            kept = clean(text, 1000)
            assert MARK.search(kept) and not re.search("Q|Z|7x", kept)
