"""Connects agents to memtui and disconnects them: make a plan, show it, apply it."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from ...core.errors import NotFoundError
from ...core.paths import Home
from ..agents import HOSTS
from ..agents.base import Host
from . import disk, records
from .apply_plan import apply
from .plan import AgentPlan, Change, LeftAlone, Plan
from .planner import Planner
from .recorded import drop_copies

__all__ = [
    "AgentPlan",
    "Change",
    "LeftAlone",
    "Plan",
    "apply",
    "detect",
    "drop_copies",
    "installed_hosts",
    "plan_install",
    "plan_uninstall",
]


def detect() -> list[str]:
    """The agents that have been used here, or whose known program is on the PATH."""
    return [
        name
        for name, host in HOSTS.items()
        if os.path.isdir(host.folder()) or (host.run_for_real and shutil.which(name))
    ]


def plan_install(home: Home, hosts: Sequence[str], project: Path | None = None) -> Plan:
    if project and not os.path.isdir(project):
        raise NotFoundError(f"{project} is not a folder.")
    planner, place = Planner(home, installing=True), project and disk.real(project)
    return Plan(home, True, [planner.plan(host, place) for host in _named(hosts)])


def plan_uninstall(
    home: Home, hosts: Sequence[str], project: Path | None = None, everywhere: bool = False
) -> Plan:
    """`everywhere` adds each project and settings folder that an agent was connected in."""
    places = [(host, project and disk.real(project)) for host in _named(hosts)]
    if everywhere:
        known = {(r.host, r.project) for r in records.load_all(home) if r.project}
        places += [(HOSTS[name], Path(folder)) for name, folder in sorted(known) if name in hosts]
    planner = Planner(home, installing=False)
    return Plan(
        home, False, [planner.plan(*place, everywhere or bool(project)) for place in places]
    )


def installed_hosts(home: Home) -> list[str]:
    """The agents whose files hold something of ours now, for the user or in any project."""
    agents = plan_uninstall(home, list(HOSTS), everywhere=True).agents
    return [name for name in HOSTS if any(a.host == name and a.changes for a in agents)]


def _named(names: Sequence[str]) -> list[Host]:
    for name in names:
        if name not in HOSTS:
            raise NotFoundError(f"There is no agent called {name}. Name one of {', '.join(HOSTS)}.")
    return [HOSTS[name] for name in dict.fromkeys(names)]
