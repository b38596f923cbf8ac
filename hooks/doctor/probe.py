"""Runs an installed command as its agent would, once it is known to be ours and nothing more."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...core.text.display import one_line
from ..agents.base import WINDOWS
from .connections import Entry

PYTHON = re.compile(r"(?:python|pypy)[\d.]*[tw]?(?:\.exe)?", re.IGNORECASE)
POWERSHELL_WORD = r" '((?:[^'‘’‚‛]|'')*+)'"
WAIT_SECONDS = 20
PROOF = "memtui ok "  # what the hook prints when probed, before its data folder


def words_of(entry: Entry) -> list[str]:
    """Its command's words. None at all, if a shell would see more in it than quoted words."""
    command, arguments = entry.fields.get("command"), entry.fields.get("args")
    if isinstance(command, list) or isinstance(arguments, list):
        words: list[Any] = command if isinstance(command, list) else [command, *(arguments or ())]
        return words if all(isinstance(word, str) for word in words) else []
    line = str(command)
    if WINDOWS:
        plain = re.fullmatch(f"&(?:{POWERSHELL_WORD})+", line)
        return [word.replace("''", "'") for word in re.findall(POWERSHELL_WORD, line) if plain]
    try:
        words = shlex.split(line)
    except ValueError:
        return []
    return words if shlex.join(words) == line else []


def as_run(entry: Entry) -> list[str]:
    """Its command as the agent runs it: with the shell, where it uses one."""
    line = entry.fields["command"]
    if isinstance(line, list) or isinstance(entry.fields.get("args"), list):
        return words_of(entry)
    return ["powershell", "-NoProfile", "-Command", line] if WINDOWS else ["/bin/sh", "-c", line]


def is_our_python(program: str, entry: Entry) -> bool:
    like_one = os.path.isabs(program) and PYTHON.fullmatch(Path(program).name)
    return program == sys.executable or bool(like_one and entry.trusted)


def run(command: Sequence[str], variables: Mapping[str, str]) -> tuple[str, str]:
    """Runs the command. Returns what it printed, and how it failed if it did."""
    try:
        done = subprocess.run(
            command,
            env={**os.environ, **variables},
            input=b"",
            capture_output=True,
            timeout=WAIT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return "", f"it gave no answer in {WAIT_SECONDS} seconds"
    except (OSError, ValueError) as error:
        return "", str(error)
    complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    failure = one_line(complaint, 200) or f"it exited with {done.returncode}"
    return os.fsdecode(done.stdout).rstrip("\r\n"), failure if done.returncode else ""
