"""Plans the mending of overruled lines. It writes nothing."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from .. import clock
from ..capture.clean import safe_text
from ..errors import MemtuiError, RefusedError
from ..follow.find import home_rules, rules_at, rules_below
from ..importers.sources.markdown import Rule
from ..loading.files import INDEX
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
from . import agent_notes
from .agent_notes import NotePage
from .cut import removal, replacement
from .draft import Draft
from .page import Page, Splice
from .plan import MENDED, WRITTEN, Entry, Plan
from .targets import codex_correction, is_regenerated
from .wording import FIRST_PERSON, is_personal, is_the_teams, says, stated

NEEDED = "can't go without changing what other lines say. Edit it by hand."
REGENERATED = "Codex writes {} anew, so that stays as it is. It reads this note when it next does."


def plan_fix(store: Store, lines: Iterable[Drift]) -> Plan:
    """Returns an edit for each file, and a problem for each line or file that can't be mended."""
    planner, by_file = _Planner(store), dict[str, list[Drift]]()
    for line in dict.fromkeys(lines):
        by_file.setdefault(line.file, []).append(line)
    # An index goes first, while its lines still have their numbers.
    for file in sorted(by_file, key=lambda file: Path(file).name != INDEX):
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
        self.files = {file.path: file for file in followed_files(store)}
        self.drafts: dict[object, Draft] = {}
        self.problems: list[str] = []

    def mend(self, path: Path, lines: list[Drift]) -> None:
        if is_regenerated(path):
            for line in lines:
                self._leave_note(path, line)
            return
        if str(path) not in self.files:
            raise RefusedError(f"{path} is not there now.")
        draft, index_path = self._draft(path), path.with_name(INDEX)
        is_a_note = isinstance(draft.page, NotePage) and path != index_path
        index = self._draft(index_path) if is_a_note and index_path.exists() else None
        if index and index.saved.encoding == "cp1252" != draft.saved.encoding:
            raise RefusedError(f"{index_path} may not hold the note's words. Save it as UTF-8.")
        own_words, mended = {rule.text for rule in draft.page.rules}, []
        for rule, line in self._last_first(draft.page, lines):
            if self._mend_line(draft, rule, line):
                mended.append((line.fact, rule.text))
            else:
                self.problems.append(f"{path}:{line.line} {NEEDED}")
        if is_a_note and mended:
            left = agent_notes.statements_in(draft.page)
            echo = agent_notes.Echo([text for _, text in mended], left, own_words)
            draft.change(mended[0][0], agent_notes.in_front_matter(draft.page, echo))
            if index:
                index.change(mended[0][0], agent_notes.in_index(index.page, path, echo))
                draft.needs = str(index.path)

    def _draft(self, path: Path) -> Draft:
        if (key := identity(path)) is None:
            raise RefusedError(f"{path} is not there now.")
        if key not in self.drafts:
            file = self.files.get(str(path))
            if file is None or file.kind == NOTES:
                self.drafts[key] = Draft(path, None, self.tombstones, NotePage)
            else:
                self.drafts[key] = Draft(*self._as_found(path, file.project_id), self.tombstones)
        return self.drafts[key]

    def _as_found(self, path: Path, project_id: int | None) -> tuple[Path, Path | None]:
        """Returns the name by which agents find a file, perhaps a link, and its repository."""
        root = Path(get_project(self.store, project_id).path) if project_id else None
        if root and path.is_relative_to(root):
            return path, root
        names = chain(rules_at(root), rules_below(root, lambda _: False)) if root else home_rules()
        link = next((found.name for found in names if found.path == str(path)), None)
        return (link, root) if link else (path, None)

    def _mend_line(self, draft: Draft, rule: Rule, line: Drift) -> bool:
        page, fact, place = draft.page, get_fact(self.store, line.fact), f"{line.file}:{line.line}"
        is_a_note = isinstance(page, NotePage)
        reasons = agent_notes.without_reasons(page, rule) if is_a_note else []
        bare = page.spliced(reasons) if reasons else page
        successor = self._fitting_successor(draft, line, fact)
        words = stated(successor, fact) if successor else ""
        if is_a_note and agent_notes.is_only_about(draft.path, page, rule, words):
            successor = None
        source = page if line.why == REWORDED else bare  # the reasons hold for new words too
        if successor and (replaced := replacement(source, rule, words)):
            cut, result, made = replaced
            draft.change(fact.id, reasons if source is bare else [], source)
            draft.change(fact.id, cut, result)
            draft.written[made.quote] = successor
            draft.entries.append(Entry(MENDED, fact, f"Reworded in {place}."))
            if successor.id != fact.id:
                draft.entries.append(Entry(WRITTEN, successor, f"Into {place}."))
        elif removed := removal(bare, rule):
            draft.change(fact.id, reasons, bare)
            draft.change(fact.id, *removed)
            draft.entries.append(Entry(MENDED, fact, f"Taken out of {place}."))
        else:
            return False
        return True

    def _last_first(self, page: Page, lines: list[Drift]) -> list[tuple[Rule, Drift]]:
        """Finds each line's rule, and orders them so that no cut moves a rule that is yet to go."""
        found: dict[int, Drift] = {}
        for line in lines:
            nearest = sorted(enumerate(page.rules), key=lambda one: abs(one[1].line - line.line))
            same = (at for at, rule in nearest if at not in found and self._quotes(line, rule))
            if (at := next(same, None)) is None:
                said = one_line(line.text, 60)
                self.problems.append(f"{line.file}:{line.line} no longer says “{said}”.")
            else:
                found[at] = line
        return [(page.rules[at], found[at]) for at in sorted(found, reverse=True)]

    def _quotes(self, line: Drift, rule: Rule) -> bool:
        return line.text in (rule.quote, self.tombstones.blanked(safe_text(rule.quote), 0))

    def _fitting_successor(self, draft: Draft, line: Drift, fact: Fact) -> Fact | None:
        """Returns the fact whose words may take the line's place, if that is plainly right."""
        if not line.instead_id or not (new := get_fact(self.store, line.instead_id)).in_force:
            return None
        home = _home(fact) if line.kind == NOTES else self.files[line.file].project_id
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
        personal = FIRST_PERSON.search(new.text) or (
            not is_reworded and is_personal(self.store, new)
        )
        is_a_projects = home is not None and line.kind != NOTES
        return None if personal and is_a_projects and is_the_teams(draft.path) else new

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
        draft.entries.append(Entry(MENDED, fact, f"Left Codex a note on {path}:{line.line}."))
        self.drafts[key] = draft


def _home(fact: Fact) -> int | None:
    return fact.project_id if fact.scope is Scope.PROJECT else None
