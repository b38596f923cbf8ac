"""Checks the store and its files. Nothing here changes them, except a finding's own fix."""

import shlex
import sqlite3
import stat
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..config.load import Config
from ..errors import DamagedStoreError, RefusedError, StoreError
from ..paths import Home
from ..redaction.redact import redact
from ..store.archive_file import archive_path, read_archive
from ..store.backups import ARCHIVES, COPIES, had_a_store, last_backup
from ..store.database import Store, as_store_errors, exclusively, require_sqlite
from ..store.followed import LEADS_OUT, file_problems
from ..store.indexes import index_afresh
from ..store.migrations import migrate
from ..store.open import open_store
from ..store.pace import long_turn
from ..store.rank import matching_facts
from ..store.store_file import is_missing
from ..store.view import EVERYTHING
from ..text.display import one_line, plural
from ..text.terms import FACT_INDEX, LISTED_INDEX, any_of, words
from .archive import read_back_stray, stray_archives
from .erasure import Target, What, erasure_of
from .finding import RESTORE, Finding, failed_check, fixable, on_store, passed_check
from .lost_store import HEADLINE, find_loss
from .space import is_rebuild_pending, rebuild

SAMPLED = 3  # rows that are searched for, from each end of a table
# The data folder itself may be one that the person made, and shares on purpose.
PRIVATE = (
    "memtui.db*",
    "archives",
    f"archives/{ARCHIVES}",
    *(f"backups/{copy}" for copy in COPIES),
    "spool",
    "set-aside",
    "install",
)
COUNTED = """(SELECT count(*), coalesce(sum(e.tokens), 0) FROM events e
    WHERE session_id = sessions.id AND kind != 'title')"""
OLDEST_EVENTS = 10_000  # keeps the check short in a large store; `forget --secrets` reads them all
MISCOUNTED = f"(event_count, tokens) != {COUNTED}"


def check_store(home: Home) -> Iterator[Finding]:
    """Yields a finding for each check. A damaged store gets no further checks."""
    yield _modes(home)
    if is_missing(home) and not had_a_store(home):
        yield passed_check("store", "There is none yet. The first capture makes it.")
        return
    for found in _check_contents(home):
        if RESTORE in found.remedy and (backup := last_backup(home)):
            named = RESTORE.replace("FOLDER", shlex.quote(str(backup)))
            found = replace(found, remedy=named)
        yield found


def check_sqlite() -> Finding:
    try:
        require_sqlite()
    except StoreError as error:
        return _failed("SQLite", error)
    return passed_check("SQLite", f"Version {sqlite3.sqlite_version} has all that memtui needs.")


def _check_contents(home: Home) -> Iterator[Finding]:
    try:
        with open_store(home, Config()) as store:
            integrity = _tried(store, "store", _integrity)
            loss = find_loss(home) if integrity.ok else None
            yield failed_check("store", HEADLINE, loss.remedy) if loss else integrity
            if integrity.ok:  # a repair could make a damaged file worse
                yield from (_tried(store, name, check) for name, check in CHECKS.items())
    except (StoreError, sqlite3.Error) as error:
        yield _failed("store", error)


def _tried(store: Store, name: str, check: Callable[[Store], Finding]) -> Finding:
    try:
        with as_store_errors(store.home.store):
            return check(store)
    except (StoreError, sqlite3.Error) as error:
        return _failed(name, error)


def _failed(name: str, error: Exception) -> Finding:
    """Our own errors are a cause and then, mostly, what to do about it."""
    if not isinstance(error, StoreError):
        return failed_check(name, f"SQLite says: {error}.", RESTORE)
    cause, _, advice = str(error).rpartition(". ")
    if isinstance(error, DamagedStoreError):
        advice = f"{RESTORE} With none, move the file away and run `memtui doctor` again."
    if not cause:
        return failed_check(
            name, str(error), "Free some room, or check the disk and the permissions."
        )
    return failed_check(name, f"{cause}.", advice)


def _integrity(store: Store) -> Finding:
    present = {*store.column("SELECT name FROM sqlite_master")}
    # An index can be rebuilt, so its faults are left to its own check.
    indexes = ("event_index", FACT_INDEX, LISTED_INDEX)
    if gone := [n for n in _sound_schema() if n not in present and not n.startswith(indexes)]:
        return failed_check("store", f"Its schema lacks {', '.join(gone)}.", RESTORE)
    for fault in store.column("PRAGMA integrity_check"):
        if fault != "ok" and "fts" not in fault.lower():
            return failed_check("store", f"It is damaged: {one_line(fault, 200)}", RESTORE)
    return passed_check("store", f"{store.home.store} passes SQLite's integrity check.")


def _references(store: Store) -> Finding:
    broken = Counter((row[0], row[2]) for row in store.execute("PRAGMA foreign_key_check"))
    if not broken:
        return passed_check("foreign keys", "Every row that is referred to is there.")
    found = (f"{plural(n, 'row')} of {table} to {other}" for (table, other), n in broken.items())
    return failed_check("foreign keys", f"References lead nowhere: {', '.join(found)}.", RESTORE)


@cache
def _sound_schema() -> dict[str, str]:
    """Returns the statement that makes each thing in a new store."""
    with closing(sqlite3.connect(":memory:")) as db:
        migrate(db, Path())
        return dict(db.execute("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL"))


def _event_index(store: Store) -> Finding:
    def finds(event_id: int, phrases: list[str]) -> bool:
        query = """SELECT bm25(event_index) FROM event_index
            WHERE event_index MATCH ? AND rowid = ? ORDER BY 1"""
        return bool(store.tuples(query, (any_of(phrases, fts5=True), event_id)))

    indexed = "SELECT id FROM event_index_docsize"
    held = "SELECT id FROM events"
    return _check_index(store, "event", ["event_index"], held, indexed, finds, _rebuild_events)


def _fact_index(store: Store) -> Finding:
    def finds(fact_id: int, phrases: list[str]) -> bool:
        # An alias's words lead to the fact that it was merged into.
        among = f"f.id IN ({fact_id:d}, (SELECT superseded_by FROM facts WHERE id = {fact_id:d}))"
        return any(matching_facts(store.db, phrases, among, 1, index) for index in indexes)

    indexes = [FACT_INDEX, LISTED_INDEX]
    held = "SELECT id, terms, listed FROM facts"
    indexed = f"""SELECT * FROM (SELECT docid, terms, 0 FROM {FACT_INDEX}
        UNION ALL SELECT docid, terms, 1 FROM {LISTED_INDEX})"""
    return _check_index(store, "fact", indexes, held, indexed, finds, _rebuild_facts)


def _check_index(
    store: Store,
    noun: str,
    indexes: list[str],
    held: str,
    indexed: str,
    finds: Callable[[int, list[str]], bool],
    repair: Callable[[Store], None],
) -> Finding:
    check = f"{noun} index"
    ends = (f"SELECT id, text FROM {noun}s ORDER BY id {o} LIMIT {SAMPLED}" for o in ("", "DESC"))
    try:
        # SQLite's own check is written as an INSERT.
        with long_turn(store.home, store.writing):
            for index in indexes:
                store.execute(f"INSERT INTO {index} ({index}) VALUES ('integrity-check')")
        with store.reading():
            total, lacking, stray = (
                store.value(f"SELECT count(*) FROM ({rows})")
                for rows in (held, f"{held} EXCEPT {indexed}", f"{indexed} EXCEPT {held}")
            )
            sample = [row for query in ends for row in store.tuples(query)]
            finds(0, ["memtui"])  # so that the query runs on an empty index too
            missed = any(not finds(id_, own[:20]) for id_, text in sample if (own := words(text)))
        if lacking or stray:
            trouble = f"It lacks {plural(lacking, noun)}, and lists {stray:,} that it shouldn't."
        elif missed:
            trouble = f"A ranked query doesn't find a stored {noun} by its own words."
        else:
            return passed_check(
                check, f"It matches {plural(total, noun)}, and a ranked query works."
            )
    except DamagedStoreError:
        trouble = "It is damaged."
    except sqlite3.Error as error:
        trouble = f"It can't be queried: {error}."
    return fixable(check, trouble, "rebuilds it", on_store(repair))


def _start_afresh(store: Store, index: str) -> None:
    store.execute(f"DROP TABLE IF EXISTS {index}")
    store.execute(_sound_schema()[index])


def _rebuild_facts(store: Store) -> None:
    with store.writing():
        for index, listed in ((FACT_INDEX, 0), (LISTED_INDEX, 1)):
            _start_afresh(store, index)
            rows = f"SELECT id, terms FROM facts WHERE listed = {listed}"
            store.execute(f"INSERT INTO {index} (docid, terms) {rows}")


def _rebuild_events(store: Store) -> None:
    with store.writing():
        if store.exists("SELECT 1 FROM sqlite_master WHERE name = 'event_index_data'"):
            # FTS5 can't even drop an index whose list of segments is damaged. This is an empty one.
            store.execute("REPLACE INTO event_index_data VALUES (10, zeroblob(7))")
        _start_afresh(store, "event_index")
    with exclusively(store.home):
        index_afresh(store)


def _counts(store: Store) -> Finding:
    wrong = store.value(f"SELECT count(*) FROM sessions WHERE {MISCOUNTED}")
    if not wrong:
        return passed_check("session counts", "They match the events.")
    finding = f"They are wrong for {plural(wrong, 'session')}."
    return fixable("session counts", finding, "counts again", on_store(_recount))


def _recount(store: Store) -> None:
    store.execute(f"UPDATE sessions SET (event_count, tokens) = {COUNTED} WHERE {MISCOUNTED}")


def _archives(store: Store) -> Finding:
    query = "SELECT host, native_id, archived FROM sessions WHERE archived"
    sessions, faults = store.tuples(query), []
    for host, session, count in sessions:
        path = archive_path(store.home, host, session)
        try:
            if (lacking := count - len(read_archive(path).events)) > 0:
                faults.append(f"The archive {path} lacks {plural(lacking, 'event')}.")
        except StoreError as error:
            faults.append(_failed("archives", error).finding)
    if not faults:
        return passed_check(
            "archives", f"{plural(len(sessions), 'archive')}, all there and readable."
        )
    more = f" So it is with {len(faults) - 3:,} more." if len(faults) > 3 else ""
    remedy = (
        "Copy the file from a backup's `archives` folder, or give its session up with"
        " `memtui forget --session ID`."
    )
    return failed_check("archives", " ".join(faults[:3]) + more, remedy)


def _strays(store: Store) -> Finding:
    if not (strays := stray_archives(store)):
        return passed_check("stray archives", "The store knows every archive.")
    finding = f"The store doesn't know {plural(len(strays), 'archive')}, such as {strays[0]}."
    return fixable("stray archives", finding, "reads them back in", on_store(_take_in_strays))


def _take_in_strays(store: Store) -> None:
    with exclusively(store.home):
        for path in stray_archives(store):
            read_back_stray(store, path)


def _upkeep(store: Store) -> Finding:
    with suppress(RefusedError), exclusively(store.home, wait=0):
        if is_rebuild_pending(store.home):
            finding = "An archive or an erasure was cut short, so deleted text is still on disk."
            return fixable("upkeep", finding, "finishes it", on_store(_finish_rebuild))
    return passed_check("upkeep", "No archive or erasure was left unfinished.")


def _finish_rebuild(store: Store) -> None:
    with exclusively(store.home):
        rebuild(store)


def check_secrets(store: Store) -> Finding:
    """Looks for secrets that an earlier version missed. It has no fix: erasing can't be undone."""
    query = """SELECT branch FROM sessions WHERE branch != ''
        UNION ALL SELECT * FROM (SELECT text FROM events ORDER BY id LIMIT ?)"""
    texts = store.column(query, (OLDEST_EVENTS,))
    if erasure_of(store, Target(What.SECRETS)).facts or any(redact(t) != t for t in texts):
        remedy = "`memtui forget --secrets` shows what it would erase, and asks."
        return failed_check(
            "secrets", "The store holds some that an earlier version missed.", remedy
        )
    return passed_check(
        "secrets", f"None was found in the facts or the first {OLDEST_EVENTS:,} events."
    )


def _followed_files(store: Store) -> Finding:
    """Reports what the last look found. A link that leads out is named, but is no fault."""
    problems = sorted(file_problems(store, EVERYTHING).items(), key=lambda p: p[1] == LEADS_OUT)
    if not problems:
        return passed_check("followed files", "None has a problem.")
    others = f" {len(problems) - 1:,} more: `memtui ingest` lists them." if problems[1:] else ""
    finding = f"{': '.join(problems[0])}{others}"
    if problems[0][1] == LEADS_OUT:
        return passed_check("followed files", finding)
    return failed_check("followed files", finding, "Repair the file, then run `memtui ingest`.")


def _modes(home: Home) -> Finding:
    if wrong := [*_wrong_modes(home)]:
        more = f" and {len(wrong) - 1:,} more" if len(wrong) > 1 else ""
        finding = f"Open to other users, or closed to you: {wrong[0][0]}{more}."
        return fixable("file modes", finding, "makes them yours alone", _set_modes)
    return passed_check("file modes", "Only you can read the store and its files.")


def _wrong_modes(home: Home) -> Iterator[tuple[Path, int]]:
    for path in (path for pattern in PRIVATE for path in sorted(home.data.glob(pattern))):
        with suppress(OSError):  # a log can go at any moment
            wanted = 0o700 if path.is_dir() else 0o600
            mode = stat.S_IMODE(path.stat().st_mode)
            if (mode & 0o077 or mode & wanted != wanted) and sys.platform != "win32":
                yield path, wanted


def _set_modes(home: Home) -> None:
    for path, mode in _wrong_modes(home):
        path.chmod(mode)


CHECKS = {
    "foreign keys": _references,
    "event index": _event_index,
    "fact index": _fact_index,
    "session counts": _counts,
    "archives": _archives,
    "stray archives": _strays,
    "upkeep": _upkeep,
    "followed files": _followed_files,
    "secrets": check_secrets,
}
