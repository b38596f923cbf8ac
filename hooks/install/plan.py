"""Plans what an install or an uninstall does to each of the agents' files, and applies the plan."""

import copy
import difflib
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import MemtuiError, NotFoundError, RefusedError
from ...core.files import write_atomically
from ...core.paths import Home
from ...core.semantic.files import note_cache
from ...core.text.display import plural
from ..agents.base import Block, Hooks, Host, OwnFile, Part, Server, Setup
from ..agents.hosts import HOSTS
from ..launcher import write_launcher
from ..settings_files.document import SYNTAXES, Document, check_writable, read_exactly, real_path
from . import entries, records
from .entries import Entry
from .records import Layout, Record, current_records, digest, layout_of, parts_in, without_ours

RESTART = "Restart any agent that is running."
PRIVATE = "Keep the changed files out of commits: they name paths on this machine."
RULES_ONLY = "{} takes MCP servers only for the user: run `memtui install {}` as well."
UNTRIED = "Check that memtui's tools show up in each agent. Some setups follow only vendors' docs."


@dataclass(frozen=True)
class Change:
    path: Path
    summary: str
    diff: str  # of our entries only
    # Whole files, which may hold secrets. None stands for no file.
    before: str | None = field(repr=False)
    after: str | None = field(repr=False)
    layout: Layout | None = field(default=None, repr=False)  # for uninstalling; None: no file


@dataclass(frozen=True)
class LeftAlone:
    path: Path
    reason: str
    snippet: str = ""  # what to add by hand
    is_fault: bool = False  # memtui's entries are missing from it, or remain in it


@dataclass
class AgentPlan:
    host: str
    title: str
    project: Path | None
    changes: list[Change] = field(default_factory=list)
    left_alone: list[LeftAlone] = field(default_factory=list)
    todo: list[str] = field(default_factory=list)
    unchanged: list[Change] = field(default_factory=list)  # the files that are right already


@dataclass(frozen=True)
class Plan:
    home: Home
    installing: bool
    agents: list[AgentPlan]

    @property
    def changes(self) -> list[Change]:
        return [change for agent in self.agents for change in agent.changes]


def detect() -> list[str]:
    """The agents that have been used here, or whose known program is on the PATH."""
    return [
        name
        for name, host in HOSTS.items()
        if os.path.isdir(host.folder()) or (host.in_terminal and shutil.which(name))
    ]


def plan_install(home: Home, hosts: Sequence[str], project: Path | None = None) -> Plan:
    if project and not os.path.isdir(project):
        raise NotFoundError(f"{project} is not a folder.")
    planner, place = _Planner(home, installing=True), project and real_path(project)
    return Plan(home, True, [planner.plan(host, place) for host in _named(hosts)])


def plan_uninstall(
    home: Home, hosts: Sequence[str], project: Path | None = None, everywhere: bool = False
) -> Plan:
    """Takes our entries out. `everywhere` adds each project and folder that they were put in."""
    places = [(host, project and real_path(project)) for host in _named(hosts)]
    if everywhere:
        known = {(r.host, r.project) for r in records.load_all(home) if r.project}
        places += [(HOSTS[name], Path(folder)) for name, folder in sorted(known) if name in hosts]
    planner = _Planner(home, installing=False)
    return Plan(
        home, False, [planner.plan(*place, everywhere or bool(project)) for place in places]
    )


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
            note_cache(plan.home)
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


def _named(names: Sequence[str]) -> list[Host]:
    for name in names:
        if name not in HOSTS:
            raise NotFoundError(f"There is no agent called {name}. Name one of {', '.join(HOSTS)}.")
    return [HOSTS[name] for name in dict.fromkeys(names)]


class _Planner:
    def __init__(self, home: Home, installing: bool) -> None:
        self.home = home
        self.installing = installing
        # Through a symlink, two agents may share a file. The second builds on the first's change.
        self._planned: dict[Path, str | None] = {}
        self.records = current_records(home)

    def plan(self, host: Host, project: Path | None, wherever: bool = False) -> AgentPlan:
        """One agent's changes. `wherever` adds its files in other folders that it once used."""
        agent = AgentPlan(host.name, host.title, project)
        files: dict[Path, list[Part]] = {}
        for part in (usual := host.parts(Setup(self.home, host.name, project))):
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
            if project and not any(isinstance(part, Server) for part in usual):
                agent.todo.append(RULES_ONLY.format(host.title, host.name))
            agent.todo += [*host.project_todo, PRIVATE] if project else []
        return agent

    def _plan_file(self, host: Host, agent: AgentPlan, path: Path, parts: list[Part]) -> None:
        record = self.records.get(records.file_for(self.home, host.name, agent.project, path))
        shared = [part for part in parts if isinstance(part, Entry)]
        target, before = real_path(path), None
        try:
            before = self._planned[target] if target in self._planned else read_exactly(path)
            if isinstance(parts[0], OwnFile):
                change = self._own_file(parts[0], before, record)
            elif isinstance(parts[0], Block):
                change = self._block(parts[0], before, record)
            elif self.installing:
                change = _add(host, agent, shared, before, record)
            else:
                change = _change(shared, before, without_ours(shared, before, record))
            if change.after != before:
                check_writable(path)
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
        after = entries.add_block(before or "", part) if self.installing else original
        old, new = (entries.block_in(text or "", part) for text in (before, after))
        diff = _diff(old.splitlines(), new.splitlines())
        layout = layout_of([part], original, after)
        return Change(part.file, f"{_verb(old, new)} rules", diff, before, after, layout)


def _add(
    host: Host, agent: AgentPlan, parts: list[Entry], before: str | None, record: Record | None
) -> Change:
    path = parts[0].file
    document = Document(path, before)
    if not (host.reads_comments or document.is_strict):
        raise RefusedError(f"it has comments or a trailing comma, which {host.title} may not read")
    for part in parts:
        try:
            entries.add_entry(draft := copy.copy(document), part)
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
            noun = plural(len(new or old), "hook") if isinstance(part, Hooks) else "MCP server"
            steps.append(f"{_verb(old, new)} {noun}")
    diff = _diff(*(entries.listed(tree, parts) for tree in trees))
    return Change(path, ", ".join(steps) or "update settings", diff, before, after, layout)


def _verb(old: object, new: object) -> str:
    return "update" if old and new else "add" if new else "remove"


def _diff(old: Sequence[str], new: Sequence[str]) -> str:
    lines = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
    return "\n".join(f"{line[0]} {line[1:]}" for line in lines if line[0] != "@")


def _snippet(parts: Sequence[Entry]) -> str:
    tree = {key: value for part in parts for key, value in entries.settings_with_only(part).items()}
    return SYNTAXES[parts[0].file.suffix].render(tree) if parts else ""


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
    record = Record(agent.host, project, written, folders, str(change.path), change.layout)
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
