"""Takes back what was learned from turns that the person rewound. The turns stay in the log."""

from ..curate.undo import STANDING, dependant, reverse
from ..model import Authority, Status
from ..store.database import Store
from ..store.facts import get_fact
from ..store.journal import MEMTUI, Action

WHY = "The turn that said it was rewound."


def take_back(store: Store, session_id: int, since: float, until: float) -> None:
    """Call inside `store.writing()`. The latest goes first, as it may build on the earlier."""
    learned = store.db.execute(
        f"""SELECT a.id, r.fact_id FROM receipts r
        JOIN changes c ON c.table_name = 'receipts' AND c.row_id = r.id AND c.before IS NULL
        JOIN actions a ON a.id = c.action_id AND NOT a.undoable AND {STANDING}
        WHERE r.session_id = ? AND r.event_id IS NOT NULL AND r.at BETWEEN ? AND ?
        ORDER BY a.id DESC""",
        (session_id, since, until),
    )
    for action_id, fact_id in dict(learned.fetchall()).items():
        query = "SELECT * FROM changes WHERE action_id = ? ORDER BY id DESC"
        changes = store.db.execute(query, (action_id,)).fetchall()
        fact = get_fact(store, fact_id)
        if not any(dependant(store, change) for change in changes):
            action = Action(store, MEMTUI, said_at=until, undoes=action_id)
            action.log("undid", fact, WHY)
            for change in changes:
                reverse(action, change)
        elif fact.in_force and fact.times_said == 1 and fact.authority < Authority.CURATED:
            # Something else has built on it since, so the person decides.
            action = Action(store, MEMTUI, said_at=until)
            action.change("facts", fact.id, status=Status.PROPOSED)
            action.log("proposed", fact, WHY)
