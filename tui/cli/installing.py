"""`install` and `uninstall`. Each undoes the other, so they ask only on a terminal."""

import os
import sys
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from ...core.errors import NotFoundError
from ...core.paths import Home
from ...core.text import printable
from ...hooks.hosts import HOSTS
from ...hooks.install import (
    AgentPlan,
    Plan,
    apply,
    backup_folder,
    detect,
    plan_install,
    plan_uninstall,
)
from .. import words
from . import display, shapes


def install(options: Namespace) -> None:
    hosts = options.hosts or detect()
    if not hosts:
        raise NotFoundError(f"No agent was found here. Name one of {', '.join(HOSTS)}.")
    _carry_out(plan_install(Home.default(), hosts, _project(options)), options)


def uninstall(options: Namespace) -> None:
    hosts = options.hosts or list(HOSTS)
    _carry_out(plan_uninstall(Home.default(), hosts, _project(options), options.all), options)


def _project(options: Namespace) -> Path | None:
    return Path(os.path.expanduser(options.project)) if options.project else None


def _carry_out(plan: Plan, options: Namespace) -> None:
    agents = [a for a in plan.agents if plan.installing or a.changes or a.left_alone]
    if not options.json:
        for agent in agents:
            _show(agent, diffs=options.dry_run)
    on_terminal = sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()
    asks = on_terminal and plan.changes and not (options.yes or options.json)
    applied = not options.dry_run and (not asks or _agreed(agents))
    if applied:
        apply(plan)
    if options.json:
        shapes.emit({"applied": applied, "agents": [_shape(agent) for agent in agents]})
    elif applied and plan.changes:
        _conclude(plan)
    else:
        display.say("Nothing was changed." if agents else "Nothing to remove.")
    if not (options.json or plan.installing or options.all or options.project):
        _mention_projects(plan)


def _show(agent: AgentPlan, diffs: bool) -> None:
    place = f" in {words.from_home(agent.project)}" if agent.project else ""
    state = "" if agent.changes or agent.left_alone else ": already connected"
    display.say((agent.title, "bold"), place, state)
    width = max((len(change.summary) for change in agent.changes), default=0)
    for change in agent.changes:
        display.say(
            change.summary.ljust(width + 2), (words.from_home(change.path), "dim"), indent=2
        )
        for line in change.diff.splitlines() if diffs else ():
            display.say((line, "green" if line.startswith("+") else "red"), indent=4)
    for left in agent.left_alone:
        display.say(
            ("Left alone: ", "yellow"), f"{words.from_home(left.path)}, as {left.reason}.", indent=2
        )
        if left.snippet:
            display.say("To add by hand:", indent=2)
            for line in left.snippet.splitlines():
                print("    " + printable(line))  # never wrapped, so that it can be copied
    print()


def _agreed(agents: list[AgentPlan]) -> bool:
    while True:
        try:
            answer = input("Make these changes? [Y/n, or d for details] ").strip().lower()
        except EOFError:
            return False
        if answer != "d":
            return answer in ("", "y", "yes")
        for agent in agents:
            _show(agent, diffs=True)


def _conclude(plan: Plan) -> None:
    partly = any(agent.left_alone for agent in plan.agents)
    done = "Installed" if plan.installing else "Removed"
    display.say(done, ", except for what was left alone." if partly else ".")
    if any(change.before is not None for change in plan.changes):
        display.say((f"Backups are in {words.from_home(backup_folder(plan.home))}.", "dim"))
    if not plan.installing:
        display.say(f"Your memory is still in {words.from_home(plan.home.data)}.")
    for step in dict.fromkeys(step for agent in plan.agents for step in agent.todo):
        display.say(("To do: ", "yellow"), step)


def _mention_projects(plan: Plan) -> None:
    hosts = [agent.host for agent in plan.agents]
    rest = plan_uninstall(plan.home, hosts, everywhere=True).agents
    if projects := sorted({words.from_home(a.project) for a in rest if a.project and a.changes}):
        display.say(f"Still installed in {', '.join(projects)}. `--all` removes that too.")


def _shape(agent: AgentPlan) -> shapes.Json:
    return {
        "host": agent.host,
        "project": agent.project and str(agent.project),
        "changes": [
            {"path": str(change.path), "summary": change.summary, "diff": change.diff}
            for change in agent.changes
        ],
        "left_alone": [{**asdict(left), "path": str(left.path)} for left in agent.left_alone],
        "todo": agent.todo,
    }
