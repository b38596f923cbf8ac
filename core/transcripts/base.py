"""`Reader`, and the records that it yields. They are never changed, but freezing them is slow."""

import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any

from ..json_limits import LONGEST_FOLDER
from ..model import EventKind
from .fields import Json, text_at

# Each agent joins a server's name to its tool's in its own way.
OUR_TOOL = re.compile(r"^mcp__.*memtui|memtui[-_./]+memory_")
PATCHED_FILE = re.compile(
    r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$", re.MULTILINE
)
TARGETS = (
    *("command", "cmd", "file_path", "filePath", "notebook_path", "path"),
    *("plan", "summary", "url", "pattern", "description"),
)
SHELL_FLAGS = ("-c", "-lc", "-Command", "/c")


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
HALF_A_TICK = 0.0005  # agents give times in milliseconds
READERS_VERSION = 2  # raise it when readers find more rewinds or titles in the same lines
INTERRUPTED = Said(EventKind.NOTICE, "Interrupted")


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


class Toolbox:
    """An agent's tools by purpose, each given as names with spaces between them."""

    def __init__(self, names: dict[Purpose, str]) -> None:
        self._purposes = {
            name.lower(): purpose for purpose, listed in names.items() for name in listed.split()
        }

    def call(self, call_id: str, name: str, arguments: Json, *, via: str = "") -> ToolCall:
        """Describes a call. `via` is whatever shows its MCP server, if its name doesn't."""
        purpose = self._purposes.get(name.lower(), Purpose.OTHER)
        if OUR_TOOL.search(name) or OUR_TOOL.search(via):
            purpose = Purpose.MEMTUI
        target = next(filter(None, (text_at(arguments, key) for key in TARGETS)), "")
        if purpose is Purpose.SHELL:
            target = command_line(arguments.get("command")) or target
            purpose = Purpose.EDIT if target.startswith("apply_patch") else purpose
            patch = target
        else:
            patch = text_at(arguments, "input") or text_at(arguments, "patchText")
        if purpose is Purpose.EDIT:
            target = "\n".join(PATCHED_FILE.findall(patch)) or target
        return ToolCall(call_id, name, purpose, target, arguments)


def command_line(command: object) -> str:
    """A command as it would be typed, without the shell that was started to run it."""
    if not isinstance(command, list):
        return text_at(command)
    words = [text_at(word) for word in command]
    if len(words) >= 3 and words[-2] in SHELL_FLAGS and re.search(r"(sh|shell|cmd)\b", words[0]):
        return words[-1]
    return "\n".join(words) if words[:1] == ["apply_patch"] else shlex.join(words)


def shell_run(call_id: str, name: str, command: str, output: str, failed: bool) -> list[Part]:
    """The call and the result, for a record that holds both a command and how it went."""
    return [
        ToolCall(call_id, name, Purpose.SHELL, command, {"command": command}),
        ToolResult(call_id, output, failed),
    ]


def is_failure(exit_code: object) -> bool:
    if isinstance(exit_code, str):
        return re.fullmatch(r"-?[1-9][0-9]*", exit_code) is not None
    return isinstance(exit_code, int | float) and exit_code != 0
