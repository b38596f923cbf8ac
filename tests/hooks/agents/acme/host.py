"""Acme Coder."""

from pathlib import Path

from .base import Hooks, Host, Part, Setup, agent_folder

EVENTS = {"SessionStart": "start", "UserPromptSubmit": "prompt", "Stop": "stop"}


def _parts(setup: Setup) -> list[Part]:
    settings = setup.folder(".acme") / "settings.json"
    events = {name: {"hooks": [setup.handler(event)]} for name, event in EVENTS.items()}
    return [Hooks(settings, events), setup.server(settings)]


def _history() -> list[Path]:
    return [agent_folder("acme") / "logs"]


HOST = Host("acme", _parts, history=_history)
