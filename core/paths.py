"""Where memtui keeps its files."""

import os
from dataclasses import dataclass
from pathlib import Path

# Where an agent runs for memtui's own model calls. No session of such a folder is ever captured.
MODEL_CALLS = "memtui-model-calls"


@dataclass(frozen=True)
class Home:
    data: Path
    settings: Path

    @classmethod
    def at(cls, folder: Path) -> "Home":
        return cls(folder, folder)

    @classmethod
    def default(cls) -> "Home":
        if folder := os.environ.get("MEMTUI_HOME"):
            return cls.at(Path(folder).expanduser().absolute())
        import platformdirs

        return cls(
            platformdirs.user_data_path("memtui", appauthor=False),
            platformdirs.user_config_path("memtui", appauthor=False),
        )

    @property
    def store(self) -> Path:
        return self.data / "memtui.db"

    @property
    def archives(self) -> Path:
        return self.data / "archives"

    @property
    def backups(self) -> Path:
        return self.data / "backups"

    @property
    def model_calls(self) -> Path:
        return self.data / MODEL_CALLS

    @property
    def config_file(self) -> Path:
        return self.settings / "config.toml"
