"""Opens `Memory`, and supplies what `core` can't know: who is acting, and the agents here.

Most callers need none of the agents' files, so those are imported where they are used.
"""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.api import EVERYTHING, Home, Memory, View
from ..core.api.context import Caller
from ..core.config.load import Config
from ..core.config.model import ModelSettings
from ..core.errors import ConfigError
from ..core.model import PERSON, Session
from ..core.store.database import Store
from ..core.store.open import connect
from . import spool
from .caller import current_actor, current_session
from .health import set_aside_folder

if TYPE_CHECKING:
    from ..core.api.recovery import Backup
    from .agents.resume import Resumption

DRAFT_SECONDS = 5.0  # a younger one belongs to a hook that is still running

Warn = Callable[[str], None]


def open(
    project: Path | str | None = None, *, all_projects: bool = False, home: Path | str | None = None
) -> Memory:
    """Opens memory, as seen from a folder or a named project: by default, the working folder.

    With `all_projects`, lists and searches cover every project. `home` is the data folder, in place
    of `MEMTUI_HOME`. Inside an agent, what only the person may do is refused.
    """
    place = Home.at(Path(home).expanduser().absolute()) if home else Home.default()
    return open_memory(
        place, local_caller(str(project or "")), EVERYTHING if all_projects else None
    )


def open_memory(
    home: Home, caller: Caller, view: View | None = None, ignore_settings: bool = False
) -> Memory:
    """Opens memory for a front end. `ignore_settings` is for work that a bad one mustn't stop."""
    return Memory(connect(home, Config() if ignore_settings else None), caller, view)


def local_caller(
    project: str = "", warn: Warn | None = None, actor: str = "", session: str = ""
) -> Caller:
    """Returns the given actor, or else the agent that this process runs inside, or the person."""
    if not actor:
        actor = current_actor()
        session = current_session(actor)
    return Caller(
        LocalAgents(), warn or logging.getLogger("memtui").warning, actor, session, project
    )


@contextmanager
def demo_memory() -> Iterator[Memory]:
    """Opens made-up history in a throwaway store, which anyone may curate."""
    from ..core.demo import demo_home

    caller = local_caller(actor=PERSON)
    with demo_home() as home, open_memory(home, caller, EVERYTHING, ignore_settings=True) as memory:
        yield memory


def restore_backup(home: Home, backup: "Backup", caller: Caller) -> Path | None:
    """Replaces the store, which may be too damaged to open. Returns where the old one was put."""
    from ..core.api.recovery import go_back

    caller.require_person()
    kept = go_back(home, backup)
    with (
        suppress(ConfigError),
        open_memory(home, caller) as memory,
    ):  # a bad setting mustn't fail it
        memory.refresh_published()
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
        from .background.model.routes import agents_here

        return agents_here()

    def route(self, current: ModelSettings, via: str, name: str | None) -> ModelSettings:
        from .background.model.routes import chosen

        return chosen(current, via, name)

    @contextmanager
    def asking(self, home: Home) -> Iterator[Callable[[ModelSettings, str], str]]:
        from .background.model.routes import ask
        from .background.model.worker import alone

        with alone(home):
            yield partial(ask, home)

    def wake_model(self, store: Store) -> None:
        from .background.model.worker import wake_model

        wake_model(store)
