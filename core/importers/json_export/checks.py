"""Reads an export through before anything is written, so that a damaged one changes nothing."""

from collections import defaultdict
from contextlib import closing
from pathlib import Path

from ...exporters.json_format import LISTS, Field, Item
from ...exporters.json_stream import Export
from ...model import Scope

# The fields that name an item of a list, and what such an item is called.
LINKS = {"project": "project", "parent": "session", "session": "session", "fact": "fact"}
AGENTS_OWN_IDS = ("tellings", "pauses")  # their `session` is no link
UNREDACTED = Field("text", str.strip)  # redacting the raw logs is most of the cost of reading them


def check_export(path: Path) -> None:
    """Raises UnreadableError, with the cause."""
    with closing(Export(path)) as export:
        export.check_version()
        held: dict[str, set[str]] = defaultdict(set)
        successors = []

        def require(noun: str, uid: str | None) -> None:
            if uid is not None and uid not in held[f"{noun}s"]:
                raise export.damaged(f"it refers to a {noun} {uid}, which it doesn't hold")

        for name, fields in LISTS.items():
            fields = {**fields, "text": UNREDACTED} if name == "events" else fields
            for item in export.items(name, fields):
                for part in (item, *item.get("receipts", ())):
                    for field, noun in LINKS.items():
                        if not (field == "session" and name in AGENTS_OWN_IDS):
                            require(noun, part.get(field))
                for uid in item.get("facts", ()):
                    require("fact", uid)
                if name == "facts":
                    _check_fact(export, item)
                    successors.append(item["superseded_by"])
                if name in ("projects", "sessions", "facts"):
                    held[name].add(item["uid"])
        for uid in successors:
            require("fact", uid)
        export.finish()


def _check_fact(export: Export, fact: Item) -> None:
    if not fact["receipts"]:
        raise export.damaged(f"the fact {fact['uid']} has no receipt")
    if not fact["project"] and fact["scope"] != Scope.GLOBAL:
        raise export.damaged(f"the fact {fact['uid']} has no project")
