"""Changes settings in config.toml, and leaves the rest of that file as it is."""

import re
from collections.abc import Mapping
from typing import Any

import tomlkit

from .. import clock
from ..errors import ConfigError
from ..files import write_atomically
from ..paths import Home
from .keys import KEYS, parsed
from .load import VaultSettings, load_config, read_config_text
from .model import ModelSettings

LARGEST_INTEGER = 2**63 - 1
NOT_SENT = "captured, but never sent to the model"
FIRST_TABLE = re.compile(r"^(?:[ \t]*#.*\n)*[ \t]*\[", re.MULTILINE)


def change_setting(home: Home, key: str, given: str) -> None:
    """Sets a key that is in no table."""
    value = parsed(KEYS[key], given, key)
    if isinstance(value, int) and value > LARGEST_INTEGER:
        raise ConfigError(f"{key} must be small enough for TOML to hold, not {given!r}.")
    text = _sound_text(home)
    # tomlkit would put a new key between the first table and the comment above it.
    cut = found.start() if (found := FIRST_TABLE.search(text)) else len(text)
    general = tomlkit.parse(text[:cut])
    general[key] = value
    _write(home, tomlkit.dumps(general) + text[cut:])


def change_table(home: Home, name: str, values: Mapping[str, Any]) -> None:
    """Sets keys of a table. None takes a key out."""
    document = tomlkit.parse(_sound_text(home))
    table = document.setdefault(name, tomlkit.table())
    for key, value in values.items():
        if value is None:
            table.pop(key, None)
        elif isinstance(value, Mapping):
            table[key] = tomlkit.inline_table()
            table[key].update(value)
        else:
            table[key] = value
    _write(home, tomlkit.dumps(document))


def turn_model_on(home: Home, settings: ModelSettings) -> None:
    since = clock.local(settings.since).astimezone().replace(microsecond=0)
    values = {"enabled": True, "via": settings.via, "name": settings.name or None}
    values |= {"since": since if settings.since else None, "daily_calls": settings.daily_calls}
    if not load_config(home).model.exclude:
        # An `exclude` that is meant for the whole file, and added at its end, now clashes with it.
        values["exclude"] = tomlkit.array().comment(NOT_SENT)
    change_table(home, "model", {**values, "routing": settings.routing})


def turn_model_off(home: Home) -> bool:
    """Returns whether it was on. The other settings stay, for the next time."""
    if was_on := load_config(home).model.is_on:
        change_table(home, "model", {"enabled": False})
    return was_on


def keep_vault(home: Home, settings: VaultSettings) -> None:
    values: dict[str, object] = {"path": settings.path, "projects": [*settings.projects] or None}
    values |= {"per_project": settings.per_project or None, "raw_logs": settings.raw_logs or None}
    change_table(home, "vault", values)


def stop_keeping_vault(home: Home) -> None:
    change_table(home, "vault", {"path": None})


def _sound_text(home: Home) -> str:
    load_config(home)  # a file with a mistake in it is left alone
    return read_config_text(home.config_file)


def _write(home: Home, text: str) -> None:
    try:
        write_atomically(home.config_file, text.encode())
    except OSError as error:
        raise ConfigError(f"Can't write {home.config_file}: {error.strerror}.") from None
