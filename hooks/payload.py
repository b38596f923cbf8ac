"""What an agent sends to a hook, and the shape in which it takes text back."""

from ..core.agents import agent_name, agent_row
from .caller import is_borrowed, real_agent
from .quick_json import dumps, loads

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
EDITING_TOOLS = ("Edit", "MultiEdit", "NotebookEdit", "Write")
Turn = dict[str, object]  # a line of the plain transcript format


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
        self.borrowed = False
        if not (sender := self.text("memtui_host")):
            sender = real_agent(host, fields, signs, self.session, self.transcript)
            self.borrowed = is_borrowed(host, agent_row(sender), self.folder)
        self.host = sender if agent_row(sender).has_hooks else agent_name(sender)
        self.agent = agent_row(self.host)
        self.is_generic = not self.agent.has_hooks  # any other tool, which may name a transcript
        if not (self.is_generic or self.agent.reader):
            self.transcript = ""
        self.event = self._event(event)
        self.in_subagent = bool(self.text("agent_id", "agentId"))
        variables = fields.get("memtui_variables")  # the settings in the agent's environment
        self.variables: dict[str, str] = variables if isinstance(variables, dict) else {}
        if not (self.session or self.transcript) and not self.borrowed:
            raise PayloadError("its input named no session")

    @property
    def turns(self) -> list[Turn]:
        """What was said, if no transcript has it. A sub-agent's prompt is not the person's."""
        if self.agent.reader or self.transcript or self.in_subagent:
            return []
        listed = self.fields.get("turns")
        turns = listed if isinstance(listed, list) else [_turn_in(self.event, self.fields)]
        return [turn for turn in turns if isinstance(turn, dict) and turn.get("content")]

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
        """What the hook prints, so that the agent reads this text."""
        agent, at_prompt = self.agent, self.event == "prompt"
        if not agent.answer_key:
            return text
        value: object = text
        if agent.answer_key == "hookSpecificOutput":
            usual = agent.prompt_event if at_prompt else "SessionStart"
            name = self.text("hook_event_name") or usual
            value = {"hookEventName": name, "additionalContext": text}
        return dumps({**(agent.prompt_answer if at_prompt else {}), agent.answer_key: value})


def _turn_in(event: str, fields: dict[str, object]) -> Turn:
    """The turn that a payload tells of, in Cursor's fields or in Claude Code's."""
    if event == "prompt":
        return {"role": "user", "content": fields.get("prompt")}
    match fields.get("hook_event_name"):
        case "afterAgentResponse":
            return {"role": "assistant", "content": fields.get("text")}
        case "afterShellExecution":
            output = fields.get("output")
            return {"role": "command", "content": fields.get("command"), "output": output}
        case "afterFileEdit":
            return {"role": "edit", "content": fields.get("file_path")}
    if not isinstance(given := fields.get("tool_input"), dict):
        return {"role": "assistant", "content": fields.get("last_assistant_message")}
    tool, error, output = fields.get("tool_name"), fields.get("error"), fields.get("tool_response")
    if tool in EDITING_TOOLS and not error:
        return {"role": "edit", "content": given.get("file_path") or given.get("notebook_path")}
    if tool != "Bash":
        return {}
    if isinstance(output, dict):
        output = "\n".join(str(output.get(stream) or "") for stream in ("stdout", "stderr"))
    command = given.get("command")
    return {"role": "command", "content": command, "output": error or output, "failed": bool(error)}


def _fit(value: object) -> str:
    if not isinstance(value, str):
        return ""
    return value.encode(errors="replace").decode().replace("\0", "")
