"""Reads memory and code as nodes and links, and writes the page that draws and searches them."""

import base64
import hashlib
import html
import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from ... import clock
from ...agents import agent_label
from ...codemap.database import map_path, reading
from ...codemap.lookup import Definition, named
from ...codemap.names import TYPES, VALUES, Resolver
from ...codemap.queries import call_sites
from ...errors import MemtuiError, RefusedError
from ...files import write_atomically
from ...model import Fact, Kind, Receipt, Scope, Session
from ...store.database import Store
from ...store.facts import facts_by_id, list_receipts
from ...store.projects import get_project, list_projects
from ...store.sessions import session_times, sessions_by_id
from ...store.view import View
from ...text.display import one_line, printable

MOST_DEFINITIONS = 4_000  # in the whole file, shared between its projects
MOST_FACTS = 10_000
MOST_SESSIONS = 5_000
MOST_RECEIPTS = 8  # of each fact
LONGEST_TEXT = 600
MOST_DRAWN = 500
GLOBAL = "global"

Json = dict[str, Any]
Speaker = Callable[[Receipt], str]  # words for who gave a receipt
HERE = Path(__file__).parent
SCRIPTS = (
    *("vendor/force-graph.min.js", "vendor/3d-force-graph.min.js"),
    *("page/memory.js", "page/labels.js", "page/views.js", "page/panel.js", "page/main.js"),
)


@dataclass(kw_only=True)
class Graph:
    title: str
    nodes: list[Json]  # owners, then facts, sessions and code in the order in which they are drawn
    links: list[tuple[str, str, str]]  # from, to, and what they are to each other
    facts: int
    sessions: int
    facts_left_out: int
    sessions_left_out: int
    definitions: int = 0
    definitions_left_out: int = 0
    made_at: float
    most_drawn: int = MOST_DRAWN


def read_graph(store: Store, view: View, speaker: Speaker) -> Graph:
    """Reads the facts, sessions and code in view, up to the limits above."""
    with store.reading():
        fact_ids, session_ids = _ranked_fact_ids(store, view), session_times(store, view)
        facts = facts_by_id(store, fact_ids[:MOST_FACTS])
        parents = dict(store.tuples("SELECT id, parent_id FROM sessions WHERE parent_id"))
        nodes = [_fact_node(f, list_receipts(store, f.id), parents, speaker) for f in facts]
        # The sessions that facts came from are kept before newer ones that left none.
        cited = {receipt["session"] for node in nodes for receipt in node["receipts"]}
        kept = sorted((id_ for id_, _ in session_ids), key=lambda id_: f"s{id_}" not in cited)
        sessions = sessions_by_id(store, kept[:MOST_SESSIONS])
        sessions.sort(key=lambda session: -session.started_at)
        nodes += [_session_node(store, session) for session in sessions]
        names = {f"p{p.id}": (p.name, p.path) for p in list_projects(store)}
        projects = store.column("SELECT id FROM projects ORDER BY id")
        for id_ in projects:  # one with a map may hold nothing else
            project = get_project(store, id_)
            names.setdefault(f"p{id_}", (project.name, project.path))
        graph = Graph(
            title=_short(names.get(f"p{view.project_id}", ("All projects",))[0]),
            nodes=nodes,
            links=[*_links(store, facts, nodes)],
            facts=len(facts),
            sessions=len(sessions),
            facts_left_out=len(fact_ids) - len(facts),
            sessions_left_out=len(session_ids) - len(sessions),
            made_at=clock.now(),
        )
        _add_code(graph, store, [id_ for id_ in projects if view.project_id in (None, id_)])
    names[GLOBAL] = ("Global", "Facts that hold in every project")
    used = {node["owner"] for node in graph.nodes}
    graph.nodes[:0] = [
        {"id": id_, "type": "project", "text": _short(name), "path": _short(path), "owner": id_}
        for id_, (name, path) in names.items()
        if id_ in used
    ]
    ids = {node["id"] for node in graph.nodes}
    graph.links = [link for link in dict.fromkeys(graph.links) if {*link[:2]} <= ids]
    return graph


def write_graph(graph: Graph, path: Path) -> None:
    """Writes the page, whole or not at all. Only its owner can read a new file."""
    try:
        if path.exists() and not path.is_file():
            raise RefusedError(f"{path} is not a file. Name one, such as {path / 'memory.html'}.")
        if path.exists() and path.stat().st_size and not _is_a_graph(path):
            raise RefusedError(f"{path} exists and is no memtui graph. Name another file.")
        write_atomically(path, page_of(graph).encode())
    except OSError as error:
        raise MemtuiError(f"Couldn't write {path}: {error.strerror}.") from None


def page_of(graph: Graph) -> str:
    """The HTML. Stored text is only in its JSON, and its policy runs no script but ours."""
    scripts = [_own(name) for name in SCRIPTS]
    data = json.dumps(vars(graph), ensure_ascii=False, separators=(",", ":"))
    return Template(_own("page/page.html")).substitute(
        allowed_scripts=" ".join(f"'sha256-{_hash(script)}'" for script in scripts),
        style=_own("page/style.css"),
        licences=html.escape(_own("vendor/LICENSES.txt")),
        data=data.replace("<", "\\u003c"),  # nothing in it can end its element
        scripts="\n".join(f"<script>{script}</script>" for script in scripts),
    )


def _ranked_fact_ids(store: Store, view: View) -> list[int]:
    """What was overturned is part of the story. What was rejected, merged or never held is not."""
    return store.column(
        f"""SELECT id FROM facts f WHERE {view.facts("f")} AND NOT listed
            AND (status IN ('current', 'proposed') OR status = 'superseded' AND valid_to)
            AND EXISTS (SELECT 1 FROM receipts WHERE fact_id = f.id)
        ORDER BY status = 'current' DESC, pinned DESC,
            (SELECT max(at) FROM receipts WHERE fact_id = f.id) DESC, id DESC"""
    )


def _fact_node(
    fact: Fact, receipts: list[Receipt], parents: dict[int, int], speaker: Speaker
) -> Json:
    def shown(receipt: Receipt) -> Json:
        session_id = parents.get(receipt.session_id or 0, receipt.session_id)
        return {
            "quote": _short(receipt.quote),
            "who": _short(speaker(receipt)),
            "at": int(receipt.at),
            "session": f"s{session_id}" if session_id else "",
            "file": _short(receipt.place),
        }

    return {
        "id": f"m{fact.id}",
        "type": "decision" if fact.kind is Kind.DECISION else "fact",
        "text": _short(fact.text),
        "owner": GLOBAL if fact.scope is Scope.GLOBAL else f"p{fact.project_id}",
        "kind": fact.kind,
        "status": fact.status,
        "pinned": fact.pinned,
        "trust": round(fact.trust, 2),
        "why": _short(fact.rationale),
        "alternatives": _short(", ".join(fact.alternatives)),
        "outcome": _short(fact.outcome),
        "said": len(receipts),
        "receipts": [shown(receipt) for receipt in receipts[:MOST_RECEIPTS]],
    }


def _session_node(store: Store, session: Session) -> Json:
    query = "SELECT goal, outcome FROM summaries WHERE session_id = ?"
    goal, outcome = store.db.execute(query, (session.id,)).fetchone() or ("", "")
    return {
        "id": f"s{session.id}",
        "type": "session",
        "text": _short(session.title),
        "owner": f"p{session.project_id}",
        "agent": _short(agent_label(session.host)),
        "name": _short(session.native_id),
        "branch": _short(session.branch),
        "at": int(session.started_at),
        "goal": _short(goal),
        "outcome": _short(outcome),
    }


def _links(store: Store, facts: list[Fact], nodes: list[Json]) -> Iterator[tuple[str, str, str]]:
    for node in nodes:
        yield node["id"], node["owner"], "in"
        yield from ((node["id"], r["session"], "said") for r in node.get("receipts", ()))
    yield from ((f"m{f.superseded_by}", f"m{f.id}", "replaces") for f in facts if f.superseded_by)
    for a, b in store.tuples("SELECT fact_a, fact_b FROM open_conflicts"):
        yield f"m{a}", f"m{b}", "conflicts"
    scopes = {fact.id: fact.scope for fact in facts if fact.in_force}
    for pair in store.tuples("SELECT fact_a, fact_b FROM conflicts WHERE state = 'override'"):
        if {*pair} <= scopes.keys():
            own, general = sorted(pair, key=lambda id_: scopes[id_] is Scope.GLOBAL)
            yield f"m{own}", f"m{general}", "overrides"


def _add_code(graph: Graph, store: Store, project_ids: list[int]) -> None:
    """Reads each project's map as it stands, so it needs neither the extra nor the checkout."""
    query = """SELECT fact_id, l.kind, name, path FROM link_view l JOIN facts f ON f.id = fact_id
        WHERE f.project_id = ? AND l.kind IN ('file', 'symbol')"""
    paths = {id_: path for id_ in project_ids if (path := map_path(store, id_)).exists()}
    for project_id, path in paths.items():
        mentions = store.tuples(query, (project_id,))
        with reading(path) as db:
            if db is not None:
                _add_map(graph, db, f"p{project_id}", mentions, MOST_DEFINITIONS // len(paths))


def _add_map(
    graph: Graph, db: sqlite3.Connection, owner: str, mentions: list[Any], most: int
) -> None:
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

    graph.definitions += len(kept)
    graph.definitions_left_out += len(wanted) - len(kept)
    graph.nodes += (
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
        graph.nodes.append({"id": file_node(file_id), "type": "file", "text": path, "owner": owner})
        graph.links.append((file_node(file_id), owner, "in"))
        imported = sorted(resolver.imported_files(file_id))
        graph.links += ((file_node(file_id), file_node(other), "imports") for other in imported)
    graph.links += ((node(d), file_node(d.file_id), "defined") for d in kept)
    graph.links += ((f"m{fact_id}", node(found), "names") for fact_id, found in cited)
    graph.links += (
        (f"m{fact_id}", file_node(file_id), "names") for fact_id, file_id in cited_files
    )
    graph.links += ((node(d), node(b), "extends") for d in kept for b in resolver.supertypes(d))
    graph.links += ((node(caller), node(target), "calls") for caller, target in calls)


def _short(text: str) -> str:
    return printable(one_line(text, LONGEST_TEXT))


def _is_a_graph(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(4096)
    return b"<title>memtui</title>" in head and b"default-src 'none'" in head


def _own(name: str) -> str:
    return (HERE / name).read_text("utf-8")


def _hash(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
