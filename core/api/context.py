"""What the API's areas share: the store, the view, who is acting, and the write point."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Protocol, TypeVar

from .. import clock
from ..agents import agent_label
from ..config.load import Config
from ..config.model import ModelSettings
from ..errors import MemtuiError, NotFoundError, RefusedError, StoreError
from ..model import PERSON, Project
from ..paths import Home
from ..repo.folders import WINDOWS_PATH
from ..store.database import Store, explained
from ..store.project_identity import ensure_project, find_project
from ..store.projects import get_project, list_projects
from ..store.view import GLOBAL_ONLY, View

Progress = Callable[[int, int], None]  # is given how much is done, and how much there is
When = str | date | float  # such as "2026-11-03", "yesterday" or "7d", or seconds since the epoch
Choice = TypeVar("Choice", bound=StrEnum)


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

    def asking(self, home: Home) -> AbstractContextManager[Callable[[ModelSettings, str], str]]:
        """Yields the function that asks the model, while no other process does."""

    def wake_model(self, store: Store) -> None:
        """Starts the model's worker, if a batch is due."""


@dataclass(frozen=True)
class Caller:
    """Who is using memory, and from where."""

    agents: Agents
    warn: Callable[[str], None]  # is told of a published file that couldn't be brought up to date
    actor: str = PERSON
    session: str = ""  # an agent's own id for its session, where it tells us
    project: str = ""  # a folder or a project's name, in place of the working folder

    def require_person(self) -> None:
        """Refuses an agent."""
        if self.actor != PERSON:
            agent = agent_label(self.actor)
            raise RefusedError(f"Only the person can do that, and this is running inside {agent}.")


class Context:
    """An open store with its caller. `Memory` adds the operations."""

    def __init__(self, store: Store, caller: Caller, view: View | None = None) -> None:
        self.store, self.caller = store, caller
        self._view = view  # None: that of the caller's project
        self._project: Project | None = None
        self.moment: float | None = None  # of memory as it stood then
        self.after_write: Callable[[], None] | None = None  # in place of `refresh_published`

    @property
    def home(self) -> Home:
        """Where the store and the settings are."""
        return self.store.home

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
        if self._view:
            return self._view
        return View(project.id) if (project := self.project) else GLOBAL_ONLY

    @view.setter
    def view(self, view: View) -> None:
        self._view = view

    @property
    def view_was_chosen(self) -> bool:
        """Whether the view was set, and doesn't follow from the folder."""
        return self._view is not None

    @property
    def project(self) -> Project | None:
        """The project that new facts go to. None until the store knows it."""
        if self._view and (project_id := self._view.project_id) is not None:
            return get_project(self.store, project_id) if project_id else None
        self._project = self._project or find_project(self.store, self.folder)
        return self._project

    @property
    def folder(self) -> str:
        """That project's folder, or the one inside it that memory was opened in."""
        if self._view and self._view.project_id:
            return get_project(self.store, self._view.project_id).path
        if WINDOWS_PATH.match(given := self.caller.project or "."):
            return given
        try:
            folder = Path(os.path.expanduser(given)).absolute()
        except FileNotFoundError:
            message = "The working folder is gone. Name a project with --project."
            raise MemtuiError(message) from None
        if not os.path.exists(folder):
            named = [p.path for p in list_projects(self.store) if given in (p.name, p.path)]
            if len(named) == 1:
                return named[0]
        return str(folder)

    def require_named_project(self) -> None:
        """Refuses a project that the caller named and that the store doesn't know."""
        if self.caller.project and not (self.view_was_chosen or self.project):
            raise NotFoundError(f"memtui knows no project at {self.caller.project}.")

    @contextmanager
    def writing(self, agents_too: bool = False) -> Iterator[list[str]]:
        """The point that every write passes: it checks the actor, and refreshes published files.

        Afterwards, the list holds what kept a file from being refreshed. Transactions are each
        operation's own, since a long one must let other writers in.
        """
        if not agents_too:
            self.caller.require_person()
        if self.moment is not None:
            raise RefusedError("The past can't be changed.")
        problems, before, finished = list[str](), self.store.db.total_changes, False
        try:
            with explained(self.home.store):
                yield problems
            finished = True
        finally:
            self._project = None
            if self.after_write:
                self.after_write()
            elif finished or self.store.db.total_changes != before:
                problems += self.refresh_published()

    def refresh_published(self, vault: bool = True) -> list[str]:
        """Brings rules files and the vault up to date. Warns of each problem, and returns them."""
        from ..exporters.rules_file import refresh_published, refresh_rules_files

        problems = []
        with suppress(StoreError), explained(self.home.store):  # the write has met that fault too
            problems = (refresh_published if vault else refresh_rules_files)(self.store)
        for problem in problems:
            self.caller.warn(problem)
        return problems


class Area:
    """One subject's operations, such as `memory.facts`."""

    def __init__(self, memory: Context) -> None:
        self._memory, self._store, self._writing = memory, memory.store, memory.writing
        self._agents = memory.caller.agents

    @property
    def _view(self) -> View:
        return self._memory.view

    def _project_id(self) -> int:
        """The project that new facts go to, which is added to the store if it is new."""
        if self._memory.view_was_chosen and self._view.project_id:
            return self._view.project_id
        return ensure_project(self._store, self._memory.folder).id


def seconds(when: When | None) -> float | None:
    """Returns a day's start, or an exact time, in seconds since the epoch."""
    if when is None or isinstance(when, int | float):
        return when
    return clock.parse_date(str(when))


def one_of(choices: type[Choice], given: str | None) -> Choice | None:
    """Returns the member that `given` names, so that callers can pass plain strings."""
    try:
        return choices(given) if given else None
    except ValueError:
        noun = choices.__name__.lower()
        raise MemtuiError(f"{given!r} is no {noun}. Use one of {', '.join(choices)}.") from None
