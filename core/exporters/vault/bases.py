"""Bases views: tables that Obsidian fills from the pages' properties."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ...text.markdown import KEY_PROPERTY
from .names import page_key
from .page import Draft, Links, Name, Page


@dataclass(frozen=True)
class Table:
    about: str
    condition: str
    columns: str
    group_by: str


VIEWS = {
    "Timeline": Table(
        "sessions, decisions and facts, the newest first",
        'note.type == "session" || note.type == "decision" || note.type == "fact"',
        "date type project status outcome",
        "project",
    ),
    "Decisions": Table(
        "what was chosen, why, and instead of what",
        'note.type == "decision"',
        "date project reason instead_of status superseded_by",
        "project",
    ),
    "Contradictions": Table(
        "facts that can't both hold",
        'note.type == "contradiction"',
        "date project older newer suggested",
        "project",
    ),
    "Unconfirmed": Table(
        "facts that are in the inbox, old, or not said by you",
        'file.hasProperty("unconfirmed")',
        "unconfirmed project kind date confirmed id",
        "unconfirmed",
    ),
}


def view_key(name: str) -> str:
    return page_key("view", name)


def view_drafts() -> Iterator[Draft]:
    for name in VIEWS:
        yield Name(view_key(name), "Views", name, "memtui", ".base"), partial(_base, name)


def _base(name: str, links: Links) -> Page:
    table, columns = VIEWS[name], VIEWS[name].columns.split()
    ours = [f'file.hasProperty("{KEY_PROPERTY}")']
    if links.prefix:  # the same vault may hold another export
        ours.append(f"file.inFolder({json.dumps(links.prefix, ensure_ascii=False)})")
    view = {
        "type": "table",
        "name": name,
        "order": ["file.name", *(f"note.{column}" for column in columns)],
        "sort": [{"property": "note.date", "direction": "DESC"}],
    }
    grouping = {"property": f"note.{table.group_by}", "direction": "ASC"}
    headings = {column: column.replace("_", " ").capitalize() for column in columns}
    return Page(
        {
            "filters": {"and": [*ours, table.condition]},
            "properties": {f"note.{c}": {"displayName": text} for c, text in headings.items()},
            "views": [view, {**view, "name": "Grouped", "groupBy": grouping}],
        }
    )
