"""Turn the demo's scripts into Claude Code transcripts, so that they take the real way in.

A script is one project's TOML file. Each `[[session]]` has a `title`, a `branch`, a start
(`days_ago` and a local `time`) and `steps`. A step is one of:

    prompt | reply                  the text
    bash, output[, failed]          a command
    read | grep, output             a path or a pattern
    edit, old, new | write, content a path
    agent, steps                    a sub-agent's description; it starts with a prompt and ends
                                    with a reply
"""

import json
import tomllib
import uuid
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from importlib import resources
from pathlib import Path
from typing import Any

PROJECTS = ("shop-api", "storefront", "logship")

Table = dict[str, Any]


def write_transcripts(folder: Path, now: float) -> None:
    """Write every session under `folder`, laid out like Claude Code's `projects` folder."""
    today = date.fromtimestamp(now)
    for project in PROJECTS:
        script = resources.files(__package__).joinpath(f"{project}.toml").read_text("utf-8")
        for session in tomllib.loads(script)["session"]:
            session_id = str(_id(project, session["title"]))
            start = datetime.combine(today - timedelta(session["days_ago"]), session["time"])
            common = {
                "sessionId": session_id,
                "cwd": f"/demo/{project}",
                "gitBranch": session["branch"],
                "entrypoint": "cli",
                "isSidechain": False,
            }
            path = folder / f"-demo-{project}" / f"{session_id}.jsonl"
            transcript = _Transcript(path, common, start.timestamp())
            transcript.play(session["steps"])
            transcript.records.append(
                {"type": "ai-title", "aiTitle": session["title"], "sessionId": session_id}
            )
            transcript.save()


def _id(*parts: object) -> uuid.UUID:
    return uuid.uuid5(uuid.NAMESPACE_URL, "/".join(map(str, ("memtui-demo", *parts))))


@dataclass
class _Transcript:
    path: Path
    common: Table  # the fields that every message repeats
    clock: float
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
        return _id(self.path.name, len(self.records))

    def _add(self, role: str, content: str | list[Table], pause: int = 8) -> None:
        record_id = self._next_id()
        self.clock += pause + record_id.int % (2 * pause)  # uneven, yet the same on every run
        stamp = datetime.fromtimestamp(self.clock, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        self.records.append(
            {
                **self.common,
                "type": role,
                "uuid": str(record_id),
                "parentUuid": self.records[-1]["uuid"] if self.records else None,
                "timestamp": stamp,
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
        self.clock = subagent.clock


def _tool_call(step: Table, cwd: str) -> tuple[str, Table, str]:
    """The name, input and output of the tool that a step stands for."""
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
