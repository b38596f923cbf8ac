"""Reads Codex's rollouts: the thread of each record, which records count, and related files.

`codex migrate-rollouts` rewrites an old file with new message ids. It keeps each record's time
and each call's id, so the keys are made of those.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from pathlib import Path

from ...agents import AGENTS
from ...clock import parse_time
from ...model import EventKind
from ...text.display import printable
from ...text.markdown import without_front_matter
from ..base import Origin, Part, Position, Purpose, Reader, Record, Rewound, Said
from ..fields import Json, digest, joined_text, keep_recent, object_at, text_at
from ..jsonl import first_records, read_lines, restart_if_rewritten
from ..parts import HALF_A_TICK, INTERRUPTED, inside, opening_digest
from ..templates import Template, as_typed, command_files
from .messages import item_parts, own_words, prompt_parts, tool_call, tool_result

ENVELOPES = ("session_meta", "event_msg", "response_item", "turn_context", "world_state")
CALLS = ("function_call", "custom_tool_call", "local_shell_call")
TIME_ORDERED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")
COPYING_SECONDS = 1.0
INDEX = "session_index.jsonl"
_ID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# After a rewind the thread goes on in a new file, which has an id of its own as well.
ROLLOUT = re.compile(rf"rollout-.*?(?P<thread>{_ID})(?:_(?P<file>{_ID}))?\.jsonl(?:\.zst)?")
# The older format's events, and the items that took their place.
ENDINGS = {
    "exec_command_end": "CommandExecution",
    "patch_apply_end": "FileChange",
    "mcp_tool_call_end": "McpToolCall",
}


class CodexReader(Reader):
    host = "codex"

    def recognises(self, record: Json) -> bool:
        is_envelope = record.get("type") in ENVELOPES and "payload" in record
        return is_envelope or record.get("record_type") == "state"

    def is_companion(self, path: Path) -> bool:
        return path.name == INDEX

    def later_files(self, path: Path) -> list[Path]:
        named = ROLLOUT.fullmatch(path.name)
        return [*path.parent.glob(f"*{named['thread']}_*.jsonl*")] if named else []

    def surroundings(self, path: Path) -> str:
        """A mark of the thread's name and its earlier files. Empty for what is no rollout."""
        if not (named := ROLLOUT.fullmatch(path.name)):
            return ""
        names = _thread_names(path, named["thread"])
        mark = f":{digest(''.join(names[-1]))[:8]}" if names else ""
        if named["file"]:
            others = _near(path, f"*{named['thread']}*.jsonl*")
            mark += f":{len({other for other in others if other.name < path.name})}"
        return mark

    def read(self, path: Path, position: Position) -> Iterator[Record]:
        return as_typed(_read(path, position), _custom_prompts)


READER = CodexReader()


def _read(path: Path, position: Position) -> Iterator[Record]:
    restart_if_rewritten(path, position)
    yield from _rewind(position.reader, path)
    for line in read_lines(path, position):
        yield from _records(line, position, path)
    yield from _title(position.reader, path)


def _records(line: Json, position: Position, path: Path) -> Iterator[Record]:
    state, payload = position.reader, object_at(line, "payload")
    time = parse_time(line.get("timestamp") or line.get("created_at"))
    state["at"] = time or state.get("at") or path.stat().st_mtime
    is_header = line.get("type") == "session_meta" or ("instructions" in line and "id" in line)
    if is_header and text_at(payload or line, "id") == state.get("thread"):
        return
    if is_header and not state.get("inheriting"):
        before = state.get("thread", "")
        name, parts = "", _open(payload or line, state)
        if not before or payload.get("forked_from_id") != before:  # else both are in this file
            yield from _past(payload, state, path)
    elif is_header or _is_inherited(line, state):
        yield from _copied(line, state, path)
        return
    else:
        name, parts = _parts(line, state)
    if parts:
        name = name or f"{time or position.offset}:{_digest_of_words(parts)}"
        yield _record(state, path, name, parts, payload)


def _record(
    state: Json, path: Path, name: str, parts: list[Part], payload: object = None
) -> Record:
    thread = state.get("thread") or Path(path.name.removesuffix(".zst")).stem
    parent = state.get("parent")
    state.setdefault("opened", state["at"])
    origin = Origin(
        parent or thread,
        thread if parent else "",
        state.get("folder", ""),
        state.get("branch", ""),
        state["opened"],
        state.get("scripted", False),
    )
    source_id = text_at(payload, "item", "id") or text_at(payload, "call_id") or None
    return Record(origin, f"{thread}:{name}", source_id, state["at"], [*map(own_words, parts)])


def _digest_of_words(parts: list[Part]) -> str:
    said = (part for part in parts if isinstance(part, Said))
    return digest("".join(part.kind + part.text for part in said))


def _title(state: Json, path: Path) -> Iterator[Record]:
    """The thread's name, unless that is its first prompt, which only its first file has."""
    names = _thread_names(path, state.get("thread", "")) if state.get("turns") else []
    if not names or (len(names) == 1 and state.get("rewound")):
        return
    name, given_at = names[-1]
    if state.get("title") != (mark := digest(name + given_at)):
        state["title"] = mark
        if opening_digest(name) != state.get("first_asked"):
            yield _record(state, path, f"name:{mark}", [Said(EventKind.TITLE, name)])


def _past(meta: Json, state: Json, path: Path) -> Iterator[Record]:
    """Follows a rollout to the one it goes on from: after a rewind, or a fork's parent."""
    base, parent = object_at(meta, "history_base"), text_at(meta, "forked_from_id")
    named = ROLLOUT.fullmatch(path.name)
    if (named and named["file"]) or (base and text_at(base, "thread_id") == state["thread"]):
        state["rewound"] = True
        kept = base.get("end_ordinal_exclusive")
        state["rewind"] = [text_at(base, "thread_id"), kept if isinstance(kept, int) else 0]
        yield from _rewind(state, path)
    elif parent and not state["parent"] and not _find(path, parent):
        began = min(_time_in(parent) or state["at"], state["at"])
        state["copy"] = {**state, "thread": parent, "at": began, "opened": began, "count": 0}
        if base:
            yield _unreadable_copy(state, path)


def _rewind(state: Json, path: Path) -> Iterator[Record]:
    """The rewind that waits in the state, once the cut rollout is there to tell its time."""
    if "rewind" not in state:
        return
    base, kept = state["rewind"]
    since = _time_of_ordinal(path, base, kept) if base else 0.0  # no base: back to the start
    if since is not None:
        del state["rewind"]
        record = _record(state, path, f"rewind:{state['opened']}", [Rewound(since)])
        yield replace(record, at=state["opened"])


def _copied(line: Json, state: Json, path: Path) -> Iterator[Record]:
    """A line of a fork's copy of its parent, which is read only if the parent's rollout is gone."""
    copy, payload = state.get("copy"), object_at(line, "payload")
    if copy is None:
        return
    if line.get("type") == "session_meta":
        if text_at(payload, "id") != copy["thread"] or payload.get("forked_from_id"):
            yield _unreadable_copy(state, path)  # nothing tells its turns from an older session's
            return
        copy["at"] = min(parse_time(payload.get("timestamp")) or copy["at"], copy["at"])
        _open({"cwd": copy["folder"], **payload}, copy)
        return
    # The copy is stamped with the time of the copying, so only a turn's id tells its own.
    turn_began = min(_time_in(text_at(payload, "turn_id")), state["opened"])
    copy["at"] = max(copy["at"] + 2 * HALF_A_TICK, turn_began)
    name, parts = _parts(line, copy)
    if parts:
        copy["count"] = copy.get("count", 0) + 1
        name = name or f"copy:{copy['count']}:{_digest_of_words(parts)}"
        yield replace(_record(copy, path, name, parts, payload), copied_at=state["opened"])


def _unreadable_copy(state: Json, path: Path) -> Record:
    return replace(_record(state.pop("copy"), path, "copy", []), copied_at=state["opened"])


def _time_in(name: str) -> float:
    """When a time-ordered id was made, or 0."""
    is_timed = TIME_ORDERED_ID.match(name)
    return (is_timed and parse_time(int(name[:13].replace("-", ""), 16))) or 0.0


def _open(meta: Json, state: Json) -> list[Part]:
    thread = text_at(meta, "id")
    spawn = object_at(meta, "source", "subagent", "thread_spawn")
    parent = ""
    if "subagent" in object_at(meta, "source") or meta.get("thread_source") == "subagent":
        above = text_at(meta, "parent_thread_id") or text_at(spawn, "parent_thread_id")
        root = text_at(meta, "session_id")
        parent = (root if root != thread else "") or above or thread
    at = state["at"]
    state.clear()
    state.update(
        at=at,
        opened=at,
        thread=thread,
        parent=parent,
        folder=printable(text_at(meta, "cwd")),
        branch=text_at(meta, "git", "branch"),
        scripted=meta.get("source") in ("exec", "mcp") or meta.get("originator") == "codex_exec",
        itemised=meta.get("history_mode") == "paginated",
        inheriting=bool(meta.get("forked_from_id")) and "history_base" not in meta,
        first_ordinal=meta.get("subagent_history_start_ordinal"),
    )
    # Such a sub-agent's task is encrypted, so its name is all that says what it was for.
    name = text_at(spawn, "agent_path").rpartition("/")[2]
    return [Said(EventKind.TITLE, name.replace("_", " "))] if name else []


def _is_inherited(line: Json, state: Json) -> bool:
    """Whether the line is in a fork's copy of its parent, which has the time of the copying."""
    if not state.get("inheriting"):
        return False
    first, ordinal = state["first_ordinal"], line.get("ordinal")
    turn = text_at(line, "payload", "turn_id")
    if isinstance(first, int) and isinstance(ordinal, int):
        inherited = ordinal < first
    elif TIME_ORDERED_ID.match(turn) and TIME_ORDERED_ID.match(state["thread"]):
        inherited = turn < state["thread"]
    else:
        inherited = state["at"] - state["opened"] < COPYING_SECONDS
    state["inheriting"] = inherited
    return inherited


def _parts(line: Json, state: Json) -> tuple[str, list[Part]]:
    """The line's parts, and a name for them if they belong to a tool call."""
    payload = object_at(line, "payload")
    match line.get("type"):
        case "event_msg":
            if item := _tool_item(payload):
                call_id = text_at(item, "id")
                known = call_id in state.get("calls", [])
                return f"{call_id}:item", [] if known else item_parts(item)
            return "", _event_parts(payload, state)
        case "response_item":
            return _tool_parts(payload, state)
        case "compacted":
            return "", [Said(EventKind.SUMMARY, text_at(payload, "message"))]
        case "turn_context" if not state.get("folder"):
            state["folder"] = printable(text_at(payload, "cwd"))
    if "payload" in line:
        return "", []
    # The first versions wrote bare items.
    text = joined_text(line.get("content") or line.get("message"))
    if line.get("role") == "user":
        state["folder"] = state.get("folder") or printable(inside("cwd", text))
        return "", _asked(text, state)
    if line.get("role") == "assistant":
        return "", [Said(EventKind.REPLY, text)]
    return _tool_parts(line, state)


def _tool_item(event: Json) -> Json:
    """A finished tool call, in the shape that the current format gives it."""
    if kind := ENDINGS.get(text_at(event, "type")):
        return {**event, **object_at(event, "invocation"), "type": kind, "id": event.get("call_id")}
    item = object_at(event, "item") if event.get("type") == "item_completed" else {}
    return {} if item.get("type") in ("UserMessage", "AgentMessage") else item


def _event_parts(event: Json, state: Json) -> list[Part]:
    kind, text = event.get("type"), text_at(event, "message")
    if kind == "item_completed":
        item = object_at(event, "item")
        kind, text = text_at(item, "type"), joined_text(item.get("content"))
        # A migrated turn numbers its items, and has none for its commands.
        state["itemised"] = not text_at(item, "id").startswith("item-")
    match kind:
        case "user_message" | "UserMessage":
            return _asked(text, state)
        case "agent_message" | "AgentMessage":
            return [Said(EventKind.REPLY, text)]
        case "task_started":
            state["reviewing"] = False
            if (trigger := text_at(event, "turn_attribution", "turn_trigger")) in ("exec", "user"):
                state["scripted"] = trigger == "exec"
        case "entered_review_mode" | "exited_review_mode":
            state["reviewing"] = kind == "entered_review_mode"
        case "error" | "task_complete" if cause := text or text_at(event, "error", "message"):
            return [Said(EventKind.ERROR, cause)]
        case "turn_aborted" if event.get("reason") == "interrupted":
            return [INTERRUPTED]
        case "thread_name_updated":
            return [Said(EventKind.TITLE, text_at(event, "thread_name"))]
        case "thread_rolled_back":
            count, turns = event.get("num_turns"), state.get("turns", [])
            if isinstance(count, int) and count > 0 and turns:
                state["turns"] = turns[:-count]
                return [Rewound(turns[-count:][0])]
    return []


def _asked(text: str, state: Json) -> list[Part]:
    if not state.get("turns"):
        state.setdefault("first_asked", opening_digest(text))
    keep_recent(state, "turns", state["at"])
    by_agent = state.get("parent") or state.get("reviewing")
    return prompt_parts(text, EventKind.TASK if by_agent else EventKind.PROMPT)


def _tool_parts(item: Json, state: Json) -> tuple[str, list[Part]]:
    """Calls as the model made them. Where a turn has items, these only repeat them."""
    kind, call_id = text_at(item, "type"), text_at(item, "call_id")
    if kind in CALLS:
        call = tool_call(item)
        if not state.get("itemised") or call.purpose is Purpose.ASK:
            keep_recent(state, "calls", call_id)
            return f"{call_id}:call", [call]
    elif kind.endswith("_output") and call_id in state.get("calls", []):
        return f"{call_id}:result", [tool_result(item)]
    return "", []


def _thread_names(path: Path, thread: str) -> list[tuple[str, str]]:
    """Each name that the index has for it, with the time it was given. The latest is last."""
    # The last place is for rollouts in a folder that is linked into it.
    for folder in (*path.parents[:5], Path(AGENTS["codex"].folder())):
        with suppress(OSError):
            stat = (folder / INDEX).stat()
            if named := _names(folder / INDEX, stat.st_size, stat.st_mtime_ns).get(thread):
                return named
    return []


def _time_of_ordinal(path: Path, base: str, ordinal: int) -> float | None:
    """When the rollout called `base` came to this record. None if that file isn't there."""
    if (other := _find(path, base)) is None:
        return None
    at = 0.0
    with suppress(OSError):  # it is named when its own turn comes
        for number, line in enumerate(read_lines(other, Position())):
            at = parse_time(line.get("timestamp")) or at
            given = line.get("ordinal")
            if (given if isinstance(given, int) else number) >= ordinal:
                return at
        return at + HALF_A_TICK
    return None


def _custom_prompts(_folder: str) -> Iterator[Template]:
    """The person's prompt files, from which older versions expand `/prompts:name`."""
    for name, text in command_files(Path(AGENTS["codex"].folder()) / "prompts", ".md"):
        yield Template(f"prompts:{name}", without_front_matter(text))


def _find(path: Path, name: str) -> Path | None:
    """The rollout with this id, if it is near this one."""
    named = _near(path, f"*{name}*.jsonl*") if re.fullmatch(_ID, name) else ()
    renamed = (other for other in path.parent.glob("*.jsonl*") if not ROLLOUT.fullmatch(other.name))
    return next((p for p in chain(named, renamed) if p != path and _own_id(p) == name), None)


def _own_id(path: Path) -> str:
    """What another rollout's header calls this file."""
    if named := ROLLOUT.fullmatch(path.name):
        return named["file"] or named["thread"]
    with suppress(OSError):
        for header in first_records(path, lines=1):
            thread = text_at(header, "payload", "id")
            base = text_at(header, "payload", "history_base", "thread_id")
            return "" if base == thread else thread
    return ""


def _near(path: Path, pattern: str) -> Iterator[Path]:
    yield from path.parent.glob(pattern)
    if path.parent.name == "archived_sessions":
        live, archived = path.parent.with_name("sessions"), path.parent
    elif len(path.parents) > 3 and all(folder.name.isdigit() for folder in path.parents[:3]):
        live, archived = path.parents[3], path.parents[3].parent / "archived_sessions"
    else:
        return
    yield from live.glob(f"*/*/*/{pattern}")
    yield from archived.glob(pattern)


@lru_cache(maxsize=4)
def _names(index: Path, *_version: int) -> dict[str, list[tuple[str, str]]]:
    names: dict[str, list[tuple[str, str]]] = {}
    for line in read_lines(index, Position()):
        named = text_at(line, "thread_name"), text_at(line, "updated_at")
        names.setdefault(text_at(line, "id"), []).append(named)
    return names
