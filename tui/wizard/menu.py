"""The wizard's first step."""

from ...core.upkeep.archive import DEFAULT_DAYS
from ...core.upkeep.space import store_size
from ..plans import size
from . import forgetting, keeping, uninstalling
from .steps import Option, Situation, Step


def menu(here: Situation) -> Step:
    return Step(
        "Archive, back up, forget or uninstall",
        [f"The store takes {size(store_size(here.store))}. Nothing changes until you confirm."],
        options=[
            Option(
                f"Archive logs older than {DEFAULT_DAYS} days",
                "in all projects; facts stay",
                lambda: keeping.archive_older(here, str(DEFAULT_DAYS)),
            ),
            Option("Archive by another age", "", lambda: keeping.ask_age(here)),
            Option("Archive a project", "", lambda: keeping.ask_project(here)),
            Option(
                "Archive the marked sessions",
                f"{len(here.marked) or 'none'} marked",
                lambda: keeping.archive_marked(here),
            ),
            Option(
                "Back up", "the store and its archives", lambda: keeping.ask_backup_folder(here)
            ),
            Option("Forget", "a text or a project, for good", lambda: forgetting.ask_what(here)),
            Option("Uninstall", "from every agent", lambda: uninstalling.review_changes(here)),
        ],
    )
