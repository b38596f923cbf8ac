"""Which panes there are. Only the first is loaded before the first frame."""

from .base import Pane
from .timeline import TimelinePane


def pane_classes() -> list[type[Pane]]:
    """Returns the panes in the order of their keys. The first call is slow: it imports them."""
    from .brief import BriefPane
    from .code import CodePane
    from .conflicts import ConflictsPane
    from .facts import FactsPane
    from .ledger import LedgerPane
    from .overview import OverviewPane
    from .reflect import ReflectPane
    from .review import ReviewPane
    from .search import SearchPane

    curating = [ConflictsPane, FactsPane, LedgerPane]
    further = [ReviewPane, ReflectPane, BriefPane, CodePane, OverviewPane]
    return [TimelinePane, *curating, SearchPane, *further]
