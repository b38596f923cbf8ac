"""The tools and their arguments. Every word here is sent with each of an agent's requests."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...core.errors import MemtuiError, NotFoundError
from ...core.model import Kind
from . import read_tools, write_tools
from .read_tools import MOST, USUAL

Schema = dict[str, Any]  # one type each, with no references or unions, which some agents refuse


def _text(description: str) -> Schema:
    return {"type": "string", "description": description}


PROJECT = _text("Absolute path of the project. Default: the server's.")
ID = _text("A fact's id, like m12.")
LIMIT = {"type": "integer", "description": f"Default {USUAL}, at most {MOST}."}
QUOTE = _text("The user's exact words that say this, from their prompt. Omit if they didn't.")


@dataclass(frozen=True)
class Tool:
    """One tool. `run` is given memory and the checked arguments, and returns the answer."""

    name: str
    run: Callable[..., str]
    description: str
    required: Mapping[str, Schema] = field(default_factory=dict)
    optional: Mapping[str, Schema] = field(default_factory=dict)
    writes: bool = False  # in the agent's own name; no other tool can change memory

    def schema(self, shared: bool) -> Schema:
        properties = {**self.required, **self.optional, **({"project": PROJECT} if shared else {})}
        required = {"required": list(self.required)} if self.required else {}
        return {"type": "object", "properties": properties, **required}

    def checked(self, given: Mapping[str, Any], shared: bool) -> dict[str, Any]:
        """Returns the arguments for `run`. A null or "" stands for one that is left out."""
        known = self.schema(shared)["properties"]
        given = {name: value for name, value in given.items() if value not in (None, "")}
        for name in self.required:
            if name not in given:
                raise MemtuiError(f"{self.name} needs `{name}`.")
        for name in given:
            if name not in known:
                takes = ", ".join(known) or "no arguments"
                raise MemtuiError(f"{self.name} has no `{name}`. It takes {takes}.")
        return {
            "everywhere" if name == "global" else name: _value(name, value, known[name])
            for name, value in given.items()
        }


def _value(name: str, value: object, schema: Schema) -> object:
    """Returns a value as its schema's type. It takes 12 for "12", and one string for a list."""
    word = str(value).strip() if isinstance(value, str | int) else None
    match schema["type"]:
        case "string" if "enum" in schema:
            if word and word.lower() in schema["enum"]:
                return word.lower()
            raise MemtuiError(f"`{name}` must be one of {', '.join(schema['enum'])}.")
        case "string" if word is not None and not isinstance(value, bool):
            return word
        case "integer" if word and word.isdecimal() and len(word) < 10:
            return int(word)
        case "boolean" if word and word.lower() in ("true", "false"):
            return word.lower() == "true"
        case "array":
            items = value if isinstance(value, list) else [value]
            return [_value(name, item, schema["items"]) for item in items]
    wanted = {"string": "text", "integer": "a whole number", "boolean": "true or false"}
    raise MemtuiError(f"`{name}` must be {wanted[schema['type']]}.")


TOOLS = (
    Tool(
        "memory_recall",
        read_tools.recall,
        "Find remembered facts about this project and the user: stack, conventions, decisions,"
        " preferences, rules and lessons.",
        {"query": _text("A few keywords.")},
        {"limit": LIMIT},
    ),
    Tool(
        "memory_explain",
        read_tools.explain,
        "Show who said a fact, when and in which words, its reason, and what it replaced or"
        " conflicts with.",
        {"id": ID},
    ),
    Tool(
        "memory_search",
        read_tools.search,
        "Search past sessions of every agent (prompts, replies, commands, errors) and facts."
        " For what was discussed or tried before.",
        {
            "query": _text(
                'Keywords, a path, a date, a "phrase", -without, agent: kind: file: since:7d'
            )
        },
        {"limit": LIMIT},
    ),
    Tool(
        "memory_remember",
        write_tools.remember,
        "Store one lasting fact, not the state of a task. It waits for the user's approval"
        " unless `quote` shows that they said it, or the repository confirms all of it.",
        {"text": _text("One short sentence that stands alone, close to the user's words.")},
        {
            "kind": {"type": "string", "enum": [kind.value for kind in Kind]},
            "quote": QUOTE,
            "global": {"type": "boolean", "description": "It holds in all the user's projects."},
        },
        writes=True,
    ),
    Tool(
        "memory_decide",
        write_tools.decide,
        "Record a lasting decision, with its reason and the options turned down.",
        {"what": _text('A statement, not a command: "We use PostgreSQL for orders".')},
        {
            "why": _text("The user's reason, in one sentence."),
            "alternatives": {"type": "array", "items": {"type": "string"}},
            "quote": QUOTE,
        },
        writes=True,
    ),
    Tool(
        "memory_promote",
        write_tools.promote,
        "Propose that a project's fact holds in all projects. The user must approve it.",
        {"id": ID},
        writes=True,
    ),
    Tool(
        "memory_conflicts",
        read_tools.conflicts,
        "List facts that contradict each other. Only the user can settle them.",
    ),
    Tool(
        "memory_changes",
        read_tools.changes,
        "List recent changes to memory, the newest first.",
        optional={"since": _text("2026-11-03, today, yesterday, 7d or 2w."), "limit": LIMIT},
    ),
    Tool(
        "memory_code",
        read_tools.code,
        "Show the facts tied to a file, function, package or script, and where a name is defined"
        " or called. Use it before changing one.",
        {"name": _text("A path or parts of a name. For callers, a whole one, like Cart.total.")},
        {"callers": {"type": "boolean", "description": "List what calls it."}, "limit": LIMIT},
    ),
    Tool(
        "memory_status",
        read_tools.status,
        "Show the project, how much memory holds, and whether capture is working.",
    ),
)


def find_tool(name: str) -> Tool:
    for tool in TOOLS:
        if tool.name == name:
            return tool
    raise NotFoundError(f"There is no tool {name!r}.")
