"""The hooks that tell the agent something: when the brief is due, and what it already knows."""

import os
import sqlite3
import sys
import time

from ..core.config.recall import Limits
from . import spool
from .payload import Call
from .quick_json import dumps, read_list

LOCK_WAIT_SECONDS = 0.1
NO_PROJECT = 0
LIMIT_VARIABLES = ("MEMTUI_MAX_TOKENS", "MEMTUI_MIN_TRUST", "MEMTUI_HALF_LIFE_DAYS")


class Told:
    """What a session still has in view. A file, because a hook never waits to write the store."""

    def __init__(self, data: str, session: str) -> None:
        name = "".join(c if c.isascii() and c.isalnum() else "-" for c in session[:100])
        self.path = os.path.join(data, "told", f"{name}.json")
        self.facts: list[int] = []
        self.briefed_at = 0.0
        self.brief_due = False
        self.prompted = True  # since the last brief
        self.overruled: list[int] = []  # facts whose lines need no further notice
        self.loaded_at = 0.0  # when the agent read its own files
        if len(state := read_list(self.path)) == 6:
            self.facts, self.briefed_at, self.brief_due, self.prompted = state[:4]
            self.overruled, self.loaded_at = state[4:]
        self._saved = self._state()

    def _state(self) -> bytes:
        state = [self.facts, self.briefed_at, self.brief_due, self.prompted]
        return dumps([*state, self.overruled, self.loaded_at]).encode()

    def lose_view(self) -> None:
        self.facts, self.briefed_at, self.overruled, self.loaded_at = [], 0.0, [], 0.0

    def save(self) -> None:
        if self._state() != self._saved:
            spool.write_private(self.path, self._state())


def respond(
    data: str,
    settings: str,
    host: str,
    event: str,
    payload: bytes,
    variables: dict[str, str],
    signs: tuple[str, ...],
) -> tuple[str, bytes] | None:
    """Prints the answer, if there is one. Returns the event and payload for the worker."""
    call = Call(host, event, payload, signs, from_agent=True)
    if call.borrowed:
        return None
    if call.agent.compacts_silently and call.event == "compact" and call.text("trigger") == "auto":
        return None  # fires before every model call
    facts: dict[str, list[int]] = {}
    if call.event != "stop" and not call.in_subagent:
        try:
            told = Told(data, call.session)
            text, facts = _tell(data, settings, call, told)
            if text:
                sys.stdout.buffer.write(call.answer(text).encode() + b"\n")
                sys.stdout.buffer.flush()
            told.save()
        except Exception as error:  # capture goes on without it
            spool.note_fault(data, spool.fault_of(error, call.host))
    work = call.for_worker(memtui_variables=variables, memtui_told=facts, turns=call.turns)
    return call.event, work


def _tell(data: str, settings: str, call: Call, told: Told) -> tuple[str, dict[str, list[int]]]:
    """The text for the agent, and the ids of its facts under "brief" and "recall"."""
    agent = call.agent
    if call.event == "compact" or (call.event == "start" and not agent.takes_text_at_start):
        if call.event == "start" or not agent.starts_after_compacting:
            told.brief_due = True
            if call.text("source") != "resume":
                told.lose_view()
        return "", {}
    if (db := _connect(data)) is None:
        return "", {}
    try:
        project_id = look_up_project(db, data, settings, call.folder or os.getcwd())
        limits, now = _look_up_limits(data, settings), time.time()
        if call.folder and _may_be_visiting(db, call, project_id):
            project_id = _find_project_id(data, settings, call.folder, visitor=call)
        texts, facts = [], {}
        if _brief_is_due(db, call, told):
            text, facts["brief"] = _brief(db, project_id, call, told, now, limits)
            texts.append(text)
        elif call.event == "prompt":
            texts.append(_notices(db, project_id, call, told, now, limits))
        if call.event == "prompt":
            from ..core.recall.relevant import relevant_facts

            prompt = call.text("prompt")
            text, ids = relevant_facts(
                db, project_id, prompt, call.session, told.facts, now, limits
            )
            told.facts, told.prompted, facts["recall"] = told.facts + ids, True, ids
            texts.append(text)
        return "\n".join(filter(None, texts)), facts
    finally:
        db.close()


def _may_be_visiting(db: sqlite3.Connection, call: Call, project_id: int) -> bool:
    """Whether the session began in another project, and nothing was ever said in this one."""
    query = """SELECT 1 FROM sessions WHERE native_id = ?
        AND NOT EXISTS (SELECT 1 FROM sessions WHERE project_id = ?)"""
    return db.execute(query, (call.session, project_id)).fetchone() is not None


def _brief_is_due(db: sqlite3.Connection, call: Call, told: Told) -> bool:
    """Whether to give the brief now. Forgets what a compaction or a start took out of view."""
    if call.event == "start":
        source = call.text("source")
        if call.agent.starts_twice and source == "compact" and not told.prompted:
            return False
        if source != "resume":
            told.lose_view()
        return True
    if not call.agent.compacts_silently:
        return told.brief_due
    # Only its transcript shows that it has compacted.
    query = "SELECT max(compacted_at) FROM sessions WHERE native_id = ? AND subagent = ''"
    if (db.execute(query, (call.session,)).fetchone()[0] or 0) > told.briefed_at:
        told.lose_view()
    return told.brief_due or not told.briefed_at


def _brief(
    db: sqlite3.Connection, project_id: int, call: Call, told: Told, now: float, limits: Limits
) -> tuple[str, list[int]]:
    from ..core.recall.brief import brief_for
    from ..core.recall.notices import notices_for

    folder = call.folder or os.getcwd()
    notices = notices_for(db, call.host, folder, project_id, now, limits)
    text, ids, loaded = brief_for(
        db, call.host, folder, project_id, now, limits, call.session, notices
    )
    warned = {notice.fact_id for notice in notices if notice.line in text}
    told.facts = sorted({*told.facts, *loaded})  # so that no prompt recalls them either
    told.brief_due = False
    has_news = not ({*ids} <= {*told.facts} and warned <= {*told.overruled})
    if call.agent.keeps_every_brief and told.briefed_at and not has_news:
        return "", []
    if not (call.agent.keeps_every_brief and told.loaded_at):
        told.loaded_at = now
    told.facts, told.briefed_at, told.prompted = sorted({*told.facts, *ids}), now, False
    told.overruled = sorted({*told.overruled, *warned})
    return text, ids


def _notices(
    db: sqlite3.Connection, project_id: int, call: Call, told: Told, now: float, limits: Limits
) -> str:
    """Tells a running session, once, which lines of its own files no longer hold."""
    from ..core.recall.overruled import mended_lines, overruled_lines

    lines = overruled_lines(db, project_id) + mended_lines(db, project_id, told.loaded_at or now)
    text, settled = "", {line.fact_id for line in lines}
    if new := [line for line in lines if line.fact_id not in told.overruled]:
        from ..core.recall.notices import news_for

        folder = call.folder or os.getcwd()
        text, instead, waiting = news_for(db, new, call.host, folder, project_id, now, limits)
        told.facts, settled = sorted({*told.facts, *instead}), settled - waiting
    told.overruled = sorted(settled)
    return text


def _connect(data: str) -> sqlite3.Connection | None:
    """A bare connection to the store, or None until the worker has made it."""
    path = os.path.join(data, "memtui.db")
    if not os.path.exists(path):
        return None
    db = sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
    if db.execute("PRAGMA user_version").fetchone()[0]:
        return db
    db.close()
    return None


def look_up_project(db: sqlite3.Connection, data: str, settings: str, folder: str) -> int:
    """The folder's project. The worker marks each folder, so only its first hook is slow."""
    folder = os.path.realpath(folder)
    spelling = folder.replace("\\", "/") if os.name == "nt" else folder
    marks = [f"folder:{spelling.lower() if sys.platform in ('win32', 'darwin') else spelling}"]
    if os.path.isfile(description := os.path.join(folder, ".git", "description")):
        marks.append(f"birth:{os.stat(description).st_mtime_ns}")  # still the same repository?
    query = " INTERSECT ".join(["SELECT project_id FROM project_marks WHERE mark = ?"] * len(marks))
    if found := db.execute(f"{query} ORDER BY 1 DESC", marks).fetchone():
        return int(found[0])
    return _find_project_id(data, settings, folder)


def _find_project_id(data: str, settings: str, folder: str, visitor: Call | None = None) -> int:
    """Asks the store, as capture does. A session that only visits the folder keeps its own."""
    from contextlib import closing
    from pathlib import Path

    from ..core.config.load import Config
    from ..core.paths import Home
    from ..core.store.database import Store
    from ..core.store.projects import find_project

    home = Home(Path(data), Path(settings))
    with closing(Store(home, Config(), LOCK_WAIT_SECONDS)) as store:
        if visitor:
            from ..core.capture.moves import Moves
            from ..core.transcripts.base import Origin

            origin = Origin(visitor.session, folder=folder)
            folder = Moves(store).workplace({}, visitor.host, origin, time.time())
        project = find_project(store, folder)
    return project.id if project else NO_PROJECT


def _look_up_limits(data: str, settings: str) -> Limits:
    """The limits on what agents are told. Cached, as parsing TOML costs more than the hook."""
    inputs = [os.environ.get(name, "") for name in LIMIT_VARIABLES]
    try:
        config = os.stat(os.path.join(settings, "config.toml"))
        inputs.append(f"{config.st_size}:{config.st_mtime_ns}")
    except FileNotFoundError:
        if not any(inputs):
            return Limits()
    cache = os.path.join(data, "hook", "limits.json")
    if len(cached := read_list(cache)) == 2 and cached[0] == inputs:
        return Limits(**cached[1])
    from pathlib import Path

    from ..core.config.load import load_config
    from ..core.paths import Home

    fresh = load_config(Home(Path(data), Path(settings))).general.limits
    spool.write_private(cache, dumps([inputs, vars(fresh)]).encode())
    return fresh
