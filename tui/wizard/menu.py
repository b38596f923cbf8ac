"""The wizard's first step."""

from ...core.api.maintenance import DEFAULT_DAYS
from ..format.maintenance import size
from . import archive, forget, uninstall
from .steps import AppState, Option, Step


def menu(state: AppState) -> Step:
    taken = size(state.memory.maintenance.store_size())
    return Step(
        "Archive, back up, forget or uninstall",
        [f"The store takes {taken}. Nothing changes until you confirm."],
        options=[
            Option(
                f"Archive logs older than {DEFAULT_DAYS} days",
                "in all projects; facts stay",
                lambda: archive.archive_older(state, str(DEFAULT_DAYS)),
            ),
            Option("Archive by another age", "", lambda: archive.ask_age(state)),
            Option("Archive a project", "", lambda: archive.ask_project(state)),
            Option(
                "Archive the marked sessions",
                f"{len(state.marked) or 'none'} marked",
                lambda: archive.archive_marked(state),
            ),
            Option(
                "Back up", "the store and its archives", lambda: archive.ask_backup_folder(state)
            ),
            Option("Forget", "a text or a project, for good", lambda: forget.ask_what(state)),
            Option("Uninstall", "from every agent", lambda: uninstall.review_changes(state)),
        ],
    )
