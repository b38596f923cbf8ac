"""Writes a session as Claude Code or Codex would, with the fields that memtui has to pass over."""

import json
import uuid
from datetime import UTC, datetime

USAGE = {"input_tokens": 4, "cache_read_input_tokens": 48211, "output_tokens": 212}


class Log:
    def __init__(self, home, folder, at, chance):
        self.folder, self.at, self.chance = str(folder), at, chance
        self.id = self.new_id()
        self.path = home / self.place()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.file = self.path.open("w", encoding="utf-8")

    def new_id(self):
        return str(uuid.UUID(int=self.chance.getrandbits(128), version=4))

    def write(self, record):
        self.at += self.chance.uniform(0.5, 8)
        time = datetime.fromtimestamp(self.at, UTC).isoformat(timespec="milliseconds")
        record["timestamp"] = time.replace("+00:00", "Z")
        self.file.write(json.dumps(record, separators=(",", ":")) + "\n")


class ClaudeLog(Log):
    parent = None

    def place(self):
        return f".claude/projects/{self.folder.replace('/', '-')}/{self.id}.jsonl"

    def add(self, role, content, **fields):
        message = {"role": role, "content": content}
        if role == "assistant":
            message |= {"model": "a-model", "type": "message", "stop_reason": None, "usage": USAGE}
        record = {"parentUuid": self.parent, "isSidechain": False, "userType": "external"}
        record |= {"cwd": self.folder, "sessionId": self.id, "version": "2.1.0"}
        self.parent = self.new_id()
        record |= {"gitBranch": "main", "type": role, "message": message, "uuid": self.parent}
        self.write(record | fields)

    def prompt(self, text):
        self.add("user", text)

    def reply(self, text):
        self.add("assistant", [{"type": "text", "text": text}])

    def tool(self, name, given, output, failed=False):
        call = f"toolu_{self.chance.getrandbits(96):024x}"
        self.add("assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}])
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        self.add("user", [result])

    def run(self, command, output, failed=False):
        self.tool("Bash", {"command": command}, output, failed)

    def read(self, path, text):
        self.tool("Read", {"file_path": f"{self.folder}/{path}"}, text)

    def edit(self, path, old, new):
        given = {"file_path": f"{self.folder}/{path}", "old_string": old, "new_string": new}
        self.tool("Edit", given, f"The file {path} has been updated.")


class CodexLog(Log):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        about = {"id": self.id, "cwd": self.folder, "source": "cli", "git": {"branch": "main"}}
        self.add("session_meta", **about)

    def place(self):
        day = datetime.fromtimestamp(self.at, UTC)
        return f".codex/sessions/{day:%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S}-{self.id}.jsonl"

    def add(self, envelope, **payload):
        self.write({"type": envelope, "payload": payload})

    def say(self, role, block, event, text):
        self.add(
            "response_item", type="message", role=role, content=[{"type": block, "text": text}]
        )
        self.add("event_msg", type=event, message=text)

    def prompt(self, text):
        self.say("user", "input_text", "user_message", text)

    def reply(self, text):
        self.say("assistant", "output_text", "agent_message", text)

    def tool(self, name, given, output, failed=False):
        call = {"call_id": f"call_{self.chance.getrandbits(96):024x}"}
        self.add(
            "response_item", type="function_call", name=name, arguments=json.dumps(given), **call
        )
        output = f"Exit code: {failed:d}\nWall time: 0.2 seconds\nOutput:\n{output}"
        self.add("response_item", type="function_call_output", output=output, **call)

    def run(self, command, output, failed=False):
        self.tool("shell_command", {"command": command}, output, failed)

    def read(self, path, text):
        self.tool("read_file", {"file_path": path}, text)

    def edit(self, path, old, new):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"
        self.tool("apply_patch", {"input": patch}, "Success.")
