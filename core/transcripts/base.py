"""`Reader`, and the records that it yields. They are never changed, but freezing them is slow."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any

from ..json_limits import LONGEST_FOLDER
from ..model import EventKind


class Purpose(Enum):
    """What a tool is for, which decides what is kept of its calls."""

    SHELL = auto()
    TEST = auto()
    EDIT = auto()
    PLAN = auto()
    DELEGATE = auto()
    ASK = auto()
    EXPLORE = auto()
    BOOKKEEPING = auto()
    MEMTUI = auto()
    OTHER = auto()


@dataclass(slots=True)
class Origin:
    """The session that a record belongs to, as of that record."""

    session: str
    subagent: str = ""
    folder: str = ""
    branch: str = ""
    opened_at: float = 0.0
    scripted: bool = False

    def __post_init__(self) -> None:
        self.folder = self.folder[:LONGEST_FOLDER]


@dataclass(slots=True)
class Said:
    kind: EventKind
    text: str


@dataclass(slots=True)
class ToolCall:
    call_id: str
    name: str
    purpose: Purpose
    target: str  # the command, the plan, or the files with one on each line
    input: dict[str, Any]
    changes: dict[str, Any] | None = None  # by file, where the agent logs them apart


@dataclass(slots=True)
class ToolResult:
    call_id: str
    text: str
    failed: bool
    declined: bool = False  # by the person; `text` is then what they said, if anything


@dataclass(slots=True)
class Rewound:
    """The person took back the turns from this time up to the record's own."""

    since: float


Part = Said | ToolCall | ToolResult | Rewound
READERS_VERSION = 2  # raise it when readers find more rewinds or titles in the same lines


@dataclass(slots=True)
class Record:
    origin: Origin
    key: str  # equal for a record and each copy of it, in whichever file
    source_id: str | None
    at: float
    parts: list[Part]
    # When a fork took it over, if its own session's transcript is gone. Without parts, it stands
    # for turns that the fork builds on and that can't be read from it.
    copied_at: float = 0.0


@dataclass
class Position:
    """How far a file has been read. It is stored between passes, so it holds no raw text."""

    offset: int = 0
    seal: str = ""  # a hash of bytes already read, to notice a rewrite
    skipped_lines: int = 0
    raw_characters: int = 0
    reader: dict[str, Any] = field(default_factory=dict)
    capture: dict[str, Any] = field(default_factory=dict)
    version: int = READERS_VERSION
    stored_to: int = 0  # how far earlier readers had come, if the file is being read again

    def restart(self) -> None:
        vars(self).update(vars(Position()))


class Reader(ABC):
    """Reads one agent's transcripts."""

    host: str  # the name of the agent's row
    # Whether the position stays at a line's start, and not its end, while its records are yielded.
    gives_line_start = False

    @abstractmethod
    def read(self, path: Path, position: Position) -> Iterator[Record]:
        """Yields what follows the position, and keeps that just behind the last record."""

    def recognises(self, record: dict[str, Any]) -> bool:
        """Whether a file that has this among its first records is this agent's."""
        return False

    def is_companion(self, path: Path) -> bool:
        """Whether the file only describes a transcript beside it."""
        return False

    def later_files(self, path: Path) -> list[Path]:
        """The files in which this one's session went on."""
        return []

    def surroundings(self, path: Path) -> str:
        """A mark that changes when something outside the file bears on how it reads."""
        return ""
