"""What the agents are called, for code that needn't load their readers."""

LABELS = {
    "claude": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "copilot": "Copilot CLI",
    "opencode": "OpenCode",
}


def agent_label(host: str) -> str:
    return LABELS.get(host) or host.capitalize()
