import os
import shutil

import pytest

from memtui.core import clock
from memtui.core.curate.facts import accept
from memtui.core.curate.remember import remember
from memtui.core.curate.undo import undo
from memtui.core.maintenance.archive import archive, plan_archive, restore
from memtui.core.maintenance.space import is_rebuild_pending, mark_rebuild_pending
from memtui.core.maintenance.sweep import PROPOSAL_DAYS, sweep, sweep_if_due
from memtui.core.model import Status
from memtui.core.search.find import search
from memtui.core.store.archive_file import archive_files
from memtui.core.store.database import exclusively
from memtui.core.store.ledger import fact_history
from memtui.core.store.sessions import find_session
from memtui.core.store.view import EVERYTHING
from support import events, fact_about, facts, memtui, memtui_json

RULE = "Always run the linter before a commit."
SCRIPTED = {"entrypoint": "sdk-cli"}  # such a run only proposes


@pytest.fixture
def wait(monkeypatch):
    def days(count):
        then = clock.now() + count * clock.DAY
        monkeypatch.setattr(clock, "now", lambda: then)

    return days


def test_a_stale_proposal_expires_in_the_ledger(store, said, wait):
    said(RULE, **SCRIPTED)
    said("We use PostgreSQL for orders.")
    wait(PROPOSAL_DAYS + 1)
    assert sweep(store, 60).expired == 1
    expired = fact_about(store, "linter")
    last = fact_history(store, expired.id)[0]
    assert (expired.status, last.action, last.actor) == (Status.SUPERSEDED, "expired", "memtui")
    assert fact_about(store, "PostgreSQL").status is Status.CURRENT
    assert sweep(store, 60).expired == 0
    assert accept(store, [expired])[0].status is Status.CURRENT


def test_age_counts_from_when_we_last_heard_of_it(store, said, wait):
    said(RULE, days_ago=400, **SCRIPTED)
    wait(PROPOSAL_DAYS - 1)
    assert sweep(store, 60).expired == 0
    said(RULE, days_ago=500, **SCRIPTED)
    wait(PROPOSAL_DAYS - 1)
    assert sweep(store, 60).expired == 0
    wait(2)
    assert sweep(store, 60).expired == 1


@pytest.mark.parametrize("days_ago", [0.1, 300])
@pytest.mark.parametrize(("how", "status"), [({}, Status.CURRENT), (SCRIPTED, Status.PROPOSED)])
def test_an_expired_proposal_comes_back_when_said_again(store, said, wait, days_ago, how, status):
    said(RULE, **SCRIPTED)
    wait(PROPOSAL_DAYS + 1)
    sweep(store, 60)
    said(RULE, days_ago=days_ago, **how)
    assert {fact.status for fact in facts(store)} == {Status.SUPERSEDED, status}


def test_undo_passes_over_the_workers_expiry(store, said, shop, wait):
    said(RULE, **SCRIPTED)
    remember(store, "We use Redis for the cache.", shop)
    wait(PROPOSAL_DAYS + 1)
    sweep_if_due(store)
    undo(store)
    assert [fact.status for fact in facts(store)] == [Status.SUPERSEDED]


def test_it_compacts_within_its_budget_and_keeps_every_log(store, said):
    for number in range(6):
        said(f"Look at widget{number} please")
    store.db.execute("CREATE TABLE ballast AS SELECT zeroblob(5000000)")
    store.db.execute("DROP TABLE ballast")
    segments, logs = "SELECT count(DISTINCT segid) FROM event_index_idx", events(store)

    hurried = sweep(store, 0)
    assert (hurried.finished, hurried.size_after) == (False, hurried.size_before)
    assert store.db.execute(segments).fetchone()[0] > 1

    swept = sweep(store, 60)
    assert swept.finished
    assert store.home.store.stat().st_size == swept.size_after < swept.size_before - 4_900_000
    assert store.db.execute(segments).fetchone()[0] == 1
    assert events(store) == logs
    assert search(store, EVERYTHING, "widget3").hits


def test_it_finishes_an_owed_rebuild_unless_upkeep_is_running(store):
    mark_rebuild_pending(store.home)
    drafts = [
        store.home.backups / "automatic-20260301-120000.unfinished" / "db",
        store.home.archives / ".a-0123abcd.jsonl.gz.x1",
    ]
    for draft in drafts:
        draft.parent.mkdir(parents=True)
        draft.touch()
    with exclusively(store.home):
        assert not sweep(store, 60).rebuilt
    assert all(draft.exists() for draft in drafts)
    assert sweep(store, 60).rebuilt
    assert not is_rebuild_pending(store.home)
    assert not any(draft.exists() for draft in drafts)


def test_an_archive_goes_only_when_the_store_holds_all_of_it(store, said, tmp_path):
    session = find_session(store, said("Look at the widget please").id)
    archive(store, plan_archive(store, EVERYTHING))
    (path,) = archive_files(store.home)
    shutil.copy(path, tmp_path / "copy")
    stray = shutil.copy(path, path.with_name("stray-0123abcd.jsonl.gz"))
    (damaged := path.with_name("damaged-0123abcd.jsonl.gz")).write_bytes(b"?")
    assert sweep(store, 60).archives_removed == 0

    restore(store, session)
    shutil.copy(tmp_path / "copy", path)  # as if the restore had been killed at its last step
    assert sweep(store, 60).archives_removed == 2
    assert (archive_files(store.home), stray.exists()) == ([damaged], False)


def test_the_routine_sweep_is_daily(store):
    assert sweep_if_due(store)
    assert sweep_if_due(store) is None
    os.utime(store.home.data / "swept", (0, clock.now() - 2 * clock.DAY))
    assert sweep_if_due(store)


def test_the_command(store):
    assert memtui_json("sweep", "--budget", "60")["finished"]
    assert "Expired 0 stale proposals" in memtui("sweep").stdout
