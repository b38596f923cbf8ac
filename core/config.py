"""Settings: defaults, then config.toml, its project section, the repository, the environment."""

import codecs
import math
import os
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .capture.folders import contains, normalise
from .errors import ConfigError
from .paths import Home

REPOSITORY_FILE = ".memtui.toml"
REDUCTIONS = {"sync": False, "mode": "lite"}  # all that a file in a repository may say
Values = Mapping[str, Any]


@dataclass(frozen=True)
class Settings:
    sync: bool = True
    mode: str = "lite"
    minimize: bool = False
    trust_scripted: bool = False
    half_life_days: float = 30.0


@dataclass(frozen=True)
class Config:
    file: Values = field(default_factory=dict)
    projects: Mapping[str, Values] = field(default_factory=dict)
    environment: Values = field(default_factory=dict)

    @property
    def general(self) -> Settings:
        return Settings(**{**self.file, **self.environment})

    @property
    def captures_nothing(self) -> bool:
        somewhere = any(section.get("sync") for section in self.projects.values())
        return not self.environment.get("sync", self.general.sync or somewhere)

    def for_folder(self, folder: str, project_root: str) -> Settings:
        """A section applies to its folder, to those below it and to their worktrees."""
        values = dict(self.file)
        for section in sorted(self.projects, key=len):  # the nearest one wins
            if contains(section, project_root) or contains(section, normalise(folder)):
                values.update(self.projects[section])
        values.update(_repository_reductions(project_root))
        return replace(Settings(**values), **self.environment)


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


def _days(value: object) -> float:
    try:
        days = float(str(value))
    except ValueError:
        days = math.nan
    if not 0 < days < math.inf:
        raise ValueError("a number of days above 0")
    return days


PROJECT_KEYS: dict[str, Callable[[object], Any]] = {
    "sync": _switch,
    "mode": _mode,
    "minimize": _switch,
    "trust_scripted": _switch,
}
KEYS = {**PROJECT_KEYS, "half_life_days": _days}


def load_config(home: Home) -> Config:
    path = home.config_file
    values = _read_toml(path)
    sections = values.pop("projects", {})
    if not isinstance(sections, dict) or not all(isinstance(s, dict) for s in sections.values()):
        raise ConfigError(f'{path}: write a project\'s settings under [projects."/its/folder"].')
    projects = {}
    for folder, section in sections.items():
        where = f'{path}, [projects."{folder}"]'
        projects[normalise(os.path.expanduser(folder))] = _checked(section, PROJECT_KEYS, where)
    environment = {
        key: _parsed(KEYS[key], os.environ[name], name)
        for key in KEYS
        if os.environ.get(name := f"MEMTUI_{key.upper()}")
    }
    return Config(_checked(values, KEYS, str(path)), projects, environment)


def _checked(values: Values, known: Mapping[str, Callable[[object], Any]], where: str) -> Values:
    for key in values:
        if key not in known:
            raise ConfigError(f"{where}: unknown setting {key!r}. Known: {', '.join(known)}.")
    return {key: _parsed(known[key], value, f"{where}: {key}") for key, value in values.items()}


def _parsed(parse: Callable[[object], Any], value: object, name: str) -> Any:
    try:
        return parse(value)
    except ValueError as wanted:
        raise ConfigError(f"{name} must be {wanted}, not {value!r}.") from None


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        data = path.read_bytes()
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return tomllib.loads(data.decode("utf-16" if wide else "utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise ConfigError(f"Can't read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{path} is not valid TOML: {error}.") from None


def _repository_reductions(project: str) -> Values:
    """A cloned repository is a stranger's: it may ask for less capture, and for nothing else."""
    path = Path(project, REPOSITORY_FILE)
    try:
        values = _read_toml(path) if path.is_absolute() and path.is_file() else {}
    except (ConfigError, OSError):
        return {}
    return {key: less for key, less in REDUCTIONS.items() if values.get(key) == less}
