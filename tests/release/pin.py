"""Pins a release: makes a small home folder with it, and records what it prints.

Run it once, with the Python in which that release is installed, and commit the new folder:

    PYTHONPATH=tests:tests/helpers python -m release.pin

First add the release's new commands to TOUR, and its new settings to CONFIG.
"""

import asyncio
import json
import os
import tempfile
import zipfile
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path

import memtui
from hooking import Hooks
from memtui.core.paths import Home
from memtui.hooks.spool import take_lock
from memtui.tui.cli.commands import COMMANDS
from own_model import Server, finding
from support import Transcript, git, repository

from .pinned import REMOTE, STAND_INS, Release, files_in, real_paths, relocate
from .surface import answer, contents, digest_of, mcp_schemas, printed, shape_of, take

AGENTS = ("claude", "codex", "gemini", "copilot", "opencode", "cursor")
# The half-life is long, so that the pinned facts never grow old.
CONFIG = """\
sync = true
mode = "lite"
minimize = false
trust_scripted = false
exclude = ["~/private"]
max_tokens = 900
min_trust = 0.01
half_life_days = 36500

[projects."~/shop"]
sync = true
mode = "full"
minimize = true
trust_scripted = true

[model]
enabled = false
via = "claude"
name = "haiku"
since = 2026-01-01
daily_calls = 5
batch_tokens = 2000
timeout_seconds = 60
exclude = ["~/blog"]
routing = { ANTHROPIC_BASE_URL = "https://gateway.example.com" }

[vault]
path = "~/vault"
projects = ["~/shop"]
per_project = true
raw_logs = true
subfolders = { "~/shop" = "Work/Shop" }

[app]
theme = "light"

[keys]
"facts.edit" = "E"
"list.down" = ["j", "down", "ctrl+n"]
"""
LESSON = "The total was wrong because prices were rounded too early."
SHOP_FILES = {
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["fastapi"]\n',
    "src/cart.py": "def total(items):\n    return sum(items)\n\n\ndef pay():\n    total([])\n",
}
# Each line starts from a fresh copy of the pinned home, in the shop. `{word}` is the id of the
# fact that holds the word, and `{url}` a mock model's.
TOUR = (
    "status; sessions --all; show first; resume first --print; facts --all --status any",
    "facts --as-of today; explain {PostgreSQL}; explain {pnpm}; conflicts; ledger --all",
    "changes --since 2020-01-01; reflect --since 2020-01-01; review; projects",
    "search PostgreSQL --why; search flaky --archived; recall PostgreSQL --why",
    "brief; brief --why; brief --prompt 'which PostgreSQL version?'",
    "remember 'Invoices are kept for ten years'; undo; undo --skip",
    "accept {staging}; reject {staging}; confirm {pnpm} {PostgreSQL}; pin {pnpm}; unpin {pnpm}",
    "edit {pnpm} 'We use pnpm 9' --reason 'It is fast'; promote {pnpm}; demote {pnpm}",
    "merge {pnpm} {cart}; dispute {PostgreSQL} {pnpm}; resolve 1 --keep {tabs}",
    "review --accept {suggestion}; undo; review --dismiss {suggestion}",
    "pause; unpause; ingest ~/later.jsonl; redistill --dry-run; redistill --yes",
    "model; model undo; model on {url} --name mock --since 2020-01-01; model run; model off",
    "semantic; semantic off --yes",
    "analyze; verify; code index; code; code find total; code callers total",
    "verify; code index; about src/cart.py; code drop",
    "publish; publish --to AGENTS.md --mode shared; publish --remove",
    "import ~/rules.md --dry-run; import ~/rules.md; import ~/export.json",
    "lint; export ~/out.json; export ~/out.html; export --format obsidian ~/notes",
    "archive --session first; restore first; backup ~/safe; backup --restore ~/safe --yes",
    "forget --fact {pnpm} --dry-run; forget --matching PostgreSQL --yes; sweep",
    "projects --merge blog shop --yes",
    "doctor; uninstall codex; install codex; uninstall --backup ~/safe --delete-data --yes",
)


def write_inputs(home):
    shop = repository(home / "shop", REMOTE)
    for name, text in SHOP_FILES.items():
        (shop / name).parent.mkdir(exist_ok=True)
        (shop / name).write_text(text)
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Add the cart")
    for name in ("blog", "diary", "memtui", ".claude/projects/shop"):
        (home / name).mkdir(parents=True)
    (home / "blog" / "index.md").write_text("# Blog\n")
    (home / "diary" / "index.md").write_text("# Diary\n")
    (home / "rules.md").write_text("- Always sign release tags\n")
    (home / ".claude" / "settings.json").write_text('{\n  "model": "opus"\n}\n')


def session(home, name, folder, days_ago):
    return Transcript(home / ".claude/projects/shop", home / folder, days_ago, name)


def make_memory(home):
    """Returns the facts' ids, by a word of each."""
    old = session(home, "archived", "shop", 120).prompt("Why is the checkout test flaky?")
    old.run("pytest -q", "1 failed", failed=True).reply("It depends on the clock.")
    first = session(home, "first", "shop", 9).prompt("We use PostgreSQL").reply("Noted.")
    first.prompt("We use yarn").call("Edit", file_path="src/cart.py").result("ok").reply(LESSON)
    second = session(home, "second", "shop", 5).prompt("We switched from yarn to pnpm").reply("OK.")
    second.prompt("We decided to use Stripe instead of PayPal because the fees are lower")
    session(home, "blog", "blog", 3).prompt("We use Hugo").reply("Très bien, 好的.")
    printed("ingest")
    with Server() as model:
        model.says(finding(LESSON, kind="lesson"))
        printed("model", "on", model.url, "--name", "mock", "--since", "2020-01-01")
        printed("model", "run")
    Home.default().config_file.write_text(CONFIG)
    printed("remember", "Indent with tabs")
    printed("remember", "Indent with spaces")
    printed("remember", "Totals are computed in src/cart.py")
    printed("remember", "Never force-push", "--global")
    printed("remember", "Prices are stored as floats")
    printed("remember", "Orders are numbered from 1000")
    printed("remember", "The first order has the number 1000")
    os.environ["CLAUDECODE"] = "1"
    printed("remember", "Always deploy to staging first")
    del os.environ["CLAUDECODE"]
    facts = answer("facts", "--all", "--status", "any")
    words = "PostgreSQL pnpm tabs cart floats staging numbered first force"
    ids = {word: min(f["id"] for f in facts if word in f["text"]) for word in words.split()}
    printed("merge", ids["numbered"], ids.pop("first"))
    printed("archive", "--session", "archived")
    printed("pause", "--project", home / "diary")
    printed("publish")
    printed("pin", ids["cart"])
    printed("undo")
    printed("reject", ids["floats"])
    printed("pin", ids["force"])
    printed("edit", ids["PostgreSQL"], "We use PostgreSQL 16")
    statuses = {fact["status"] for fact in answer("facts", "--all", "--status", "any")}
    assert statuses == {"current", "disputed", "proposed", "rejected", "superseded"}, statuses
    return ids


def leave_waiting_work(home):
    """Hooks that no worker has taken. They are kept beside the data folder, with their log."""
    hooks, lock = Hooks(Home.default()), take_lock(str(Home.default().data))
    log = Transcript(home, home / "shop", 1, "later").prompt("We use Redis").reply("Noted.")
    hooks.fire("start", log, source="startup")
    hooks.fire("prompt", log, prompt="We use Redis")
    hooks.fire("stop", log)
    (home / "memtui" / "spool").rename(home / "spool")
    os.close(lock)


def enter(home):
    home.mkdir()
    os.environ.update(HOME=str(home), MEMTUI_HOME=str(home / "memtui"))


def make_home(home, release):
    write_inputs(home)
    with chdir(home / "shop"):
        printed("install", *AGENTS)
        ids = make_memory(home)
        printed("export", "--all", home / "export.json")
        printed("backup")
        leave_waiting_work(home)
        ids["suggestion"] = next(s["id"] for s in answer("review") if s["type"] == "proposal")
    (home / "vault" / "Topics" / "Other.md").unlink()  # for `lint` to find
    relocate(home, real_paths(home), STAND_INS)
    with zipfile.ZipFile(release.folder / "home.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        for path in files_in(home):
            assert not any(real.encode() in path.read_bytes() for real in real_paths(home)), path
            packed.write(path, path.relative_to(home))
    return ids


def record_tour(scratch, release, ids):
    tour = []
    for number, line in enumerate(TOUR):
        enter(home := scratch / f"tour-{number}")
        release.unpack(home)
        with chdir(home / "shop"), Server() as model:
            steps = [step.format(**ids, url="{url}") for step in line.split("; ")]
            tour.append(
                [[step, " ".join(sorted(shape_of(take(step, model.url))))] for step in steps]
            )
    return tour


def main():
    release = Release(Path(__file__).parent / version("memtui"))
    release.folder.mkdir()
    path = os.environ["PATH"]
    os.environ.clear()
    os.environ.update(PATH=path, LANG="C.UTF-8", COLUMNS="100")
    names = [one.name for group in COMMANDS.values() for one in group]
    schema = sorted(Path(memtui.__file__).parent.glob("core/store/*.sql"))
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        enter(scratch / "made")
        ids = make_home(scratch / "made", release)
        enter(scratch / "read")
        release.unpack(scratch / "read")
        records = {
            "help": {name: printed(*name.split(), "--help").split("\n") for name in ("", *names)},
            "contents": contents(),
            "mcp": asyncio.run(mcp_schemas()),
            "migrations": {file.name: digest_of(file) for file in schema},
            "tour": record_tour(scratch, release, ids),
        }
    for name, record in records.items():
        (release.folder / f"{name}.json").write_text(json.dumps(record, indent=1) + "\n")


if __name__ == "__main__":
    main()
