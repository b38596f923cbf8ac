"""Hands things to programs outside the app: the clipboard, the person's editor, and an agent."""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyperclip
from textual.app import App, SuspendNotSupported

from ..core.errors import MemtuiError, RefusedError
from ..core.text.display import one_line, printable
from ..core.text.encoding import read_text

if TYPE_CHECKING:
    from ..hooks.agents.resume import Resumption

NO_TERMINAL = "This terminal can't be handed to an editor."
LINE_FORMS = {
    "+{line} {file}": "vi vim nvim gvim mvim nano pico emacs emacsclient micro kak joe gedit",
    "--goto {file}:{line}": "code code-insiders codium cursor windsurf",
    "{file}:{line}": "hx helix subl zed",
}


def copy(app: App[Any], copied: str) -> str:
    """Copies to the system's clipboard, or else the terminal's. Returns what to say about it."""
    try:
        pyperclip.copy(copied)
    except (pyperclip.PyperclipException, OSError):
        app.copy_to_clipboard(copied)  # OSC 52, which a terminal may ignore
        return f"Sent to the terminal's clipboard: {one_line(copied, 40)}"
    return f"Copied: {one_line(copied, 50)}"


def resume(app: App[Any], resumption: "Resumption") -> str:
    """Runs a session's agent in this terminal until it ends. Returns what to say about it."""

    def run() -> None:
        if code := resumption.run():
            raise RefusedError(f"{resumption.agent} ended with code {code}.")

    resumption.program()  # a missing agent needn't make the screen flicker
    _lend_terminal(app, run, "This terminal can't be lent to an agent. c copies the command.")
    return f"Back from {resumption.agent}."


def editor_command() -> str:
    return os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()


def edit(app: App[Any], line: str) -> str:
    """Opens a line in the person's editor, and returns what was saved as one line."""
    command = _editor_arguments(editor_command())
    try:
        # A private folder, so that the editor's swap and backup files go with it.
        with tempfile.TemporaryDirectory(prefix="memtui-", ignore_cleanup_errors=True) as folder:
            path = Path(folder, "memtui.txt")
            path.touch(0o600)
            path.write_text(f"{line}\n", encoding="utf-8")
            _lend_terminal(app, lambda: _run_editor([*command, str(path)]), NO_TERMINAL)
            saved = read_text(path)
    except OSError as error:
        raise MemtuiError(f"The editor's file failed: {error.strerror}.") from None
    if not saved.strip():
        raise MemtuiError("The editor left an empty file.")
    return one_line(printable(" ".join(saved.split())), len(saved))


def edit_file(app: App[Any], file: str, line: int) -> None:
    """Opens a file in the person's editor: at the line, if the editor is known to take one."""
    command = _editor_arguments(editor_command())
    name = Path(command[0]).stem.lower()
    place = next((form for form, names in LINE_FORMS.items() if name in names.split()), "{file}")
    arguments = [part.format(file=file, line=line) for part in place.split()]
    _lend_terminal(app, lambda: _run_editor([*command, *arguments]), NO_TERMINAL)


def _lend_terminal(app: App[Any], run: Callable[[], None], unsupported: str) -> None:
    failure = None
    try:
        with app.suspend():
            try:
                run()
            except MemtuiError as error:  # if it passed through, the app would stay suspended
                failure = error
    except SuspendNotSupported:
        raise RefusedError(unsupported) from None
    if failure:
        raise failure


def _editor_arguments(command: str) -> list[str]:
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


def _run_editor(command: list[str]) -> None:
    name = Path(command[0]).name
    before = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is meant for the editor
    try:
        status = subprocess.call(command)
    except OSError as error:
        raise MemtuiError(f"{name} didn't start: {error.strerror}.") from None
    finally:
        signal.signal(signal.SIGINT, before)
    if status < 0:
        raise MemtuiError(f"{name} was stopped by a signal.")
    if status:
        raise MemtuiError(f"{name} ended with status {status}.")
