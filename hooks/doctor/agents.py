"""Whether each connected agent can really reach this store."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from functools import cache

from ...core.errors import RefusedError
from ...core.maintenance.finding import Finding, fixable, unwell, well
from ...core.paths import Home
from ...core.text.display import plural
from .. import launcher
from ..agents import codex
from ..agents.base import Hooks, Server
from ..install import disk
from ..install.document import Document
from ..install.tree import find
from .connections import Connection, Entry
from .probe import PROOF, as_run, is_our_python, run, words_of

# A server would wait for its client, so it is loaded and asked where its store is.
LOAD_SERVER = (
    "import memtui.hooks.mcp.server, memtui.core.paths as p, os, sys;"
    "sys.stdout.buffer.write(os.fsencode(p.Home.default().data))"
)


def check_agents(home: Home, connections: Sequence[Connection]) -> Iterator[Finding]:
    checker = _Checker(home)
    for connection in connections:
        if connection.obstacles:
            remedy = f"Correct that file, then run {connection.command('install')}."
            yield unwell(connection.check("settings"), f"{connection.obstacles[0]}.", remedy)
            continue
        # Someone who set up only one of the two by hand is not missing the other.
        expected = connection.expected if connection.recorded else set()
        if connection.hooks or Hooks in expected:
            yield checker.hooks(connection)
        if connection.hooks and connection.host is codex.HOST:
            yield _approval(connection)
        if connection.servers or Server in expected:
            yield checker.server(connection)
        if connection.rules and connection.recorded:
            yield _rules(connection)


class _Checker:
    def __init__(self, home: Home) -> None:
        self.home = home
        self._load = cache(_load)  # agents mostly share one interpreter

    def hooks(self, connection: Connection) -> Finding:
        check, reinstall = connection.check("hooks"), f"Run {connection.command('install')}."
        if not connection.hooks:
            remedy = f"{reinstall} If you meant that, run {connection.command('uninstall')}."
            return unwell(check, "They are gone from its settings.", remedy)
        for hook in connection.hooks:
            if trouble := self._unfit(connection, hook):
                return unwell(check, f"A hook in {hook.file} {trouble}.", reinstall)
            printed, failure = run(as_run(hook), {"MEMTUI_PROBE": "1"})
            if failure := failure or self._worker_failure(hook):
                return unwell(check, f"A hook in {hook.file} fails: {failure}.", reinstall)
            if not (printed.startswith(PROOF) and self._is_here(printed.removeprefix(PROOF))):
                finding = "They start, but their launcher doesn't reach memtui and this store."
                return fixable(check, finding, "rewrites the launcher", launcher.write_launcher)
        if missing := connection.missing_events:
            return unwell(check, f"There is no hook for {', '.join(missing)}.", reinstall)
        return well(check, f"{plural(len(connection.hooks), 'hook')} ran and reached this store.")

    def server(self, connection: Connection) -> Finding:
        check = connection.check("MCP server")
        if trouble := self._server_trouble(connection):
            return unwell(check, trouble, f"Run {connection.command('install')}.")
        return well(check, "Its program loads and finds this store.")

    def _unfit(self, connection: Connection, hook: Entry) -> str:
        """Why a hook is not worth running, or not ours to run."""
        words = words_of(hook)
        _, *flags, folder, host, _ = launcher.hook_command(self.home, connection.host.name, "stop")
        if (
            words[1:-3] != flags
            or words[-2] != host
            or not words[-1].isalpha()
            or not is_our_python(words[0], hook)
        ):
            return "is not as memtui writes it, so it was not run"
        if not shutil.which(words[0]):
            return f"points to a missing install, {words[0]}"
        if os.path.realpath(words[-3]) != os.path.realpath(folder):
            return f"points to another store, in {os.path.dirname(words[-3])}"
        return ""

    def _worker_failure(self, hook: Entry) -> str:
        """The launcher finds our code by its path, but the worker needs it to be installed."""
        failure = self._load(words_of(hook)[0], "import memtui.hooks.worker", ())[1]
        return failure and f"its Python can't start the worker ({failure})"

    def _server_trouble(self, connection: Connection) -> str:
        if not connection.servers:
            return "It is gone from the agent's settings."
        entry = connection.servers[0]
        words, where = words_of(entry), f"The entry in {entry.file}"
        if words[1:] != launcher.mcp_command()[0][1:] or not is_our_python(words[0], entry):
            return f"{where} is not as memtui writes it, so it was not run."
        if not shutil.which(words[0]):
            return f"{where} points to a missing install, {words[0]}."
        given = entry.fields.get("env") or entry.fields.get("environment")
        variables = ((name, find(given, (name,))) for name in launcher.HOME_VARIABLES)
        settings = tuple((name, str(value)) for name, value in variables if value)
        data, failure = self._load(words[0], LOAD_SERVER, settings)
        if failure:
            return f"{where} can't load memtui: {failure}."
        return "" if self._is_here(data) else f"{where} points to another store, in {data}."

    def _is_here(self, data: str) -> bool:
        return os.path.realpath(data) == os.path.realpath(self.home.data)


def _load(python: str, code: str, variables: tuple[tuple[str, str], ...]) -> tuple[str, str]:
    return run([python, "-E", "-P", "-c", code], dict(variables))


def _rules(connection: Connection) -> Finding:
    check = connection.check("rules")
    if missing := [file for file, is_there in connection.rules.items() if not is_there]:
        remedy = f"Run {connection.command('install')}."
        return unwell(check, f"{missing[0]} doesn't tell the agent about memtui.", remedy)
    return well(check, "They tell the agent about memtui.")


def _approval(connection: Connection) -> Finding:
    """Codex lists approvals by a hook's file and position. Their hashes are its own affair."""
    path = codex.config_folder() / "config.toml"
    try:
        approvals = find(Document(path, disk.read(path)).tree, ("hooks", "state"))
    except RefusedError:
        approvals = None

    def is_approved(hook: Entry) -> bool:
        event = re.sub("(?<=.)(?=[A-Z])", "_", str(hook.keys[1])).lower()
        place = ":".join(str(key) for key in hook.keys if isinstance(key, int))
        names = (f"{file}:{event}:{place}" for file in (hook.file, disk.real(hook.file)))
        return any(
            find(approvals, (name, "trusted_hash"))
            and find(approvals, (name, "enabled")) is not False
            for name in names
        )

    check = connection.check("approval")
    if waiting := sum(not is_approved(hook) for hook in connection.hooks):
        finding = f"Codex skips {plural(waiting, 'hook')} of ours, which you haven't approved."
        return unwell(check, finding, "Open Codex and approve memtui's hooks.")
    return well(check, "Codex lists the hooks as approved.")
