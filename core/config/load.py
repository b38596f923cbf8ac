"""Settings: defaults, then config.toml, its project section, the repository, the environment."""

import json
import os
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..errors import ConfigError
from ..paths import MODEL_CALLS, Home
from ..repo.folder_patterns import covers, depth, matched_depth, spellings
from ..repo.folders import normalise, parts
from .keys import (
    APP_KEYS,
    KEYS,
    PROJECT_KEYS,
    VAULT_KEYS,
    Values,
    checked,
    checked_model,
    folder_pattern,
    keys_by_id,
    parsed,
)
from .model import ModelSettings
from .recall import HALF_LIFE_DAYS, MAX_TOKENS, MIN_TRUST, Limits
from .repository import REPOSITORY_FILE, excluded_by, repository_settings

EXCLUDE_LINE = re.compile(r"^\s*exclude\b", re.MULTILINE)
ONE_EXCLUDE = (
    "To keep folders out of memtui, list them in one `exclude` above the first [table]."
    " The one under [model] only keeps them from your model."
)


@dataclass(frozen=True)
class VaultSettings:
    path: str = ""  # empty: no vault is kept current
    projects: tuple[str, ...] = ()  # their folders; empty: every project
    per_project: bool = False
    raw_logs: bool = False
    subfolders: Mapping[str, str] = field(default_factory=dict)  # by a project's folder


@dataclass(frozen=True)
class Settings:
    sync: bool = True
    mode: str = "lite"
    follow: bool = True
    minimize: bool = False
    trust_scripted: bool = False
    exclude: tuple[str, ...] = ()
    half_life_days: float = HALF_LIFE_DAYS
    max_tokens: int = MAX_TOKENS
    min_trust: float = MIN_TRUST

    @property
    def limits(self) -> Limits:
        return Limits(self.max_tokens, self.min_trust, self.half_life_days)


@dataclass(frozen=True)
class Config:
    file: Values = field(default_factory=dict)
    projects: Mapping[str, Values] = field(default_factory=dict)
    environment: Values = field(default_factory=dict)
    model: ModelSettings = field(default_factory=ModelSettings)
    vault: VaultSettings = field(default_factory=VaultSettings)
    theme: str = "dark"
    keys: Mapping[str, list[str]] = field(default_factory=dict)  # only the app knows the ids

    @property
    def general(self) -> Settings:
        return self._with_environment(self.file)

    @property
    def captures_nothing(self) -> bool:
        somewhere = any(section.get("sync") for section in self.projects.values())
        return not self.environment.get("sync", self.general.sync or somewhere)

    def for_folder(self, folder: str, project_root: str) -> Settings:
        """The settings in a folder. A section covers the folders below it and their worktrees."""
        places = _places(folder, project_root)
        settings = self._with_environment({**self.file, **self._set_for(places)})
        is_off = covers(settings.exclude, *places) or is_own_call(folder)
        return replace(settings, sync=False) if is_off else settings

    def excludes(self, folder: str, project_root: str) -> bool:
        """Whether this folder is kept out in particular, which a general `sync = false` isn't."""
        places = _places(folder, project_root)
        is_off = self._set_for(places).get("sync") is False and not self.environment.get("sync")
        return is_off or covers(self.general.exclude, *places)

    def excludes_below(self, root: Path) -> Callable[[str], bool]:
        """`excludes` for paths from one root, quick enough to ask about each folder of a tree."""
        named = (*self.general.exclude, *self.projects)
        names = [name for pattern in named for name in spellings(pattern)]
        names += [name for place in (root, *root.parents) for name in excluded_by(place)]

        def is_excluded(path: str) -> bool:
            folder = os.path.join(root, path)
            if has_file := os.path.exists(os.path.join(folder, REPOSITORY_FILE)):
                names.extend(excluded_by(Path(folder)))
            may_be = has_file or any(matched_depth(name, folder) is not None for name in names)
            return may_be and self.excludes(folder, folder)

        return is_excluded

    def _set_for(self, places: tuple[str, ...]) -> dict[str, Any]:
        """The nearest section wins, and of two equally near, the one that is spelled out more."""
        found = ((depth(name, *places), name) for name in self.projects)
        ranked = [(d, len(name.replace("*", "")), name) for d, name in found if d is not None]
        values: dict[str, Any] = {}
        for *_, name in sorted(ranked):
            values |= self.projects[name]
        return values | repository_settings(*places)

    def _with_environment(self, values: Values) -> Settings:
        """MEMTUI_EXCLUDE adds to the file's list, which it would otherwise switch off."""
        exclude = (*values.get("exclude", ()), *self.environment.get("exclude", ()))
        return Settings(**{**values, **self.environment, "exclude": exclude})


def is_own_call(folder: str) -> bool:
    """Whether memtui's own model calls run there. An agent may clear its hooks' environment."""
    return MODEL_CALLS in parts(folder)


def load_config(home: Home) -> Config:
    path = home.config_file
    values = _read_toml(path)
    app, keys = values.pop("app", {}), values.pop("keys", {})
    if not (isinstance(app, dict) and isinstance(keys, dict)):
        raise ConfigError(f"{path}: write the theme under [app], and your keys under [keys].")
    sections, model = values.pop("projects", {}), values.pop("model", {})
    if not isinstance(model, dict):
        raise ConfigError(f"{path}: write the model's settings under [model].")
    if not isinstance(vault := values.pop("vault", {}), dict):
        raise ConfigError(f"{path}: write the vault's folder as `path`, under [vault].")
    if not isinstance(sections, dict) or not all(isinstance(s, dict) for s in sections.values()):
        raise ConfigError(f'{path}: write a project\'s settings under [projects."/its/folder"].')
    projects: dict[str, Values] = {}
    for folder, section in sections.items():
        where = f'{path}, [projects."{folder}"]'
        name = parsed(folder_pattern, folder, f"{where}: the name")
        projects[name] = {**projects.get(name, {}), **checked(section, PROJECT_KEYS, where)}
    own_model = ModelSettings(**checked_model(model, f"{path}, [model]"))
    kept = VaultSettings(**checked(vault, VAULT_KEYS, f"{path}, [vault]"))
    config = Config(checked(values, KEYS, str(path)), projects, model=own_model, vault=kept)
    looks = checked(app, APP_KEYS, f"{path}, [app]")
    config = replace(config, keys=keys_by_id(keys, f"{path}, [keys]"), **looks)
    return with_variables(config, os.environ)


def with_variables(config: Config, variables: Mapping[str, str]) -> Config:
    """Adds the settings that MEMTUI_ variables give."""
    environment = {
        key: parsed(KEYS[key], variables[name], name)
        for key in KEYS
        if variables.get(name := f"MEMTUI_{key.upper()}")
    }
    return replace(config, environment=environment)


def read_config_text(path: Path) -> str:
    try:
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))  # chardet would cost a hook 100 ms
    except (FileNotFoundError, NotADirectoryError):
        if path.is_symlink():  # the defaults would capture what it excludes
            raise ConfigError(f"{path} is a link to a file that is missing.") from None
        return ""
    except OSError as error:
        raise ConfigError(f"Can't read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _read_toml(path: Path) -> dict[str, Any]:
    text = read_config_text(path)
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        excludes_twice = "overwrite" in str(error) and len(EXCLUDE_LINE.findall(text)) > 1
        advice = f" {ONE_EXCLUDE}" if excludes_twice else ""
        raise ConfigError(f"{path} is not valid TOML: {error}.{advice}") from None


def _places(folder: str, project_root: str) -> tuple[str, ...]:
    """A folder by its real name, by the one that it was reached by, and by its repository's."""
    return tuple({normalise(folder), os.path.normpath(folder), project_root})
