"""What each agent sends to a hook, and the shape in which it takes text back."""

import os

from .quick_json import dumps, loads

EVENT_NAMES = {
    "sessionstart": "start",
    "userpromptsubmit": "prompt",
    "userpromptsubmitted": "prompt",
    "beforeagent": "prompt",
    "precompact": "compact",
    "precompress": "compact",
}
SUBAGENT_KEYS = ("agent_id", "agentId")


class PayloadError(Exception):
    pass


class Call:
    """One hook call, in the same terms for every agent."""

    def __init__(self, host: str, event: str, payload: bytes) -> None:
        try:
            fields = loads(payload.decode(errors="replace").removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise PayloadError("its input was " + ("not a JSON object" if payload else "empty"))
        self.fields = fields
        self.host = self._real_host(host)
        self.event = self._event(event)
        # Copilot gives a sub-agent its own session id, but keeps it in the parent's transcript.
        self.session = self.text("parentAgentId", "session_id", "sessionId")
        self.folder = self.text("cwd")
        self.transcript = self.text("transcript_path", "transcriptPath")
        self.in_subagent = bool(self.text(*SUBAGENT_KEYS))
        variables = fields.get("memtui_variables")  # the settings in the agent's environment
        self.variables: dict[str, str] = variables if isinstance(variables, dict) else {}
        if not (self.session or self.transcript) and self.host != "cursor":
            raise PayloadError("its input named no session")

    def text(self, *names: str) -> str:
        """The first of these fields that holds a string, made fit for SQLite and for paths."""
        for name in names:
            if isinstance(value := self.fields.get(name), str) and value:
                return value.encode(errors="replace").decode().replace("\0", "")
        return ""

    def _real_host(self, installed_for: str) -> str:
        """Other agents run Claude Code's hooks too. Variables alone prove nothing: they are
        inherited when one agent starts another."""
        if host := self.text("memtui_host"):
            return host
        if "cursor_version" in self.fields:
            return "cursor"
        if (
            installed_for == "claude"
            and os.environ.get("COPILOT_CLI")
            and "timestamp" in self.fields
        ):
            return "copilot"
        return installed_for

    def _event(self, given: str) -> str:
        if given in ("start", "prompt", "stop", "compact"):
            return given
        if name := given or self.text("hook_event_name"):
            return EVENT_NAMES.get(name.lower(), "stop")
        signs = {"source": "start", "prompt": "prompt", "trigger": "compact"}  # Copilot names none
        return next((event for field, event in signs.items() if field in self.fields), "stop")

    def for_worker(self, **more: object) -> bytes:
        """What the worker needs, with none of what was said."""
        kept = ("agent_transcript_path", "memtui_variables", "memtui_told")
        return dumps(
            {
                **{name: self.fields[name] for name in kept if name in self.fields},
                "memtui_host": self.host,
                "session_id": self.session,
                "cwd": self.folder,
                "transcript_path": self.transcript,
                **more,
            }
        ).encode()

    def answer(self, text: str) -> str:
        if self.host == "opencode":  # our own plugin
            return text
        if self.host == "copilot":
            return dumps({"additionalContext": text})
        usual = {"start": "SessionStart", "prompt": "UserPromptSubmit"}[self.event]
        name = self.text("hook_event_name") or ("BeforeAgent" if self.host == "gemini" else usual)
        return dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}})
