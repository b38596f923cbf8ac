"""Decides how far a source is believed: by where it lies and what the person says."""

import os
from collections import Counter
from pathlib import Path

from ..agents import AGENTS
from ..errors import UnreadableError
from ..model import Authority, Scope, Status
from ..repo.folders import parts
from ..text.display import plural
from .records import ImportedMemory, Owner, Source

# In an agent's own folder. Its plugins, skills and worktrees hold other people's files.
OWN_RULES = ("rules", "instructions", "windsurf")
OWN_NOTES = ("projects",)
CHECKOUTS = (".git", ".hg", ".jj", ".svn")
PROJECTS_STORES = (".claude", ".agents")


def is_persons_own(path: Path, subfolders: tuple[str, ...] = OWN_RULES) -> bool:
    """Whether it lies where an agent keeps the person's files for all projects."""
    if (home := agents_home(path)) is None or _repository_around(path):
        return False
    below = path.relative_to(home).parts
    return len(below) <= 1 or below[0] in subfolders


def is_home(folder: Path) -> bool:
    """Whether it is the person's home folder, or one of their agents'."""
    return folder.resolve() == Path.home().resolve() or agents_home(folder) == folder


def project_around(path: Path, searched: Path | None) -> Path | None:
    """The project that a file came with. A download has no `.git`, so `searched` may be it."""
    beside = path.parent.parent if path.parent.name in PROJECTS_STORES else None
    folders = (_repository_around(path), searched, None if agents_home(path) else beside)
    return next((folder for folder in folders if folder and not is_home(folder)), None)


def leads_out(path: Path, project: Path | None) -> bool:
    """Whether a path links out of its project, as a clone's may to any file of the person's."""
    return project is not None and not path.resolve().is_relative_to(project.resolve())


def refuse_link_out(path: Path) -> None:
    if leads_out(path, project := project_around(path, None)):
        raise UnreadableError(
            f"{path} is a link that leads out of {project}. To import what it leads to, name"
            f" {path.resolve()} itself."
        )


def limit_authority(source: Source, path: Path, project: Path | None, is_mine: bool) -> None:
    """Lowers the authority and the scope of a store or an export that isn't the person's own."""
    if is_mine or (not project and is_persons_own(path, OWN_NOTES)):
        source.owner = Owner.PERSON
        return
    source.may_be_mine = True
    for memory in source.memories:
        memory.authority = min(memory.authority, Authority.AGENT)
    if project:
        source.owner = Owner.STRANGER
        _keep_in_project(source, project)
        source.notes.append(f"{path.name} came with a project, so its facts stay in that project.")
    if source.owner is Owner.STRANGER:
        _disown(source)


def _repository_around(path: Path) -> Path | None:
    """The checkout that a file lies in, or that a link leads into. A home folder is none."""
    home = agents_home(path)
    not_projects = {folder.resolve() for folder in (Path.home(), home) if folder}
    # People link their agents' settings to a repository of dotfiles.
    for spelling in (path,) if home else (path, path.resolve()):
        for folder in (spelling, *spelling.parents):
            if folder.resolve() == Path.home().resolve():
                break
            is_checkout = any(os.path.exists(folder / mark) for mark in CHECKOUTS)
            if is_checkout and folder.resolve() not in not_projects:
                return folder
    return None


def agents_home(path: Path) -> Path | None:
    homes = [Path.home() / agent.home for agent in AGENTS.values() if agent.home]
    variables = (agent.home_variable for agent in AGENTS.values() if not agent.moves_into_clones)
    homes += [Path(folder) for name in variables if (folder := os.environ.get(name))]
    spellings = (spelling for home in homes for spelling in (home, home.resolve()))
    return next((home for home in spellings if path.is_relative_to(home)), None)


def _keep_in_project(source: Source, project: Path) -> None:
    """A store knows its project by the folder on its author's machine, which may be any."""
    source.memories = [memory for memory in source.memories if not leads_out(memory.file, project)]
    named = Counter(parts(memory.project)[-1] for memory in source.memories if memory.project)
    for memory in source.memories:
        if memory.project and len(named) > 1 and parts(memory.project)[-1] != project.name:
            _send_to_inbox(memory)
        memory.project = str(project.resolve())
    source.projects, source.remotes = set(), {}


def _disown(source: Source) -> None:
    everywhere = [memory for memory in source.memories if memory.scope is Scope.GLOBAL]
    if waiting := sum(map(_send_to_inbox, everywhere)):
        source.notes.append(
            f"Sent {plural(waiting, 'fact')} that it calls global to the inbox, for one project."
        )
    for memory in source.memories:
        memory.scope = Scope.PROJECT
        if memory.status is Status.REJECTED:  # or it would go on rejecting the person's words
            memory.status = Status.SUPERSEDED
    if next(iter(source.logs), None):
        source.notes.append("Left out its sessions, whose prompts would count as your words.")
    source.logs = ()


def _send_to_inbox(memory: ImportedMemory) -> bool:
    """Returns whether it is there now. What no longer holds stays as it is."""
    if memory.status in (Status.CURRENT, Status.DISPUTED):
        memory.status = Status.PROPOSED
    return memory.status is Status.PROPOSED
