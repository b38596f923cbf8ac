"""Runs all of `doctor`'s checks, and applies the safe remedies."""

import sqlite3
from dataclasses import replace

from ...core.config.load import load_config
from ...core.errors import ConfigError, MemtuiError
from ...core.maintenance.checks import check_semantic, check_sqlite, check_store
from ...core.maintenance.finding import Finding, unwell, well
from ...core.paths import Home
from ..agents.hosts import HOSTS
from .agents import check_agents, check_plugins
from .capture import check_missed_turns, check_work
from .connections import find_connections


def examine(home: Home) -> list[Finding]:
    """Checks the config, the store, the agents' connections and capture."""
    connections = find_connections(home)
    plugins = [name for name, host in HOSTS.items() if host.has_plugin()]
    sqlite = check_sqlite()
    of_store = check_store(home) if sqlite.ok else ()
    findings = [_config(home), sqlite, *of_store, check_semantic(home)]
    needs = ("config", "SQLite", "store")
    can_capture = all(found.ok for found in findings if found.check in needs)
    if not (hosts := {*plugins, *(connection.host.name for connection in connections)}):
        findings.append(well("agents", "None is connected. `memtui install` connects them."))
    findings += [*check_agents(home, connections), *check_plugins(home, plugins, connections)]
    findings += check_work(home, can_capture)
    if can_capture and hosts:
        findings.append(check_missed_turns(home, hosts))
    return findings


def repair(home: Home) -> list[Finding]:
    """Examines, and tries each fix once. A fix counts only if its check then passes."""
    findings, tried, failures = examine(home), dict[str, Finding](), dict[str, str]()
    # One fix can bring further checks within reach.
    while due := [found for found in findings if found.fix and found.check not in tried]:
        for found in due:
            tried[found.check] = found
            if failure := _apply(home, found):
                failures[found.check] = failure
        findings = examine(home)

    def outcome(now: Finding) -> Finding:
        if now.check not in tried or not (now.ok or now.fix):
            return now
        if now.ok:
            return replace(tried[now.check], ok=True, fixed=True, fix=None)
        cause = failures.get(now.check, "See the other findings, and `memtui status`.")
        return replace(now, remedy=f"The fix didn't help. {cause}", fix=None)

    return [outcome(found) for found in findings]


def _apply(home: Home, found: Finding) -> str:
    try:
        if found.fix:
            found.fix(home)
    except (MemtuiError, OSError, sqlite3.Error) as error:
        return str(error)
    return ""


def _config(home: Home) -> Finding:
    try:
        load_config(home)
    except ConfigError as error:
        return unwell("config", str(error), "Correct that setting. Capture waits until then.")
    return well("config", "The settings are valid.")
