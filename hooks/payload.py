"""What each agent sends to a hook, and the shape in which it takes text back."""

import os

from .quick_json import dumps, loads
from .turns import Turn, turns_in

EVENT_NAMES = {
    "sessionstart": "start",
    "userpromptsubmit": "prompt",
    "userpromptsubmitted": "prompt",
    "beforeagent": "prompt",
    "beforesubmitprompt": "prompt",
    "precompact": "compact",
    "precompress": "compact",
}
EVENTS = ("start", "prompt", "stop", "compact")
WITH_TRANSCRIPTS = ("claude", "codex", "gemini", "copilot", "opencode", "vscode")
WITHOUT_TRANSCRIPTS = ("cursor", "zcode")  # none that we can use. Any other tool may have one.
KNOWN = (*WITH_TRANSCRIPTS, *WITHOUT_TRANSCRIPTS)
OWN_HOOKS_ONLY = ("cursor", "vscode")
SUBAGENT_KEYS = ("agent_id", "agentId")


class PayloadError(Exception):
    pass


class Call:
    """One hook call, in the same terms for every agent."""

    def __init__(
        self,
        host: str,
        event: str,
        payload: bytes,
        signs: tuple[str, ...] = (),
        from_agent: bool = False,
    ) -> None:
        try:
            fields = loads(payload.decode(errors="replace").removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise PayloadError("its input was " + ("not a JSON object" if payload else "empty"))
        if from_agent:  # these are what a hook tells the worker
            fields = {name: fields[name] for name in fields if not name.startswith("memtui_")}
        self.fields, self.signs = fields, signs
        self.transcript = self.text("transcript_path", "transcriptPath")
        # Copilot gives a sub-agent its own session id, but keeps it in the parent's transcript.
        self.session = self.text("parentAgentId", "conversation_id", "session_id", "sessionId")
        self.folder = self._workspace() or self.text("cwd")
        self.host = self._real_host(host)
        self.borrowed = self._is_borrowed(host)
        if self.host not in KNOWN:
            from ..core.transcripts.labels import agent_name

            self.host = agent_name(self.host)
        self.is_generic = self.host not in KNOWN
        if self.host in WITHOUT_TRANSCRIPTS:
            self.transcript = ""
        self.event = self._event(event)
        self.in_subagent = bool(self.text(*SUBAGENT_KEYS))
        variables = fields.get("memtui_variables")  # the settings in the agent's environment
        self.variables: dict[str, str] = variables if isinstance(variables, dict) else {}
        if not (self.session or self.transcript) and not self.borrowed:
            raise PayloadError("its input named no session")

    @property
    def turns(self) -> list[Turn]:
        """What was said, if no transcript has it. A sub-agent's prompt is not the person's."""
        if self.host in WITH_TRANSCRIPTS or self.transcript or self.in_subagent:
            return []
        return turns_in(self.host, self.event, self.fields)

    def text(self, *names: str) -> str:
        """The first of these fields that holds a string, made fit for SQLite and for paths."""
        for name in names:
            if value := _fit(self.fields.get(name)):
                return value
        return ""

    def _workspace(self) -> str:
        """Cursor's `cwd` is empty, or a command's. On Windows its roots look like `/c:/shop`."""
        roots = self.fields.get("workspace_roots")
        root = _fit(roots[0]) if isinstance(roots, list) and roots else ""
        return root[1:] if root[:1] + root[2:3] == "/:" else root

    def _real_host(self, installed_for: str) -> str:
        """Other agents run Claude Code's hooks too. Variables alone prove nothing: they are
        inherited when one agent starts another."""
        if host := self.text("memtui_host"):
            return host
        if "cursor_version" in self.fields:
            return "cursor"
        if installed_for in ("claude", "copilot", "vscode"):
            if ".copilot-chat" in self.transcript.lower():
                return "vscode"
            # VS Code's Copilot harness is Copilot CLI's engine, with its files and its answers.
            if installed_for == "vscode" and (
                "copilot" in self.signs
                or self.transcript.endswith("events.jsonl")
                or (self.session and os.path.isdir(_in_copilots("session-state", self.session)))
            ):
                return "copilot"
        if installed_for == "claude" and "copilot" in self.signs and "timestamp" in self.fields:
            return "copilot"
        return installed_for

    def _is_borrowed(self, installed_for: str) -> bool:
        """Whether the agent runs this hook beside its own, and would be told everything twice."""
        if self.host == installed_for or self.text("memtui_host"):
            return False
        if (installed_for, self.host) != ("vscode", "copilot"):
            return self.host in OWN_HOOKS_ONLY
        return _copilot_is_connected(self.folder)

    def _event(self, given: str) -> str:
        if name := (given or self.text("hook_event_name")).lower():
            return name if name in EVENTS else EVENT_NAMES.get(name, "stop")
        signs = {"source": "start", "prompt": "prompt", "trigger": "compact"}  # Copilot names none
        return next((event for field, event in signs.items() if field in self.fields), "stop")

    def for_worker(self, **more: object) -> bytes:
        """What the worker needs, with none of what was said unless `turns` are given."""
        ending = ("hook_event_name", "reason", "source")  # they tell how a session began or ended
        kept = ("agent_transcript_path", "memtui_variables", "memtui_told", *ending)
        return dumps(
            {
                **{name: self.fields[name] for name in kept if name in self.fields},
                "memtui_host": self.host,
                "session_id": self.session,
                "cwd": self.folder,
                "transcript_path": self.transcript,
                "turns": [],
                **more,
            }
        ).encode()

    def answer(self, text: str) -> str:
        if self.host == "opencode":  # our own plugin
            return text
        if self.host == "copilot":
            return dumps({"additionalContext": text})
        if self.host == "cursor":
            going_on = {"continue": True} if self.event == "prompt" else {}
            return dumps({**going_on, "additional_context": text})
        usual = {"start": "SessionStart", "prompt": "UserPromptSubmit"}[self.event]
        name = self.text("hook_event_name") or ("BeforeAgent" if self.host == "gemini" else usual)
        return dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}})


def _copilot_is_connected(folder: str) -> bool:
    """By `memtui install`, for the user or for this project, or by the plugin."""
    places = [_in_copilots("hooks", "memtui.json")]
    places.append(_in_copilots("installed-plugins", "_direct", "memtui"))
    while folder != (parent := os.path.dirname(folder)):
        places.append(os.path.join(folder, ".github", "hooks", "memtui.json"))
        folder = parent
    if any(map(os.path.exists, places)):
        return True
    try:
        with open(_in_copilots("settings.json"), "rb") as file:
            return b'"memtui@memtui":true' in b"".join(file.read().split())
    except OSError:
        return False


def _in_copilots(*names: str) -> str:
    return os.path.join(os.path.expanduser(os.environ.get("COPILOT_HOME") or "~/.copilot"), *names)


def _fit(value: object) -> str:
    return (
        value.encode(errors="replace").decode().replace("\0", "") if isinstance(value, str) else ""
    )
