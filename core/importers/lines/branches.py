"""Tells a line that was removed from one that is only on another branch."""

import os
import re
from functools import cache, cached_property
from pathlib import Path

from ...capture.clean import safe_text
from ...repo.git_command import Git
from ...repo.git_files import (
    HEADS,
    Repository,
    branch_at,
    checkout_of,
    find_repository,
    main_branch,
    own_git_folder,
)
from ...text.encoding import as_read, unicode_encoding

MOST_BRANCHES = 20  # the latest, among those that aren't merged
UNDER_WAY = ("rebase-merge", "rebase-apply", "BISECT_LOG")


class Checkout:
    """The git checkout that some files lie in. Git is run only for what must be asked of it."""

    def __init__(self, root: Path, repository: Repository) -> None:
        self.root, self._repository = root, repository
        self._own = own_git_folder(root, repository)
        self._words = cache(self._words_at)

    @classmethod
    def around(cls, folder: Path) -> "Checkout | None":
        repository = find_repository(str(folder))
        return cls(Path(checkout_of(str(folder))), repository) if repository else None

    @cached_property
    def git(self) -> Git:
        return Git(self.root)

    @cached_property
    def branch(self) -> str:
        """Empty for a detached head."""
        if (self._repository.git_folder / "reftable").is_dir():
            return self._ask("symbolic-ref", "--quiet", "HEAD").removeprefix(HEADS)
        return branch_at(self.root, self._repository)

    @cached_property
    def main(self) -> str:
        return main_branch(self._repository, self.branch)

    @property
    def is_on_main(self) -> bool:
        return bool(self.branch) and self.main in (self.branch, "")

    @property
    def is_busy(self) -> bool:
        """Whether a rebase or a bisection is passing through other versions of the files."""
        return any(os.path.exists(self._own / name) for name in UNDER_WAY)

    def stamp(self) -> str:
        """Changes when a branch moves, comes or goes."""
        git = self._repository.git_folder
        folders = (Path(folder) for folder, _, _ in os.walk(git / HEADS))
        places = (self._own / "HEAD", git / "packed-refs", git / "reftable", *folders)
        return str(max((place.stat().st_mtime_ns for place in places if place.exists()), default=0))

    def is_committed(self, path: str, quote: str) -> bool:
        return self._holds("HEAD", path, quote)

    def is_committed_as(self, path: str, text: str) -> bool:
        return self._words("HEAD", path) == bare_words(safe_text(text))

    def is_elsewhere(self, path: str, quote: str, seen_on: str) -> bool:
        """Whether a line that the file lacks here still stands on a branch of its own."""
        if not self.git.head:  # no commit yet, or no git to ask
            return not self.is_on_main
        if not os.path.exists(path) and self._is_left_out(path):
            return True
        if self.branch != self.main and self.main:
            tips = (f"{HEADS}{self.main}", f"refs/remotes/origin/{self.main}")
            if self._holds(next(filter(self._exists, tips), tips[0]), path, quote):
                return True
        if seen_on and seen_on == self.branch:
            return False
        may_be_behind = not self.branch or self.branch != self.main
        if seen_on and may_be_behind and self._holds(f"{HEADS}{seen_on}", path, quote):
            return True
        # Every old branch has the lines that were removed since. What counts is what it added.
        return any(
            self._holds(tip, path, quote)
            and not self._holds(self._ask("merge-base", "HEAD", tip), path, quote)
            for tip in self._unmerged
        )

    @cached_property
    def _unmerged(self) -> list[str]:
        latest = (f"--count={MOST_BRANCHES}", "--sort=-committerdate", "--format=%(objectname)")
        return self._ask("for-each-ref", *latest, "--no-merged=HEAD", HEADS).split()

    def _is_left_out(self, path: str) -> bool:
        """By a sparse checkout, or by a clone that has checked nothing out yet."""
        if not (self._own / "index").exists():
            return True
        return self._ask("ls-files", "-t", "--", f":(literal){self._relative(path)}")[:1] == "S"

    def _exists(self, tip: str) -> bool:
        return bool(self._ask("rev-parse", "--verify", "--quiet", tip))

    def _holds(self, commit: str, path: str, quote: str) -> bool:
        words = self._words(commit, path) if commit else None
        return self.git.timed_out or (words is not None and bare_words(quote) in words)

    def _words_at(self, commit: str, path: str) -> str | None:
        if (data := self.git.content(commit, self._relative(path))) is None:
            return None
        encoding = "utf-8" if data.isascii() and b"\0" not in data else unicode_encoding(data)
        return bare_words(safe_text(as_read(data.decode(encoding, "replace"))))

    def _relative(self, path: str) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()

    def _ask(self, *arguments: str) -> str:
        return (self.git.run(*arguments) or b"").decode(errors="replace").strip()


def bare_words(text: str) -> str:
    """Without the marks and numbers of Markdown, which an item's quote may lack."""
    words = re.findall(r"[^\W_]+", re.sub(r"\b\d+[.)](?=\s|$)", "", text))
    return f" {' '.join(words)} "
