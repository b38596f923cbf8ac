"""Finds what of ours each agent's files hold now, for the user and in the recorded projects."""

import json
import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...core.errors import RefusedError
from ...core.paths import Home
from ..agents.base import Block, Hooks, Host, OwnFile, Part, Server, Setup
from ..agents.hosts import HOSTS
from ..install import entries, records
from ..install.records import digest
from ..settings_files.document import Document, read_exactly
from ..settings_files.keys import Keys, dotted, find

PLUGIN_COMMANDS = re.compile(r"^const COMMANDS = (\{.*?^\});", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Entry:
    """A hook or an MCP server, as it stands in an agent's file."""

    file: Path
    keys: Keys
    fields: dict[str, Any]
    # A project's file may have come with a checkout, unless it is still as we wrote it.
    trusted: bool


@dataclass
class Connection:
    """What of ours one agent has, for the user or in one project."""

    host: Host
    project: Path | None
    recorded: bool
    hooks: list[Entry] = field(default_factory=list)
    servers: list[Entry] = field(default_factory=list)
    missing_events: list[str] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)
    expected: set[type] = field(default_factory=set)  # the sorts of part that the agent gets
    rules: dict[Path, bool] = field(default_factory=dict)  # whether each file holds ours

    def check(self, what: str) -> str:
        return f"{self.host.name} {what}" + (f" in {self.project}" if self.project else "")

    def command(self, verb: str) -> str:
        place = f" --project {shlex.quote(str(self.project))}" if self.project else ""
        return f"`memtui {verb} {self.host.name}{place}`"


def find_connections(home: Home) -> list[Connection]:
    recorded = {(record.host, record.project) for record in records.load_all(home)}
    projects = sorted((name, folder) for name, folder in recorded if folder)
    found = []
    for name, folder in [*((name, None) for name in HOSTS), *projects]:
        if name not in HOSTS or (folder and not os.path.isdir(folder)):
            continue
        project = Path(folder) if folder else None
        connection = Connection(HOSTS[name], project, (name, folder) in recorded)
        for part in connection.host.parts(Setup(home, name, project)):
            _look_at(home, connection, part)
        if connection.recorded or connection.hooks or connection.servers or connection.obstacles:
            found.append(connection)
    return found


def _look_at(home: Home, connection: Connection, part: Part) -> None:
    if isinstance(part, Block) or (isinstance(part, OwnFile) and part.what != "plugin"):
        if isinstance(part, Block) or part.what == "rules":
            connection.rules[part.file] = _holds_rules(part)
        return
    connection.expected.add(Server if isinstance(part, Server) else Hooks)
    text = ""
    try:
        text = read_exactly(part.file) or ""
        tree = _plugin(text) if isinstance(part, OwnFile) else Document(part.file, text).tree
    except RefusedError as error:
        if connection.recorded or entries.MARK in text:
            connection.obstacles.append(f"{part.file}: {error}")
        return
    record = records.load(home, connection.host.name, connection.project, part.file)
    trusted = not connection.project or bool(record and record.written == digest(text))
    places = [(event,) for event in tree] if isinstance(part, OwnFile) else entries.ours(tree, part)
    found = [Entry(part.file, keys, find(tree, *keys), trusted) for keys in places]
    (connection.servers if isinstance(part, Server) else connection.hooks).extend(found)
    if isinstance(part, Hooks):
        present = {keys[len(part.keys)] for keys in places}
        connection.missing_events += [event for event in part.events if event not in present]
        if found and tree.get("disableAllHooks") is True:
            connection.obstacles.append(f"{part.file}: `disableAllHooks` is set")
        if found and part.switch and find(tree, *part.switch) is not True:
            connection.obstacles.append(f"{part.file}: `{dotted(part.switch)}` is not true")


def _holds_rules(part: Block | OwnFile) -> bool:
    """Whether our rules are there, in whatever words the person has given them."""
    try:
        text = read_exactly(part.file) or ""
    except RefusedError:
        return False
    return part.begin in text if isinstance(part, Block) else bool(text)


def _plugin(text: str) -> dict[str, Any]:
    """The command for each event, as a plugin file that we wrote lists them."""
    listed = PLUGIN_COMMANDS.search(text) if entries.MARK in text else None
    try:
        commands = json.loads(listed[1]) if listed else {}
    except ValueError:
        raise RefusedError("its list of commands was edited") from None
    return {event: {"command": argv} for event, argv in commands.items()}
