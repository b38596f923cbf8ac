"""Agents that have memtui as a plugin, whose hooks run whichever `memtui` is on the PATH."""

import os
import shutil
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ...core.errors import RefusedError
from ...core.maintenance.finding import Finding, unwell, well
from ...core.paths import Home
from ..agents import HOSTS
from ..install import disk
from ..install.document import Document
from ..install.tree import find
from .connections import Connection
from .probe import PROOF, run

NAME = "memtui"


def find_plugins() -> list[str]:
    """The agents in which the user has it switched on."""
    return [name for name, is_on in SWITCHES.items() if is_on(HOSTS[name].folder())]


def check_plugins(
    home: Home, plugins: Collection[str], connections: Collection[Connection]
) -> Iterator[Finding]:
    trouble = _program_trouble(home) if plugins else ""
    for name in plugins:
        check = f"{name} plugin"
        if twin := next((c for c in connections if c.host.name == name and c.hooks), None):
            remedy = f"Remove the plugin, or run {twin.command('uninstall')}."
            yield unwell(check, "Hooks are installed beside it, so each runs twice.", remedy)
        elif name == "claude" and _settings(HOSTS[name].folder()).get("disableAllHooks") is True:
            yield unwell(check, "`disableAllHooks` is set.", "Take that out of its settings.json.")
        elif trouble:
            remedy = f"Put this memtui on the PATH, or drop the plugin for `memtui install {name}`."
            yield unwell(check, trouble, remedy)
        else:
            yield well(check, "The `memtui` on the PATH ran and reached this store.")


def _program_trouble(home: Home) -> str:
    if not (program := shutil.which(NAME)):
        return "Its hooks run `memtui`, which is not on the PATH."
    printed, failure = run([program, "hook", "claude", "stop"], {"MEMTUI_PROBE": "1"})
    if failure or not printed.startswith(PROOF):
        return f"Its hooks run {program}, which fails: {failure or 'it gave no sign of life'}."
    if os.path.realpath(data := printed.removeprefix(PROOF)) != os.path.realpath(home.data):
        return f"Its hooks run {program}, which uses another store, in {data}."
    return ""


def _settings(folder: Path, name: str = "settings.json") -> dict[str, Any]:
    try:
        return dict(Document(folder / name, disk.read(folder / name) or "").tree)
    except RefusedError:
        return {}


def _ours(by_name: Any) -> list[Any]:
    """A plugin is listed as `name@marketplace`."""
    listed = by_name.items() if isinstance(by_name, dict) else ()
    return [value for name, value in listed if name.partition("@")[0] == NAME]


def _in_claude(folder: Path) -> bool:
    return True in _ours(_settings(folder).get("enabledPlugins"))


def _in_codex(folder: Path) -> bool:
    tables = _ours(_settings(folder, "config.toml").get("plugins"))
    return any(find(table, ("enabled",)) is not False for table in tables)


def _in_copilot(folder: Path) -> bool:
    listed = _settings(folder, "config.json").get("installedPlugins")
    return isinstance(listed, list) and any(
        find(plugin, ("name",)) == NAME and find(plugin, ("enabled",)) for plugin in listed
    )


def _in_gemini(folder: Path) -> bool:
    """Its rules are patterns of folders, with `!` for off. The last that fits the home counts."""
    rules = find(_settings(folder / "extensions", "extension-enablement.json"), (NAME, "overrides"))
    patterns, home = map(str, rules if isinstance(rules, list) else ()), Path.home().as_posix()
    fitting = [rule for rule in patterns if fnmatchcase(f"/{home.strip('/')}/", rule.lstrip("!"))]
    return (folder / "extensions" / NAME).is_dir() and not (fitting and fitting[-1].startswith("!"))


SWITCHES = {"claude": _in_claude, "codex": _in_codex, "gemini": _in_gemini, "copilot": _in_copilot}
