"""The hooks' rows of the scale benchmark, in the project that has the most facts."""

import sys
import tempfile
from functools import partial
from random import Random

from language import Topic
from measuring import in_turns, report_growth, run

from hooking import Hooks, payload
from memtui.core.store.open import open_store
from memtui.hooks import spool
from memtui.hooks.launcher import hook_command
from support import Transcript


class Agent:
    """Each prompt is in a new session and about a stored fact, so that there is one to recall."""

    def __init__(self, size, project, folder):
        self.size, self.project, self.folder = size, project, folder
        self.hooks, self.topic = Hooks(size.memtui_home), Topic(project, Random(1))
        query = """SELECT text FROM facts f JOIN projects p ON p.id = project_id
            WHERE path = ? AND status = 'current' AND kind = 'decision' ORDER BY f.id"""
        with open_store(size.memtui_home) as store:
            self.facts = [text for (text,) in store.db.execute(query, (str(project.folder),))]

    def turn(self):
        # Long ago, or it would move the sessions that the app's rows count on.
        log = Transcript(self.folder, cwd=self.project.folder, days_ago=200)
        return log.prompt(f"Look at the {self.topic.words(6)}").reply(self.topic.report())

    def hook(self, event, name):
        prompt = f"Remind me: {self.topic.chance.choice(self.facts)}"
        data = payload(self.turn(), hook_event_name=name, prompt=prompt)
        command = hook_command(self.size.memtui_home, "claude", event)
        cost, answer = run(command, self.size.environment, data)
        assert answer or event == "stop", f"{name} told the agent nothing"
        self.hooks.wait_for_worker()
        return cost.cpu

    def worker(self):
        data = self.hooks.data
        spool.add(data, "claude", "stop", payload(self.turn()))
        command = [sys.executable, "-EPm", "memtui.hooks.worker", data, data]
        return run(command, self.size.environment)[0].cpu


def measure_hooks(small, large, project, rounds):
    with tempfile.TemporaryDirectory() as folder:
        agents = [Agent(size, project, folder) for size in (small, large)]
        for what, trial in {
            "Capture hook": lambda agent: agent.hook("stop", "Stop"),
            "Session start hook": lambda agent: agent.hook("start", "SessionStart"),
            "Prompt hook": lambda agent: agent.hook("prompt", "UserPromptSubmit"),
            "The worker, for a turn": Agent.worker,
        }.items():
            report_growth(what, *in_turns(rounds, *(partial(trial, agent) for agent in agents)))
