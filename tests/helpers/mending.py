"""A project with rules files and notes, for the tests of mending them."""

from pathlib import Path

import memtui
from memtui.core.agents import AGENTS
from memtui.core.loading.claude import usual_folder
from support import repository


class Project:
    def __init__(self, folder):
        self.folder = repository(folder).resolve()
        self.memory = memtui.open(self.folder)
        self.drift = self.memory.drift
        self.memory.facts.remember("Releases are cut on Tuesdays")  # so that it is a known project

    def file(self, content, name="AGENTS.md"):
        """Writes a file, and follows it."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.memory.files.follow()
        return path

    def note(self, content, name):
        return self.file(content, Path(usual_folder(AGENTS["claude"], str(self.folder)), name))

    def fact(self, words):
        facts = [fact for fact in self.memory.facts.list("any") if words in fact.text]
        (fact,) = [fact for fact in facts if fact.text.endswith(words)] or facts
        return fact

    def reject(self, *words):
        return self.memory.facts.reject([*map(self.fact, words)])

    def replace(self, words, text, **options):
        """Has the person's own fact win a conflict with a line."""
        old, new = self.fact(words), self.memory.facts.remember(text, **options)
        if self.memory.facts.get(old.id).status != "superseded":
            (conflict,) = self.memory.conflicts.of(new) or [self.memory.conflicts.mark(old, new)]
            self.memory.conflicts.keep(conflict, new.id)
        return self.memory.facts.get(new.id)

    def plan(self):
        return self.drift.plan(self.drift.list())

    def fix(self, **options):
        return self.drift.apply(self.plan(), **options)

    def add(self, fact, to="AGENTS.md"):
        return self.drift.apply(self.drift.plan_addition(fact.id, to))

    def brief(self, agent, **options):
        return self.memory.brief.text(agent, **options).text

    def listed(self):
        return [(Path(line.file).name, line.line, line.why) for line in self.drift.list()]
