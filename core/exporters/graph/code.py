"""A project's code as nodes and links: its files, and the definitions that matter most."""

import sqlite3
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ...codemap.database import map_path, reading
from ...codemap.lookup import Definition, named
from ...codemap.names import TYPES, VALUES, Resolver
from ...codemap.queries import call_sites
from ...store.database import Store
from ...text.display import printable

MOST_DEFINITIONS = 4_000  # in the whole file, shared between its projects


@dataclass
class Code:
    nodes: list[dict[str, Any]] = field(default_factory=list)
    links: list[tuple[str, str, str]] = field(default_factory=list)
    definitions: int = 0
    left_out: int = 0


def read_code(store: Store, project_ids: list[int]) -> Code:
    """Reads each project's map as it stands, so it needs neither the extra nor the checkout."""
    code = Code()
    paths = {id_: path for id_ in project_ids if (path := map_path(store, id_)).exists()}
    for project_id, path in paths.items():
        mentions = store.tuples(
            """SELECT fact_id, l.kind, name, path FROM link_view l JOIN facts f ON f.id = fact_id
            WHERE f.project_id = ? AND l.kind IN ('file', 'symbol')""",
            (project_id,),
        )
        with reading(path) as db:
            if db is not None:
                _add(code, db, f"p{project_id}", mentions, MOST_DEFINITIONS // len(paths))
    return code


def _add(code: Code, db: sqlite3.Connection, owner: str, mentions: list[Any], most: int) -> None:
    resolver = Resolver(db)
    files = {path: file_id for file_id, path in resolver.modules.paths.items()}

    def file_node(file_id: int) -> str:
        return f"{owner}f{file_id}"

    def node(found: Definition) -> str:
        return f"{file_node(found.file_id)}d{found.number}"

    calls = dict.fromkeys(
        (site.caller, site.targets[0])
        for site in call_sites(db, resolver)
        if site.caller and len(site.targets) == 1 and site.caller != site.targets[0]
    )
    uses = Counter(target for _, target in calls)
    cited = [
        (fact_id, found)
        for fact_id, kind, name, path in mentions
        for found in (named(db, name) if kind == "symbol" else ())
        if found.path == path
    ]
    every = [d for file_id in files.values() for d in resolver.file(file_id).definitions]
    ranked = sorted(
        (d for d in every if d.kind != "impl" and d.kind not in VALUES),
        key=lambda d: (-uses[d], d.kind not in TYPES, d.path, d.line),
    )
    wanted = [*dict.fromkeys([*(found for _, found in cited), *ranked])]
    kept = wanted[:most]
    cited_files = [(m[0], files[m[3]]) for m in mentions if m[1] == "file" and m[3] in files]
    file_ids = dict.fromkeys([*(file_id for _, file_id in cited_files), *(d.file_id for d in kept)])

    code.definitions += len(kept)
    code.left_out += len(wanted) - len(kept)
    code.nodes += (
        {
            "id": node(d),
            "type": "symbol",
            "text": printable(d.full_name),
            "owner": owner,
            "kind": d.kind,
            "path": printable(f"{d.path}:{d.line}"),
            "signature": d.signature,
            "doc": d.doc,
        }
        for d in kept
    )
    for file_id in file_ids:
        path = printable(resolver.modules.paths[file_id])
        code.nodes.append({"id": file_node(file_id), "type": "file", "text": path, "owner": owner})
        code.links.append((file_node(file_id), owner, "in"))
        imported = sorted(resolver.imported_files(file_id))
        code.links += ((file_node(file_id), file_node(other), "imports") for other in imported)
    code.links += ((node(d), file_node(d.file_id), "defined") for d in kept)
    code.links += ((f"m{fact_id}", node(found), "names") for fact_id, found in cited)
    code.links += ((f"m{fact_id}", file_node(file_id), "names") for fact_id, file_id in cited_files)
    code.links += (
        (node(d), node(base), "extends") for d in kept for base in resolver.supertypes(d)
    )
    code.links += ((node(caller), node(target), "calls") for caller, target in calls)
