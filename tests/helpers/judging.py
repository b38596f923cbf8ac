"""Stand-ins for the local models, which say what a test tells them to."""

from memtui.core.judging import run
from memtui.core.resolve.compare import Relation, Verdict
from memtui.core.semantic import vectors
from memtui.core.semantic.judge import Chances
from memtui.hooks.background import local_models

CLASH, CHANGE = Verdict(Relation.CLASH), Verdict(Relation.CLASH, replaces=True)
SAME, ALIKE = Verdict(Relation.SAME), Verdict(Relation.ALIKE)


class Models:
    """To the embedder all texts are alike, but those about the weather. No process is started."""

    def __init__(self, monkeypatch):
        self.loaded, self.weighed, self.woken = [], [], []
        self.meanwhile, self.fault, self._verdicts = lambda: None, None, {}
        monkeypatch.setattr(vectors, "_loaded", {})
        monkeypatch.setattr(vectors, "Model", lambda _: self._load("embedder"))
        monkeypatch.setattr(run, "load_judge", lambda _: self._load("judge"))
        monkeypatch.setattr(run, "weigh", self._weigh)
        monkeypatch.setattr(run, "unload_model", lambda: None)
        monkeypatch.setattr(local_models, "start_alone", lambda lock, *_: self.woken.append(lock))

    def say(self, verdict, a, b):
        self._verdicts[frozenset((a, b))] = verdict

    def run_background(self, home):
        """Does the work of the process that was woken."""
        (lock,), self.woken = self.woken, []
        local_models.work(home, lock)

    def embed(self, text):
        return b"\x7f\x81" if "weather" in text else b"\x00\x7f"

    def chances(self, older, newer):
        clash = self._verdicts.get(frozenset((older, newer))) == CLASH
        return Chances(float(clash), 0, 0)

    def _load(self, name):
        self.loaded.append(name)
        if self.fault and name == "judge":
            raise self.fault
        return self

    def _weigh(self, older, newer, judge):
        self.weighed.append((older.text, newer.text))
        self.meanwhile()
        return self._verdicts.get(frozenset((older.text, newer.text)), Verdict(Relation.UNRELATED))
