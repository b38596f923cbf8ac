"""memtui: a terminal browser and curator for the memory of AI coding agents.

`memtui.open()` gives a `Memory`. Names are imported on first use, since every hook imports this.
"""

TYPE_CHECKING = False  # importing `typing` would slow the hooks
if TYPE_CHECKING:
    from .core.api import Memory
    from .core.errors import MemtuiError, NotFoundError, RefusedError
    from .core.model import Conflict, Event, Fact, Kind, Scope, Session, Status
    from .hooks.memory import open

__all__ = [
    "Conflict",
    "Event",
    "Fact",
    "Kind",
    "Memory",
    "MemtuiError",
    "NotFoundError",
    "RefusedError",
    "Scope",
    "Session",
    "Status",
    "open",
]


if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'memtui' has no attribute {name!r}")
        from .core import api, errors, model
        from .hooks import memory

        return next(getattr(m, name) for m in (model, errors, api, memory) if hasattr(m, name))
