"""Damaged transcripts and hostile text. `pytest --long` tries many more of each."""

import json
import re
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from recordings import ODD_VALUES

from memtui.core.capture.clean import clean, safe_text
from memtui.core.capture.ingest import ingest
from memtui.core.capture.minimize import minimize
from memtui.core.config.load import Config
from memtui.core.paths import Home
from memtui.core.redaction.redact import MARGIN
from memtui.core.store.open import open_store
from memtui.core.text.display import UNSAFE
from memtui.core.transcripts.spans import PROGRAM_TAGS
from support import API_KEY, SAMPLES

LOGS = {
    "claude": "claude-code/projects/*/9*.jsonl",
    "codex": "codex/sessions/**/*8c63.jsonl",
    "gemini": "gemini-cli/**/session-*9acf.jsonl",
    "copilot": "copilot-cli/**/504*/events.jsonl",
}
PIECES = [
    *"\"'`\\\n\r\t\0\x1b\x9b\u202e\ud83d\ue000{}[]<>:=,-/ ",
    *("\x1b[31m", "\x1b]8;;", "```", "key=", "password: ", "token is ", "curl -u ", "://", "eyJ"),
    *("-----BEGIN PRIVATE KEY-----", "[redacted]", "Great! ", "in order to ", "注文", "İ"),
    *(f"<{slash}{tag}>" for slash in ("", "/") for tag in PROGRAM_TAGS[:2]),
]
hostile = st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=30).map("".join)
odd = st.sampled_from(ODD_VALUES) | hostile | hostile.map(lambda text: f"{text}\n{API_KEY}")
places = st.integers(0, 1 << 30)
byte_edits = st.lists(
    st.tuples(places, st.integers(0, 60), st.binary(max_size=6) | hostile.map(json.dumps)),
    min_size=1,
    max_size=20,
)
value_edits = st.lists(st.tuples(places, odd), min_size=1, max_size=40)
edits = byte_edits | value_edits
ingesting = settings(max_examples=settings().max_examples // 3)  # each makes a store


def slots(value):
    """Each (container, key) inside a value."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def damaged(texts, changes):
    """Each of these JSON texts as bytes, after changes either to their bytes or to their values."""
    if len(changes[0]) == 2:
        records = [json.loads(text) for text in texts]
        found = [slot for record in records for slot in slots(record)]
        for place, value in changes:
            container, key = found[place % len(found)]
            container[key] = value
        return [json.dumps(record).encode() for record in records]
    lines = [text.encode() for text in texts]
    for place, length, new in changes:
        old = lines[number := place % len(lines)]
        start = place // len(lines) % (len(old) + 1)
        new = new.encode()[1:-1] if isinstance(new, str) else new
        lines[number] = old[:start] + new + old[start + length :]
    return lines


@contextmanager
def scratch():
    """A folder and a store for one example. It ends by checking what the store holds."""
    everything = Config({"mode": "full", "minimize": True, "trust_scripted": True})
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with open_store(Home.at(folder / "store"), everything) as store:
            store.db.execute("PRAGMA synchronous = OFF")
            yield folder, store
            for (text,) in store.db.execute("SELECT text FROM events"):
                assert API_KEY not in text and not UNSAFE.search(text)


def holds(store, text):
    return store.db.execute("SELECT 1 FROM events WHERE instr(text, ?)", (text,)).fetchone()


def last_reply(name):
    """Of the first session in a sample."""
    expected = json.loads((SAMPLES / name / "expected.json").read_text())
    return expected["sessions"][0]["assistant_replies"][-1]


@pytest.mark.parametrize("pattern", LOGS.values(), ids=LOGS)
@ingesting
@given(changes=edits)
def test_what_follows_damaged_lines_is_read(pattern, changes):
    (source,) = SAMPLES.glob(pattern)
    header, *rest = source.read_text().splitlines()
    # The sample again, under other ids and with a word that only this sound copy holds.
    again = re.sub(r"(?<=[0-9a-f]{8}-)[0-9a-f]{4}", "ffff", "\n".join([header, *rest, ""]))
    again = again.replace("PostgreSQL", "Sounddb")
    with scratch() as (folder, store):
        path = folder / source.name
        path.write_bytes(b"\n".join([header.encode(), *damaged(rest, changes), b""]))
        ingest(store, [path])
        with path.open("a", encoding="utf-8") as file:
            file.write(again)
        assert ingest(store, [path]).problems == []
        assert holds(store, "Sounddb")


@pytest.mark.parametrize("name", ["opencode/export.json", "opencode2/export-after-upgrade.json"])
@ingesting
@given(changes=edits)
def test_a_damaged_export_stops_no_other_file(name, changes):
    text = (SAMPLES / name).read_text()
    with scratch() as (folder, store):
        (logs := folder / "logs").mkdir()
        (logs / "damaged.json").write_bytes(damaged([text], changes)[0] + b"\n")
        other = re.sub(r"\b(ses|msg)_", r"\1_2", text).replace("PostgreSQL", "Sounddb")
        (logs / "sound.json").write_text(other)
        assert all("damaged.json" in problem for problem in ingest(store, [logs]).problems)
        assert holds(store, "Sounddb")


@pytest.mark.parametrize(
    ("name", "table"),
    [("opencode", "part"), ("opencode", "message"), ("opencode2", "session_message")],
)
@ingesting
@given(changes=edits)
def test_what_follows_damaged_rows_is_read(name, table, changes):
    with scratch() as (folder, store):
        with closing(sqlite3.connect(path := folder / "opencode.db")) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            db.executescript((SAMPLES / name / "opencode.sql").read_text())
            rows = db.execute(f"SELECT data, id FROM {table} ORDER BY time_created").fetchall()
            texts, ids = zip(*rows[: len(rows) // 3], strict=True)
            query = f"UPDATE {table} SET data = CAST(? AS TEXT) WHERE id = ?"
            db.executemany(query, zip(damaged(texts, changes), ids, strict=True))
        assert ingest(store, [path]).problems == []
        assert holds(store, last_reply(name))


PLANTED = "Zq7xW2mK9vB4nR8tY1cD"
plants = st.sampled_from(
    [
        f"sk-ant-api03-{PLANTED}",
        f"ghp_{PLANTED}{PLANTED}",
        f"DB_PASSWORD={PLANTED}",
        f'"api_key": "{PLANTED}"',
        f"postgres://app:{PLANTED}@db/orders",
        f"curl -u me:{PLANTED} localhost",
        f"Authorization: Bearer {PLANTED}",
        f"the password is {PLANTED}.",
        f"<private>{PLANTED}</private>",
        f"sk-ant-\x1b[1mapi03-{PLANTED[:9]}\0{PLANTED[9:]}",
    ]
)


@given(before=hostile, plant=plants, after=hostile, limit=st.integers(2, 400), padded=st.booleans())
def test_a_planted_secret_never_survives(before, plant, after, limit, padded):
    padding = "and so on\n" * (MARGIN // 4) * padded
    for text in (f"{before}\n{plant}\n{after}{padding}", f"{padding}{before}\n{plant}\n{after}"):
        for kept in (clean(text), clean(text, limit), safe_text(text)):
            assert PLANTED[:6] not in kept and PLANTED[-6:] not in kept
            assert not UNSAFE.search(kept)


@given(text=hostile)
def test_minimizing_never_empties_or_lengthens(text):
    shorter = minimize(cleaned := clean(text))
    assert bool(shorter) == bool(cleaned) and len(shorter) <= len(cleaned)
