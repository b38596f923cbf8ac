"""Checks that each connected agent, by install or by plugin, can really reach this store."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from ...core.errors import RefusedError
from ...core.maintenance.finding import Finding, failed_check, fixable, passed_check
from ...core.paths import Home
from ...core.text.display import one_line, plural
from .. import launcher
from ..agents.base import WINDOWS, Block, Hooks, Host, OwnFile, Part, Server, Setup
from ..agents.hosts import HOSTS
from ..install import entries, records
from ..settings_files.document import Document, read_exactly
from ..settings_files.keys import Keys, dotted, find

PYTHON = re.compile(r"(?:python|pypy)[\d.]*[tw]?(?:\.exe)?", re.IGNORECASE)
POWERSHELL_WORD = r" '((?:[^'‘’‚‛]|'')*+)'"
PLUGIN_COMMANDS = re.compile(r"^const COMMANDS = (\{.*?^\});", re.MULTILINE | re.DOTALL)
WAIT_SECONDS = 20
PROOF = "memtui ok "  # what the hook prints when probed, before its data folder
# A server would wait for its client, so it is loaded and asked where its store is.
LOAD_SERVER = (
    "import memtui.hooks.mcp.server, memtui.core.paths as p, os, sys;"
    "sys.stdout.buffer.write(os.fsencode(p.Home.default().data))"
)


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
    """What of ours each agent's files hold now, for the user and in the recorded projects."""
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


def check_agents(home: Home, connections: Sequence[Connection]) -> Iterator[Finding]:
    """Checks each connection's hooks, MCP server and rules."""
    checker = _Checker(home)
    for connection in connections:
        if connection.obstacles:
            remedy = f"Correct that file, then run {connection.command('install')}."
            yield failed_check(connection.check("settings"), f"{connection.obstacles[0]}.", remedy)
            continue
        # Someone who set up only one of the two by hand is not missing the other.
        expected = connection.expected if connection.recorded else set()
        if connection.hooks or Hooks in expected:
            yield checker.hooks(connection)
        if connection.hooks and (is_approved := connection.host.is_approved):
            waiting = sum(not is_approved(hook.file, hook.keys) for hook in connection.hooks)
            yield _approval(connection, waiting)
        if connection.servers or Server in expected:
            yield checker.server(connection)
        if connection.rules and connection.recorded:
            yield _rules(connection)


def check_plugins(
    home: Home, plugins: Sequence[str], connections: Sequence[Connection]
) -> Iterator[Finding]:
    """Checks the agents that have memtui as a plugin, which runs the `memtui` on the PATH."""
    trouble = _program_trouble(home, plugins[0]) if plugins else ""
    for name in plugins:
        check = f"{name} plugin"
        if twin := next((c for c in connections if c.host.name == name and c.hooks), None):
            remedy = f"Remove the plugin, or run {twin.command('uninstall')}."
            yield failed_check(check, "Hooks are installed beside it, so each runs twice.", remedy)
        elif HOSTS[name].disables_all_hooks():
            yield failed_check(
                check, "`disableAllHooks` is set.", "Take that out of its settings.json."
            )
        elif trouble:
            remedy = f"Put this memtui on the PATH, or drop the plugin for `memtui install {name}`."
            yield failed_check(check, trouble, remedy)
        else:
            yield passed_check(check, "The `memtui` on the PATH ran and reached this store.")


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
    trusted = not connection.project or bool(record and record.written == records.digest(text))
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


class _Checker:
    def __init__(self, home: Home) -> None:
        self.home = home
        self._load = cache(_load)  # agents mostly share one interpreter

    def hooks(self, connection: Connection) -> Finding:
        check, reinstall = connection.check("hooks"), f"Run {connection.command('install')}."
        if not connection.hooks:
            remedy = f"{reinstall} If you meant that, run {connection.command('uninstall')}."
            return failed_check(check, "They are gone from its settings.", remedy)
        for hook in connection.hooks:
            if trouble := self._unfit(connection, hook):
                return failed_check(check, f"A hook in {hook.file} {trouble}.", reinstall)
            printed, failure = _run(_as_run(hook), {"MEMTUI_PROBE": "1"})
            if failure := failure or self._worker_failure(hook):
                return failed_check(check, f"A hook in {hook.file} fails: {failure}.", reinstall)
            if not (printed.startswith(PROOF) and _is_here(self.home, printed.removeprefix(PROOF))):
                finding = "They start, but their launcher doesn't reach memtui and this store."
                return fixable(check, finding, "rewrites the launcher", launcher.write_launcher)
        if missing := connection.missing_events:
            return failed_check(check, f"There is no hook for {', '.join(missing)}.", reinstall)
        return passed_check(
            check, f"{plural(len(connection.hooks), 'hook')} ran and reached this store."
        )

    def server(self, connection: Connection) -> Finding:
        check = connection.check("MCP server")
        if trouble := self._server_trouble(connection):
            return failed_check(check, trouble, f"Run {connection.command('install')}.")
        return passed_check(check, "Its program loads and finds this store.")

    def _unfit(self, connection: Connection, hook: Entry) -> str:
        """Why a hook is not worth running, or not ours to run."""
        words = _words_of(hook)
        _, *flags, folder, host, _ = launcher.hook_command(self.home, connection.host.name, "stop")
        if (
            words[1:-3] != flags
            or words[-2] != host
            or not words[-1].isalpha()
            or not _is_our_python(words[0], hook)
        ):
            return "is not as memtui writes it, so it was not run"
        if not shutil.which(words[0]):
            return f"points to a missing install, {words[0]}"
        if os.path.realpath(words[-3]) != os.path.realpath(folder):
            return f"points to another store, in {os.path.dirname(words[-3])}"
        return ""

    def _worker_failure(self, hook: Entry) -> str:
        """Why its Python can't start the worker, which, unlike the hook, must be installed."""
        failure = self._load(_words_of(hook)[0], "import memtui.hooks.worker", ())[1]
        return failure and f"its Python can't start the worker ({failure})"

    def _server_trouble(self, connection: Connection) -> str:
        if not connection.servers:
            return "It is gone from the agent's settings."
        entry = connection.servers[0]
        words, where = _words_of(entry), f"The entry in {entry.file}"
        if words[1:] != launcher.mcp_command()[0][1:] or not _is_our_python(words[0], entry):
            return f"{where} is not as memtui writes it, so it was not run."
        if not shutil.which(words[0]):
            return f"{where} points to a missing install, {words[0]}."
        given = entry.fields.get("env") or entry.fields.get("environment")
        variables = ((name, find(given, name)) for name in launcher.HOME_VARIABLES)
        settings = tuple((name, str(value)) for name, value in variables if value)
        data, failure = self._load(words[0], LOAD_SERVER, settings)
        if failure:
            return f"{where} can't load memtui: {failure}."
        return "" if _is_here(self.home, data) else f"{where} points to another store, in {data}."


def _is_here(home: Home, data: str) -> bool:
    return os.path.realpath(data) == os.path.realpath(home.data)


def _load(python: str, code: str, variables: tuple[tuple[str, str], ...]) -> tuple[str, str]:
    return _run([python, "-E", "-P", "-c", code], dict(variables))


def _rules(connection: Connection) -> Finding:
    check = connection.check("rules")
    if missing := [file for file, is_there in connection.rules.items() if not is_there]:
        remedy = f"Run {connection.command('install')}."
        return failed_check(check, f"{missing[0]} doesn't tell the agent about memtui.", remedy)
    return passed_check(check, "They tell the agent about memtui.")


def _approval(connection: Connection, waiting: int) -> Finding:
    check, title = connection.check("approval"), connection.host.title
    if waiting:
        finding = f"{title} skips {plural(waiting, 'hook')} of ours, which you haven't approved."
        return failed_check(check, finding, f"Open {title} and approve memtui's hooks.")
    return passed_check(check, f"{title} lists the hooks as approved.")


def _program_trouble(home: Home, host: str) -> str:
    if not (program := shutil.which("memtui")):
        return "Its hooks run `memtui`, which is not on the PATH."
    printed, failure = _run([program, "hook", host, "stop"], {"MEMTUI_PROBE": "1"})
    if failure or not printed.startswith(PROOF):
        return f"Its hooks run {program}, which fails: {failure or 'it gave no sign of life'}."
    if not _is_here(home, data := printed.removeprefix(PROOF)):
        return f"Its hooks run {program}, which uses another store, in {data}."
    return ""


def _words_of(entry: Entry) -> list[str]:
    """Its command's words. None at all, if a shell would see more in it than quoted words."""
    command, arguments = entry.fields.get("command"), entry.fields.get("args")
    if isinstance(command, list) or isinstance(arguments, list):
        words: list[Any] = command if isinstance(command, list) else [command, *(arguments or ())]
        return words if all(isinstance(word, str) for word in words) else []
    line = str(command)
    if WINDOWS:
        plain = re.fullmatch(f"&(?:{POWERSHELL_WORD})+", line)
        return [word.replace("''", "'") for word in re.findall(POWERSHELL_WORD, line) if plain]
    try:
        words = shlex.split(line)
    except ValueError:
        return []
    return words if shlex.join(words) == line else []


def _as_run(entry: Entry) -> list[str]:
    """Its command as the agent runs it: with the shell, where it uses one."""
    line = entry.fields["command"]
    if isinstance(line, list) or isinstance(entry.fields.get("args"), list):
        return _words_of(entry)
    return ["powershell", "-NoProfile", "-Command", line] if WINDOWS else ["/bin/sh", "-c", line]


def _is_our_python(program: str, entry: Entry) -> bool:
    like_one = os.path.isabs(program) and PYTHON.fullmatch(Path(program).name)
    return program == sys.executable or bool(like_one and entry.trusted)


def _run(command: Sequence[str], variables: Mapping[str, str]) -> tuple[str, str]:
    """Runs the command. Returns what it printed, and how it failed if it did."""
    try:
        done = subprocess.run(
            command,
            env={**os.environ, **variables},
            input=b"",
            capture_output=True,
            timeout=WAIT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return "", f"it gave no answer in {WAIT_SECONDS} seconds"
    except (OSError, ValueError) as error:
        return "", str(error)
    complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    failure = one_line(complaint, 200) or f"it exited with {done.returncode}"
    return os.fsdecode(done.stdout).rstrip("\r\n"), failure if done.returncode else ""
