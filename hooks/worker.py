"""The worker: started by a hook, alone under its lock, and gone as soon as it is idle."""

import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from threading import Thread

from ..core.capture.clean import safe_text
from ..core.capture.ingest import ingest
from ..core.config.load import load_config
from ..core.errors import LockedStoreError, MemtuiError, StoreError
from ..core.exporters.rules_file import refresh_published, refresh_rules_files
from ..core.maintenance.daily_backup import back_up_if_due
from ..core.maintenance.sweep import sweep_if_due
from ..core.model import Project
from ..core.paths import Home
from ..core.store.clean_up import next_fact
from ..core.store.database import Store, as_store_errors
from ..core.store.open import open_store
from ..core.store.pauses import Pause, open_pauses
from ..core.store.projects import find_project
from ..core.store.published import last_action
from . import spool
from .background.catch_up import catch_up, clear_leftovers, reach_of
from .background.jobs import Job, load_job
from .background.local_models import wake_local_models
from .health import capture_stamp
from .spool import HANDED_LOCK, take_lock

# An agent may write to its transcript after the hook, so an entry is read until it is this old.
SETTLE_SECONDS = 1.5
PAUSE_SECONDS = 0.25
GONE = "The {} hook named a transcript that wasn't there. Keep the file, or send `turns` instead."
TRIES = 3
LOCKED_TRIES = 12
VERIFY_ROUNDS = 2  # the second is for what was captured during the first


class Worker:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.data = str(home.data)
        self.jobs: dict[str, Job] = {}
        self.callers: dict[str, Job] = {}  # the latest of each agent that was being captured
        self.closed: set[str] = set()  # sessions whose agent has quit
        self.saw_start = False  # turns get vectors between sessions, so a turn loads no model
        self.unverified: dict[tuple[str, str], Job] = {}  # the latest by session and folder
        self.starts: list[Job] = []  # since the files were last followed

    def run(self) -> None:
        """Works until the spool is empty, or the store or the config is in no state for that."""
        for _ in range(LOCKED_TRIES):
            try:
                self._collect()
                with open_store(self.home) as store:
                    self._work(store)
                return
            except Exception as error:
                spool.note_fault(self.data, _explanation(error))
                self._collect()
                for job in self.jobs.values():
                    with suppress(OSError):
                        job.strip()
                if not isinstance(error, LockedStoreError):
                    return

    def _work(self, store: Store) -> None:
        self._drain(store)
        # Live sessions don't wait for old ones.
        problems = _clean_up(store, lambda: self._step(store))
        problems += catch_up(store, [*self.callers.values()], lambda: self._step(store))
        self._drain(store)
        for _ in range(VERIFY_ROUNDS):
            jobs, self.unverified = self.unverified.values(), {}
            starts, self.starts = self.starts, []
            problems += _check_projects(store, [*starts, *jobs], lambda: self._step(store))
            self._drain(store)
        for problem in (problems + refresh_published(store))[:1]:
            spool.note_fault(self.data, problem)
        if store.config.model.is_on:
            from .background.model.worker import wake_model

            wake_model(store, self.closed)
        wake_local_models(store, self.saw_start or bool(self.closed))
        clear_leftovers(self.home)
        sweep_if_due(store)
        back_up_if_due(store)

    def _drain(self, store: Store) -> None:
        while self._step(store):
            time.sleep(PAUSE_SECONDS)

    def _collect(self) -> None:
        names = spool.entries(self.data)
        jobs = ((name, self.jobs.get(name) or load_job(self.home, name)) for name in names)
        self.jobs = {name: job for name, job in jobs if job}

    def _step(self, store: Store) -> bool:
        """Takes one look at every entry. Returns whether any is left."""
        self._collect()
        if not self.jobs:
            return False
        store.config = load_config(self.home)
        now = time.time()
        noted = [job for job in self.jobs.values() if self._attempt(job, lambda j: j.note(store))]
        before = last_action(store)
        for job in noted:
            settled = job.call.event == "start" or not 0 <= now - job.at < SETTLE_SECONDS
            if self._attempt(job, lambda j: self._capture(store, j)) and settled:
                if job.lost_its_transcript:
                    spool.note_fault(self.data, GONE.format(job.call.host))
                job.path.unlink(missing_ok=True)
        if last_action(store) != before:
            refresh_rules_files(store)
            wake_local_models(store)
        return bool(spool.entries(self.data))

    def _attempt(self, job: Job, step: Callable[[Job], None]) -> bool:
        """Returns whether the step worked. Only a fault of the store stops all work."""
        try:
            with as_store_errors(self.home.store):
                step(job)
        except StoreError:
            raise
        except Exception as error:
            job.failures += 1
            if job.failures >= TRIES:
                job.set_aside(self.home, _explanation(error))
            return False
        return True

    def _capture(self, store: Store, job: Job) -> None:
        if job.capturing:
            self.callers[job.call.host] = job
            self.unverified[job.call.session, job.call.folder] = job
            self.starts += [job] if job.call.event == "start" else []
        if job.call.event == "stop" and not (job.capturing and _is_unpaused(store, job)):
            from .background.follow import hold_back_notes

            hold_back_notes(store, job)
        self.saw_start |= job.call.event == "start"
        if job.closes_session:
            self.closed.add(job.call.session)
        if not ((files := job.transcripts()) or job.call.turns):
            return
        job.found_words = True
        usual, store.config = store.config, job.config or store.config
        try:
            job.take_turns(store)
            reach = reach_of(self.home, job.call.host, job.call.folder)
            report = ingest(store, files, reach=reach, plain=job.plain, trusted=job.trusted)
        except MemtuiError as error:
            # At a prompt, a new transcript may not yet show what it is.
            if job.call.event == "prompt" and not isinstance(error, StoreError):
                return
            raise
        finally:
            store.config = usual
        if report.problems:
            raise MemtuiError(report.problems[0])
        if job.capturing:
            capture_stamp(self.home).touch(0o600)


def main(data: str, settings: str, handed: str = "") -> None:
    os.chdir(data)  # so that it holds on to no project's folder
    if handed:
        os.closerange(3, HANDED_LOCK)
        os.closerange(HANDED_LOCK + 1, 256)
    lock = HANDED_LOCK if handed else take_lock(data)
    while lock is not None:
        worker = Worker(Home(Path(data), Path(settings)))
        worker.run()
        os.close(lock)
        # A hook that came just before the lock was released has started no worker.
        unseen = set(spool.entries(data)) - worker.jobs.keys()
        lock = take_lock(data) if unseen else None


def _clean_up(store: Store, meanwhile: Callable[[], object]) -> list[str]:
    """Returns its problem, if any. That must not stop the rest of the work."""
    if not next_fact(store):
        return []
    from ..core.maintenance.clean_up import clean_up  # slow, and needed once

    def progress(done: int, total: int) -> None:
        meanwhile()

    try:
        with as_store_errors(store.home.store):
            clean_up(store, progress)
    except StoreError:
        raise
    except Exception as error:
        return [f"The clean-up after the upgrade stopped: {_explanation(error)}"]
    return []


def _check_projects(store: Store, jobs: list[Job], meanwhile: Callable[[], object]) -> list[str]:
    """Follows files and checks memory against checkouts, while `meanwhile` captures.

    Returns problems.
    """
    projects, problems = _captured_projects(store, jobs), list[str]()

    def check_all() -> None:
        problems.extend(_follow(store.home, projects, jobs))
        for project in projects:
            problems.extend(_verify(store.home, project))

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


def _follow(home: Home, projects: list[Project], jobs: list[Job]) -> list[str]:
    """What is wrong with a file is no fault of capture. `doctor` tells of that."""
    try:
        from .background.follow import follow_projects

        with open_store(home) as store:
            follow_projects(store, projects, jobs)
    except LockedStoreError:
        pass  # the next turn looks again
    except Exception as error:
        return [f"Rules files and notes weren't followed: {_explanation(error)}"]
    return []


def _verify(home: Home, project: Project) -> list[str]:
    try:
        from ..core.verify.project import verify  # slow, and often not needed

        with open_store(home) as store:
            return verify(store, project, routine=True).problems
    except LockedStoreError:
        return []  # the next turn looks again
    except Exception as error:
        return [f"Memory wasn't checked against {project.path}: {_explanation(error)}"]


def _captured_projects(store: Store, jobs: Iterable[Job]) -> list[Project]:
    pauses = open_pauses(store)
    found = (
        project
        for job in jobs
        if job.capturing and os.path.isdir(job.call.folder)
        if (project := find_project(store, job.call.folder))
        if not any(_covers(pause, project, job) for pause in pauses)
    )
    return [*dict.fromkeys(found)]


def _is_unpaused(store: Store, job: Job) -> bool:
    """Whether no pause is for this very session."""
    return Pause(session=job.call.session) not in open_pauses(store)


def _covers(pause: Pause, project: Project, job: Job) -> bool:
    return pause.project_id in (None, project.id) and pause.session in (None, job.call.session)


def _explanation(error: Exception) -> str:
    cause = str(error) if isinstance(error, MemtuiError) else f"{type(error).__name__}: {error}"
    return safe_text(cause)[:500]


if __name__ == "__main__":
    main(*sys.argv[1:])
