"""Where Claude Code keeps its files."""

import os
from pathlib import Path


def config_folder() -> Path:
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"
    return Path(os.path.expanduser(folder)).absolute()
