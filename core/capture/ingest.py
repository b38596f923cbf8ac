"""The one way in: finds transcripts, reads what is new in each, and stores it in short steps."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..config.load import Settings
from ..model import EventKind
from ..store.counts import store_totals
from ..store.database import Store
from ..store.events import mark_forgotten, rewind_mark
from ..store.indexes import writing_events
from ..store.pause_marks import FileTimes, Verdicts
from ..store.sessions import note_compaction
from ..store.sources import get_source, is_transcript, save_source, saved_position
from ..store.tombstones import Tombstones
from ..text.display import count_tokens, printable
from ..transcripts.base import (
    READERS_VERSION,
    Origin,
    Position,
    Reader,
    Record,
    Rewound,
    Said,
    ToolCall,
)
from ..transcripts.fields import digest, keep_recent
from ..transcripts.jsonl import seal, start_over
from ..transcripts.plain import PlainReader
from ..transcripts.readers import READERS, reader_for
from .clean import safe_text
from .files import File, listed_files, unreadable
from .forks import settle_copies, takes_copy
from .gate import EVERYWHERE, Gate, Reach
from .report import Report
from .select import Selector
from .senders import Runs, Sender, runs_of, sender_at
from .sessions import stored_name
from .write import LOOKING_BACK, Intake, NewEvent

BATCH_EVENTS = 500
BATCH_PROMPTS = 25
BATCH_BYTES = 4 << 20
HANDED_IN = "#agent"  # sets an agent's reading apart, so that the person's starts afresh
HELD_SESSIONS_ONLY = Settings(sync=False)  # for an event that mustn't start a session

Progress = Callable[[int, int], None]  # bytes done, bytes in all


def ingest(
    store: Store,
    paths: Iterable[Path],
    progress: Progress = lambda *_: None,
    since: float = 0.0,
    reach: Reach = EVERYWHERE,
    plain: PlainReader | None = None,
    trusted: Sequence[Path] | None = None,
    distill: bool = True,
) -> Report:
    """Stores what is new in these files and folders. It can be interrupted, or run twice at once.

    `plain` is given the files that are no agent's. When an agent names the files, `trusted` lists
    the agents' own history: it may have written any other file itself. Without `distill`, no fact
    is drawn from the events.
    """
    report = Report()
    listed = listed_files(paths, report.problems, partial(_is_known, store, plain))
    files = [file for file in listed if file.changed_at >= since]
    if store.config.captures_nothing:  # reading on would pass over this history for good
        report.capture_off = True
        return report
    before, run = store_totals(store), _Run(store, reach, report, distill)
    done, total = 0, sum(file.size for file in files)
    places = [place.resolve() for place in trusted or ()]
    for file in files:
        handed_in = trusted is not None and not any(map(file.path.is_relative_to, places))
        try:
            for offset in run.read_file(file, plain, handed_in):
                progress(done + min(offset, file.size), total)
        except OSError as error:
            if error.filename is None:
                raise
            report.problems.append(unreadable(file.path, error))
        done += file.size
        progress(done, total)
    run.commit()
    gained = (max(0, now - then) for now, then in zip(store_totals(store), before, strict=True))
    report.sessions, report.facts, report.conflicts, report.stored_tokens = gained
    return report


def ingest_carried(store: Store, reader: Reader, session: str, handed_in: bool = False) -> None:
    """Stores turns that are in no file, because a hook's payload carried them."""
    source = f"hook:{digest(f'{reader.host}:{session}')}"
    if handed_in:
        source += HANDED_IN
    run, saved = _Run(store, EVERYWHERE, Report()), saved_position(store, source)
    for _ in _Reading(run, reader, Path(), source, saved, handed_in).steps("carried"):
        pass
    run.commit()


def _is_known(store: Store, plain: PlainReader | None, path: Path) -> bool:
    with suppress(OSError):  # it is reported when its turn comes
        if plain and plain.takes(path):
            return True
    return is_transcript(store, printable(str(path)))


class _Run:
    """One ingest. It gathers what has been read for the next transaction: short files share one."""

    def __init__(self, store: Store, reach: Reach, report: Report, distill: bool = True) -> None:
        self.store, self.reach, self.report, self.distill = store, reach, report, distill
        self.gate = Gate(store, reach)
        self.waiting: list[_Reading] = []
        self.events = self.prompts = self.bytes = 0

    def read_file(self, file: File, plain: PlainReader | None, handed_in: bool) -> Iterator[int]:
        """Reads what is new in a file, and yields how far it has come after each step."""
        store, report, path, signature = self.store, self.report, file.path, file.signature
        plain = plain if plain and plain.takes(path) else None
        source = printable(str(path)) + self.reach.name + (plain.name if plain else "")
        if handed_in:
            source += HANDED_IN
        known = get_source(store, source)
        is_outdated = known and known["is_outdated"] and not plain
        # The readers are part of the signature, so a new one gets to see files that were unknown.
        unknown_signature = f"{signature}:{','.join(READERS)}:{READERS_VERSION}"
        if not file.size or (known and known["signature"] == signature and not is_outdated):
            report.unchanged_files += 1
            return
        if known and known["signature"] == unknown_signature:
            report.unknown_files += 1
            return
        reader = plain or (READERS.get(known["host"]) if known else None)
        if (reader := reader or reader_for(path)) is None:
            report.unknown_files += 1
            with store.writing():
                save_source(store, source, None, unknown_signature, Position())
            return
        saved = known["position"] if known else None
        reading = _Reading(self, reader, path, source, saved, handed_in)
        if is_outdated:
            start_over(path, reading.position)
        self.gate.reload_pauses()
        yield from reading.steps(signature)

    def is_full(self) -> bool:
        """Whether to commit. Prompts are distilled in the transaction, which others wait for."""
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
                intake = Intake(self.store, writer, self.distill)
                for reading in waiting:
                    reading.write(intake)


class _Reading:
    """One reading of what is new in one file."""

    def __init__(
        self, run: _Run, reader: Reader, path: Path, source: str, saved: str | None, handed_in: bool
    ) -> None:
        self.run, self.store, self.gate, self.report = run, run.store, run.gate, run.report
        self.reader, self.path, self.source, self.handed_in = reader, path, source, handed_in
        self.position = Position(**json.loads(saved)) if saved else Position()
        self.senders: dict[str, Runs] = {}
        self.batch: list[NewEvent] = []
        self.compactions: list[Record] = []
        self.barred: list[bytes] = []
        self.is_excluded = False  # the folder of the last record
        self.saved = saved  # the stored position that this reading builds on
        self.signature = ""  # until the end, so a file that was left midway is opened again

    def steps(self, signature: str) -> Iterator[int]:
        """Yields the offset after each full step. The last may be left waiting in the run."""
        position, run, gate = self.position, self.run, self.gate
        offset, skipped, raw = position.offset, position.skipped_lines, position.raw_characters
        times = FileTimes(gate.marks, gate.pauses.spans, self.reader, self.path, position)
        for record in self._records():
            origin, known = record.origin, times.verdicts(record)
            workplace = gate.moves.workplace(position.capture, self.reader.host, origin, record.at)
            self.is_excluded = not gate.reaches(origin.folder) or gate.is_off(origin.folder)
            if not self._is_wanted(record, workplace):
                pass
            elif not (settings := gate.admit(record, workplace, known)):
                self._withhold(record, workplace, known)
            else:
                position.raw_characters += _raw_size(record)
                if not self._was_read():
                    self._select(record, settings, workplace, known)
                elif _is_rewind_or_title(record):  # what else was passed over stays out
                    self._select(record, HELD_SESSIONS_ONLY, workplace, known)
            run.bytes += max(0, position.offset - offset)
            offset = position.offset
            if run.is_full():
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
        self.run.waiting.append(self)
        if self.run.is_full():
            self.run.commit()

    def _uid(self, name: str) -> bytes:
        return hashlib.sha256(f"{self.reader.host}:{name}".encode(errors="replace")).digest()[:16]

    def _was_read(self) -> bool:
        """Whether earlier readers had passed the last record."""
        end = self.position.offset + self.reader.gives_line_start
        return 0 < end <= self.position.stored_to

    def _is_wanted(self, record: Record, workplace: str) -> bool:
        gate, host, state = self.gate, self.reader.host, self.position.capture
        if not (gate.reaches(record.origin.folder) and gate.reaches(workplace)):
            return False
        if record.copied_at and not takes_copy(self.store, gate, host, record, state):
            return False
        if record.copied_at and not record.parts:
            self.report.problems.append(
                f"Can't read the first turns of {self.path}: it is a fork, and the transcript of"
                " the session that it came from is missing."
            )
            return False
        return True

    def _withhold(self, record: Record, workplace: str, known: Verdicts) -> None:
        origin, pauses = record.origin, self.gate.pauses
        self.report.paused_records += 1
        if not self._has_gap(origin):
            keep_recent(self.position.capture, "gaps", digest(origin.session))
        # A fork would copy it under a new name, and to another place in its file.
        is_placed_in_pause = any(known.values()) and pauses.cover(origin, record.at, known=known)
        if pauses.name_session(origin) or is_placed_in_pause:
            self.barred.append(self._uid(record.key))
        # A rewind holds no words, and must still take back what was said before the pause.
        if rewinds := [part for part in record.parts if isinstance(part, Rewound)]:
            bare = replace(record, key=f"{record.key}:rewind", parts=[*rewinds])
            self._select(bare, HELD_SESSIONS_ONLY, workplace, known)

    def _has_gap(self, origin: Origin) -> bool:
        return digest(origin.session) in self.position.capture.get("gaps", ())

    def _sender(self, record: Record) -> Sender:
        if self.handed_in:
            return Sender.AGENT
        if (session := record.origin.session) not in self.senders:
            self.senders[session] = runs_of(self.store.home, self.reader.host, session)
        return sender_at(self.senders[session], record.at)

    def _select(self, record: Record, settings: Settings, workplace: str, known: Verdicts) -> None:
        origin, sender = record.origin, self._sender(record)
        if sender is not Sender.PERSON or workplace != origin.folder:
            scripted = origin.scripted or sender is not Sender.PERSON
            origin = replace(origin, folder=workplace, scripted=scripted)
        selector = Selector(self.position.capture, record.origin, settings)
        source_id = record.source_id and safe_text(record.source_id)
        for number, part in enumerate(record.parts):
            since = part.since if isinstance(part, Rewound) else None
            if isinstance(part, Said) and part.kind is EventKind.SUMMARY:
                self.compactions.append(record)
            for place, said in enumerate(selector.events(part)):
                if said.kind in LOOKING_BACK and self._has_gap(origin):
                    continue  # it may speak of what was left out
                name, whole = f"{record.key}:{number}", None
                if said.kind is EventKind.EDIT:  # one call can edit several files
                    name += f":{said.text}"
                elif isinstance(part, Said) and said.kind is not part.kind:  # split off a prompt
                    whole = self._uid(name)
                    name += f":{said.kind}:{place}"
                self.run.events += 1
                self.run.prompts += said.kind is EventKind.PROMPT
                event = NewEvent(
                    uid=self._uid(name),
                    record_uid=self._uid(record.key),
                    origin=origin,
                    source_id=source_id if since is None else rewind_mark(since),
                    kind=said.kind,
                    text=said.text,
                    at=record.at,
                    settings=settings,
                    rewinds_to=since,
                    by_agent=sender is Sender.AGENT,
                    handed_in=self.handed_in,
                    in_pauses=known,
                    split_from=whole,
                )
                self.batch.append(event)

    def _blank_forgotten_text(self, tombstones: Tombstones) -> None:
        state = self.position.reader
        for call in self.position.capture.get("calls", {}).values():
            call[2] = tombstones.blanked(call[2], 0)
        if state.get("branch") and self.is_excluded:
            state["branch"] = ""
        elif state.get("branch"):
            state["branch"] = tombstones.blanked(safe_text(state["branch"]), 0)

    def write(self, intake: Intake) -> None:
        """Stores the events that it holds, together with its position."""
        store, host, position = self.store, self.reader.host, self.position
        written = intake.write(host, self.batch)
        mark_forgotten(store, self.barred)
        for record in self.compactions:
            note_compaction(store, host, *stored_name(record.origin), record.at)
        copies = position.capture.pop("copies", []) + written.copies
        if not self.signature:
            position.capture["copies"] = copies
        elif copies:
            intake.writer.catch_up()
            settle_copies(store, copies)
        # A restored backup may lack our earlier steps, so a position that has moved stands.
        if saved_position(store, self.source) == self.saved:
            self._blank_forgotten_text(intake.tombstones)
            self.saved = save_source(store, self.source, host, self.signature, position)
        self.report.events += written.events
        self.batch, self.compactions, self.barred = [], [], []


def _raw_size(record: Record) -> int:
    return sum(
        len(json.dumps(part.input) if isinstance(part, ToolCall) else part.text)
        for part in record.parts
        if not isinstance(part, Rewound)
    )


def _is_rewind_or_title(record: Record) -> bool:
    return all(
        isinstance(part, Rewound) or (isinstance(part, Said) and part.kind is EventKind.TITLE)
        for part in record.parts
    )
