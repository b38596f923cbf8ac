"""The agents under test: their versions, and how each is pointed at the mock model."""

import json
from dataclasses import dataclass, field

from .mock_model import URL

PACKAGES = {
    "claude": "@anthropic-ai/claude-code@2.1.358",
    "codex": "@openai/codex@0.177.3",
    "gemini": "@google/gemini-cli@0.72.0",
    "copilot": "@github/copilot@1.0.102",
    "opencode1": "opencode-ai@1.19.5",
    "opencode2": "@opencode/cli@2.2.5",
}
KEY = "made-up-key"
QUERY = "invoice numbers"


@dataclass(frozen=True)
class Agent:
    name: str
    host: str  # its name to memtui
    command: list[str]  # the prompt follows
    environment: dict[str, str]
    recall: list[dict]  # the tool calls with which a model asks memory_recall for QUERY
    files: dict[str, str] = field(default_factory=dict)  # in the home folder; may name $project
    plugin: list[str] = field(default_factory=list)  # the commands that add it from a {clone}
    plugin_recall: list[dict] | None = None  # if a plugin's tools have other names
    interactive: list[str] = field(default_factory=list)  # the command that a person starts


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


CLAUDE_SERVERS = ["mcp__memtui", "mcp__plugin_memtui_memtui"]  # installed, and as a plugin
CLAUDE_SETTINGS = {"permissions": {"defaultMode": "default", "allow": CLAUDE_SERVERS}}
CLAUDE_STATE = {  # the answers to its questions at a first start
    "hasCompletedOnboarding": True,
    "customApiKeyResponses": {"approved": [KEY[-20:]]},
    "projects": {"$project": {"hasTrustDialogAccepted": True}},
}
CLAUDE = Agent(
    name="claude",
    host="claude",
    command=["claude", "-p"],
    environment={
        "ANTHROPIC_BASE_URL": URL,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
    },
    files={
        ".claude/settings.json": json.dumps(CLAUDE_SETTINGS),
        ".claude.json": json.dumps(CLAUDE_STATE),
    },
    interactive=["claude"],
    recall=[call("mcp__memtui__memory_recall", query=QUERY)],
    plugin=["claude plugin marketplace add {clone}", "claude plugin install memtui@memtui"],
    plugin_recall=[call("mcp__plugin_memtui_memtui__memory_recall", query=QUERY)],
)

CODEX_CONFIG = f"""\
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
approval_policy = "never"
sandbox_mode = "danger-full-access"

[projects."$project"]
trust_level = "trusted"

[notice.model_migrations]
"gpt-5.5" = "gpt-6-sol" # or the interface first offers that model

[analytics]
enabled = false

[model_providers.mock]
name = "mock"
base_url = "{URL}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
"""
CODEX = Agent(
    name="codex",
    host="codex",
    # The flag stands in for the person, who approves new hooks in the interactive interface.
    command=["codex", "exec", "--dangerously-bypass-hook-trust"],
    interactive=["codex", "--dangerously-bypass-hook-trust"],
    environment={"MOCK_KEY": KEY},
    files={".codex/config.toml": CODEX_CONFIG},
    recall=[
        call("tool_search", query="memtui recall"),
        {**call("memory_recall", query=QUERY), "namespace": "mcp__memtui"},
    ],
    plugin=["codex plugin marketplace add {clone}", "codex plugin add memtui@memtui"],
)

GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "model": {"name": "gemini-2.5-pro"},
    "general": {"enableAutoUpdate": False},
    "privacy": {"usageStatisticsEnabled": False},
}
GEMINI = Agent(
    name="gemini",
    host="gemini",
    command=["gemini", "-y", "-p"],
    environment={
        "GOOGLE_GEMINI_BASE_URL": URL,
        "GEMINI_API_KEY": KEY,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_CLI_NO_RELAUNCH": "true",
    },
    files={".gemini/settings.json": json.dumps(GEMINI_SETTINGS)},
    recall=[call("mcp_memtui_memory_recall", query=QUERY)],
    plugin=["gemini extensions link {clone}/plugins/gemini --consent"],
)

COPILOT = Agent(
    name="copilot",
    host="copilot",
    command=["copilot", "-s", "--allow-all-tools", "-p"],
    environment={
        "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
        "COPILOT_PROVIDER_API_KEY": KEY,
        "COPILOT_MODEL": "gpt-4.1",
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
    },
    files={".copilot/config.json": json.dumps({"trustedFolders": ["$project"]})},
    recall=[call("memtui-memory_recall", query=QUERY)],
    plugin=["copilot plugin install {clone}/plugins/memtui"],
)

OPENCODE_CONFIG = {
    "model": "mock/m1",
    "small_model": "mock/m1",
    "enabled_providers": ["mock"],
    "autoupdate": False,
    "share": "disabled",
    "snapshot": False,
    "provider": {
        "mock": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": KEY},
            "models": {"m1": {"limit": {"context": 200_000, "output": 8000}}},
        }
    },
}
OPENCODE_FILES = {".config/opencode/opencode.json": json.dumps(OPENCODE_CONFIG)}
OPENCODE_OFFLINE = {"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1"}
OPENCODE_1 = Agent(
    name="opencode1",
    host="opencode",
    command=["opencode", "run"],
    environment={
        **OPENCODE_OFFLINE,
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "npm_config_offline": "true",  # it tries to install a package at each start
    },
    files=OPENCODE_FILES,
    recall=[call("memtui_memory_recall", query=QUERY)],
)
OPENCODE_2 = Agent(
    name="opencode2",
    host="opencode",
    command=["opencode", "run", "--standalone", "--auto"],
    environment=OPENCODE_OFFLINE,
    files=OPENCODE_FILES,
    recall=[call("execute", code=f"return await tools.memtui.memory_recall({{query: {QUERY!r}}})")],
)

AGENTS = [CLAUDE, CODEX, GEMINI, COPILOT, OPENCODE_1, OPENCODE_2]
