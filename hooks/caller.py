"""Which agent runs this process, and how: as its hook, headless, or inside another agent.

Some agents run each other's hooks and set each other's variables. The rules that tell those apart
are here, and name them. This is on the hook's path, so of the libraries it imports only `os`.
"""

import os

from ..core.agents import AGENTS, Agent, agent_row

# What each agent sets for the commands that it runs, and some tools that we know by nothing else.
AGENT_VARIABLES = {
    **{
        variable: agent.name
        for agent in sorted(AGENTS.values(), key=lambda agent: not agent.sets_others_variables)
        for variable in agent.variables
    },
    "QWEN_CODE": "qwen",
    "AMP_CURRENT_THREAD_ID": "amp",
    "GOOSE_TERMINAL": "goose",
    "AUGMENT_AGENT": "augment",
    "AI_AGENT": "agent",  # a convention that many others follow
}
ATTENDED_FLAGS = {
    *("-i", "--interactive", "--prompt-interactive"),
    *("--acp", "--experimental-acp", "--server", "--headless", "--stdio"),  # an editor drives it
}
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


def current_actor() -> str:
    """The agent that this process runs inside, or else the person."""
    from ..core.model import PERSON

    return next(iter(agents_around()), PERSON)


def current_session(agent: str) -> str:
    """The agent's own id for the session that started this process, or "" if it doesn't say."""
    return os.environ.get(agent_row(agent).session_variable, "")


def signs(host: str, event: str) -> list[str]:
    """The agents around this hook, and which of OWN_HOOK, HEADLESS, NESTED and SERVER hold."""
    found, agent = agents_around(), agent_row(host)
    if os.environ.get(agent.hook_variable):
        found.append(OWN_HOOK)
    if "copilot" in found and host in ("claude", "vscode") and os.environ.get("COPILOT_HOOK_DIR"):
        agent = AGENTS["copilot"]  # it runs their hooks too
    if agent.hides_headless_runs:
        if "true" in (os.environ.get("CI"), os.environ.get("GITHUB_ACTIONS")):
            found.append(HEADLESS)
        looks = sees_process(event)
    else:
        looks = HAS_PROC and (agent.name, event) != ("claude", "stop")
    try:
        return found + _signs_of_process(agent) if looks else found
    except (OSError, ValueError):  # it has gone, or is another user's
        return found


def real_agent(
    installed_for: str,
    fields: dict[str, object],
    signs: tuple[str, ...],
    session: str,
    transcript: str,
) -> str:
    """The agent that sent this payload, perhaps to a hook that was installed for another.

    Variables alone prove nothing: they are inherited when one agent starts another.
    """
    if "cursor_version" in fields:
        return "cursor"
    if installed_for in ("claude", "copilot", "vscode") and ".copilot-chat" in transcript.lower():
        return "vscode"
    # VS Code's Copilot harness is Copilot CLI's engine, with its files and its answers.
    if installed_for == "vscode" and (
        "copilot" in signs
        or transcript.endswith("events.jsonl")
        or (session and os.path.isdir(_copilot_path("session-state", session)))
    ):
        return "copilot"
    if installed_for == "claude" and "copilot" in signs and "timestamp" in fields:
        return "copilot"
    return installed_for


def is_borrowed(installed_for: str, agent: Agent, folder: str) -> bool:
    """Whether the agent runs this hook beside its own, and would be told everything twice."""
    if (installed_for, agent.name) == ("vscode", "copilot"):
        return _copilot_is_connected(folder)
    return agent.runs_others_hooks and agent.name != installed_for


def _copilot_is_connected(folder: str) -> bool:
    """By `memtui install`, for the user or for this project, or by the plugin."""
    places = [_copilot_path("hooks", "memtui.json")]
    places.append(_copilot_path("installed-plugins", "_direct", "memtui"))
    while folder != (parent := os.path.dirname(folder)):
        places.append(os.path.join(folder, ".github", "hooks", "memtui.json"))
        folder = parent
    if any(map(os.path.exists, places)):
        return True
    try:
        with open(_copilot_path("settings.json"), "rb") as file:
            return b'"memtui@memtui":true' in b"".join(file.read().split())
    except OSError:
        return False


def _copilot_path(*names: str) -> str:
    return os.path.join(AGENTS["copilot"].folder(), *names)


def sees_process(event: str) -> bool:
    """Whether a hook looks at the agent's process.

    Without /proc that costs a run of `ps`, which only a session's start can afford.
    """
    return HAS_PROC or (event == "start" and os.name == "posix")


def _signs_of_process(agent: Agent) -> list[str]:
    if not (agent.nested_variable or agent.server_flag or agent.hides_headless_runs):
        return []
    pid, program = os.getppid(), agent.name
    for _ in range(ANCESTORS):
        parent, words = _process(pid)
        names = [os.path.basename(word).partition(".")[0] for word in words]
        if program in names and "hook" not in names[: names.index(program)]:
            if agent.server_flag and agent.server_flag in words:
                return [SERVER]
            arguments = words[names.index(program) + 1 :]
            headless = agent.hides_headless_runs and _is_headless(pid, arguments)
            nested = _was_started_with(pid, agent.nested_variable)
            found = [HEADLESS] if headless else []
            # An editor may hand Copilot its own variable.
            return [*found, NESTED] if nested and (headless or program != "copilot") else found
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
