"""Turns `agent:`, `project:`, `kind:`, `file:`, `since:` and `until:` into conditions."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from .. import clock
from ..errors import MemtuiError
from ..model import EventKind, Kind
from ..store.database import Store
from ..store.index_labels import AGENT, KIND, PROJECT, TIME, any_label, fortnight, label
from ..store.projects import list_projects
from ..store.view import View
from ..text.dates import FOREVER, Period, find_period
from ..transcripts.labels import agent_label
from ..transcripts.readers import READERS
from .files import facts_about, sessions_editing
from .query import Filter, phrase_of

KINDS = (*map(str, Kind), "fact", *map(str, EventKind), "event")


@dataclass
class Reach:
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


def reach_of(store: Store, view: View, filters: list[Filter], roaming: bool, edits: int) -> Reach:
    """`roaming` lets `project:` leave the view. `file:` reads at most so many `edits`."""
    reach = Reach(None if view.project_id is None else [view.project_id])
    chosen: dict[tuple[str, bool], list[str]] = {}
    for one in filters:
        if values := _values(store, one):
            chosen.setdefault((one.name, one.negated), []).extend(values)
        else:
            reach.not_understood.append(one)
    reach.filtered = bool(chosen)
    _by_project(reach, chosen, roaming)
    for (name, negated), values in chosen.items():
        if name == "agent":
            _by_agent(reach, values, negated)
        elif name == "kind":
            reach.kinds = reach.kinds - {*values} if negated else reach.kinds & {*values}
        elif name == "file":
            _by_file(store, reach, values, negated, edits)
        elif name != "project":
            _by_time(reach, name, values, negated)
    if len(reach.kinds) < len(KINDS):
        reach.events.append(f"e.kind IN ({_listed(sorted(reach.kinds))})")
        reach.facts.append(f"f.kind IN ({_listed(sorted(reach.kinds))})")
        reach.labels += any_label(KIND, [kind for kind in EventKind if kind in reach.kinds])
    return reach


def time_labels(start: float, end: float) -> list[str]:
    # A clock may run ahead, but hardly by a fortnight.
    last = min(fortnight(end), fortnight(max(clock.now(), start)) + 1)
    return any_label(TIME, range(fortnight(start), last + 1))


def _values(store: Store, one: Filter) -> list[str]:
    """What a filter names; nothing, if it is not understood. A name's start is enough."""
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
    """Any tool may have handed in sessions, under a name of its own."""
    query = "SELECT DISTINCT host FROM sessions UNION SELECT agent FROM receipts WHERE agent != ''"
    return [*dict.fromkeys([*READERS, *(host for (host,) in store.tuples(query))])]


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
        return Period(at, at + clock.DAY * ("T" not in value), value, f"{day.day} {day:%b %Y}")
    return None


def _by_project(reach: Reach, chosen: dict[tuple[str, bool], list[str]], roaming: bool) -> None:
    if named := [*map(int, chosen.get(("project", False), []))]:
        seen = named if roaming or reach.projects is None else reach.projects
        reach.projects = [project for project in named if project in seen]
    if reach.projects is not None:
        ids = ",".join(map(str, reach.projects))
        reach.of_sessions.append(f"s.project_id IN ({ids})")
        reach.facts.append(f"(f.project_id IN ({ids}) OR f.scope = 'global')")
        reach.labels += any_label(PROJECT, reach.projects or [0])
    if others := chosen.get(("project", True)):
        reach.of_sessions.append(f"s.project_id NOT IN ({','.join(others)})")
        reach.facts.append(f"(f.project_id NOT IN ({','.join(others)}) OR f.scope = 'global')")
        reach.unwanted += [label(PROJECT, project) for project in others]


def _by_agent(reach: Reach, hosts: list[str], negated: bool) -> None:
    reach.of_sessions.append(f"{'NOT ' * negated}s.host IN ({_listed(hosts)})")
    reach.facts.append("NOT " * negated + _said(f"agent IN ({_listed(hosts)})"))
    if negated:
        reach.unwanted += [label(AGENT, host) for host in hosts]
    else:
        reach.labels += any_label(AGENT, hosts)


def _by_time(reach: Reach, name: str, values: list[str], negated: bool) -> None:
    for period in filter(None, map(_period, values)):
        edge = period.start if name == "since" else period.end
        if (name == "since") != negated:
            reach.start = max(reach.start, edge)
        else:
            reach.end = min(reach.end, edge)
        day = clock.local(edge - (name == "until"))
        reach.notes.append(f"{'not ' * negated}{name} {day.day} {day:%b %Y}")
    within = f"at >= {reach.start!r} AND at < {reach.end!r}"
    reach.events.append(within)
    reach.facts.append(_said(within))
    reach.labels += time_labels(reach.start, reach.end)


def _by_file(store: Store, reach: Reach, paths: list[str], negated: bool, edits: int) -> None:
    """The sessions that edited it; the facts that were said there, name it or apply to it."""
    sessions = sessions_editing(store, paths, reach.projects or [], edits)
    ids = ",".join(map(str, sessions))
    about = ",".join(map(str, facts_about(store, paths)))
    names = " OR ".join(f"instr(f.text, {_listed([path])})" for path in paths)
    reach.events.append(f"{'NOT ' * negated}e.session_id IN ({ids})")
    said_there = f"f.id IN (SELECT fact_id FROM receipts WHERE session_id IN ({ids}))"
    reach.facts.append(f"{'NOT ' * negated}(f.id IN ({about}) OR {names} OR {said_there})")
    if not negated:
        reach.sessions, reach.files = sessions, paths


def _said(condition: str) -> str:
    return f"EXISTS (SELECT 1 FROM receipts WHERE fact_id = f.id AND {condition})"


def _listed(values: list[str]) -> str:
    return ",".join("'" + value.replace("'", "''") + "'" for value in values)
