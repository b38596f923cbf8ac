"""A plan of edits to people's files, and what came of it, as plain values."""

from dataclasses import dataclass, field
from pathlib import Path

from ..model import Fact
from ..text.saved import Saved

MENDED, WRITTEN = "mended", "written"  # in the ledger


@dataclass(frozen=True)
class Target:
    """A file that a fact can be written into."""

    name: str  # such as "AGENTS.md", or for the person's global file its agent's name
    path: str
    exists: bool
    is_global: bool
    label: str


@dataclass(frozen=True)
class Step:
    """One stretch of an edit. Each counts from the text as the steps before it left it."""

    fact_id: int
    start: int
    length: int
    removed: str | None  # None: it may not be stored


@dataclass(frozen=True)
class Entry:
    """What the ledger will say."""

    verb: str
    fact: Fact
    why: str


@dataclass(frozen=True)
class NewLine:
    fact: Fact
    quote: str
    line: int
    last_line: int


@dataclass(frozen=True)
class Work:
    """What it takes to carry out an edit."""

    target: Path  # with no link in it
    before: str  # a digest
    saved: Saved
    steps: list[Step]
    entries: list[Entry]
    written: list[NewLine]
    corrects: str  # for a note to an agent: the folder of its own notes
    needs: str  # a file that must be edited first
    root: Path | None  # the repository that the file belongs to


@dataclass(frozen=True)
class Edit:
    path: str
    diff: str  # with secrets redacted
    creates: bool
    outside: str  # where the path leads, if it is a link out of the repository
    note: str  # anything else that the person should know first
    can_be_undone: bool
    work: Work = field(repr=False)


@dataclass(frozen=True)
class Plan:
    edits: list[Edit]
    problems: list[str] = field(default_factory=list)  # what can't be mended, and why

    @property
    def diff(self) -> str:
        return "".join(edit.diff for edit in self.edits)

    @property
    def outside(self) -> list[str]:
        return [edit.outside for edit in self.edits if edit.outside]


@dataclass(frozen=True)
class Applied:
    files: list[str]  # that were written
    problems: list[str]  # why the others weren't
    summary: str
