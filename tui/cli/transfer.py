"""The commands that bring memory in and take it out: `import`, `export` and `lint`."""

import sys
from argparse import Namespace
from dataclasses import asdict
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TextIO

from ...core.api import Memory
from ...core.api.transfer import Graph, Outcome, Problem, VaultExport
from ...core.errors import MemtuiError
from ...core.files import typed_path
from ...core.text.display import plural
from ..format import words
from ..format.maintenance import NOTHING_TO_IMPORT, import_sections, import_summary
from . import display, json_output
from .context import opened, whole_unless_named
from .prompts import YES, agreed, answer_to, may_ask, progress_bar

PREVIEW_LINES = 25
IS_IT_YOURS = "Is this your own memory? What it says will count as your words. [y/N] "
ADD_MINE = "If it is your own, add --mine to import all of it as yours."
REDO_AS_MINE = "If it is your own, run `memtui undo`, then import it with --mine."
SHOWN_ALIKE = 10


def import_(options: Namespace) -> None:
    """Shows a preview, asks if someone is there to answer, and imports as one step of undo."""
    path, asks = typed_path(options.path), may_ask(options)
    with opened(options) as memory:
        is_mine = options.mine or (
            asks and not options.dry_run and _is_said_to_be_mine(memory, path)
        )
        run = partial(
            memory.transfer.import_path, path, everywhere=options.everywhere, mine=is_mine
        )
        previews = asks or options.dry_run
        with progress_bar("Reading" if previews else "Importing") as progress:
            outcome = run(dry_run=previews, progress=progress)
        if outcome.may_be_mine:
            outcome.notes.append(ADD_MINE if previews or outcome.is_empty else REDO_AS_MINE)
        question = "" if outcome.is_empty else "Import it?"
        applied = agreed(options, _import_preview(path, outcome), question, reversible=True)
        if applied and previews:
            shown = outcome.notes
            with progress_bar("Importing") as progress:
                outcome = run(progress=progress)
            for note in outcome.notes:
                if note not in shown:
                    display.say(note)
    if options.json:
        json_output.emit({"applied": applied, **json_output.import_outcome(outcome)})
    elif applied:
        display.say(f"Imported: {import_summary(outcome)}. `memtui undo` takes it back.")


def export(options: Namespace) -> None:
    write = {"json": _export_json, "html": _export_graph, "obsidian": _export_vault}[
        _export_format(options)
    ]
    with opened(options) as memory:
        write(memory, options)


def lint(options: Namespace) -> None:
    with opened(options) as memory:
        problems = memory.transfer.lint(options.folders, fix=options.fix)
    if options.json:
        json_output.emit([*map(json_output.problem, problems)])
    else:
        _print_problems(problems)
    if faults := [problem for problem in problems if not (problem.fixed or problem.is_note)]:
        sys.stdout.flush()  # the summary comes last, also in a pipe
        fixable = sum(1 for problem in faults if problem.fix)
        hint = f" `memtui lint --fix` mends {fixable:,}." if fixable and not options.fix else ""
        raise MemtuiError(f"{plural(len(faults), 'problem')}.{hint}")
    if not options.json:
        display.say("Nothing is broken.")


def _is_said_to_be_mine(memory: Memory, path: Path) -> bool:
    return memory.transfer.may_be_mine(path) and answer_to(IS_IT_YOURS) in YES


def _import_preview(path: Path, outcome: Outcome) -> list[str]:
    gist = NOTHING_TO_IMPORT if outcome.is_empty else f"{import_summary(outcome)}."
    lines = [f"{path} ({outcome.system}): {gist}"]
    for heading, rows in import_sections(outcome, PREVIEW_LINES):
        lines += [f"{heading}:", *(f"  {row}" for row in rows)]
    return lines + outcome.notes


def _export_format(options: Namespace) -> str:
    switches = (options.keep_current, options.per_project, options.raw_logs)
    is_vault = options.take_over or any(switch is not None for switch in switches)
    is_page = options.path.lower().endswith((".html", ".htm"))
    name: str = options.format or ("obsidian" if is_vault else "html" if is_page else "json")
    if is_vault and name != "obsidian":
        options.usage_error("the vault's flags go with --format obsidian")
    if options.path == "-" and name != "json":
        options.usage_error("only --format json goes to standard output")
    return name


def _export_json(memory: Memory, options: Namespace) -> None:
    path, transfer = typed_path(options.path), whole_unless_named(memory, options).transfer
    to_file = options.path != "-"
    with progress_bar("Exporting") as progress:
        done = transfer.export_json(path if to_file else _utf8_stdout(), progress)
    if to_file:
        held = (  # as `import` and `sessions` count them
            plural(done.counts["facts"], "fact"),
            plural(done.counts["sessions"] - done.subagents, "session"),
            plural(done.counts["events"] - done.titles, "event"),
        )
        shape = {"path": str(path.absolute()), **done.counts, "problems": done.problems}
        display.result(options, shape, f"Exported {', '.join(held)} to {path}")
    if done.problems:
        raise MemtuiError(f"{done.problems[0]} The export holds everything else.")


def _utf8_stdout() -> TextIO:
    stdout = sys.__stdout__  # not the progress bar's stand-in
    if stdout is None:
        raise MemtuiError("Standard output is closed. Name a file to export to.")
    stdout.reconfigure(encoding="utf-8")
    return stdout


def _export_graph(memory: Memory, options: Namespace) -> None:
    path = typed_path(options.path).absolute()
    graph = memory.transfer.export_graph(path, lambda said: words.who(said.speaker, said.agent))
    display.result(options, json_output.graph(graph, path), *_graph_summary(graph, path))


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


def _export_vault(memory: Memory, options: Namespace) -> None:
    done = memory.transfer.export_vault(
        options.path,
        keep_current=options.keep_current,
        per_project=options.per_project,
        raw_logs=options.raw_logs,
        take_over=options.take_over,
    )
    where = {"path": done.settings.path, "kept_current": done.is_kept_current}
    display.result(options, {**where, **asdict(done.report)}, *_vault_summary(done))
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


def _print_problems(problems: list[Problem]) -> None:
    def kind(problem: Problem) -> tuple[bool, bool, str, str, bool]:
        return problem.is_note, problem.fixed, problem.check, problem.remedy, bool(problem.fix)

    for vault, own in groupby(problems, lambda problem: problem.vault):
        display.say((f"In the vault {vault}" if vault else "In the store", "bold"))
        alike = groupby(sorted(own, key=kind), kind)
        display.table((_problem_row([*group]) for _, group in alike), wide_column=2)


def _problem_row(alike: list[Problem]) -> list[display.Cell]:
    first = alike[0]
    lines = [f"{p.subject}: {p.finding}".removeprefix(": ") for p in alike[:SHOWN_ALIKE]]
    if more := len(alike) - len(lines):
        lines.append(f"and {more:,} more, which --json lists")
    state = (
        ("fixed", "green") if first.fixed else ("note", "dim") if first.is_note else ("FAIL", "red")
    )
    remedy = ""
    if first.remedy and not first.fixed:
        remedy = f"\n--fix: {first.remedy}" if first.fix else f"\n{first.remedy}"
    return [state, first.check, display.text("\n".join(lines), (remedy, "cyan"))]
