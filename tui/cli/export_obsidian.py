"""`export --format obsidian`."""

import os
from argparse import Namespace
from dataclasses import asdict, replace
from pathlib import Path

from ...core.config.vault import VaultSettings
from ...core.config.vault_switch import keep_current, stop_keeping
from ...core.errors import MemtuiError, NotFoundError
from ...core.exporters.vault.sync import settings_of, write_vault
from ...core.exporters.vault.writer import Report
from ...core.store.database import Store
from ...core.store.projects import get_project
from ...core.text.display import plural
from . import display, json_output
from .context import own_store, view_of


def vault_folder(given: str) -> Path:
    if not given:
        raise MemtuiError("Name the vault's folder.")
    return Path(os.path.realpath(os.path.expanduser(given)))


def export(options: Namespace) -> None:
    root = vault_folder(options.path)
    with own_store() as store:
        settings = _settings(store, root, options)
        report = write_vault(store, settings, options.take_over)
        was_kept = store.config.vault.path == settings.path
        is_kept = was_kept if options.keep_current is None else options.keep_current
        if is_kept and settings != store.config.vault:
            keep_current(store.home, settings)
        elif was_kept and not is_kept:
            stop_keeping(store.home)
    if options.json:
        json_output.emit({"path": str(root), "kept_current": is_kept, **asdict(report)})
    else:
        display.say("\n".join(_summary(settings, report, is_kept)))
    if report.problems:
        more = f" ({plural(len(report.problems), 'problem')} in all)" * (len(report.problems) > 1)
        raise MemtuiError(report.problems[0] + more)


def _settings(store: Store, root: Path, options: Namespace) -> VaultSettings:
    """An export into an earlier one keeps its layout and its projects, and adds this project."""
    earlier = settings_of(store, root, options.take_over)
    settings = earlier or VaultSettings(str(root), subfolders=store.config.vault.subfolders)
    flags = {name: getattr(options, name) for name in ("per_project", "raw_logs")}
    settings = replace(settings, **{name: on for name, on in flags.items() if on is not None})
    project_id = view_of(store, options).project_id
    if options.project and not project_id:
        raise NotFoundError(f"memtui knows no project at {options.project}.")
    if options.all:
        return replace(settings, projects=())
    if not project_id or (earlier and not earlier.projects):
        return settings
    projects = (*settings.projects, get_project(store, project_id).path)
    return replace(settings, projects=tuple(dict.fromkeys(projects)))


def _summary(settings: VaultSettings, report: Report, is_kept: bool) -> list[str]:
    changes = {"added": report.added, "updated": report.updated, "removed": report.removed}
    changed = ", ".join(f"{len(paths):,} {what}" for what, paths in changes.items() if paths)
    scope = plural(len(settings.projects), "project") if settings.projects else "all projects"
    lines = [
        f"{settings.path} has {plural(report.pages, 'page')} on {scope}:"
        f" {changed or 'nothing changed'}."
    ]
    if settings.projects:
        lines.append("--all adds your other projects.")
    if report.edited:
        lines.append(f"Your edits stay in {plural(len(report.edited), 'page')}.")
    lines += [f"What you wrote on a removed page is in {path}." for path in report.kept_notes]
    lines.append(f"Open the folder in Obsidian, and start at {report.index}.")
    lines.append(
        "memtui keeps it current." if is_kept else "To have it kept current, add --keep-current."
    )
    return lines
