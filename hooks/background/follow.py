"""After a turn the worker follows that project's files, and now and then every project's."""

import os
import time

from ...core.follow.run import follow, keep_notes_private, may_have_new_files
from ...core.model import Project
from ...core.repo.folder_patterns import covers
from ...core.store.database import Store
from ...core.store.projects import list_projects
from .jobs import Job

EVERY_SECONDS = 3600
LONGEST_TURN = 3600
WAIT_SECONDS = 2  # for an import or a backup. The next turn looks again


def follow_projects(store: Store, projects: list[Project], jobs: list[Job]) -> None:
    """`projects` are those of the `jobs`, which were captured."""
    looked = store.home.data / "followed"
    # MEMTUI_EXCLUDE and MEMTUI_FOLLOW may hold for every session or for one.
    given = [job.config.environment for job in jobs if job.config]
    if any(variables.get("follow") is False for variables in given):
        return
    excluded = tuple(folder for variables in given for folder in variables.get("exclude", ()))
    known = list_projects(store) if excluded else []
    avoided = [project.id for project in known if covers(excluded, project.path)]
    if looked.exists() and 0 <= time.time() - looked.stat().st_mtime < EVERY_SECONDS:
        thorough = any(job.call.event == "start" for job in jobs) or any(
            may_have_new_files(store, project, time.time() - LONGEST_TURN) for project in projects
        )
    else:
        looked.touch(0o600)
        projects, thorough = [*projects, *list_projects(store)], True
    follow(store, projects, thorough=thorough, avoided=avoided, wait=WAIT_SECONDS)


def hold_back_notes(store: Store, job: Job) -> None:
    """Keeps what an agent noted in a session that isn't captured from being followed later."""
    if os.path.isdir(job.call.folder):
        keep_notes_private(store, job.call.folder, job.at - LONGEST_TURN)
