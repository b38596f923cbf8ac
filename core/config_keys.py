"""The keys of config.toml, and what each accepts."""

import math
import os
import re
from collections.abc import Callable, Mapping
from typing import Any

from .capture.folders import normalise
from .errors import ConfigError
from .exchange.vault.settings import subfolder
from .own_model.settings import MODEL_KEYS

FULL_PATH = re.compile(r"[~/\\]|[A-Za-z]:[/\\]")
Values = Mapping[str, Any]


def _switch(value: object) -> bool:
    words = dict.fromkeys(("true", "1", "yes", "on"), True)
    words |= dict.fromkeys(("false", "0", "no", "off"), False)
    if (word := str(value).strip().lower()) not in words:
        raise ValueError("true or false")
    return words[word]


def _mode(value: object) -> str:
    if (word := str(value).strip().lower()) not in ("lite", "full"):
        raise ValueError('"lite" or "full"')
    return word


def _theme(value: object) -> str:
    if (word := str(value).strip().lower()) not in ("dark", "light"):
        raise ValueError('"dark" or "light"')
    return word


def _key_list(value: object) -> list[str]:
    keys: list[Any] = value if isinstance(value, list) else [value]
    if not keys or not all(isinstance(key, str) and key for key in keys):
        raise ValueError('a key in quotes or a list of them, such as "x" or ["j", "down"]')
    return keys


def _number(value: object) -> float:
    try:
        return float(str(value))
    except ValueError:
        return math.nan


def _days(value: object) -> float:
    if not 0 < _number(value) < math.inf:
        raise ValueError("a number of days above 0")
    return _number(value)


def _tokens(value: object) -> int:
    if not (_number(value) >= 0 and _number(value).is_integer()):
        raise ValueError("a whole number of 0 or more")
    return int(_number(value))


def _share(value: object) -> float:
    if not 0 <= _number(value) <= 1:
        raise ValueError("a number from 0 to 1")
    return _number(value)


def full_folder(name: str) -> str:
    return normalise(os.path.expanduser(name))


def _folders(value: object) -> tuple[str, ...]:
    names = value.split(os.pathsep) if isinstance(value, str) else value
    if not isinstance(names, list) or not all(
        isinstance(n, str) and FULL_PATH.match(n) for n in names
    ):
        raise ValueError('a list of folders with their full paths, such as ["~/private"]')
    return tuple(map(full_folder, names))


def _vault_folder(value: object) -> str:
    if not (isinstance(value, str) and FULL_PATH.match(value) and "\0" not in value):
        raise ValueError('a folder with its full path, such as "~/Notes/Memory"')
    if not os.path.isabs(folder := full_folder(value)):
        raise ValueError("a folder on this machine")
    return folder


def _subfolders(value: object) -> dict[str, str]:
    if not isinstance(value, dict) or not all(map(FULL_PATH.match, value)):
        raise ValueError('a table by project, such as { "~/work/shop" = "Work/Shop" }')
    return {full_folder(project): subfolder(name) for project, name in value.items()}


VAULT_KEYS: dict[str, Callable[[object], Any]] = {
    "path": _vault_folder,
    "projects": _folders,
    "per_project": _switch,
    "subfolders": _subfolders,
    "raw_logs": _switch,
}
PROJECT_KEYS: dict[str, Callable[[object], Any]] = {
    "sync": _switch,
    "mode": _mode,
    "minimize": _switch,
    "trust_scripted": _switch,
}
KEYS = {
    **PROJECT_KEYS,
    "exclude": _folders,
    "half_life_days": _days,
    "max_tokens": _tokens,
    "min_trust": _share,
}
APP_KEYS = {"theme": _theme}


def keys_by_id(table: Values, where: str) -> dict[str, list[str]]:
    """Without quotes, TOML reads the id `facts.edit` as a table in a table."""
    flat: dict[str, object] = {}
    for name, value in table.items():
        nested = isinstance(value, dict)
        flat |= {f"{name}.{part}": v for part, v in value.items()} if nested else {name: value}
    return {id: parsed(_key_list, value, f"{where}: {id}") for id, value in flat.items()}


def checked_model(values: Values, where: str) -> Values:
    return checked(values, {"enabled": _switch, **MODEL_KEYS, "exclude": _folders}, where)


def checked(values: Values, known: Mapping[str, Callable[[object], Any]], where: str) -> Values:
    for key in values:
        if key not in known:
            raise ConfigError(f"{where}: unknown setting {key!r}. Known: {', '.join(known)}.")
    return {key: parsed(known[key], value, f"{where}: {key}") for key, value in values.items()}


def parsed(parse: Callable[[object], Any], value: object, name: str) -> Any:
    try:
        return parse(value)
    except ValueError as wanted:
        given = "" if "://" in str(value) else f", not {value!r}"  # a URL may hold a password
        raise ConfigError(f"{name} must be {wanted}{given}.") from None
