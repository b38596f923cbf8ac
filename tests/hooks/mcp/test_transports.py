"""A real server process, over stdio and over HTTP."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import Implementation
from starlette.datastructures import Headers

from memtui.core.errors import MemtuiError, RefusedError
from memtui.core.paths import Home
from memtui.core.store.ledger import list_ledger
from memtui.core.store.view import EVERYTHING
from memtui.hooks.mcp import http
from memtui.hooks.mcp.server import serve
from support import MEMTUI, SHOP, fact_about

CLAUDE = Implementation(name="claude-code", version="1")
TOKEN = "a-made-up-token"


@contextmanager
def server_process(*arguments, **variables):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command, env = [*MEMTUI, "mcp", *arguments], {**os.environ, **variables}
    with subprocess.Popen(command, env=env, encoding="utf-8", **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


async def ask(client, tool, **arguments):
    return (await client.call_tool(f"memory_{tool}", arguments)).content[0].text


async def test_over_stdio_it_serves_the_agents_project_and_outlives_errors(store, said):
    said("We use PostgreSQL")
    env = {**os.environ, "CLAUDE_PROJECT_DIR": SHOP}
    process = StdioServerParameters(command=MEMTUI[0], args=[*MEMTUI[1:], "mcp"], env=env)
    async with Client(process, client_info=CLAUDE) as client:
        assert "memory_recall" in client.instructions
        store.home.config_file.write_text("mode = ")
        assert "not valid TOML" in await ask(client, "recall", query="database")
        store.home.config_file.unlink()
        assert await ask(client, "recall", query="database") == "[m1] We use PostgreSQL"
        await ask(client, "remember", text="The café menu is cached")
    assert fact_about(store, "café").project_path == SHOP
    assert list_ledger(store, EVERYTHING)[0].actor == "claude"


def test_it_answers_a_probe_then_a_handshake_and_prints_nothing_else(home):
    client = {"name": "codex-mcp-client", "version": "0.177.3"}
    probe = {"protocolVersion": "2026-07-28", "clientInfo": client, "clientCapabilities": {}}
    envelope = {f"io.modelcontextprotocol/{name}": value for name, value in probe.items()}
    with server_process() as process:

        def send(method, params, **id):
            message = {"jsonrpc": "2.0", "method": method, "params": params, **id}
            print(json.dumps(message), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline()) if id else None

        assert send("server/discover", {"_meta": envelope}, id=0)["error"]["code"] == -32601
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        assert send("initialize", hello, id=1)["result"]["protocolVersion"] == "2025-06-18"
        send("notifications/initialized", {})
        assert send("tools/list", {}, id=2)["result"]["tools"]
        status = send("tools/call", {"name": "memory_status"}, id=3)["result"]
        assert str(home) in status["content"][0]["text"]
        assert (process.communicate(timeout=30)[0], process.returncode) == ("", 0)


async def test_over_http_it_checks_each_request_and_takes_a_project(store, said):
    said("We use PostgreSQL")
    said("We use Hugo", cwd="/home/dev/blog")
    arguments = ("--http", "--port", "0", "--project", SHOP)
    with server_process(*arguments, MEMTUI_MCP_TOKEN=TOKEN) as process:
        url = process.stderr.readline().split()[-1]
        assert url.startswith("http://127.0.0.1:")
        async with httpx2.AsyncClient(trust_env=False) as web:
            health = url.replace("/mcp", "/health")
            assert (await web.get(health)).json() == {"status": "ok"}
            assert (await web.get(health, headers={"Host": "site.example"})).status_code == 421
            assert (await web.post(url, json={})).status_code == 401
            web.headers["Authorization"] = f"Bearer {TOKEN}"
            from_a_page = await web.post(url, json={}, headers={"Origin": "https://site.example"})
            assert from_a_page.status_code == 403
            for mode, text in (("auto", "Posts are short"), ("legacy", "Drafts are private")):
                transport = streamable_http_client(url, http_client=web)
                async with Client(transport, client_info=CLAUDE, mode=mode) as client:
                    query = "PostgreSQL Hugo"
                    assert await ask(client, "recall", query=query) == "[m1] We use PostgreSQL"
                    elsewhere = await ask(client, "recall", query=query, project="blog")
                    assert elsewhere == "[m2] We use Hugo"
                    assert "no project" in await ask(client, "status", project="../blog")
                    await ask(client, "remember", text=text, project="/home/dev/blog")
                assert fact_about(store, text).project_path == "/home/dev/blog"
                assert list_ledger(store, EVERYTHING)[0].actor == "claude"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "box.example"])
def test_beyond_loopback_it_will_not_start_without_a_token(host, monkeypatch):
    monkeypatch.setattr(http, "_listen", lambda *_: pytest.fail("It tried to listen."))
    with pytest.raises(RefusedError, match="MEMTUI_MCP_TOKEN"):
        serve(Home.default(), None, False, True, host, 0)


def test_a_port_in_use_is_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(MemtuiError, match=f"Can't listen on 127.0.0.1, port {port}: "):
            serve(Home.default(), None, False, True, "127.0.0.1", port)


@pytest.mark.parametrize(
    ("bound", "headers", "code"),
    [
        ("127.0.0.1", {"host": "[::1]:1", "origin": "http://localhost:3000"}, None),
        ("127.0.0.1", {"host": "localhost.site.example"}, 421),
        ("127.0.0.1", {"host": "192.0.2.1"}, 421),
        ("127.0.0.1", {"origin": "null"}, 403),
        ("127.0.0.1", {"origin": "http://localhost@site.example"}, 403),
        ("127.0.0.1", {"authorization": "Bearer café"}, 401),
        ("127.0.0.1", {"authorization": f"Basic {TOKEN}"}, 401),
        ("0.0.0.0", {"host": "192.0.2.1:8765"}, None),
        ("0.0.0.0", {"host": "Box.example:8765"}, None),
        ("0.0.0.0", {"host": "site.example"}, 421),
        ("0.0.0.0", {"host": "192.0.2.1", "origin": "http://192.0.2.2"}, 403),
    ],
)
def test_who_may_reach_it(bound, headers, code, monkeypatch):
    monkeypatch.setenv("MEMTUI_MCP_TOKEN", TOKEN)
    monkeypatch.setenv("MEMTUI_MCP_HOSTS", "box.example")
    sent = Headers({"host": "localhost", "authorization": f"Bearer {TOKEN}", **headers})
    refusal = http.Access.on(bound).refusal("/mcp", sent)
    assert (refusal and refusal.status_code) == code
