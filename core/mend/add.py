"""Plans writing a fact into a rules file that suits it."""

import os
from pathlib import Path

from ..agents import AGENTS, agent_label
from ..errors import RefusedError
from ..importers.sources import rules
from ..importers.sources.imports import imported_files
from ..model import Fact, Scope, Status
from ..review.drift import identity
from ..store.database import Store
from ..store.followed import lines_of
from ..store.tombstones import Tombstones
from ..text.markdown import key_in
from .compare import new_rule
from .cut import as_markdown
from .draft import Draft
from .page import Splice
from .place import places
from .plan import WRITTEN, Entry, Plan, Target
from .targets import caution, file_for_fact, is_regenerated
from .wording import has_already, is_personal, is_the_teams, stated

AT_HOME = [agent.name for agent in AGENTS.values() if agent.home_rules]
HIDE_AGENTS_MD = ("CLAUDE.md", "CLAUDE.local.md")  # from Claude Code, unless they import it


def targets_for(fact: Fact, checkout: Path | None) -> list[Target]:
    """Returns the files that suit a fact, the best first. Only a global fact suits a global one."""
    found = []
    for agent in AT_HOME if fact.scope is Scope.GLOBAL else ():
        path = file_for_fact(None, agent)
        if agent == AT_HOME[0] or os.path.isdir(AGENTS[agent].folder()):
            label = f"your {path.name} for {agent_label(agent)}"
            found.append(Target(agent, str(path), path.exists(), True, label))
    for name in ("AGENTS.md", "CLAUDE.md") if checkout else ():
        path = _in_checkout(checkout or Path(), name)
        found.append(Target(name, str(path), path.exists(), False, f"the project's {name}"))
    return sorted(found, key=lambda target: (not target.is_global, not target.exists))


def path_of(to: str, checkout: Path | None, folder: str) -> Path:
    """Returns the file that a person means by an agent's name, a file's name or a path."""
    if to in AT_HOME:
        return file_for_fact(None, to)
    if checkout and to in ("AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"):
        return _in_checkout(checkout, to)
    return Path(os.path.abspath(os.path.join(folder, os.path.expanduser(to))))


def _in_checkout(checkout: Path, name: str) -> Path:
    tucked_away = checkout / ".claude" / name
    is_there = name == "CLAUDE.md" and tucked_away.exists() and not (checkout / name).exists()
    return tucked_away if is_there else checkout / name


def plan_addition(store: Store, fact: Fact, path: Path, checkout: Path | None) -> Plan:
    """Returns the edit that adds a fact to a file of `checkout`, or to a global one."""
    root = checkout if checkout and path.is_relative_to(checkout) and not is_global(path) else None
    _require_fit(fact, path, root)
    draft = Draft(path, root, Tombstones(store))
    if key_in(draft.page.text):
        raise RefusedError(f"{path} is a page of memtui's own vault.")
    imported = [*imported_files(path, root)]
    if root and draft.is_new and (hidden := _hidden_by(path)):
        name = Path(os.path.relpath(hidden, path.parent)).as_posix()
        draft.change(fact.id, [Splice(0, 0, f"@{name}\n")])
        draft.notes.append(f"It imports {name}, which Claude Code would otherwise stop reading.")
        imported.append(hidden)
    elif root and (warning := caution(path, str(root))):
        draft.notes.append(warning)
    holders = {identity(line.path) for line in lines_of(store, [fact.id])}
    if has_already(store, path, draft.page, fact):
        raise RefusedError(f"{path} already says that.")
    if holder := next((file for file in imported if identity(file) in holders), None):
        raise RefusedError(f"{holder} already says that, and {path.name} would repeat it.")
    words = stated(fact)
    if fact.rationale and fact.rationale not in words:
        words = f"{words.rstrip('.')} (why: {fact.rationale.rstrip('.')})"
    if not draft.saved.can_hold(words):
        raise RefusedError(f"The encoding of {path} can't hold these words. Save it as UTF-8.")
    for splice in places(draft.page, fact, as_markdown(words)):
        result = draft.page.spliced([splice])
        if made := new_rule(draft.page.rules, result, words):
            break
    else:
        raise RefusedError(
            f"Fact {fact.id} wouldn't be read as one rule anywhere in {path}. Shorten the fact, or"
            " close the code block or comment at the file's end."
        )
    draft.change(fact.id, [splice], result)
    draft.written[made.quote] = fact
    draft.entries.append(Entry(WRITTEN, fact, f"Into {path}:{made.line}."))
    if root and is_personal(store, fact) and is_the_teams(path):
        draft.notes.append("This fact is your own, and a commit shares the file with your team.")
    if fact.status is Status.DISPUTED:
        draft.notes.append("This fact is in an open conflict.")
    return Plan([draft.finished()])


def is_global(path: Path) -> bool:
    """Whether it lies in an agent's own folder, and so speaks of every project."""
    return any(agent.home and path.is_relative_to(agent.folder()) for agent in AGENTS.values())


def _require_fit(fact: Fact, path: Path, root: Path | None) -> None:
    if not fact.in_force:
        state = "only listed" if fact.is_listed else fact.status
        raise RefusedError(f"Fact {fact.id} is {state}. Accept it before you write it into a file.")
    if not (path.suffix.lower() in rules.SUFFIXES or rules.is_rules_file(path)):
        raise RefusedError(f"{path} is no rules file. Name a Markdown file, such as AGENTS.md.")
    if is_regenerated(path):
        raise RefusedError(f"Codex writes {path} anew, so a line there wouldn't last.")
    if root and not root.is_dir():
        raise RefusedError(f"The project's folder, {root}, doesn't exist.")
    if not root and fact.scope is Scope.PROJECT:
        raise RefusedError(
            f"Fact {fact.id} holds only in {fact.project_path}, and {path} is not a file of that"
            f" project. `memtui promote {fact.id}` makes it hold everywhere."
        )


def _hidden_by(new: Path) -> Path | None:
    """Returns the AGENTS.md that a new file must import. Codex has no imports, so it refuses."""
    folder = new.parent.parent if new.parent.name == ".claude" else new.parent
    if not (shared := folder / "AGENTS.md").is_file():
        return None
    if new.name == "AGENTS.override.md":
        raise RefusedError(f"A new {new.name} would hide {shared} from Codex.")
    others = (folder / name for name in (*HIDE_AGENTS_MD, ".claude/CLAUDE.md"))
    return shared if new.name in HIDE_AGENTS_MD and not any(map(Path.exists, others)) else None
