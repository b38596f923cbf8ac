"""What a tool call acts on: who asks, in which project, and about which fact."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass

from ...core import clock
from ...core.errors import NotFoundError, StoreError
from ...core.model import Fact, Project, Scope, Status
from ...core.paths import Home
from ...core.store.database import Store
from ...core.store.facts import facts_by_id
from ...core.store.project_identity import find_project
from ...core.store.projects import list_projects
from ...core.store.told import Telling, record_tellings
from ...core.store.view import EVERYTHING, GLOBAL_ONLY, View


@dataclass(frozen=True)
class Setup:
    home: Home
    folder: str
    everything: bool  # reads cover every project
    shared: bool  # by many projects, as over HTTP, so a call may name its own


@dataclass(frozen=True)
class Caller:
    agent: str
    session: str  # the agent's own id for it, where the agent tells us


@dataclass(frozen=True)
class Call:
    store: Store
    caller: Caller
    folder: str
    project: Project | None  # None until something is stored for the folder
    view: View

    @classmethod
    def of(cls, store: Store, setup: Setup, caller: Caller, named: str) -> "Call":
        folder = _folder_named(store, named) if named else _own_folder(store, setup.folder)
        project = find_project(store, folder)
        view = View(project.id) if project else GLOBAL_ONLY
        everything = setup.everything and not named
        return cls(store, caller, folder, project, EVERYTHING if everything else view)

    def sees(self, fact: Fact) -> bool:
        return fact.scope is Scope.GLOBAL or self.view.project_id in (None, fact.project_id)

    def note_told(self, facts: list[Fact]) -> None:
        if session := self.caller.session:
            agent, now = self.caller.agent, clock.now()
            told = [Telling(fact.id, session, agent, "mcp", now) for fact in facts]
            with suppress(StoreError):  # the answer matters more than the record of it
                record_tellings(self.store, told)

    def fact(self, name: str) -> Fact:
        """A fact that is or was in force. Of any other, not even the words are given."""
        if not (number := re.fullmatch(r"\[?[mM#]?([0-9]{1,17})\]?", name)):
            raise NotFoundError(f"{name!r} is not a fact's id, which looks like m12 or 12.")
        label = f"m{int(number[1])}"
        fact = next(filter(self.sees, facts_by_id(self.store, [int(number[1])])), None)
        if fact is None:
            raise NotFoundError(f"There is no fact {label} here. memory_recall finds facts.")
        if fact.status is Status.PROPOSED:
            raise NotFoundError(f"{label} is not memory yet: it waits in the user's inbox.")
        if fact.status is Status.REJECTED:
            raise NotFoundError(f"{label} is not memory: the user rejected it.")
        if fact.expired:
            raise NotFoundError(f"{label} is not memory: the user never accepted it.")
        return fact


def _own_folder(store: Store, given: str) -> str:
    """`--project` may be a folder or, as on the command line, a project's name."""
    folder = os.path.abspath(os.path.expanduser(given))
    return folder if os.path.exists(folder) else _known(store, given) or folder


def _folder_named(store: Store, named: str) -> str:
    """A client's relative path means nothing here, and a misspelling mustn't start a project."""
    if known := _known(store, named):
        return known
    if os.path.isabs(named) and os.path.isdir(named):
        return named
    raise NotFoundError(f"There is no project {named!r}. Give its folder as an absolute path.")


def _known(store: Store, name: str) -> str | None:
    paths = [
        project.path for project in list_projects(store) if name in (project.name, project.path)
    ]
    return paths[0] if len(paths) == 1 else None
