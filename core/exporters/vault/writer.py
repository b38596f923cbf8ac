"""Brings a vault's files in line with memory, touching only those that differ."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from ...config.load import VaultSettings
from ...store.database import Store
from ...text.markdown import key_in
from .contents import Contents, grouped, with_moved_projects
from .fact_pages import fact_drafts
from .folder import Saved, files_in, link_prefix, links_in, note_name, note_text, read, whole_vault
from .manifest import Entry, Manifest, Naming
from .merge import Outline, hides_something, merge, outline, seal
from .names import digest, folded, page_key
from .overview_pages import INDEX, overview_drafts
from .page import Links, Name, Page
from .session_pages import Day, Logs, session_drafts

KEPT_NOTES = "Kept notes"
NO_OUTLINE = Outline({}, [])


class PageFiles:
    """Finds the file of each page, and gives one to each page that needs it."""

    def __init__(self, root: Path, manifest: Manifest, forgetting: bool) -> None:
        self._root, self._manifest, self._forgetting = root, manifest, forgetting
        self._files = {folded(path): path for path in files_in(root)}
        self._recorded = {folded(entry.path): key for key, entry in manifest.entries.items()}
        self._given: set[str] = set()
        self.entries: dict[str, Entry] = {}
        self.paths: dict[str, str] = {}

    def find(self, key: str) -> Entry | None:
        """Where a page of ours is now. The person may have moved it, or deleted it."""
        entry = self._manifest.entries.get(key)
        if entry and (folded(entry.path) in self._files or (self._root / entry.path).is_file()):
            return entry
        if path := self._strays.get(key):
            return replace(entry or Entry(key, path, ""), path=path, naming=Naming.THEIRS)
        return None

    def place(self, name: Name) -> Entry:
        if name.key in self.entries:
            return self.entries[name.key]
        found, wanted = self.find(name.key), digest(name.path())
        if found and found.naming is Naming.THEIRS and found.path in map(name.path, range(2)):
            found = replace(found, naming=Naming.OURS, wanted=wanted)  # only its record was lost
        entry = found and self._staying(found, name, wanted)
        if entry is None:
            entry = Entry(name.key, self.free_path(name, found.path if found else ""), wanted)
        self._given.add(folded(entry.path))
        self.entries[name.key], self.paths[name.key] = entry, entry.path
        return entry

    def is_in_place(self, key: str) -> bool:
        """Whether a page's file is where it was last written, and is to stay there."""
        found, last = self.find(key), self._manifest.entries.get(key)
        return bool(found and last and found.path == last.path == self.paths[key])

    def give_up(self, key: str) -> None:
        del self.entries[key], self.paths[key]

    def _staying(self, found: Entry, name: Name, wanted: str) -> Entry | None:
        if found.naming is Naming.THEIRS:
            return found
        if found.wanted == wanted:
            # An earlier name may hold the words that are being forgotten.
            return None if self._forgetting and found.naming is Naming.LINKED else found
        if not self._forgetting and self._would_break_a_link(found.path, name.path()):
            return replace(found, wanted=wanted, naming=Naming.LINKED)
        return None

    def _would_break_a_link(self, old: str, new: str) -> bool:
        ending = folded(old).removesuffix(".md")
        return any(
            f"/{target}".endswith(f"/{ending}") or note_name(old) != note_name(new)
            for target in self._their_links.get(note_name(old), ())
        )

    def free_path(self, name: Name, own: str = "") -> str:
        def is_free(path: str) -> bool:
            same = folded(path)
            if same in self._given or self._recorded.get(same, name.key) != name.key:
                return False
            if same == folded(own):
                return True
            return same not in self._files and not os.path.lexists(self._root / path)

        return next(filter(is_free, map(name.path, count())))

    @cached_property
    def _strays(self) -> dict[str, str]:
        """Files with the key of a page, which aren't where the record has them."""
        paths = [path for same, path in self._files.items() if same not in self._recorded]
        # Of a page and its copy, the copy has the longer name.
        in_order = sorted(paths, key=len, reverse=True)
        return {key_in(note_text(self._root / path)): path for path in in_order}

    @cached_property
    def _their_links(self) -> dict[str, list[str]]:
        """Those of the person's own notes, by the name that they end in."""
        top = whole_vault(self._root)
        ours = {self._root / entry.path for entry in self._manifest.entries.values()}
        notes = (top / path for path in files_in(top) if top / path not in ours)
        targets = (target for note in notes for target in links_in(note_text(note)))
        return grouped((note_name(t), folded(t).removesuffix(".md")) for t in targets)


@dataclass
class Report:
    """What writing a vault did, by paths within it."""

    index: str = ""
    pages: int = 0
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)  # the person's version hides some of ours
    kept_notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class WriteMode:
    """How a vault is written."""

    thorough: bool = False  # reads every page and log, and not only those that memory changed
    dry: bool = False
    forgetting: bool = False  # adds no fact or session, since an export isn't to grow unasked


class Writer:
    def __init__(self, root: Path, manifest: Manifest, mode: WriteMode) -> None:
        self._root, self._manifest, self._mode = root, manifest, mode
        self._files = PageFiles(root, manifest, mode.forgetting)
        self._links = Links(self._files.paths, link_prefix(root))
        self._report = Report()

    def run(self, store: Store, settings: VaultSettings) -> Report:
        only = {*self._manifest.entries} if self._mode.forgetting else None
        known = self._manifest.note("logs") or {}
        settings = with_moved_projects(store, settings)
        with store.reading():  # a page must not link to what came meanwhile
            contents = Contents(store, settings, only)
            logs = Logs(store, contents, known) if settings.raw_logs else None
            drafts = [
                *fact_drafts(contents),
                *session_drafts(contents, logs.by_session if logs else {}),
                *overview_drafts(contents),
            ]
            days = logs.days if logs else []
            for name in (*(name for name, _ in drafts), *(log.name() for log in days)):
                self._files.place(name)
            if logs:
                for log in days:
                    logs.learned[log.name().key] = self._put_log(logs, log, known)
                self._report.problems += logs.unreadable.values()
        for name, compose in drafts:
            self._put(name, compose(self._links))
        for entry in [*self._manifest.entries.values()]:
            if entry.key not in self._files.entries and entry.naming is not Naming.NOTES:
                self._take_away(entry)
        if not self._mode.dry:
            self._manifest.set_note("logs", logs.learned if logs else {})
        return replace(self._report, index=self._files.paths[INDEX], pages=len(self._files.paths))

    def _put_log(self, logs: Logs, log: Day, known: Mapping[str, Any]) -> tuple[str, int]:
        """Returns what the day's pages were made from, and how many they are."""
        signature, faults = logs.signature(log, self._links), len(self._report.problems)
        seen, parts = known.get(log.name().key, ("", 0))
        names = [log.name(part) for part in range(1, parts + 1)]
        for name in names[1:]:
            self._files.place(name)
        is_there = bool(names) and all(self._files.is_in_place(name.key) for name in names)
        if is_there and seen == signature and not self._mode.thorough:
            return seen, parts
        pages = logs.pages(log, self._links, self._files.place)
        is_whole = not any(session.id in logs.unreadable for session in log.sessions)
        if is_there and not (is_whole or self._mode.forgetting):
            return "", parts  # these may be the last copy of what the archive held
        for name, page in pages:
            self._put(name, page)
        for name in names[len(pages) :]:
            self._files.give_up(name.key)
        return signature if is_whole and faults == len(self._report.problems) else "", len(pages)

    def _put(self, name: Name, page: Page) -> None:
        entry = replace(self._files.entries[name.key], digest=page.digest)
        found = self._files.find(name.key)
        is_current = found == entry == self._manifest.entries.get(name.key)
        if is_current and not self._mode.thorough:
            return
        with self._guarded(entry.path):
            ours = page.text(name.key)
            saved = read(self._root / found.path) if found else Saved("")
            text = self._updated(name, saved.text, ours) if saved.text.strip() else ours
            if text != ours and name.ending == ".md" and hides_something(text, ours):
                self._report.edited.append(entry.path)
            if not found or text != saved.text or found.path != entry.path:
                (self._report.updated if found else self._report.added).append(entry.path)
            if self._mode.dry or (is_current and text == saved.text):
                return
            if found and found.path != entry.path:
                self._move(found.path, entry.path)
                self._manifest.move(replace(entry, digest=found.digest))
            with self._manifest.writing(entry, outline(ours), text):
                if text != saved.text:
                    saved.write(self._root / entry.path, text)

    def _updated(self, name: Name, theirs: str, ours: str) -> str:
        base = self._manifest.outline(name.key)
        if base is None:  # with no record, every difference may be the person's
            is_unedited = f"{key_in(theirs)}-{seal(theirs)}" in theirs
            return ours if is_unedited else theirs
        if outline(theirs) == base != outline(ours):
            return ours
        # Obsidian rewrites a view whenever a column is dragged, and lines of YAML don't merge.
        return merge(base, theirs, ours) if name.ending == ".md" else theirs

    def _take_away(self, entry: Entry) -> None:
        """What the person wrote on the page stays, under a name that tells nothing of it."""
        found = self._files.find(entry.key)
        if found:
            self._report.removed.append(found.path)
        if self._mode.dry:
            return
        with self._guarded(entry.path):
            if found:
                self._keep_notes(found)
            self._manifest.drop(entry.key)

    def _keep_notes(self, found: Entry) -> None:
        saved = read(self._root / found.path)
        base = self._manifest.outline(found.key) or NO_OUTLINE
        path = None
        if (notes := merge(base, saved.text, "").lstrip("\n")).strip():
            fact = re.search(r"^id: (m\d+)$", saved.text, re.MULTILINE)
            title = f"Notes on {fact[1] if fact else 'a ' + found.key.partition('-')[0]}"
            name = Name(page_key("notes", found.key, notes), KEPT_NOTES, title, "more")
            path = found.path if found.naming is Naming.THEIRS else self._files.free_path(name)
            with self._manifest.writing(Entry(name.key, path, "", Naming.NOTES), NO_OUTLINE, notes):
                saved.write(self._root / path, notes)
            self._report.kept_notes.append(path)
        if path != found.path:
            (self._root / found.path).unlink()
            self._remove_empty_folders(found.path)

    def _move(self, old: str, new: str) -> None:
        (self._root / new).parent.mkdir(parents=True, exist_ok=True)
        (self._root / old).rename(self._root / new)
        self._remove_empty_folders(old)

    def _remove_empty_folders(self, path: str) -> None:
        with suppress(OSError):
            for folder in Path(path).parents[:-1]:
                (self._root / folder).rmdir()

    @contextmanager
    def _guarded(self, path: str) -> Iterator[None]:
        """One file that can't be written doesn't hold up the others."""
        try:
            yield
        except OSError as error:
            self._report.problems.append(f"Can't write {self._root / path}: {error.strerror}.")
