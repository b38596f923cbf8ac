"""Carries out a plan."""

import os
from contextlib import suppress

from ...core.errors import MemtuiError, RefusedError
from ...core.files import write_atomically
from ...core.paths import Home
from ..launcher import write_launcher
from . import disk, records
from .plan import AgentPlan, Change, Plan


def apply(plan: Plan) -> None:
    """Changes nothing if a file is no longer as the plan found it. Safe to plan and run again."""
    first_changes = {disk.real(change.path): change for change in reversed(plan.changes)}
    for change in first_changes.values():
        _check_unchanged(change)
    place = plan.home.data
    try:
        if plan.installing:
            write_launcher(plan.home)
        made = {folder for record in records.load_all(plan.home) for folder in record.folders}
        for agent in plan.agents:
            for change in agent.changes:
                place = change.path
                _write(plan, agent, change, made)
            if not (plan.installing or agent.left_alone):
                _tidy(plan.home, agent)
    except OSError as error:
        raise MemtuiError(f"Couldn't write {error.filename or place}: {error.strerror}.") from None


def _write(plan: Plan, agent: AgentPlan, change: Change, made: set[str]) -> None:
    target = disk.real(change.path)
    if change.before is not None:
        records.back_up(plan.home, change.path, change.before)
    _check_unchanged(change)
    made.update(str(folder) for folder in target.parents if not folder.exists())
    folders = [str(folder) for folder in target.parents if str(folder) in made]
    record = None
    if change.after is None:
        target.unlink()
        _remove_empty(folders)
    else:
        write_atomically(target, change.after.encode())
        if plan.installing:
            project = str(agent.project) if agent.project else None
            written = records.digest(change.after)
            record = records.Record(agent.host, project, written, change.original, folders)
    records.save(plan.home, agent.host, agent.project, change.path, record)


def _tidy(home: Home, agent: AgentPlan) -> None:
    """After files that the person has already cleaned or deleted."""
    for record in records.forget(home, agent.host, agent.project):
        _remove_empty(record.folders)


def _remove_empty(folders: list[str]) -> None:
    for folder in folders:
        with suppress(OSError):
            os.rmdir(folder)


def _check_unchanged(change: Change) -> None:
    with suppress(RefusedError):
        if disk.read(change.path) == change.before:
            return
    raise RefusedError(f"{change.path} changed in the meantime and was left alone. Try again.")
