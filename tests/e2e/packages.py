"""Installs agents from npm into a cache folder, each version once."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from .sandbox import run_isolated

# Read on import, before a fixture clears it: npm needs the person's registry and proxy settings.
OUTSIDE = dict(os.environ)
DEFAULT_CACHE = Path(OUTSIDE.get("XDG_CACHE_HOME") or Path.home() / ".cache", "memtui-e2e")
CACHE = Path(OUTSIDE.get("MEMTUI_E2E_AGENTS") or DEFAULT_CACHE).absolute()


def program(name):
    found = shutil.which(name, path=OUTSIDE.get("PATH"))
    if not found:
        pytest.fail(f"The end-to-end tests need `{name}` on PATH.", pytrace=False)
    return Path(found)


def search_path(*folders):
    """A PATH of these folders, then only what agents need of the system."""
    needed = [program(name).parent for name in ("node", "git")]
    return os.pathsep.join(map(str, [*folders, *needed, os.defpath]))


def installed(package):
    """The folder that holds the package's commands."""
    prefix = CACHE / re.sub("[@/]", "-", package.lstrip("@"))
    report = prefix / "installed.json"
    if not report.exists():
        download(package, prefix)
        run_install_script(package, prefix).rename(report)
    return prefix / "node_modules" / ".bin"


def download(package, prefix):
    options = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"]
    command = [program("npm"), "install", "--prefix", prefix, *options, package]
    done = subprocess.run(command, env=OUTSIDE, capture_output=True, text=True)
    if done.returncode:
        pytest.fail(f"npm can't install {package}:\n{done.stderr}", pytrace=False)


def run_install_script(package, prefix):
    """In the sandbox, as the script may start its agent."""
    report = prefix / "installing.json"
    with tempfile.TemporaryDirectory() as home:
        environment = {"HOME": home, "PATH": search_path()}
        run_isolated([program("npm"), "rebuild", "--offline", package], prefix, environment, report)
    return report
