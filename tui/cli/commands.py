"""Every command, declared once. Names and flags are a promise: add, but never rename or drop."""

import os
from argparse import BooleanOptionalAction, Namespace

from ...core.files import typed_path
from ...core.model import Kind, Scope, Status
from .declare import (
    Argument,
    Command,
    Form,
    Group,
    as_a_plan,
    choice,
    count,
    seconds,
    share,
    switch,
    value,
)

DATES = "2026-11-03, today, yesterday, 7d or 2w"
AS_OF = value("--as-of", "DATE", "as memory stood then")
DRY_RUN = switch("--dry-run", "stop at the plan")
FACT = value("fact", "FACT", "a fact's id")
FACTS = [value("facts", "FACT", "a fact's id", nargs="+")]
FIX = switch("--fix", "apply the safe remedies")
GLOBAL = switch("--global", "for all your projects", dest="everywhere")
KIND = choice("--kind", [*Kind], "the kind of fact")
ONE_SESSION = value("--session", "ID", "only this session")
SESSION = value("session", "SESSION", "its id, or the id's start")
HOSTS = [
    value("hosts", "HOST", "such as claude, codex, cursor or vscode", nargs="*"),
    switch("--dry-run", "show the changes, and make none"),
]
LIMITS = [
    value("--max-tokens", "N", "the budget (default 800)", type=count),
    value("--min-trust", "T", "leave out facts below this (0 to 1)", type=share),
]
QUERY = [
    value("query", "QUERY", 'words, "a phrase", -without, kind:rule', nargs="+"),
    switch("--why", "show why each fact matched"),
]
PLAINLY = [Form()]


def _overwrites_nothing(options: Namespace) -> bool:
    return bool(options.path == "-" or not os.path.lexists(typed_path(options.path)))


def _vault_switch(name: str, help: str) -> Argument:
    return Argument(name, action=BooleanOptionalAction, help=help)


COMMANDS = {
    "Open and capture": [
        Command(
            "demo",
            "open_app",
            "Open the app on made-up history, in a throwaway store",
            agents=PLAINLY,
            per_project=False,
        ),
        Command(
            "ingest",
            "capture",
            "Read transcripts; with no path, all history on this machine",
            [
                value("paths", "PATH", "a file or a folder", nargs="*"),
                value("--source", "NAME", "for plain JSON Lines: the tool that wrote them"),
                value("--session-id", "ID", "for plain JSON Lines: the session that they are"),
            ],
            agents=[Form("paths source session_id")],
            writes=True,
        ),
        Command(
            "pause",
            "capture",
            "Stop capturing a session, a project or everything",
            [ONE_SESSION],
            # For `!memtui pause`, typed into an agent before something private.
            agents=[Form("session", lambda options: not options.all)],
            writes=True,
        ),
        Command("unpause", "capture", "Capture again", [ONE_SESSION], writes=True),
        Command(
            "model",
            "model",
            "Distil with your own model as well, or stop",
            [
                choice("action", ["on", "off", "run", "undo"], "or show its state", nargs="?"),
                value("via", "VIA", "for on: an agent, or an OpenAI-compatible URL", nargs="?"),
                value("--name", "MODEL", "which model to ask for"),
                value("--daily-calls", "N", "the cap on calls a day", type=count),
                value("--since", "DATE", "also read sessions from this date on"),
            ],
            agents=[Form("action=run")],
            writes=True,
        ),
        Command(
            "semantic",
            "semantic",
            "Search by meaning as well, with a small local model, or stop",
            [
                choice("action", ["on", "off", "index"], "or show its state", nargs="?"),
                value("folder", "FOLDER", "for on: copy the model from here, offline", nargs="?"),
            ],
            agents=[Form("action=index")],
            writes=True,
        ),
        Command(
            "redistill",
            "capture",
            "Distil stored sessions again, and keep your curation",
            [switch("--dry-run", "only show what would change")],
            agents=[as_a_plan()],
            writes=True,
        ),
        Command("status", "status", "Show counts and capture health", agents=PLAINLY),
    ],
    "Connect agents": [
        Command(
            "install",
            "install",
            "Add memtui's hooks, MCP server and skills to your agents",
            HOSTS,
            agents=[as_a_plan("hosts")],
            writes=True,
        ),
        Command(
            "uninstall",
            "install",
            "Remove them again",
            [
                *HOSTS,
                value("--backup", "FOLDER", "also back up the data to this folder"),
                switch("--delete-data", "also delete the data, after you type a word"),
            ],
            agents=[as_a_plan("hosts backup delete_data")],
            writes=True,
        ),
        Command(
            "brief",
            "brief",
            "Print what an agent is told at the start of a session",
            [
                AS_OF,
                *LIMITS,
                value("--agent", "A", "leave out what its own rules files say", default=""),
                switch("--why", "also what is left out"),
                value("--prompt", "TEXT", "what this prompt would recall"),
            ],
            agents=[Form("as_of max_tokens min_trust agent why prompt")],
        ),
        Command(
            "publish",
            "brief",
            "Write that as a rules file",
            [
                *LIMITS,
                choice("--mode", ["shared", "local", "home"], "default: local", default="local"),
                value("--to", "FILE", "a marked block in this file, such as AGENTS.md"),
                switch("--remove", "take the published text away again"),
            ],
            writes=True,
        ),
        Command(
            "mcp",
            "agents",
            "Serve memory over MCP",
            [
                switch("--http", "streamable HTTP instead of stdio"),
                value(
                    "--host",
                    "HOST",
                    "beyond loopback, MEMTUI_MCP_TOKEN must be set",
                    default="127.0.0.1",
                ),
                value("--port", "PORT", "default: 8765", type=count, default=8765),
            ],
            agents=PLAINLY,
            json=False,
        ),
        Command(
            "hook",
            "agents",
            "Handle one hook payload on standard input",
            [
                value("host", "HOST", "the agent that is calling"),
                Argument("event", nargs="?", help="start, prompt, stop or compact"),
            ],
            agents=[Form("host event")],
            per_project=False,
        ),
    ],
    "Look": [
        Command("sessions", "sessions", "List sessions", agents=PLAINLY, lists=True),
        Command(
            "show",
            "sessions",
            "Print one session",
            [SESSION, switch("--markdown", "print it as Markdown")],
            agents=[Form("session markdown")],
        ),
        Command(
            "resume",
            "sessions",
            "Resume a session in its own agent",
            [SESSION, switch("--print", "only print the command")],
            agents=[Form("session print", lambda options: options.print or options.json)],
        ),
        Command(
            "facts",
            "facts",
            "List facts in force and proposed",
            [
                AS_OF,
                choice("--status", [*Status, "any"], "only this status, or any"),
                choice("--scope", [*Scope], "only this scope"),
                KIND,
            ],
            agents=[Form("as_of status scope kind")],
            lists=True,
        ),
        Command(
            "explain",
            "facts",
            "Show a fact's receipts, history and links",
            [FACT],
            agents=[Form("fact")],
        ),
        Command("conflicts", "conflicts", "List open conflicts", agents=PLAINLY, lists=True),
        Command(
            "ledger",
            "ledger",
            "List decisions and every change to memory",
            [
                value("--agent", "A", "what this agent did or was told, such as claude"),
                value("--since", "DATE", DATES),
                value("--until", "DATE", "before this date"),
                switch("--decisions", "only decisions"),
            ],
            agents=[Form("agent since until decisions")],
            lists=True,
        ),
        Command(
            "changes",
            "ledger",
            "Show what changed in memory between two dates",
            [
                value("--since", "DATE", "2026-11-03, today, yesterday, 7d (the default) or 2w"),
                value("--until", "DATE", "default: now"),
            ],
            agents=[Form("since until")],
            lists=True,
        ),
        Command(
            "reflect",
            "review",
            "Digest recent decisions and lessons, by theme",
            [value("--since", "DATE", "default: 30d")],
            agents=[Form("since")],
        ),
        Command(
            "search",
            "search",
            "Search sessions and facts",
            [*QUERY, switch("--archived", "look inside archives")],
            agents=[Form("query why archived")],
            lists=True,
            limit=20,
        ),
        Command(
            "recall",
            "search",
            "Find the facts in force that bear on a query",
            [AS_OF, *QUERY],
            agents=[Form("query why as_of")],
            lists=True,
            limit=10,
        ),
    ],
    "Curate": [
        Command(
            "remember",
            "facts",
            "Store one fact in your name",
            [value("text", "TEXT", "one short sentence", nargs="+"), GLOBAL, KIND],
            agents=[Form("text everywhere kind")],
            writes=True,
        ),
        Command("accept", "facts", "Put facts into force", FACTS, writes=True),
        Command(
            "reject", "facts", "Reject facts, so that they don't come back", FACTS, writes=True
        ),
        Command("confirm", "facts", "Renew the trust in facts", FACTS, writes=True),
        Command(
            "edit",
            "facts",
            "Reword a fact, or change its kind",
            [
                FACT,
                value("text", "TEXT", "the new words", nargs="*"),
                value("--reason", "TEXT", "why it was decided"),
                value("--outcome", "TEXT", "how it turned out"),
                KIND,
            ],
            writes=True,
        ),
        Command("pin", "facts", "Rank facts first", FACTS, writes=True),
        Command("unpin", "facts", "Stop ranking facts first", FACTS, writes=True),
        Command(
            "promote",
            "facts",
            "Make facts hold in all your projects",
            FACTS,
            agents=[Form("facts")],
            writes=True,
        ),
        Command("demote", "facts", "Take global facts back into one project", FACTS, writes=True),
        Command(
            "merge",
            "facts",
            "Merge duplicates into one fact",
            [
                value("fact", "FACT", "the fact whose wording stays"),
                value("duplicates", "DUPLICATE", "a fact that becomes its alias", nargs="+"),
            ],
            writes=True,
        ),
        Command(
            "dispute",
            "conflicts",
            "Mark two facts as conflicting",
            [
                value("sides", "FACT", "a fact's id", nargs=2),
                value("--reason", "TEXT", "what they disagree on", default=""),
            ],
            writes=True,
        ),
        Command(
            "resolve",
            "conflicts",
            "Settle a conflict",
            [
                value("conflict", "CONFLICT", "a conflict's id"),
                Group(
                    [
                        value("--keep", "FACT", "keep this side"),
                        switch("--both", "both hold"),
                        switch("--neither", "reject both"),
                        value("--rewrite", "TEXT", "replace both with this fact"),
                        switch("--suggested", "keep the side that `conflicts` suggests"),
                    ],
                    required=True,
                ),
                Argument(
                    "--qualify",
                    nargs=2,
                    action="append",
                    default=[],
                    metavar=("FACT", "WORDS"),
                    help="with --both: where or when this side holds,"
                    ' such as "in tests"; repeatable',
                ),
            ],
            writes=True,
        ),
        Command(
            "review",
            "review",
            "List suggestions for tidying memory, or answer one",
            [
                Group(
                    [
                        value("--accept", "ID", "do what this suggestion says"),
                        value("--dismiss", "ID", "change no fact, and don't suggest it again"),
                    ]
                ),
                value("--text", "TEXT", "with --accept: your own words for the fact"),
            ],
            agents=PLAINLY,
            writes=True,
            lists=True,
        ),
        Command(
            "undo",
            "facts",
            "Reverse your last change",
            [switch("--skip", "let the last change stand")],
            writes=True,
        ),
    ],
    "Ask the repository": [
        Command(
            "analyze",
            "verify",
            "Read the stack and conventions from manifests and settings",
            [switch("--dry-run", "store nothing")],
            agents=[Form("dry_run")],
            writes=True,
        ),
        Command(
            "verify", "verify", "Check memory against the repository", agents=PLAINLY, writes=True
        ),
        Command(
            "about",
            "verify",
            "Show what is known about a file, symbol, package or script",
            [value("name", "NAME", "a path, or a name in the code")],
            agents=[Form("name")],
            lists=True,
        ),
        Command(
            "code",
            "code",
            "Map the code, and find definitions and callers",
            [
                choice(
                    "action", ["index", "find", "callers", "drop"], "or show its state", nargs="?"
                ),
                value("name", "NAME", "for find, parts of a name; for callers, a name", nargs="?"),
            ],
            agents=[Form("action=find action=callers name"), Form("action=index")],
            writes=True,
            lists=True,
        ),
    ],
    "Bring in and take out": [
        Command(
            "import",
            "imports",
            "Bring in a rules file, another tool's memory or a memtui export",
            [
                value("path", "PATH", "a file or a folder, told apart by content"),
                GLOBAL,
                switch("--mine", "it is your own export or store, not someone else's"),
                switch("--dry-run", "stop at the preview"),
            ],
            agents=[as_a_plan("path everywhere mine")],
            writes=True,
        ),
        Command(
            "export",
            "export",
            "Write memory as JSON, an Obsidian vault or a graph to look at",
            [
                choice("--format", ["json", "obsidian", "html"], "default: by PATH and the flags"),
                value("path", "PATH", "the file to write, or the vault's folder"),
                Group(
                    [
                        _vault_switch("--keep-current", "update it as memory changes"),
                        _vault_switch("--per-project", "a subfolder for each project"),
                        _vault_switch("--raw-logs", "also the raw logs, by day"),
                        switch("--take-over", "use a vault that another store wrote"),
                    ],
                    title="with --format obsidian",
                ),
            ],
            agents=[Form("path format=json format=html", _overwrites_nothing)],
            writes=True,
        ),
        Command(
            "lint",
            "lint",
            "Find broken links, orphans and stale pages in the store and the vault",
            [value("folders", "VAULT", "default: all ours", nargs="*"), FIX],
            agents=[Form("folders")],
            writes=True,
        ),
    ],
    "Keep in order": [
        Command(
            "archive",
            "maintenance",
            "Move old raw logs out of the store",
            [
                DRY_RUN,
                value("--before", "DATE", "sessions that ended before this (default: 90d)"),
                value("--session", "ID", "only this one; repeatable", action="append", default=[]),
            ],
            agents=[as_a_plan("before session")],
            writes=True,
        ),
        Command(
            "restore",
            "maintenance",
            "Bring a session's raw log back",
            [DRY_RUN, value("session", "SESSION", "or a backup's folder")],
            agents=[as_a_plan("session")],
            writes=True,
        ),
        Command(
            "forget",
            "maintenance",
            "Erase a session, a fact, a project or some text for good",
            [
                DRY_RUN,
                Group(
                    [
                        value("--session", "ID", "a session, with the facts that only it produced"),
                        value("--fact", "ID", "a fact, and its words where it was said"),
                        value("--matching", "TEXT", "this text, in any case, in every project"),
                        switch("--secrets", "secrets that an earlier version didn't redact"),
                    ]
                ),
            ],
            agents=[as_a_plan("session fact matching secrets")],
            writes=True,
        ),
        Command(
            "backup",
            "maintenance",
            "Back up the store and its archives, or restore a backup",
            [
                DRY_RUN,
                Group(
                    [
                        value("folder", "FOLDER", "where to (default: the data folder)", nargs="?"),
                        value("--restore", "FOLDER", "replace the store with this backup"),
                    ]
                ),
            ],
            agents=[Form("folder"), as_a_plan("folder restore")],
            writes=True,
        ),
        Command(
            "doctor",
            "doctor",
            "Check the store and the hooks",
            [FIX, switch("--start-afresh", "go on without a store that was lost")],
            agents=PLAINLY,
            writes=True,
        ),
        Command(
            "sweep",
            "maintenance",
            "Expire stale proposals and compact the store",
            [value("--budget", "SECONDS", "default: 10", type=seconds, default=10.0)],
            writes=True,
        ),
        Command(
            "projects",
            "projects",
            "List projects, or merge two that are really one",
            [
                DRY_RUN,
                Argument(
                    "--merge",
                    nargs=2,
                    metavar=("FROM", "INTO"),
                    help="each a name, a folder or an id",
                ),
            ],
            agents=[Form(), as_a_plan("merge")],
            writes=True,
        ),
    ],
    "Get help": [
        Command(
            "commands", "help", "Say what each command does", agents=PLAINLY, per_project=False
        ),
        Command(
            "completion",
            "help",
            "Print a completion script for your shell",
            [choice("shell", ["bash", "zsh", "fish"], "your shell")],
            agents=[Form("shell")],
            per_project=False,
        ),
    ],
}
