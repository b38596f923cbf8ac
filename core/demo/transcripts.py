"""Writes a demo script as Claude Code or Codex would have."""

import json
import shlex
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from .scripts import Script, Table, stable_id

Line = tuple[str, Table, int]  # its envelope, its payload, and the pause before it


@dataclass
class Clock:
    now: float

    def after(self, pause: int, record_id: uuid.UUID) -> str:
        self.now += pause + record_id.int % (2 * pause)  # uneven, yet the same on every run
        return datetime.fromtimestamp(self.now, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")


def write_claude(folder: Path, script: Script, steps: list[Table]) -> list[Path]:
    """Writes a session, and returns its files: its own, and its sub-agents'."""
    common = {
        "sessionId": script.id,
        "cwd": script.cwd,
        "gitBranch": script.table["branch"],
        "entrypoint": "cli",
        "isSidechain": False,
    }
    path = folder / f"-demo-{script.project}" / f"{script.id}.jsonl"
    transcript = _ClaudeTranscript(path, common, Clock(script.start))
    transcript.play(steps)
    title = {"type": "ai-title", "aiTitle": script.table["title"], "sessionId": script.id}
    _save(path, [*transcript.records, title])
    return [path, *path.with_suffix("").rglob("*.jsonl")]


def write_codex(folder: Path, script: Script, steps: list[Table]) -> list[Path]:
    clock, records = Clock(script.start), []
    for number, (envelope, payload, pause) in enumerate(_codex_lines(script, steps)):
        stamp = clock.after(pause, stable_id(script.id, number))
        records.append({"timestamp": stamp, "type": envelope, "payload": payload})
    path = folder / f"rollout-{script.id}.jsonl"
    _save(path, records)
    return [path]


def _save(path: Path, records: list[Table]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records), "utf-8")


@dataclass
class _ClaudeTranscript:
    path: Path
    common: Table  # the fields that every message repeats
    clock: Clock
    records: list[Table] = field(default_factory=list)

    def play(self, steps: list[Table]) -> None:
        for step in steps:
            if "prompt" in step:
                # Only the person stops to read and think; a sub-agent's prompt follows at once.
                self._add("user", step["prompt"], pause=240 if self.records else 1)
            elif "reply" in step:
                self._add("assistant", [{"type": "text", "text": step["reply"]}])
            else:
                self._use_tool(step)

    def _next_id(self) -> uuid.UUID:
        return stable_id(self.path.name, len(self.records))

    def _add(self, role: str, content: str | list[Table], pause: int = 8) -> None:
        record_id = self._next_id()
        self.records.append(
            {
                **self.common,
                "type": role,
                "uuid": str(record_id),
                "parentUuid": self.records[-1]["uuid"] if self.records else None,
                "timestamp": self.clock.after(pause, record_id),
                "message": {"role": role, "content": content},
            }
        )

    def _use_tool(self, step: Table) -> None:
        call_id = f"toolu_{self._next_id().hex[:24]}"
        name, arguments, output = _claude_call(step, self.common["cwd"])
        call = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
        self._add("assistant", [call])
        if name == "Agent":
            self._run_subagent(step, call_id)
        failed = step.get("failed", False)
        content = f"Exit code 1\n{output}" if failed else output
        result = {"type": "tool_result", "tool_use_id": call_id, "content": content}
        self._add("user", [{**result, "is_error": failed}], pause=3)

    def _run_subagent(self, step: Table, call_id: str) -> None:
        agent_id = f"a{self._next_id().hex[:16]}"
        path = self.path.with_suffix("") / "subagents" / f"agent-{agent_id}.jsonl"
        common = {**self.common, "isSidechain": True, "agentId": agent_id}
        subagent = _ClaudeTranscript(path, common, self.clock)
        subagent.play(step["steps"])
        _save(path, subagent.records)
        meta = {"agentType": "general-purpose", "description": step["agent"], "toolUseId": call_id}
        path.with_suffix(".meta.json").write_text(json.dumps(meta), "utf-8")


def _claude_call(step: Table, cwd: str) -> tuple[str, Table, str]:
    """Returns the name, input and output of the tool that a step stands for."""
    match step:
        case {"bash": command, "output": output}:
            return "Bash", {"command": command}, output
        case {"grep": pattern, "output": output}:
            return "Grep", {"pattern": pattern, "output_mode": "content"}, output
        case {"read": path, "output": output}:
            return "Read", {"file_path": f"{cwd}/{path}"}, output
        case {"edit": path, "old": old, "new": new}:
            arguments = {"file_path": f"{cwd}/{path}", "old_string": old, "new_string": new}
            return "Edit", arguments, f"Updated {cwd}/{path}"
        case {"write": path, "content": content}:
            return "Write", {"file_path": f"{cwd}/{path}", "content": content}, f"Created {path}"
        case {"agent": description, "steps": [{"prompt": task}, *_, {"reply": report}]}:
            return "Agent", {"description": description, "prompt": task}, report
    raise ValueError(f"unknown step in a demo script: {step}")


def _codex_lines(script: Script, steps: list[Table]) -> Iterator[Line]:
    git = {"branch": script.table["branch"]}
    yield "session_meta", {"id": script.id, "cwd": script.cwd, "source": "cli", "git": git}, 1
    for number, step in enumerate(steps):
        if "prompt" in step:
            said = {"type": "user_message", "message": step["prompt"]}
            yield "event_msg", said, 240 if number else 1
        elif "reply" in step:
            yield "event_msg", {"type": "agent_message", "message": step["reply"]}, 8
        else:
            name, arguments = _codex_call(step)
            call = {"call_id": f"call_{stable_id(script.id, number).hex[:24]}"}
            asked = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
            yield "response_item", call | asked, 8
            code = int(step.get("failed", False))
            output = f"Exit code: {code}\nWall time: 1 seconds\nOutput:\n{step.get('output', '')}"
            yield "response_item", call | {"type": "function_call_output", "output": output}, 3
    yield "event_msg", {"type": "thread_name_updated", "thread_name": script.table["title"]}, 1


def _codex_call(step: Table) -> tuple[str, Table]:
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
