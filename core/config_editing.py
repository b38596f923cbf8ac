"""Changes one setting or table of config.toml, and leaves the rest of that file as it is."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import tomlkit

from .config import KEYS, load_config, read_config_text
from .errors import ConfigError
from .files import write_atomically
from .paths import Home

LARGEST_INTEGER = 2**63 - 1


def parsed(parse: Callable[[object], Any], given: str, name: str) -> Any:
    """What was typed, by the rule that the file's value is held to."""
    try:
        return parse(given)
    except ValueError as wanted:
        raise ConfigError(f"{name} must be {wanted}, not {given!r}.") from None


def change_setting(home: Home, key: str, given: str) -> None:
    """One that is in no table."""
    value = parsed(KEYS[key], given, key)
    if isinstance(value, int) and value > LARGEST_INTEGER:
        raise ConfigError(f"{key} must be small enough for TOML to hold, not {given!r}.")
    with _editing(home) as document:
        document[key] = value


def change_table(home: Home, name: str, values: Mapping[str, Any]) -> None:
    """None takes a key out."""
    with _editing(home) as document:
        table = document.setdefault(name, tomlkit.table())
        for key, value in values.items():
            if value is None:
                table.pop(key, None)
            elif isinstance(value, Mapping):
                table[key] = tomlkit.inline_table()
                table[key].update(value)
            else:
                table[key] = value


@contextmanager
def _editing(home: Home) -> Iterator[tomlkit.TOMLDocument]:
    load_config(home)  # a file with a mistake in it is left alone
    document = tomlkit.parse(read_config_text(home.config_file))
    yield document
    try:
        write_atomically(home.config_file, tomlkit.dumps(document).encode())
    except OSError as error:
        raise ConfigError(f"Can't write {home.config_file}: {error.strerror}.") from None
