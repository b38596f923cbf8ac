"""Finds transcripts that hold turns which capture should have taken by now. It stores nothing."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from .. import clock
from ..capture.files import File, listed_files
from ..capture.gate import Gate, Reach
from ..model import EventKind
from ..store.database import Store
from ..text.display import printable
from ..transcripts.base import Position, Said
from ..transcripts.readers import READERS, reader_for

GRACE_SECONDS = 600


def missed_transcripts(
    store: Store, paths: Iterable[Path], since: float, reach: Reach
) -> list[Path]:
    """Returns those that changed `since` and hold unread turns, paused or excluded ones aside."""
    changed = (file for file in listed_files(paths, []) if file.changed_at >= since)
    return [file.path for file in changed if _has_missed_turns(store, file, reach)]


def _has_missed_turns(store: Store, file: File, reach: Reach) -> bool:
    query = "SELECT host, signature, position FROM sources WHERE path IN (?, ?)"
    source = printable(str(file.path))
    known = store.execute(
        f"{query} ORDER BY read_at DESC", (source, source + reach.name)
    ).fetchone()
    if known and known["signature"] == file.signature:
        return False
    position = Position(**json.loads(known["position"])) if known else Position()
    due, gate = clock.now() - GRACE_SECONDS, Gate(store, reach)
    # No hook fires in the middle of a turn, however long it runs.
    kinds = (EventKind.PROMPT, EventKind.REPLY) if file.changed_at < due else (EventKind.PROMPT,)
    with suppress(OSError):
        if reader := (known and READERS.get(known["host"])) or reader_for(file.path):
            return any(
                record.at < due and gate.reaches(record.origin.folder) and gate.admit(record)
                for record in reader.read(file.path, position)
                if any(isinstance(part, Said) and part.kind in kinds for part in record.parts)
            )
    return False
