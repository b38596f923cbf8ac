"""Adds an export to the store. What was forgotten here stays forgotten."""

import json
import uuid
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from ...exporters.json_format import LINKS, Field, Item, fields_of, links_of, listed_tables
from ...exporters.json_stream import ExportFile
from ...model import Scope
from ...store.ledger import UNDONE
from ...store.pace import Progress
from ...store.tables import (
    AGENT_SESSION,
    CREATED,
    FACT,
    FACT_LIST,
    PROJECT,
    Export,
    Forget,
    Table,
    table_named,
)
from ...store.tombstones import Tombstones
from ..action import VERB, ImportAction
from ..destination import Destination, excluded_note
from ..outcome import Outcome
from .facts import FactMerger
from .logs import LogMerger, merge_projects
from .state import TICK, ImportState

SYSTEM = "memtui export"
UNREDACTED = Field("text", str.strip)  # redacting the raw logs is most of the cost of reading them


def merge(
    action: ImportAction,
    path: Path,
    destination: Destination,
    outcome: Outcome,
    preview: bool,
    progress: Progress,
) -> list[int]:
    """Imports a checked export. Returns the new sessions that were archived where it was made."""
    with closing(ExportFile(path, progress)) as export:
        state = ImportState(action, export, outcome, Tombstones(action.store))
        logs, facts = LogMerger(state, preview), FactMerger(state)
        news_of_imports: list[Item] = []
        own: dict[str, Callable[[], None]] = {
            "projects": partial(merge_projects, state, destination),
            "sessions": logs.merge_sessions,
            "events": logs.merge_events,
            "facts": facts.merge_facts,
            "conflicts": facts.merge_conflicts,
            "ledger": partial(_merge_ledger, state, news_of_imports),
            "dismissals": partial(_merge_dismissals, state),
            "pauses": partial(_merge_pauses, state),
            "removed_events": partial(_merge_removed_events, state),
        }
        for table in listed_tables():
            if table.export is Export.OWN:
                own[table.name]()
            else:
                _merge_rows(state, table)
    facts.compare_with_ours()
    for entry in news_of_imports if action.has_begun else ():
        _add_entry(state, entry)
    outcome.notes += excluded_note(state.excluded)
    return logs.to_archive


def check_export(path: Path) -> None:
    """Raises UnreadableError, with the cause, unless the export is whole and consistent."""
    with closing(ExportFile(path)) as export:
        export.check_version()
        held: dict[str, set[str]] = defaultdict(set)  # the uids so far, by table
        successors, receipt_fields = [], fields_of(table_named("receipts"))

        def require(noun: str, uid: str | None) -> None:
            if uid is not None and uid not in held[f"{noun}s"]:
                raise export.damaged(f"it refers to a {noun} {uid}, which it doesn't hold")

        def require_links(fields: dict[str, Field], item: Item) -> None:
            for name, field in fields.items():
                if name == "superseded_by":  # the only link that may lead further down
                    successors.append(item[name])
                elif field.type in LINKS:
                    require(field.type, item[name])
                elif field.type == FACT_LIST.type:
                    for uid in item[name]:
                        require(FACT.type, uid)

        for table in listed_tables():
            fields = fields_of(table)
            instead = {"text": UNREDACTED} if table.name == "events" else {}
            for item in export.items(table.name, **instead):
                require_links(fields, item)
                if table.name == "facts":
                    for receipt in item["receipts"]:
                        require_links(receipt_fields, receipt)
                    _check_fact(export, item)
                if table.name in ("projects", "sessions", "facts"):
                    held[table.name].add(item["uid"])
        for uid in successors:
            require(FACT.type, uid)
        export.finish()


def _merge_rows(state: ImportState, table: Table) -> None:
    """Adds the rows that are new, unless what they belong to is excluded or forgotten here."""
    links = links_of(table).items()
    # The name of its first column of each kind, or "" if it has none.
    created, project, session = (
        next(iter(table.names_of(kind)), "") for kind in (CREATED, PROJECT, AGENT_SESSION)
    )
    for item in state.items(table.name):
        at = item.get(created) or 0
        row = state.row(table.name, item, at)
        is_gone = any(item[field] and not row[name] for name, (field, _) in links)
        until = state.forgotten_until(row.get(project), row.get(session))
        was_blanked = any(row.get(name) != item.get(name) for name in table.text)
        if not (is_gone or at < until or (was_blanked and table.forget is Forget.DELETE)):
            state.insert_new(table.name, row)


def _merge_ledger(state: ImportState, news_of_imports: list[Item]) -> None:
    """Sets aside the entries about imports, which come only with something else.

    Otherwise two machines would hand each other the news of their last import for ever.
    """
    for entry in state.items("ledger"):
        fact_id = state.fact(entry["fact"])
        query = f"SELECT id, fact_id, {UNDONE} AS undone FROM ledger l WHERE uid = ?"
        known = state.store.execute(query, (entry["uid"],)).fetchone()
        if known:
            # The ledger keeps an undone import's rows. They now tell of the fact that is back.
            if fact_id and state.action.is_new(fact_id):
                stands_again = known["undone"] and not entry["undone"]
                state.store.execute(
                    "UPDATE ledger SET fact_id = ?, action_id = ifnull(?, action_id) WHERE id = ?",
                    (fact_id, state.action.id if stands_again else None, known["id"]),
                )
        elif entry["action"] == VERB:
            news_of_imports.append(entry)
        elif not state.is_excluded(entry):
            _add_entry(state, entry)


def _add_entry(state: ImportState, entry: Item) -> None:
    """Adds it under the import's action, so that undoing the import marks it as undone."""
    row = state.row("ledger", entry, entry["at"])
    row["action_id"] = state.action.begin()
    if entry["undone"]:
        row["action_id"] = state.undone_action = state.undone_action or _undone_action(state)
    row["at"] = min(row["at"], state.action.began_at)
    state.store.insert("ledger", {**row, **_words(state, entry, row)})


def _undone_action(state: ImportState) -> int:
    def add(undoes: int | None) -> int:
        row = {"uid": uuid.uuid4().hex, "at": state.action.began_at, "undoable": False}
        return state.store.insert("actions", {**row, "undoes": undoes})

    add(undoes=(undone := add(undoes=None)))
    return undone


def _words(state: ImportState, entry: Item, row: Item) -> Item:
    """Returns an entry's words as forgetting would have left them."""
    words = {name: entry[name] for name in ("text", "rationale", "alternatives")}
    reached = {n for n, text in words.items() if state.tombstones.blanked(text, row["at"]) != text}
    is_gone = entry["fact"] and not row["fact_id"]
    if is_gone or reached - {"rationale"} or row["at"] < state.forgotten_until(row["project_id"]):
        return {"text": "", "rationale": "", "alternatives": "[]"}
    quotes_one = entry["rationale"].partition(": ")[2] in state.forgotten_wordings
    return {**words, "rationale": ""} if reached or quotes_one else words


def _merge_dismissals(state: ImportState) -> None:
    for dismissal in state.items("dismissals"):
        ids = [state.fact(uid) for uid in dismissal.pop("facts")]
        known = state.store.exists("SELECT 1 FROM dismissals WHERE uid = ?", (dismissal["uid"],))
        if all(ids) and not known:
            state.action.add("dismissals", {**dismissal, "fact_ids": json.dumps(ids)})


def _merge_pauses(state: ImportState) -> None:
    query = """SELECT 1 FROM pauses WHERE project_id IS ? AND session IS ? AND abs(began_at - ?) < ?
        AND (began_at OR coalesce(ended_at, 1e18) > coalesce(?, 0) - ?)"""
    for pause in state.items("pauses"):
        if state.is_excluded(pause):
            continue
        row = state.row("pauses", pause, 0) | {"automatic": False}
        began_at, ended_at = row["began_at"], row["ended_at"]
        values = (row["project_id"], row["session"], began_at, TICK, ended_at, TICK)
        if state.store.exists(query, values):
            continue
        pause_id = state.store.insert("pauses", row)
        state.action.begin()
        if began_at or ended_at is None:  # any other stands for something forgotten, and stays
            state.action.pauses.append((pause_id, began_at))
        if ended_at is None:
            state.note_once("Capture was paused there, and so it is here: see `memtui status`.")


def _merge_removed_events(state: ImportState) -> None:
    """Adds the uids of what was forgotten there. An import erases nothing that is here."""
    held = "SELECT 1 FROM events WHERE uid = ? UNION ALL SELECT 1 FROM receipts WHERE uid = ?"
    kept = 0
    for record in state.items("removed_events"):
        if state.store.exists(held, (record["uid"], record["uid"].hex())):
            kept += 1
        else:
            state.insert_new("removed_events", record)
    if kept:
        state.outcome.notes.append(
            "Some of what was forgotten there is still here. An import erases nothing:"
            " run `memtui forget` here too."
        )


def _check_fact(export: ExportFile, fact: Item) -> None:
    if not fact["receipts"]:
        raise export.damaged(f"the fact {fact['uid']} has no receipt")
    if not fact["project"] and fact["scope"] != Scope.GLOBAL:
        raise export.damaged(f"the fact {fact['uid']} has no project")
