"""A read-only store in which memory stands as it did at a moment.

It is a second connection. Temporary tables and views take the names of the memory tables, so every
query runs on it unchanged. They are held in RAM, and events are never copied.
"""

from typing import NoReturn

from ..errors import RefusedError
from ..store.database import Store, Upgrade, explained
from .rewinding import rewind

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


class PastStore(Store):
    def __init__(self, present: Store, moment: float, searchable: bool = False) -> None:
        """Recall needs it to be `searchable`. Listing and the brief don't."""
        super().__init__(present.home, present.config, upgrade=Upgrade.NEVER)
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
            from .meeting import let_meet  # slow: it loads the resolver

            let_meet(self, unmet)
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
