"""A host file for each agent: what memtui installs for it, and where its transcripts are."""

from ..caller import current_actor, current_session
from .hosts import HOSTS, history_by_agent, history_folders

__all__ = ["HOSTS", "current_actor", "current_session", "history_by_agent", "history_folders"]
