"""Whether a checkout shows the project's main line, read from git's files."""

import os
from pathlib import Path

from .git_files import find_repository

USUAL = ("main", "master", "trunk", "develop")
HEADS = "refs/heads/"


def is_on_main_line(root: str | Path) -> bool:
    """A folder without git has only one line. A detached head is on none."""
    if (repository := find_repository(str(root))) is None:
        return True
    git = own = repository.git_folder
    if link := _read(Path(root) / ".git"):  # a worktree has a HEAD of its own
        own = Path(root) / link.removeprefix("gitdir:").strip()
    head = _read(own / "HEAD")
    if not head.startswith(f"ref: {HEADS}") or head.endswith("/.invalid"):
        return False
    branch = head.removeprefix(f"ref: {HEADS}")
    if default := _read(git / "refs/remotes/origin/HEAD"):
        return branch == default.removeprefix("ref: refs/remotes/origin/")
    packed = [line.partition(f" {HEADS}")[2] for line in _read(git / "packed-refs").splitlines()]
    loose = [
        (Path(folder) / name).relative_to(git / HEADS).as_posix()
        for folder, _, names in os.walk(git / HEADS)
        for name in names
    ]
    branches = {branch, *filter(None, packed), *loose}
    return branch == next((name for name in USUAL if name in branches), None) or len(branches) == 1


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8", "replace").strip() if path.is_file() else ""
    except OSError:
        return ""
