"""A read-only store in which memory stands as it did at a moment.

It is a second connection. Temporary tables and views take the names of the memory tables, so every
query runs on it unchanged. They are held in RAM, and events are never copied.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NoReturn

from ..errors import RefusedError
from ..model import Fact
from ..store.database import Store, as_store_errors
from ..store.facts import get_fact
from ..store.journal import MEMTUI, Action, Row
from ..store.tables import CREATED, LATER, TABLES, History, Table
from .replay import rewind

END_OF_TIME = 1e11
# The tables whose past is their own query. {moment} is the moment, and `main` the present.
OWN_VIEWS = {
    "ledger": "SELECT * FROM main.ledger WHERE at <= {moment} AND id NOT IN temp.premature",
    "actions": """SELECT * FROM main.actions a WHERE undoes IS NULL
        OR coalesce((SELECT min(at) FROM main.ledger WHERE action_id = a.id), at) <= {moment}""",
    "fact_vectors": """SELECT v.* FROM main.fact_vectors v JOIN main.facts present USING (id)
        JOIN temp.facts f USING (id, text, rationale)""",
}
MOST_WEIGHED = 200


class _OffTheRecord(Action):
    """An action that changes the past's own tables, and leaves the present's journal alone."""

    def log(self, verb: str, fact: Fact, why: str | None = None, actor: str | None = None) -> None:
        pass

    def _record(self, table: str, row_id: int, before: Row | None, after: Row | None) -> None:
        pass


def _replay_conflicts(past: Store, fact_ids: list[int]) -> None:
    """Compares facts that held at the same time, but were read too late to have met."""
    from ..resolve.settle import settle_clashes  # slow to import

    action = _OffTheRecord(past, MEMTUI)
    for fact_id in fact_ids:
        if (fact := get_fact(past, fact_id)).in_force:
            settle_clashes(action, fact)


@contextmanager
def dry_run_action(store: Store) -> Iterator[Action]:
    """Yields an action on a private copy of today's facts. It takes no lock and leaves no trace."""
    with closing(PastStore(store, END_OF_TIME, searchable=True)) as copy:
        copy.execute("PRAGMA query_only = OFF")
        yield _OffTheRecord(copy, MEMTUI)


class PastStore(Store):
    def __init__(self, present: Store, moment: float, searchable: bool = False) -> None:
        """Recall needs it to be `searchable`. Listing and the brief don't."""
        super().__init__(present.home, present.config)
        self.moment = moment
        try:
            self.db.execute("PRAGMA temp_store = MEMORY")  # on a disk, `forget` wouldn't reach it
            self.db.execute("PRAGMA foreign_keys = OFF")
            with as_store_errors(self.home.store), self.reading():
                self._build(searchable)
                self.db.commit()  # keeps the temporary tables
            self.hides_listed = present.hides_listed
            self.db.execute("PRAGMA query_only = ON")
        except BaseException:
            self.close()
            raise

    def now(self) -> float:
        return self.moment

    def writing(self) -> NoReturn:
        raise RefusedError("The past can't be changed.")

    def _build(self, searchable: bool) -> None:
        run = self.db.execute
        copied = [table.name for table in TABLES if table.history is History.REPLAYED]
        schema = self.tuples("SELECT type, tbl_name, sql FROM main.sqlite_master WHERE sql NOTNULL")
        for kind, table, sql in schema:
            if table in copied and kind == "table":
                run(sql.replace("CREATE TABLE", "CREATE TEMP TABLE", 1))
        run("CREATE TEMP TABLE premature (id INTEGER PRIMARY KEY)")
        unmet = rewind(self, self.moment)[-MOST_WEIGHED:]
        for name, query in self._views().items():
            run(f"CREATE TEMP VIEW {name} AS {query.format(moment=repr(self.moment))}")
        for kind, table, sql in schema:
            if table in copied and kind == "index":
                run(sql.replace("INDEX ", "INDEX temp.", 1))
            elif kind == "view":  # or it would read the present's tables
                run(sql.replace("CREATE VIEW", "CREATE TEMP VIEW", 1))
            elif table in ("fact_index", "listed_index") and (searchable or unmet):
                run(sql.replace("TABLE ", "TABLE temp.", 1))
                rows = f"SELECT id, terms FROM temp.facts WHERE listed = {table != 'fact_index':d}"
                run(f"INSERT INTO temp.{table} (docid, terms) {rows}")
        if unmet:
            _replay_conflicts(self, unmet)

    def _views(self) -> dict[str, str]:
        dated = (table for table in TABLES if table.history is History.DATED)
        return {table.name: self._dated_view(table) for table in dated} | OWN_VIEWS

    def _dated_view(self, table: Table) -> str:
        columns = (
            f"CASE WHEN {name} <= {{moment}} THEN {name} END AS {name}"
            if name in table.names_of(LATER)
            else name
            for _, name, *_ in self.tuples(f"PRAGMA main.table_info({table.name})")
        )
        existed = " AND ".join(f"{name} <= {{moment}}" for name in table.names_of(CREATED))
        return f"SELECT {', '.join(columns)} FROM main.{table.name} WHERE {existed or 1}"


def history_mark(store: Store) -> tuple[object, ...]:
    """Returns a value that differs once something was learned, changed or forgotten."""
    query = """SELECT (SELECT max(id) FROM ledger), (SELECT count(*) FROM changes),
        (SELECT count(*) FROM receipts), (SELECT count(*) FROM forgotten_text),
        (SELECT max(id) FROM pauses), (SELECT count(*) FROM projects)"""
    return tuple(store.execute(query).fetchone())
