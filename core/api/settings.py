"""`memory.settings`: reading and changing config.toml. Open memory follows a change at once."""

import os
from dataclasses import replace
from pathlib import Path

from ..config import load
from ..config.edit import change_setting, change_table, keep_vault, stop_keeping_vault
from ..config.keys import KEYS, VAULT_KEYS, parsed
from ..errors import ConfigError
from .context import Area


class Settings(Area):
    """A change is saved at once, and undo doesn't reverse it."""

    def saved(self) -> load.Settings:
        """Returns what the file says, whatever overrides it."""
        return load.Settings(**self._store.config.file)

    def in_effect(self) -> load.Settings:
        """Returns the settings that apply to the view."""
        config, project = self._store.config, self._view.project_id and self._memory.project
        return config.for_folder(project.path, project.path) if project else config.general

    def overridden_by(self, key: str) -> str:
        """Names what stands above the file's general value, if anything does."""
        if key in self._store.config.environment:
            return f"MEMTUI_{key.upper()}"
        differs = getattr(self.in_effect(), key) != getattr(self.saved(), key)
        return "this project's own setting" if differs else ""

    def reread(self) -> None:
        """Reads the file again. The variables stay as they were, since the demo heeds none."""
        variables = self._store.config.environment
        self._store.config = replace(load.load_config(self.home), environment=variables)

    def set(self, key: str, value: object) -> None:
        """Saves a general setting, such as `mode` or `max_tokens`."""
        if key not in KEYS:
            raise ConfigError(f"There is no setting {key!r}. Use one of {', '.join(KEYS)}.")
        with self._writing():
            change_setting(self.home, key, str(value))
            self.reread()

    def set_theme(self, name: str) -> None:
        """Saves the app's theme, "dark" or "light"."""
        with self._writing():
            self._store.config = replace(self._store.config, theme=name)
            change_table(self.home, "app", {"theme": name})

    def set_vault(self, folder: str) -> None:
        """Has a vault kept current in this folder, or with an empty name, in none."""
        from ..exporters.vault.sync import opened, settings_of

        store = self._store
        with self._writing():
            self.reread()
            if folder.strip():
                path = parsed(VAULT_KEYS["path"], folder.strip(), "The vault")
                with opened(store, root := Path(os.path.realpath(path))):
                    pass  # a folder that can't be ours is refused before it is saved
                earlier = settings_of(store, root) if (root / "Index.md").exists() else None
                settings = earlier or replace(store.config.vault, path=str(root))
                keep_vault(store.home, settings)
            elif store.config.vault.path:
                stop_keeping_vault(store.home)
            self.reread()
