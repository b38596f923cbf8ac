"""Claude Code."""

import os
from pathlib import Path


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").expanduser()


def history_folders() -> list[Path]:
    return [config_folder() / "projects"]
