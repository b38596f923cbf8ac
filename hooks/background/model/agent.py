"""Chooses the way to the model, and asks through an agent's program, which is ended if it hangs."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

from ....core.agents import agent_named
from ....core.capture.clean import safe_text
from ....core.config.keys import checked_model
from ....core.config.model import KEY_VARIABLE, ModelSettings
from ....core.errors import ModelError, RefusedError
from ....core.llm.answer import SIGN_IN
from ....core.paths import Home
from ....core.text.display import one_line
from ...agents.base import Host, OneShot
from ...agents.hosts import HOSTS
from ...caller import AGENT_VARIABLES
from .url import ROLE, ask_url

LONGEST_OUTPUT = 1 << 20
# They describe the session whose hook started us, and would make the agent act as its child.
OF_A_SESSION = re.compile(r"\w+_(?:SESSION_ID|PROJECT_DIR|ENTRYPOINT|SSE_PORT|ENV_FILE|CWD)")
ROUTING = re.compile(
    r"(?:ANTHROPIC|CLAUDE_CODE|COPILOT|GEMINI|GOOGLE|OPENAI)_(?:\w+_)?(?:BASE_URL|USE_[A-Z]+)"
)
ONE_SHOT = [name for name, host in HOSTS.items() if host.one_shot]


def agents_here() -> list[str]:
    """The agents on the PATH that can answer a request."""
    return [name for name in ONE_SHOT if shutil.which(name)]


def settings_via(current: ModelSettings, via: str, name: str | None = None) -> ModelSettings:
    """The settings with another way to the model, once that is known to be usable."""
    via = via.strip() if "://" in via else agent_named(via)
    if "://" not in via and via not in ONE_SHOT:
        why = f"{HOSTS[via].title}'s tools can't all be switched off. " if via in HOSTS else ""
        raise RefusedError(f"{why}Name one of {', '.join(ONE_SHOT)}, or an http(s) URL.")
    if name is None:
        name = current.name if via == current.via else ""
    settings = replace(current, enabled=True, **checked_model({"via": via, "name": name}, "model"))
    if settings.is_url and not settings.name:
        raise RefusedError("A URL also needs a model's name, such as --name qwen3:8b.")
    if not settings.is_url and not shutil.which(via):
        raise RefusedError(f"`{via}` is not on the PATH.")
    return replace(settings, routing=None if settings.is_url else _routing_variables(os.environ))


def ask(home: Home, settings: ModelSettings, request: str) -> str:
    """Returns the model's answer, by the way that the settings name."""
    if settings.is_url:
        return ask_url(settings, request)
    if settings.via not in ONE_SHOT:
        raise ModelError(f"`via` must be one of {', '.join(ONE_SHOT)}, or a URL.")
    return _ask_agent(home, HOSTS[settings.via], settings, request)


def _routing_variables(variables: Mapping[str, str]) -> dict[str, str]:
    """The variables that decide which server an agent talks to. None of them is a key."""
    return {name: value for name, value in variables.items() if ROUTING.fullmatch(name)}


def _ask_agent(home: Home, host: Host, settings: ModelSettings, request: str) -> str:
    """Sends the request through the agent's program, and returns what that printed."""
    assert host.one_shot
    if not (program := shutil.which(host.name)):
        raise ModelError(f"`{host.name}` is not on the PATH.")
    folder = home.model_calls
    shot = host.one_shot(folder, ROLE)
    try:
        shutil.rmtree(folder, ignore_errors=True)  # a killed call's
        folder.mkdir(mode=0o700, exist_ok=True)
        for name, text in shot.files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        variables = {**_inherited(settings), **shot.variables, "PWD": str(folder), "NO_COLOR": "1"}
        command = [program, *shot.arguments, *(["--model", settings.name] if settings.name else [])]
        code, output, errors = _run(command, folder, variables, request, settings.timeout_seconds)
    except OSError as error:
        raise ModelError(f"Can't run {host.title}: {error.strerror}.") from None
    finally:
        _clear_up(folder, shot)
    if code == 0:
        return output
    if SIGN_IN.search(f"{output[-1000:]}\n{errors[-1000:]}"):
        raise ModelError(f"{host.title} asks you to sign in. Open it, and do so.")
    if code is None:
        raise ModelError(f"{host.title} was stopped after {settings.timeout_seconds:g} seconds.")
    last_line = safe_text(errors.strip() or output).strip().rpartition("\n")[2]
    raise ModelError(f"{host.title} ended with code {code}. {one_line(last_line, 160)}".strip())


def _inherited(settings: ModelSettings) -> dict[str, str]:
    """Our variables, less those of the session that started us and of that session's gateway."""
    dropped = {*AGENT_VARIABLES, KEY_VARIABLE}
    if settings.routing is not None:
        dropped |= _routing_variables(os.environ).keys()
    kept = {n: v for n, v in os.environ.items() if not (n in dropped or OF_A_SESSION.fullmatch(n))}
    return {**kept, **_routing_variables(settings.routing or {})}


def _run(
    command: list[str], folder: Path, variables: dict[str, str], request: str, seconds: float
) -> tuple[int | None, str, str]:
    """The exit code, None after a timeout, and the output. In files: a child could hold a pipe."""
    with (
        tempfile.TemporaryFile(dir=folder.parent) as given,
        tempfile.TemporaryFile(dir=folder.parent) as output,
        tempfile.TemporaryFile(dir=folder.parent) as errors,
    ):
        given.write(request.encode(errors="replace"))
        given.seek(0)
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=variables,
            stdin=given,
            stdout=output,
            stderr=errors,
            start_new_session=True,  # it has no terminal to ask on, and can be ended as a group
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        try:
            code = process.wait(seconds)
        except subprocess.TimeoutExpired:
            code = None
        finally:
            _end_with_its_children(process)
        return code, _text_of(output), _text_of(errors)


def _end_with_its_children(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        if sys.platform != "win32":
            os.killpg(process.pid, signal.SIGKILL)
        elif process.poll() is None:
            command = ["taskkill", "/F", "/T", "/PID", str(process.pid)]
            subprocess.run(command, capture_output=True, creationflags=subprocess.CREATE_NO_WINDOW)
    process.kill()
    process.wait()


def _text_of(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(LONGEST_OUTPUT).decode(errors="replace")


def _clear_up(folder: Path, shot: OneShot) -> None:
    """Deletes every copy of the request, which would be out of the reach of `forget`."""
    with suppress(OSError):
        for leftover in shot.leftovers():
            shutil.rmtree(leftover, ignore_errors=True)
    shutil.rmtree(folder, ignore_errors=True)
