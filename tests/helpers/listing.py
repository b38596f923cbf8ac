"""A project whose rules files and notes are followed, so that their lines are listed."""

import os
import re
from dataclasses import replace
from pathlib import Path

from memtui import Memory
from memtui.core import clock
from memtui.core.api import EVERYTHING
from memtui.core.api.context import no_progress
from memtui.hooks.memory import local_caller
from support import repository


class Clone:
    def __init__(self, store, root):
        self.store, self.root = store, repository(root).resolve()
        self.id = self.memory().ensure_project().id

    def memory(self, actor="person"):
        """Memory as a command in the project has it."""
        caller = replace(local_caller(str(self.root), actor=actor), judging=no_progress)
        return Memory(self.store, caller)

    def write(self, name, *lines, days_ago=3):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"- {line}\n" for line in lines))
        os.utime(path, (clock.now() - days_ago * clock.DAY,) * 2)
        return path

    def says(self, name, *lines):
        """Writes a file, named from the project's root, and follows it."""
        self.write(name, *lines)
        self.memory().within(EVERYTHING).files.follow()
        self.memory().files.follow()

    @property
    def notes(self):
        """Claude Code's notes on the project."""
        name = re.sub(r"[^a-zA-Z0-9]", "-", str(self.root))
        return Path.home() / ".claude/projects" / name / "memory/MEMORY.md"

    def states(self):
        """Each fact's state by its text, without the lines that another fact stands for."""
        found = self.memory().facts.list("any")
        return {fact.text: fact.state for fact in found if not fact.merged}

    def fact(self, text):
        (fact,) = [f for f in self.memory().facts.list("any") if f.text == text and not f.merged]
        return fact

    def conflicts(self):
        return [{c.older.text, c.newer.text} for c in self.memory().conflicts.list()]

    def brief(self):
        return self.memory().brief.preview().text

    def overruled(self):
        """The words of each line whose fact was rejected or replaced."""
        found = self.memory().facts.list("any")
        return sorted(f.text for f in found if f.overruled and f.places and not f.merged)
