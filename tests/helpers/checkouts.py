"""A project on disk, with git or without, and the facts that are remembered about it."""

import support
from memtui.core.curate.remember import remember
from memtui.core.store.facts import get_fact
from memtui.core.store.links import links_of
from memtui.core.store.projects import ensure_project
from memtui.core.store.view import View
from memtui.core.verify.project import verify


def source(name, lines=8):
    return "".join(f"{name}_{number} = {number}\n" for number in range(lines))


class Checkout:
    def __init__(self, store, root, files, git=True):
        self.store, self.root = store, root
        self.write(files)
        if git:
            self.git("init", "-b", "main")
            self.commit()
        self.project = ensure_project(store, str(root))
        self.view = View(self.project.id)

    def write(self, files):
        for path, text in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(text, encoding="utf-8")

    def move(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        (self.root / old).rename(self.root / new)

    def remove(self, path):
        (self.root / path).unlink()

    def git(self, *arguments):
        support.git(self.root, *arguments)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-m", "Work")

    def learn(self, text):
        """Remembers a fact, and looks at the checkout while what it names is there."""
        return self.check(remember(self.store, text, self.project.id))

    def check(self, fact):
        verify(self.store, self.project)
        return get_fact(self.store, fact.id)

    def links(self, fact):
        return [(link.kind, link.path) for link in links_of(self.store, fact.id)]
