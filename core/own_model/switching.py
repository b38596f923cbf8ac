"""Turns the model on and off in config.toml, and leaves the rest of that file as it is."""

from .. import clock
from ..config import load_config
from ..config_editing import change_table
from ..paths import Home
from .settings import ModelSettings


def turn_on(home: Home, settings: ModelSettings) -> None:
    since = clock.local(settings.since).astimezone().replace(microsecond=0)
    values = {"enabled": True, "via": settings.via, "name": settings.name or None}
    values |= {"since": since if settings.since else None, "daily_calls": settings.daily_calls}
    change_table(home, "model", {**values, "routing": settings.routing})


def turn_off(home: Home) -> bool:
    """Whether it was on. The other settings stay, for the next time."""
    if was_on := load_config(home).model.is_on:
        change_table(home, "model", {"enabled": False})
    return was_on
