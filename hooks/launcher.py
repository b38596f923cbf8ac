"""The hook's launcher, and the commands that agents run. Once installed, they must keep working."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from ..core.files import write_atomically
from ..core.paths import Home

HOME_VARIABLES = ("MEMTUI_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME")
MODULE = "memtui_hook"  # also how an installed hook is recognised as ours
# A missing script would exit 2, which blocks the person's prompt. A missing module exits 0 here.
# It holds no quote, dollar or percent sign, so every shell passes it on unchanged.
BOOTSTRAP = f"import sys;sys.excepthook=lambda*_:sys.exit();sys.path+=sys.argv[1:2];import {MODULE}"
LAUNCHER = '''"""Written by `memtui install`. It starts memtui's hook without site-packages."""
import gc
import sys

gc.disable()  # the process ends too soon for collecting to pay
package = sys.modules["memtui"] = type(sys)("memtui")
package.__path__ = [{package!a}]
sys.path.append({libraries!a})

from memtui.hooks.entry import main

main({data!a}, {settings!a}, *sys.argv[2:])
'''


def hook_command(home: Home, host: str, event: str) -> list[str]:
    return [sys.executable, "-I", "-S", "-c", BOOTSTRAP, str(_folder(home)), host, event]


def mcp_command() -> tuple[list[str], dict[str, str]]:
    """The server's command, and the variables that find this store, which agents may clear."""
    variables = {
        name: os.path.abspath(os.path.expanduser(os.environ[name]))
        for name in HOME_VARIABLES
        if os.environ.get(name)
    }
    return [sys.executable, "-P", "-m", "memtui", "mcp"], variables


def write_launcher(home: Home) -> None:
    """Points the hook command at this copy of memtui."""
    ranking = find_spec("sqlite_fts4")
    assert ranking and ranking.origin
    text = LAUNCHER.format(
        package=str(Path(__file__).parent.parent),
        libraries=str(Path(ranking.origin).parent.parent),
        data=str(home.data),
        settings=str(home.settings),
    )
    home.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(_folder(home) / f"{MODULE}.py", text.encode())


def _folder(home: Home) -> Path:
    return home.data / "hook"
