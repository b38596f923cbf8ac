"""Works out the edit of one file in memory: its diff, and what undo will need."""

import difflib
import os
from collections.abc import Iterable
from pathlib import Path

from ..capture.clean import safe_text
from ..errors import RefusedError, UnreadableError
from ..files import require_writable
from ..model import Fact
from ..redaction.redact import REDACTED, redact
from ..store.file_edits import digest
from ..store.tombstones import Tombstones
from ..text.display import printable
from ..text.saved import Saved, as_saved
from .page import Page, Splice, last_first
from .plan import Edit, Entry, NewLine, Step, Work

LARGEST_FILE = 2 << 20
LINES_AROUND = 2
NO_UNDO = (
    "What goes holds a secret or forgotten text. memtui keeps no copy, so undo can't restore it."
)


class Draft:
    """One file, changed in memory only. `root` is the repository that it belongs to, if any."""

    def __init__(
        self, path: Path, root: Path | None, tombstones: Tombstones, page: type[Page] = Page
    ) -> None:
        self.path, self.root, self._tombstones = path, root, tombstones
        self.target = Path(os.path.realpath(path))
        data = _read(path)
        self._before, self.is_new = digest(data), data is None
        self.saved = as_saved(path, data) if data else Saved("")
        self.page = self._first_page = page(self.saved.text)
        self._has_secrets = redact(self.saved.text) != self.saved.text
        self._steps: list[Step] = []
        self.entries: list[Entry] = []
        self.written: dict[str, Fact] = {}  # by the quote of each rule that is new
        self.notes: list[str] = []
        self.corrects = self.needs = ""

    def change(self, fact_id: int, cut: Iterable[Splice], result: Page | None = None) -> None:
        """Makes a cut. The `result`, if it is at hand, spares reading the page again."""
        cut, text = last_first(cut), self.page.text
        public = redact(text) if self._has_secrets else text
        for splice in cut:
            removed = text[splice.start : splice.end]
            kept = removed if removed in public and self._may_be_stored(removed) else None
            self._steps.append(Step(fact_id, splice.start, len(splice.text), kept))
        self.page = result or self.page.spliced(cut)

    def _may_be_stored(self, text: str) -> bool:
        is_secret = safe_text(text).count(REDACTED) > text.count(REDACTED)
        return not is_secret and self._tombstones.blanked(text, 0) == text

    @property
    def is_changed(self) -> bool:
        return bool(self._steps)

    def finished(self) -> Edit:
        notes, outside, link = [*dict.fromkeys(self.notes)], "", self._link()
        if link and self.root and not _is_inside(self.target, self.root):
            outside = link
            notes.insert(0, f"{self.path} is a link out of the repository, to {link}.")
        elif link:
            notes.insert(0, f"{self.path} is a link to {link}.")
        can_be_undone = all(step.removed is not None for step in self._steps)
        notes += [] if can_be_undone else [NO_UNDO]
        work = Work(
            target=self.target,
            before=self._before,
            saved=Saved(self.page.text, self.saved.encoding),
            steps=self._steps,
            entries=self.entries,
            written=self._new_lines(),
            corrects=self.corrects,
            needs=self.needs,
            root=self.root,
        )
        note = printable(" ".join(notes))
        diff = self._diff(link or str(self.path))
        return Edit(str(self.path), diff, self.is_new, outside, note, can_be_undone, work)

    def _new_lines(self) -> list[NewLine]:
        rules = {rule.quote: rule for rule in self.page.rules} if self.written else {}
        new = ((fact, rules[quote]) for quote, fact in self.written.items() if quote in rules)
        return [NewLine(fact, safe_text(r.quote), r.line, r.last_line) for fact, r in new]

    def _link(self) -> str:
        """Where the path leads, if elsewhere. A link above the repository or the home is none."""
        bases = (base for base in (self.root, Path.home()) if base)
        base = next((base for base in bases if self.path.is_relative_to(base)), self.path.parent)
        is_direct = self.target == Path(os.path.realpath(base), self.path.relative_to(base))
        return "" if is_direct else str(self.target)

    def _diff(self, target: str) -> str:
        old, new = ([line.text for line in page.lines] for page in (self._first_page, self.page))
        source = "/dev/null" if self.is_new else str(self.path)
        lines = [*difflib.unified_diff(old, new, source, target, n=LINES_AROUND, lineterm="")]
        shown = [*lines[:2], *(line[0] + safe_text(line[1:]) for line in lines[2:])]
        return "".join(f"{printable(line)}\n" for line in shown)


def _read(path: Path) -> bytes | None:
    try:
        if not os.path.exists(path):
            if os.path.islink(path) and os.path.islink(os.path.realpath(path)):
                raise RefusedError(f"{path} is a link that leads back to itself.")
            return None
        if not path.is_file():
            raise RefusedError(f"{path} is not a plain file.")
        if path.stat().st_size > LARGEST_FILE:
            raise RefusedError(f"{path} is larger than 2 MB, so it was left alone.")
        require_writable(path)
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"Can't read {path}: {error.strerror}.") from error


def _is_inside(target: Path, root: Path) -> bool:
    root = Path(os.path.realpath(root))
    return target.is_relative_to(root) and ".git" not in target.relative_to(root).parts
