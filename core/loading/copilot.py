"""What Copilot CLI loads. Its notes are on GitHub's servers."""

import os

from .files import AgentFile
from .loader import Loader


class Copilot(Loader):
    def follows_imports(self, file: AgentFile) -> bool:
        names = ("AGENTS.md", "CLAUDE.md", "copilot-instructions.md")
        return bool(file.imported_by) or os.path.basename(file.path) in names


LOADER = Copilot
