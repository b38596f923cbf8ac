"""Writes a demo script as Claude Code would have."""

import json
import uuid
from dataclasses import dataclass, field
from pathlib import Path

from .scripts import Clock, Script, Table, stable_id


def write_transcript(folder: Path, script: Script, steps: list[Table]) -> list[Path]:
    """Writes a session, and returns its files: its own, and its sub-agents'."""
    common = {
        "sessionId": script.id,
        "cwd": script.cwd,
        "gitBranch": script.table["branch"],
        "entrypoint": "cli",
        "isSidechain": False,
    }
    path = folder / f"-demo-{script.project}" / f"{script.id}.jsonl"
    transcript = _Transcript(path, common, Clock(script.start))
    transcript.play(steps)
    transcript.records.append(
        {"type": "ai-title", "aiTitle": script.table["title"], "sessionId": script.id}
    )
    transcript.save()
    return [path, *path.with_suffix("").rglob("*.jsonl")]


@dataclass
class _Transcript:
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

    def save(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text("".join(f"{json.dumps(r)}\n" for r in self.records), "utf-8")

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
        name, arguments, output = _tool_call(step, self.common["cwd"])
        self._add(
            "assistant", [{"type": "tool_use", "id": call_id, "name": name, "input": arguments}]
        )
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
        subagent = _Transcript(path, common, self.clock)
        subagent.play(step["steps"])
        subagent.save()
        meta = {"agentType": "general-purpose", "description": step["agent"], "toolUseId": call_id}
        path.with_suffix(".meta.json").write_text(json.dumps(meta), "utf-8")


def _tool_call(step: Table, cwd: str) -> tuple[str, Table, str]:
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
