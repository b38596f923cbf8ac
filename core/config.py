"""Settings: defaults, then config.toml, its project section, the repository, the environment."""

import codecs
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .capture.folders import contains, normalise, parts
from .capture.repository import checkout_of
from .config_keys import (
    APP_KEYS,
    FULL_PATH,
    PROJECT_KEYS,
    VAULT_KEYS,
    Values,
    checked,
    full_folder,
    keys_by_id,
    parsed,
)
from .config_keys import KEYS as KEYS
from .config_keys import checked_model as checked_model
from .errors import ConfigError
from .exchange.vault.settings import VaultSettings
from .own_model.settings import ModelSettings
from .paths import MODEL_CALLS, Home
from .recall.limits import HALF_LIFE_DAYS, MAX_TOKENS, MIN_TRUST, Limits

REPOSITORY_FILE = ".memtui.toml"
REDUCTIONS = {  # all that a file in a repository may say
    "sync": (False, r"""(?im)^[ \t]*sync[ \t]*=[ \t]*["']?(?:false|no|off|0)\b"""),
    "mode": ("lite", r"""(?im)^[ \t]*mode[ \t]*=[ \t]*["']?lite\b"""),
}


@dataclass(frozen=True)
class Settings:
    sync: bool = True
    mode: str = "lite"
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
        return Settings(**{**self.file, **self.environment})

    @property
    def captures_nothing(self) -> bool:
        somewhere = any(section.get("sync") for section in self.projects.values())
        return not self.environment.get("sync", self.general.sync or somewhere)

    def for_folder(self, folder: str, project_root: str) -> Settings:
        """A section applies to its folder, to those below it and to their worktrees."""
        places = (normalise(folder), project_root)
        values = dict(self.file)
        for section in sorted(self.projects, key=len):  # the nearest one wins
            if any(contains(section, place) for place in places):
                values.update(self.projects[section])
        for checkout in {project_root, checkout_of(folder)}:
            values.update(_repository_reductions(checkout))
        settings = replace(Settings(**values), **self.environment)
        excluded = any(contains(outer, place) for outer in settings.exclude for place in places)
        return replace(settings, sync=False) if excluded or is_own_call(folder) else settings


def is_own_call(folder: str) -> bool:
    """Told by its folder, since an agent may clear the environment that it gives its hooks."""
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
    projects = {}
    for folder, section in sections.items():
        where = f'{path}, [projects."{folder}"]'
        if not FULL_PATH.match(folder):
            raise ConfigError(f"{where}: name the project by its full path, such as ~/work/app.")
        projects[full_folder(folder)] = checked(section, PROJECT_KEYS, where)
    own_model = ModelSettings(**checked_model(model, f"{path}, [model]"))
    kept = VaultSettings(**checked(vault, VAULT_KEYS, f"{path}, [vault]"))
    config = Config(checked(values, KEYS, str(path)), projects, model=own_model, vault=kept)
    looks = checked(app, APP_KEYS, f"{path}, [app]")
    config = replace(config, keys=keys_by_id(keys, f"{path}, [keys]"), **looks)
    return with_variables(config, os.environ)


def with_variables(config: Config, variables: Mapping[str, str]) -> Config:
    environment = {
        key: parsed(KEYS[key], variables[name], name)
        for key in KEYS
        if variables.get(name := f"MEMTUI_{key.upper()}")
    }
    return replace(config, environment=environment)


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_config_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{path} is not valid TOML: {error}.") from None


def read_config_text(path: Path) -> str:
    try:
        data = path.read_bytes()
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return data.decode("utf-16" if wide else "utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise ConfigError(f"Can't read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _repository_reductions(folder: str) -> Values:
    """A cloned repository is a stranger's: it may ask for less capture, and for nothing else.

    The file is searched, not parsed, so that a slip such as `False` doesn't void an opt-out.
    """
    path = Path(folder, REPOSITORY_FILE)
    try:
        data = path.read_bytes() if path.is_absolute() and path.is_file() else b""
    except OSError:
        return {}
    text = data.replace(b"\0", b"").decode("ascii", "ignore")  # also from UTF-16
    return {key: less for key, (less, asks) in REDUCTIONS.items() if re.search(asks, text)}
