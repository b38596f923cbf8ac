"""What a hook can see of the program that ran it. On the hook's path, so it imports only `os`."""

import os

# What each agent sets for the commands that it runs. ZCode sets Claude Code's as well.
AGENT_VARIABLES = {
    "ZCODE_SESSION_ID": "zcode",
    "CLAUDECODE": "claude",
    "CODEX_THREAD_ID": "codex",
    "CODEX_SANDBOX": "codex",
    "GEMINI_CLI": "gemini",
    "COPILOT_CLI": "copilot",
    "OPENCODE": "opencode",
    "CURSOR_AGENT": "cursor",
    "COPILOT_AGENT": "vscode",
    "VSCODE_AGENT": "vscode",
    "WINDSURF_CASCADE_TERMINAL": "windsurf",
    "CLINE_ACTIVE": "cline",
    "ANTIGRAVITY_AGENT": "antigravity",
    "QODER_AGENT": "qoder",
    "QODER_CLI": "qoder",
    "HERMES_SESSION_ID": "hermes",
    "QWEN_CODE": "qwen",
    "AMP_CURRENT_THREAD_ID": "amp",
    "GOOSE_TERMINAL": "goose",
    "AUGMENT_AGENT": "augment",
    "AI_AGENT": "agent",  # a convention that many others follow
}
# What an agent sets for its hooks, and not for the commands that its model runs.
HOOK_VARIABLES = {
    "claude": "CLAUDE_PROJECT_DIR",
    "gemini": "GEMINI_PROJECT_DIR",
    "copilot": "COPILOT_PROJECT_DIR",
    "vscode": "COPILOT_PROJECT_DIR",
    "cursor": "CURSOR_PROJECT_DIR",
    "zcode": "ZCODE_PROJECT_DIR",
}
# An agent that was itself started with its variable was started by another of its kind.
PARENT_VARIABLES = {
    "claude": "CLAUDE_CODE_CHILD_SESSION",
    "codex": "CODEX_THREAD_ID",
    "gemini": "GEMINI_CLI",
    "copilot": "COPILOT_CLI",
}
UNMARKED = ("gemini", "copilot")  # their transcripts don't show a headless run
ATTENDED_FLAGS = {
    *("-i", "--interactive", "--prompt-interactive"),
    *("--acp", "--experimental-acp", "--server", "--headless", "--stdio"),  # an editor drives it
}
SERVER_FLAGS = {"codex": "--managed-daemon", "opencode": "--service"}  # one serves many terminals
TERMINALS = ("/dev/pts/", "/dev/tty")
ANCESTORS = 4  # a shell or two may stand between the agent and its hook
HAS_PROC = os.path.exists("/proc/self")

OWN_HOOK, HEADLESS, NESTED, SERVER = "hook", "headless", "nested", "server"


def agents_around(variables: dict[str, str] | None = None) -> list[str]:
    """The agents that a process with these variables runs inside. By default, this process."""
    value = os.environ.get if variables is None else variables.get
    found = {agent: None for name, agent in AGENT_VARIABLES.items() if value(name)}
    # Claude Code's editor extensions set CLAUDECODE in the person's own terminals too.
    if (
        "claude" in found
        and value("CLAUDE_CODE_SSE_PORT")
        and not (value("CLAUDE_CODE_ENTRYPOINT") or value("AI_AGENT"))
    ):
        del found["claude"]
    return [*found]


def signs(host: str, event: str) -> list[str]:
    """The agents around this hook, and which of OWN_HOOK, HEADLESS, NESTED and SERVER hold."""
    found = agents_around()
    if os.environ.get(HOOK_VARIABLES.get(host, "")):
        found.append(OWN_HOOK)
    if "copilot" in found and host in ("claude", "vscode") and os.environ.get("COPILOT_HOOK_DIR"):
        host = "copilot"  # it runs their hooks too
    if host in UNMARKED and "true" in (os.environ.get("CI"), os.environ.get("GITHUB_ACTIONS")):
        found.append(HEADLESS)
    if (
        sees_process(event)
        if host in UNMARKED
        else HAS_PROC and (host, event) != ("claude", "stop")
    ):
        try:
            found += _signs_of_process(host)
        except (OSError, ValueError):  # it has gone, or is another user's
            return found
    return found


def sees_process(event: str) -> bool:
    """Without /proc a look costs a run of `ps`, which only a session's start can afford."""
    return HAS_PROC or (event == "start" and os.name == "posix")


def _signs_of_process(host: str) -> list[str]:
    pid = os.getppid()
    for _ in range(ANCESTORS if host in (*PARENT_VARIABLES, *SERVER_FLAGS) else 0):
        parent, words = _process(pid)
        names = [os.path.basename(word).partition(".")[0] for word in words]
        if host in names and "hook" not in names[: names.index(host)]:
            if SERVER_FLAGS.get(host) in words:
                return [SERVER]
            headless = host in UNMARKED and _is_headless(pid, words[names.index(host) + 1 :])
            nested = _was_started_with(pid, PARENT_VARIABLES.get(host, ""))
            found = [HEADLESS] if headless else []
            # An editor may hand Copilot its own variable.
            return [*found, NESTED] if nested and (headless or host != "copilot") else found
        if (pid := parent) <= 1:
            break
    return []


def _was_started_with(pid: int, variable: str) -> bool:
    return bool(variable) and HAS_PROC and f"\0{variable}=" in f"\0{proc_file(pid, 'environ')}"


def _is_headless(pid: int, arguments: list[str]) -> bool:
    flags = {word.partition("=")[0] for word in arguments}
    if flags & ATTENDED_FLAGS:
        return False
    if flags & {"-p", "--prompt"}:
        return True
    if not HAS_PROC:
        return False
    streams = (os.readlink(f"/proc/{pid}/fd/{number}") for number in (0, 1))
    return not all(name.startswith(TERMINALS) for name in streams)


def _process(pid: int) -> tuple[int, list[str]]:
    """Its parent's id, and its command line."""
    if HAS_PROC:
        parent = proc_file(pid, "stat").rpartition(")")[2].split()[1]
        return int(parent), proc_file(pid, "cmdline").split("\0")
    reading, writing = os.pipe()
    command = ["ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", str(pid)]
    os.posix_spawn("/bin/ps", command, {}, file_actions=[(os.POSIX_SPAWN_DUP2, writing, 1)])
    os.close(writing)
    with open(reading, "rb") as output:
        parent, *words = output.read().decode(errors="replace").split()
    return int(parent), words


def proc_file(pid: int, name: str) -> str:
    with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
        return file.read().decode(errors="replace")
