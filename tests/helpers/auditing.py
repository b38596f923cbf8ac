"""A project with rules files and notes, in which two agents have worked."""

from pathlib import Path

from checkouts import Checkout

from memtui.core.agents import AGENTS
from memtui.core.capture.ingest import ingest
from memtui.core.loading.claude import usual_folder
from memtui.core.store.facts import select_facts
from support import Transcript, memory_on


class Workplace(Checkout):
    def __init__(self, store, home, logs, files, notes=None, agents=("codex", "claude")):
        super().__init__(store, home / "shop", {"README.txt": "A shop.\n", **files})
        for days_ago, agent in enumerate(reversed(agents), 1):
            session = Transcript(logs, self.root, days_ago).prompt("hello").reply("Hello.")
            ingest(store, [session.path])
            with store.writing():
                store.execute(
                    "UPDATE sessions SET host = ? WHERE native_id = ?", (agent, session.id)
                )
        self.notes = Path(usual_folder(AGENTS["claude"], str(self.root)), "MEMORY.md")
        if notes:
            self.notes.parent.mkdir(parents=True)
            self.notes.write_text(notes, encoding="utf-8")
        self.memory = memory_on(store, self.view)
        self.memory.files.follow()

    def fact(self, words):
        (fact,) = select_facts(self.store, "instr(text, ?)", (words,))
        return fact

    def read(self, name):
        return (self.root / name).read_bytes().decode()
