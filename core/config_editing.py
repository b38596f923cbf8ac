"""Changes one table of config.toml, and leaves the rest of that file as it is."""

from collections.abc import Mapping
from typing import Any

import tomlkit

from .config import load_config, read_config_text
from .errors import ConfigError
from .files import write_atomically
from .paths import Home


def change_table(home: Home, name: str, values: Mapping[str, Any]) -> None:
    """None takes a key out."""
    load_config(home)  # a file with a mistake in it is left alone
    document = tomlkit.parse(read_config_text(home.config_file))
    table = document.setdefault(name, tomlkit.table())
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
