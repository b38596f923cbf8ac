"""Which files of a tree are its source code. Git is not run, and no link is followed."""

import os
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .git_files import find_repository
from .packages import MANIFESTS, TSCONFIG, Alias, Package, aliases_in, packages_in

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
EXCLUDES_FILE = re.compile(r'(?im)^[ \t]*excludesfile[ \t]*=[ \t]*"?([^"#;\n]+)')
LARGEST = 1_000_000
MOST_STARS = 6  # in an ignore pattern: with many more, matching one long name could take hours


class Rule(NamedTuple):
    """One ignore file as one expression, with a group for each of its patterns."""

    start: int  # the length of its folder's path
    patterns: re.Pattern[str]
    verdicts: list[bool]


@dataclass
class Tree:
    files: dict[str, os.stat_result] = field(default_factory=dict)
    packages: list[Package] = field(default_factory=list)
    aliases: list[Alias] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)


def language_of(path: str) -> str | None:
    return LANGUAGES.get(path[path.rfind(".") :])


def walk(root: Path, is_excluded: Callable[[str], bool] = lambda _: False) -> Tree:
    tree = Tree()
    repository = find_repository(str(root))
    files = (repository.git_folder / "info" / "exclude", _global_ignores()) if repository else ()
    rules = [rule for file in files for rule in _rules(file, "")]
    waiting = [("", rules)]
    while waiting:
        folder, rules = waiting.pop()
        if is_excluded(folder):
            continue
        try:
            with os.scandir(os.path.join(root, folder)) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError:
            tree.passed_over["unreadable"] += 1
            continue
        if folder and _is_foreign(root / folder, entries):
            continue
        if ".gitignore" in entries:
            rules = _rules(root / folder / ".gitignore", folder) + rules
        for name, entry in sorted(entries.items()):  # so that an unchanged tree reads the same
            try:
                if below := _visit(tree, entry, folder + name, rules):
                    waiting.append((below, rules))
            except (OSError, UnicodeEncodeError):
                tree.passed_over["unreadable"] += 1
    return tree


def _global_ignores() -> Path:
    """The person's own list for every repository: `core.excludesFile`, or git's default."""
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git")
    configs = (folder / "config", Path.home() / ".gitconfig")
    named = [name for file in configs for name in EXCLUDES_FILE.findall(_read(file.resolve()))]
    return Path(os.path.expanduser(named[-1].strip()) if named else folder / "ignore").resolve()


def _visit(tree: Tree, entry: os.DirEntry[str], path: str, rules: list[Rule]) -> str | None:
    """Returns the path of a folder to go into."""
    if entry.name in NEVER:
        return None
    if entry.is_dir(follow_symlinks=False):
        return None if _is_ignored(f"{path}/", rules) else f"{path}/"
    is_source = language_of(entry.name)
    is_wanted = (
        is_source or entry.name in MANIFESTS or TSCONFIG.fullmatch(entry.name) or entry.is_symlink()
    )
    if not is_wanted or _is_ignored(path, rules):
        return None
    path.encode()  # a name that is no text can't be stored
    if entry.is_symlink():
        tree.passed_over["link"] += 1
    elif not entry.is_file():
        tree.passed_over["unreadable"] += 1  # reading a pipe would never end
    elif is_source:
        tree.files[path] = entry.stat()
    elif entry.name in MANIFESTS:
        tree.packages += packages_in(path, _read(Path(entry.path)))
    else:
        tree.aliases += aliases_in(path, _read(Path(entry.path)))
    return None


def _is_foreign(folder: Path, entries: dict[str, os.DirEntry[str]]) -> bool:
    """Installed packages, build output, or a second checkout of the same code."""
    if ".git" in entries and re.search(r"[\\/]worktrees[\\/][^\\/]+$", _read(folder / ".git")):
        return True
    return not NOT_SOURCE.isdisjoint(entries) or (
        "modules.txt" in entries and folder.name == "vendor"
    )


def _read(path: Path) -> str:
    with suppress(OSError):
        if not path.is_symlink() and path.is_file():
            with path.open("rb") as file:
                return file.read(LARGEST).decode("utf-8-sig", "replace")
    return ""


def _rules(path: Path, folder: str) -> list[Rule]:
    lines = (line for line in _read(path).splitlines() if line.strip() and line[0] != "#")
    # `a/**` is what is in `a`, and not `a` itself, so `!a/b` can still keep a file.
    if not (wanted := [f"{line}/*" if line.endswith("/**") else line for line in lines]):
        return []
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern  # slow to import

    options, verdicts = [], []
    for line in reversed(wanted):  # the last that matches decides
        with suppress(ValueError, re.error):  # git passes over a bad pattern too
            regex, ignores = GitIgnoreSpecPattern.pattern_to_regex(line)
            if isinstance(regex, str) and len(re.findall(r"\*+", line)) <= MOST_STARS:
                # The walk has judged the folders above, so a pattern counts for the last part only.
                regex = re.sub(r"\(\?P<\w+>/\)", "/$", regex)
                options.append(re.compile(f"({'' if regex[0] == '^' else '.*'}{regex})").pattern)
                verdicts.append(bool(ignores))
    return [Rule(len(folder), re.compile("|".join(options)), verdicts)] if options else []


def _is_ignored(path: str, rules: list[Rule]) -> bool:
    """The nearest file that says anything about it decides."""
    for start, patterns, verdicts in rules:
        if (found := patterns.match(path[start:])) and found.lastindex:
            return verdicts[found.lastindex - 1]
    return False
