"""One row for each agent that memtui knows: its names, its folder, and how its hooks behave.

A row names the agent's reader in `core/transcripts`. Its host file, which says what to install, is
`hooks/agents/NAME.py`. Every hook imports this module, so it imports only `os`.
"""

import os


class Agent:
    """What holds for one agent. A row gives only the traits that differ from these defaults."""

    aliases: tuple[str, ...] = ()  # what it calls itself as an MCP client
    reader = ""  # the module in core/transcripts with its READER. Without one, hooks carry turns
    has_hooks = False  # without them it gets only MCP, and its sessions aren't captured

    # Its model
    vendor = ""  # who gets the text when memtui asks its model, if that is always the same
    routing_prefixes: tuple[str, ...] = ()  # of the variables that can send the text elsewhere

    # Its own folder
    home = ""  # below the person's home folder
    home_variable = ""  # moves that folder
    moves_into_clones = False  # that variable often names a repository that others write
    home_parent_variable = ""  # moves the folder above it

    # Its variables
    variables: tuple[str, ...] = ()  # set for the commands that it runs
    sets_others_variables = False  # beside its own, so its own count first
    marks_terminals = False  # its variables may be set in the person's own terminals too
    hook_variable = ""  # set for its hooks, and not for the commands that its model runs
    nested_variable = ""  # if it was started with this, another of its kind started it
    session_variable = ""  # holds the session's id

    # Its process
    hides_headless_runs = False  # its transcripts don't show one, so the hook looks at its flags
    server_flag = ""  # with this flag, one process serves many terminals

    # Its hooks
    answer_key = "hookSpecificOutput"  # the JSON field that takes our text. "": plain text
    prompt_answer: dict[str, object] = {}  # further fields of the answer to a prompt
    prompt_event = "UserPromptSubmit"
    runs_others_hooks = False  # beside its own, so those must stay silent
    takes_text_at_start = True
    starts_after_compacting = True  # if it runs no start hook then, the next prompt gets the brief
    compacts_silently = False  # its compact hook fires before every model call, and shows nothing
    starts_twice = False  # for one prompt, when it resumes and then compacts
    keeps_every_brief = False  # so a resumed session gets another only if it has news

    # The rules files that it loads by itself. A name that ends in a slash is a folder of them.
    project_rules: tuple[str, ...] = ()  # in the working folder and each one above it
    fallback_rules: tuple[str, ...] = ()  # the same, where none of those files exists
    home_rules: tuple[str, ...] = ()  # in its own folder
    import_depth = 0  # through how many files it follows a line such as @AGENTS.md
    loads_subfolders = False  # a subfolder's file, once it works on something there
    loader = ""  # the module in core/loading with its LOADER, if it has notes or ways of its own
    regenerates_notes = False  # from its sessions, so a correction must be a note beside them

    def __init__(self, name: str, label: str, **traits: object) -> None:
        self.__dict__ = traits  # cheaper than copying them, which every hook would pay for
        self.name, self.label = name, label

    def folder(self) -> str:
        """Its own folder, wherever its variables have moved that."""
        parent, name = os.path.split(os.path.join("~", self.home))
        parent = os.environ.get(self.home_parent_variable) or parent
        return os.path.expanduser(os.environ.get(self.home_variable) or os.path.join(parent, name))


_ROWS = (
    Agent(
        "claude",
        "Claude Code",
        reader="claude",
        has_hooks=True,
        vendor="Anthropic",
        routing_prefixes=("ANTHROPIC_", "CLAUDE_CODE_"),
        home=".claude",
        home_variable="CLAUDE_CONFIG_DIR",
        variables=("CLAUDECODE",),
        hook_variable="CLAUDE_PROJECT_DIR",
        nested_variable="CLAUDE_CODE_CHILD_SESSION",
        session_variable="CLAUDE_CODE_SESSION_ID",
        project_rules=("CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/", "CLAUDE.local.md"),
        fallback_rules=("AGENTS.md", ".claude/AGENTS.md"),
        home_rules=("CLAUDE.md", "rules/"),
        import_depth=4,
        loads_subfolders=True,
        loader="claude",
    ),
    Agent(
        "codex",
        "Codex",
        reader="codex.reader",
        has_hooks=True,
        home=".codex",
        home_variable="CODEX_HOME",
        variables=("CODEX_THREAD_ID", "CODEX_SANDBOX"),
        nested_variable="CODEX_THREAD_ID",
        session_variable="CODEX_THREAD_ID",
        server_flag="--managed-daemon",
        starts_twice=True,
        keeps_every_brief=True,
        project_rules=("AGENTS.override.md", "AGENTS.md"),
        home_rules=("AGENTS.override.md", "AGENTS.md"),
        loader="codex",
        regenerates_notes=True,
    ),
    Agent(
        "gemini",
        "Gemini CLI",
        reader="gemini",
        has_hooks=True,
        vendor="Google",
        routing_prefixes=("GEMINI_", "GOOGLE_"),
        home=".gemini",
        home_parent_variable="GEMINI_CLI_HOME",
        variables=("GEMINI_CLI",),
        hook_variable="GEMINI_PROJECT_DIR",
        nested_variable="GEMINI_CLI",
        hides_headless_runs=True,
        prompt_event="BeforeAgent",
        takes_text_at_start=False,  # it would lose a prompt to it
        starts_after_compacting=False,
        compacts_silently=True,
        keeps_every_brief=True,
        project_rules=("GEMINI.md",),
        home_rules=("GEMINI.md",),
        import_depth=5,
        loads_subfolders=True,
        loader="gemini",
    ),
    Agent(
        "copilot",
        "Copilot CLI",
        reader="copilot",
        has_hooks=True,
        vendor="GitHub",
        routing_prefixes=("COPILOT_",),
        home=".copilot",
        home_variable="COPILOT_HOME",
        variables=("COPILOT_CLI",),
        hook_variable="COPILOT_PROJECT_DIR",
        nested_variable="COPILOT_CLI",
        session_variable="COPILOT_AGENT_SESSION_ID",
        hides_headless_runs=True,
        answer_key="additionalContext",
        starts_after_compacting=False,
        project_rules=(
            *(".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
            *(".github/instructions/", ".claude/rules/"),
        ),
        home_rules=("copilot-instructions.md", "instructions/"),
        import_depth=8,
        loader="copilot",
    ),
    Agent(
        "opencode",
        "OpenCode",
        reader="opencode",
        has_hooks=True,
        home=".config/opencode",
        home_variable="OPENCODE_CONFIG_DIR",
        moves_into_clones=True,
        home_parent_variable="XDG_CONFIG_HOME",
        variables=("OPENCODE",),
        server_flag="--service",
        answer_key="",  # our own plugin reads it
        project_rules=("AGENTS.md",),
        home_rules=("AGENTS.md",),
        loads_subfolders=True,
        loader="opencode",
    ),
    Agent(
        "cursor",
        "Cursor",
        has_hooks=True,
        home=".cursor",
        variables=("CURSOR_AGENT",),
        hook_variable="CURSOR_PROJECT_DIR",
        answer_key="additional_context",
        prompt_answer={"continue": True},
        runs_others_hooks=True,
        starts_after_compacting=False,
        project_rules=("AGENTS.md", ".cursorrules", ".cursor/rules/"),
        loads_subfolders=True,
    ),
    Agent(
        "vscode",
        "VS Code Copilot",
        aliases=("visual-studio-code", "vs-code"),
        reader="vscode",
        has_hooks=True,
        variables=("COPILOT_AGENT", "VSCODE_AGENT"),
        marks_terminals=True,
        hook_variable="COPILOT_PROJECT_DIR",
        runs_others_hooks=True,
        starts_after_compacting=False,
        project_rules=(
            *(".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md"),
            *(".github/instructions/", ".claude/rules/"),
        ),
        loader="vscode",
    ),
    Agent(
        "zcode",
        "ZCode",
        has_hooks=True,
        home=".zcode",
        variables=("ZCODE_SESSION_ID",),
        sets_others_variables=True,
        hook_variable="ZCODE_PROJECT_DIR",
        project_rules=("AGENTS.md",),
        home_rules=("AGENTS.md",),
    ),
    Agent(
        "windsurf",
        "Windsurf",
        home=".codeium",
        variables=("WINDSURF_CASCADE_TERMINAL",),
        project_rules=(".windsurfrules", ".windsurf/rules/", ".devin/rules/"),
    ),
    Agent(
        "cline",
        "Cline",
        home=".cline",
        variables=("CLINE_ACTIVE",),
        project_rules=(".clinerules", ".clinerules/", "AGENTS.md"),
    ),
    Agent("claude-desktop", "Claude Desktop", aliases=("claude-ai",)),
    Agent(
        "antigravity",
        "Antigravity",
        variables=("ANTIGRAVITY_AGENT",),
        project_rules=(".agents/rules/",),
    ),
    Agent(
        "qoder",
        "Qoder",
        home=".qoder",
        variables=("QODER_AGENT", "QODER_CLI"),
        project_rules=("AGENTS.md",),
    ),
    Agent(
        "hermes",
        "Hermes",
        home=".hermes",
        home_variable="HERMES_HOME",
        moves_into_clones=True,
        variables=("HERMES_SESSION_ID",),
    ),
)
AGENTS = {agent.name: agent for agent in _ROWS}
NOT_AGENTS = ("person", "memtui", "script", "you")


def agent_row(name: str) -> Agent:
    """The row of this name. Any other tool gets the defaults."""
    return AGENTS.get(name) or Agent(name, name.capitalize())


def rules_names() -> tuple[str, ...]:
    """What any agent may load from a project's folder. A folder's name ends in a slash."""
    names = (name for agent in _ROWS for name in (*agent.project_rules, *agent.fallback_rules))
    return tuple(dict.fromkeys(names))


def home_rules_paths() -> list[tuple[str, str]]:
    """Each agent's name with a place of its rules for all projects. A folder ends in a slash."""
    return [
        (agent.name, os.path.join(agent.folder(), name))
        for agent in _ROWS
        for name in agent.home_rules
    ]


def agent_label(name: str) -> str:
    return agent_row(name).label


def agent_name(given: str) -> str:
    """What the store calls a client or a tool. None can pass for the person, or for memtui."""
    known = {alias: agent.name for agent in _ROWS for alias in (agent.name, *agent.aliases)}
    words = "".join(c if c.isascii() and c.isalnum() else " " for c in given.lower()).split()
    for count in (3, 2, 1):
        if (start := "-".join(words[:count])) in known:
            return known[start]
    name = "-".join(words)[:32].rstrip("-")
    return f"{name}-agent" if name in NOT_AGENTS else name or "agent"


def agent_named(typed: str) -> str:
    """The name of the agent that a person means by `claude`, `claude-code` or `Claude Code`."""
    from .text.display import printable

    name = printable(typed).strip().lower()
    by_label = {agent.label.lower(): agent.name for agent in _ROWS}
    return by_label.get(name.replace("-", " "), name)
