"""Now and then the worker looks for sessions that no hook reported, and clears old leftovers."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ...core.capture.gate import EVERYWHERE, Reach
from ...core.capture.ingest import ingest
from ...core.clock import DAY
from ...core.paths import Home
from ...core.store.database import Store
from ...core.store.projects import project_root
from ..agents.hosts import HOSTS
from ..install.records import drop_copies, holds_copies, load_all
from .jobs import Job

EVERY_SECONDS = 300
LEFTOVERS = {"told/*": 60 * DAY, "set-aside/*": 30 * DAY, "spool/.*": 60}


def reach_of(home: Home, host: str, calling_from: str = "") -> Reach:
    """The folders whose sessions may be read: only those projects where it was connected."""
    hosts = (host, *HOSTS[host].connected_by) if host in HOSTS else (host,)
    places = [record.project for record in load_all(home) if record.host in hosts]
    if not places or None in places:
        return EVERYWHERE
    reach = Reach(within=tuple(sorted({project_root(place) for place in places if place})))
    # A hook from elsewhere shows that it is connected some other way too, such as by a plugin.
    return reach if not calling_from or reach.includes(calling_from) else EVERYWHERE


def catch_up(store: Store, callers: list[Job], between_steps: Callable[[], object]) -> list[str]:
    """Reads what connected agents wrote since the day before capture began. Returns problems.

    Older history is read only when the person asks.
    """
    home = store.home
    began, looked = home.data / "capture-began", home.data / "caught-up"
    if not callers:
        return []
    if not began.exists():
        began.touch(0o600)
    if looked.exists() and 0 <= time.time() - looked.stat().st_mtime < EVERY_SECONDS:
        return []
    looked.touch(0o600)

    def progress(*_: int) -> None:
        between_steps()

    # MEMTUI_EXCLUDE may hold for every session or for one, so its folders are left unread.
    avoided = {
        f for job in callers if job.config for f in job.config.environment.get("exclude", ())
    }
    connected = {record.host for record in load_all(home)} | {job.call.host for job in callers}
    problems = []
    for host in sorted(connected & HOSTS.keys()):
        places = [place for place in HOSTS[host].history() if place.exists()]
        reach = replace(reach_of(home, host), outside=tuple(sorted(avoided)))
        problems += ingest(store, places, progress, began.stat().st_mtime - DAY, reach).problems
    return problems


def clear_leftovers(home: Home) -> None:
    with suppress(OSError):
        if holds_copies(home):
            drop_copies(home)
    for pattern, lifetime in LEFTOVERS.items():
        for path in home.data.glob(pattern):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > lifetime:
                    path.unlink()
