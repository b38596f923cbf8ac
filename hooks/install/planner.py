"""Works out each file's change from an agent's description."""

import copy
import difflib
from collections.abc import Sequence
from pathlib import Path

from ...core.errors import RefusedError
from ...core.paths import Home
from ..agents.base import Block, Hooks, Host, OwnFile, Part, Setup
from . import blocks, disk, entries, records
from .document import SYNTAXES, Document
from .entries import Entry
from .layout import Layout, digest
from .plan import AgentPlan, Change, LeftAlone
from .recorded import current_records, parts_in
from .records import Record
from .removal import layout_of, without_ours

RESTART = "Restart any agent that is running."
PRIVATE = "Keep the changed files out of commits: they name paths on this machine."
UNTRIED = "Check that memtui's tools show up in each agent. Some setups follow only vendors' docs."


class Planner:
    def __init__(self, home: Home, installing: bool) -> None:
        self.home = home
        self.installing = installing
        # Through a symlink, two agents may share a file. The second builds on the first's change.
        self._planned: dict[Path, str | None] = {}
        self.records = current_records(home)

    def plan(self, host: Host, project: Path | None, wherever: bool = False) -> AgentPlan:
        """`wherever` adds the files that it had in other folders, as under another CODEX_HOME."""
        agent = AgentPlan(host.name, host.title, project)
        files: dict[Path, list[Part]] = {}
        for part in host.parts(Setup(self.home, host.name, project)):
            files.setdefault(part.file, []).append(part)
        for record in sorted(self.records.values(), key=lambda r: r.path) if wherever else ():
            is_same = (record.host, record.project) == (host.name, project and str(project))
            if is_same and record.path and (parts := parts_in(self.home, record)):
                files.setdefault(Path(record.path), parts)
        for path, parts in files.items():
            self._plan_file(host, agent, path, parts)
        if project and self.installing and not files:
            agent.left_alone.append(LeftAlone(project, f"{host.title} has no settings by project"))
        if agent.changes and self.installing:
            agent.todo += [RESTART, *host.todo]
            agent.todo += [] if host.run_for_real else [UNTRIED]
            agent.todo += [*host.project_todo, PRIVATE] if project else []
        return agent

    def _plan_file(self, host: Host, agent: AgentPlan, path: Path, parts: list[Part]) -> None:
        record = self.records.get(records.file_for(self.home, host.name, agent.project, path))
        shared = [part for part in parts if isinstance(part, Entry)]
        target, before = disk.real(path), None
        try:
            before = self._planned[target] if target in self._planned else disk.read(path)
            if isinstance(parts[0], OwnFile):
                change = self._own_file(parts[0], before, record)
            elif isinstance(parts[0], Block):
                change = self._block(parts[0], before, record)
            elif self.installing:
                change = _add(host, agent, shared, before, record)
            else:
                change = _change(shared, before, without_ours(shared, before, record))
            if change.after != before:
                disk.check_writable(path)
                agent.changes.append(change)
                self._planned[target] = change.after
            else:
                agent.unchanged.append(change)
        except RefusedError as error:
            is_fault = before is None or not isinstance(parts[0], OwnFile)
            if self.installing:
                snippet = parts[0].text if isinstance(parts[0], Block) else _snippet(shared)
                agent.left_alone.append(LeftAlone(path, str(error), snippet, is_fault))
            elif record or "memtui" in (before or ""):
                agent.left_alone.append(LeftAlone(path, str(error), is_fault=is_fault))

    def _own_file(self, part: OwnFile, before: str | None, record: Record | None) -> Change:
        if before is not None and before != part.text:
            if record and record.written != digest(before):
                raise RefusedError("it was edited after memtui wrote it")
            if not record and entries.MARK not in before:
                raise RefusedError("it differs from memtui's own")
        after = part.text if self.installing else None
        diff = _diff((before or "").splitlines(), (after or "").splitlines())
        return Change(part.file, f"{_verb(before, after)} {part.what}", diff, before, after)

    def _block(self, part: Block, before: str | None, record: Record | None) -> Change:
        original = without_ours([part], before, record)
        after = blocks.add(before or "", part) if self.installing else original
        old, new = (blocks.present(text or "", part) for text in (before, after))
        diff = _diff(old.splitlines(), new.splitlines())
        layout = layout_of([part], original, after)
        return Change(part.file, f"{_verb(old, new)} rules", diff, before, after, layout)


def _add(
    host: Host, agent: AgentPlan, parts: list[Entry], before: str | None, record: Record | None
) -> Change:
    path = parts[0].file
    document = Document(path, before)
    if not (host.reads_comments or document.syntax.is_strict(document.text)):
        raise RefusedError(f"it has comments or a trailing comma, which {host.title} may not read")
    for part in parts:
        try:
            entries.add(draft := copy.copy(document), part)
            document = draft  # a part goes in whole or not at all
        except RefusedError as error:
            if len(parts) == 1:
                raise
            agent.left_alone.append(LeftAlone(path, str(error), _snippet([part]), is_fault=True))
    after = before if document.text == (before or "") else document.text
    return _change(
        parts, before, after, layout_of(parts, without_ours(parts, before, record), after)
    )


def _change(
    parts: list[Entry], before: str | None, after: str | None, layout: Layout | None = None
) -> Change:
    path = parts[0].file
    trees = Document(path, before).tree, Document(path, after).tree
    steps = []
    for part in parts:
        old, new = (entries.listed(tree, [part]) for tree in trees)
        if old != new:
            count = len(new or old)
            noun = f"{count} hook{'s' * (count > 1)}" if isinstance(part, Hooks) else "MCP server"
            steps.append(f"{_verb(old, new)} {noun}")
    diff = _diff(*(entries.listed(tree, parts) for tree in trees))
    return Change(path, ", ".join(steps) or "update settings", diff, before, after, layout)


def _verb(old: object, new: object) -> str:
    return "update" if old and new else "add" if new else "remove"


def _diff(old: Sequence[str], new: Sequence[str]) -> str:
    lines = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
    return "\n".join(f"{line[0]} {line[1:]}" for line in lines if line[0] != "@")


def _snippet(parts: Sequence[Entry]) -> str:
    tree = {key: value for part in parts for key, value in entries.wanted(part).items()}
    return SYNTAXES[parts[0].file.suffix].render(tree) if parts else ""
