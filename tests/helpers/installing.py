"""What the installer has left in the agents' files."""

from memtui.hooks.agents.hosts import HOSTS
from memtui.hooks.install.plan import plan_uninstall


def installed_hosts(home):
    """The agents whose files hold something of ours now, for the user or in any project."""
    agents = plan_uninstall(home, list(HOSTS), everywhere=True).agents
    return [name for name in HOSTS if any(a.host == name and a.changes for a in agents)]
