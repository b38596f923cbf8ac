"""Rewrites the plugin folders from the agents' descriptions, the skills and the version.

python plugins/update.py
"""

import json
import sys
import tomllib
from pathlib import Path
from typing import Any

# The plugin folder beside this script would pass for the package.
if __name__ == "__main__" and not sys.flags.safe_path:
    del sys.path[0]

from memtui.core.paths import Home
from memtui.hooks.agents.base import SERVER, Hooks, Json, Setup
from memtui.hooks.agents.hosts import HOSTS
from memtui.hooks.install.entries import settings_with_only

ROOT = Path(__file__).parent.parent
SHARED = Path("plugins/memtui")
# Gemini CLI reads only `hooks/hooks.json`, which Claude Code would load as well.
GEMINI = Path("plugins/gemini")
MANIFESTS = {"claude": ".claude-plugin", "codex": ".codex-plugin", "copilot": ".github/plugin"}
COMMAND = {"command": "memtui", "args": ["mcp"]}
SERVER_OPTIONS: dict[str, Json] = {
    "claude": {"alwaysLoad": True},
    # Codex drops every variable that isn't named, and these find the store.
    "codex": {"env_vars": ["MEMTUI_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"]},
    # Copilot CLI would start the server in the plugin's folder, not in the project.
    "copilot": {"cwd": "."},
}


class OnPath(Setup):
    """Gives hooks the `memtui` on the PATH, as a plugin can't know where it is installed."""

    def handler(self, event: str, takes_args: bool = False, **fields: Any) -> Json:
        # sh, fish and PowerShell all read this, and it succeeds even without memtui.
        return {"type": "command", "command": f"memtui hook {self.host} {event}; exit 0", **fields}


def hooks_of(host: str) -> Any:
    parts = HOSTS[host].parts(OnPath(Home.default(), host, ROOT))
    return next(settings_with_only(part) for part in parts if isinstance(part, Hooks))


def files() -> dict[Path, str]:
    """The text of each plugin file, by its path in the repository."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    about = {
        "name": project["name"],
        "version": project["version"],
        "description": "One memory for all your coding agents. Needs the memtui command.",
    }
    values: dict[Path, Any] = {
        Path(".claude-plugin/marketplace.json"): {
            "name": about["name"],
            "owner": {"name": about["name"]},
            "plugins": [{**about, "source": f"./{SHARED.as_posix()}"}],
        },
        GEMINI / "gemini-extension.json": {**about, "mcpServers": {SERVER: COMMAND}},
        GEMINI / "hooks/hooks.json": hooks_of("gemini"),
    }
    for host, folder in MANIFESTS.items():
        hooks, servers = f"./hooks/{host}.json", f"./mcp/{host}.json"
        contents = {"hooks": hooks, "skills": "./skills/", "mcpServers": servers}
        values[SHARED / folder / "plugin.json"] = about | contents
        values[SHARED / hooks] = hooks_of(host)
        values[SHARED / servers] = {"mcpServers": {SERVER: COMMAND | SERVER_OPTIONS[host]}}
    setup = Setup(Home.default(), "claude", ROOT)
    copies = {skill.file: skill.text for skill in setup.skills(SHARED) + setup.skills(GEMINI)}
    return copies | {path: json.dumps(value, indent=2) + "\n" for path, value in values.items()}


if __name__ == "__main__":
    for path, text in files().items():
        (ROOT / path).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / path).write_bytes(text.encode())
