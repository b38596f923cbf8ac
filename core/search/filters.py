"""The filters, such as `agent:` and `since:`: their conditions, and their completions."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from .. import clock
from ..agents import AGENTS, agent_label
from ..errors import MemtuiError
from ..model import EventKind, Kind
from ..store.database import Store
from ..store.indexes import AGENT, KIND, PROJECT, TIME, any_label, fortnight, label
from ..store.projects import list_projects
from ..store.view import View
from ..text.dates import FOREVER, Period, find_period
from ..text.terms import any_of
from .files import facts_about, sessions_editing
from .query import FILTERS, Filter, phrase_of

KINDS = (*map(str, Kind), "fact", *map(str, EventKind), "event")
DATES = ("today", "yesterday", "7d", "30d", "this-week", "last-week", "last-month")
EDITS_READ = 200
MOST_SUGGESTIONS = 20
LAST_PIECE = re.compile(r'(?:^|(?<=\s))-?(?:([a-z]+):(?:[^\s",]*,)*)?([^\s":,]*)\Z', re.I | re.A)


@dataclass
class Bounds:
    """Where a search looks. The labels only speed up what the conditions decide."""

    projects: list[int] | None  # None: all
    of_sessions: list[str] = field(default_factory=list)  # conditions on `sessions s`
    events: list[str] = field(default_factory=list)  # conditions on `events e`
    facts: list[str] = field(default_factory=list)  # conditions on `facts f`
    labels: list[str] = field(default_factory=list)  # match expressions
    unwanted: list[str] = field(default_factory=list)  # terms that no event may be filed under
    sessions: list[int] | None = None  # the only ones, where `file:` has chosen some
    kinds: set[str] = field(default_factory=lambda: {*KINDS})
    start: float = 0
    end: float = FOREVER
    files: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    not_understood: list[Filter] = field(default_factory=list)
    filtered: bool = False

    @property
    def has_events(self) -> bool:
        empty = self.sessions == [] or self.start >= self.end
        return not empty and not self.kinds.isdisjoint(EventKind)


def bounds_of(store: Store, view: View, filters: list[Filter], roaming: bool, edits: int) -> Bounds:
    """Returns where to look, given the view and the filters.

    `roaming` lets `project:` leave the view. `file:` reads at most so many `edits`.
    """
    bounds = Bounds(None if view.project_id is None else [view.project_id])
    chosen: dict[tuple[str, bool], list[str]] = {}
    for one in filters:
        if values := _values(store, one):
            chosen.setdefault((one.name, one.negated), []).extend(values)
        else:
            bounds.not_understood.append(one)
    bounds.filtered = bool(chosen)
    _by_project(bounds, chosen, roaming)
    for (name, negated), values in chosen.items():
        if name == "agent":
            _by_agent(bounds, values, negated)
        elif name == "kind":
            bounds.kinds = bounds.kinds - {*values} if negated else bounds.kinds & {*values}
        elif name == "file":
            _by_file(store, bounds, values, negated, edits)
        elif name != "project":
            _by_time(bounds, name, values, negated)
    if len(bounds.kinds) < len(KINDS):
        bounds.events.append(f"e.kind IN ({_listed(sorted(bounds.kinds))})")
        bounds.facts.append(f"f.kind IN ({_listed(sorted(bounds.kinds))})")
        bounds.labels += any_label(KIND, [kind for kind in EventKind if kind in bounds.kinds])
    return bounds


def suggestions(store: Store, view: View, query: str) -> tuple[str, list[str]]:
    """Returns the part of the query that stays, and what could follow in place of the rest."""
    if not (piece := LAST_PIECE.search(query)):
        return query, []
    name, start = (piece[1] or "").lower(), piece[2].casefold()
    if name:
        values = _known_values(store, view, name, start)
    else:
        values = [f"{one}:" for one in FILTERS] if len(start) > 1 else []
    fitting = [value for value in values if value.casefold().startswith(start)]
    if name == "file":
        fitting += [value for value in values if start in value.casefold()]
    quoted = (f'"{value}"' if " " in value else value for value in dict.fromkeys(fitting))
    others = [value for value in quoted if value != piece[2]]
    return query[: piece.start(2)], others[:MOST_SUGGESTIONS]


def time_labels(start: float, end: float) -> list[str]:
    """Returns the match expression for the events that may lie between two times."""
    # A clock may run ahead, but hardly by a fortnight.
    last = min(fortnight(end), fortnight(max(clock.now(), start)) + 1)
    return any_label(TIME, range(fortnight(start), last + 1))


def _values(store: Store, one: Filter) -> list[str]:
    """Returns what a filter names, or nothing if it isn't understood. A name's start is enough."""
    if one.name in ("since", "until"):
        return [one.value] if _period(one.value) else []
    wanted = [value for value in one.value.replace("\\", "/").split(",") if value]
    if one.name == "file":
        return [path.removeprefix("./") for path in wanted if phrase_of(path)]
    if one.name == "agent":
        names = {host: (host, agent_label(host).replace(" ", "-")) for host in _agents(store)}
    elif one.name == "kind":
        names = {kind: (kind, f"{kind}s") for kind in KINDS}
    else:
        names = {str(p.id): (p.name, p.path.replace("\\", "/")) for p in list_projects(store)}
    found = [key for value in wanted for key in _named(value.casefold(), names)]
    groups: dict[str, list[str]] = {"fact": [*Kind], "event": [*EventKind]}
    return [value for key in found for value in groups.get(key, [key])]


def _agents(store: Store) -> list[str]:
    """Returns the known agents, and any other name under which sessions were handed in."""
    query = "SELECT DISTINCT host FROM sessions UNION SELECT agent FROM receipts WHERE agent != ''"
    known = [name for name, agent in AGENTS.items() if agent.reader]
    return [*dict.fromkeys([*known, *store.column(query)])]


def _named(value: str, names: dict[str, tuple[str, str]]) -> list[str]:
    folded = {key: [name.casefold() for name in both] for key, both in names.items()}
    return [key for key, both in folded.items() if value in both] or [
        key
        for key, both in folded.items()
        if any(name.startswith(value) or name.endswith(f"/{value}") for name in both)
    ]


def _period(value: str) -> Period | None:
    for text in (value, re.sub("[-_]", " ", value)):
        period = find_period(f"in {text}", clock.today(), clock.today)
        if period and period.said == f"in {text}":
            return period
    with suppress(MemtuiError, ValueError, OverflowError, OSError):
        at = clock.parse_date(value)
        day = clock.local(at)
        end = at if "T" in value else at + clock.DAY
        return Period(at, end, value, f"{day.day} {day:%b %Y}")
    return None


def _by_project(bounds: Bounds, chosen: dict[tuple[str, bool], list[str]], roaming: bool) -> None:
    if named := [*map(int, chosen.get(("project", False), []))]:
        seen = named if roaming or bounds.projects is None else bounds.projects
        bounds.projects = [project for project in named if project in seen]
    if bounds.projects is not None:
        ids = ",".join(map(str, bounds.projects))
        bounds.of_sessions.append(f"s.project_id IN ({ids})")
        bounds.facts.append(f"(f.project_id IN ({ids}) OR f.scope = 'global')")
        bounds.labels += any_label(PROJECT, bounds.projects or [0])
    if others := chosen.get(("project", True)):
        bounds.of_sessions.append(f"s.project_id NOT IN ({','.join(others)})")
        bounds.facts.append(f"(f.project_id NOT IN ({','.join(others)}) OR f.scope = 'global')")
        bounds.unwanted += [label(PROJECT, project) for project in others]


def _by_agent(bounds: Bounds, hosts: list[str], negated: bool) -> None:
    sign = "NOT " if negated else ""
    bounds.of_sessions.append(f"{sign}s.host IN ({_listed(hosts)})")
    bounds.facts.append(sign + _said(f"agent IN ({_listed(hosts)})"))
    if negated:
        bounds.unwanted += [label(AGENT, host) for host in hosts]
    else:
        bounds.labels += any_label(AGENT, hosts)


def _by_time(bounds: Bounds, name: str, values: list[str], negated: bool) -> None:
    for period in filter(None, map(_period, values)):
        edge = period.start if name == "since" else period.end
        if (name == "since") != negated:
            bounds.start = max(bounds.start, edge)
        else:
            bounds.end = min(bounds.end, edge)
        day = clock.local(edge - 1 if name == "until" else edge)
        bounds.notes.append(f"{'not ' if negated else ''}{name} {day.day} {day:%b %Y}")
    within = f"at >= {bounds.start!r} AND at < {bounds.end!r}"
    bounds.events.append(within)
    bounds.facts.append(_said(within))
    bounds.labels += time_labels(bounds.start, bounds.end)


def _by_file(store: Store, bounds: Bounds, paths: list[str], negated: bool, edits: int) -> None:
    """Keeps the sessions that edited a file, and the facts said there, naming it or covering it."""
    sessions = sessions_editing(store, paths, bounds.projects or [], edits)
    ids = ",".join(map(str, sessions))
    about = ",".join(map(str, facts_about(store, paths)))
    names = " OR ".join(f"instr(f.text, {_listed([path])})" for path in paths)
    sign = "NOT " if negated else ""
    bounds.events.append(f"{sign}e.session_id IN ({ids})")
    said_there = f"f.id IN (SELECT fact_id FROM receipts WHERE session_id IN ({ids}))"
    bounds.facts.append(f"{sign}(f.id IN ({about}) OR {names} OR {said_there})")
    if not negated:
        bounds.sessions, bounds.files = sessions, paths


def _said(condition: str) -> str:
    return f"EXISTS (SELECT 1 FROM receipts WHERE fact_id = f.id AND {condition})"


def _listed(values: list[str]) -> str:
    return ",".join("'" + value.replace("'", "''") + "'" for value in values)


def _known_values(store: Store, view: View, name: str, start: str) -> list[str]:
    if name == "agent":
        query = f"SELECT host FROM sessions s WHERE {view.sessions('s')} GROUP BY 1"
        return store.column(f"{query} ORDER BY count(*) DESC, 1")
    if name == "project":
        return [project.name for project in list_projects(store)]
    if name == "file":
        return _edited_files(store, view, start)
    return [*{"kind": KINDS, "since": DATES, "until": DATES}.get(name, ())]


def _edited_files(store: Store, view: View, start: str) -> list[str]:
    """Returns the latest edited files, as paths from their project's folder."""
    labels = any_label(KIND, ["edit"])
    labels += any_label(PROJECT, [] if view.project_id is None else [view.project_id])
    phrase = phrase_of(start)
    finished = phrase.rpartition(" ")[0] if start[-1:].isalnum() else phrase
    narrowing = [finished] if finished else []
    if not finished and len(phrase) > 1:  # the stemmer would spoil a longer start
        narrowing = [f"{phrase[:2]}*"]
    rows = store.db.execute(
        """SELECT e.text, p.path FROM event_index CROSS JOIN events e ON e.id = event_index.rowid
        CROSS JOIN sessions s ON s.id = e.session_id CROSS JOIN projects p ON p.id = s.project_id
        WHERE event_index MATCH ? ORDER BY event_index.rowid DESC LIMIT ?""",
        (" AND ".join((*labels, *(any_of([one], fts5=True) for one in narrowing))), EDITS_READ),
    )
    return [text.removeprefix(folder).replace("\\", "/").lstrip("/") for text, folder in rows]
