"""Writes a plan's changes to the agents' files, and keeps a record of each."""

import os
from contextlib import suppress

from ...core.errors import MemtuiError, RefusedError
from ...core.files import write_atomically
from ...core.paths import Home
from ..launcher import write_launcher
from ..settings_files.document import read_exactly, real_path
from . import records
from .layout import digest
from .plan import AgentPlan, Change, Plan


def apply(plan: Plan) -> None:
    """Carries out the plan, or changes nothing if a file is no longer as the plan found it."""
    first_changes = {real_path(change.path): change for change in reversed(plan.changes)}
    for change in first_changes.values():
        _check_unchanged(change)
    place = plan.home.data
    try:
        records.drop_copies(plan.home)
        if plan.installing:
            write_launcher(plan.home)
        made = {folder for record in records.load_all(plan.home) for folder in record.folders}
        for agent in plan.agents:
            for change in agent.changes:
                place = change.path
                _write(plan, agent, change, made)
            if plan.installing:
                _record_unchanged(plan.home, agent)
            else:
                _drop_stale_records(plan.home, agent)
    except OSError as error:
        raise MemtuiError(f"Couldn't write {error.filename or place}: {error.strerror}.") from None


def _write(plan: Plan, agent: AgentPlan, change: Change, made: set[str]) -> None:
    target = real_path(change.path)
    _check_unchanged(change)
    made.update(str(folder) for folder in target.parents if not folder.exists())
    folders = [str(folder) for folder in target.parents if str(folder) in made]
    if change.after is None:
        target.unlink()
        _remove_empty(folders)
    else:
        write_atomically(target, change.after.encode())
    if plan.installing:
        _record(plan.home, agent, change, folders)
    else:
        records.file_for(plan.home, agent.host, agent.project, change.path).unlink(missing_ok=True)


def _record(home: Home, agent: AgentPlan, change: Change, folders: list[str]) -> None:
    project, written = str(agent.project) if agent.project else None, digest(change.after or "")
    record = records.Record(agent.host, project, written, folders, str(change.path), change.layout)
    records.save(home, records.file_for(home, agent.host, project, change.path), record)


def _record_unchanged(home: Home, agent: AgentPlan) -> None:
    """Records files that needed no change, as in a copied folder, so that `uninstall` knows."""
    for change in () if agent.project else agent.unchanged:
        if change.after and not records.load(home, agent.host, None, change.path):
            _record(home, agent, change, [])


def _drop_stale_records(home: Home, agent: AgentPlan) -> None:
    """Drops the records of files that the person has cleaned or deleted, or that are lost."""
    clean = {"", *(str(change.path) for change in agent.unchanged)}
    installation = agent.host, agent.project and str(agent.project)
    for file, record in records.by_file(home).items():
        if (record.host, record.project) == installation and record.path in clean:
            file.unlink()
            _remove_empty(record.folders)


def _remove_empty(folders: list[str]) -> None:
    for folder in folders:
        with suppress(OSError):
            os.rmdir(folder)


def _check_unchanged(change: Change) -> None:
    with suppress(RefusedError):
        if read_exactly(change.path) == change.before:
            return
    raise RefusedError(f"{change.path} changed in the meantime and was left alone. Try again.")
