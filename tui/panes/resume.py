"""Resuming a session from the app, which waits meanwhile."""

from typing import Any

from textual.app import App, SuspendNotSupported

from ...core.errors import MemtuiError, RefusedError
from ...core.model import Session
from ...hooks.agents.resume import Resumption
from ...hooks.memory import resumption_of
from ..clipboard import copy
from .base import Frame


def resume(app: App[Any], frame: Frame, session: Session | None) -> str:
    way = _way(frame, session)
    way.program()  # a missing agent needn't make the screen flicker
    try:
        with app.suspend():
            try:  # an error that passed through would leave the app suspended
                code = way.run()
                fault = f"{way.agent} ended with code {code}." * bool(code)
            except MemtuiError as error:
                fault = str(error)
    except SuspendNotSupported:
        fault = "This terminal can't be lent to an agent. c copies the command."
    if fault:
        raise RefusedError(fault)
    return f"Back from {way.agent}."


def copy_command(app: App[Any], frame: Frame, session: Session | None) -> str:
    return copy(app, _way(frame, session).line)


def _way(frame: Frame, session: Session | None) -> Resumption:
    if frame.is_demo:
        raise RefusedError("The demo's sessions are made up, so no agent can resume them.")
    if session is None:
        raise RefusedError("There is no session to resume.")
    return resumption_of(frame.memory, session)
