"""A real repository whose rules files are followed."""

from memtui.core.follow.run import follow
from memtui.core.store.facts import select_facts
from memtui.core.store.projects import ensure_project
from memtui.core.store.view import View
from other_stores import bring, write
from support import git, memory_on, repository

RULES = """# Shop

## Stack
- Background jobs use Celery
- Prices are stored in cents

## Git
- Tag each release
- Write commit subjects in the imperative
"""


def facts(store):
    """Listed ones too."""
    return select_facts(store, "1")


def fact_about(store, word):
    (fact,) = [fact for fact in facts(store) if word in fact.text]
    return fact


class Followed:
    def __init__(self, store, root):
        self.store, self.root = store, repository(root)
        git(root, "branch", "-M", "main")
        self.project = ensure_project(store, str(root))
        self.memory = memory_on(store, View(self.project.id))
        self.file = root / "AGENTS.md"

    def follow(self, **options):
        return follow(self.store, [self.project], **options)

    def save(self, text, name="AGENTS.md"):
        """Writes a file, and follows it."""
        write(self.root / name, text)
        return self.follow()

    def change(self, old, new, name="AGENTS.md"):
        text = (self.root / name).read_text("utf-8")
        assert old in text
        return self.save(text.replace(old, new), name)

    def heed(self, name="AGENTS.md"):
        return bring(self.store, self.root / name, self.root)

    def git(self, *arguments):
        return git(self.root, *arguments)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Change")

    def states(self):
        """Each live fact's state, by its text."""
        return {f.text: f.state for f in facts(self.store) if f.in_force or f.status == "proposed"}

    def told(self):
        return {fact.text for fact in facts(self.store) if fact.in_force}

    def conflicts(self):
        return [{c.older.text, c.newer.text} for c in self.memory.conflicts.list()]

    def drift(self):
        return [line.text for line in self.memory.drift.list(follow=False)]
