"""Reads the facts of someone else's memtui export. The rest is their history, not yours."""

import json
from contextlib import closing
from pathlib import Path

from ...exporters.json_format import Item
from ...exporters.json_stream import ExportFile
from ...model import Kind, Scope, Status
from ..records import ImportedMemory, Owner, Quote, Source

SYSTEM = "someone else's export"
NOTE = (
    "Taken as someone else's export: only its facts come in, ranked below yours, and none is"
    " global or pinned."
)


def read(path: Path) -> Source:
    found = Source(SYSTEM, owner=Owner.STRANGER, is_export=True, notes=[NOTE])
    with closing(ExportFile(path)) as export:
        folders = {}
        for project in export.items("projects"):
            folders[project["uid"]] = project["path"]
            remotes = (mark for mark in project["marks"] if mark.startswith("remote:"))
            found.remotes[project["path"]] = [mark.removeprefix("remote:") for mark in remotes]
        for fact in (fact for fact in export.items("facts") if not fact["listed"]):
            folder = "" if fact["scope"] == Scope.GLOBAL else folders[fact["project"]]
            found.memories.append(_memory(path, fact, folder))
        found.clashes = [
            (conflict["facts"][0], conflict["facts"][1], conflict["reason"])
            for conflict in export.items("conflicts")
            if conflict["state"] == "open" and len(conflict["facts"]) == 2
        ]
    return found


def _memory(path: Path, fact: Item, project: str) -> ImportedMemory:
    return ImportedMemory(
        key=fact["uid"],
        text=fact["text"],
        file=path,
        at=min(receipt["at"] for receipt in fact["receipts"]),
        quotes=[Quote(one["quote"], one["at"]) for one in fact["receipts"] if one["quote"]],
        status=Status(fact["status"]),
        ended_at=fact["valid_to"],
        replaced_by=fact["superseded_by"] or "",
        merged=bool(fact["superseded_by"] and not fact["valid_to"]),
        scope=Scope(fact["scope"]),
        project=project,
        kind=Kind(fact["kind"]),
        negated=fact["negated"],
        confidence=fact["confidence"],
        rationale=fact["rationale"],
        alternatives=tuple(json.loads(fact["alternatives"])),
        keywords=tuple(json.loads(fact["keywords"])),
        paths=tuple(json.loads(fact["paths"])),
    )
