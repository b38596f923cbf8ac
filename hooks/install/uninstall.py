"""Uninstalls memtui: takes out the agents' entries and published files, and deletes the data."""

import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

from ...core.codemap.database import OWN_FILES as CODE_FILES
from ...core.config.load import Config
from ...core.errors import MemtuiError, RefusedError
from ...core.exporters.rules_file import OURS, default_path, unpublish
from ...core.locking import Lock
from ...core.maintenance.backup import back_up
from ...core.paths import Home
from ...core.repo.walk import ExcludeRule, exclude_rule
from ...core.semantic.files import OWN_FILES as SEMANTIC_FILES
from ...core.semantic.files import is_shared
from ...core.store.backups import ARCHIVES, COPIES, MADE_AT, SCRATCH, STAMP, known_backups
from ...core.store.database import as_store_errors, exclusively
from ...core.store.open import open_store
from ...core.store.published import Published, list_published
from .. import spool
from ..agents.hosts import HOSTS
from ..launcher import MODULE
from . import records
from .plan import AgentPlan, Change, LeftAlone, Plan, apply, plan_uninstall

DELETE_WORD = "delete"
WORKER_WAIT_SECONDS = 30.0

# MEMTUI_HOME may hold other things, even in a folder called `backups`, so no folder goes whole.
STORE_FILES = (
    *(f"memtui.db{ending}" for ending in ("", "-wal", "-shm", "-journal")),
    "rebuild-owed",
    "store-made",
    f"archives/{ARCHIVES}",
    f"archives/.{ARCHIVES}.*",
)
COPY_FOLDERS = (*(f"backups/{copy}" for copy in COPIES), f"{SCRATCH}*/store")
DATA_FILES = (
    *STORE_FILES,
    *CODE_FILES,
    *(f"semantic/{name}" for name in SEMANTIC_FILES),
    *(f"{copy}/{name}" for copy in COPY_FOLDERS for name in (*STORE_FILES, "config.toml", MADE_AT)),
    *("backups.json", ".backups.json.*", "swept", "capture-began", "caught-up", "last-capture"),
    "followed",
    *("places.json", ".places.json.*", "analyzed/[0-9]*", "analyzed/.[0-9]*.*"),
    *("runs/*.json", "runs/.*.json.*", "pauses/*.json", "pauses/.*.json.*"),
    *records.RECORDS,
    *records.COPIES,
    f"hook/{MODULE}.py",
    f"hook/__pycache__/{MODULE}.*",
    *(
        f"{folder}{draft}{name}"
        for folder, name in (
            ("", "last-fault.txt"),
            ("hook/", "limits.json"),
            ("spool/", f"{STAMP}*-*.*.*"),
            ("set-aside/", f"{STAMP}*.json"),
            ("told/", "*.json"),
        )
        for draft in ("", ".[0-9]*-")
    ),
)
LOCKS = ("worker.lock", "upkeep.lock", "model.lock", "store.lock", "long-write.lock")


@dataclass(frozen=True)
class UninstallPlan:
    """What an uninstall will do. Making one changes nothing."""

    agents: Plan
    published: AgentPlan  # in the shape of an agent's changes, to be shown like them
    backup_into: Path | None = None
    delete_data: bool = False

    @property
    def home(self) -> Home:
        return self.agents.home

    @property
    def parts(self) -> list[AgentPlan]:
        return [p for p in (*self.agents.agents, self.published) if p.changes or p.left_alone]


@dataclass
class UninstallResult:
    """What an uninstall did."""

    backup: Path | None = None
    deleted: int = 0  # files
    backups_elsewhere: list[Path] = field(default_factory=list)


def plan_full_uninstall(
    home: Home, hosts: Sequence[str] = (), project: Path | None = None, everywhere: bool = False
) -> UninstallPlan:
    """Plans an uninstall. Published files serve every agent, so they stay if some are named."""
    agents = plan_uninstall(home, hosts or list(HOSTS), project, everywhere)
    published = AgentPlan("", "Published files", None)
    if not hosts and home.store.exists():
        try:
            with open_store(home, Config()) as store:
                for file in list_published(store):
                    if not project or Path(file.path).resolve().is_relative_to(project.resolve()):
                        published.changes += [*_block_of(file), *_git_rule_of(file)]
        except MemtuiError as error:  # a broken store must not keep anyone from leaving
            reason = f"the list of them can't be read: {str(error).removesuffix('.')}"
            published.left_alone.append(LeftAlone(home.store, reason))
    return UninstallPlan(agents, published)


def carry_out_uninstall(plan: UninstallPlan) -> UninstallResult:
    """Carries out an uninstall. The backup comes first: if it fails, nothing has changed."""
    home, into, done = plan.home, plan.backup_into, UninstallResult()
    deleting = plan.delete_data
    if into and not home.store.exists():
        raise RefusedError(f"There is no store to back up in {home.data}.")
    if into and deleting and into.resolve().is_relative_to(home.backups.resolve()):
        raise RefusedError(f"A backup in {into} would be deleted too. Name another folder.")
    has_data = deleting and home.data.is_dir()
    busy = RefusedError("Capture is still at work. Close your agents, and try again.")
    no_worker = Lock(spool.lock_file(str(home.data)), WORKER_WAIT_SECONDS, busy)
    with as_store_errors(home.store):
        with no_worker if has_data else nullcontext():
            if into:
                with open_store(home, Config()) as store:
                    done.backup = back_up(store, into)
            with exclusively(home) if has_data else nullcontext():
                apply(plan.agents)
                _take_back(home, plan.published.changes)
                if deleting:
                    backups, files = known_backups(home), own_files(home)
                    for path in files:
                        path.unlink(missing_ok=True)
                    done.deleted = len(files)
                    done.backups_elsewhere = [
                        path for path in backups if Home.at(path).store.exists()
                    ]
        if deleting:
            _remove_empty_folders(home)
    return done


def own_files(home: Home) -> list[Path]:
    """What deleting the data removes. A link that leads out of the folder isn't followed."""
    inside = home.data.resolve()
    found = {path for pattern in DATA_FILES for path in home.data.glob(pattern)}
    ours = {path for path in found if path.parent.resolve().is_relative_to(inside)}
    return sorted(
        path for path in {*ours, home.config_file} if path.is_file() and not is_shared(home, path)
    )


def package_removal(python: str = sys.executable) -> str:
    """The command that removes the package, going by where its interpreter lives."""
    environment = Path(python).parent.parent
    if "pipx" in environment.parts or (environment / "pipx_metadata.json").exists():
        return "pipx uninstall memtui"
    if environment.parts[-3:-1] == ("uv", "tools") or (environment / "uv-receipt.toml").exists():
        return "uv tool uninstall memtui"
    return f"{shlex.quote(python) if os.name == 'posix' else python} -m pip uninstall memtui"


def _removal(path: Path, summary: str, gone: bytes) -> Change:
    lines = gone.decode(errors="replace").splitlines()
    return Change(path, summary, "\n".join(f"- {line}" for line in lines), None, None)


def _block_of(file: Published) -> Iterator[Change]:
    path = Path(file.path)
    if path.is_file() and (ours := OURS.search(whole := path.read_bytes())):
        shared = whole.replace(ours[0], b"").strip()
        yield _removal(path, "remove our block" if shared else "delete the file", ours[0])


def _git_rule_of(file: Published) -> Iterator[Change]:
    path = Path(file.path)
    checkout = path.parent.parent.parent
    rule = exclude_rule(checkout, path) if path == default_path("local", checkout) else None
    if rule and rule.is_there():
        yield _removal(rule.file, "remove our line", rule.line)


def _take_back(home: Home, changes: list[Change]) -> None:
    if not changes:
        return
    with open_store(home, Config()) as store:
        for change in changes:
            if change.path.parts[-2:] == ("info", "exclude"):
                ExcludeRule(change.path, change.diff.removeprefix("- ").encode()).remove()
            else:
                unpublish(store, change.path)


def _remove_empty_folders(home: Home) -> None:
    for name in LOCKS:  # only now: Windows can't delete a file that is open
        (home.data / name).unlink(missing_ok=True)
    patterns = {str(folder) for name in DATA_FILES for folder in Path(name).parents[:-1]}
    folders = [folder for pattern in patterns for folder in home.data.glob(pattern)]
    for folder in (*sorted(folders, reverse=True), home.data, home.settings):
        with suppress(OSError):
            folder.rmdir()
