"""The ways in which a person can connect an agent to memtui."""

import shutil

from support import ROOT

from .agents import AGENTS


def user(machine, agent):
    machine.install(agent.host)


def project(machine, agent):
    machine.install(agent.host, "--project", machine.project)


def plugin(machine, agent):
    clone = machine.folder / "clone"
    for name in ("plugins", ".claude-plugin"):
        shutil.copytree(ROOT / name, clone / name)
    for command in agent.plugin:
        machine.run([word.format(clone=clone) for word in command.split()], agent.environment)


CONNECTIONS = [
    (agent, route)
    for route in (user, project, plugin)
    for agent in AGENTS
    if agent.plugin or route is not plugin
]
