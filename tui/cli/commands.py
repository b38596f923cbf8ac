"""Every command, declared once. Names and flags are a promise: add, but never rename or drop."""

import os
from argparse import BooleanOptionalAction, Namespace

from ...core.files import typed_path
from ...core.model import LISTED, Kind, Scope, Status
from .declare import (
    JSON,
    PROJECT,
    Argument,
    Command,
    Group,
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
FACTS = value("facts", "FACT", "a fact's id", nargs="+")
FIX = switch("--fix", "apply the safe remedies")
GLOBAL = switch("--global", "for all your projects", dest="everywhere")
KIND = choice("--kind", [*Kind], "the kind of fact")
ONLY_DIFF = switch("--dry-run", "stop at the diff")
THROUGH_LINKS = switch("--follow-links", "also write through a link out of the repository")
ONE_SESSION = value("--session", "ID", "only this session")
SESSION = value("session", "SESSION", "its id, or the id's start")
YES = Argument("-y", "--yes", action="store_true", help="never ask")
MODEL_ACTIONS = ["read", "on", "off", "run", "next", "submit", "undo"]
HOSTS = [
    value("hosts", "HOST", "such as claude, codex, cursor or vscode", nargs="*"),
    switch("--dry-run", "show the changes, and make none"),
]
BUDGET = [
    value("--max-tokens", "N", "the budget (default 800)", type=count),
    value("--min-trust", "T", "leave out facts below this (0 to 1)", type=share),
]
QUERY = [
    value("query", "QUERY", 'words, "a phrase", -without, kind:rule', nargs="+"),
    switch("--why", "show why each fact matched"),
]


def limit(default: int | None = None) -> Argument:
    return value("--limit", "N", "at most N rows", type=count, default=default)


def _overwrites_nothing(options: Namespace) -> bool:
    return bool(options.path == "-" or not os.path.lexists(typed_path(options.path)))


def _vault_switch(name: str, help: str) -> Argument:
    return Argument(name, action=BooleanOptionalAction, help=help)


OPEN_AND_CAPTURE = [
    Command("demo", "open_app", "Open the app on made-up history, in a throwaway store")
    .without(PROJECT, JSON)
    .for_agents(),
    Command("ingest", "capture", "Read transcripts; with no path, all history and rules files")
    .takes(YES, value("paths", "PATH", "a file or a folder", nargs="*"))
    .takes(value("--source", "NAME", "for plain JSON Lines: the tool that wrote them"))
    .takes(value("--session-id", "ID", "for plain JSON Lines: the session that they are"))
    .for_agents("paths source session_id"),
    Command("pause", "capture", "Stop capturing a session, a project or everything")
    .takes(YES, ONE_SESSION)
    # For `!memtui pause`, typed into an agent before something private.
    .for_agents("session", when=lambda options: not options.all),
    Command("unpause", "capture", "Capture again").takes(YES, ONE_SESSION),
    Command("model", "model", "Have your own model read your sessions (recommended), or stop")
    .takes(YES)
    .takes(choice("action", MODEL_ACTIONS, "or show its state", nargs="?"))
    .takes(
        value(
            "via", "VIA|SESSION", "for read and on: an agent or a URL; for submit: an id", nargs="?"
        )
    )
    .takes(value("--name", "MODEL", "which model to ask for"))
    .takes(value("--daily-calls", "N", "the cap on calls a day", type=count))
    .takes(value("--since", "DATE", "read sessions from this date on"))
    .takes(switch("--dry-run", "for read and on: show what would be sent, and send nothing"))
    .takes(switch("--history", "for undo: all that the last `model read` did"))
    .takes(value("--limit", "N", "for next: at most this many requests", type=count))
    .takes(value("--max-tokens", "N", "for next: about this much, in parts if need be", type=count))
    .takes(value("--through", "N", "for submit: the request's last event", type=count))
    .for_agents("action=run")
    .dry_run_for_agents("action=read action=on via name daily_calls since")
    .for_agents("action=next max_tokens")
    .for_agents("action=submit via through"),
    Command("semantic", "semantic", "Find conflicts and search by meaning, with local models")
    .takes(YES)
    .takes(choice("action", ["on", "off", "index"], "or show its state", nargs="?"))
    .takes(value("folder", "FOLDER", "for on: copy the models from here, offline", nargs="?"))
    .for_agents("action=index"),
    Command("redistill", "capture", "Distil stored sessions again, and keep your curation")
    .takes(YES, switch("--dry-run", "only show what would change"))
    .dry_run_for_agents(),
    Command("status", "status", "Show counts and capture health").for_agents(),
]

CONNECT_AGENTS = [
    Command("install", "install", "Add memtui's hooks, MCP server and skills to your agents")
    .takes(YES, *HOSTS)
    .dry_run_for_agents("hosts"),
    Command("uninstall", "install", "Remove them again")
    .takes(YES, *HOSTS, value("--backup", "FOLDER", "also back up the data to this folder"))
    .takes(switch("--delete-data", "also delete the data, after you type a word"))
    .dry_run_for_agents("hosts backup delete_data"),
    Command("brief", "brief", "Print what an agent is told at the start of a session")
    .takes(AS_OF, *BUDGET)
    .takes(value("--agent", "A", "leave out what its own rules files say", default=""))
    .takes(switch("--why", "also what is left out"))
    .takes(value("--prompt", "TEXT", "what this prompt would recall"))
    .takes(switch("--audit", "all that the agent loads, its cost, and the lines to look at"))
    .for_agents("as_of max_tokens min_trust agent why prompt"),
    Command("publish", "brief", "Write that as a rules file")
    .takes(YES, *BUDGET)
    .takes(choice("--mode", ["shared", "local", "home"], "default: local", default="local"))
    .takes(value("--to", "FILE", "a marked block in this file, such as AGENTS.md"))
    .takes(switch("--remove", "take the published text away again")),
    Command("mcp", "agents", "Serve memory over MCP")
    .without(JSON)
    .takes(switch("--http", "streamable HTTP instead of stdio"))
    .takes(
        value(
            "--host", "HOST", "beyond loopback, MEMTUI_MCP_TOKEN must be set", default="127.0.0.1"
        )
    )
    .takes(value("--port", "PORT", "default: 8765", type=count, default=8765))
    .for_agents(),
    Command("hook", "agents", "Handle one hook payload on standard input")
    .without(PROJECT, JSON)
    .takes(value("host", "HOST", "the agent that is calling"))
    .takes(Argument("event", nargs="?", help="start, prompt, stop or compact"))
    .for_agents("host event"),
]

LOOK = [
    Command("sessions", "sessions", "List sessions").takes(limit()).for_agents(),
    Command("show", "sessions", "Print one session")
    .takes(SESSION, switch("--markdown", "print it as Markdown"))
    .for_agents("session markdown"),
    Command("resume", "sessions", "Resume a session in its own agent")
    .takes(SESSION, switch("--print", "only print the command"))
    .for_agents("session print", when=lambda options: options.print or options.json),
    Command("facts", "facts", "List facts in force, proposed and listed")
    .takes(limit(), AS_OF, choice("--status", [*Status, LISTED, "any"], "only this status, or any"))
    .takes(choice("--scope", [*Scope], "only this scope"), KIND)
    .for_agents("as_of status scope kind"),
    Command("explain", "facts", "Show a fact's receipts, history and links")
    .takes(FACT)
    .for_agents("fact"),
    Command("conflicts", "conflicts", "List open conflicts").takes(limit()).for_agents(),
    Command("ledger", "ledger", "List decisions and every change to memory")
    .takes(limit())
    .takes(value("--agent", "A", "what this agent did or was told, such as claude"))
    .takes(value("--since", "DATE", DATES))
    .takes(value("--until", "DATE", "before this date"))
    .takes(switch("--decisions", "only decisions"))
    .for_agents("agent since until decisions"),
    Command("changes", "ledger", "Show what changed in memory between two dates")
    .takes(limit())
    .takes(value("--since", "DATE", "2026-11-03, today, yesterday, 7d (the default) or 2w"))
    .takes(value("--until", "DATE", "default: now"))
    .for_agents("since until"),
    Command("reflect", "review", "Digest recent decisions and lessons, by theme")
    .takes(value("--since", "DATE", "default: 30d"))
    .for_agents("since"),
    Command("search", "search", "Search sessions and facts")
    .takes(limit(20), *QUERY, switch("--archived", "look inside archives"))
    .for_agents("query why archived"),
    Command("recall", "search", "Find the facts in force that bear on a query")
    .takes(limit(10), AS_OF, *QUERY)
    .for_agents("query why as_of"),
]

CURATE = [
    Command("remember", "facts", "Store one fact in your name")
    .takes(YES, value("text", "TEXT", "one short sentence", nargs="+"))
    .takes(GLOBAL, KIND)
    .for_agents("text everywhere kind"),
    Command("keep", "facts", "Store a sentence of a session as a fact, with its receipt")
    .takes(YES, SESSION, value("words", "WORDS", "enough of the sentence to find it", nargs="+"))
    .takes(value("--text", "TEXT", "keep it in these words"), GLOBAL, KIND)
    .takes(switch("--dry-run", "only show the draft"))
    .dry_run_for_agents("session words text everywhere kind"),
    Command("accept", "facts", "Put facts into force").takes(YES, FACTS),
    Command("reject", "facts", "Reject facts, so that they don't come back").takes(YES, FACTS),
    Command("confirm", "facts", "Renew the trust in facts").takes(YES, FACTS),
    Command("edit", "facts", "Reword a fact, or change its kind")
    .takes(YES, FACT, value("text", "TEXT", "the new words", nargs="*"))
    .takes(value("--reason", "TEXT", "why it was decided"))
    .takes(value("--outcome", "TEXT", "how it turned out"))
    .takes(KIND),
    Command("pin", "facts", "Rank facts first").takes(YES, FACTS),
    Command("unpin", "facts", "Stop ranking facts first").takes(YES, FACTS),
    Command("promote", "facts", "Make facts hold in all your projects")
    .takes(YES, FACTS)
    .for_agents("facts"),
    Command("demote", "facts", "Take global facts back into one project").takes(YES, FACTS),
    Command("merge", "facts", "Merge duplicates into one fact")
    .takes(YES, value("fact", "FACT", "the fact whose wording stays"))
    .takes(value("duplicates", "DUPLICATE", "a fact that becomes its alias", nargs="+")),
    Command("dispute", "conflicts", "Mark two facts as conflicting")
    .takes(YES, value("sides", "FACT", "a fact's id", nargs=2))
    .takes(value("--reason", "TEXT", "what they disagree on", default="")),
    Command("resolve", "conflicts", "Settle a conflict")
    .takes(YES, value("conflict", "CONFLICT", "a conflict's id"))
    .takes(
        Group(
            value("--keep", "FACT", "keep this side"),
            switch("--both", "confirm both"),
            switch("--dismiss", "not a conflict: change neither, and never raise it again"),
            switch("--neither", "reject both"),
            value("--rewrite", "TEXT", "replace both with this fact"),
            switch("--suggested", "keep the side that `conflicts` suggests"),
            required=True,
        )
    )
    .takes(
        Argument(
            "--qualify",
            nargs=2,
            action="append",
            default=[],
            metavar=("FACT", "WORDS"),
            help='with --both: where or when this side holds, such as "in tests"; repeatable',
        )
    ),
    Command("review", "review", "List suggestions for tidying memory, or answer one")
    .takes(YES, limit())
    .takes(
        Group(
            value("--accept", "ID", "do what this suggestion says"),
            value("--dismiss", "ID", "change no fact, and don't suggest it again"),
        )
    )
    .takes(value("--text", "TEXT", "with --accept: your own words for the fact"))
    .for_agents(),
    Command("drift", "drift", "List lines of agents' files that memory has overruled, or mend them")
    .takes(YES, limit(), value("facts", "FACT", "only the lines of these facts", nargs="*"))
    .takes(
        value("--file", "PATH", "only this file or folder; repeatable", action="append", default=[])
    )
    .takes(switch("--fix", "show the diff, and edit those lines"), ONLY_DIFF, THROUGH_LINKS)
    .for_agents("facts file")
    .dry_run_for_agents("facts file fix follow_links"),
    Command("write", "drift", "Add a fact to AGENTS.md, CLAUDE.md or your global rules file")
    .takes(YES, FACT)
    .takes(value("--to", "FILE", "AGENTS.md, CLAUDE.md, a path, or an agent for its global file"))
    .takes(ONLY_DIFF, THROUGH_LINKS)
    .dry_run_for_agents("fact to follow_links"),
    Command("undo", "facts", "Reverse your last change")
    .takes(YES)
    .takes(switch("--skip", "let the last change stand"))
    .takes(switch("--clean-up", "reverse the last automatic clean-up instead")),
]

ASK_THE_REPOSITORY = [
    Command("analyze", "repository", "Read the stack and conventions from manifests and settings")
    .takes(YES, switch("--dry-run", "store nothing"))
    .for_agents("dry_run"),
    Command("verify", "repository", "Check memory against the repository").takes(YES).for_agents(),
    Command("about", "repository", "Show what is known about a file, symbol, package or script")
    .takes(limit(), value("name", "NAME", "a path, or a name in the code"))
    .for_agents("name"),
    Command("code", "repository", "Map the code, and find definitions and callers")
    .takes(YES, limit())
    .takes(choice("action", ["index", "find", "callers", "drop"], "or show its state", nargs="?"))
    .takes(value("name", "NAME", "for find, parts of a name; for callers, a name", nargs="?"))
    .for_agents("action=find action=callers name")
    .for_agents("action=index"),
]

BRING_IN_AND_TAKE_OUT = [
    Command("import", "transfer", "Bring in a rules file, another tool's memory or a memtui export")
    .takes(YES, value("path", "PATH", "a file or a folder, told apart by content"))
    .takes(GLOBAL)
    .takes(switch("--mine", "it is your own export or store, not someone else's"))
    .takes(switch("--dry-run", "stop at the preview"))
    .dry_run_for_agents("path everywhere mine"),
    Command("export", "transfer", "Write memory as JSON, an Obsidian vault or a graph to look at")
    .takes(YES)
    .takes(choice("--format", ["json", "obsidian", "html"], "default: by PATH and the flags"))
    .takes(value("path", "PATH", "the file to write, or the vault's folder"))
    .takes(
        Group(
            _vault_switch("--keep-current", "update it as memory changes"),
            _vault_switch("--per-project", "a subfolder for each project"),
            _vault_switch("--raw-logs", "also the raw logs, by day"),
            switch("--take-over", "use a vault that another store wrote"),
            title="with --format obsidian",
        )
    )
    .for_agents("path format=json format=html", when=_overwrites_nothing),
    Command(
        "lint", "transfer", "Find broken links, orphans and stale pages in the store and the vault"
    )
    .takes(YES, value("folders", "VAULT", "default: all ours", nargs="*"))
    .takes(FIX)
    .for_agents("folders"),
]

KEEP_IN_ORDER = [
    Command("archive", "maintenance", "Move old raw logs out of the store")
    .takes(YES, DRY_RUN)
    .takes(value("--before", "DATE", "sessions that ended before this (default: 90d)"))
    .takes(value("--session", "ID", "only this one; repeatable", action="append", default=[]))
    .dry_run_for_agents("before session"),
    Command("restore", "maintenance", "Bring a session's raw log back")
    .takes(YES, DRY_RUN, value("session", "SESSION", "or a backup's folder"))
    .dry_run_for_agents("session"),
    Command("forget", "maintenance", "Erase a session, a fact, a project or some text for good")
    .takes(YES, DRY_RUN)
    .takes(
        Group(
            value("--session", "ID", "a session, with the facts that only it produced"),
            value("--fact", "ID", "a fact, and its words where it was said"),
            value("--matching", "TEXT", "this text, in any case, in every project"),
            switch("--secrets", "secrets that an earlier version didn't redact"),
        )
    )
    .dry_run_for_agents("session fact matching secrets"),
    Command("backup", "maintenance", "Back up the store and its archives, or restore a backup")
    .takes(YES, DRY_RUN)
    .takes(
        Group(
            value("folder", "FOLDER", "where to (default: the data folder)", nargs="?"),
            value("--restore", "FOLDER", "replace the store with this backup"),
        )
    )
    .for_agents("folder")
    .dry_run_for_agents("folder restore"),
    Command("doctor", "doctor", "Check the store and the hooks")
    .takes(YES, FIX, switch("--start-afresh", "go on without a store that was lost"))
    .for_agents(),
    Command("sweep", "maintenance", "Expire stale proposals and compact the store")
    .takes(YES)
    .takes(value("--budget", "SECONDS", "default: 10", type=seconds, default=10.0)),
    Command("projects", "projects", "List projects, or merge two that are really one")
    .takes(YES, DRY_RUN)
    .takes(
        Argument(
            "--merge", nargs=2, metavar=("FROM", "INTO"), help="each a name, a folder or an id"
        )
    )
    .for_agents()
    .dry_run_for_agents("merge"),
]

GET_HELP = [
    Command("commands", "parser", "Say what each command does").without(PROJECT, JSON).for_agents(),
    Command("completion", "parser", "Print a completion script for your shell")
    .without(PROJECT, JSON)
    .takes(choice("shell", ["bash", "zsh", "fish"], "your shell"))
    .for_agents("shell"),
]

COMMANDS = {
    "Open and capture": OPEN_AND_CAPTURE,
    "Connect agents": CONNECT_AGENTS,
    "Look": LOOK,
    "Curate": CURATE,
    "Ask the repository": ASK_THE_REPOSITORY,
    "Bring in and take out": BRING_IN_AND_TAKE_OUT,
    "Keep in order": KEEP_IN_ORDER,
    "Get help": GET_HELP,
}
