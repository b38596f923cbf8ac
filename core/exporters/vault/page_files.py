"""Gives each page a file: its own from before if it can, and never one of the person's."""

import os
from dataclasses import replace
from functools import cached_property
from itertools import count
from pathlib import Path

from ...text.markdown import key_in
from .contents import grouped
from .folder import files_in, links_in, note_name, note_text, whole_vault
from .manifest import Entry, Manifest, Naming
from .names import digest, folded
from .page import Name


class PageFiles:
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
        entry = (found and self._staying(found, name, wanted)) or Entry(
            name.key, self.free_path(name, found.path if found else ""), wanted
        )
        self._given.add(folded(entry.path))
        self.entries[name.key], self.paths[name.key] = entry, entry.path
        return entry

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
