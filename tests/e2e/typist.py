"""Runs in the sandbox: starts an agent in tmux and does what a person would at its keyboard.

Its one argument is a JSON list: the agent's command, then the steps. Each step is a method of
Terminal and its arguments. It prints the screen after each step.
"""

import json
import re
import subprocess
import sys
import time

WAIT_SECONDS = 90
STILL_SECONDS = 1.0  # agents take keys that come faster for a paste
BUSY = re.compile(r"esc to (?:interrupt|cancel)|esc interrupt", re.IGNORECASE)


def tmux(*arguments, given=None):
    command = ["tmux", "-u", "-L", "agent", "-f", "/dev/null", *arguments]
    return subprocess.run(command, input=given, capture_output=True, text=True, check=True).stdout


class Terminal:
    def __init__(self, command):
        tmux("new-session", "-d", "-x", "160", "-y", "100", *command)
        tmux("set-option", "-s", "escape-time", "0")

    def screen(self):
        return re.sub(r"\s*\n", "\n", tmux("capture-pane", "-p", "-J")).strip()

    def see(self, pattern):
        """Waits until the agent is idle and the screen matches."""
        deadline, since = time.monotonic() + WAIT_SECONDS, time.monotonic()
        while time.monotonic() - since < STILL_SECONDS:
            screen = self.screen()
            if BUSY.search(screen) or not re.search(pattern, screen, re.DOTALL):
                since = time.monotonic()
            if time.monotonic() > deadline:
                sys.exit(f"Never saw {pattern!r} in:\n{screen}")
            time.sleep(0.2)

    def press(self, *keys):
        for key in keys:
            tmux("send-keys", key)
            time.sleep(0.3)
        time.sleep(STILL_SECONDS)

    def press_until(self, key, pattern):
        """For a key that may first have something to dismiss."""
        for _ in range(5):
            if not re.search(pattern, self.screen()):
                self.press(key)
        self.see(pattern)

    def type(self, text):
        tmux("send-keys", "-l", text)
        time.sleep(STILL_SECONDS)

    def paste(self, text):
        tmux("load-buffer", "-", given=text)
        tmux("paste-buffer", "-p")
        time.sleep(STILL_SECONDS)


def main():
    command, *steps = json.loads(sys.argv[1])
    terminal = Terminal(command)
    try:
        for name, *arguments in steps:
            getattr(terminal, name)(*arguments)
            print(f"--- {name} {arguments}\n{terminal.screen()}", flush=True)
    finally:
        tmux("kill-server")


if __name__ == "__main__":
    main()
