"""Plans the mending of overruled lines. It writes nothing."""

from collections.abc import Iterable
from pathlib import Path

from .. import clock
from ..capture.clean import safe_text
from ..errors import MemtuiError, RefusedError
from ..importers.sources.markdown import Rule
from ..importers.sources.rules import NAMES
from ..model import Fact, Scope
from ..recall.overruled import REWORDED
from ..redaction.redact import REDACTED
from ..review.drift import Drift, identity
from ..store.database import Store
from ..store.facts import get_fact
from ..store.followed import NOTES, followed_files, lines_of
from ..store.projects import get_project
from ..store.tombstones import BLANK, Tombstones
from ..text.display import one_line, printable
from . import claude_notes
from .cut import removal, replacement
from .draft import Draft
from .page import Page, Splice
from .plan import Entry, Plan
from .targets import codex_correction, is_regenerated
from .wording import FIRST_PERSON, is_personal, is_the_teams, says, stated

REGENERATED = "Codex writes {} anew, so that stays as it is. It reads this note when it next does."


def plan_fix(store: Store, lines: Iterable[Drift]) -> Plan:
    """Returns an edit for each file, and a problem for each line or file that can't be mended."""
    planner, by_file = _Planner(store), dict[str, list[Drift]]()
    for line in dict.fromkeys(lines):
        by_file.setdefault(line.file, []).append(line)
    # An index goes first, while its lines still have their numbers.
    for file in sorted(by_file, key=lambda file: Path(file).name != claude_notes.INDEX):
        try:
            planner.mend(Path(file), by_file[file])
        except MemtuiError as error:
            planner.problems.append(str(error))
    drafts = sorted(planner.drafts.values(), key=lambda draft: bool(draft.needs))
    edits = [draft.finished() for draft in drafts if draft.is_changed]
    return Plan(edits, [*map(printable, dict.fromkeys(planner.problems))])


class _Planner:
    def __init__(self, store: Store) -> None:
        self.store, self.tombstones = store, Tombstones(store)
        self.projects = {file.path: file.project_id for file in followed_files(store)}
        self.drafts: dict[object, Draft] = {}
        self.problems: list[str] = []

    def mend(self, path: Path, lines: list[Drift]) -> None:
        if is_regenerated(path):
            for line in lines:
                self._leave_note(path, line)
            return
        draft = self._draft(path, lines[0].kind)
        is_a_note = (
            lines[0].kind == NOTES
            and path.name != claude_notes.INDEX
            and path.name.lower() not in NAMES
        )
        index_path = path.with_name(claude_notes.INDEX)
        index = self._draft(index_path, NOTES) if is_a_note and index_path.exists() else None
        own_words, mended = {rule.text for rule in draft.page.rules}, []
        # The last goes first, so that the others keep their numbers.
        for line in sorted(lines, key=lambda line: -line.line):
            try:
                mended.append((line.fact, self._mend_line(draft, line, is_a_note)))
            except RefusedError as error:
                self.problems.append(f"{path}:{line.line} {error}")
        if is_a_note and mended:
            echo = claude_notes.Echo([text for _, text in mended], draft.page.rules, own_words)
            draft.change(mended[0][0], claude_notes.in_front_matter(draft.page, echo))
            if index:
                index.change(mended[0][0], claude_notes.in_index(index.page, path, echo))
                draft.needs = str(index.path)

    def _draft(self, path: Path, kind: str) -> Draft:
        if (file := identity(path)) is None:
            raise RefusedError(f"{path} is not there now.")
        if file not in self.drafts:
            project_id = None if kind == NOTES else self.projects.get(str(path))
            root = Path(get_project(self.store, project_id).path) if project_id else None
            root = root if root and path.is_relative_to(root) else None
            self.drafts[file] = Draft(path, root, self.tombstones)
        return self.drafts[file]

    def _mend_line(self, draft: Draft, line: Drift, is_a_note: bool) -> str:
        """Returns what the line said."""
        rule, fact = self._rule_at(draft.page, line), get_fact(self.store, line.fact)
        said, place = rule.text, f"{line.file}:{line.line}"
        reasons = claude_notes.explanations(draft.page, rule) if is_a_note else []
        if reasons and line.why != REWORDED:  # they explain what no longer holds
            draft.change(
                fact.id, [draft.page.without_lines(reasons[0].line - 1, reasons[-1].last_line - 1)]
            )
            rule, reasons = self._rule_at(draft.page, line), []
        successor = self._fitting_successor(draft, line, fact)
        words = stated(successor, fact.paths) if successor else ""
        if (
            is_a_note
            and claude_notes.is_named_after(draft.path, said, words)
            and len(draft.page.rules) == 1 + len(reasons)
        ):
            successor = None
        if successor and (replaced := replacement(draft.page, rule, words)):
            cut, result, made = replaced
            draft.change(fact.id, cut, result)
            draft.written[safe_text(made.quote)] = successor
            draft.entries.append(Entry("mended", fact, f"Reworded in {place}."))
            return said
        if reasons:
            draft.change(
                fact.id, [draft.page.without_lines(reasons[0].line - 1, reasons[-1].last_line - 1)]
            )
            rule = self._rule_at(draft.page, line)
        if (removed := removal(draft.page, rule)) is None:
            raise RefusedError("can't go without changing what other lines say. Edit it by hand.")
        draft.change(fact.id, *removed)
        draft.entries.append(Entry("mended", fact, f"Taken out of {place}."))
        return said

    def _rule_at(self, page: Page, line: Drift) -> Rule:
        """Finds a line's rule: where it was, or else the nearest in the same words."""
        nearest = sorted(page.rules, key=lambda rule: abs(rule.line - line.line))
        for rule in nearest:
            if line.text in (rule.quote, self.tombstones.blanked(safe_text(rule.quote), 0)):
                return rule
        raise RefusedError(f"no longer says “{one_line(line.text, 60)}”.")

    def _fitting_successor(self, draft: Draft, line: Drift, fact: Fact) -> Fact | None:
        """Returns the fact whose words may take the line's place, if that is plainly right."""
        if not line.instead_id or not (new := get_fact(self.store, line.instead_id)).in_force:
            return None
        home = _home(fact) if line.kind == NOTES else self.projects.get(line.file)
        is_whole = REDACTED not in new.text and BLANK not in new.text
        if _home(new) != home or not (is_whole and draft.saved.can_hold(stated(new))):
            return None
        is_reworded = line.why == REWORDED
        files = () if is_reworded else (held.path for held in lines_of(self.store, [new.id]))
        if line.file in files or new in draft.written.values():
            return None
        if not is_reworded and says(draft.page, new):
            return None
        # A line that was the team's stays so in new words, unless they speak of the person.
        personal = FIRST_PERSON.search(new.text) if is_reworded else is_personal(self.store, new)
        return None if personal and draft.root and is_the_teams(draft.path) else new

    def _leave_note(self, path: Path, line: Drift) -> None:
        fact = get_fact(self.store, line.fact)
        project = fact.project_path or "" if fact.scope is Scope.PROJECT else ""
        if (key := (path.parent, fact.id)) in self.drafts:  # its summary repeats the line
            return
        now = clock.now() + len(self.drafts)  # or two that start alike would get one name
        note, text = codex_correction(line.text, line.instead, project, now, path)
        draft = Draft(note, None, self.tombstones)
        draft.change(fact.id, [Splice(0, 0, text)])
        draft.corrects = str(path.parent)
        draft.notes.append(REGENERATED.format(path.name))
        draft.entries.append(Entry("mended", fact, f"Left Codex a note on {path}:{line.line}."))
        self.drafts[key] = draft


def _home(fact: Fact) -> int | None:
    return fact.project_id if fact.scope is Scope.PROJECT else None
