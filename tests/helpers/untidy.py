"""Memory that needs tidying, made so that it doesn't depend on what the distiller finds."""

from unittest.mock import patch

from memtui.core import clock
from memtui.core.capture.ingest import ingest
from memtui.core.curate.remember import remember
from memtui.core.distill.claims import parse_fact
from memtui.core.store.facts import claim_columns, get_fact
from memtui.core.store.journal import Action
from memtui.core.store.projects import ensure_project
from support import SHOP, Transcript

NO_PYTEST = "Exit code 127\n/bin/bash: line 1: pytest: command not found"


def remembered(store, text, days_ago=0, folder=SHOP, **options):
    with patch("memtui.core.clock.now", return_value=clock.now() - days_ago * clock.DAY):
        return remember(store, text, ensure_project(store, folder).id, **options)


def duplicated(store, text, other):
    """Two facts that the resolver would have joined, had it met them in these words."""
    first, second = remembered(store, text), remembered(store, "A stand-in")
    with store.writing():
        Action(store, "memtui").change("facts", second.id, **claim_columns(parse_fact(other).claim))
    return first, get_fact(store, second.id)


def sessions(store, logs, play, days=(9, 5, 2), folders=(SHOP,), **fields):
    """Reads a session for each day, and keeps out whatever the distiller makes of them."""
    made = [
        Transcript(logs, folders[n % len(folders)], ago, **fields) for n, ago in enumerate(days)
    ]
    for number, transcript in enumerate(made):
        play(transcript.prompt(f"Look into ticket {number}").reply("Done."))
    (last,) = store.db.execute("SELECT coalesce(max(id), 0) FROM facts").fetchone()
    ingest(store, [transcript.path for transcript in made])
    for rows in ("receipts WHERE fact_id", "conflicts WHERE fact_b", "facts WHERE id"):
        store.db.execute(f"DELETE FROM {rows} > ?", (last,))
    return made


def fails_then_works(transcript):
    transcript.run("pytest -q", NO_PYTEST, failed=True).run("uv run pytest -q").reply("It passes.")


def make_untidy(store, logs):
    """One suggestion of each sort."""
    sessions(store, logs, lambda t: fails_then_works(t.prompt("Also update the changelog")))
    duplicated(store, "We use Alembic for migrations", "Use Alembic for migrations")
    for folder in (SHOP, "/home/dev/blog"):
        remembered(store, "Never force-push to main", 3, folder)
    remembered(store, "The API is frozen until Friday", 20)
    remembered(store, "Invoices are rendered by WeasyPrint", 100)
