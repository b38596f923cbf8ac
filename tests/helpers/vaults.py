"""A vault under test."""

import re
from dataclasses import replace

import yaml

from memtui.core.config.load import VaultSettings
from memtui.core.exporters.vault.sync import write_vault
from memtui.core.maintenance.forget import plan_forget
from support import memory_on


class Vault:
    def __init__(self, store, root):
        self.store, self.root = store, root
        self.settings = VaultSettings(str(root))

    def write(self, **settings):
        self.settings = replace(self.settings, **settings)
        return write_vault(self.store, self.settings)

    def forget(self, target):
        return memory_on(self.store).maintenance.forget(plan_forget(self.store, target))

    def pages(self, pattern="**/*.md"):
        return sorted(path.relative_to(self.root).as_posix() for path in self.root.glob(pattern))

    def text(self, page):
        return (self.root / page).read_text("utf-8")

    def properties(self, page):
        return yaml.safe_load(re.match(r"---\n(.*?)\n---\n", self.text(page), re.DOTALL)[1])

    def edit(self, page, old, new):
        assert old in self.text(page)
        (self.root / page).write_text(self.text(page).replace(old, new, 1), "utf-8")

    def append(self, page, text):
        (self.root / page).write_text(self.text(page) + text, "utf-8")

    def stamps(self):
        files = (path for path in self.root.rglob("*") if path.is_file())
        return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in files}

    def holds(self, word):
        """In any name or any byte, the hidden record included."""
        return [
            path.name
            for path in self.root.rglob("*")
            if word.lower() in path.name.lower()
            or (path.is_file() and word.lower().encode() in path.read_bytes().lower())
        ]

    def broken_links(self, top=None):
        """Stricter than Obsidian, and independent of `lint`."""
        targets = (re.findall(r"\[\[([^|\]]*)", self.text(page)) for page in self.pages())
        top = top or self.root
        return [
            target
            for found in targets
            for target in found
            if not ((top / f"{target}.md").is_file() or (top / target).is_file())
        ]
