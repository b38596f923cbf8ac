"""`memtui doctor`: checks the store, the agents' connections and capture."""

from .checks import examine, repair

__all__ = ["examine", "repair"]
