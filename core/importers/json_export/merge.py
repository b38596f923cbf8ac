"""Adds an export to the store. What was forgotten here stays forgotten."""

import json
import uuid
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from ...exporters.json_format import Item
from ...exporters.json_stream import Export
from ...store.ledger import UNDONE
from ...store.tombstones import Tombstones
from ..action import VERB, ImportAction
from ..destination import Destination, excluded_note
from ..outcome import Outcome
from .facts import FactMerger
from .ids import TICK, Arrival
from .logs import LogMerger, merge_projects

SYSTEM = "memtui export"


def merge(
    action: ImportAction,
    path: Path,
    destination: Destination,
    outcome: Outcome,
    preview: bool,
    progress: Callable[[int, int], None],
) -> list[int]:
    """For a checked export. Returns the new sessions that were archived where they came from."""
    with closing(Export(path, progress)) as export:
        arrival = Arrival(action, export, outcome, Tombstones(action.store))
        logs, facts = LogMerger(arrival, preview), FactMerger(arrival)
        merge_projects(arrival, destination)
        logs.run()
        facts.run()
        news_of_imports = _merge_ledger(arrival)
        _merge_dismissals(arrival)
        _merge_tellings(arrival)
        _merge_pauses(arrival)
        _merge_tombstones(arrival)
    facts.meet_ours()
    for entry in news_of_imports if action.has_begun else ():
        _add_entry(arrival, entry)
    outcome.notes += excluded_note(arrival.excluded)
    return logs.to_archive


def _merge_ledger(arrival: Arrival) -> list[Item]:
    """Returns the entries about imports, which come only with something else.

    Otherwise two machines would hand each other the news of their last import for ever.
    """
    news_of_imports = []
    for entry in arrival.items("ledger"):
        fact_id = arrival.fact(entry["fact"])
        query = f"SELECT id, fact_id, {UNDONE} AS undone FROM ledger l WHERE uid = ?"
        known = arrival.store.db.execute(query, (entry["uid"],)).fetchone()
        if known:
            # The ledger keeps an undone import's rows. They now tell of the fact that is back.
            if fact_id and arrival.action.is_new(fact_id):
                stands_again = known["undone"] and not entry["undone"]
                arrival.store.db.execute(
                    "UPDATE ledger SET fact_id = ?, action_id = ifnull(?, action_id) WHERE id = ?",
                    (fact_id, arrival.action.id if stands_again else None, known["id"]),
                )
        elif entry["action"] == VERB:
            news_of_imports.append(entry)
        elif not arrival.is_excluded(entry):
            _add_entry(arrival, entry)
    return news_of_imports


def _add_entry(arrival: Arrival, entry: Item) -> None:
    """It joins the import's action, so that undoing the import marks it as undone."""
    row = {name: entry[name] for name in ("uid", "at", "actor", "agent", "action")}
    row |= {"fact_id": arrival.fact(entry["fact"]), "project_id": arrival.project(entry["project"])}
    row["action_id"] = arrival.action.begin()
    if entry["undone"]:
        row["action_id"] = arrival.undone_action = arrival.undone_action or _undone_action(arrival)
    row["at"] = min(row["at"], arrival.action.began_at)
    arrival.insert("ledger", {**row, **_words(arrival, entry, row)})


def _undone_action(arrival: Arrival) -> int:
    def add(undoes: int | None) -> int:
        row = {"uid": uuid.uuid4().hex, "at": arrival.action.began_at, "undoable": False}
        return arrival.insert("actions", {**row, "undoes": undoes})

    add(undoes=(undone := add(undoes=None)))
    return undone


def _words(arrival: Arrival, entry: Item, row: Item) -> Item:
    """As forgetting would have left them."""
    words = {name: entry[name] for name in ("text", "rationale", "alternatives")}
    reached = {
        n for n, text in words.items() if arrival.tombstones.blanked(text, row["at"]) != text
    }
    is_gone = entry["fact"] and not row["fact_id"]
    if is_gone or reached - {"rationale"} or row["at"] < arrival.forgotten_until(row["project_id"]):
        return {"text": "", "rationale": "", "alternatives": "[]"}
    quotes_one = entry["rationale"].partition(": ")[2] in arrival.forgotten_wordings
    return {**words, "rationale": ""} if reached or quotes_one else words


def _merge_dismissals(arrival: Arrival) -> None:
    for dismissal in arrival.items("dismissals"):
        ids = [arrival.fact(uid) for uid in dismissal.pop("facts")]
        known = arrival.first("SELECT 1 FROM dismissals WHERE uid = ?", dismissal["uid"])
        if all(ids) and not known:
            arrival.action.add("dismissals", {**dismissal, "fact_ids": json.dumps(ids)})


def _merge_tellings(arrival: Arrival) -> None:
    for telling in arrival.items("tellings"):
        fact_id = arrival.fact(telling.pop("fact"))
        if fact_id and telling["at"] >= arrival.forgotten_until(None, telling["session"]):
            row = {"fact_id": fact_id, **telling}
            arrival.insert_new("tellings", row)


def _merge_pauses(arrival: Arrival) -> None:
    query = """SELECT 1 FROM pauses WHERE project_id IS ? AND session IS ? AND abs(began_at - ?) < ?
        AND (began_at OR coalesce(ended_at, 1e18) > coalesce(?, 0) - ?)"""
    for pause in arrival.items("pauses"):
        if arrival.is_excluded(pause):
            continue
        project_id = arrival.project(pause.pop("project"))
        began_at, ended_at = pause["began_at"], pause["ended_at"]
        if arrival.first(query, project_id, pause["session"], began_at, TICK, ended_at, TICK):
            continue
        pause_id = arrival.insert("pauses", {**pause, "project_id": project_id, "automatic": False})
        arrival.action.begin()
        if began_at or ended_at is None:  # any other stands for something forgotten, and stays
            arrival.action.pauses.append((pause_id, began_at))
        if ended_at is None:
            note = "Capture was paused there, and so it is here: see `memtui status`."
            arrival.outcome.notes += [note] * (note not in arrival.outcome.notes)


def _merge_tombstones(arrival: Arrival) -> None:
    """They keep things out from now on. An import erases nothing that is here already."""
    held = "SELECT 1 FROM events WHERE uid = ? UNION ALL SELECT 1 FROM receipts WHERE uid = ?"
    kept = 0
    for record in arrival.items("forgotten_records"):
        if arrival.first(held, record["uid"], record["uid"].hex()):
            kept += 1
        else:
            arrival.insert_new("removed_events", record)
    for text in arrival.items("forgotten_text"):
        arrival.insert_new("forgotten_text", text)
    if kept:
        arrival.outcome.notes.append(
            "Some of what was forgotten there is still here. An import erases nothing:"
            " run `memtui forget` here too."
        )
