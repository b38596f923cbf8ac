"""Reads claude_memory's SQLite stores, from schema 2 on, and its JSON export."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ...distill.claims import parse_fact
from ...model import IN_FORCE, Authority, Kind, Scope, Status
from ...transcripts.base import Record
from ...transcripts.claude import records_in
from ...transcripts.fields import decoded, objects_at
from ..records import ImportedMemory, Log, Quote, Source
from .values import Row, Tables, label, moment, share, tables_of, words

SYSTEM = "claude_memory"
TABLES = {"facts", "entities", "provenance"}
KEYWORD_MATCH = 0.7  # the confidence that it gives to a guess from one word
DENIAL = re.compile(
    r"n['’]t\b|\b(?:no|not|dont|never|avoid\w*|without|stop\w*|drop\w*|ban\w*)\b", re.IGNORECASE
)
STATUSES = {
    "superseded": Status.SUPERSEDED,
    "expired": Status.SUPERSEDED,
    "rejected": Status.REJECTED,
    "proposed": Status.PROPOSED,
    "disputed": Status.DISPUTED,
}
STACK = {
    "uses_database": "use {} as the database",
    "deployment_platform": "deploy on {}",
    "auth_method": "use {} for authentication",
    "uses_framework": "use {}",
    "uses_language": "use {}",
    "primary_language": "use {}",
}
SENTENCES = {
    "convention": Kind.CONVENTION,
    "has_convention": Kind.CONVENTION,
    "decision": Kind.DECISION,
    "architecture": None,
    "reference": None,
}


def read(path: Path, tables: Tables) -> Source:
    names = {row["id"]: words(row["canonical_name"]) for row in tables.rows("entities")}
    items = {
        row["id"]: (moment(row["occurred_at"]), words(row["session_id"]))
        for row in tables.rows("content_items")
    }
    receipts = defaultdict(list)
    for row in tables.rows("provenance"):
        row["at"], row["session"] = items.get(row["content_item_id"], (None, ""))
        receipts[row["fact_id"]].append(row)
    facts = {}
    for row in tables.rows("facts"):
        row["subject"] = names.get(row["subject_entity_id"])
        row["object"] = words(row["object_literal"]) or names.get(row["object_entity_id"])
        if row["object"]:
            facts[row["id"]] = _fact(path, row, receipts[row["id"]])
    for link in tables.rows("fact_links"):
        newer, older = facts.get(link["from_fact_id"]), facts.get(link["to_fact_id"])
        if link["link_type"] == "supersedes" and newer and older:
            older.replaced_by = newer.key
    found = Source(SYSTEM, [*facts.values(), *_observations(path, tables)], logs=_logs(path))
    for row in tables.rows("conflicts"):
        a, b = facts.get(row["fact_a_id"]), facts.get(row["fact_b_id"])
        if a and b and row["status"] == "open":
            found.clashes.append((a.key, b.key, words(row["notes"]).replace("_", " ")))
    return found


def recognises_export(document: object) -> bool:
    return any({"predicate", "object"} <= fact.keys() for fact in objects_at(document, "facts"))


def read_export(path: Path, document: object) -> Source:
    rows: list[Row] = [defaultdict(lambda: None, fact) for fact in objects_at(document, "facts")]
    facts = [_fact(path, row, objects_at(row, "receipts")) for row in rows if words(row["object"])]
    for fact in facts:  # "we don't use Rails" is exported as `uses_framework: Rails`
        is_denied = any(DENIAL.search(quote.text) for quote in fact.quotes)
        is_sure = fact.negated or DENIAL.search(fact.text) or (fact.quotes and not is_denied)
        if not is_sure and fact.status in IN_FORCE:
            fact.status = Status.PROPOSED
    note = (
        "This export has no polarity, links or conflicts, so a fact that may mean its opposite"
        " waits in the inbox. Its memory.sqlite3 has them."
    )
    return Source(SYSTEM, facts, notes=[note])


def _fact(path: Path, row: Row, receipts: list[Row]) -> ImportedMemory:
    predicate, negated = label(row["predicate"]), label(row["polarity"]) == "negative"
    status = STATUSES.get(label(row["status"]), Status.CURRENT)
    confidence = share(row["confidence"])
    inferred = bool(receipts) and all(r.get("strength") == "inferred" for r in receipts)
    if inferred and status is Status.CURRENT and confidence <= KEYWORD_MATCH:
        status = Status.PROPOSED
    return ImportedMemory(
        # The project's store and the global one number their facts alike.
        key=f"{row['scope']}:{row['id']}:{row['created_at']}",
        text=_sentence(words(row["subject"]), predicate, words(row["object"]), negated),
        file=path,
        at=moment(row["valid_from"]) or moment(row["created_at"]),
        confirmed_at=moment(row["reaffirmed_at"]),
        quotes=[
            Quote(words(r.get("quote")), r.get("at"), words(r.get("session")))
            for r in receipts
            if words(r.get("quote"))
        ],
        authority=Authority.INFERRED if inferred else Authority.AGENT,
        status=status,
        ended_at=moment(row["valid_to"]),
        scope=Scope.GLOBAL if label(row["scope"]) == "global" else Scope.PROJECT,
        project=_project(path, row),
        kind=Kind.STACK if predicate in STACK else SENTENCES.get(predicate),
        negated=negated,
        confidence=confidence,
    )


def _project(path: Path, row: Row) -> str:
    beside = path.parent.name == ".claude" and row["scope"] != "global"
    return words(row["project_path"]) or (str(path.parent.parent) if beside else "")


def _sentence(subject: str, predicate: str, value: str, negated: bool) -> str:
    about = "" if label(subject) in ("", "repo") else f"{subject}: "
    if predicate in STACK:
        deed = STACK[predicate].format(value)
        return f"{about}We don't {deed}" if negated else f"{about}We {deed}"
    if predicate not in SENTENCES:
        value = f"{predicate.replace('_', ' ').capitalize()}: {value}"
    if negated and not parse_fact(value).claim.negated:
        value = f"Not so: {value}"
    return about + value


def _observations(path: Path, tables: Tables) -> Iterator[ImportedMemory]:
    """Notes that it had yet to make facts of."""
    for row in tables.rows("observations"):
        if row["status"] in (None, "active") and not row["promoted_fact_id"] and words(row["body"]):
            at = moment(row["observed_at"]) or moment(row["created_at"])
            yield ImportedMemory(
                key=f"observation:{row['id']}:{row['created_at']}",
                text=words(row["body"]),
                file=path,
                at=at,
                quotes=[Quote(words(row["body"]), at, words(row["session_id"]))],
                status=Status.PROPOSED,
                scope=Scope.GLOBAL if row["scope"] == "global" else Scope.PROJECT,
                project=_project(path, row),
                confidence=0.5,
            )


def _logs(path: Path) -> Iterator[Log]:
    with tables_of(path) as tables:
        for session in tables.distinct("content_items", "session_id"):
            where = "session_id IS ? AND source != 'mcp_extraction'"
            if slices := [*tables.rows("content_items", where, session)]:
                yield Log("claude", _records(path, slices))


def _records(path: Path, slices: list[Row]) -> list[Record]:
    """A slice can begin or end inside a line."""
    first = slices[0]
    known = {"session": words(first["session_id"]), "folder": words(first["project_path"])}
    lines = "".join(str(row["raw_text"] or "") for row in slices).split("\n")
    state = {**known, "at": moment(first["occurred_at"]) or 0.0}
    return [*records_in(filter(None, map(decoded, lines)), state, path)]
