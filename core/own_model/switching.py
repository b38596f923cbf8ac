"""Turns the model on and off in config.toml, and leaves the rest of that file as it is."""

from collections.abc import Mapping
from typing import Any

import tomlkit

from .. import clock
from ..config import load_config, read_config_text
from ..errors import ConfigError
from ..files import write_atomically
from ..paths import Home
from .settings import ModelSettings


def turn_on(home: Home, settings: ModelSettings) -> None:
    since = clock.local(settings.since).astimezone().replace(microsecond=0)
    values = {"enabled": True, "via": settings.via, "name": settings.name or None}
    values |= {"since": since if settings.since else None, "daily_calls": settings.daily_calls}
    _change(home, {**values, "routing": settings.routing})


def turn_off(home: Home) -> bool:
    """Whether it was on. The other settings stay, for the next time."""
    if was_on := load_config(home).model.is_on:
        _change(home, {"enabled": False})
    return was_on


def _change(home: Home, values: Mapping[str, Any]) -> None:
    load_config(home)  # a file with a mistake in it is left alone
    document = tomlkit.parse(read_config_text(home.config_file))
    table = document.setdefault("model", tomlkit.table())
    for key, value in values.items():
        if value is None:
            table.pop(key, None)
        elif isinstance(value, Mapping):
            table[key] = tomlkit.inline_table()
            table[key].update(value)
        else:
            table[key] = value
    try:
        write_atomically(home.config_file, tomlkit.dumps(document).encode())
    except OSError as error:
        raise ConfigError(f"Can't write {home.config_file}: {error.strerror}.") from None
