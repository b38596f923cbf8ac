"""Memory for the graph's tests, made so that it doesn't depend on the distiller."""

from memtui.core.capture.ingest import ingest
from memtui.core.curate.remember import remember
from memtui.core.exporters.graph.write import read_graph
from memtui.core.store.view import EVERYTHING
from support import Transcript

MARKUP = '</script><!--<img src=x onerror="document.title=1"> & $data'


def graph_of(store, view=EVERYTHING):
    return read_graph(store, view, lambda receipt: receipt.speaker)


def fill(store, shop, logs):
    """A session with markup for its title, a fact said in it, a conflict and a replacement."""
    ingest(store, [Transcript(logs).prompt(f"{MARKUP}?").reply("OK.").path])
    texts = (f"Pages start with {MARKUP}", "Café opens at nine", "Tea is at five", "Tea is never")
    facts = [remember(store, text, shop).id for text in texts]
    older = remember(store, "Invoices are rendered by WeasyPrint", shop).id
    run = store.db.execute
    run("UPDATE receipts SET session_id = 1 WHERE fact_id = ?", facts[:1])
    run("DELETE FROM conflicts")
    run("UPDATE facts SET status = 'current', superseded_by = NULL, valid_to = NULL")
    columns = "uid, fact_a, fact_b, reason, state, marked"
    run(f"INSERT INTO conflicts ({columns}) VALUES ('c', ?, ?, 'time', 'open', 1)", facts[2:])
    replaced = "status = 'superseded', valid_to = 1, superseded_by = ?"
    run(f"UPDATE facts SET {replaced} WHERE id = ?", (facts[1], older))
    return [f"m{id_}" for id_ in (*facts, older)]


def multiply(store, facts, sessions):
    """Copies the first fact and the first session, by SQL because the resolver would join them."""

    def copy(table, count, **changed):
        columns = [row[1] for row in store.db.execute(f"PRAGMA table_info({table})")][1:]
        store.db.execute(
            f"""WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT ?)
            INSERT INTO {table} ({", ".join(columns)})
            SELECT {", ".join(changed.get(name, name) for name in columns)}
            FROM numbers, (SELECT * FROM {table} ORDER BY id LIMIT 1)""",
            (count,),
        )

    (last,) = store.db.execute("SELECT max(id) FROM facts").fetchone()
    copy("sessions", sessions, native_id="'copy' || n", title="'Ticket ' || n")
    copy("facts", facts, uid="'f' || n", text="'Service ' || n || ' has its own queue'")
    copy(
        "receipts",
        facts,
        uid="'r' || n",
        fact_id=f"{last} + n",
        session_id=f"2 + n / 4 % {sessions}",
        at="at - n",
        quote="'as agreed in ticket-' || n || '.'",
    )
