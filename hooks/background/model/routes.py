"""Which ways to a model exist here, and the one function that asks it."""

import os
import shutil
from dataclasses import replace

from ....core.agents import agent_named
from ....core.config.keys import checked_model
from ....core.config.model import ModelSettings
from ....core.errors import ModelError, RefusedError
from ....core.paths import Home
from ...agents.hosts import HOSTS
from .agent import ask_agent, routing_variables
from .url import ask_url

ONE_SHOT = [name for name, host in HOSTS.items() if host.one_shot]


def agents_here() -> list[str]:
    """The agents on the PATH that can answer a request."""
    return [name for name in ONE_SHOT if shutil.which(name)]


def settings_via(current: ModelSettings, via: str, name: str | None = None) -> ModelSettings:
    """The settings with another way to the model, once that is known to be usable."""
    via = via.strip() if "://" in via else agent_named(via)
    if "://" not in via and via not in ONE_SHOT:
        why = f"{HOSTS[via].title}'s tools can't all be switched off. " if via in HOSTS else ""
        raise RefusedError(f"{why}Name one of {', '.join(ONE_SHOT)}, or an http(s) URL.")
    if name is None:
        name = current.name if via == current.via else ""
    settings = replace(current, enabled=True, **checked_model({"via": via, "name": name}, "model"))
    if settings.is_url and not settings.name:
        raise RefusedError("A URL also needs a model's name, such as --name qwen3:8b.")
    if not settings.is_url and not shutil.which(via):
        raise RefusedError(f"`{via}` is not on the PATH.")
    return replace(settings, routing=None if settings.is_url else routing_variables(os.environ))


def ask(home: Home, settings: ModelSettings, request: str) -> str:
    if settings.is_url:
        return ask_url(settings, request)
    if settings.via not in ONE_SHOT:
        raise ModelError(f"`via` must be one of {', '.join(ONE_SHOT)}, or a URL.")
    return ask_agent(home, HOSTS[settings.via], settings, request)
