"""How long each transcript was when a pause began and ended.

A transcript's clock may be wrong, or give no offset, but a line's place in its file doesn't lie.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import clock
from ..files import write_atomically
from ..model import EventKind
from ..paths import Home
from ..repo.walk import files_below
from ..transcripts.base import Position, Reader, Record, Said
from ..transcripts.fields import digest
from ..transcripts.jsonl import seal
from ..transcripts.sqlite import is_database
from .database import Store

FURTHEST_CLOCK = 15 * 3600  # no time zone is further from UTC
FURTHEST_DRIFT = 600
ZONE_STEP = 900
SLACK = 30  # between a turn and its reaching the disk
READING_NAMES = re.compile(r"(?:#\w+)+$")  # what a source's name adds to its file's


Marks = dict[str, Any]  # by a digest of the file's path: its size, and a seal of that much
Verdicts = dict[float, bool]  # by a pause's start: whether a record lies in it


@dataclass(frozen=True)
class Span:
    began_at: float
    ended_at: float
    still_off: bool  # a setting has capture off, from after the last turn that is held


def mark_files(store: Store, history: Iterable[Path]) -> Marks:
    """Measures the agents' files that changed lately, and every other file that has been read."""
    places = [place.resolve() for place in history]
    recent = clock.now() - 2 * FURTHEST_CLOCK
    query = "SELECT path FROM sources WHERE host IS NOT NULL AND path NOT GLOB 'hook:*'"
    paths = {Path(READING_NAMES.sub("", source)) for source in store.column(query)}
    for place in places:
        paths.update(place / path for path in files_below(place))
    watched = {digest(str(place)) for place in places}
    marks: Marks = dict.fromkeys(watched)
    for path in paths:
        with suppress(OSError):
            stat = path.stat()
            is_wanted = stat.st_mtime > recent or not _is_below(path, watched)
            if is_wanted and path.is_file() and _only_grows(path):
                marks[digest(str(path))] = _mark(path, stat.st_size)
    return marks


def save_marks(home: Home, began_at: float, which: str, marks: Marks) -> None:
    write_atomically(_file(home, began_at, which), json.dumps(marks).encode())


class SavedMarks:
    """The marks of past pauses. Each is read once in an ingest, when a file first needs it."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._read: dict[Path, Marks] = {}

    def of(self, span: Span, which: str) -> Marks | None:
        if (path := _file(self._home, span.began_at, which)) not in self._read:
            with suppress(OSError, ValueError):
                self._read[path] = json.loads(path.read_bytes())
        return self._read.get(path)


class FileTimes:
    """Tells, for the records of one reading, which pauses they were written in."""

    def __init__(
        self,
        saved: SavedMarks,
        spans: Iterable[Span],
        reader: Reader,
        path: Path,
        position: Position,
    ) -> None:
        self._reader, self._path, self._position = reader, path, position
        self._saved, self._spans = saved, [*spans]
        self._read_to = max(position.offset, position.stored_to)
        self._still_off: list[Span] = []
        self._marked: list[tuple[Span, int, float | None]] = []
        self._unmarked: list[Span] = []
        self._changed_at = self._latest = self._error = 0.0

    def _begin(self, first_at: float) -> None:
        """Sorts out the pauses that are near enough to matter."""
        spans, self._spans = self._spans, []
        if not self._path.is_file() or not _only_grows(self._path):
            return
        self._changed_at = self._path.stat().st_mtime
        earliest = min(first_at, self._changed_at) - FURTHEST_CLOCK
        for span in spans:
            if span.still_off:
                self._still_off.append(span)
            elif earliest < span.ended_at and span.began_at < self._changed_at + FURTHEST_CLOCK:
                self._measure(span)
        if self._unmarked:
            self._error = self._clock_error(first_at)

    def _measure(self, span: Span) -> None:
        name, began = digest(str(self._path)), self._saved.of(span, "began")
        if began is None or (self._changed_at < span.began_at and name not in began):
            return
        start = self._size_at(began[name]) if name in began else None
        if name not in began and _is_below(self._path, began):
            start = 0
        if start is None:
            self._unmarked += [span] if self._changed_at >= span.began_at else []
            return
        ended = self._saved.of(span, "ended")
        end: float | None = None if ended is None else self._size_at(ended.get(name, [0, ""]))
        if end is None and self._changed_at <= span.ended_at:
            end = float("inf")
        self._marked.append((span, start, end))

    def _size_at(self, mark: list[Any]) -> int | None:
        """Returns the file's size at a mark, or None if it has been rewritten since."""
        return int(mark[0]) if _mark(self._path, mark[0]) == mark else None

    def verdicts(self, record: Record) -> Verdicts:
        """Tells which pauses a record lies in. For any other pause, its own time decides."""
        if self._spans:
            self._begin(record.at)
        if not (self._still_off or self._marked or self._unmarked):
            return {}
        found: Verdicts = {}
        for span in self._unmarked:
            if self._seems_within(span, record.at):
                found[span.began_at] = True
        self._latest = max(self._latest, record.at)
        if not self._position.offset:  # the file is one document
            return found
        offset = self._position.offset + self._reader.gives_line_start
        if 0 < self._read_to < offset:
            found.update((span.began_at, True) for span in self._still_off)
        state = self._position.capture
        for span, start, end in self._marked:
            if offset <= start:
                found[span.began_at] = False
            elif end is None or (not start and record.at < span.began_at - FURTHEST_CLOCK):
                continue
            elif offset <= end:
                found[span.began_at] = True
                if _is_turn(record) and not (
                    span.began_at - SLACK <= record.at <= min(span.ended_at, clock.now()) + SLACK
                ):
                    state["wrong_clock"] = True
            elif state.get("wrong_clock"):  # else a time in the pause means a late write
                found[span.began_at] = False
        return found

    def _seems_within(self, span: Span, at: float) -> bool:
        """Judges by times alone, for a file that was unknown when the pause began."""
        if abs(at - span.began_at) > FURTHEST_CLOCK + self._changed_at - span.began_at:
            return False
        if at < self._latest - SLACK and self._latest <= span.ended_at:
            return at > self._latest - FURTHEST_CLOCK  # its clock was put back
        if not (error := self._error):
            return at > self._changed_at + SLACK and self._latest <= span.ended_at
        # A file that changed after the pause may be a later copy, with a clock that is right.
        is_zone = abs((error + ZONE_STEP / 2) % ZONE_STEP - ZONE_STEP / 2) < 4 * SLACK
        is_likely = self._changed_at <= span.ended_at or abs(error) < FURTHEST_DRIFT or is_zone
        return is_likely and span.began_at - SLACK <= at + error <= span.ended_at

    def _clock_error(self, first_at: float) -> float:
        """How far its last turn is dated before the file's last change. 0: it shows nothing."""
        times = [first_at, *self._times()]
        if times[-1] < max(times) - SLACK:
            return 0.0
        error = self._changed_at - times[-1]
        return error if SLACK < abs(error) <= FURTHEST_CLOCK else 0.0

    def _times(self) -> Iterator[float]:
        with suppress(OSError):  # the reading itself reports it
            for record in self._reader.read(self._path, deepcopy(self._position)):
                if _is_turn(record):
                    yield record.at


def _is_turn(record: Record) -> bool:
    """False for a title, which is dated like the prompt that it sums up."""
    return not any(isinstance(p, Said) and p.kind is EventKind.TITLE for p in record.parts)


def _is_below(path: Path, watched: Iterable[str]) -> bool:
    return any(digest(str(parent)) in watched for parent in path.parents)


def _only_grows(path: Path) -> bool:
    return path.suffix != ".zst" and not is_database(path)


def _mark(path: Path, size: int) -> list[Any]:
    seal(path, position := Position(offset=size))
    return [size, position.seal]


def _file(home: Home, began_at: float, which: str) -> Path:
    return home.data / "pauses" / f"{began_at:.6f}-{which}.json"
