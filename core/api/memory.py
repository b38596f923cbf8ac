"""`Memory`: the API's entry, with the operations that belong to no area."""

import sqlite3
from importlib import import_module
from typing import TYPE_CHECKING, Self

from ..store.counts import Counts, count_memory
from ..store.file_lines import needs_a_look
from ..store.open import connect
from ..store.view import View
from .arguments import When
from .context import Context, explains_faults

if TYPE_CHECKING:
    from ..curate.undo import Undone
    from ..search.find import Results
    from .brief import Briefs
    from .capture import Capture
    from .conflicts import Conflicts
    from .drift import Drifts
    from .facts import Facts
    from .files import Files
    from .ledger import Ledger
    from .maintenance import Maintenance
    from .model import Model
    from .overview import Figures
    from .projects import Projects
    from .repository import Repository
    from .review import Review
    from .semantic import Semantic
    from .sessions import Sessions
    from .settings import Settings
    from .transfer import Transfer

WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
# What was told, where facts point in the code, and the cues that every write brings up to date.
# SQLite asks about its schema to open an index.
KEPT_BY_READERS = ("tellings", "code_links", "fact_cues", "sqlite_master")


@explains_faults
class Memory(Context):
    """A person's memory, seen from one project. Get one from `memtui.open`.

    It returns dataclasses and raises `MemtuiError`. It stays on the thread that opened it.
    """

    facts: "Facts"  # listing, explaining, storing and curating facts
    conflicts: "Conflicts"  # open conflicts, and settling them
    sessions: "Sessions"  # captured sessions and their events
    ledger: "Ledger"  # decisions, and every change to memory
    projects: "Projects"  # the projects, and merging two
    review: "Review"  # suggestions for tidying memory, and the digest
    brief: "Briefs"  # what agents are told, and publishing it as a rules file
    drift: "Drifts"  # lines of files that memory has overruled, mending them, and adding to one
    capture: "Capture"  # reading transcripts, and pausing capture
    files: "Files"  # the rules files and agents' notes that are followed
    repository: "Repository"  # checking memory against the checkout, and the code map
    transfer: "Transfer"  # import, export, and checking a vault
    maintenance: "Maintenance"  # archiving, backing up and forgetting
    settings: "Settings"  # reading and changing the settings
    model: "Model"  # distilling with the person's own model
    semantic: "Semantic"  # the local models: search and conflicts by meaning

    if not TYPE_CHECKING:  # or a type checker would accept any name

        def __getattr__(self, name):
            """Imports an area on first use, from the module of its name."""
            if name not in Memory.__annotations__:
                raise AttributeError(f"'Memory' object has no attribute {name!r}")
            module = import_module(f".{name}", __package__)
            setattr(self, name, area := getattr(module, Memory.__annotations__[name])(self))
            return area

    def search(
        self,
        query: str,
        limit: int = 20,
        *,
        archived: bool = False,
        typing: bool = False,
        thorough: bool = False,
        for_agent: bool = False,
    ) -> "Results":
        """Returns the facts and the lines of sessions that match, best first.

        `archived` also looks inside archives. While `typing`, the last word may be unfinished, and
        unless `thorough` fewer matches are ranked. `for_agent` keeps to the view and to facts in
        force.
        """
        from ..search.find import search

        return search(
            self.store,
            self.view,
            query,
            limit,
            typing=typing,
            archived=archived,
            roaming=not for_agent,
            thorough=thorough,
            only_in_force=for_agent,
        )

    def recall(self, query: str, limit: int = 10, *, for_agent: bool = False) -> "Results":
        """Returns the facts in force that bear on a query. `for_agent` keeps to the view."""
        from ..search.find import search_facts

        return search_facts(self.store, self.view, query, limit, roaming=not for_agent)

    def complete_filter(self, query: str) -> tuple[str, list[str]]:
        """Returns the part of a half-typed query that stays, and what could follow it."""
        from ..search.filters import suggestions

        return suggestions(self.store, self.view, query)

    def counts(self) -> Counts:
        """Counts the sessions, facts in force, proposals and open conflicts in view."""
        return count_memory(self.store, self.view)

    def overview(self) -> "Figures":
        """Returns the figures that the Overview pane charts."""
        from .overview import gather

        return gather(self.store, self.view)

    def undo(self) -> "Undone":
        """Reverses the person's last change. Calling it again goes further back."""
        from ..curate.undo import undo

        with self.writing():
            undone = undo(self.store)
            if undone.files:
                from ..follow.run import follow_paths

                follow_paths(self.store, undone.files)
            if needs_a_look(self.store):
                from ..follow.run import follow_after_undo  # slow to import, and seldom needed

                follow_after_undo(self.store)
            return undone

    def skip_undo(self) -> str:
        """Lets the last change stand, so that undo reaches earlier ones. Returns what it was."""
        from ..curate.undo import skip

        with self.writing():
            return skip(self.store)

    def as_of(self, when: When, *, searchable: bool = True) -> "Memory":
        """Returns memory as it stood at a time, or at the end of a day. It can only be read.

        It is a connection of its own, to be closed. Unless `searchable`, it is quicker to make.
        """
        from ..history.changes import last_moment
        from ..history.snapshot import PastStore

        moment = when if isinstance(when, int | float) else last_moment(str(when))
        past = Memory(PastStore(self.store, moment, searchable), self.caller, self.chosen_view)
        past.moment = moment
        return past

    def within(self, view: View) -> "Memory":
        """Returns the same open memory with another view."""
        other = Memory(self.store, self.caller, view)
        other.moment, other.after_write = self.moment, self.after_write
        return other

    def reopen(self) -> "Memory":
        """Opens the same memory again, with a connection for the thread that calls this."""
        if self.moment is not None:
            return self.as_of(self.moment)
        return Memory(connect(self.home, self.config), self.caller, self.chosen_view)

    def revision(self) -> tuple[int, int]:
        """Returns two numbers, which differ after a write by others and by this connection."""
        return self.store.revision()

    def wait_for_locks(self, seconds: float) -> None:
        """Sets how long a write waits for another writer before it fails."""
        self.store.wait_for_locks(seconds)

    def forbid_changes(self) -> None:
        """Has SQLite itself refuse any change to memory through this connection."""
        self._project = self.project  # first, since finding a moved repository is a write
        self.store.db.set_authorizer(_only_reading)

    def close(self) -> None:
        """Closes the connection. Leaving a `with` block does so too."""
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _only_reading(
    action: int, table: str | None, _: str | None, schema: str | None, __: str | None
) -> int:
    changes_memory = action in WRITES and schema == "main" and table not in KEPT_BY_READERS
    return sqlite3.SQLITE_DENY if changes_memory else sqlite3.SQLITE_OK
