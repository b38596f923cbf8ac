"""Git's ignore files, and a walk through a tree of folders that can heed them. Git is not run."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..files import write_atomically
from .git_files import find_repository, read_file

EXCLUDE = "info/exclude"
EXCLUDES_FILE = re.compile(r'(?im)^[ \t]*excludesfile[ \t]*=[ \t]*"?([^"#;\n]+)')
MOST_STARS = 6  # in an ignore pattern: with many more, matching one long name could take hours


class IgnoreFile(NamedTuple):
    """One ignore file as one expression, with a group for each of its patterns."""

    start: int  # the length of its folder's path
    patterns: re.Pattern[str]
    verdicts: list[bool]


@dataclass(frozen=True)
class ExcludeRule:
    """The line of `.git/info/exclude` that hides one file from git."""

    file: Path
    line: bytes

    def is_there(self) -> bool:
        return self.line in self._content().splitlines()

    def add(self) -> None:
        if not self.is_there():
            lines = [*self._content().splitlines(), self.line, b""]
            write_atomically(self.file, b"\n".join(lines), new_mode=0o644)

    def remove(self) -> None:
        lines = self._content().splitlines(keepends=True)
        write_atomically(self.file, b"".join(line for line in lines if line.rstrip() != self.line))

    def _content(self) -> bytes:
        return self.file.read_bytes() if self.file.is_file() else b""


def exclude_rule(checkout: Path, path: Path) -> ExcludeRule | None:
    """The rule that would hide a file of the checkout. None outside a repository."""
    if (repository := find_repository(str(checkout))) is None:
        return None
    line = f"/{path.relative_to(checkout).as_posix()}"
    return ExcludeRule(repository.git_folder / EXCLUDE, line.encode())


@dataclass
class Folder:
    path: str  # from the root, ending in a slash; empty for the root
    place: Path
    ignore_files: list[IgnoreFile]  # the nearest first
    files: dict[str, os.DirEntry[str]] = field(default_factory=dict)  # and links, by name
    folders: list[str] = field(default_factory=list)  # take a name out, and it isn't entered
    error: OSError | None = None  # why it couldn't be listed

    @property
    def names(self) -> set[str]:
        return {*self.files, *self.folders}

    def ignores(self, name: str) -> bool:
        """Whether git would ignore a file here, or a folder, whose name ends in a slash."""
        for start, patterns, verdicts in self.ignore_files:  # the nearest that speaks of it decides
            if (found := patterns.match((self.path + name)[start:])) and found.lastindex:
                return verdicts[found.lastindex - 1]
        return False


def walk(root: Path, gitignore: bool = False, follow_links: bool = False) -> Iterator[Folder]:
    """Yields each folder, the shallowest first, with its entries in order.

    Links are never followed twice to one folder, nor up to one that holds the root.
    """
    outer = _outer_ignore_files(root) if gitignore else []
    waiting, seen = deque([Folder("", root, outer)]), {root, *root.parents}
    while waiting:
        folder = waiting.popleft()
        _list(folder, follow_links)
        if gitignore and (own := folder.files.get(".gitignore")) and not own.is_symlink():
            folder.ignore_files = _read_ignore_file(Path(own), folder.path) + folder.ignore_files
        yield folder
        for name in folder.folders:
            place = folder.place / name
            if follow_links:
                if (place := Path(os.path.realpath(place))) in seen:
                    continue
                seen.add(place)
            if not folder.ignores(f"{name}/"):
                waiting.append(Folder(f"{folder.path}{name}/", place, folder.ignore_files))


def files_below(root: Path, skips: Callable[[str], bool] = lambda _: False) -> Iterator[str]:
    """Yields the path of each file from the root. `skips` is asked about each folder's name."""
    for folder in walk(root):
        folder.folders = [name for name in folder.folders if not skips(name)]
        for name, entry in folder.files.items():
            if not _links_to_a_folder(entry):
                yield folder.path + name


def _list(folder: Folder, follow_links: bool) -> None:
    try:
        with os.scandir(folder.place) as listing:
            for entry in sorted(listing, key=lambda entry: entry.name):
                is_folder = entry.is_dir(follow_symlinks=False)
                if is_folder or (follow_links and _links_to_a_folder(entry)):
                    folder.folders.append(entry.name)
                else:
                    folder.files[entry.name] = entry
    except OSError as error:
        folder.error = error


def _links_to_a_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_symlink() and os.path.isdir(entry)


def _outer_ignore_files(folder: Path) -> list[IgnoreFile]:
    """Reads those that are no part of a checkout: the repository's, then the person's."""
    if (repository := find_repository(str(folder))) is None:
        return []
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git")
    configs = (settings / "config", Path.home() / ".gitconfig")
    named = [name for config in configs for name in EXCLUDES_FILE.findall(read_file(config))]
    own = Path(os.path.expanduser(named[-1].strip())) if named else settings / "ignore"
    return _read_ignore_file(repository.git_folder / EXCLUDE) + _read_ignore_file(own)


def _read_ignore_file(file: Path, folder: str = "") -> list[IgnoreFile]:
    """Compiles a file's patterns with pathspec. `folder` is the path that they start from.

    Its own matcher also judges the folders above a path, and then differs from git after a `!`
    that keeps a folder. A walk has judged those, so here a pattern counts for the last part only.
    """
    lines = (line for line in read_file(file).splitlines() if line.strip() and line[0] != "#")
    # `a/**` is what is in `a`, and not `a` itself, so `!a/b` can still keep a file.
    if not (wanted := [f"{line}/*" if line.endswith("/**") else line for line in lines]):
        return []
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern  # slow to import

    options, verdicts = [], []
    for line in reversed(wanted):  # the last that matches decides
        with suppress(ValueError, re.error):  # git passes over a bad pattern too
            regex, ignores = GitIgnoreSpecPattern.pattern_to_regex(line)
            if isinstance(regex, str) and len(re.findall(r"\*+", line)) <= MOST_STARS:
                regex = re.sub(r"\(\?P<\w+>/\)", "/$", regex)
                options.append(re.compile(f"({'' if regex[0] == '^' else '.*'}{regex})").pattern)
                verdicts.append(bool(ignores))
    return [IgnoreFile(len(folder), re.compile("|".join(options)), verdicts)] if options else []
