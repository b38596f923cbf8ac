"""Reads epistemic-graph-memory's SQLite store."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...model import Authority, EventKind, Kind, Status
from ...text.display import plural
from ...transcripts.base import Origin, Record, Said
from ...transcripts.fields import Json, decoded, digest, objects_at
from ..records import ImportedMemory, Log, Quote, Source
from .values import Row, Tables, moment, share, tables_of, words

SYSTEM = "epistemic-graph-memory"
TABLES = {"Nodes", "Edges"}
CODE = ("Component", "File", "MOC_Hub", "External_Dependency", "Project")
FRAGMENT = "Automated distillation:"
NO_REASON = re.compile(r"Distilled from session|Node created or updated|Stated by the user")
ROLES = {"user": EventKind.PROMPT, "assistant": EventKind.REPLY}
HOSTS = ("claude", "codex", "gemini", "copilot", "opencode", "cursor")


def read(path: Path, tables: Tables) -> Source:
    found, code = Source(SYSTEM), 0
    folder = str(path.parent.parent) if path.parent.name == ".agents" else ""
    nodes: dict[str, ImportedMemory] = {}
    for row in tables.rows("Nodes"):
        properties = decoded(row["properties"])
        folder = folder or words(properties.get("project_root"))
        if properties.get("entity_type") in CODE:
            code += 1
            continue
        node = _node(path, row, properties)
        if node.text:
            nodes[node.key] = node
            found.memories.append(node)
        if not row["is_deleted"]:
            if isinstance(noted := properties.get("observations"), list):
                found.memories += [_beside(node, text) for text in map(words, noted) if text]
            _add_conflicts(found, node, properties)
    for edge in tables.rows("Edges"):
        source, target = nodes.get(edge["source_id"]), nodes.get(edge["target_id"])
        relation = words(edge["relation_type"]).upper()
        if source and target and relation in ("SUPERSEDES", "REPLACES"):
            target.status, target.replaced_by = Status.SUPERSEDED, source.key
        elif source and target and relation in ("CONTRADICTS", "CONFLICTS_WITH"):
            found.clashes.append((target.key, source.key, ""))
    for memory in found.memories:
        memory.project = folder
    tables.check("Session_Logs")
    found.logs = _logs(path, folder)
    if code:
        found.notes.append(f"Left out {plural(code, 'node')} of code structure.")
    return found


def _node(path: Path, row: Row, properties: Json) -> ImportedMemory:
    key = words(row["id"])
    said = words(properties.get("description")) or words(properties.get("summary"))
    is_a_fragment = said.startswith(FRAGMENT)
    status = Status.PROPOSED if is_a_fragment or row["label"] == "Episode_Node" else Status.CURRENT
    if row["is_deleted"] or row["status"] in ("merged", "superseded", "deprecated"):
        status = Status.SUPERSEDED
    reason = words(properties.get("rationale")) or words(properties.get("design_intent"))
    return ImportedMemory(
        key=key,
        text=said.removeprefix(FRAGMENT).strip(),
        file=path,
        at=moment(row["created_at"]),
        confirmed_at=moment(row["last_verified_at"]),
        quotes=[Quote(said, session=words(properties.get("session_id")))],
        authority=Authority.INFERRED if is_a_fragment else Authority.AGENT,
        status=status,
        ended_at=moment(row["updated_at"]),
        replaced_by=words(properties.get("merged_into")),
        merged=bool(properties.get("merged_into")),
        kind=Kind.DECISION if key.startswith("Decision_") else None,
        confidence=0.4 if is_a_fragment else share(row["trust_score"]),
        rationale="" if NO_REASON.match(reason) else reason,
    )


def _beside(node: ImportedMemory, text: str) -> ImportedMemory:
    return replace(node, key=f"{node.key}:{text}", text=text, quotes=[], kind=None, rationale="")


def _add_conflicts(found: Source, node: ImportedMemory, properties: Json) -> None:
    """The node holds the newer side, and nothing says that anyone settled it."""
    began = node.at
    for conflict in objects_at(properties, "conflicts"):
        old, at = words(conflict.get("old")), moment(conflict.get("timestamp"))
        if conflict.get("key") in ("description", "summary") and old and old != node.text:
            found.memories.append(older := replace(_beside(node, old), at=began, confirmed_at=None))
            found.clashes.append((older.key, node.key, node.key.replace("_", " ")))
            node.at = began = at or began


def _logs(path: Path, folder: str) -> Iterator[Log]:
    with tables_of(path) as tables:
        for session in filter(None, tables.distinct("Session_Logs", "session_id")):
            rows = [*tables.rows("Session_Logs", "session_id = ?", session)]
            opened_at = moment(rows[0]["timestamp"]) or path.stat().st_mtime
            origin = Origin(words(session), folder=folder, opened_at=opened_at)
            records: dict[str, Record] = {}
            for row in rows:  # each stop logs the whole conversation again
                said = Said(ROLES.get(row["role"], EventKind.OUTPUT), words(row["content"]))
                key = f"{session}:{digest(said.kind + said.text)}"
                at = moment(row["timestamp"]) or opened_at
                records.setdefault(key, Record(origin, key, None, at, [said]))
            agent = words(rows[0]["agent_name"]).lower()
            host = next((host for host in HOSTS if host in agent), "claude")
            yield Log(host, [*records.values()])
