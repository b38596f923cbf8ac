"""After capture, the worker checks memory against the checkouts that agents worked in."""

import os
from collections.abc import Callable, Iterable
from threading import Thread

from ...core.capture.clean import safe_text
from ...core.errors import LockedStoreError, MemtuiError
from ...core.model import Project
from ...core.paths import Home
from ...core.store.database import Store
from ...core.store.open import open_store
from ...core.store.pauses import Pause, open_pauses
from ...core.store.projects import find_project
from .jobs import Job

PAUSE_SECONDS = 0.25


def verify_projects(
    store: Store, jobs: Iterable[Job], meanwhile: Callable[[], object]
) -> list[str]:
    """Verifies the jobs' projects on a thread, while `meanwhile` captures. Returns problems."""
    projects, problems = _captured_projects(store, jobs), list[str]()

    def check_all() -> None:
        for project in projects:
            problems.extend(_check(store.home, project))

    if projects:
        thread = Thread(target=check_all)
        thread.start()
        try:
            while thread.is_alive():
                meanwhile()
                thread.join(PAUSE_SECONDS)
        finally:
            thread.join()
    return [safe_text(problem)[:500] for problem in problems]


def _check(home: Home, project: Project) -> list[str]:
    try:
        from ...core.verify.project import verify  # slow, and often not needed

        with open_store(home) as store:
            return verify(store, project, routine=True).problems
    except LockedStoreError:
        return []  # the next turn looks again
    except Exception as error:
        cause = error if isinstance(error, MemtuiError) else f"{type(error).__name__}: {error}"
        return [f"Memory wasn't checked against {project.path}: {cause}"]


def _captured_projects(store: Store, jobs: Iterable[Job]) -> list[Project]:
    pauses = open_pauses(store)
    found = (
        project
        for job in jobs
        if job.capturing and job.call.folder and os.path.isdir(job.call.folder)
        if (project := find_project(store, job.call.folder))
        if not any(_covers(pause, project, job) for pause in pauses)
    )
    return [*dict.fromkeys(found)]


def _covers(pause: Pause, project: Project, job: Job) -> bool:
    return pause.project_id in (None, project.id) and pause.session in (None, job.call.session)
