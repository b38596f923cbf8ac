from ..core.agents import AGENTS
from ..core.recall.loaded_rules import already_loaded

IN_A_PROJECT = [name for name, agent in AGENTS.items() if agent.has_hooks]
__all__ = ["IN_A_PROJECT", "already_loaded"]
