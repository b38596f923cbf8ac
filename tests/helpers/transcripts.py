"""Writes a Codex rollout or an OpenCode database, a record at a time."""

import json
import sqlite3
import uuid
from datetime import UTC, datetime

from recordings import Recording, append

from memtui.core.capture.ingest import ingest
from support import SHOP, events

VERSIONS = {1: Recording("opencode"), 2: Recording("opencode2")}


class Rollout:
    def __init__(self, folder, thread="t1", at=1_790_000_000, name=None, **meta):
        self.path, self.at = folder / (name or f"{thread}.jsonl"), at
        self.add("session_meta", **{"id": thread, "cwd": SHOP, "source": "cli", **meta})

    def add(self, record, seconds=2, **payload):
        self.at += seconds
        time = datetime.fromtimestamp(self.at, UTC).isoformat()
        append(self.path, {"timestamp": time, "type": record, "payload": payload})
        return self

    def event(self, type, **fields):
        return self.add("event_msg", type=type, **fields)

    def prompt(self, text, **fields):
        return self.event("user_message", message=text, **fields)

    def item(self, type, **fields):
        return self.event("item_completed", item={"type": type, "id": str(uuid.uuid4()), **fields})

    def call(self, name, arguments, output, **fields):
        fields = {"call_id": str(uuid.uuid4()), "name": name, **fields}
        self.add("response_item", type="function_call", arguments=json.dumps(arguments), **fields)
        return self.add("response_item", type="function_call_output", output=output, **fields)


class Database:
    """The sample, held open in WAL mode as a running OpenCode holds it."""

    def __init__(self, path, version):
        self.path, self.version, self.at = path, version, 1_798_200_000_000
        self.sample = VERSIONS[version]
        self.session = self.sample.sessions[0]["session_id"]
        self.messages = "message" if version == 1 else "session_message"
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.execute("PRAGMA journal_mode = WAL")
        self.db.executescript(self.sample.files[0].read_text())

    def put(self, name, role, text, done=True):
        self.at += 1000
        time = {"completed": self.at} if done else {}
        part = {"type": "text", "text": text}
        if self.version == 1:
            self._upsert("message", [name, self.session], {"role": role, "time": time})
            self._upsert("part", [name, name, self.session], part)
        else:
            data = {"text": text} if role == "user" else {"content": [part]}
            self._upsert(self.messages, [name, self.session, role, self.at], {**data, "time": time})
        return self

    def _upsert(self, table, names, data):
        values = [*names, self.at, self.at, json.dumps(data)]
        self.db.execute(
            f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})"
            " ON CONFLICT DO UPDATE SET data = excluded.data",
            values,
        )

    def gains(self, store):
        """The events that one more pass stores."""
        before = len(events(store, self.session))
        ingest(store, [self.path.parent])
        return events(store, self.session)[before:]
