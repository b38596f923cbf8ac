"""What an install or an uninstall would do. Making a plan changes nothing."""

from dataclasses import dataclass, field
from pathlib import Path

from ...core.paths import Home
from .layout import Layout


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
