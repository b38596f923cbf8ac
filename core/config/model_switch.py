"""Turns the model on and off in config.toml, and leaves the rest of that file as it is."""

import tomlkit

from .. import clock
from ..paths import Home
from .edit import change_table
from .load import load_config
from .model import ModelSettings

NOTE = "captured, but never sent to the model"


def turn_on(home: Home, settings: ModelSettings) -> None:
    since = clock.local(settings.since).astimezone().replace(microsecond=0)
    values = {"enabled": True, "via": settings.via, "name": settings.name or None}
    values |= {"since": since if settings.since else None, "daily_calls": settings.daily_calls}
    if not load_config(home).model.exclude:
        # An `exclude` that is meant for the whole file, and added at its end, now clashes with it.
        values["exclude"] = tomlkit.array().comment(NOTE)
    change_table(home, "model", {**values, "routing": settings.routing})


def turn_off(home: Home) -> bool:
    """Whether it was on. The other settings stay, for the next time."""
    if was_on := load_config(home).model.is_on:
        change_table(home, "model", {"enabled": False})
    return was_on
