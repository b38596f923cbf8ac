"""The wizard's first step."""

from ...core.api.maintenance import DEFAULT_DAYS
from ..format.maintenance import size
from . import archive, forget, uninstall
from .steps import Option, Situation, Step


def menu(here: Situation) -> Step:
    taken = size(here.memory.maintenance.store_size())
    return Step(
        "Archive, back up, forget or uninstall",
        [f"The store takes {taken}. Nothing changes until you confirm."],
        options=[
            Option(
                f"Archive logs older than {DEFAULT_DAYS} days",
                "in all projects; facts stay",
                lambda: archive.archive_older(here, str(DEFAULT_DAYS)),
            ),
            Option("Archive by another age", "", lambda: archive.ask_age(here)),
            Option("Archive a project", "", lambda: archive.ask_project(here)),
            Option(
                "Archive the marked sessions",
                f"{len(here.marked) or 'none'} marked",
                lambda: archive.archive_marked(here),
            ),
            Option(
                "Back up", "the store and its archives", lambda: archive.ask_backup_folder(here)
            ),
            Option("Forget", "a text or a project, for good", lambda: forget.ask_what(here)),
            Option("Uninstall", "from every agent", lambda: uninstall.review_changes(here)),
        ],
    )
