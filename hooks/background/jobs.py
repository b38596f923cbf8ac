"""A job is one spool entry, as work for the store. Each step can be repeated without harm."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...core.agents import agent_row
from ...core.capture.clean import clean, safe_text
from ...core.capture.ingest import ingest_carried
from ...core.capture.senders import Sender, note_run
from ...core.config.load import Config, is_own_call, with_variables
from ...core.errors import ConfigError
from ...core.paths import Home
from ...core.store.database import Store
from ...core.store.pauses import follow_setting
from ...core.store.projects import ensure_project, project_root
from ...core.store.tellings import Telling, record_tellings
from ...core.text.display import printable
from ...core.transcripts.base import Origin, Position, Reader, Record
from ...core.transcripts.fields import Json, digest, joined_text
from ...core.transcripts.plain import TICK, PlainReader, parts_of, role_of
from .. import spool
from ..agents.hosts import HOSTS, history_folders, session_files
from ..caller import (
    AGENT_VARIABLES,
    HEADLESS,
    NESTED,
    OWN_HOOK,
    SERVER,
    TERMINALS,
    agents_around,
    proc_file,
    sees_process,
)
from ..health import set_aside_folder
from ..payload import Call, PayloadError

REPEAT_SECONDS = 10
AGENT_SIGNS = {*AGENT_VARIABLES.values()}
# Those that show that an agent started the run. The common variable is set in terminals too.
STARTERS = {name for name in AGENT_SIGNS - {"agent"} if not agent_row(name).marks_terminals}
SET_ASIDE_KEPT = 100
LONGEST_NAME = 120


@dataclass
class Job:
    path: Path
    at: float
    call: Call
    config: Config | None = None  # with the agent's own variables, once it has been noted
    capturing: bool = False
    failures: int = 0
    turns_taken: bool = False
    found_words: bool = False  # in a transcript or in its payload

    @property
    def closes_session(self) -> bool:
        """Whether the agent has quit. One that names no event gives a reason only at the end."""
        name = self.call.text("hook_event_name")
        return name.lower() == "sessionend" if name else bool(self.call.text("reason"))

    @property
    def made_up(self) -> bool:
        """Whether an agent ran the hook as a command, so that what it carries may be invented."""
        signs = {*self.call.signs}
        return bool(signs & AGENT_SIGNS) and OWN_HOOK not in signs

    @property
    def trusted(self) -> list[Path] | None:
        """Where a transcript must lie to hold the person's own words. None: anywhere."""
        # The plain format can't tell a sub-agent's task from a prompt, and has no history folder.
        if self.call.is_generic and (self.call.in_subagent or self.made_up):
            return []
        return history_folders() if self.made_up else None

    @property
    def lost_its_transcript(self) -> bool:
        """Whether another tool named a transcript that is gone, which no catch-up can find."""
        call = self.call
        named = call.is_generic and call.transcript and call.event == "stop"
        return bool(named and self.capturing and not self.found_words)

    def _sender(self, clients: list[dict[str, str]]) -> Sender | None:
        """Who sends this run's prompts. None if this hook can't tell."""
        call = self.call
        if not (call.host in HOSTS and HOSTS[call.host].in_terminal):
            return None
        around = {*call.signs}
        if clients:
            around = set.intersection(*({*agents_around(client)} for client in clients))
        elif SERVER in around:
            return None
        if NESTED in around or around & STARTERS - {call.host}:
            return Sender.AGENT
        if HEADLESS in call.signs:
            return Sender.SCRIPT
        return Sender.PERSON if call.event != "stop" and sees_process(call.event) else None

    def note(self, store: Store) -> None:
        """Records what the hook saw. It must come before any transcript is read."""
        if self.config:
            return
        call, root = self.call, project_root(self.call.folder)
        clients = _client_environments(call.host, call.folder) if SERVER in call.signs else []
        if call.session and (sender := self._sender(clients)):
            resumed = call.text("source") == "resume"
            note_run(store.home, call.host, call.session, self.at, sender, resumed)
        try:
            # We can't tell which of a folder's terminals is speaking, so the strictest counts.
            configs = [with_variables(store.config, given) for given in clients or [call.variables]]
        except ConfigError:  # it may have been meant to turn capture off
            follow_setting(store, call.session, False, self.at)
            raise
        config = min(configs, key=lambda one: one.for_folder(call.folder, root).sync)
        self.capturing = config.for_folder(call.folder, root).sync
        # A turn may end after its terminal has closed, and its setting must still hold.
        has_left = SERVER in call.signs and not clients and call.event == "stop"
        if call.session and not (has_left and self.capturing):
            follow_setting(store, call.session, self.capturing, self.at)
        if call.folder and self.capturing and call.event != "stop":
            ensure_project(store, call.folder)
        told = call.fields.get("memtui_told")
        if self.capturing and isinstance(told, dict):
            tellings = [
                Telling(fact_id, call.session, call.host, via, self.at)
                for via, ids in told.items()
                for fact_id in ids
            ]
            record_tellings(store, tellings)
        # A session that isn't captured is still read, under its pause, to bar its forks' copies.
        self.config = config if self.capturing else with_variables(store.config, {})

    def transcripts(self) -> list[Path]:
        call = self.call
        if call.event == "start":
            return []
        named = Path(call.transcript) if call.transcript else None
        files = session_files(call.host, call.session, named)
        subagent = Path(call.text("agent_transcript_path"))
        return [*files, subagent] if subagent.is_file() and not call.is_generic else files

    @property
    def plain(self) -> PlainReader | None:
        """The reader for the plain format, which only a tool that we don't know may use."""
        call = self.call
        return PlainReader(call.host, call.session, call.folder) if call.is_generic else None

    def take_turns(self, store: Store) -> None:
        """Stores what the payload itself says, once."""
        if self.capturing and self.call.turns and not self.turns_taken:
            ingest_carried(store, CarriedTurns(self.call, self.at), self.call.session, self.made_up)
            self.turns_taken = True

    def strip(self, keep_turns: bool = True) -> None:
        """Takes the words out of a waiting entry. Turns that no transcript has stay, redacted."""
        turns = _redacted_turns(self.call) if keep_turns else []
        spool.write_private(str(self.path), self.call.for_worker(turns=turns))

    def set_aside(self, home: Home, reason: str) -> None:
        """Moves the entry out of the spool, with its turns, for `doctor` to try again."""
        payload = self.call.for_worker(turns=_redacted_turns(self.call))
        _set_aside(home, self.path, reason, payload.decode())


class CarriedTurns(Reader):
    """Gives capture the turns that a payload carried, as a reader gives a file's."""

    def __init__(self, call: Call, at: float) -> None:
        self.host = call.host
        self.origin, self.at = Origin(call.session, folder=call.folder, opened_at=at), at
        self.turns = _redacted_turns(call)

    def read(self, path: Path, position: Position) -> Iterator[Record]:
        """Its turns, unless they were just read: then it is the same hook, installed twice."""
        said = digest(repr(self.turns))
        state = position.reader
        if said == state.get("last") and self.at - state.get("at", self.at) < REPEAT_SECONDS:
            return
        state.update(last=said, at=self.at)
        for number, turn in enumerate(self.turns):
            key = f"{self.origin.session}:{self.at}:{number}"
            yield Record(self.origin, key, None, self.at + number * TICK, parts_of(turn, key))


def load_job(home: Home, name: str) -> Job | None:
    """The job for a spool entry. None if that is gone, or could never be done and is set aside.

    None too for another agent's hook, or one that our own call to a model fired. It is dropped.
    """
    path = Path(spool.folder(str(home.data)), name)
    at, host, event = spool.describe(name)
    try:
        with path.open("rb") as file:
            payload = file.read(2 * spool.LARGEST_PAYLOAD)  # escaping may have lengthened it
        job = Job(path, at, Call(host, event, payload, spool.signs_in(name)))
    except FileNotFoundError:
        return None
    except OSError as error:
        _set_aside(home, path, f"A file in {path.parent} can't be read: {error.strerror}.", "")
        return None
    except PayloadError as error:
        _set_aside(home, path, f"The {host} hook failed: {error}", _start_of(payload))
        return None
    if job.call.borrowed or is_own_call(job.call.folder):
        path.unlink(missing_ok=True)
        return None
    return job


def note_waiting_jobs(store: Store) -> None:
    """Records what waiting hooks saw, so that a read ahead of the worker misses no pause."""
    for name in spool.entries(str(store.home.data)):
        if job := load_job(store.home, name):
            with suppress(ConfigError):  # the worker reports it
                job.note(store)


def _client_environments(host: str, folder: str) -> list[dict[str, str]]:
    """The variables of each terminal in this folder that has the agent open. Empty without /proc.

    A shared server's hooks have those of the terminal that started it, not of the one speaking.
    """
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has ended, or is another user's
            pid = int(process.name)
            program = proc_file(pid, "cmdline").partition("\0")[0]
            if (
                Path(program).stem == host
                and os.path.samefile(process / "cwd", folder)
                and os.readlink(process / "fd" / "0").startswith(TERMINALS)
            ):
                pairs = (entry.partition("=") for entry in proc_file(pid, "environ").split("\0"))
                found.append({name: value for name, _, value in pairs})
    return found


def _redacted_turns(call: Call) -> list[Json]:
    """The call's turns, fit to wait on disk. No transcript has them, so they can't be dropped."""
    return [
        {
            "role": clean(role_of(turn), 40),
            **{name: clean(joined_text(turn.get(name))) for name in ("content", "output")},
            "failed": turn.get("failed") is True,
        }
        for turn in call.turns
    ]


def _start_of(payload: bytes) -> str:
    text = payload[:100_000].decode(errors="replace")
    with suppress(ValueError, RecursionError):  # an escape could hide a secret
        text = json.dumps(json.loads(text), ensure_ascii=False)
    return safe_text(text)[:2000]


def _set_aside(home: Home, path: Path, reason: str, payload: str) -> None:
    note = json.dumps({"reason": reason, "payload": payload}, indent=2).encode()
    name = printable(path.name).encode()[:LONGEST_NAME].decode(errors="ignore")
    spool.write_private(str(set_aside_folder(home) / f"{name}.json"), note)
    spool.note_fault(str(home.data), reason)
    path.unlink(missing_ok=True)
    for old in sorted(set_aside_folder(home).iterdir())[:-SET_ASIDE_KEPT]:
        with suppress(OSError):
            old.unlink()
