"""Tells which agents load a rules file, or would once it was made."""

import os

from ..agents import AGENTS, Agent
from ..loading.files import NEVER
from ..loading.loader import loaded_files


def agents_loading(file: str, folder: str) -> list[str]:
    hosts = (agent for agent in AGENTS.values() if agent.has_hooks)
    loads = _loads if os.path.exists(file) else _would_load
    return [agent.name for agent in hosts if loads(agent, os.path.realpath(file), folder)]


def _loads(agent: Agent, real: str, folder: str) -> bool:
    return any(f.real == real and f.when != NEVER for f in loaded_files(agent.name, folder))


def _would_load(agent: Agent, real: str, folder: str) -> bool:
    own = [os.path.join(folder, name) for name in agent.project_rules]
    if not any(map(os.path.isfile, own)):
        own += [os.path.join(folder, name) for name in agent.fallback_rules]
    at_home = (os.path.join(agent.folder(), name) for name in agent.home_rules)
    return real in map(os.path.realpath, (*own, *at_home))
