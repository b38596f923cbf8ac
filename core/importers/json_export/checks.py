"""Reads an export through before anything is written, so that a damaged one changes nothing."""

from collections import defaultdict
from contextlib import closing
from pathlib import Path

from ...exporters.json_format import LINKS, Field, Item, fields_of, listed_tables
from ...exporters.json_stream import ExportFile
from ...model import Scope
from ...store.columns import FACT, FACT_LIST
from ...store.tables import table_named

UNREDACTED = Field("text", str.strip)  # redacting the raw logs is most of the cost of reading them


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
            fields, instead = (
                fields_of(table),
                {"text": UNREDACTED} if table.name == "events" else {},
            )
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


def _check_fact(export: ExportFile, fact: Item) -> None:
    if not fact["receipts"]:
        raise export.damaged(f"the fact {fact['uid']} has no receipt")
    if not fact["project"] and fact["scope"] != Scope.GLOBAL:
        raise export.damaged(f"the fact {fact['uid']} has no project")
