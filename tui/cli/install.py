"""`install` and `uninstall`. Each undoes the other, so only deleting the data needs a yes."""

import os
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ...core.errors import NotFoundError, RefusedError
from ...core.paths import Home
from ...core.text.display import printable
from ...hooks.agents.hosts import HOSTS
from ...hooks.install.plan import AgentPlan, Plan, apply, detect, plan_install, plan_uninstall
from ...hooks.install.uninstall import DELETE_WORD, carry_out_uninstall, plan_full_uninstall
from ..format import uninstall as wording
from ..format import words
from . import json_output
from .display import say
from .prompts import UNCHANGED, YES, answer_to, may_ask


def install(options: Namespace) -> None:
    hosts = options.hosts or detect()
    if not hosts:
        raise NotFoundError(f"No agent was found here. Name one of {', '.join(HOSTS)}.")
    plan = plan_install(Home.default(), hosts, _folder(options.project))
    _preview(plan.agents, options)
    if applied := _may_go_on(plan.agents, options):
        apply(plan)
    if options.json:
        agents = [*map(json_output.agent_plan, plan.agents)]
        json_output.emit({"applied": applied, "agents": agents})
    elif applied and plan.changes:
        _conclude(plan)
    else:
        say(UNCHANGED)
    if applied:
        _fail_if_partial(plan.agents, "is not fully connected")


def uninstall(options: Namespace) -> None:
    deleting = options.delete_data
    if deleting and (options.hosts or options.project):
        raise RefusedError("--delete-data uninstalls everything, so name no agent or project.")
    everywhere = options.all or deleting
    plan = replace(
        plan_full_uninstall(Home.default(), options.hosts, _folder(options.project), everywhere),
        backup_into=_folder(options.backup),
        delete_data=deleting,
    )
    parts = plan.parts
    _preview(parts, options)
    if (deleting or options.backup) and not options.json:
        say("\n".join(wording.data_plan(plan)))
    applied = _typed_the_word(options) if deleting else _may_go_on(parts, options)
    done = carry_out_uninstall(plan) if applied else None
    if options.json:
        agents = [part for part in parts if part is not plan.published]
        json_output.emit(
            {
                "applied": applied,
                "agents": [*map(json_output.agent_plan, agents)],
                "published": json_output.agent_plan(plan.published)["changes"],
                "backup": str(done.backup) if done and done.backup else None,
                "deleted": applied and deleting,
            }
        )
    else:
        say("\n".join(wording.outcome(plan, done) if done else [UNCHANGED]))
        if not (everywhere or options.project):
            _mention_the_rest(plan.agents)
        if done and not (options.hosts or options.project):
            print(printable(wording.last_step()))  # never wrapped, so that it can be copied
    if applied:
        _fail_if_partial(parts, "may still call memtui")


def _fail_if_partial(agents: list[AgentPlan], state: str) -> None:
    for agent in agents:
        for left in agent.left_alone:
            if left.is_fault:
                cause = f"{words.from_home(left.path)} was left alone, as {left.reason}"
                raise RefusedError(f"{agent.title} {state}: {cause}.")


def _folder(given: str | None) -> Path | None:
    return Path(os.path.expanduser(given)) if given else None


def _preview(agents: list[AgentPlan], options: Namespace) -> None:
    if not options.json:
        for agent in agents:
            _show(agent, diffs=options.dry_run)


def _may_go_on(agents: list[AgentPlan], options: Namespace) -> bool:
    if options.dry_run:
        return False
    if not (may_ask(options) and any(agent.changes for agent in agents)):
        return True
    while (answer := answer_to("Make these changes? [Y/n, or d for details] ")) == "d":
        for agent in agents:
            _show(agent, diffs=True)
    return answer in ("", *YES)


def _typed_the_word(options: Namespace) -> bool:
    if options.dry_run or options.yes:
        return not options.dry_run
    if not may_ask(options):
        raise RefusedError("Deleting can't be undone, and there is no one to ask. Add --yes.")
    return answer_to(f"Type {DELETE_WORD} to confirm: ") == DELETE_WORD


def _show(agent: AgentPlan, diffs: bool) -> None:
    place = f" in {words.from_home(agent.project)}" if agent.project else ""
    state = "" if agent.changes or agent.left_alone else ": already connected"
    say((agent.title, "bold"), place, state)
    width = max((len(change.summary) for change in agent.changes), default=0)
    for change in agent.changes:
        say(change.summary.ljust(width + 2), (words.from_home(change.path), "dim"), indent=2)
        for line in change.diff.splitlines() if diffs else ():
            say((line, "green" if line.startswith("+") else "red"), indent=4)
    for left in agent.left_alone:
        say(
            ("Left alone: ", "yellow"), f"{words.from_home(left.path)}, as {left.reason}.", indent=2
        )
        if left.snippet:
            say("To add by hand:", indent=2)
            for line in left.snippet.splitlines():
                print("    " + printable(line))  # never wrapped, so that it can be copied
    print()


def _conclude(plan: Plan) -> None:
    partly = any(agent.left_alone for agent in plan.agents)
    say("Installed", ", except for what was left alone." if partly else ".")
    for step in dict.fromkeys(step for agent in plan.agents for step in agent.todo):
        say(("To do: ", "yellow"), step)


def _mention_the_rest(plan: Plan) -> None:
    """Names the projects and the moved folders that only `--all` would reach."""
    hosts = [agent.host for agent in plan.agents]
    rest = plan_uninstall(plan.home, hosts, everywhere=True).agents
    planned = {change.path for change in plan.changes}
    places = {agent.project for agent in rest if agent.project and agent.changes}
    moved = {c.path for agent in rest if not agent.project for c in agent.changes} - planned
    folders = {path.parent for path in moved}
    places |= {folder for folder in folders if folders.isdisjoint(folder.parents)}
    if names := sorted(map(words.from_home, places)):
        say(f"Still installed in {', '.join(names)}. `--all` removes that too.")
