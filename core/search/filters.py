"""Turns `agent:`, `project:`, `kind:`, `file:`, `since:` and `until:` into conditions."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from .. import clock
from ..agents import AGENTS, agent_label
from ..errors import MemtuiError
from ..model import EventKind, Kind
from ..store.database import Store
from ..store.index_labels import AGENT, KIND, PROJECT, TIME, any_label, fortnight, label
from ..store.projects import list_projects
from ..store.view import View
from ..text.dates import FOREVER, Period, find_period
from .files import facts_about, sessions_editing
from .query import Filter, phrase_of

KINDS = (*map(str, Kind), "fact", *map(str, EventKind), "event")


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
