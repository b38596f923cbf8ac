"""Finds a tree's source files, and the names that its settings say they are imported by."""

import json
import os
import posixpath
import re
import tomllib
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..jsonc import strict
from ..text.display import printable
from .git_files import is_worktree, read_file
from .walk import Folder, walk

LANGUAGES = {
    **dict.fromkeys((".py", ".pyi"), "python"),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
    ".tsx": "tsx",
    ".go": "go",
    ".rs": "rust",
}
NEVER = {".git", ".hg", ".svn", ".jj", "node_modules", "__pycache__", "site-packages"}
NOT_SOURCE = {"pyvenv.cfg", "CACHEDIR.TAG", "conda-meta"}  # an environment's or a build's folder
MANIFESTS = {
    "package.json": "javascript",
    "go.mod": "go",
    "Cargo.toml": "rust",
    "pyproject.toml": "python",
}
TSCONFIG = re.compile(r"[jt]sconfig(?:\.[\w.-]+)?\.json")
LONGEST_TSCONFIG = 50_000  # with unclosed comments or strings, reading takes quadratic time
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Package(NamedTuple):
    family: str
    name: str
    folder: str


class Alias(NamedTuple):
    """For scripts in the folder and below it. A `*` in the name stands for that in the target."""

    name: str
    folder: str
    target: str  # from the root


@dataclass
class Sources:
    files: dict[str, os.stat_result] = field(default_factory=dict)
    packages: list[Package] = field(default_factory=list)
    aliases: list[Alias] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)


def language_of(path: str) -> str | None:
    return LANGUAGES.get(path[path.rfind(".") :])


def find_sources(root: Path, is_excluded: Callable[[str], bool] = lambda _: False) -> Sources:
    """Finds what git wouldn't ignore. `is_excluded` is asked about each folder's path."""
    sources = Sources()
    for folder in walk(root, gitignore=True):
        if is_excluded(folder.path) or (folder.path and _is_foreign(folder)):
            folder.folders = []
            continue
        if folder.error:
            sources.passed_over["unreadable"] += 1
        folder.folders = [name for name in folder.folders if name not in NEVER]
        for name, entry in folder.files.items():
            is_wanted = language_of(name) or name in MANIFESTS or TSCONFIG.fullmatch(name)
            try:
                is_reported = entry.is_symlink() and name not in NEVER
                if (is_wanted or is_reported) and not folder.ignores(name):
                    _add(sources, entry, folder.path + name)
            except (OSError, UnicodeEncodeError):
                sources.passed_over["unreadable"] += 1
    return sources


def _is_foreign(folder: Folder) -> bool:
    """Installed packages, build output, or a second checkout of the same code."""
    return (
        not NOT_SOURCE.isdisjoint(folder.names)
        or ("modules.txt" in folder.files and folder.place.name == "vendor")
        or (".git" in folder.files and is_worktree(folder.place))
    )


def _add(sources: Sources, entry: os.DirEntry[str], path: str) -> None:
    path.encode()  # a name that is no text can't be stored
    if entry.is_symlink():
        sources.passed_over["link"] += 1
    elif not entry.is_file():
        sources.passed_over["unreadable"] += 1  # reading a pipe would never end
    elif language_of(entry.name):
        sources.files[path] = entry.stat()
    elif entry.name in MANIFESTS:
        sources.packages += _packages_in(path, read_file(Path(entry)))
    else:
        sources.aliases += _aliases_in(path, read_file(Path(entry), LONGEST_TSCONFIG))


def _packages_in(path: str, text: str) -> list[Package]:
    """The package that a manifest names, if it names one."""
    folder, file = posixpath.split(path)
    name = ""
    with suppress(*MALFORMED):
        if file == "package.json":
            name = json.loads(text)["name"].strip()
        elif file == "go.mod":
            name = re.findall(r'^module\s+"?([^\s"]+)', text, re.MULTILINE)[0]
        else:
            table = "package" if file == "Cargo.toml" else "project"
            name = tomllib.loads(text)[table]["name"].replace("-", "_")
    return [Package(MANIFESTS[file], printable(name), folder)] if name else []


def _aliases_in(path: str, text: str) -> list[Alias]:
    """A tsconfig's `paths` and `baseUrl`, in the order in which TypeScript tries them."""
    folder = posixpath.dirname(path)
    with suppress(*MALFORMED):
        options = json.loads(strict(text))["compilerOptions"]
        paths = sorted(options.get("paths", {}).items(), key=lambda item: _looseness(item[0]))
        if "baseUrl" in options:
            paths.append(("*", ["*"]))
        base = posixpath.join(folder, options.get("baseUrl", ""))
        return [
            Alias(printable(name), folder, printable(posixpath.join(base, target)))
            for name, targets in paths
            for target in targets
        ]
    return []


def _looseness(name: str) -> tuple[bool, int]:
    return "*" in name, -name.find("*")
