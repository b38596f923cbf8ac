"""What OpenCode loads. Its two versions differ where there is no AGENTS.md."""

import os

from .files import ON_DEMAND
from .folders import files_in, upwards
from .loader import Loader


class OpenCode(Loader):
    def find_rules(self) -> None:
        super().find_rules()
        for own, claudes in (
            ([self.agent.folder()], [os.path.expanduser("~/.claude")]),
            (upwards(self.folder), upwards(self.folder)),
        ):
            for path in () if files_in(own, ("AGENTS.md",)) else files_in(claudes, ("CLAUDE.md",)):
                self.pass_over(path, "only OpenCode 1 loads it", ON_DEMAND)


LOADER = OpenCode
