"""memory-mason's raw logs: a folder to a day, and entries that run to the next one's heading."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from ...model import EventKind
from ...text.encoding import read_text
from ...transcripts.base import Origin, Part, Purpose, Record, Said, ToolCall, ToolResult
from ...transcripts.fields import decoded, digest
from ..records import Log
from ..text_files import moment, words

HEADER = re.compile(r"^\*\*(session_id|source|project|started):\*\* *(.*?) *$", re.MULTILINE)
ENTRY = re.compile(
    r"^\*\*\[((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d)\] (.+?)\*\* *$|^## Session \[.*?\] .* / .*$",
    re.MULTILINE,
)
CONTINUED = re.compile(r"\A\s*> \[!continued\].*\n(?:>.*\n)*\n?")
NEXT_HEADER = re.compile(r"^(?:## Session \w+\s*)?^\*\*session_id:\*\*.*", re.MULTILINE | re.DOTALL)
SPEAKERS = {"UserPrompt": EventKind.PROMPT, "AssistantReply": EventKind.REPLY}
WITHHELD = "prompt withheld:"
QUARTER_HOUR = 900


@dataclass(frozen=True)
class RawFile:
    path: Path
    session: str
    host: str
    project: str
    started_at: float | None


def raw_files(root: Path) -> dict[str, RawFile]:
    """By `day/name`. The folder is listed, since `meta.json` loses entries."""
    files: dict[str, RawFile] = {}
    series: dict[str, dict[str, str]] = {}
    for path in sorted(root.glob("_raw/????-??-??/*[0-9].md")):
        day, text = path.parent.name, read_text(path)
        if moment(day) is None:
            continue
        head = text[: found.start()] if (found := ENTRY.search(text)) else text
        # A later part has the first one's header. In the older layout a day is one session.
        name = path.stem.split("-")[1] if path.stem.count("-") == 2 else day
        header = series.setdefault(name, {} if name == day else dict(HEADER.findall(head)))
        files[f"{day}/{path.stem}"] = RawFile(
            path,
            header.get("session_id") or f"mason-{name}",
            header.get("source", "claude").lower().split("-")[0] or "claude",
            header.get("project") or dict(HEADER.findall(head)).get("project", ""),
            moment(header.get("started")),
        )
    return files


def raw_logs(files: list[RawFile]) -> Iterator[Log]:
    sessions = defaultdict(list)
    for file in files:
        sessions[file.session].append(file)
    for parts in sessions.values():
        if records := [*_records(parts)]:
            yield Log(parts[0].host, records)


def _entries(files: list[RawFile]) -> list[tuple[datetime, str, str]]:
    """Local time, kind and text. What closes a session only repeats it, and has no kind."""
    entries: list[tuple[datetime, str, str]] = []
    for file in files:
        text = read_text(file.path)
        continued = CONTINUED.match(text)
        head, *rest = ENTRY.split(text[continued.end() if continued else 0 :])
        if continued and entries:
            entries[-1] = (*entries[-1][:2], entries[-1][2] + head)
        for time, kind, body in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            local = datetime.fromisoformat(f"{file.path.parent.name}T{time or '00:00'}")
            entries.append((local, kind or "", NEXT_HEADER.sub("", body)))
    return [entry for entry in entries if entry[1]]


def _records(files: list[RawFile]) -> Iterator[Record]:
    first, entries = files[0], _entries(files)
    if not entries:
        return
    offset = _utc_offset(entries[0][0], first.started_at)
    times = [local.replace(tzinfo=UTC).timestamp() - offset for local, _, _ in entries]
    origin = Origin(first.session, folder=first.project, opened_at=times[0])
    for at, (local, kind, body) in zip(times, entries, strict=True):
        key = f"{first.session}:{digest(f'{local}{kind}{body.strip()}')}"
        yield Record(origin, key, None, at, _parts(key, kind, body.strip()))


def _utc_offset(first_entry: datetime, started_at: float | None) -> float:
    """Entries are in the writer's time zone, which the header's UTC time gives away."""
    as_utc = first_entry.replace(tzinfo=UTC).timestamp()
    if started_at is not None:
        offset = round((as_utc - started_at) / QUARTER_HOUR) * QUARTER_HOUR
        if abs(as_utc - started_at - offset) < 120 and abs(offset) <= 14 * 3600:
            return offset
    return as_utc - first_entry.timestamp()


def _parts(key: str, kind: str, body: str) -> list[Part]:
    if kind in SPEAKERS:
        return [Said(EventKind.NOTICE if body.startswith(WITHHELD) else SPEAKERS[kind], body)]
    output = decoded(body)
    if "stdout" in output:
        body = "\n".join(filter(None, (words(output.get(name)) for name in ("stdout", "stderr"))))
    return [ToolCall(key, kind, Purpose.OTHER, "", {}), ToolResult(key, body, failed=False)]
