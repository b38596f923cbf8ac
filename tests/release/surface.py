"""Reads what scripts and agents rely on from whichever memtui is installed."""

import hashlib
import io
import json
import os
import re
import shlex
from contextlib import redirect_stdout

from mcp import Client, StdioServerParameters

from memtui.core.paths import Home
from memtui.hooks.mcp.calls import Setup
from memtui.hooks.mcp.server import build_server
from memtui.tui.cli import main
from support import MEMTUI

CHECKERS = ("doctor", "lint")  # which exit 1 for what they find
# What a store holds, in fields that neither time nor a better ranking changes.
CONTENTS = {
    "facts --all --status any": "uid id text kind status scope pinned rationale aliases sessions",
    "sessions --all": "id host title archived branch",
    "conflicts --all": "id",
    "ledger --all": "id actor action text undone",
}


def printed(*arguments):
    """Runs a command in this process, and insists that it succeeds."""
    with redirect_stdout(io.StringIO()) as output:
        try:
            code = main([*map(str, arguments)])
        except SystemExit as stop:
            code = stop.code
    assert code == 0 or (code == 1 and arguments[0] in CHECKERS), (
        f"{arguments}: {output.getvalue()}"
    )
    return output.getvalue()


def answer(*arguments):
    return json.loads(printed(*arguments, "--json"))


def take(step, url):
    """A step of the tour, as it would be typed."""
    return answer(*map(os.path.expanduser, shlex.split(step.format(url=url))))


def digest_of(file):
    """The same with either kind of line ending, since git may change them."""
    return hashlib.sha256(file.read_text(encoding="utf-8").encode()).hexdigest()


def flags_in(help_text):
    """Its flags and its choices, such as `--json` and `bash`."""
    flags = re.findall(r"(?m)(?:^  |, )(--?[a-z][a-z-]*)", help_text.partition("\n\n")[2])
    choices = re.findall(r"\{([a-z,]+)\}", help_text)
    return {*flags, *(choice for listed in choices for choice in listed.split(","))}


def shape_of(value, path="$"):
    """Each field as `$.facts[].id:number`. A null has no type, since any field may be one."""
    kinds = {dict: "object", list: "list", str: "text", bool: "boolean", type(None): ""}
    shape = {path, f"{path}:{kinds.get(type(value), 'number')}".rstrip(":")}
    if isinstance(value, dict):
        shape.update(*(shape_of(field, f"{path}.{name}") for name, field in value.items()))
    elif isinstance(value, list):
        shape.update(*(shape_of(item, f"{path}[]") for item in value))
    return shape


def contents():
    found = {
        command: [{name: row[name] for name in fields.split()} for row in answer(*command.split())]
        for command, fields in CONTENTS.items()
    }
    facts, sessions = found["facts --all --status any"], found["sessions --all"]
    found["receipts"] = [
        [fact["text"], receipt["quote"], receipt["speaker"], receipt["session"]]
        for fact in facts
        for receipt in answer("explain", fact["id"])["receipts"]
    ]
    found["events"] = [
        [session["id"], event["kind"], event["text"]]
        for session in sessions
        for event in answer("show", session["id"])["events"]
    ]
    return {name: sorted(rows, key=json.dumps) for name, rows in found.items()}


def mcp_client(command=(*MEMTUI, "mcp"), **variables):
    environment = {**os.environ, **variables}
    return Client(StdioServerParameters(command=command[0], args=command[1:], env=environment))


async def mcp_schemas():
    """For one project's agent, and for a server that many share."""
    schemas = {}
    for name, shared in (("own", False), ("shared", True)):
        async with Client(build_server(Setup(Home.default(), ".", False, shared))) as client:
            tools = (await client.list_tools()).tools
            schemas[name] = {tool.name: tool.input_schema for tool in tools}
    return schemas
