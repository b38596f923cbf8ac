"""Looks through folders as agents do, with nothing but `os`."""

import os

MOST_ENTRIES = 1000


def small_text(path: str, most: int = 1 << 16) -> str:
    """The start of a file, or "" if it can't be read."""
    try:
        if not os.path.isfile(path):  # reading a pipe would never end
            return ""
        with open(path, "rb") as file:
            size = min(most, os.fstat(file.fileno()).st_size)
            return file.read(size).decode(errors="replace").lstrip("\ufeff")
    except (OSError, ValueError):
        return ""


def entries(folder: str) -> list[str]:
    """The paths in a folder, in order. None if it can't be listed."""
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    except (OSError, ValueError):
        return []


def upwards(folder: str, marks: tuple[str, ...] = (".git",)) -> list[str]:
    """The folders from the repository's root down to this one. Outside one, this one alone."""
    folders = ancestors(folder)
    for place in reversed(range(len(folders))):
        if any(os.path.exists(os.path.join(folders[place], mark)) for mark in marks):
            return folders[place:]
    return folders[-1:]


def ancestors(folder: str) -> list[str]:
    """Every folder from the top of the disk down to this one."""
    folders = [os.path.realpath(folder)]
    while (parent := os.path.dirname(folders[0])) != folders[0]:
        folders.insert(0, parent)
    return folders


def is_inside(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def main_checkout(folder: str) -> str:
    """The root of the repository around a folder. For a worktree, that of its first checkout."""
    root = upwards(folder)[0]
    link = small_text(os.path.join(root, ".git")).removeprefix("gitdir:").strip()
    shared = link and small_text(os.path.join(root, link, "commondir")).strip()
    if not shared:
        return root
    git = os.path.realpath(os.path.join(root, link, shared))
    return os.path.dirname(git) if os.path.basename(git) == ".git" else git


def files_in(folders: list[str], names: tuple[str, ...]) -> list[str]:
    """The files of these names in each of the folders, and those in the folders of these names."""
    found = []
    for folder in folders:
        for name in names:
            path = os.path.normpath(os.path.join(folder, name))
            if name.endswith("/"):
                ends = {".cursor/rules/": (".md", ".mdc")}.get(name, (".md",))
                found += _walk(path, (".instructions.md",) if "instructions" in name else ends)
            elif os.path.isfile(path):
                found.append(path)
    return found


def _walk(folder: str, ends: tuple[str, ...]) -> list[str]:
    """Links are followed, as people share rules by them, but never far."""
    paths = entries(folder)
    for path in paths:  # it grows with each subfolder
        if len(paths) < MOST_ENTRIES:
            paths += entries(path)
    return sorted(path for path in paths if path.endswith(ends) and os.path.isfile(path))
