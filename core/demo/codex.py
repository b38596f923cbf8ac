"""Writes a demo script as Codex would have."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path

from .scripts import Clock, Script, Table, stable_id

Line = tuple[str, Table, int]  # its envelope, its payload, and the pause before it


def write_transcript(folder: Path, script: Script, steps: list[Table]) -> list[Path]:
    clock, records = Clock(script.start), []
    for number, (envelope, payload, pause) in enumerate(_lines(script, steps)):
        stamp = clock.after(pause, stable_id(script.id, number))
        records.append({"timestamp": stamp, "type": envelope, "payload": payload})
    path = folder / f"rollout-{script.id}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records), "utf-8")
    return [path]


def _lines(script: Script, steps: list[Table]) -> Iterator[Line]:
    git = {"branch": script.table["branch"]}
    yield "session_meta", {"id": script.id, "cwd": script.cwd, "source": "cli", "git": git}, 1
    for number, step in enumerate(steps):
        if "prompt" in step:
            said = {"type": "user_message", "message": step["prompt"]}
            yield "event_msg", said, 240 if number else 1
        elif "reply" in step:
            yield "event_msg", {"type": "agent_message", "message": step["reply"]}, 8
        else:
            name, arguments = _tool_call(step)
            call = {"call_id": f"call_{stable_id(script.id, number).hex[:24]}"}
            asked = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
            yield "response_item", call | asked, 8
            code = int(step.get("failed", False))
            output = f"Exit code: {code}\nWall time: 1 seconds\nOutput:\n{step.get('output', '')}"
            yield "response_item", call | {"type": "function_call_output", "output": output}, 3
    yield "event_msg", {"type": "thread_name_updated", "thread_name": script.table["title"]}, 1


def _tool_call(step: Table) -> tuple[str, Table]:
    match step:
        case {"bash": command}:
            return "shell_command", {"command": command}
        case {"grep": pattern}:
            return "shell_command", {"command": f"rg {shlex.quote(pattern)}"}
        case {"read": path}:
            return "read_file", {"file_path": path}
        case {"edit": path, "old": old, "new": new}:
            return _patch(f"*** Update File: {path}", "@@", *_marked("-", old), *_marked("+", new))
        case {"write": path, "content": content}:
            return _patch(f"*** Add File: {path}", *_marked("+", content))
    raise ValueError(f"unknown step in a demo script for Codex: {step}")


def _patch(*lines: str) -> tuple[str, Table]:
    return "apply_patch", {"input": "\n".join(("*** Begin Patch", *lines, "*** End Patch"))}


def _marked(sign: str, text: str) -> list[str]:
    return [sign + line for line in text.splitlines()]
