"""`memory.capture`: reading transcripts, distilling them again, and pausing capture."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ..agents import agent_name
from ..capture.report import Followed, Report
from ..errors import MemtuiError, NotFoundError, RefusedError
from ..model import PERSON
from ..store import clean_up as record
from ..store import pauses
from ..store.clean_up import Cleaned
from ..store.counts import CaptureTotals, capture_totals
from ..store.journal import next_to_undo
from ..store.pauses import Pause
from ..store.projects import project_root
from ..store.sessions import agents_id
from ..store.store_file import lost_at
from ..store.verdicts import Outcome
from ..store.view import EVERYTHING
from ..text.display import printable
from .arguments import SessionOrId, session_of, several
from .changes import Changes
from .context import Area, Progress, no_progress

if TYPE_CHECKING:
    from ..curate.undo import Undone
    from ..maintenance.redistill import Redistilling
    from ..transcripts.plain import PlainReader

__all__ = ["Capture", "Cleaned", "Pause", "Report"]

SHORTEST_SESSION_ID = 20


class Capture(Area):
    """Hooks capture sessions as they go on. This reads the rest, and pauses both."""

    def history(self) -> list[Path]:
        """Returns where the agents on this machine have left transcripts."""
        return self._agents.history()

    def count_transcripts(self, place: Path) -> int:
        """Counts the files in a place of `history` that could be transcripts."""
        from ..capture.files import transcript_files

        return sum(1 for _ in transcript_files(place)) if place.is_dir() else 1

    def ingest(
        self,
        paths: Path | str | Iterable[Path | str] | None = None,
        *,
        source: str | None = None,
        session_id: str | None = None,
        progress: Progress = no_progress,
    ) -> Report:
        """Reads what is new in transcripts, by default in all `history`. It can be interrupted.

        With no `paths`, it also follows rules files and agents' notes. `source` and
        `session_id` describe a transcript in the plain format.
        """
        from ..capture.ingest import ingest
        from ..exporters.rules_file import refresh_published

        named = [] if paths is None else [Path(path) for path in several(paths)]
        plain = self._plain_reader(named, source, session_id)
        places = self.history() if paths is None else named
        with self._writing(agents_too=True) as changes:
            self._agents.note_waiting_hooks(self._store)
            trusted = None if self._memory.actor == PERSON else self._whole_histories(places)
            report = ingest(self._store, places, progress, plain=plain, trusted=trusted)
            judged = changes.judge()
            report.facts = max(report.facts - judged.outcomes[Outcome.MERGED], 0)
            report.conflicts = max(report.conflicts + judged.conflicts, 0)
            if paths is None:
                report.followed = self._follow(changes, progress)
            refresh_published(self._store)  # the vault has pages for sessions that taught nothing
            return report

    def plan_redistill(self, progress: Progress = no_progress) -> "Redistilling":
        """Distils stored sessions again, and returns what `redistill` would change."""
        from ..maintenance.redistill import plan_redistill

        return plan_redistill(self._store, progress)

    def redistill(self, plan: "Redistilling") -> None:
        """Carries out the plan, as one step of undo. What the person has curated stays."""
        from ..maintenance.redistill import redistill

        with self._writing():
            redistill(self._store, plan)

    def is_clean_up_due(self) -> bool:
        """Whether an earlier version's guesses have yet to be judged again."""
        return bool(record.next_fact(self._store))

    def clean_up(self, progress: Progress = no_progress) -> Cleaned | None:
        """Takes an earlier version's junk out of memory, once. Returns what it did, if anything."""
        from ..maintenance.clean_up import clean_up

        with self._writing(agents_too=True):
            return clean_up(self._store, progress)

    def clean_up_news(self) -> Cleaned | None:
        """Returns what a clean-up did, to the first who asks after it has ended."""
        self._memory.caller.require_person()
        return record.take_news(self._store)

    def is_clean_up_next_to_undo(self) -> bool:
        """Whether a plain `undo` would reverse the last clean-up."""
        action_id = record.clean_up_action(self._store)
        return action_id is not None and action_id == next_to_undo(self._store)

    def undo_clean_up(self) -> "Undone":
        """Reverses the last clean-up, whatever has changed since. It isn't done again."""
        from ..curate.undo import undo_clean_up

        with self._writing():
            return undo_clean_up(self._store)

    def pause(self, session: SessionOrId | None = None) -> tuple[Pause, bool]:
        """Stops capturing the view, or one session. Returns the pause, and whether it is new."""
        with self._writing(agents_too=bool(session) or self._view != EVERYTHING):
            what = self._pause_of(session)
            return what, pauses.pause(self._store, what, self._agents.history_places())

    def unpause(self, session: SessionOrId | None = None) -> tuple[Pause, bool]:
        """Ends such a pause. Returns it, and whether there was one."""
        with self._writing():
            what = self._pause_of(session)
            return what, pauses.unpause(self._store, what, self._agents.history_places())

    def pauses(self) -> list[Pause]:
        """Returns the pauses that haven't ended, in every project."""
        return pauses.open_pauses(self._store)

    def totals(self) -> CaptureTotals:
        """Returns how much was read and kept, in the whole store."""
        return capture_totals(self._store)

    def is_on_here(self) -> bool:
        """Whether the settings let this folder be captured."""
        folder = self._memory.folder
        return self._store.config.for_folder(folder, project_root(folder)).sync

    def why_agents_cant_store(self) -> str:
        """Returns the pause or the setting that keeps the calling agent from storing, if any."""
        from ..curate.remember import require_capture, require_no_session_paused

        memory = self._memory
        project_id, session = memory.project.id if memory.project else None, memory.caller.session
        try:
            require_capture(self._store, project_id, memory.folder, session)
            if not session:
                require_no_session_paused(self._store, memory.actor, project_id)
        except RefusedError as reason:
            return str(reason)
        return ""

    def replaces_lost_store(self) -> bool:
        """Whether this store was made in the place of one that was deleted or emptied."""
        return lost_at(self._store.db) is not None

    def _follow(self, changes: Changes, progress: Progress) -> Followed:
        from ..follow.run import follow_all

        followed = follow_all(self._store, self._memory.folder_if_any, progress)
        before = changes.judged.conflicts
        followed.conflicts = max(followed.conflicts + changes.judge().conflicts - before, 0)
        return followed

    def _plain_reader(
        self, paths: list[Path], source: str | None, session_id: str | None
    ) -> "PlainReader | None":
        """Returns a reader for files of no agent's. In a folder, that takes a source or an id."""
        from ..transcripts.plain import PlainReader

        if not (source or session_id):
            if not paths or any(path.is_dir() for path in paths):
                return None
        elif not paths:
            raise MemtuiError("--source and --session-id describe a transcript. Name its file too.")
        host, session = agent_name(source or "plain"), printable(session_id or "")
        return PlainReader(host, session, self._memory.folder)

    def _whole_histories(self, paths: list[Path]) -> list[Path]:
        """Returns the histories that are named whole. An agent may have forged a single file."""
        named = [path.resolve() for path in paths]
        return [
            place for place in self.history() if any(map(place.resolve().is_relative_to, named))
        ]

    def _pause_of(self, session: SessionOrId | None) -> Pause:
        if not session:
            everything = self._view == EVERYTHING
            return Pause() if everything else Pause(project_id=self._memory.ensure_project().id)
        try:
            return Pause(session=agents_id(session_of(self._store, session).native_id))
        except NotFoundError:
            if len(name := printable(str(session))) < SHORTEST_SESSION_ID:
                raise
            return Pause(session=name)  # it may have said nothing yet
