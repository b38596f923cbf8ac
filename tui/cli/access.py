"""What may be run inside an agent: only the forms listed here.

A command that isn't listed is refused, and so is a listed one with an argument that isn't.
"""

import os
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass

from ...core.errors import RefusedError
from ...core.model import PERSON
from ...core.transcripts.labels import agent_label
from ...hooks.agents import current_actor
from ..typed_path import typed_path

SHARED = "project all json limit yes"


@dataclass(frozen=True)
class Form:
    """`arguments` are those that it may be given, by their names in `options`, or as name=value."""

    command: str
    arguments: str = ""
    when: Callable[[Namespace], bool] = lambda _: True

    def fits(self, options: Namespace) -> bool:
        allowed = {*SHARED.split(), *self.arguments.split()}
        return (
            options.command == self.command
            and all(
                name in allowed or f"{name}={value}" in allowed
                for name, value in vars(options).items()
                if value not in (options.default_of(name), []) and name != "default_of"
            )
            and self.when(options)
        )


def _plan(command: str, arguments: str = "") -> Form:
    return Form(command, f"dry_run {arguments}", lambda options: options.dry_run)


def _overwrites_nothing(options: Namespace) -> bool:
    return bool(options.path == "-" or not os.path.lexists(typed_path(options.path)))


READING = (
    *map(Form, ("status", "sessions", "conflicts", "review", "projects", "doctor", "commands")),
    *map(Form, ("model", "semantic", "demo")),
    Form("brief", "as_of max_tokens min_trust agent why prompt"),
    Form("show", "session markdown"),
    Form("resume", "session print", lambda options: options.print or options.json),
    Form("facts", "as_of status scope kind"),
    Form("explain", "fact"),
    Form("ledger", "agent since until decisions"),
    Form("changes", "since until"),
    Form("reflect", "since"),
    Form("search", "query why archived"),
    Form("recall", "query why as_of"),
    Form("about", "name"),
    Form("code", "action=find action=callers name"),
    Form("lint", "folders"),
    Form("completion", "shell"),
    # Copies, which replace nothing.
    Form("export", "path format=json format=html", _overwrites_nothing),
    Form("backup", "folder"),
    _plan("install", "hosts"),
    _plan("uninstall", "hosts backup delete_data"),
    _plan("import", "path everywhere mine"),
    _plan("archive", "before session"),
    _plan("restore", "session"),
    _plan("forget", "session fact matching secrets"),
    _plan("backup", "folder restore"),
    _plan("projects", "merge"),
    _plan("redistill"),
)
NOT_IN_THE_PERSONS_NAME = (
    Form("remember", "text everywhere kind"),
    Form("promote", "facts"),
    Form("mcp"),
    Form("hook", "host event"),
    Form("ingest", "paths source session_id"),
    # The worker does each of these unasked.
    Form("analyze", "dry_run"),
    Form("verify"),
    Form("code", "action=index"),
    Form("semantic", "action=index"),
    Form("model", "action=run"),
    # For `!memtui pause`, typed into an agent before something private.
    Form("pause", "session", lambda options: not options.all),
)


def require_access(options: Namespace) -> None:
    """Refuses what only the person may do, if this process runs inside an agent."""
    if (agent := current_actor()) == PERSON:
        return
    if any(form.fits(options) for form in (*READING, *NOT_IN_THE_PERSONS_NAME)):
        return
    what = f"run `memtui {options.command}`" if options.command else "open the app"
    if any(form.command == options.command for form in (*READING, *NOT_IN_THE_PERSONS_NAME)):
        what += " this way"
    plan = " With --dry-run it shows its plan here." if "dry_run" in options else ""
    raise RefusedError(
        f"Only the person can {what}, and this is running inside {agent_label(agent)}."
        f" They can do it in a terminal of their own, outside the agent.{plan}"
    )
