"""`memory.transfer`: importing, exporting, and checking what was exported as a vault."""

import os
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

from ..config.edit import keep_vault, stop_keeping_vault
from ..config.load import VaultSettings, load_config
from ..errors import MemtuiError
from ..exporters.graph.write import Graph, read_graph, write_graph
from ..exporters.json_export import Exported, export_json, write_export
from ..exporters.vault.sync import settings_of, write_vault
from ..exporters.vault.writer import Report
from ..importers.destination import Destination
from ..importers.outcome import MOST_SHOWN, Outcome
from ..judging.waiting import Judged
from ..lint import lint
from ..lint.store import Problem
from ..model import Receipt
from ..store.database import Store
from ..store.view import EVERYTHING, GLOBAL_ONLY
from .arguments import several
from .changes import Changes
from .context import Area, Progress, no_progress

__all__ = ["MOST_SHOWN", "Graph", "Outcome", "Problem", "Transfer", "VaultExport"]


@dataclass(frozen=True)
class VaultExport:
    """What an export to an Obsidian vault wrote."""

    settings: VaultSettings
    report: Report
    is_kept_current: bool


class Transfer(Area):
    """An export covers what is in view."""

    def import_path(
        self,
        path: Path | str,
        *,
        everywhere: bool = False,
        mine: bool = False,
        dry_run: bool = False,
        progress: Progress = no_progress,
    ) -> Outcome:
        """Imports a rules file, another tool's memory or an export, as one step of undo.

        `mine` says that an export or a store is the person's own, and not someone else's.
        """
        from ..importers.run import import_path

        memory = self._memory
        destination = Destination(
            memory.folder,
            chosen=bool(memory.caller.project) and not memory.chosen_view,
            everywhere=everywhere,
            is_mine=mine,
            prefers_global=memory.chosen_view == GLOBAL_ONLY,
        )

        def judge_in(store: Store) -> Callable[[], Judged]:
            return Changes(store, memory.caller.judging).judge

        with nullcontext() if dry_run else self._writing():
            return import_path(
                self._store,
                Path(path),
                destination,
                preview=dry_run,
                progress=progress,
                judge_in=judge_in,
            )

    def may_be_mine(self, path: Path) -> bool:
        """Whether it matters whose it is: an export, or another tool's store."""
        from ..importers.run import may_be_mine

        return may_be_mine(path)

    def export_json(self, to: Path | str | TextIO, progress: Progress = no_progress) -> Exported:
        """Writes all that is in view, raw logs included, to a file or a stream."""
        self._memory.require_named_project()
        if isinstance(to, Path | str):
            return export_json(self._store, self._target(to), self._view, progress)
        return write_export(self._store, to, self._view, progress)

    def export_graph(
        self, path: Path | str, who: Callable[[Receipt], str] = lambda receipt: receipt.speaker
    ) -> Graph:
        """Writes one HTML file with a graph of the project, or outside any, of all projects."""
        self._memory.require_named_project()
        graph = read_graph(
            self._store, EVERYTHING if self._view == GLOBAL_ONLY else self._view, who
        )
        write_graph(graph, self._target(path).absolute())
        return graph

    def export_vault(
        self,
        folder: Path | str,
        *,
        keep_current: bool | None = None,
        per_project: bool | None = None,
        raw_logs: bool | None = None,
        take_over: bool = False,
    ) -> VaultExport:
        """Writes the view as an Obsidian vault. What is left as None stays as it was.

        An export into an earlier one keeps its projects, and adds this one.
        """
        store = self._store
        with self._writing():
            settings = self._vault_settings(_vault_folder(folder), take_over)
            if per_project is not None:
                settings = replace(settings, per_project=per_project)
            if raw_logs is not None:
                settings = replace(settings, raw_logs=raw_logs)
            report = write_vault(store, settings, take_over)
            was_kept = store.config.vault.path == settings.path
            is_kept = was_kept if keep_current is None else keep_current
            if is_kept and settings != store.config.vault:
                keep_vault(store.home, settings)
            elif was_kept and not is_kept:
                stop_keeping_vault(store.home)
            store.config = replace(store.config, vault=load_config(store.home).vault)
        return VaultExport(settings, report, is_kept)

    def lint(
        self, vaults: Path | str | Iterable[Path | str] = (), *, fix: bool = False
    ) -> list[Problem]:
        """Finds broken links, orphans and stale pages, in the store and by default every vault."""
        with self._writing() if fix else nullcontext():
            return lint(self._store, [*map(_vault_folder, several(vaults))], fix)

    def _target(self, path: Path | str) -> Path:
        """Returns the file to export to. An agent may make one, but not replace one."""
        if os.path.lexists(path):
            self._memory.caller.require_person()
        return Path(path)

    def _vault_settings(self, root: Path, take_over: bool) -> VaultSettings:

        earlier = settings_of(self._store, root, take_over)
        subfolders = self._store.config.vault.subfolders
        settings = earlier or VaultSettings(str(root), subfolders=subfolders)
        self._memory.require_named_project()
        if self._view == EVERYTHING:
            return replace(settings, projects=())
        if not (project := self._memory.project) or (earlier and not earlier.projects):
            return settings
        return replace(settings, projects=tuple(dict.fromkeys((*settings.projects, project.path))))


def _vault_folder(given: Path | str) -> Path:
    if not given:
        raise MemtuiError("Name the vault's folder.")
    return Path(os.path.realpath(os.path.expanduser(given)))
