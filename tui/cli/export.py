"""`export`, in each of its formats."""

from __future__ import annotations

import sys
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from ...core.api import Memory
from ...core.api.transfer import VaultExport
from ...core.errors import MemtuiError
from ...core.files import typed_path
from ...core.text.display import plural
from ..format import words
from . import display, json_output
from .context import opened, whole_unless_named
from .prompts import progress_bar

if TYPE_CHECKING:
    from ...core.api.transfer import Graph


def export(options: Namespace) -> None:
    write = {"json": _json, "html": _graph, "obsidian": _vault}[_format(options)]
    with opened(options) as memory:
        write(memory, options)


def _format(options: Namespace) -> str:
    switches = (options.keep_current, options.per_project, options.raw_logs)
    is_vault = options.take_over or any(switch is not None for switch in switches)
    is_page = options.path.lower().endswith((".html", ".htm"))
    name: str = options.format or ("obsidian" if is_vault else "html" if is_page else "json")
    if is_vault and name != "obsidian":
        options.usage_error("the vault's flags go with --format obsidian")
    if options.path == "-" and name != "json":
        options.usage_error("only --format json goes to standard output")
    return name


def _json(memory: Memory, options: Namespace) -> None:
    path, transfer = typed_path(options.path), whole_unless_named(memory, options).transfer
    to_file = options.path != "-"
    with progress_bar("Exporting") as progress:
        done = transfer.export_json(path if to_file else _utf8_stdout(), progress)
    if to_file and options.json:
        json_output.emit({"path": str(path.absolute()), **done.counts, "problems": done.problems})
    elif to_file:
        held = (  # as `import` and `sessions` count them
            plural(done.counts["facts"], "fact"),
            plural(done.counts["sessions"] - done.subagents, "session"),
            plural(done.counts["events"] - done.titles, "event"),
        )
        display.say(f"Exported {', '.join(held)} to {path}")
    if done.problems:
        raise MemtuiError(f"{done.problems[0]} The export holds everything else.")


def _utf8_stdout() -> TextIO:
    stdout = sys.__stdout__  # not the progress bar's stand-in
    if stdout is None:
        raise MemtuiError("Standard output is closed. Name a file to export to.")
    stdout.reconfigure(encoding="utf-8")
    return stdout


def _graph(memory: Memory, options: Namespace) -> None:
    path = typed_path(options.path).absolute()
    graph = memory.transfer.export_graph(path, lambda said: words.who(said.speaker, said.agent))
    if options.json:
        json_output.emit({"path": str(path), **json_output.graph(graph)})
    else:
        display.say("\n".join(_graph_summary(graph, path)))


def _graph_summary(graph: Graph, path: Path) -> list[str]:
    def both(facts: int, sessions: int) -> str:
        return f"{plural(facts, 'fact')} and {plural(sessions, 'session')}"

    lines = [f"Wrote {both(graph.facts, graph.sessions)} ({graph.title}) to {path}"]
    if graph.facts_left_out or graph.sessions_left_out:
        left_out = both(graph.facts_left_out, graph.sessions_left_out)
        lines.append(f"{left_out} didn't fit. Export one project to see more of it.")
    if mapped := graph.definitions + graph.definitions_left_out:
        lines.append(f"It holds {graph.definitions:,} of {plural(mapped, 'code definition')}.")
    if len(graph.nodes) > graph.most_drawn:
        lines.append(f"It draws {graph.most_drawn} nodes at a time, and searches them all.")
    return [*lines, "Open it in a browser. It needs no network, and it quotes your sessions."]


def _vault(memory: Memory, options: Namespace) -> None:
    done = memory.transfer.export_vault(
        options.path,
        keep_current=options.keep_current,
        per_project=options.per_project,
        raw_logs=options.raw_logs,
        take_over=options.take_over,
    )
    if options.json:
        where = {"path": done.settings.path, "kept_current": done.is_kept_current}
        json_output.emit({**where, **asdict(done.report)})
    else:
        display.say("\n".join(_vault_summary(done)))
    if problems := done.report.problems:
        more = f" ({plural(len(problems), 'problem')} in all)" if len(problems) > 1 else ""
        raise MemtuiError(problems[0] + more)


def _vault_summary(done: VaultExport) -> list[str]:
    settings, report, is_kept = done.settings, done.report, done.is_kept_current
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
