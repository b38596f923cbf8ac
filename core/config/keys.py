"""The keys of config.toml, and what each accepts."""

import math
import os
import re
from collections.abc import Callable, Mapping
from typing import Any

from ..errors import ConfigError
from ..repo.folders import WINDOWS_PATH, normalise
from .model import MODEL_KEYS

FULL_PATH = re.compile(r"[/\\]|[A-Za-z]:[/\\]")
VARIABLE = re.compile(r"\$([A-Za-z_]\w*)|\$\{(\w+)\}|%([A-Za-z_]\w*)%")
# Between folders in one string: PATH's separator, or a comma or a space before the next path.
SEPARATOR = re.compile(
    r"(?:[\s,;]|:(?![/\\])|(?<!^[A-Za-z])(?<![\s,;:][A-Za-z]):)++"  # but not a drive's colon
    r"(?=[~/$%]|\*\*/|[A-Za-z]:[/\\]|\\\\|$)"
)
FILES_ANYWHERE = re.compile(r"\*\*[/\\](?:\*\.\w+|\.env[\w.*]*)$")
ON, OFF = ("true", "1", "yes", "on"), ("false", "0", "no", "off")
Values = Mapping[str, Any]


def _switch(value: object) -> bool:
    if (word := str(value).strip().lower()) not in ON + OFF:
        raise ValueError("true or false")
    return word in ON


def _one_of(first: str, second: str) -> Callable[[object], str]:
    def parse(value: object) -> str:
        if (word := str(value).strip().lower()) not in (first, second):
            raise ValueError(f'"{first}" or "{second}"')
        return word

    return parse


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


def _full_path(value: object, example: str) -> str:
    """With `~` and variables filled in. What could never name a folder is refused."""
    name = value.strip() if isinstance(value, str) else ""
    if re.search(r"[\0-\x1f]", name):  # "C:\temp" holds a tab
        raise ValueError("in single quotes where a path has backslashes")
    name = VARIABLE.sub(_variable, name)
    if not WINDOWS_PATH.match(name):
        name = name.replace("\\ ", " ").replace("\\", "/")
    if not FULL_PATH.match(name := os.path.expanduser(name)):
        raise ValueError(f"given by its full path, such as {example}")
    return normalise(name)


def _variable(found: re.Match[str]) -> str:
    name = found[found.lastindex or 0]
    if value := os.environ.get(name):
        return value
    if found.start() and os.path.exists(os.path.expanduser(found.string)):
        return found[0]  # a folder is really called that
    raise ValueError(f"a path whose variables are set ({name} isn't)")


def folder_pattern(value: object) -> str:
    is_anywhere = isinstance(value, str) and value.startswith(("**/", "**\\"))
    name = _full_path(f"/{value}" if is_anywhere else value, '"~/work/app" or "~/clients/*"')
    if os.path.isfile(name) or FILES_ANYWHERE.search(name):
        raise ValueError("for folders, not files")
    return name


def _folders(value: object) -> tuple[str, ...]:
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise ValueError('a list of folders with their full paths, such as ["~/private"]')
    names = (name for text in texts for name in _listed(text, texts is not value))
    return tuple(folder_pattern(name) for name in names if name.strip())


def _listed(text: str, is_like_path: bool) -> list[str]:
    """The folders in one string. In a list it is meant to be one, but people write several."""
    if os.path.isdir(os.path.expanduser(text)):
        return [text]
    names = SEPARATOR.split(text)
    if is_like_path:  # so that a relative name among them is refused
        return [n for name in names for n in re.split(rf"(?<!^\w){os.pathsep}", name)]
    return names


def _vault_folder(value: object) -> str:
    if not os.path.isabs(folder := _full_path(value, '"~/Notes/Memory"')):
        raise ValueError("a folder on this machine")
    return folder


def _subfolder(value: object) -> str:
    steps = re.split(r"[/\\]", value.strip().rstrip("/\\")) if isinstance(value, str) else [""]
    if any(not step.strip() or step.startswith((".", "~")) or ":" in step for step in steps):
        raise ValueError('a folder inside the vault, such as "Work/Shop"')
    return "/".join(steps)


def _subfolders(value: object) -> dict[str, str]:
    if not isinstance(value, dict):
        raise ValueError('a table by project, such as { "~/work/shop" = "Work/Shop" }')
    return {folder_pattern(project): _subfolder(name) for project, name in value.items()}


VAULT_KEYS: dict[str, Callable[[object], Any]] = {
    "path": _vault_folder,
    "projects": _folders,
    "per_project": _switch,
    "subfolders": _subfolders,
    "raw_logs": _switch,
}
PROJECT_KEYS: dict[str, Callable[[object], Any]] = {
    "sync": _switch,
    "mode": _one_of("lite", "full"),
    "follow": _switch,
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
APP_KEYS = {"theme": _one_of("dark", "light")}


def keys_by_id(table: Values, where: str) -> dict[str, list[str]]:
    """Reads the [keys] table. Without quotes, TOML takes `facts.edit` for a table in a table."""
    flat: dict[str, object] = {}
    for name, value in table.items():
        if name in KEYS:
            raise ConfigError(f"{where}: {_unknown(name, {})}")
        nested = isinstance(value, dict)
        flat |= {f"{name}.{part}": v for part, v in value.items()} if nested else {name: value}
    return {id: parsed(_key_list, value, f"{where}: {id}") for id, value in flat.items()}


def checked_model(values: Values, where: str) -> Values:
    return checked(values, {"enabled": _switch, **MODEL_KEYS, "exclude": _folders}, where)


def checked(values: Values, known: Mapping[str, Callable[[object], Any]], where: str) -> Values:
    """Parses each value of a table, and refuses an unknown key."""
    for key in values:
        if key not in known:
            raise ConfigError(f"{where}: {_unknown(key, known)}")
    return {key: parsed(known[key], value, f"{where}: {key}") for key, value in values.items()}


def _unknown(key: str, known: Mapping[str, object]) -> str:
    if key in KEYS:
        return f"{key} has no effect in this table. Move it above the first [table] of the file."
    return f"unknown setting {key!r}. Known: {', '.join(known)}."


def parsed(parse: Callable[[object], Any], value: object, name: str) -> Any:
    """Parses one value, or raises a ConfigError that says what it must be."""
    try:
        return parse(value)
    except ValueError as wanted:
        given = "" if "://" in str(value) else f", not {value!r}"  # a URL may hold a password
        raise ConfigError(f"{name} must be {wanted}{given}.") from None
