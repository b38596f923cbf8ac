"""Takes an erasure out of sessions' summaries, which may hold a part of it or a paraphrase."""

import json
from contextlib import suppress

from ..capture.summary.update import summarise, summarise_afresh
from ..errors import StoreError
from ..model import Event
from ..store.archive_file import Archive, archive_path, read_archive
from ..store.database import Store
from ..store.sessions import get_session
from .erasure import Erasure


def summarise_archive(store: Store, archive: Archive) -> None:
    """Call before a blanked archive is written: after that, nothing shows that it held the text."""
    query = "SELECT id FROM sessions WHERE (native_id, host, subagent) = (?, ?, '') AND archived"
    with store.writing():
        for (main,) in store.db.execute(
            query, (archive.header["session"], archive.header["host"])
        ).fetchall():
            events = [
                Event(0, 0 if event.subagent else main, event.kind, event.text, event.at, None)
                for event in archive.events
            ]
            summarise_afresh(store, main, events)
            summarise(store, main)  # it may have gone on since it was archived


def start_summary_afresh(store: Store, session_id: int) -> None:
    session = get_session(store, session_id)
    main = get_session(store, session.parent_id or session.id)
    store.db.execute("DELETE FROM summaries WHERE session_id = ?", (main.id,))
    if main.archived:
        with suppress(StoreError):  # the plan has named a damaged archive
            summarise_archive(
                store, read_archive(archive_path(store.home, main.host, main.native_id))
            )


def blank_summaries(store: Store, erasure: Erasure) -> None:
    """A summary can hold the text though no event does: it drops Markdown, or a model wrote it."""
    for row in store.db.execute("SELECT * FROM summaries").fetchall() if erasure.blanks else ():
        reached = erasure.within is None or row["session_id"] in erasure.within or row["by_model"]
        if reached and any(erasure.reaches_column(row[n]) for n in ("goal", "files", "outcome")):
            files = [erasure.blanked(name) for name in json.loads(row["files"])]
            store.db.execute(
                "UPDATE summaries SET goal = ?, outcome = ?, files = ? WHERE session_id = ?",
                (
                    *(erasure.blanked(row["goal"]), erasure.blanked(row["outcome"])),
                    *(json.dumps(files, ensure_ascii=False), row["session_id"]),
                ),
            )
