"""The terminals that talk to an agent's shared background server.

Its hooks have the variables of whichever terminal started it, not of the one that is speaking.
"""

import os
from contextlib import suppress
from pathlib import Path

from ..caller import TERMINALS, proc_file


def client_environments(host: str, folder: str) -> list[dict[str, str]]:
    """Of the agent's programs that are open in a terminal in this folder. Empty without /proc."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has ended, or is another user's
            pid = int(process.name)
            program = proc_file(pid, "cmdline").partition("\0")[0]
            if (
                Path(program).stem == host
                and os.path.samefile(process / "cwd", folder)
                and os.readlink(process / "fd" / "0").startswith(TERMINALS)
            ):
                pairs = (entry.partition("=") for entry in proc_file(pid, "environ").split("\0"))
                found.append({name: value for name, _, value in pairs})
    return found
