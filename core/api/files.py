"""`memory.files`: the rules files and agents' notes that are followed."""

from ..capture.report import Followed
from ..store.followed import FollowedFile, followed_files
from ..store.view import EVERYTHING, GLOBAL_ONLY
from .context import Area, Progress, no_progress

__all__ = ["Files", "Followed", "FollowedFile"]


class Files(Area):
    """Following only reads them, and tells no agent anything new."""

    def follow(self, *, thorough: bool = True, progress: Progress = no_progress) -> Followed:
        """Brings memory in step with the files in view that have changed. It can be interrupted.

        Unless `thorough`, one project's subfolders aren't searched for new files.
        """
        from ..follow.run import follow, follow_all, project_to_follow

        memory, store = self._memory, self._store
        with self._writing(agents_too=True):
            if memory.chosen_view == EVERYTHING:
                return follow_all(store, memory.folder_if_any, progress)
            is_global = memory.chosen_view == GLOBAL_ONLY
            project = None if is_global else project_to_follow(store, memory.folder)
            return follow(store, [project] if project else [], thorough=thorough, progress=progress)

    def is_due(self) -> bool:
        """Whether any project's files have changed since they were followed. It opens none."""
        from ..follow.run import is_due

        return is_due(self._store, self._memory.folder_if_any)

    def list(self) -> list[FollowedFile]:
        """Returns the followed files in view, with each one's problem, if it has any."""
        return followed_files(self._store, self._view)
