"""Finds a checkout's manifests and reads them as data. Nothing in them is ever run."""

import hashlib
import json
import os
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from ..errors import UnreadableError
from ..text.encoding import read_text
from .walk import walk

DEEPEST = 4
MOST_FOLDERS = 3000
MOST_FILES = 500
MOST_TRIES = 100  # to find a name's line
LARGEST = 512 * 1024
LONGEST_YAML = 128 * 1024  # the parser is slow

# Their presence is all that they tell, so they may be of any size.
LOCKS = re.compile(
    r"package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb?"
    r"|(?:yarn|uv|poetry|pdm|Pipfile)\.lock"
)
MARKERS = re.compile(
    r"tsconfig\.json|\.gitlab-ci\.yml|Jenkinsfile|\.travis\.yml|azure-pipelines\.yml"
    r"|\.flake8|\.?pylintrc|\.?mypy\.ini|pyrightconfig\.json|pytest\.ini"
    r"|biome\.jsonc?|\.eslintrc(?:\.\w+)?|eslint\.config\.\w+|prettier\.config\.\w+"
    r"|\.prettierrc\.[cm]?[jt]s|\.golangci\.\w+|\.rubocop\.yml|\.rspec"
)
READ = re.compile(
    r"package\.json|pyproject\.toml|Pipfile|setup\.(?:cfg|py)|[\w.-]*requirements[\w.-]*\.(?:txt|in)"
    r"|go\.mod|Cargo\.toml|Gemfile|[\w.-]+\.gemspec|composer\.json|(?:GNUm|M|m)akefile"
    r"|\.?[Jj]ustfile|Taskfile\.ya?ml|(?:docker-)?compose(?:\.[\w-]+)?\.ya?ml|\.editorconfig"
    r"|\.prettierrc(?:\.json|\.ya?ml)?|\.nvmrc|\.(?:node|python|ruby)-version"
    r"|\.?ruff\.toml|\.?rustfmt\.toml|\.pre-commit-config\.yaml"
)
IN_FOLDER = {
    "requirements": re.compile(r".+\.(?:txt|in)"),
    "workflows": re.compile(r".+\.ya?ml"),
    ".circleci": re.compile(r"config\.yml"),
}
CI_FOLDERS = (".github", ".circleci")
NOT_OURS = {"node_modules", "vendor", "venv", "site-packages", "target", "dist", "build"}
NOT_OURS |= {"__pycache__", "third_party", "bower_components", "Pods"}

Excluded = Callable[[str], bool] | None  # asked about each folder, by its path from the root


@dataclass(frozen=True)
class Manifest:
    path: str  # from the root, with forward slashes
    text: str = ""
    data: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    def table(self, *keys: str) -> dict[str, Any]:
        return table(self.data, *keys)

    def line_of(self, *words: str) -> int:
        """The line of the last word, when each is looked for after the one before."""
        start = 0
        for word in words:
            at = start - 1
            for _ in range(MOST_TRIES):
                if (at := self.text.find(word, at + 1)) < 0 or self._is_a_key(at, at + len(word)):
                    start = max(start, at)
                    break
        return self.line_at(start)

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def _is_a_key(self, start: int, end: int) -> bool:
        before = self.text[max(start - 200, 0) : start].rpartition("\n")[2]
        is_whole = not re.match(r"[\w/@-]", self.text[end : end + 1])
        return is_whole and "#" not in before and bool(re.search(r"""(^\s*|["'\[.]|: )$""", before))


@dataclass
class Checkout:
    manifests: list[Manifest] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)  # why, by path
    is_whole: bool = True  # False: it is missing, or too large to look through


def table(value: object, *keys: str) -> dict[str, Any]:
    """The table under these keys, or an empty one: a manifest may have anything there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def find_manifests(root: Path, is_excluded: Excluded = None) -> tuple[list[str], bool]:
    """Returns the manifests' paths, the shallowest first, and whether those are all."""
    found: list[str] = []
    for count, folder in enumerate(walk(root, gitignore=True)):
        if count == MOST_FOLDERS or len(found) > MOST_FILES:
            return found[:MOST_FILES], False
        is_foreign = folder.path and folder.names & {".git", "pyvenv.cfg"}
        if is_foreign or (is_excluded and is_excluded(folder.path)):
            folder.folders = []
            continue
        folder.folders = [name for name in folder.folders if _is_searched(folder.path, name)]
        also = IN_FOLDER.get(folder.place.name) if folder.path else None
        patterns = [LOCKS, MARKERS, READ, *([also] if also else [])]
        names = (name for name in folder.files if any(p.fullmatch(name) for p in patterns))
        found += [folder.path + n for n in names if n.isprintable() and not folder.ignores(n)]
    return found[:MOST_FILES], len(found) <= MOST_FILES and os.path.isdir(root)


def signature(root: Path) -> str:
    """A digest that differs once a manifest has come, gone or changed."""
    marks: list[object] = [str(root)]
    for path in find_manifests(root)[0]:
        try:
            stat = (root / path).stat()
            marks.append((path, stat.st_size, stat.st_mtime_ns))
        except OSError:
            marks.append(path)
    return hashlib.sha256(repr(tuple(marks)).encode()).hexdigest()[:32]


def read_checkout(root: Path, is_excluded: Excluded = None) -> Checkout:
    paths, is_whole = find_manifests(root, is_excluded)
    checkout = Checkout(is_whole=is_whole)
    for path in paths:
        try:
            checkout.manifests.append(_read(root, path))
        except UnreadableError as error:
            checkout.unreadable[path] = str(error)
    return checkout


def _is_searched(parent: str, name: str) -> bool:
    is_hidden = name.startswith(".") and parent + name not in CI_FOLDERS
    is_near = parent.count("/") < DEEPEST
    return is_near and name.isprintable() and not is_hidden and name not in NOT_OURS


def _read(root: Path, path: str) -> Manifest:
    if not Path(os.path.realpath(root / path)).is_relative_to(os.path.realpath(root)):
        raise UnreadableError("a link out of the project")
    if not os.path.isfile(root / path):
        raise UnreadableError("not a regular file")
    name = path.rpartition("/")[2]
    if LOCKS.fullmatch(name) or MARKERS.fullmatch(name) or path.startswith(CI_FOLDERS):
        return Manifest(path)
    text = _text(root / path)
    try:
        if name.endswith(".json"):
            data = json.loads(text)
        elif name.endswith(".toml") or name == "Pipfile":
            data = tomllib.loads(text)
        elif name.endswith((".yaml", ".yml", ".prettierrc")):
            data = _yaml(text)
        else:
            data = {}
    except (ValueError, yaml.YAMLError) as error:
        mark = getattr(error, "problem_mark", None)
        said = re.findall(r"line (\d+)", str(error))
        line = mark.line + 1 if mark else said[-1] if said else None
        cause = f"a syntax error at line {line}" if line else "a syntax error"
        raise UnreadableError(cause) from None
    except RecursionError:
        raise UnreadableError("nested too deeply") from None
    if not isinstance(data, dict):
        raise UnreadableError("not a table of settings")
    return Manifest(path, text, data)


def _yaml(text: str) -> object:
    """Every value stays text, and an alias stays one shared object, so a bomb never unfolds."""
    if len(text) > LONGEST_YAML:
        raise UnreadableError(f"larger than {LONGEST_YAML // 1024} KB")
    if text.lstrip().startswith("{"):
        text = text.replace("\t", " ")  # JSON may be indented with tabs, and YAML may not
    return yaml.load(text, yaml.BaseLoader) or {}


def _text(file: Path) -> str:
    try:
        if file.stat().st_size <= LARGEST:
            return read_text(file)
    except UnreadableError:
        raise UnreadableError("not text") from None
    except (OSError, ValueError) as error:
        raise UnreadableError(str(getattr(error, "strerror", error)).lower()) from None
    raise UnreadableError(f"larger than {LARGEST // 1024} KB")
