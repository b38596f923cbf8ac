"""What a tool call acts on: which project, and which facts an agent may be told of."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from ...core.api import EVERYTHING, Memory
from ...core.errors import NotFoundError
from ...core.model import Fact, Scope, Status
from ...core.paths import Home
from ..memory import local_caller, open_memory


@dataclass(frozen=True)
class Setup:
    """How the server was started."""

    home: Home
    folder: str
    everything: bool  # reads cover every project
    shared: bool  # by many projects, as over HTTP, so a call may name its own


@contextmanager
def memory_for(setup: Setup, agent: str, session: str, named: str) -> Iterator[Memory]:
    """Opens memory for one call: in the project that it names, or else in the server's."""
    caller = local_caller(setup.folder, actor=agent, session=session)
    view = EVERYTHING if setup.everything and not named else None
    with open_memory(setup.home, caller, view) as memory:
        if named:
            memory.caller = replace(caller, project=_folder_named(memory, named))
        yield memory


def _folder_named(memory: Memory, named: str) -> str:
    paths = [p.path for p in memory.projects.list() if named in (p.name, p.path)]
    if len(paths) == 1:
        return paths[0]
    # A client's relative path means nothing here, and a misspelling mustn't start a project.
    if os.path.isabs(named) and os.path.isdir(named):
        return named
    raise NotFoundError(f"There is no project {named!r}. Give its folder as an absolute path.")


def sees(memory: Memory, fact: Fact) -> bool:
    """Whether a fact is in the call's view."""
    return fact.scope is Scope.GLOBAL or memory.view.project_id in (None, fact.project_id)


def why_not_memory(fact: Fact) -> str:
    """Says why a fact never was in force. Of such a fact, an agent isn't even given the words."""
    if fact.status is Status.PROPOSED:
        return " yet: it waits in the user's inbox"
    if fact.status is Status.REJECTED:
        return ": the user rejected it"
    return ": the user never accepted it" if fact.expired else ""


def fact_named(memory: Memory, name: str) -> Fact:
    """Returns the fact with an id such as m12, if it is or was in force."""
    if not (number := re.fullmatch(r"\[?[mM#]?([0-9]{1,17})\]?", name)):
        raise NotFoundError(f"{name!r} is not a fact's id, which looks like m12 or 12.")
    label = f"m{int(number[1])}"
    found = [fact for fact in memory.facts.get_many([int(number[1])]) if sees(memory, fact)]
    if not found:
        raise NotFoundError(f"There is no fact {label} here. memory_recall finds facts.")
    if reason := why_not_memory(found[0]):
        raise NotFoundError(f"{label} is not memory{reason}.")
    return found[0]
