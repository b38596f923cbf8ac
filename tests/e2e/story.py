"""What the person says in every test, and how to find it in a request."""

import re

from .agents import CLAUDE, CODEX
from .machine import Machine

DECISION = "We decided to use PostgreSQL because we need row-level locking."
SKILLS = ["memtui-analyze-project", "memtui-recall", "memtui-remember"]


def other_than(agent):
    """An agent that is quick to start."""
    return CODEX if agent is CLAUDE else CLAUDE


def with_memtui(folder, *agents, options=(), **settings):
    machine = Machine(folder, *agents)
    machine.configure(trust_scripted=True, **settings)
    machine.install(*(agent.host for agent in agents), *options)
    return machine


def injected(text):
    """Each block that memtui added. Gemini CLI escapes the angle brackets."""
    plain = text.replace("&lt;", "<").replace("&gt;", ">")
    return re.findall(r"<memtui-context>\n.*?</memtui-context>", plain, re.DOTALL)


def briefs(text):
    return [block for block in injected(text) if "earlier sessions" in block]
