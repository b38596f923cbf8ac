"""What the API's areas share: the caller, the view, the write point and their errors."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from types import FunctionType
from typing import Any, Protocol, TypeVar, cast

from ..agents import agent_label
from ..config.load import Config
from ..config.model import ModelSettings
from ..errors import MemtuiError, NotFoundError, RefusedError, StoreError
from ..judging.waiting import Judged, take_fault
from ..model import PERSON, Fact, Project
from ..paths import Home
from ..repo.folders import WINDOWS_PATH
from ..store.database import Store, as_store_errors
from ..store.facts import facts_by_id
from ..store.projects import ensure_project, find_project, get_project, list_projects
from ..store.published import last_action
from ..store.view import GLOBAL_ONLY, View
from .changes import Changes

Progress = Callable[[int, int], None]  # is given how much is done, and how much there is
Class = TypeVar("Class", bound=type)
Method = TypeVar("Method", bound=Callable[..., Any])

MISUSES = {  # by the words in which sqlite3 reports them
    "closed database": "This memory is closed. Open it again with `memtui.open`.",
    "same thread": "Memory stays on the thread that opened it. On another, use `reopen()`.",
}


def no_progress(done: int, total: int) -> None:
    pass


class Agents(Protocol):
    """What only `hooks` knows about the agents on this machine. `hooks/memory.py` supplies it."""

    def history(self) -> list[Path]:
        """Returns where agents have left transcripts."""

    def history_places(self) -> list[Path]:
        """Returns where agents keep transcripts, or will. A pause notes the length of each."""

    def note_waiting_hooks(self, store: Store) -> None:
        """Takes note of hooks that wait for the worker, so that a reader misses no pause."""

    def erase_own_copies(self, home: Home) -> None:
        """Erases what was said from waiting and set-aside work, and from the installer's files."""

    def with_a_model(self) -> list[str]:
        """Returns the agents on the PATH through which a model can be asked."""

    def route(self, current: ModelSettings, via: str, name: str | None) -> ModelSettings:
        """Returns the settings with another way to the model, or refuses one that can't work."""

    def asking(
        self, home: Home, held_up: Callable[[], None] | None = None
    ) -> AbstractContextManager[Callable[[ModelSettings, str], str]]:
        """Yields the function that asks the model, while no other process does.

        If one does, it refuses, or else waits and keeps calling `held_up`.
        """

    def wake_model(self, store: Store) -> None:
        """Starts the model's worker, if a batch is due."""

    def wake_local_models(self, store: Store, for_turns: bool = False) -> None:
        """Starts their process if a fact waits for the judge, or `for_turns` to make vectors."""


@dataclass(frozen=True)
class Caller:
    """Who is using memory, and from where."""

    agents: Agents
    warn: Callable[[str], None]  # is told of a published file or a local judge that failed
    working_folder: str  # as it was when memory was opened, or empty if it is gone
    actor: str = PERSON
    session: str = ""  # an agent's own id for its session, where it tells us
    project: str = ""  # a folder or a project's name, in place of the working folder
    # With it, a write waits for the local judge and reports to it. Else that works apart.
    judging: Progress | None = None

    def require_person(self) -> None:
        """Refuses an agent."""
        if self.actor != PERSON:
            agent = agent_label(self.actor)
            raise RefusedError(f"Only the person can do that, and this is running inside {agent}.")


class Context:
    """An open store with its caller and its view. `Memory` adds the operations.

    The view and the project follow from the caller's folder, until a view is chosen.
    """

    def __init__(self, store: Store, caller: Caller, view: View | None = None) -> None:
        self.store, self.home, self.caller, self.chosen_view = store, store.home, caller, view
        store.hides_listed = caller.actor != PERSON
        self.moment: float | None = None  # of memory as it stood then
        self.after_write: Callable[[], None] | None = None  # in place of `refresh_published`
        self.judged = Judged()  # what the local judge made of the last write
        self._project: Project | None = None

    @property
    def config(self) -> Config:
        """The settings that it was opened under."""
        return self.store.config

    @property
    def actor(self) -> str:
        """The agent that is acting, or "person"."""
        return self.caller.actor

    @property
    def view(self) -> View:
        """What lists and searches cover: a project with the global facts, or every project."""
        return self.chosen_view or (View(project.id) if (project := self.project) else GLOBAL_ONLY)

    @view.setter
    def view(self, view: View) -> None:
        self.chosen_view = view

    @property
    def project(self) -> Project | None:
        """The project that new facts go to. None until the store knows it."""
        if self.chosen_view == GLOBAL_ONLY:
            return None
        with _explaining(self.home):
            if chosen := self._chosen_project():
                return chosen
            self._project = self._project or find_project(self.store, self.folder)
        return self._project

    @property
    def folder(self) -> str:
        """That project's folder, or the one inside it that memory was opened in."""
        if chosen := self._chosen_project():
            return chosen.path
        if WINDOWS_PATH.match(given := self.caller.project or "."):
            return given
        folder = Path(self.caller.working_folder, os.path.expanduser(given))
        if not folder.is_absolute():
            raise MemtuiError("The working folder is gone. Name a project with --project.")
        if not os.path.exists(folder):
            named = [p.path for p in list_projects(self.store) if given in (p.name, p.path)]
            if len(named) == 1:
                return named[0]
        return str(folder)

    @property
    def folder_if_any(self) -> str:
        """`folder`, or nothing if the working folder is gone."""
        return self.folder if self.caller.working_folder or self.caller.project else ""

    def _chosen_project(self) -> Project | None:
        project_id = self.chosen_view and self.chosen_view.project_id
        return get_project(self.store, project_id) if project_id else None

    def ensure_project(self) -> Project:
        """Returns the project that new facts go to, and adds it to the store if it is new."""
        return self._chosen_project() or ensure_project(self.store, self.folder)

    def require_named_project(self) -> None:
        """Refuses a project that the caller named and that the store doesn't know."""
        if self.caller.project and not (self.chosen_view or self.project):
            raise NotFoundError(f"memtui knows no project at {self.caller.project}.")

    @contextmanager
    def writing(self, agents_too: bool = False) -> Iterator[Changes]:
        """Checks the actor before a write. Afterwards it has the facts judged, and refreshes files.

        It refreshes them even if the write fails part way. Transactions are each operation's own,
        since a long one must let other writers in.
        """
        if not agents_too:
            self.caller.require_person()
        self._require_present()
        rows, action = self.store.db.total_changes, last_action(self.store)
        changes = Changes(self.store, self.caller.judging)
        self.judged = changes.judged
        # What an agent writes is compared with listed facts too, though it is never shown them.
        hid, self.store.hides_listed = self.store.hides_listed, False
        try:
            yield changes
            with suppress(StoreError), as_store_errors(self.home.store):
                changes.judge()
        finally:
            self._project, self.store.hides_listed = None, hid
            with suppress(StoreError, OSError), as_store_errors(self.home.store):
                changes.hand_over(self.caller.agents.wake_local_models)
            if self.caller.judging and self.actor == PERSON and (fault := take_fault(self.home)):
                self.caller.warn(fault)
            with suppress(StoreError), as_store_errors(self.home.store):  # the write has met it too
                if self.after_write:
                    self.after_write()
                elif self.store.db.total_changes != rows:
                    # The vault is slow to refresh, so it waits for a change to memory itself.
                    self.refresh_published(vault=last_action(self.store) != action)

    def refresh_published(self, vault: bool = True) -> None:
        """Brings rules files and the vault up to date, and warns of each that it can't."""
        from ..exporters.rules_file import refresh_published, refresh_rules_files

        self._require_present()  # or facts that were rejected since would be published again
        with suppress(StoreError), as_store_errors(self.home.store):
            for problem in (refresh_published if vault else refresh_rules_files)(self.store):
                self.caller.warn(problem)

    def _require_present(self) -> None:
        if self.moment is not None:
            raise RefusedError("The past can't be changed.")


def explains_faults(cls: Class) -> Class:
    """Has each public method raise `MemtuiError` for a fault of the store or the disk."""

    def explaining(method: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(method)
        def call(self: Any, *arguments: Any, **named: Any) -> Any:
            with _explaining(self.home):
                return method(self, *arguments, **named)

        return call

    for name, member in [*vars(cls).items()]:
        if isinstance(member, FunctionType) and not name.startswith("_"):
            setattr(cls, name, explaining(member))
    return cls


@contextmanager
def _explaining(home: Home) -> Iterator[None]:
    try:
        with as_store_errors(home.store):
            yield
    except sqlite3.ProgrammingError as error:
        for words, cause in MISUSES.items():
            if words in str(error):
                raise StoreError(cause) from error
        raise


class Area:
    """One subject's operations, such as `memory.facts`."""

    def __init_subclass__(cls) -> None:
        explains_faults(cls)

    def __init__(self, memory: Context) -> None:
        self._memory, self._store, self.home = memory, memory.store, memory.home
        self._writing, self._agents = memory.writing, memory.caller.agents

    @property
    def _view(self) -> View:
        return self._memory.view


def as_judged(method: Method) -> Method:
    """Has a write return its facts as the judge left them: for a merged one, the one that stays."""

    def reread(store: Store, result: Any) -> Any:
        if isinstance(result, list):
            return [reread(store, fact) for fact in result]
        if not isinstance(result, Fact):
            return replace(result, fact=reread(store, result.fact))
        for fact in facts_by_id(store, [result.id]):
            successors = [fact.superseded_by or 0] if fact.merged and not result.merged else []
            return next(iter(facts_by_id(store, successors)), fact)
        return result

    @wraps(method)
    def call(self: Area, *arguments: Any, **named: Any) -> Any:
        result = method(self, *arguments, **named)
        return reread(self._store, result) if self._memory.judged.outcomes else result

    return cast(Method, call)
