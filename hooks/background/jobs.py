"""Spool entries as work for the store. Each step can be repeated without harm."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...core.capture.clean import safe_text
from ...core.capture.ingest import ingest_carried
from ...core.capture.runs import Sender, note_run
from ...core.config.load import Config, is_own_call, with_variables
from ...core.errors import ConfigError
from ...core.paths import Home
from ...core.store.database import Store
from ...core.store.pauses import follow_setting
from ...core.store.project_identity import ensure_project, project_root
from ...core.store.told import Telling, record_tellings
from ...core.text.display import printable
from ...core.transcripts.plain import PlainReader
from .. import spool
from ..agents import history_folders, session_files
from ..caller import (
    AGENT_VARIABLES,
    HEADLESS,
    NESTED,
    OWN_HOOK,
    SERVER,
    agents_around,
    sees_process,
)
from ..health import set_aside_folder
from ..payload import Call, PayloadError
from .carried_turns import CarriedTurns, redacted_turns
from .clients import client_environments

AGENTS = {*AGENT_VARIABLES.values()}
# VS Code's variable and the common one may be set for the person's own session too.
STARTERS = AGENTS - {"vscode", "agent"}
IN_A_TERMINAL = (
    "claude",
    "codex",
    "gemini",
    "copilot",
    "opencode",
)  # another agent can start these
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
        """Copilot names no event, but like the others gives a reason only at the end."""
        name = self.call.text("hook_event_name")
        return name.lower() == "sessionend" if name else bool(self.call.text("reason"))

    @property
    def made_up(self) -> bool:
        """Whether an agent ran the hook as a command, so that what it carries may be invented."""
        signs = {*self.call.signs}
        return bool(signs & AGENTS) and OWN_HOOK not in signs

    @property
    def trusted(self) -> list[Path] | None:
        """Where a transcript must lie to hold the person's own words. None: anywhere."""
        # The plain format can't tell a sub-agent's task from a prompt, and has no history folder.
        if self.call.is_generic and (self.call.in_subagent or self.made_up):
            return []
        return history_folders() if self.made_up else None

    @property
    def lost_its_transcript(self) -> bool:
        """No catch-up knows where another tool keeps its files."""
        call = self.call
        named = call.is_generic and call.transcript and call.event == "stop"
        return bool(named and self.capturing and not self.found_words)

    def _sender(self, clients: list[dict[str, str]]) -> Sender | None:
        """Who sends this run's prompts. None if this hook can't tell."""
        call = self.call
        if call.host not in IN_A_TERMINAL:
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
        clients = client_environments(call.host, call.folder) if SERVER in call.signs else []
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
        """Only a tool that we don't know may name a transcript in the plain format."""
        call = self.call
        return PlainReader(call.host, call.session, call.folder) if call.is_generic else None

    def take_turns(self, store: Store) -> None:
        """Stores what the payload itself says, once."""
        if self.capturing and self.call.turns and not self.turns_taken:
            ingest_carried(store, CarriedTurns(self.call, self.at), self.call.session, self.made_up)
            self.turns_taken = True

    def strip(self, keep_turns: bool = True) -> None:
        """For an entry that has to wait. Turns that no transcript has stay, redacted."""
        turns = redacted_turns(self.call) if keep_turns else []
        spool.write_private(str(self.path), self.call.for_worker(turns=turns))

    def set_aside(self, home: Home, reason: str) -> None:
        """Whole, so that `doctor` can try it again: no transcript may have its turns."""
        payload = self.call.for_worker(turns=redacted_turns(self.call))
        _set_aside(home, self.path, reason, payload.decode())


def load_job(home: Home, name: str) -> Job | None:
    """None for an entry that is gone, or that could never be done and is now set aside.

    Also for a hook that is another agent's, or that our own call to a model fired. It is dropped.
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
    """For whoever reads transcripts ahead of the worker, and must not miss a pause."""
    for name in spool.entries(str(store.home.data)):
        if job := load_job(store.home, name):
            with suppress(ConfigError):  # the worker reports it
                job.note(store)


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
