"""`memory.maintenance`: archiving, backing up, forgetting and routine upkeep."""

import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import MemtuiError, NotFoundError, StoreError
from ..exporters.rules_file import drop_forgotten_facts, published_facts, refresh_published
from ..exporters.vault.sync import forget_in_vaults, prepare_vaults
from ..maintenance import archive as archives
from ..maintenance import forget as erasing
from ..maintenance import space
from ..maintenance.archive import DEFAULT_DAYS, Archived, ArchivePlan
from ..maintenance.backup import archive_problems, back_up
from ..maintenance.erasure import Target, What, erasure_of
from ..maintenance.forget import ForgetPlan
from ..maintenance.lost_store import start_afresh
from ..maintenance.space import Space
from ..maintenance.sweep import Swept, sweep
from ..paths import Home
from ..store.archive_file import archive_files
from ..store.database import exclusively
from ..store.journal import Job, note_job
from ..store.migrations import migrate
from ..store.view import EVERYTHING
from ..text.display import printable
from .arguments import (
    FactOrId,
    ProjectOrName,
    SessionOrId,
    When,
    fact_of,
    project_of,
    seconds,
    session_of,
    several,
)
from .context import Area, Progress, no_progress

__all__ = [
    "DEFAULT_DAYS",
    "TRANSCRIPTS_REMAIN",
    "ArchivePlan",
    "Archived",
    "ForgetPlan",
    "Maintenance",
    "Swept",
    "What",
]

TRANSCRIPTS_REMAIN = "The agent's own transcript is not touched. Delete that in the agent's folder."
Sessions = SessionOrId | Iterable[SessionOrId]


class BackedUp(NamedTuple):
    """A new backup, and the archives that it lacks."""

    folder: Path
    problems: list[str]


class Maintenance(Area):
    """Capture goes on during each of these. Undo can't reverse them."""

    def store_size(self) -> int:
        """Returns the store's size in bytes."""
        return space.store_size(self._store)

    def space_by_month(self) -> list[Space]:
        """Returns the room that raw logs take, by project and month."""
        return space.space_by_month(self._store)

    def session_sizes(self) -> dict[int, int]:
        """Returns by session an estimate of its share of the store, in bytes."""
        return space.session_sizes(self._store)

    def archives(self) -> list[Path]:
        """Returns the archives' files."""
        return archive_files(self.home)

    def plan_archive(
        self, before: When | None = None, sessions: Sessions | None = None
    ) -> ArchivePlan:
        """Plans to archive the sessions in view that ended `before`, or only the given ones."""
        if sessions is None:
            return archives.plan_archive(self._store, self._view, seconds(before))
        only = {session_of(self._store, session).id for session in several(sessions)}
        return archives.plan_archive(self._store, EVERYTHING, seconds(before), only)

    def archive(self, plan: ArchivePlan, progress: Progress = no_progress) -> Archived:
        """Moves raw logs out of the store. Facts, receipts and the ledger stay."""
        with self._writing():
            done = archives.archive(self._store, plan, progress)
            note_job(self._store, Job.ARCHIVE)
            return done

    def restore(self, sessions: Sessions) -> int:
        """Brings archived sessions' raw logs back, and returns how many events came back."""
        with self._writing():
            found = [session_of(self._store, session) for session in several(sessions)]
            events = sum(archives.restore(self._store, session) for session in found)
            note_job(self._store, Job.RESTORE)
            return events

    def archive_problems(self) -> list[str]:
        """Says which archives are missing or damaged."""
        return archive_problems(self._store, self.home)

    def back_up(self, into: Path | str | None = None) -> BackedUp:
        """Makes and checks a backup, in a new folder inside `into`, by default `backups`."""
        folder = back_up(self._store, Path(into) if into else None)
        return BackedUp(folder, archive_problems(self._store, Home.at(folder)))

    def plan_forget(
        self,
        *,
        text: str | None = None,
        fact: FactOrId | None = None,
        session: SessionOrId | None = None,
        project: ProjectOrName | None = None,
        secrets: bool = False,
    ) -> ForgetPlan:
        """Returns what forgetting one of these would erase. `text` matches in every project."""
        store, named = self._store, [x for x in (text, fact, session, project) if x is not None]
        if len(named) != (0 if secrets else 1):
            raise MemtuiError("Name one thing to forget: text, fact, session, project or secrets.")
        if text is not None:
            target = erasing.text_target(text)
        elif fact is not None:
            target = erasing.fact_target(fact_of(store, fact))
        elif session is not None:
            target = self._session_target(session)
        elif project is not None:
            target = erasing.project_target(store, project_of(store, project))
        else:
            target = Target(What.SECRETS)
        return erasing.plan_forget(store, target)

    def forget(self, plan: ForgetPlan, progress: Progress = no_progress) -> list[str]:
        """Erases for good, from the store, its archives, backups, rules files and vaults.

        Returns what may still hold it, and why.
        """
        store = self._store
        with self._writing():
            self._agents.erase_own_copies(store.home)
            facts = [fact.id for fact in plan.facts]
            drop_forgotten_facts(store, facts + self._published_in_old_words(plan.target))
            words = prepare_vaults(store, plan)
            problems = erasing.forget(store, plan.target, progress)
            problems += forget_in_vaults(store, words) + refresh_published(store)
        return plan.out_of_reach + problems

    def finish_erasure(self) -> None:
        """Finishes an erasure that was killed in its last step, when it had no target left."""
        if space.is_rebuild_pending(self.home):
            with self._writing(), exclusively(self.home), suppress(StoreError):
                space.rebuild(self._store)

    def sweep(self, budget_seconds: float = 10.0) -> Swept:
        """Expires stale proposals and compacts the store, within a budget of time."""
        with self._writing():
            return sweep(self._store, budget_seconds)

    def start_afresh(self) -> Path | None:
        """Goes on without a store that was lost. Returns its last backup, which stays."""
        with self._writing():
            return start_afresh(self._store)

    def close_for_deletion(self) -> None:
        """Closes the store so that it can be deleted. Whatever still reads finds an empty one."""
        store = self._store
        store.close()
        store.db = sqlite3.connect(":memory:", isolation_level=None)
        store.db.row_factory = sqlite3.Row
        migrate(store.db, store.home.store)

    def _session_target(self, session: SessionOrId) -> Target:
        try:
            return erasing.session_target(session_of(self._store, session))
        except NotFoundError:
            if target := erasing.target_in_backups(self.home, printable(str(session))):
                return target
            raise

    def _published_in_old_words(self, target: Target) -> list[int]:
        """Returns the facts whose published wording matches. A shared file keeps old ones."""
        if target.what not in (What.TEXT, What.SECRETS):
            return []
        erasure = erasure_of(self._store, target)
        return [n for n, words in published_facts(self._store) if erasure.reaches(words)]
