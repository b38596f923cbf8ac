"""What is read from each source. Readers translate, and never judge or store."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from ..agents import agent_label
from ..errors import UnreadableError
from ..model import Authority, Kind, Scope, Status
from ..transcripts.base import Record


class UnknownFileError(UnreadableError):
    """A file is sound, but nothing to import. In a folder, it is skipped."""


class Owner(Enum):
    """Whose a source is. `authority.limit` decides."""

    PERSON = auto()  # they said so, or it lies in their agent's own folder
    UNKNOWN = auto()  # it may make global facts, but never speaks for the person
    STRANGER = auto()  # it came with a repository, or is someone else's export


@dataclass(frozen=True)
class Quote:
    text: str
    at: float | None = None
    session: str = ""  # the agent's own id, or its start


@dataclass(kw_only=True)
class ImportedMemory:
    """One statement as another system holds it."""

    key: str = ""  # the same at every import, and how others in the source refer to it
    text: str = ""
    file: Path
    line: int | None = None
    last_line: int | None = None  # other items may share its first line or its last
    at: float | None = None  # None: the source says so now, and gives no date
    confirmed_at: float | None = None
    quotes: list[Quote] = field(default_factory=list)
    authority: Authority = Authority.AGENT
    agent: str = ""  # the one that wrote it as a note to itself
    noted_in: tuple[str, ...] = ()  # the projects that such a note came from. None may be excluded
    status: Status = Status.CURRENT
    ended_at: float | None = None
    replaced_by: str = ""
    merged: bool = False  # into `replaced_by`, so it never stopped holding
    scope: Scope | None = Scope.PROJECT  # None: global, unless the person names a project
    project: str = ""  # a folder or a bare name; none: where the person is
    kind: Kind | None = None
    negated: bool = False
    confidence: float = 1.0
    rationale: str = ""
    alternatives: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    context: str = ""

    @property
    def speaker(self) -> str:
        """Who its receipt names, if it is an agent's note."""
        return notes_name(self.agent) if self.agent else ""


def notes_name(agent: str) -> str:
    return f"{agent_label(agent)}'s memory"


@dataclass
class Log:
    """One session's turns."""

    host: str
    records: list[Record]
    goal: str = ""
    outcome: str = ""


@dataclass
class Source:
    """All that one file, store or vault holds."""

    system: str
    memories: list[ImportedMemory] = field(default_factory=list)
    clashes: list[tuple[str, str, str]] = field(default_factory=list)  # two keys, and why
    logs: Iterable[Log] = ()  # read one at a time
    projects: set[str] = field(default_factory=set)  # those that only the logs name
    whole_file: Path | None = None  # a rule that has left this file no longer holds
    remotes: dict[str, list[str]] = field(default_factory=dict)  # of the projects that it names
    owner: Owner = Owner.UNKNOWN
    within: str = ""  # the folder of the project that it came with
    may_be_mine: bool = False  # more would come in if the person said that it is theirs
    is_shipped: bool = False  # found by searching a project's folder
    is_export: bool = False
    notes: list[str] = field(default_factory=list)
