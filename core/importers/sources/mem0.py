"""Reads what mem0's `get_all` returns."""

from pathlib import Path

from ... import clock
from ...errors import UnreadableError
from ...model import Kind, Scope, Status
from ...text.display import plural
from ...transcripts.fields import Json, object_at, objects_at
from ..records import ImportedMemory, Quote, Source
from .values import label, listed, moment, words

SYSTEM = "mem0"


def recognises(document: object) -> bool:
    is_empty = isinstance(document, dict) and [] in map(document.get, ("results", "memories"))
    return is_empty or any("memory" in record for record in _records(document))


def read(path: Path, document: object) -> Source:
    records = _records(document)
    found = Source(SYSTEM, [_memory(path, r) for r in records if words(r.get("memory"))])
    if empty := len(records) - len(found.memories):
        found.notes.append(f"Skipped {plural(empty, 'record')} with no text.")
    if len(users := {label(record.get("user_id")) for record in records} - {""}) > 1:
        for memory in found.memories:
            if memory.status is Status.CURRENT:
                memory.status = Status.PROPOSED
        found.notes.append(f"It holds the memories of {len(users)} users, so they go to the inbox.")
    if object_at(document).get("next"):
        found.notes.append("This file is one page of several. Import the others too.")
    return found


def _records(document: object) -> list[Json]:
    listed_under = objects_at(document, "results") or objects_at(document, "memories")
    return objects_at(document) or listed_under


def _time(path: Path, record: Json, name: str) -> float | None:
    """01/02/2026 could be either of two days, and decides whether a memory still holds."""
    if (at := moment(given := words(record.get(name)))) is None and given:
        raise UnreadableError(f"{path} has `{name}` {given[:40]!r}. Write it like 2026-11-03.")
    return at


def _memory(path: Path, record: Json) -> ImportedMemory:
    text, metadata = words(record["memory"]), object_at(record, "metadata")
    project, categories = words(metadata.get("project")), listed(record.get("categories"))
    kind = Kind(named) if (named := label(metadata.get("type"))) in [*Kind] else None
    is_personal = "user_preferences" in map(label, categories)
    expires_at = _time(path, record, "expiration_date")
    has_expired = expires_at is not None and expires_at <= clock.now()
    return ImportedMemory(
        key=words(record.get("id")) or text,
        text=text,
        file=path,
        at=_time(path, record, "created_at"),
        confirmed_at=_time(path, record, "updated_at"),
        quotes=[Quote(text, session=words(record.get("run_id")))],
        status=Status.SUPERSEDED if has_expired else Status.CURRENT,
        ended_at=expires_at,
        scope=Scope.PROJECT if project else Scope.GLOBAL if is_personal else None,
        project=project,
        kind=kind or (Kind.PREFERENCE if is_personal else None),
    )
