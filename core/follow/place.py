"""One look at one project's files, or at the person's global ones: what has changed, by `stat`."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ..agents import agent_row
from ..importers.lines.branches import Checkout
from ..importers.sources.note_files import NoteFile, note_at
from ..model import Project
from ..repo.folders import contains
from ..store import file_lines
from ..store.database import Store
from ..store.file_lines import GONE, KnownFile
from ..store.followed import NOTES
from ..store.projects import projects_below
from ..text.display import printable
from .find import Found, home_rules, is_named_as_rules, rules_at, rules_below, signature_of


@dataclass
class Place:
    store: Store
    project: Project | None = None  # None: the files for all projects
    root: Path | None = None  # None: the checkout is missing, or the files are global
    notes: list[NoteFile] = field(default_factory=list)
    is_thorough: bool = True  # else subfolders aren't searched for new files
    named: frozenset[str] | None = None  # only these paths, wherever they lie
    of_all: str = ""  # changes with the projects that are followed

    @property
    def project_id(self) -> int | None:
        return self.project.id if self.project else None

    @cached_property
    def checkout(self) -> Checkout | None:
        return Checkout.around(self.root) if self.root else None

    @cached_property
    def loaded(self) -> list[Found]:
        """The files that agents find by themselves."""
        found = [Found(note.path, note.agent, note) for note in self.notes]
        if not self.project:
            return [*found, *home_rules()]
        if self.root:
            found += rules_at(self.root)
        if self.root and self.is_thorough:
            found += rules_below(self.root, self._is_apart)
        return found

    def known(self) -> dict[str, KnownFile]:
        paths = [found.path for found in self.loaded]
        rows = file_lines.files_of(self.store, self.project_id, paths)
        return {file.path: file for file in rows}

    def found(self, known: dict[str, KnownFile]) -> dict[str, Found]:
        """Returns all that is followed, by path. Of several links to one file, the first counts."""
        found: dict[str, Found] = {}
        for one in self.loaded:
            found.setdefault(self.path_of(one), one)
        self.add_imports(found, known, [*found.values()])
        for file in known.values():
            if file.path not in found and self._is_still_followed(file):
                note = note_at(Path(file.path)) if file.agent else None
                found[file.path] = Found(Path(file.path), file.agent, note)
                self.add_imports(found, known, [found[file.path]])
        others = {file.path for file in known.values() if self._is_anothers(file)}
        return {path: one for path, one in found.items() if path not in others}

    def add_imports(
        self, found: dict[str, Found], known: dict[str, KnownFile], waiting: list[Found]
    ) -> None:
        for importer in waiting:
            for path in known[importer.path].imports if importer.path in known else ():
                one = Found(Path(path), importer.agent, importer=importer)
                if self.path_of(one) not in found and self.may_read(path):
                    found[self.path_of(one)] = one
                    waiting.append(one)

    def path_of(self, found: Found) -> str:
        """A link that isn't followed goes by its own name."""
        return printable(str(found.name)) if self.leads_out(found) else found.path

    def leads_out(self, found: Found) -> bool:
        if not self.root or found.note or not contains(str(self.root), str(found.name)):
            return False
        return not contains(str(self.root), found.path)

    def may_read(self, path: str) -> bool:
        folder = os.path.dirname(path)
        if self.root and contains(str(self.root), folder):
            return not self._excludes(os.path.relpath(folder, self.root))
        return not self.store.config.excludes(folder, folder)

    def due(self, known: dict[str, KnownFile], found: dict[str, Found]) -> list[str]:
        """Returns the paths that are new, changed or no longer followed."""
        ids = [file.id for file in known.values()]
        loose = file_lines.files_with_loose_lines(self.store, ids) if ids else set()

        def has_changed(path: str) -> bool:
            file = known.get(path)
            if not file:
                return signature_of(path) != GONE
            if file.depends_on and file.depends_on != self.depends_on(file, self.checkout):
                return True
            return file.id in loose or file.signature != self.signature(path, found)

        dropped = (path for path, file in known.items() if path not in found and self._drops(file))
        paths = filter(has_changed, (*found, *dropped))
        return [path for path in paths if self.named is None or path in self.named]

    def signature(self, path: str, found: dict[str, Found]) -> str:
        return signature_of(path) if path in found else GONE

    def depends_on(self, file: KnownFile, checkout: Checkout | None) -> str:
        """What else can change a file's lines: git's branches, or which projects are followed."""
        if file.kind == NOTES:
            return "" if self.project else self.of_all
        return checkout.stamp() if checkout else ""

    @cached_property
    def _excludes(self) -> Callable[[str], bool]:
        return self.store.config.excludes_below(self.root or Path())

    def _is_apart(self, folder: str) -> bool:
        """Whether a subfolder is excluded, or is a project of its own."""
        path = os.path.join(self.root or "", folder).rstrip("/")
        return path in self._projects or self._excludes(folder)

    @cached_property
    def _projects(self) -> set[str]:
        return projects_below(self.store, str(self.root))

    def is_inside(self, file: KnownFile) -> bool:
        return bool(self.root) and contains(str(self.root), file.path)

    def _is_anothers(self, file: KnownFile) -> bool:
        """Two projects may share a folder, and a global file may lie in a project of dotfiles."""
        if file.project_id is None:
            return bool(self.project and file.agent and file.kind != NOTES)
        return file.project_id != self.project_id and file.signature != GONE

    def _is_still_followed(self, file: KnownFile) -> bool:
        if os.path.realpath(file.path) != file.path or not os.path.exists(file.path):
            return False
        if self.named and file.path in self.named:
            return self.may_read(file.path)
        if file.kind == NOTES:  # its project may have moved
            return bool(self.project)
        is_unsearched = not self.is_thorough and is_named_as_rules(file.path)
        return (
            self.is_inside(file) and bool(file.heeded or is_unsearched) and self.may_read(file.path)
        )

    def _drops(self, file: KnownFile) -> bool:
        """Whether its absence says that its lines are gone. A missing checkout says nothing."""
        if self._is_anothers(file):
            return False
        if self.is_inside(file):
            return self.may_read(file.path)
        if file.kind == NOTES or (file.agent and not self.project):
            is_deleted = not os.path.exists(file.path) and _has_its_home(file)
            return is_deleted or (file.kind != NOTES and not file.heeded and _has_its_home(file))
        return False


def _has_its_home(file: KnownFile) -> bool:
    """Whether it lay with an agent whose folder is still there, and wasn't just a copy."""
    home = agent_row(file.agent).folder() if file.agent else ""
    if not (home and os.path.isdir(home)):
        return False
    if contains(os.path.realpath(home), file.path):
        return True
    return not file.heeded and os.path.isdir(os.path.dirname(file.path))
