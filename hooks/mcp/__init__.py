"""The MCP server. Only this package loads the SDK."""

import os
from contextlib import suppress

import anyio

from ...core.errors import MemtuiError
from ...core.paths import Home
from ..agents.base import SHARED_SERVER
from .calls import Setup
from .server import build_server, serve_stdio


def serve(
    home: Home, folder: str | None, everything: bool, http: bool, host: str, port: int
) -> None:
    """Serves until the client leaves or the person interrupts."""
    try:
        given = folder or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()
    except FileNotFoundError:
        raise MemtuiError("The working folder is gone. Name a project with --project.") from None
    shared = http or bool(os.environ.get(SHARED_SERVER))
    server = build_server(Setup(home, given, everything, shared))
    with suppress(KeyboardInterrupt):
        if http:
            from .http import serve_http  # an agent that starts us doesn't wait for uvicorn

            serve_http(server, host, port)
        else:
            anyio.run(serve_stdio, server)
