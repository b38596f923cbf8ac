"""What the agents are called, for code that needn't load their readers."""

LABELS = {
    "claude": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "copilot": "Copilot CLI",
    "opencode": "OpenCode",
    "cursor": "Cursor",
    "vscode": "VS Code Copilot",
    "zcode": "ZCode",
    "windsurf": "Windsurf",
    "cline": "Cline",
    "claude-desktop": "Claude Desktop",
    "antigravity": "Antigravity",
    "qoder": "Qoder",
    "hermes": "Hermes",
}
OTHER_NAMES = {"claude-ai": "claude-desktop", "visual-studio-code": "vscode", "vs-code": "vscode"}
NOT_AGENTS = ("person", "memtui", "script", "you")


def agent_label(host: str) -> str:
    return LABELS.get(host) or host.capitalize()


def agent_name(given: str) -> str:
    """What the store calls a client or a tool. None can pass for the person, or for memtui."""
    words = "".join(c if c.isascii() and c.isalnum() else " " for c in given.lower()).split()
    for count in (3, 2, 1):
        if (start := "-".join(words[:count])) in LABELS or start in OTHER_NAMES:
            return OTHER_NAMES.get(start, start)
    name = "-".join(words)[:32].rstrip("-")
    return f"{name}-agent" if name in NOT_AGENTS else name or "agent"
