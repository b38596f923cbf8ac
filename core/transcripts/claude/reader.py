"""Claude Code's transcripts: which session each record belongs to, and which records count."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...model import EventKind
from ...text.display import printable
from ..base import HALF_A_TICK, Origin, Part, Position, Record, Rewound, Said
from ..fields import Json, decoded, digest, parse_time, record_key, text_at
from ..jsonl import read_lines, read_sidecar
from ..labels import LABELS
from .messages import assistant_parts, is_from_person, prompt_parts, user_parts
from .rewinds import rewound_since

OWN_TYPES = {"summary": "leafUuid", "file-history-snapshot": "messageId"}
SESSION_TYPES = {"user", "assistant", "system", "attachment", "queue-operation", "mode"}
SESSION_TYPES |= {"permission-mode", "ai-title", "custom-title", "last-prompt", "progress"}


class ClaudeReader:
    host = "claude"
    label = LABELS[host]

    def recognises(self, head: list[Json]) -> bool:
        return any(
            ("sessionId" in record and kind in SESSION_TYPES) or OWN_TYPES.get(kind) in record
            for record in head
            if (kind := text_at(record, "type"))
        )

    def is_companion(self, path: Path) -> bool:
        return path.name.startswith("agent-") and path.name.endswith(".meta.json")

    def read(self, path: Path, position: Position) -> Iterator[Record]:
        for line in read_lines(path, position):
            yield from _records(line, position.reader, path)


def records_in(lines: Iterable[Json], state: dict[str, Any], path: Path) -> Iterator[Record]:
    """For a transcript's lines that another system has kept."""
    return (record for line in lines for record in _records(line, state, path))


def _records(line: Json, state: dict[str, Any], path: Path) -> Iterator[Record]:
    """`state` carries what later lines leave out: the time, the session and its folder."""
    time = parse_time(text_at(line, "timestamp"))
    at = state["at"] = time or state.get("at", 0.0)
    session = state["session"] = text_at(line, "sessionId") or state.get("session") or path.stem
    session = text_at(line, "forkedFrom", "sessionId") or session
    if time and "sessionId" in line:
        state.setdefault("opened", {}).setdefault(session, time)
    if folder := text_at(line, "cwd") or text_at(line, "project"):
        state["folder"] = printable(folder)
    state["branch"] = text_at(line, "gitBranch") or state.get("branch", "")

    subagent = _subagent(line, state) if line.get("isSidechain") is True else ""
    parts = _parts(line, state, bool(subagent))
    since = rewound_since(line, state, time) if time and not subagent else None
    if not parts and since is None:
        return
    if subagent and not state.get("described"):
        state["described"] = True
        if description := _description(path):
            parts.append(Said(EventKind.TITLE, description))
    at = at or path.stat().st_mtime
    origin = Origin(
        session,
        subagent,
        state.get("folder", ""),
        state["branch"],
        state.get("opened", {}).get(session, at),
        _is_scripted(line),
    )
    source_id = text_at(line, "uuid") or None
    key = record_key(line, source_id, session)
    if since is not None:
        yield Record(origin, f"{key}:rewind", None, at - HALF_A_TICK, [Rewound(since)])
    if parts:
        yield Record(origin, key, source_id, at, parts)


def _parts(line: Json, state: dict[str, Any], in_subagent: bool) -> list[Part]:
    match line.get("type"):
        case "user":
            parts = user_parts(line, in_subagent)
            state["warming_up"] = parts == [Said(EventKind.TASK, "Warmup")]
            queued = state.get("queued", [])
            if queued and (mark := _prompt_digest(parts)) in queued:
                queued.remove(mark)  # already read from its attachment
                return []
            return [] if state["warming_up"] else parts
        case "assistant":
            state.pop("queued", None)
            if in_subagent and _is_warm_up_reply(line, state):
                return []
            return assistant_parts(line)
        case "attachment" if text_at(line, "attachment", "type") == "queued_command":
            queued = line["attachment"]
            if queued.get("commandMode", "prompt") != "prompt" or not is_from_person(queued):
                return []
            parts = prompt_parts(queued.get("prompt"), in_subagent)
            state.setdefault("queued", []).append(_prompt_digest(parts))
            return parts
        case "system" if line.get("subtype") == "api_error":
            cause = text_at(line, "error", "error", "error", "message")
            return [Said(EventKind.ERROR, f"API error: {cause or 'the request failed'}")]
        case "custom-title":
            state["named"] = True
            return [Said(EventKind.TITLE, text_at(line, "customTitle"))]
        case "ai-title" if not state.get("named"):
            return [Said(EventKind.TITLE, text_at(line, "aiTitle"))]
    return []


def _is_scripted(line: Json) -> bool:
    """`claude -p` and the SDKs. The editor extensions use the SDK too, but a person types."""
    entrypoint = text_at(line, "entrypoint")
    return entrypoint.startswith("sdk") or (not entrypoint and line.get("promptSource") == "sdk")


def _is_warm_up_reply(line: Json, state: dict[str, Any]) -> bool:
    """Version 2.0 starts idle sub-agents that only say hello, with or without a `Warmup` task."""
    unasked = line.get("parentUuid") is None
    ended = text_at(line, "message", "stop_reason") == "end_turn"
    return bool(state.get("warming_up")) or (unasked and ended)


def _subagent(line: Json, state: dict[str, Any]) -> str:
    if agent_id := text_at(line, "agentId"):
        return agent_id
    # Version 1 writes sub-agents into the main file, told apart only by their chains of parents.
    tips: dict[str, str] = state.setdefault("tips", {})
    uuid = text_at(line, "uuid")
    tips[uuid] = tips.get(text_at(line, "parentUuid")) or uuid or "sidechain"
    for stale in list(tips)[:-64]:
        del tips[stale]
    return tips[uuid]


def _description(path: Path) -> str:
    return text_at(decoded(read_sidecar(path.with_suffix(".meta.json"))), "description")


def _prompt_digest(parts: list[Part]) -> str:
    return digest("".join(part.text for part in parts if isinstance(part, Said)))
