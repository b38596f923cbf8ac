"""What an audit returns: an agent's sources, their lines, and what is wrong with each."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from ..model import Fact
from ..recall.preview import Brief

BRIEF = "brief"  # a source's kind, beside "rules" and "notes"


class When(StrEnum):
    """When an agent loads a source."""

    ALWAYS = "always"
    PATHS = "paths"  # once it works on certain files
    ON_DEMAND = "on_demand"
    NEVER = "never"


class Mark(StrEnum):
    """What is the matter with a line, the gravest first."""

    OVERRULED = "overruled"
    DISPUTED = "disputed"
    STALE = "stale"
    PAST_LIMIT = "past_limit"
    REPEATED = "repeated"
    ONLY_HERE = "only_here"  # no other agent that the person uses is told it


class Place(NamedTuple):
    file: str  # empty for the brief
    line: int | None = None


@dataclass(frozen=True)
class Finding:
    mark: Mark
    why: str = ""  # how it was overruled, or what the repository no longer has
    other: Fact | None = None  # its rival, or what holds instead
    places: tuple[Place, ...] = ()  # of the rival, or of the repeats
    conflict_id: int | None = None
    is_noted: bool = False  # its agent writes the file anew, and has been left a correction


@dataclass
class Line:
    """An item of a source, or a line between its items."""

    number: int
    text: str  # without its secrets
    fact: Fact | None = None
    last: int = 0  # of an item that runs over several lines
    is_cut: bool = False  # it lies past the agent's limit
    findings: list[Finding] = field(default_factory=list)

    @property
    def marks(self) -> list[Mark]:
        found = {finding.mark for finding in self.findings}
        return [mark for mark in Mark if mark in found]


@dataclass
class Source:
    """The brief, a rules file or a note."""

    file: str  # empty for the brief
    kind: str
    when: When
    lines: list[Line]
    tokens: int  # of what is loaded
    why: str = ""  # of when it loads, or of its limit
    paths: tuple[str, ...] = ()
    imported_by: str = ""
    cut: range = range(0)  # the lines past the limit
    cut_tokens: int = 0
    problem: str = ""
    agents: tuple[str, ...] = ()  # of a file that this agent lacks: those that load it

    @property
    def marks(self) -> dict[Mark, int]:
        counts = Counter(mark for line in self.lines for mark in line.marks)
        return {mark: counts[mark] for mark in Mark if counts[mark]}


@dataclass(frozen=True)
class Audit:
    agent: str
    folder: str
    brief: Brief
    sources: list[Source]  # the brief comes first
    others: list[str]  # the other agents that the person uses
    lacking: list[Source]  # their files, with only the lines that this agent is never told
    unread: list[str]  # the files that have changed since they were followed, or never were

    @property
    def tokens(self) -> int:
        """What each session starts with."""
        return sum(source.tokens for source in self.sources if source.when is When.ALWAYS)

    @property
    def later_tokens(self) -> int:
        """What a session may load besides."""
        later = (When.PATHS, When.ON_DEMAND)
        return sum(source.tokens for source in self.sources if source.when in later)
