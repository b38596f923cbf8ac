"""Archives that the store doesn't know, as after it was lost. They may hold the only copy."""

from pathlib import Path

from ..capture.write import NewEvent, write_events
from ..errors import StoreError
from ..store.archive_file import Archive, archive_files, needed_archives, read_archive
from ..store.database import Store
from ..store.indexes import EVENTS_AT_ONCE
from ..store.pace import Pace
from ..transcripts.base import Origin


def stray_archives(store: Store) -> list[Path]:
    """Those with events that are neither in the store, nor known to be archived or forgotten."""
    needed = needed_archives(store)
    strays = []
    for path in sorted({*archive_files(store.home)} - needed):
        try:
            if _unknown(store, read_archive(path)):
                strays.append(path)
        except StoreError:
            continue
    return strays


def take_in(store: Store, path: Path) -> None:
    """Reads it like a transcript, so its facts are learned again."""
    archive = read_archive(path)
    events, pace = _unknown(store, archive), Pace()
    for start in range(0, len(events), EVENTS_AT_ONCE):
        pace.rest()
        with store.writing():
            write_events(store, archive.header["host"], events[start : start + EVENTS_AT_ONCE])


def _unknown(store: Store, archive: Archive) -> list[NewEvent]:
    header, events = archive.header, []
    query = (
        "SELECT 1 FROM events WHERE uid = :uid UNION SELECT 1 FROM removed_events WHERE uid = :uid"
    )
    for event in archive.events:
        if not store.db.execute(query, {"uid": (uid := bytes.fromhex(event.uid))}).fetchone():
            place = (header["project"], header.get("branch", ""), archive.events[0].at)
            origin = Origin(
                header["session"], event.subagent, *place, header.get("scripted", False)
            )
            settings = store.config.general
            events.append(
                NewEvent(
                    uid, uid, origin, event.source_id, event.kind, event.text, event.at, settings
                )
            )
    return events
