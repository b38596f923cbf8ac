"""Opens `Memory`, and supplies what `core` can't know: who is acting, and the agents here.

Most callers need none of the agents' files, so those are imported where they are used.
"""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.api import EVERYTHING, Memory, View
from ..core.api.context import Caller, no_progress
from ..core.config.load import Config
from ..core.config.model import ModelSettings
from ..core.errors import ConfigError, NotFoundError
from ..core.model import PERSON, Session
from ..core.paths import Home
from ..core.semantic.files import note_cache
from ..core.store.database import Store
from ..core.store.open import connect, open_store
from . import spool
from .caller import current_actor, current_session
from .health import set_aside_folder

if TYPE_CHECKING:
    from ..core.api.recovery import Backup
    from .agents.resume import Resumption

DRAFT_SECONDS = 5.0  # a younger one belongs to a hook that is still running

Warn = Callable[[str], None]

log = logging.getLogger("memtui")


def open(
    project: Path | str | None = None, *, all_projects: bool = False, home: Path | str | None = None
) -> Memory:
    """Opens memory, as seen from a folder or a named project: by default, the working folder.

    With `all_projects`, lists and searches cover every project. `home` is the data folder, in place
    of `MEMTUI_HOME`. Inside an agent, what only the person may do is refused.
    """
    place = Home.at(Path(home).expanduser().absolute()) if home else Home.default()
    caller = replace(local_caller(str(project or "")), judging=no_progress)
    memory = Memory(connect(place), caller, EVERYTHING if all_projects else None)
    if project and not _is_known_or_there(memory):
        memory.close()
        raise NotFoundError(f"{project} is neither a folder nor the name of one project.")
    if caller.actor == PERSON:
        note_cache(place)
    return memory


def _is_known_or_there(memory: Memory) -> bool:
    folder = memory.folder
    return os.path.isdir(folder) or folder in (known.path for known in memory.projects.list())


@contextmanager
def open_memory(
    home: Home, caller: Caller, view: View | None = None, ignore_settings: bool = False
) -> Iterator[Memory]:
    """Opens memory for a front end, and puts any fault of the disk in the block into words.

    `ignore_settings` is for work that a bad setting mustn't stop.
    """
    with open_store(home, Config() if ignore_settings else None) as store:
        if caller.actor == PERSON:
            note_cache(home)
        yield Memory(store, caller, view)


def local_caller(
    project: str = "", warn: Warn = log.warning, actor: str = "", session: str = ""
) -> Caller:
    """Returns the given actor, or else the agent that this process runs inside, or the person."""
    if not actor:
        actor = current_actor()
        session = current_session(actor)
    try:
        working_folder = os.getcwd()
    except FileNotFoundError:
        working_folder = ""
    return Caller(LocalAgents(), warn, working_folder, actor, session, project)


@contextmanager
def demo_memory() -> Iterator[Memory]:
    """Opens made-up history in a throwaway store, which anyone may curate."""
    from ..core.demo import whole_demo

    caller = local_caller(actor=PERSON)
    with (
        whole_demo() as home,
        open_memory(home, caller, EVERYTHING, ignore_settings=True) as memory,
    ):
        yield memory


def restore_backup(home: Home, backup: "Backup", caller: Caller) -> Path | None:
    """Replaces the store, which may be too damaged to open. Returns where the old one was put."""
    from ..core.api.recovery import restore_store

    kept = restore_store(home, backup, caller)
    with suppress(ConfigError), open_memory(home, caller) as memory:
        memory.refresh_published()  # a bad setting stops this, but mustn't fail the restore
    return kept


def resumption_of(memory: Memory, session: Session) -> "Resumption":
    """Returns how to resume a session in its own agent, or refuses with the reason."""
    from .agents.resume import resumption

    return resumption(memory.store, session)


class LocalAgents:
    """The agents on this machine, as `core.api.context.Agents` describes them."""

    def history(self) -> list[Path]:
        from .agents.hosts import history_folders

        return history_folders()

    def history_places(self) -> list[Path]:
        from .agents.hosts import history_places

        return history_places()

    def note_waiting_hooks(self, store: Store) -> None:
        from .background.jobs import note_waiting_jobs

        note_waiting_jobs(store)

    def erase_own_copies(self, home: Home) -> None:
        from .background.jobs import load_job
        from .install.records import drop_copies

        data = str(home.data)
        for name in spool.entries(data):
            if job := load_job(home, name):
                job.strip(keep_turns=False)
        for path in (*set_aside_folder(home).glob("*"), Path(spool.fault_file(data))):
            if not path.is_dir():
                path.unlink(missing_ok=True)
        for draft in Path(spool.folder(data)).glob(".*"):
            with suppress(FileNotFoundError):
                if not draft.is_dir() and time.time() - draft.stat().st_mtime > DRAFT_SECONDS:
                    draft.unlink()
        drop_copies(home)

    def with_a_model(self) -> list[str]:
        from .background.model.agent import agents_here

        return agents_here()

    def route(self, current: ModelSettings, via: str, name: str | None) -> ModelSettings:
        from .background.model.agent import settings_via

        return settings_via(current, via, name)

    @contextmanager
    def asking(
        self, home: Home, held_up: Callable[[], None] | None = None
    ) -> Iterator[Callable[[ModelSettings, str], str]]:
        from .background.model.agent import ask
        from .background.model.worker import holding_model_lock

        with holding_model_lock(home, held_up):
            yield partial(ask, home)

    def wake_model(self, store: Store) -> None:
        from .background.model.worker import wake_model

        wake_model(store)

    def wake_local_models(self, store: Store, for_turns: bool = False) -> None:
        from .background.local_models import wake_local_models

        wake_local_models(store, for_turns)
