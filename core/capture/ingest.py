"""The one way in: finds transcripts, reads what is new in each, and stores it in short steps."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from .. import clock
from ..config import Settings
from ..model import EventKind
from ..store.database import Store
from ..store.indexing import writing_events
from ..store.rewinds import rewind_mark
from ..store.sessions import LISTED
from ..text import count_tokens, printable
from ..transcripts.base import Position, Reader, Record, Rewound, Said, ToolCall
from ..transcripts.fields import digest
from ..transcripts.jsonl import seal
from ..transcripts.plain import PlainReader
from ..transcripts.readers import READERS, reader_for
from .clean import safe_text
from .files import File, listed_files, unreadable
from .forks import settle_copies
from .gate import EVERYWHERE, Gate, Reach
from .report import Report as Report
from .select import Selector
from .tombstones import Tombstones
from .write import Intake, NewEvent, note_compactions

BATCH_EVENTS = 500
BATCH_PROMPTS = 25
BATCH_BYTES = 4 << 20

Progress = Callable[[int, int], None]  # bytes done, bytes in all


def ingest(
    store: Store,
    paths: Iterable[Path],
    progress: Progress = lambda *_: None,
    since: float = 0.0,
    reach: Reach = EVERYWHERE,
    plain: PlainReader | None = None,
) -> Report:
    """Safe to interrupt or to run twice at once: a file's position is stored with its events.

    `plain` is given the files that are no agent's.
    """
    report = Report()
    listed = listed_files(paths, report.problems, partial(_is_known, store, plain))
    files = [file for file in listed if file.changed_at >= since]
    if store.config.captures_nothing:  # reading on would pass over this history for good
        report.capture_off = True
        return report
    before, gate = _totals(store), Gate(store, reach)
    steps = _Steps(store)
    done, total = 0, sum(file.size for file in files)
    for file in files:
        try:
            for offset in _read_file(steps, file, reach, gate, report, plain):
                progress(done + min(offset, file.size), total)
        except OSError as error:
            if error.filename is None:
                raise
            report.problems.append(unreadable(file.path, error))
        done += file.size
        progress(done, total)
    steps.commit()
    gained = (max(0, now - then) for now, then in zip(_totals(store), before, strict=True))
    report.sessions, report.facts, report.conflicts, report.stored_tokens = gained
    return report


def ingest_carried(store: Store, reader: Reader, session: str) -> None:
    """For turns that are in no file, because a hook's payload carried them."""
    source = f"hook:{digest(f'{reader.host}:{session}')}"
    known = store.db.execute("SELECT position FROM sources WHERE path = ?", (source,)).fetchone()
    steps = _Steps(store)
    reading = _Pass(steps, reader, Path(), source, known and known["position"], Report())
    for _ in reading.run("carried", Gate(store, EVERYWHERE)):
        pass
    steps.commit()


def _is_known(store: Store, plain: PlainReader | None, path: Path) -> bool:
    with suppress(OSError):  # it is reported when its turn comes
        if plain and plain.takes(path):
            return True
    query = "SELECT 1 FROM sources WHERE path = ? AND host IS NOT NULL"
    return store.db.execute(query, (printable(str(path)),)).fetchone() is not None


def _totals(store: Store) -> tuple[int, ...]:
    row = store.db.execute(
        f"""SELECT count(*) FILTER (WHERE {LISTED}),
            (SELECT count(*) FROM facts), (SELECT count(*) FROM open_conflicts),
            coalesce(sum(tokens), 0) FROM sessions s"""
    ).fetchone()
    return tuple(row)


def _read_file(
    steps: "_Steps", file: File, reach: Reach, gate: Gate, report: Report, plain: PlainReader | None
) -> Iterator[int]:
    """Yields how far it has come after each step."""
    store, path, signature = steps.store, file.path, file.signature
    plain = plain if plain and plain.takes(path) else None
    source = printable(str(path)) + reach.name + (plain.name if plain else "")
    query = "SELECT host, signature, position FROM sources WHERE path = ?"
    known = store.db.execute(query, (source,)).fetchone()
    # The readers are part of the signature, so a new one gets to see files that were unknown.
    unknown_signature = f"{signature}:{','.join(READERS)}"
    if not file.size or (known and known["signature"] == signature):
        report.unchanged_files += 1
        return
    if known and known["signature"] == unknown_signature:
        report.unknown_files += 1
        return
    reader = plain or (READERS.get(known["host"]) if known else None)
    if (reader := reader or reader_for(path)) is None:
        report.unknown_files += 1
        with store.writing():
            _save(store, source, None, unknown_signature, Position())
        return
    reading = _Pass(steps, reader, path, source, known and known["position"], report)
    gate.look_again()
    yield from reading.run(signature, gate)


class _Steps:
    """Gathers what has been read for the next transaction. Short files share one."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.waiting: list[_Pass] = []
        self.events = self.prompts = self.bytes = 0

    def is_full(self) -> bool:
        """Prompts are distilled inside the transaction, which others are waiting for."""
        return (
            self.events + len(self.waiting) >= BATCH_EVENTS
            or self.prompts >= BATCH_PROMPTS
            or self.bytes >= BATCH_BYTES
        )

    def commit(self) -> None:
        waiting, self.waiting = self.waiting, []
        self.events = self.prompts = self.bytes = 0
        if waiting:
            with writing_events(self.store) as writer:
                intake = Intake(self.store, writer)
                for reading in waiting:
                    reading.write(intake)


class _Pass:
    """One reading of what is new in one file."""

    def __init__(
        self,
        steps: _Steps,
        reader: Reader,
        path: Path,
        source: str,
        saved: str | None,
        report: Report,
    ) -> None:
        self.steps, self.reader, self.path, self.source = steps, reader, path, source
        self.position = Position(**json.loads(saved)) if saved else Position()
        self.report = report
        self.batch: list[NewEvent] = []
        self.compactions: list[Record] = []
        self.barred: list[bytes] = []
        self.saved = saved  # the stored position that this pass builds on
        self.signature = ""  # until the end, so a file that was left midway is opened again

    def run(self, signature: str, gate: Gate) -> Iterator[int]:
        """Its last step may be left waiting in `steps`."""
        position, steps = self.position, self.steps
        offset, skipped, raw = position.offset, position.skipped_lines, position.raw_characters
        for record in self._records():
            if not gate.reaches(record.origin.folder):
                pass
            elif settings := gate.admit(record):
                self._select(record, settings)
            else:
                self.report.paused_records += 1
                if gate.pauses.single_out(record.origin):  # a fork would copy it under a new name
                    self.barred.append(self._uid(record.key))
            steps.bytes += max(0, position.offset - offset)
            offset = position.offset
            if steps.is_full():
                self._end_step()
                yield offset
        self.signature = signature
        self._end_step()
        self.report.files += 1
        self.report.skipped_lines += max(0, position.skipped_lines - skipped)
        self.report.raw_tokens += count_tokens(max(0, position.raw_characters - raw))

    def _records(self) -> Iterator[Record]:
        try:
            yield from self.reader.read(self.path, self.position)
        except OSError:  # what came before the damage is kept, and the file is tried again
            self._end_step()
            raise

    def _end_step(self) -> None:
        seal(self.path, self.position)
        self.steps.waiting.append(self)
        if self.steps.is_full():
            self.steps.commit()

    def _uid(self, name: str) -> bytes:
        return hashlib.sha256(f"{self.reader.host}:{name}".encode(errors="replace")).digest()[:16]

    def _select(self, record: Record, settings: Settings) -> None:
        selector = Selector(self.position.capture, record.origin, settings)
        source_id = record.source_id and safe_text(record.source_id)
        for number, part in enumerate(record.parts):
            since = part.since if isinstance(part, Rewound) else None
            if not isinstance(part, Rewound):
                raw = json.dumps(part.input) if isinstance(part, ToolCall) else part.text
                self.position.raw_characters += len(raw)
            if isinstance(part, Said) and part.kind is EventKind.SUMMARY:
                self.compactions.append(record)
            for place, said in enumerate(selector.events(part)):
                name = f"{record.key}:{number}"
                if said.kind is EventKind.EDIT:  # one call can edit several files
                    name += f":{said.text}"
                elif isinstance(part, Said) and said.kind is not part.kind:  # split off a prompt
                    name += f":{said.kind}:{place}"
                self.steps.events += 1
                self.steps.prompts += said.kind is EventKind.PROMPT
                event = NewEvent(
                    uid=self._uid(name),
                    record_uid=self._uid(record.key),
                    origin=record.origin,
                    source_id=source_id if since is None else rewind_mark(since),
                    kind=said.kind,
                    text=said.text,
                    at=record.at,
                    settings=settings,
                    rewinds_to=since,
                )
                self.batch.append(event)

    def _blank_forgotten_text(self, tombstones: Tombstones) -> None:
        state = self.position.reader
        for call in self.position.capture.get("calls", {}).values():
            call[2] = tombstones.blanked(call[2], 0)
        if state.get("branch"):
            state["branch"] = tombstones.blanked(safe_text(state["branch"]), 0)

    def write(self, intake: Intake) -> None:
        """Stores the events that it holds, together with its position."""
        store, host, position = intake.store, self.reader.host, self.position
        written = intake.write(host, self.batch)
        query = "INSERT OR IGNORE INTO removed_events VALUES (?, NULL)"
        store.db.executemany(query, [(uid,) for uid in self.barred])
        note_compactions(store, host, self.compactions)
        copies = position.capture.pop("copies", []) + written.copies
        if not self.signature:
            position.capture["copies"] = copies
        elif copies:
            intake.writer.catch_up()
            settle_copies(store, copies)
        # A restored backup may lack our earlier steps, so a position that has moved stands.
        query = "SELECT max(position) FROM sources WHERE path = ?"
        if store.db.execute(query, (self.source,)).fetchone()[0] == self.saved:
            self._blank_forgotten_text(intake.tombstones)
            self.saved = _save(store, self.source, host, self.signature, position)
        self.report.events += written.events
        self.batch, self.compactions, self.barred = [], [], []


def _save(store: Store, source: str, host: str | None, signature: str, position: Position) -> str:
    """Returns the position as it is stored."""
    stored = json.dumps(vars(position))
    store.db.execute(
        "INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            *(source, host, signature, stored),
            *(count_tokens(position.raw_characters), position.skipped_lines, clock.now()),
        ),
    )
    return stored
