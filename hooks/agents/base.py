"""How an agent is described: where its transcripts are, and what memtui adds to its files."""

import os
import re
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...core.paths import Home
from .. import launcher

SERVER = "memtui"
TIMEOUT = 10  # seconds; Codex asks for approval again if a hook's definition changes
WINDOWS = sys.platform == "win32"
MACOS = sys.platform == "darwin"
SHARED_SERVER = "MEMTUI_MCP_SHARED"
ROLE = "You extract lasting facts from a coding session, and answer with one JSON object only."
Json = dict[str, Any]


@dataclass(frozen=True)
class Hooks:
    """One item for each event's list, in a settings file that others write too."""

    file: Path
    events: Mapping[str, Json]
    keys: tuple[str, ...] = ("hooks",)
    needs: Json = field(default_factory=dict)  # top-level values that the file must have
    switch: tuple[str, ...] = ()  # the keys of a value that must be true, or no hook runs


@dataclass(frozen=True)
class Server:
    """Our MCP entry, in the table that `keys` lead to."""

    file: Path
    entry: Json
    keys: tuple[str, ...] = ("mcpServers",)


@dataclass(frozen=True)
class OwnFile:
    """A file that is ours alone."""

    file: Path
    text: str
    what: str


@dataclass(frozen=True)
class Block:
    """Our lines between two marks, in a rules file that the person writes too."""

    file: Path
    begin: str
    body: str
    end: str
    longest: int | None = None  # the characters that the agent reads of the whole file

    @property
    def text(self) -> str:
        return f"{self.begin}\n{self.body}{self.end}\n"


Part = Hooks | Server | OwnFile | Block


@dataclass(frozen=True)
class Setup:
    """One installation: for this agent, for the user or for one project."""

    home: Home
    host: str
    project: Path | None

    def argv(self, event: str) -> list[str]:
        return launcher.hook_command(self.home, self.host, event)

    def handler(self, event: str, takes_args: bool = False, **fields: Any) -> Json:
        """A hook for a POSIX shell. On Windows it is for PowerShell, or else for no shell."""
        argv = self.argv(event)
        if WINDOWS and takes_args:
            return {"type": "command", "command": argv[0], "args": argv[1:], **fields}
        line = _powershell(argv) if WINDOWS else shlex.join(argv)
        return {"type": "command", "command": line, **fields}

    def folder(self, user: Path, in_project: str) -> Path:
        return self.project / in_project if self.project else user


@dataclass(frozen=True)
class OneShot:
    """How its program answers one request from stdin, with no tools, hooks or saved session."""

    arguments: Sequence[str]
    variables: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)  # in the folder that it runs in
    leftovers: Callable[[], Sequence[Path]] = tuple  # folders where it saved the request anyway


@dataclass(frozen=True)
class Host:
    name: str  # for one that was run for real, also its program's name
    title: str
    folder: Callable[[], Path]  # its presence shows that the agent is used here
    parts: Callable[[Setup], Sequence[Part]]
    history: Callable[[], Sequence[Path]] = tuple
    # Given a session id that is safe in a path and a glob, and the transcript if that exists.
    session_files: Callable[[str, Path | None], Sequence[Path]] = lambda *_: ()
    reads_comments: bool = False  # in its JSON settings
    todo: tuple[str, ...] = ()
    project_todo: tuple[str, ...] = ()
    # Given its folder and a model's name, if any. None if its tools can't all be switched off.
    one_shot: Callable[[Path, str], OneShot] | None = None
    run_for_real: bool = True  # else it is built from its vendor's docs


def model_flag(name: str) -> list[str]:
    return ["--model", name] if name else []


def relocated(variable: str, default: Path) -> Path:
    return Path(os.path.expanduser(os.environ.get(variable) or default)).absolute()


def app_folder(name: str) -> Path:
    """Where a desktop application keeps its settings."""
    if WINDOWS:
        return relocated("APPDATA", Path.home() / "AppData" / "Roaming") / name
    if MACOS:
        return Path.home() / "Library" / "Application Support" / name
    return relocated("XDG_CONFIG_HOME", Path.home() / ".config") / name


def group(handler: Json, **fields: Any) -> Json:
    """A handler in the wrapping that Claude Code introduced."""
    return {**fields, "hooks": [handler]}


def server_entry(**fields: Any) -> Json:
    (program, *arguments), variables = launcher.mcp_command()
    return {"command": program, "args": arguments, "env": variables, **fields}


def shared_server_entry() -> Json:
    """For an agent that may start its servers outside the project, so that calls must name it."""
    entry = server_entry()
    return {**entry, "env": {**entry["env"], SHARED_SERVER: "1"}}


def skills(folder: Path) -> list[OwnFile]:
    sources = sorted((Path(__file__).parent.parent / "skills").glob("*/SKILL.md"))
    return [
        OwnFile(folder / "skills" / path.parent.name / path.name, path.read_text("utf-8"), "skill")
        for path in sources
    ]


def _powershell(argv: Sequence[str]) -> str:
    # It takes typographic quotes for plain ones, and runs a quoted program only after `&`.
    return "& " + " ".join("'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'" for word in argv)
