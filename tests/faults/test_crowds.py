"""Hooks that fire while others hold the store. The result must equal one quiet ingest."""

import asyncio
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from recordings import another_store

from driving import running
from faults.history import check_sound, contents, restore_all, write_history
from memtui.core.capture.ingest import ingest
from memtui.core.curate.conflicts import keep_both
from memtui.core.store.conflicts import list_conflicts
from memtui.core.store.view import EVERYTHING
from memtui.hooks.health import capture_health
from support import MEMTUI, Transcript


def take_a_turn(hooks, log, text):
    hooks.fire("prompt", log, prompt=text)
    hooks.fire("stop", log.prompt(text).reply(f"Done: {text}"))


def check_against_a_quiet_run(store, hooks, logs):
    hooks.wait_for_worker()
    restore_all(store)
    check_sound(store)
    assert not capture_health(hooks.home).set_aside
    with another_store(logs) as quiet:
        ingest(quiet, [logs])
        for conflict in list_conflicts(quiet, EVERYTHING):
            keep_both(quiet, conflict)
        ours, theirs = contents(store), contents(quiet)
    # Which session's statement came first is a matter of timing, and only the ledger shows it.
    assert ours.pop("ledger").total() == theirs.pop("ledger").total() and ours == theirs


def test_a_write_lock_that_is_held_for_long(store, said, hooks, logs, long, record_property):
    said("We use Go.")
    seconds, turns = 60 if long else 2, 0
    sessions = [Transcript(logs) for _ in range(4)]
    with store.writing():
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            assert "We use Go" in hooks.told("start", sessions[turns % 4])
            take_a_turn(hooks, sessions[turns % 4], f"Look at step {turns}")
            turns += 1
            time.sleep(0.3)
    check_against_a_quiet_run(store, hooks, logs)
    record_property("faults", f"write lock: held for {seconds} s, while {turns * 3} hooks fired")


async def test_many_sessions_the_app_and_an_archive(
    store, said, hooks, logs, long, record_property
):
    sessions, turns, disputes = (64, 4, 16) if long else (8, 2, 3)
    old = write_history(logs, sessions=sessions, turns=4)
    for log in old:  # their one fact is put beyond dispute
        log.path.write_bytes(log.path.read_bytes().replace(b"We use", b"Look at"))
    ingest(store, [logs])
    for number in range(disputes):
        for days_ago, tool in ((9, "MySQL"), (8, "PostgreSQL")):
            said(f"We use {tool}.", cwd=f"/home/dev/app{number}", days_ago=days_ago)
    # Half of them are resumed while their logs are being archived.
    live = [*old[::2], *(Transcript(logs) for _ in old[1::2])]

    def work(log):
        hooks.fire("start", log)
        for turn in range(turns):
            take_a_turn(hooks, log, f"Look at step {turn}" if turn else "We use Go.")

    async with running(store) as app:
        await app.press("2")
        with (
            ThreadPoolExecutor(sessions) as pool,
            subprocess.Popen([*MEMTUI, "archive", "--all"], stdout=subprocess.PIPE) as archive,
        ):
            working = asyncio.gather(*(asyncio.wrap_future(pool.submit(work, s)) for s in live))
            for left in reversed(range(disputes)):
                await asyncio.sleep(0.3)
                await app.press("b")
                assert len(list_conflicts(store, EVERYTHING)) == left, app.toast
            await working
            assert f"Archived {sessions} sessions".encode() in archive.stdout.read()
    check_against_a_quiet_run(store, hooks, logs)
    record_property(
        "faults",
        f"crowd: {sessions} sessions fired {sessions * (1 + 2 * turns)} hooks,"
        f" while the app settled {disputes} conflicts and {sessions} sessions were archived",
    )
