"""Streamable HTTP, and who may reach it."""

import hmac
import ipaddress
import os
import re
import socket
import sys
from dataclasses import dataclass
from typing import Any

import uvicorn
from mcp.server import Server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from ...core.errors import MemtuiError, RefusedError

TOKEN = "MEMTUI_MCP_TOKEN"
NAMES = "MEMTUI_MCP_HOSTS"
AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::[0-9]{1,5})?")


@dataclass(frozen=True)
class Access:
    """Which requests the server answers."""

    token: str
    names: frozenset[str]  # that clients may call us by, besides loopback's
    beyond_loopback: bool

    @classmethod
    def on(cls, host: str) -> "Access":
        token = os.environ.get(TOKEN, "").strip()
        names = set(os.environ.get(NAMES, "").lower().replace(",", " ").split())
        if beyond_loopback := not _is_loopback(host.lower()):
            if not token:
                raise RefusedError(
                    f"Other machines can reach {host or 'every address'}, so set {TOKEN} to a long"
                    " random secret, or serve on 127.0.0.1."
                )
            names |= {host.lower(), socket.gethostname().lower()}
        return cls(token, frozenset(names - {""}), beyond_loopback)

    def refusal(self, path: str, headers: Headers) -> Response | None:
        """Returns the response that refuses a request, if any. Host and Origin stop web pages."""
        host = headers.get("host", "").lower()
        # DNS rebinding needs a name, so a bare address is safe to answer to.
        by_address = self.beyond_loopback and _address(_name_in(host)) is not None
        if not (by_address or self._is_ours(host)):
            return PlainTextResponse(f"Unknown Host. {NAMES} lists further names.", 421)
        for origin in headers.getlist("origin"):
            scheme, _, source = origin.lower().partition("://")
            if scheme not in ("http", "https") or not (source == host or self._is_ours(source)):
                return PlainTextResponse("This Origin is not allowed.", 403)
        if self.token and path != "/health":
            scheme, _, given = headers.get("authorization", "").partition(" ")
            right = hmac.compare_digest(given.strip().encode("latin-1"), os.fsencode(self.token))
            if scheme.lower() != "bearer" or not right:
                challenge = {"WWW-Authenticate": "Bearer"}
                return PlainTextResponse("The bearer token is missing or wrong.", 401, challenge)
        return None

    def _is_ours(self, authority: str) -> bool:
        name = _name_in(authority)
        return _is_loopback(name) or name in self.names


def serve_http(server: Server[Any], host: str, port: int) -> None:
    host = host.strip("[]")
    access = Access.on(host)
    app = server.streamable_http_app(
        json_response=True,
        # Access makes these checks, for every route.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        custom_starlette_routes=[Route("/health", _health)],
    )
    config = uvicorn.Config(
        _guarded(app, access),
        log_level="warning",
        access_log=False,
        ws="none",
        timeout_graceful_shutdown=2,
    )
    with _listen(host, port) as listener:
        name = f"[{host}]" if ":" in host else host
        print(f"Serving http://{name}:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0].rstrip(".")
        raise MemtuiError(f"Can't listen on {host}, port {port}: {cause}.") from None


def _guarded(app: ASGIApp, access: Access) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None
        if scope["type"] != "lifespan":
            refusal = access.refusal(scope["path"], Headers(scope=scope))
        await (refusal or app)(scope, receive, send)

    return guard


async def _health(_: Request) -> Response:
    return JSONResponse({"status": "ok"})


def _name_in(authority: str) -> str:
    found = AUTHORITY.fullmatch(authority)
    return (found[1] or found[2]) if found else ""


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"
