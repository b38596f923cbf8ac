"""A read-only store in which memory stands as it did at a moment.

It is a second connection. Temporary tables and views take the names of the memory tables, so every
query runs on it unchanged. They are held in RAM, and events are never copied.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NoReturn

from ..errors import RefusedError
from ..model import Fact
from ..store.database import Store, explained
from ..store.facts import get_fact
from ..store.journal import MEMTUI, Action, Row
from .past_tables import rewind

END_OF_TIME = 1e11
COPIED = ("facts", "receipts", "conflicts")
# These are only narrowed. {moment} is the moment, and `main` the present.
NARROWED = {
    "sessions": "SELECT * FROM main.sessions WHERE started_at <= {moment}",
    "ledger": "SELECT * FROM main.ledger WHERE at <= {moment} AND id NOT IN temp.premature",
    "actions": """SELECT * FROM main.actions a WHERE undoes IS NULL
        OR coalesce((SELECT min(at) FROM main.ledger WHERE action_id = a.id), at) <= {moment}""",
    "confirmations": "SELECT * FROM main.confirmations WHERE at <= {moment}",
    "code_links": "SELECT {columns} FROM main.code_links",
    "tellings": "SELECT {columns} FROM main.tellings WHERE at <= {moment}",
    "fact_vectors": """SELECT v.* FROM main.fact_vectors v JOIN main.facts present USING (id)
        JOIN temp.facts f USING (id, text, rationale)""",
}
NOT_YET = ("gone_at", "cited_at")  # among {columns}, these are empty until their time
MOST_WEIGHED = 200


class _OffTheRecord(Action):
    """It changes the past's own tables, and leaves the journal, which is the present's."""

    def log(self, verb: str, fact: Fact, why: str | None = None, actor: str | None = None) -> None:
        pass

    def _record(self, table: str, row_id: int, before: Row | None, after: Row | None) -> None:
        pass


def _replay_conflicts(past: Store, fact_ids: list[int]) -> None:
    """Compares facts that held at the same time, but were read too late to have met."""
    from ..resolve.resolver import weigh  # slow to import

    action = _OffTheRecord(past, MEMTUI)
    for fact_id in fact_ids:
        if (fact := get_fact(past, fact_id)).in_force:
            weigh(action, fact)


@contextmanager
def rehearsal(store: Store) -> Iterator[Action]:
    """An action on a private copy of today's facts. It takes no lock, and leaves no trace."""
    with closing(PastStore(store, END_OF_TIME, searchable=True)) as copy:
        copy.db.execute("PRAGMA query_only = OFF")
        yield _OffTheRecord(copy, MEMTUI)


class PastStore(Store):
    def __init__(self, present: Store, moment: float, searchable: bool = False) -> None:
        """Recall needs it to be `searchable`. Listing and the brief don't."""
        super().__init__(present.home, present.config)
        self.moment = moment
        try:
            with explained(self.home.store):
                self._build(searchable)
        except BaseException:
            self.close()
            raise

    def now(self) -> float:
        return self.moment

    def writing(self) -> NoReturn:
        raise RefusedError("The past can't be changed.")

    def _build(self, searchable: bool) -> None:
        run = self.db.execute
        run("PRAGMA temp_store = MEMORY")  # on a disk, `forget` wouldn't reach the copy
        run("PRAGMA foreign_keys = OFF")
        run("BEGIN")  # one view of the present, with no lock against those who write to it
        schema = self.tuples("SELECT type, tbl_name, sql FROM main.sqlite_master WHERE sql NOTNULL")
        for kind, table, sql in schema:
            if table in COPIED and kind == "table":
                run(sql.replace("CREATE TABLE", "CREATE TEMP TABLE", 1))
        run("CREATE TEMP TABLE premature (id INTEGER PRIMARY KEY)")
        unmet = rewind(self, self.moment)[-MOST_WEIGHED:]
        for name, query in NARROWED.items():
            filled = query.format(moment=repr(self.moment), columns=self._columns(name))
            run(f"CREATE TEMP VIEW {name} AS {filled}")
        for kind, table, sql in schema:
            if table in COPIED and kind == "index":
                run(sql.replace("INDEX ", "INDEX temp.", 1))
            elif kind == "view":  # or it would read the present's tables
                run(sql.replace("CREATE VIEW", "CREATE TEMP VIEW", 1))
            elif table == "fact_index" and (searchable or unmet):
                run(sql.replace("TABLE ", "TABLE temp.", 1))
                run("INSERT INTO temp.fact_index (docid, terms) SELECT id, terms FROM temp.facts")
        if unmet:
            _replay_conflicts(self, unmet)
        self.db.commit()
        run("PRAGMA query_only = ON")

    def _columns(self, table: str) -> str:
        return ", ".join(
            f"CASE WHEN {name} <= {self.moment!r} THEN {name} END AS {name}"
            if name in NOT_YET
            else name
            for _, name, *_ in self.tuples(f"PRAGMA main.table_info({table})")
        )


def history_mark(store: Store) -> tuple[object, ...]:
    """Differs once the past may have: something was learned, changed or forgotten."""
    query = """SELECT (SELECT max(id) FROM ledger), (SELECT count(*) FROM changes),
        (SELECT count(*) FROM receipts), (SELECT count(*) FROM forgotten_text),
        (SELECT max(id) FROM pauses), (SELECT count(*) FROM projects)"""
    return tuple(store.db.execute(query).fetchone())
