from ..agents import agent_label, agent_name

__all__ = ["agent_label", "agent_name"]
