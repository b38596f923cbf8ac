"""Connects agents to memtui and disconnects them: make a plan, show it, apply it."""

from .apply import apply
from .plan import AgentPlan, Plan, detect, plan_install, plan_uninstall
from .records import drop_copies

__all__ = [
    "AgentPlan",
    "Plan",
    "apply",
    "detect",
    "drop_copies",
    "plan_install",
    "plan_uninstall",
]
