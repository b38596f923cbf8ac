"""`mcp`."""

from argparse import Namespace

from ...core.api import Home
from ...hooks.mcp.server import serve


def mcp(options: Namespace) -> None:
    serve(Home.default(), options.project, options.all, options.http, options.host, options.port)
