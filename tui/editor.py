"""Hands a line of text to the person's own editor."""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from ..core.errors import MemtuiError
from ..core.text.display import one_line, printable
from ..core.text.encoding import read_text


def editor_command() -> str:
    return os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()


def edited(app: App[Any], line: str) -> str:
    """What was saved, joined into one line."""
    command = _arguments(editor_command())
    try:
        # A private folder, so that the editor's swap and backup files go with it.
        with tempfile.TemporaryDirectory(prefix="memtui-", ignore_cleanup_errors=True) as folder:
            path = Path(folder, "memtui.txt")
            path.touch(0o600)
            path.write_text(f"{line}\n", encoding="utf-8")
            with app.suspend():
                fault = _run([*command, str(path)])
            if fault:
                raise MemtuiError(f"{Path(command[0]).name} {fault}.")
            saved = read_text(path)
    except SuspendNotSupported:
        raise MemtuiError("This terminal can't be handed to an editor.") from None
    except OSError as error:
        raise MemtuiError(f"The editor's file failed: {error.strerror}.") from None
    if not saved.strip():
        raise MemtuiError("The editor left an empty file.")
    return one_line(printable(" ".join(saved.split())), len(saved))


def _arguments(command: str) -> list[str]:
    if not command:
        raise MemtuiError("Set VISUAL or EDITOR to your editor, such as vim or `code --wait`.")
    try:
        split = shlex.split(command, posix=os.name != "nt")
    except ValueError:
        raise MemtuiError(f"The editor's command has an open quote: {command}") from None
    name, *options = [word.strip('"') for word in split] if os.name == "nt" else split
    if not (program := shutil.which(os.path.expanduser(name))):
        raise MemtuiError(f"Your editor, {name}, was not found.")
    return [program, *options]


def _run(command: list[str]) -> str:
    """How it failed. It must not raise: Textual would never take the terminal back."""
    before = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is meant for the editor
    try:
        status = subprocess.call(command)
    except OSError as error:
        return f"didn't start: {error.strerror}"
    finally:
        signal.signal(signal.SIGINT, before)
    if status < 0:
        return "was stopped by a signal"
    return f"ended with status {status}" if status else ""
