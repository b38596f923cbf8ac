"""Reads what git keeps in `.git` and in its settings, without running it."""

import hashlib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from .folders import is_foreign

ORIGIN_URL = re.compile(r'^\[remote "origin"\][^\[]*?^\s*url\s*=\s*(\S+)', re.MULTILINE)
HOST_AND_PATH = re.compile(r"(?:\w+://)?(?:[^/]*@)?([^/:@]{2,})(?::\d+/|[:/])(.+?)(?:\.git)?/*")
MAIN_BRANCHES = ("main", "master", "trunk", "develop")
HEADS = "refs/heads/"


@dataclass(frozen=True)
class Repository:
    root: str
    git_folder: Path  # the one that its worktrees share
    remote: str | None  # the same for every clone
    births: frozenset[str]  # traces of its creation, which a move or a rename keeps
    worktrees: tuple[str, ...]  # deleted ones too, until git prunes them


def find_repository(folder: str) -> Repository | None:
    """Finds the repository around a folder, which itself need not exist any more."""
    start, home = Path(folder), Path.home().resolve()
    for candidate in (start, *start.parents):
        if candidate == home != start:
            return None  # a repository of dotfiles doesn't own every folder below it
        try:
            if repository := _repository_at(candidate):
                return repository
        except (OSError, ValueError):
            continue
    return None


def checkout_of(folder: str) -> str:
    """The top of the working tree around a folder: in a worktree, not the repository's root."""
    places = () if is_foreign(folder) else (Path(folder), *Path(folder).parents)
    return next((str(place) for place in places if os.path.exists(place / ".git")), folder)


def is_worktree(folder: Path) -> bool:
    """Whether the folder is the top of a second checkout of some repository."""
    return bool(re.search(r"[\\/]worktrees[\\/][^\\/]+$", read_file(folder / ".git")))


def is_on_main_line(root: str | Path) -> bool:
    """Whether the main branch is checked out. A folder without git counts, a detached head not."""
    if (repository := find_repository(str(root))) is None:
        return True
    branch = branch_at(Path(root), repository)
    return bool(branch) and branch == main_branch(repository, branch)


def own_git_folder(root: Path, repository: Repository) -> Path:
    """Where git keeps what is one checkout's alone, such as its HEAD."""
    return _linked_git_folder(root) or repository.git_folder


def branch_at(root: Path, repository: Repository) -> str:
    """The branch that is checked out. Empty for a detached head, or if only git can tell."""
    head = read_file(own_git_folder(root, repository) / "HEAD").strip()
    is_named = head.startswith(f"ref: {HEADS}") and not head.endswith("/.invalid")
    return head.removeprefix(f"ref: {HEADS}") if is_named else ""


def main_branch(repository: Repository, current: str) -> str:
    """The remote's default branch, or the only one, or one with a usual name. Else empty."""
    git = repository.git_folder
    if default := read_file(git / "refs/remotes/origin/HEAD").strip():
        return default.removeprefix("ref: refs/remotes/origin/")
    packed = re.findall(rf" {HEADS}(\S+)", read_file(git / "packed-refs"))
    loose = (ref.relative_to(git / HEADS) for ref in (git / HEADS).rglob("*") if ref.is_file())
    branches = {current, *packed, *map(Path.as_posix, loose)} - {""}
    if len(branches) == 1:
        return branches.pop()
    return next((name for name in MAIN_BRANCHES if name in branches), "")


def read_file(path: Path, limit: int = 1 << 20) -> str:
    """Reads the start of a file in any of Unicode's encodings. Empty if it is no readable file."""
    try:
        if not path.is_file():  # reading a pipe would never end
            return ""
        with path.open("rb") as file:
            data = file.read(limit)
    except OSError:
        return ""
    return data.decode(json.detect_encoding(data), "replace")


def _linked_git_folder(folder: Path) -> Path | None:
    """Where the `.git` file of a worktree or a submodule leads."""
    link = read_file(folder / ".git").removeprefix("gitdir:").strip()
    return (folder / link).resolve() if link else None


def _repository_at(folder: Path) -> Repository | None:
    git = folder / ".git"
    if linked := _linked_git_folder(folder):
        git = linked
        if shared := read_file(git / "commondir").strip():
            git = (git / shared).resolve()
            folder = git.parent if git.name.startswith(".") else git
    if not git.is_dir():
        return None
    worktrees = (read_file(link).strip() for link in git.glob("worktrees/*/gitdir"))
    return Repository(
        str(folder),
        git,
        _remote(read_file(git / "config")),
        _births(git),
        tuple(str(Path(path).parent) for path in worktrees if Path(path).is_absolute()),
    )


def _remote(config: str) -> str | None:
    """`host/owner/name`, without the scheme and credentials. A local folder is no identity."""
    url = ORIGIN_URL.search(config)
    found = url and not url[1].startswith((".", "file:")) and HOST_AND_PATH.fullmatch(url[1])
    return f"{found[1]}/{found[2].lstrip('/')}".lower() if found else None


def _births(git: Path) -> frozenset[str]:
    births = set()
    if (description := git / "description").is_file():  # written once, by init or clone
        births.add(str(description.stat().st_mtime_ns))
    if first_move := read_file(git / "logs" / "HEAD", 1 << 16).partition("\n")[0]:
        births.add(hashlib.sha256(first_move.encode()).hexdigest()[:16])
    return frozenset(births)
