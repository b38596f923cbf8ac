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

        Unless `thorough`, subfolders aren't searched for new files.
        """
        from ..follow.run import follow, project_to_follow

        memory = self._memory
        with self._writing(agents_too=True):
            if memory.chosen_view == EVERYTHING:
                return follow(self._store, thorough=thorough, progress=progress)
            is_global = memory.chosen_view == GLOBAL_ONLY
            project = None if is_global else project_to_follow(self._store, memory.folder)
            projects = [project] if project else []
            return follow(self._store, projects, thorough=thorough, progress=progress)

    def list(self) -> list[FollowedFile]:
        """Returns the followed files in view, with each one's problem, if it has any."""
        return followed_files(self._store, self._view)
