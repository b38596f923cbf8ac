"""Carries out an erasure in each table, as store/tables.py declares, and in the undo data."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from .. import clock
from ..capture.sessions import describe_session
from ..capture.summary import summarise, summarise_afresh
from ..errors import StoreError
from ..model import Event
from ..store.archive_file import Archive, archive_path, read_archive
from ..store.database import IN_LIST, Store
from ..store.events import mark_forgotten
from ..store.facts import claim_columns, facts_by_id
from ..store.file_lines import read_all_again
from ..store.indexes import writing_events
from ..store.journal import PART
from ..store.pace import in_batches
from ..store.sessions import get_session
from ..store.tables import SESSION, TABLES, TEXT_LIST, Forget, Table, table_named
from ..store.tombstones import bury_lines, bury_wording
from ..text.terms import index_text
from .erasure import Erasure

EVENTS_AT_ONCE = 100


@dataclass(frozen=True, eq=False)
class Change:
    id: int
    action_id: int
    table: str
    row_id: int
    before: dict[str, Any]
    after: dict[str, Any]

    def is_from(self, sessions: list[int]) -> bool:
        """Whether it removed a receipt of one of them."""
        return self.table == "receipts" and self.before.get("session_id") in sessions

    def holds(self, erasure: Erasure, side: dict[str, Any]) -> bool:
        text = (name for table in TABLES if table.name == self.table for name in table.text)
        return any(erasure.reaches_column(side.get(name)) for name in text)


def erase_events(store: Store, erasure: Erasure, events: list[int]) -> None:
    """Removes and blanks most events, in short transactions. `events` hold the pattern.

    Each session keeps one event for `erase_rows`, so that it can be named after an interruption.
    """
    query = f"""SELECT id FROM events e WHERE session_id {IN_LIST} AND kind != 'title' AND id != (
        SELECT id FROM events WHERE session_id = e.session_id AND kind != 'title'
        ORDER BY at LIMIT 1)"""
    doomed = store.column(query, (erasure.sessions,))
    for ids, step in ((doomed, _remove_events), (events, partial(_blank_events, erasure=erasure))):
        batches = [ids[at : at + EVENTS_AT_ONCE] for at in range(0, len(ids), EVENTS_AT_ONCE)]
        in_batches(store.writing, batches, partial(step, store))


def erase_rows(store: Store, erasure: Erasure, events: Iterable[int]) -> None:
    """Erases all the rest. Call it inside `store.writing()`. `events` hold the pattern."""
    _erase_positions(store, erasure)
    _erase_history(store, erasure)
    _bury_facts(store, erasure)
    _bury_sessions(store, erasure)
    _erase_reasons(store, erasure)
    _part_aliases(store, erasure)
    _delete_rows(store, erasure)
    if erasure.blanks:
        for table in TABLES:
            if table.forget in (Forget.BLANK, Forget.DELETE) and table.text:
                _erase_text(store, erasure, table)
        _blank_events(store, events, erasure)
        read_all_again(store)  # a line has gone with its quote, though its fact may stay
        # A summary can hold the text though no event does: it drops Markdown, or a model wrote it.
        _erase_text(store, erasure, table_named("summaries"), also="by_model")
    # A fault may quote what an agent's program printed.
    store.execute("UPDATE model_calls SET fault = 'The call failed.' WHERE fault IS NOT NULL")


def summarise_archive(store: Store, archive: Archive) -> None:
    """Summarises an archived session again, since a summary may paraphrase what was erased.

    Call it before a blanked archive is written: after that, nothing shows that it held the text.
    """
    query = "SELECT id FROM sessions WHERE (native_id, host, subagent) = (?, ?, '') AND archived"
    with store.writing():
        for main in store.column(query, (archive.header["session"], archive.header["host"])):
            events = [
                Event(0, 0 if event.subagent else main, event.kind, event.text, event.at, None)
                for event in archive.events
            ]
            summarise_afresh(store, main, events)
            summarise(store, main)  # it may have gone on since it was archived


def _erase_history(store: Store, erasure: Erasure) -> None:
    """Blanks the ledger and drops undo data. Call it while the erased rows are still there."""
    rows = store.tuples("SELECT id, action_id, table_name, row_id, before, after FROM changes")
    changes = [
        Change(id_, action, table, row_id, json.loads(before or "{}"), json.loads(after or "{}"))
        for id_, action, table, row_id, before, after in rows
    ]
    facts = {*erasure.facts, *_taken_back_facts(store, erasure, changes)}
    _blank_ledger(store, erasure, facts)
    _erase_undo_data(store, erasure, facts, changes)


def _taken_back_facts(store: Store, erasure: Erasure, changes: list[Change]) -> set[int]:
    """Returns the reached facts that an undo or a rewind removed, but whose history is left."""
    reached = set()
    for change in changes:
        row = change.before
        if change.is_from(erasure.sessions):
            reached.add(row["fact_id"])
        elif change.table == "facts" and (
            row.get("project_id", 0) == (erasure.project_id or -1) or change.holds(erasure, row)
        ):
            reached.add(change.row_id)
    return reached - {*store.column(f"SELECT id FROM facts WHERE id {IN_LIST}", (reached,))}


def _blank_ledger(store: Store, erasure: Erasure, facts: set[int]) -> None:
    query = f"SELECT text FROM ledger WHERE fact_id {IN_LIST} AND text != ''"
    strays = _stray_entries(store, erasure)
    wordings = {*store.column(query, (facts,)), *strays.values()}
    everywhere = erasure.within is None
    for row in store.execute("SELECT * FROM ledger WHERE text != ''").fetchall():
        own = row["fact_id"] in facts or row["project_id"] == (erasure.project_id or 0)
        held = (row["text"], row["alternatives"]) if everywhere else ()
        if own or row["id"] in strays or any(map(erasure.reaches_column, held)):
            blank = "text = '', rationale = '', alternatives = '[]'"
            store.execute(f"UPDATE ledger SET {blank} WHERE id = ?", (row["id"],))
        # A note such as "Replaced by: …" quotes another fact.
        elif row["rationale"].partition(": ")[2] in wordings or (
            everywhere and erasure.reaches(row["rationale"])
        ):
            store.execute("UPDATE ledger SET rationale = '' WHERE id = ?", (row["id"],))


def _stray_entries(store: Store, erasure: Erasure) -> dict[int, str]:
    """Returns the text of each ledger row about a removed fact that the erased sessions gave.

    An export leaves the undo data behind, and then only the time of saying tells the session.
    """
    query = f"""WITH strays AS (SELECT * FROM ledger WHERE text != ''
            AND NOT EXISTS (SELECT 1 FROM facts WHERE id = fact_id)),
        said AS (SELECT l.* FROM strays l JOIN sessions s ON s.id {IN_LIST} AND l.agent = s.host
            AND coalesce(l.project_id, s.project_id) = s.project_id
            AND l.at BETWEEN s.started_at AND s.ended_at
            AND l.at NOT IN (SELECT at FROM events WHERE session_id NOT {IN_LIST}))
        SELECT id, text FROM strays WHERE fact_id IN (SELECT fact_id FROM said)
            OR (text, ifnull(project_id, 0)) IN (SELECT text, ifnull(project_id, 0) FROM said)"""
    return dict(store.tuples(query, (erasure.sessions,) * 2)) if erasure.sessions else {}


def _erase_undo_data(
    store: Store, erasure: Erasure, facts: set[int], changes: list[Change]
) -> None:
    """An action can still be undone for the rows that stay, unless that needs the erased text."""
    gone = _rows_that_go(store, replace(erasure, facts=[*facts]), changes)
    erased = {change.id for change in changes if (change.table, change.row_id) in gone}
    changes = [change for change in changes if change.id not in erased]
    telling = {change for change in changes if _tells(erasure, change)}
    spoiled = {change.action_id for change in telling}
    for change in changes:
        # Links stay on record, so that undo won't remove a fact that another row points to.
        links = change.table == "conflicts" or change.after.get("superseded_by")
        is_spoiled_part = change.table == PART and change.row_id in spoiled
        if change in telling or is_spoiled_part or (change.action_id in spoiled and not links):
            erased.add(change.id)
        elif change.before.get("superseded_by") in facts:
            query = "UPDATE changes SET before = json_set(before, '$.superseded_by', NULL)"
            store.execute(f"{query} WHERE id = ?", (change.id,))
    store.execute(f"DELETE FROM changes WHERE id {IN_LIST}", (erased,))
    # The freed ids are used again, and what the person does next must come after these steps.
    last = "SELECT coalesce(max(id), 0) FROM changes WHERE id <= place"
    for table in ("clean_up", "history_readings"):
        store.execute(f"UPDATE {table} SET place = ({last})")
    query = f"""UPDATE actions SET undoable = 0
        WHERE undoable AND (id {IN_LIST} OR id NOT IN (SELECT action_id FROM changes))"""
    store.execute(query, (spoiled,))


def _rows_that_go(store: Store, erasure: Erasure, changes: list[Change]) -> set[tuple[str, int]]:
    """Returns the table and id of each erased row, whether it is stored or only in the journal."""
    gone = {("facts", row_id) for row_id in erasure.facts}
    gone |= {("receipts", row_id) for row_id in erasure.receipts}
    owners = erasure.owners(store)
    for table in TABLES:
        own = [change for change in changes if change.table == table.name]
        for name, kind in table.owner_columns.items() if own else ():
            query = f"SELECT id FROM {table.name} WHERE {name} {IN_LIST}"
            ids = store.column(query, (owners[kind],))
            ids += (change.row_id for change in own if change.before.get(name) in owners[kind])
            gone |= {(table.name, id_) for id_ in ids}
    return gone


def _tells(erasure: Erasure, change: Change) -> bool:
    if change.table == "facts" and (reasons := erasure.reasons.get(change.row_id)):
        # The index terms hold a fact's reasons and options, and change whenever those do.
        terms = [{*side.get("terms", "").split()} for side in (change.before, change.after)]
        if any({*index_text(part).split()} <= held for part in reasons for held in terms):
            return True
    if erasure.within is not None and not change.is_from(erasure.within):
        return False
    return change.holds(erasure, change.before) or change.holds(erasure, change.after)


def _bury_facts(store: Store, erasure: Erasure) -> None:
    """Deletes the receipts. Their uids stay, so that no import brings them back."""
    uids = store.column(f"SELECT uid FROM receipts WHERE id {IN_LIST}", (erasure.receipts,))
    mark_forgotten(store, map(bytes.fromhex, uids))
    bury_lines(store, erasure.facts)
    if erasure.within is not None:  # the words are blanked only where we know that they stand
        for fact_id in erasure.facts:
            bury_wording(store, fact_id)
    store.execute(f"DELETE FROM receipts WHERE id {IN_LIST}", (erasure.receipts,))


def _bury_sessions(store: Store, erasure: Erasure) -> None:
    """Removes their events, and leaves a pause that covers what is still unread."""
    query = f"SELECT id FROM events WHERE session_id {IN_LIST}"
    _remove_events(store, store.column(query, (erasure.sessions,)))
    pause = "INSERT INTO pauses (project_id, session, automatic, began_at, ended_at)"
    query = f"""{pause} SELECT NULL, native_id, 0, 0, max(?, max(ended_at) + 0.001)
        FROM sessions WHERE id {IN_LIST} GROUP BY native_id"""
    store.execute(query, (clock.now(), erasure.sessions))
    if erasure.project_id:
        store.execute(f"{pause} VALUES (?, NULL, 0, 0, ?)", (erasure.project_id, clock.now()))


def _erase_reasons(store: Store, erasure: Erasure) -> None:
    for fact in facts_by_id(store, erasure.reasons):
        erased = erasure.reasons[fact.id]
        reason = "; ".join(part for part in fact.rationale.split("; ") if part not in erased)
        options = tuple(option for option in fact.alternatives if option not in erased)
        columns = claim_columns(replace(fact, rationale=reason, alternatives=options))
        assignments = ", ".join(f"{name} = :{name}" for name in columns)
        store.execute(f"UPDATE facts SET {assignments} WHERE id = :id", {**columns, "id": fact.id})
        query = """UPDATE ledger SET rationale = '', alternatives = '[]' WHERE fact_id = ?1
            AND (instr(rationale, ?2) OR ?2 IN (SELECT value FROM json_each(alternatives)))"""
        for part in erased:
            store.execute(query, (fact.id, part))


def _part_aliases(store: Store, erasure: Erasure) -> None:
    """A wording that isn't erased goes back into force when the fact that stood for it is."""
    query = f"""UPDATE facts SET status = 'current', superseded_by = NULL,
            pinned = (SELECT pinned FROM facts kept WHERE kept.id = facts.superseded_by)
        WHERE id {IN_LIST}"""
    store.execute(query, (erasure.heirs,))
    # A line of a file is listed again.
    query = f"""UPDATE facts SET status = 'proposed', superseded_by = NULL, valid_to = NULL
        WHERE listed AND status = 'superseded' AND superseded_by {IN_LIST}"""
    store.execute(query, (erasure.facts,))


def _delete_rows(store: Store, erasure: Erasure) -> None:
    """Deletes the facts and the sessions, after the rows that belong to them or to the project."""
    owners = erasure.owners(store)
    for table in reversed(TABLES):
        for name, kind in table.owner_columns.items():
            store.execute(f"DELETE FROM {table.name} WHERE {name} {IN_LIST}", (owners[kind],))
    query = f"UPDATE facts SET superseded_by = NULL WHERE superseded_by {IN_LIST}"
    store.execute(query, (erasure.facts,))
    store.execute(f"DELETE FROM facts WHERE id {IN_LIST}", (erasure.facts,))


def _erase_text(store: Store, erasure: Erasure, table: Table, also: str = "0") -> None:
    """Deletes the rows that hold the text, or blanks those in reach and those that meet `also`."""
    session = next(iter(table.names_of(SESSION)), "NULL")
    among = "1" if table.forget is Forget.DELETE else f"{erasure.in_reach(session)} OR {also}"
    keys, lists = store.primary_key(table.name), table.names_of(TEXT_LIST)
    this_row = " AND ".join(f"{key} = ?" for key in keys)
    query = f"SELECT {', '.join((*keys, *table.text))} FROM {table.name} WHERE {among}"
    for row in store.tuples(query):
        key = row[: len(keys)]
        for name, text in zip(table.text, row[len(keys) :], strict=True):
            if name in lists and erasure.reaches_column(text):
                blanked = json.dumps([*map(erasure.blanked, json.loads(text))], ensure_ascii=False)
            elif name not in lists and erasure.reaches(text):
                blanked = erasure.blanked(text)
            else:
                continue
            if table.forget is Forget.DELETE:
                store.execute(f"DELETE FROM {table.name} WHERE {this_row}", key)
            else:
                update = f"UPDATE {table.name} SET {name} = ? WHERE {this_row}"
                store.execute(update, (blanked, *key))


def _remove_events(store: Store, ids: list[int]) -> None:
    """Their uids stay, so that no fork brings a turn back."""
    query = f"REPLACE INTO removed_events SELECT uid, NULL FROM events WHERE id {IN_LIST}"
    store.execute(query, (ids,))
    with writing_events(store) as writer:
        writer.remove(*ids)


def _blank_events(store: Store, events: Iterable[int], erasure: Erasure) -> None:
    touched = set()
    with writing_events(store) as writer:
        for event_id in events:
            query = "SELECT session_id, text FROM events WHERE id = ?"
            for session_id, text in store.tuples(query, (event_id,)):
                writer.reword(event_id, erasure.blanked(text))
                touched.add(session_id)
    # An opening may end in the first half of the text.
    store.execute(f"UPDATE sessions SET opening = NULL WHERE id {IN_LIST}", (touched,))
    # So may a summary, and a model's may say the same in other words.
    for session_id in touched:
        _start_summary_afresh(store, session_id)
        describe_session(store, session_id)


def _start_summary_afresh(store: Store, session_id: int) -> None:
    session = get_session(store, session_id)
    main = get_session(store, session.parent_id or session.id)
    store.execute("DELETE FROM summaries WHERE session_id = ?", (main.id,))
    if main.archived:
        path = archive_path(store.home, main.host, main.native_id)
        with suppress(StoreError):  # the plan has named a damaged archive
            summarise_archive(store, read_archive(path))


def _erase_positions(store: Store, erasure: Erasure) -> None:
    """A file's position notes its branch, and the start of each command that awaits its result."""
    query = f"SELECT DISTINCT native_id FROM sessions WHERE id {IN_LIST}"
    sessions = store.column(query, (erasure.sessions,))
    for path, stored in store.tuples("SELECT path, position FROM sources"):
        position = json.loads(stored)
        whole = any(name in path or name in stored for name in sessions)
        for call in position["capture"].get("calls", {}).values():
            # A command's note is cut short, so it may hold only a part of the text.
            if whole or erasure.reaches(call[2]) or (erasure.blanks and call[0] != "EDIT"):
                call[2] = ""
        if isinstance(branch := position["reader"].get("branch"), str):
            position["reader"]["branch"] = "" if whole else erasure.blanked(branch)
        if (erased := json.dumps(position)) != stored:
            store.execute("UPDATE sources SET position = ? WHERE path = ?", (erased, path))
