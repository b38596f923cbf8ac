"""Which panes there are. Only the first is loaded before the first frame."""

from ..keys import PANES
from .base import Pane
from .timeline import TimelinePane

TITLES = tuple(PANES)


def pane_classes() -> list[type[Pane]]:
    """In the order of `TITLES`. Slow the first time: these import the distiller and resolver."""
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
