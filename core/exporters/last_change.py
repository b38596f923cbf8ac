"""When a fact last changed, which decides between two stores that both hold it."""

from ..store.database import Store
from ..store.journal import IMPORT

# These verbs leave a fact as it is, and an import that was undone has left nothing.
_CHANGED_AT = f"""SELECT coalesce(max(l.at), 0) FROM ledger l JOIN actions a ON a.id = l.action_id
    WHERE fact_id = ? AND action NOT IN ('repeated', 'disputed', 'overrides') AND NOT EXISTS (
        SELECT 1 FROM changes JOIN actions undoing ON undoing.undoes = row_id
        WHERE table_name = '{IMPORT}' AND row_id IN (a.id, a.undoes))"""


def changed_at(store: Store, fact_id: int) -> float:
    return float(store.db.execute(_CHANGED_AT, (fact_id,)).fetchone()[0])
