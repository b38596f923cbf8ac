"""Recognises a git repository from its files alone. Nothing is run and nothing is written."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from .folders import is_foreign

ORIGIN_URL = re.compile(r'^\[remote "origin"\][^\[]*?^\s*url\s*=\s*(\S+)', re.MULTILINE)
HOST_AND_PATH = re.compile(r"(?:\w+://)?(?:[^/]*@)?([^/:@]{2,})(?::\d+/|[:/])(.+?)(?:\.git)?/*")


@dataclass(frozen=True)
class Repository:
    root: str
    git_folder: Path  # the one that its worktrees share
    remote: str | None  # the same for every clone
    births: frozenset[str]  # traces of its creation, which a move or a rename keeps
    worktrees: tuple[str, ...]  # deleted ones too, until git prunes them


def find_repository(folder: str) -> Repository | None:
    """The repository around a folder, which itself need not exist any more."""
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


def _repository_at(folder: Path) -> Repository | None:
    git = folder / ".git"
    if git.is_file():  # a worktree or a submodule
        git = (folder / _read(git).removeprefix("gitdir:").strip()).resolve()
        if shared := _read(git / "commondir").strip():
            git = (git / shared).resolve()
            folder = git.parent if git.name.startswith(".") else git
    if not git.is_dir():
        return None
    worktrees = (_read(link).strip() for link in git.glob("worktrees/*/gitdir"))
    return Repository(
        str(folder),
        git,
        _remote(_read(git / "config")),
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
    if first_move := _read(git / "logs" / "HEAD").partition("\n")[0]:
        births.add(hashlib.sha256(first_move.encode()).hexdigest()[:16])
    return frozenset(births)


def _read(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(1 << 16)
