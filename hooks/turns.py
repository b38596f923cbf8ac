"""What was said, for agents whose hooks carry it because they leave no transcript to read.

A turn is a line of the plain transcript format. This is on the hook's path, so it imports nothing.
"""

EDITING_TOOLS = ("Edit", "MultiEdit", "NotebookEdit", "Write")
Turn = dict[str, object]


def turns_in(host: str, event: str, fields: dict[str, object]) -> list[Turn]:
    if isinstance(listed := fields.get("turns"), list):
        turns = [turn for turn in listed if isinstance(turn, dict)]
    elif host == "cursor":
        turns = [_from_cursor(event, fields)]
    else:
        turns = [_from_claude_fields(event, fields)]
    return [turn for turn in turns if turn.get("content")]


def _from_cursor(event: str, fields: dict[str, object]) -> Turn:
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
    return {}


def _from_claude_fields(event: str, fields: dict[str, object]) -> Turn:
    if event == "prompt":
        return {"role": "user", "content": fields.get("prompt")}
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
