"""Runs all of `doctor`'s checks and the safe remedies. Those of capture itself are here."""

import json
import os
import sqlite3
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...core import clock
from ...core.capture.ingest import ingest
from ...core.config.load import load_config
from ...core.errors import ConfigError, MemtuiError
from ...core.locking import Lock
from ...core.maintenance.checks import check_sqlite, check_store
from ...core.maintenance.finding import Finding, failed_check, fixable, passed_check
from ...core.maintenance.missed_transcripts import missed_transcripts
from ...core.maintenance.model_checks import check_judge, check_semantic
from ...core.paths import Home
from ...core.store.open import open_store
from ...core.text.display import plural
from .. import spool
from ..agents.hosts import HOSTS
from ..background.catch_up import reach_of
from ..background.jobs import note_waiting_jobs
from ..health import STALLED_SECONDS, capture_health, resume_waiting_work, set_aside_folder
from ..payload import Call, PayloadError
from .agents import check_agents, check_plugins, find_connections

WORKER_WAIT_SECONDS = 20


def examine(home: Home) -> list[Finding]:
    """Checks the config, the store, the agents' connections and capture."""
    connections = find_connections(home)
    plugins = [name for name, host in HOSTS.items() if host.has_plugin()]
    sqlite = check_sqlite()
    of_store = check_store(home) if sqlite.ok else ()
    findings = [_config(home), sqlite, *of_store, check_semantic(home), check_judge(home)]
    needs = ("config", "SQLite", "store")
    can_capture = all(found.ok for found in findings if found.check in needs)
    if not (hosts := {*plugins, *(connection.host.name for connection in connections)}):
        findings.append(
            passed_check("agents", "None is connected. `memtui install` connects them.")
        )
    findings += [*check_agents(home, connections), *check_plugins(home, plugins, connections)]
    findings += [_waiting(home, can_capture), _set_aside(home, can_capture)]
    if can_capture and hosts:
        findings.append(_missed_turns(home, hosts))
    return findings


def repair(home: Home) -> list[Finding]:
    """Examines, and tries each fix once. A fix counts only if its check then passes."""
    findings, tried, failures = examine(home), dict[str, Finding](), dict[str, str]()
    # One fix can bring further checks within reach.
    while due := [found for found in findings if found.fix and found.check not in tried]:
        for found in due:
            tried[found.check] = found
            try:
                if found.fix:
                    found.fix(home)
            except (MemtuiError, OSError, sqlite3.Error) as error:
                failures[found.check] = str(error)
        findings = examine(home)

    def outcome(now: Finding) -> Finding:
        if now.check not in tried or not (now.ok or now.fix):
            return now
        if now.ok:
            return replace(tried[now.check], ok=True, fixed=True, fix=None)
        cause = failures.get(now.check, "See the other findings, and `memtui status`.")
        return replace(now, remedy=f"The fix didn't help. {cause}", fix=None)

    return [outcome(found) for found in findings]


def _config(home: Home) -> Finding:
    try:
        load_config(home)
    except ConfigError as error:
        return failed_check("config", str(error), "Correct that setting. Capture waits until then.")
    return passed_check("config", "The settings are valid.")


def _missed_turns(home: Home, hosts: Collection[str]) -> Finding:
    if spool.entries(str(home.data)):
        return passed_check("capture", "Not judged while hooks are waiting for the worker.")
    by_host = {}
    try:
        with open_store(home) as store:
            for host in sorted(hosts):
                history = filter(os.path.exists, HOSTS[host].history())
                by_host[host] = missed_transcripts(
                    store, history, _connected_at(home), reach_of(home, host)
                )
    except (MemtuiError, sqlite3.Error) as error:
        return failed_check("capture", str(error), "See to that, then run `memtui doctor` again.")
    if not (missed := [path for paths in by_host.values() for path in paths]):
        return passed_check("capture", "No connected agent has written turns that were missed.")

    def read(home: Home) -> None:
        with open_store(home) as store:
            note_waiting_jobs(store)
            for host, paths in by_host.items():
                ingest(store, paths, reach=reach_of(home, host))

    finding = f"{plural(len(missed), 'transcript')} grew and went unread, such as {missed[-1]}."
    how = "reads what was missed. Restart any agent that has run since before `memtui install`"
    return fixable("capture", finding, how, read)


def _connected_at(home: Home) -> float:
    """When the first agent was connected. Older history is read only when the person asks."""
    signs = [*home.data.glob("capture-began"), *home.data.glob("install/*.json")]
    return min((path.stat().st_mtime for path in signs), default=clock.now())


def _waiting(home: Home, can_capture: bool) -> Finding:
    now, names, health = time.time(), spool.entries(str(home.data)), capture_health(home)
    fault = None if health.loss else health.last_fault  # the store's own check tells of that
    if names and spool.describe(names[0])[0] < now - STALLED_SECONDS:
        finding = f"The work of {plural(len(names), 'hook')} is stuck. {fault or ''}".strip()
        if not can_capture:
            return failed_check(
                "worker", finding, "It carries on once the store and config are sound."
            )
        return fixable("worker", finding, "wakes the worker", _let_the_worker_finish)
    if fault and fault.at >= now:  # not logged earlier, but found just now
        return failed_check("worker", fault.message, "Free some room, or make the folder writable.")
    past = f" The last fault, at {clock.iso(fault.at)}: {fault}" if fault else ""
    return passed_check("worker", f"No work is stuck.{past}")


def _let_the_worker_finish(home: Home) -> None:
    resume_waiting_work(home)
    still_busy = MemtuiError(
        "A worker is still busy, or suspended. If this lasts, end the process"
        " `memtui.hooks.worker`; nothing is lost."
    )
    with Lock(spool.lock_file(str(home.data)), WORKER_WAIT_SECONDS, still_busy):
        pass


def _set_aside(home: Home, can_capture: bool) -> Finding:
    folder = set_aside_folder(home)
    if not (notes := sorted(folder.glob("*.json"))):
        return passed_check("set-aside work", "There is none.")
    reason = _field(notes[-1], "reason")
    finding = f"The work of {plural(len(notes), 'hook')} was set aside. The last: {reason}"
    if can_capture and any(map(_payload, notes)):
        return fixable("set-aside work", finding, "tries it again", _retry)
    remedy = f"`memtui ingest` reads whatever was missed. Then delete the notes in {folder}."
    return failed_check("set-aside work", finding, remedy)


def _field(note: Path, name: str) -> str:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads(note.read_bytes())[name])
    return ""


def _payload(note: Path) -> bytes:
    """The payload to try again. Empty for a hook whose input made no sense."""
    payload = _field(note, "payload").encode(errors="replace")
    try:
        Call(*spool.describe(note.stem)[1:], payload)
    except PayloadError:
        return b""
    return payload


def _retry(home: Home) -> None:
    for note in set_aside_folder(home).glob("*.json"):
        if payload := _payload(note):
            # Under its old name, which holds its time. The worker may write this note again.
            spool.write_private(os.path.join(spool.folder(str(home.data)), note.stem), payload)
            note.unlink(missing_ok=True)
    _let_the_worker_finish(home)
