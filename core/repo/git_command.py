"""Asks git about a checkout, in ways that run nothing which the repository configures.

Only plumbing that reads objects and the index is used. None of it reads a working file, so no
filter runs, and none prints a patch or checks a signature.
"""

import os
import shutil
import subprocess
from functools import cached_property
from pathlib import Path

SECONDS = 5.0
OPTIONS = ("--no-pager", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",
    # A partial clone fetches what it lacks, through whatever command its settings name.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_TERMINAL_PROMPT": "0",
}
CHANGES = ("-z", "-M", "--name-status", "--diff-filter=RD", "--no-ext-diff", "--no-textconv")
CHANGES_ONLY = (*CHANGES, "--ignore-submodules")
MOST_COMMITS = 300
MOST_BRANCHES = 5
NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)  # only Windows has it

Step = tuple[str, str | None]  # a path, and what it became; None if it was deleted


class Git:
    """Runs git in one checkout. Without git, or if it fails, every answer is empty."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.timed_out = False
        program = shutil.which("git") if os.path.exists(root / ".git") else None
        # Windows looks in the working folder first, and PATH may hold a folder of the project.
        is_trusted = program and os.path.isabs(program) and not Path(program).is_relative_to(root)
        self._program = program if is_trusted else None

    def run(self, *arguments: str, given: bytes = b"") -> bytes | None:
        if self._program is None or self.timed_out:
            return None
        variables = {name: v for name, v in os.environ.items() if not name.startswith("GIT_")}
        try:
            done = subprocess.run(
                [self._program, "-C", str(self.root), *OPTIONS, *arguments],
                input=given,
                capture_output=True,
                env=variables | VARIABLES,
                timeout=SECONDS,
                creationflags=NO_WINDOW,
            )
        except subprocess.TimeoutExpired:
            self.timed_out = True
            return None
        except OSError:
            return None
        return None if done.returncode else done.stdout

    @cached_property
    def head(self) -> str:
        return (self.run("rev-parse", "--verify", "--quiet", "HEAD") or b"").decode().strip()

    def listing(self) -> dict[str, str] | None:
        """Each path that isn't ignored, with its tag: H tracked, ? new, S left out sparsely."""
        listed = self.run("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
        return None if listed is None else {line[2:]: line[0] for line in _fields(listed)}

    def is_on_another_branch(self, commit: str) -> bool:
        """Whether a branch still holds the commit, and what is checked out doesn't."""
        if not _is_a_hash(commit) or commit == self.head:
            return False
        if self.run("merge-base", "--is-ancestor", commit, "HEAD") is not None:
            return False
        return bool(self.run("for-each-ref", "--count=1", "--contains", commit, "refs/heads"))

    def unmerged_from(self, commit: str) -> list[str]:
        """The tips of the latest branches that went on from a commit, and aren't merged here."""
        if not _is_a_hash(commit):
            return []
        latest = (f"--count={MOST_BRANCHES}", "--sort=-committerdate", "--format=%(objectname)")
        tips = self.run(
            "for-each-ref", *latest, "--contains", commit, "--no-merged=HEAD", "refs/heads"
        )
        return (tips or b"").decode().split()

    def content(self, commit: str, path: str) -> bytes | None:
        return self.run("cat-file", "blob", f"{commit}:{path}")

    def holds(self, commit: str, path: str) -> bool:
        return self.run("cat-file", "-e", f"{commit}:{path}") is not None

    def committed_since(self, commit: str) -> list[Step]:
        """The renames and deletions after a commit.

        They are found commit by commit, since a file that was then rewritten resembles nothing.
        """
        if not self.head or commit == self.head:
            return []
        span = f"{commit}..HEAD" if _is_a_hash(commit) else "HEAD"
        commits = self.run("rev-list", "--reverse", "--topo-order", f"-{MOST_COMMITS}", span, "--")
        each = ("diff-tree", "--stdin", "-r", "--no-commit-id", *CHANGES_ONLY)
        steps = _steps(self.run(*each, given=commits) if commits else None)
        if span != "HEAD":  # for what those miss: a longer history, or a rewritten one
            steps += _steps(self.run("diff-tree", "-r", *CHANGES_ONLY, commit, "HEAD", "--"))
        return steps

    def staged(self) -> list[Step]:
        return _steps(self.run("diff-index", "--cached", *CHANGES_ONLY, "HEAD", "--"))

    def indexed_contents(self, paths: list[str], largest: int) -> dict[str, bytes]:
        """The files' contents in the index, with no filter applied."""

        def ask(what: str, names: list[str]) -> bytes:
            asked = b"".join(os.fsencode(f":0:{name}\n") for name in names)
            return self.run("cat-file", what, given=asked) or b""

        paths = [path for path in paths if path.isprintable()]
        sizes = (line.split()[-1] for line in ask("--batch-check", paths).splitlines())
        small = [p for p, n in zip(paths, sizes, strict=False) if n.isdigit() and int(n) <= largest]
        answer, at, contents = ask("--batch", small), 0, {}
        for path in small if answer else ():
            start = answer.index(b"\n", at) + 1
            size = answer[at:start].split()[-1]
            at = start + int(size) + 1 if size.isdigit() else start
            contents[path] = answer[start : at - 1]
        return contents


def _is_a_hash(commit: str) -> bool:
    return len(commit) >= 40 and commit.isalnum()


def _fields(output: bytes) -> list[str]:
    return output.decode(errors="surrogateescape").split("\0")[:-1]


def _steps(output: bytes | None) -> list[Step]:
    fields = iter(_fields(output or b""))
    return [(next(fields), next(fields) if status[0] == "R" else None) for status in fields]
