"""Builds the demo: a few weeks of made-up history, captured into a throwaway store.

Its people talk too loosely for the offline distiller. So each session comes with a model's answer,
which passes the same checks as any other.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import clock
from ..capture.ingest import ingest
from ..config.load import Config
from ..config.recall import Limits
from ..llm.submit import submit_answer
from ..paths import Home
from ..recall.brief import brief
from ..semantic.files import OFF, made_model_folder
from ..store.database import Store
from ..store.facts import facts_by_id
from ..store.open import open_store
from ..store.projects import find_project
from ..store.sessions import main_session_id
from ..store.tellings import Telling, record_tellings
from ..store.view import NO_PROJECT
from .files import follow_files, made_up_home, write_files
from .scripts import Script, all_scripts
from .transcripts import write_claude, write_codex

WRITERS = {"claude": write_claude, "codex": write_codex}


@contextmanager
def whole_demo() -> Iterator[Home]:
    """Yields the demo with its agents' own files. Meanwhile the home folder is a made-up one."""
    with made_up_home() as folder:
        write_files(folder)
        with demo_home(folder.as_posix()) as home:
            with open_store(home, Config()) as store:
                follow_files(store, folder)
            yield home


@contextmanager
def demo_home(projects: str = "/demo") -> Iterator[Home]:
    """Yields a data folder that holds the demo's history, and deletes it afterwards."""
    with tempfile.TemporaryDirectory(prefix="memtui-demo-", ignore_cleanup_errors=True) as folder:
        home, transcripts = Home.at(Path(folder)), Path(folder, "transcripts")
        # Or a shared cache would have it judged, by a process that may outlive the folder.
        (made_model_folder(home) / OFF).touch()
        with open_store(home, Config()) as store:
            for script in all_scripts(clock.now(), projects):
                _play(store, script, transcripts)
        yield home


def _play(store: Store, script: Script, transcripts: Path) -> None:
    told = _brief(store, script)
    ingest(store, WRITERS[script.host](transcripts, script, script.steps(told)), distill=False)
    if session_id := main_session_id(store, script.id):
        submit_answer(store, session_id, script.answer(told))


def _brief(store: Store, script: Script) -> dict[int, str]:
    """Records what the session's start hook would have told it, and returns those facts."""
    project = find_project(store, script.cwd)
    _, ids = brief(store.db, project.id if project else NO_PROJECT, script.start, Limits())
    # Projects are read one after another, so a global fact may be from this session's future.
    told = {f.id: f.text for f in facts_by_id(store, ids) if f.valid_from < script.start}
    tellings = [Telling(fact_id, script.id, script.host, "brief", script.start) for fact_id in told]
    record_tellings(store, tellings)
    return told
