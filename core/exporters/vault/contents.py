"""The part of memory that a vault shows, read at one moment."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from ...config.load import VaultSettings
from ...model import Conflict, Fact, Project, Receipt, Scope, Session, Status
from ...repo.folder_patterns import covers
from ...review.reflect import by_theme
from ...store.conflicts import list_conflicts
from ...store.database import Store
from ...store.facts import list_receipts, select_facts
from ...store.ledger import list_ledger
from ...store.projects import find_project, list_projects
from ...store.sessions import get_summary, list_sessions
from ...store.view import EVERYTHING
from .names import file_name, folded, page_key

K = TypeVar("K")
V = TypeVar("V")


@dataclass(frozen=True)
class Owner:
    """A project, or the person, to whom the global facts belong."""

    key: str
    name: str
    folder: str  # in the vault; empty for its top
    project: Project | None = None


def fact_key(fact: Fact) -> str:
    return page_key("fact", fact.uid)


def session_key(session: Session) -> str:
    return page_key("session", session.host, session.native_id)


def conflict_key(conflict: Conflict) -> str:
    return page_key("contradiction", *sorted((conflict.older.uid, conflict.newer.uid)))


def conflict_title(conflict: Conflict) -> str:
    if reason := conflict.reason:
        return reason[0].upper() + reason[1:]
    return f"Facts {conflict.older.id} and {conflict.newer.id}"


def grouped(pairs: Iterable[tuple[K, V]]) -> defaultdict[K, list[V]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def with_moved_projects(store: Store, settings: VaultSettings) -> VaultSettings:
    """Adds the present folders of projects that have moved. Finding them may write to the store."""
    found = filter(None, (find_project(store, folder) for folder in settings.projects))
    return replace(settings, projects=(*settings.projects, *(project.path for project in found)))


class Contents:
    """The facts, sessions and projects that get pages. With `only`, just those with these keys."""

    def __init__(self, store: Store, settings: VaultSettings, only: Container[str] | None) -> None:
        self.person = Owner(page_key("profile"), "You", "")
        owners = _owners(store, settings)
        self.projects = {id_: owner for id_, owner in owners if only is None or owner.key in only}
        self.sessions = {
            session.id: session
            for session in list_sessions(store, EVERYTHING)[::-1]
            if session.project_id in self.projects
            and (only is None or session_key(session) in only)
        }
        self.facts = {
            fact.id: fact
            for fact in select_facts(store, "times_said ORDER BY valid_from, id")
            if self._shows(fact) and (only is None or fact_key(fact) in only)
        }
        self.conflicts = [
            conflict
            for conflict in list_conflicts(store, EVERYTHING)
            if conflict.older.id in self.facts and conflict.newer.id in self.facts
        ]
        self.summaries = {id_: get_summary(store, id_) for id_ in self.sessions}
        self.topics = by_theme([*self.facts.values()])
        self.topic_of = {fact.id: name for name, facts in self.topics for fact in facts}
        self._parents = dict(store.tuples("SELECT id, parent_id FROM sessions WHERE parent_id"))
        self.receipts = {id_: list_receipts(store, id_)[::-1] for id_ in self.facts}
        self.history = grouped((e.fact_id, e) for e in list_ledger(store, EVERYTHING)[::-1])
        self.replaced = grouped((fact.superseded_by, fact) for fact in self.facts.values())
        self.disputes = grouped((f.id, c) for c in self.conflicts for f in (c.older, c.newer))
        self.said_in = grouped(
            (session.id, fact) for fact in self.facts.values() for session in self.sources(fact)
        )
        pairs = store.tuples("SELECT fact_a, fact_b FROM conflicts WHERE state = 'override'")
        self.overrides = grouped(
            (one, self.facts[other])
            for pair in pairs
            if all(id_ in self.facts and self.facts[id_].in_force for id_ in pair)
            for one, other in (pair, pair[::-1])
        )

    def _shows(self, fact: Fact) -> bool:
        """As in `reflect`: what was overturned is part of the story, and what never held is not."""
        if fact.status is Status.REJECTED or fact.merged or fact.expired or fact.listed:
            return False
        return fact.scope is Scope.GLOBAL or fact.project_id in self.projects

    def owner(self, thing: Fact | Session) -> Owner:
        if isinstance(thing, Fact) and thing.scope is Scope.GLOBAL:
            return self.person
        return self.projects[thing.project_id or 0]

    def session_of(self, receipt: Receipt) -> Session | None:
        """The session of a receipt. A sub-agent has no page, so its parent stands in."""
        return self.sessions.get(self._parents.get(receipt.session_id) or receipt.session_id or 0)

    def sources(self, fact: Fact) -> list[Session]:
        found = (self.session_of(receipt) for receipt in self.receipts[fact.id])
        return [*{session.id: session for session in found if session}.values()]

    def was_learned_in(self, fact: Fact, session: Session) -> bool:
        return self.session_of(self.receipts[fact.id][0]) == session


def _owners(store: Store, settings: VaultSettings) -> Iterator[tuple[int, Owner]]:
    # A forgotten project, or one of an undone import, keeps a row with nothing in it.
    used = "SELECT project_id FROM facts UNION SELECT project_id FROM sessions"
    uids = dict(store.tuples(f"SELECT id, uid FROM projects WHERE id IN ({used})"))
    taken = {"facts", "decisions", "contradictions", "profiles", "synthesis", "topics", "views"}
    for project in sorted(list_projects(store), key=lambda project: project.id):
        if settings.projects and not covers(settings.projects, project.path):
            continue
        named = [folder for folder in settings.subfolders if covers([folder], project.path)]
        folder = ""
        if named:
            steps = settings.subfolders[max(named, key=len)].split("/")
            folder = "/".join(map(file_name, steps))
        elif settings.per_project:
            folder = file_name(project.name)
            if folded(folder) in taken:
                folder += f" ({project.id})"
            taken.add(folded(folder))
        if uid := uids.get(project.id):
            yield project.id, Owner(page_key("profile", uid), project.name, folder, project)
