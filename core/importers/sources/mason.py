"""Reads memory-mason's vault: its pages, leniently since a model wrote them, and its raw logs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ...model import EventKind, Kind, Status
from ...text.encoding import read_text
from ...text.markdown import front_matter
from ...transcripts.base import Origin, Part, Purpose, Record, Said, ToolCall, ToolResult
from ...transcripts.fields import decoded, digest
from ..records import ImportedMemory, Log, Quote, Source
from .markdown import rules_in
from .paragraphs import plain
from .values import listed, moment, words

SYSTEM = "memory-mason"
KINDS = {"decision": Kind.DECISION, "gotcha": Kind.LESSON}
CONFIDENCES = {"low": 0.5, "medium": 0.8}
LABEL = re.compile(r"\\?\[(decision|fact|gotcha|method)\\?\] *", re.IGNORECASE)
TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)")
LAST_TAGS = re.compile(r"(?: #[^\W\d][\w/-]*)+$")
WIKILINK = re.compile(r"\[\[(?:[^\]|]*/)?([^\]|#]*)[^\]|]*(?:\|([^\]]*))?\]\]")
SUPERSEDES = re.compile(r"^\W*supersedes:? *(\[\[.*?\]\])", re.IGNORECASE | re.MULTILINE)
CALLOUT = re.compile(r"^[ \t]*> *\\?\[!(\w+)\\?\](.*(?:\n[ \t]*>.*)*)", re.MULTILINE)
# In a raw log, an entry runs up to the heading of the next.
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


def is_page(fields: dict[str, Any]) -> bool:
    return fields.get("type") == "concept" and bool({"sources", "has_contradiction"} & {*fields})


def is_root(folder: Path) -> bool:
    pages = sorted(folder.glob("concepts/[!.]*.md"))[:5]
    has_logs = any(folder.glob("_raw/????-??-??/*.md"))
    return has_logs or any(is_page(front_matter(read_text(page))[0]) for page in pages)


def read(root: Path) -> Source:
    raw = _raw_files(root)
    found = read_concepts(sorted(root.glob("concepts/[!.]*.md")), raw)
    summaries = {}
    for page in sorted(root.glob("sessions/[!.]*.md")):
        fields, body = front_matter(read_text(page))
        session = words(fields.get("session_id"))
        for memory in _bullets(page, fields, body, "decisions", raw):
            memory.kind = Kind.DECISION
            memory.quotes = [Quote(memory.quotes[0].text, session=session)]
            found.memories.append(memory)
        story = (rule.text for rule in rules_in(body) if rule.heading.lower() == "what happened")
        summaries[session] = (next(story, ""), words(fields.get("outcome")))
    found.projects = {file.project for file in raw.values()}
    found.logs = _raw_logs([*raw.values()], summaries)
    return found


def read_concepts(pages: list[Path], raw: dict[str, RawFile]) -> Source:
    found = Source(SYSTEM)
    concepts: dict[str, list[ImportedMemory]] = {}
    successors: dict[str, str] = {}
    for page in pages:
        fields, body = front_matter(read_text(page))
        points = concepts[page.stem] = _bullets(page, fields, body, "key points", raw)
        found.memories += points
        for callout in CALLOUT.finditer(body):
            if callout[1].lower() == "contradiction":
                _dispute(found, points, body.count("\n", 0, callout.start()) + 1, callout[2])
        if words(fields.get("invalid_at")) or fields.get("superseded_by"):
            successor = _slug(fields.get("superseded_by"))
            successors[page.stem] = successor or successors.get(page.stem, "")
        successors |= {_slug(link): page.stem for link in SUPERSEDES.findall(body)}
    for slug, successor in successors.items():
        for point in concepts.get(slug, ()):
            point.status = Status.SUPERSEDED
            if later := concepts.get(successor):
                point.replaced_by = max(later, key=lambda new: _shared(new.text, point.text)).key
    return found


def _slug(link: object) -> str:
    while isinstance(link, list) and link:  # YAML takes an unquoted [[link]] for lists
        link = link[0]
    return words(link).strip("[]").split("|")[0].rpartition("/")[2].removesuffix(".md")


def _bullets(
    page: Path, fields: dict[str, Any], body: str, heading: str, raw: dict[str, RawFile]
) -> list[ImportedMemory]:
    names = ("/".join(name.strip("[]").split("/")[-2:]) for name in listed(fields.get("sources")))
    sources = [file for name in names if (file := raw.get(name.removesuffix(".md")))]
    projects = {file.project for file in sources or raw.values()} - {""}
    level = words(fields.get("confidence")).lower()
    model = ImportedMemory(
        file=page,
        at=moment(fields.get("created")) or moment(fields.get("date")),
        confirmed_at=moment(fields.get("updated")),
        status=Status.PROPOSED if level == "low" else Status.CURRENT,
        ended_at=moment(fields.get("invalid_at")),
        project=projects.pop() if len(projects) == 1 else words(fields.get("project")),
        confidence=CONFIDENCES.get(level, 1.0),
    )
    memories = []
    body = CALLOUT.sub(lambda callout: "\n" * callout[0].count("\n"), body)
    for rule in rules_in(body):
        if rule.listed and rule.heading.lower() == heading:
            label = LABEL.match(rule.quote)
            text = LAST_TAGS.sub("", plain(rule.quote[label.end() if label else 0 :]))
            text = TAG.sub(r"\1", WIKILINK.sub(lambda link: link[2] or link[1], text))
            memory = replace(model, key=f"{page.stem}:{text}", text=text, line=rule.line)
            memory.quotes = [Quote(rule.quote, session=sources[0].session if sources else "")]
            memory.kind = KINDS.get(label[1].lower()) if label else None
            memory.keywords = tuple(TAG.findall(rule.quote))
            memories.append(memory)
    return memories


def _dispute(found: Source, points: list[ImportedMemory], line: int, callout: str) -> None:
    """The callout follows one side. The other is the point that it shares the most words with."""
    if not (before := [point for point in points if (point.line or 0) < line]):
        return
    disputed = before[-1]
    rest = " ".join(_words(callout) - _words(disputed.text))
    rival = max(points, key=lambda point: _shared(point.text, rest))
    if _shared(rival.text, rest):
        found.clashes.append((disputed.key, rival.key, disputed.file.stem.replace("-", " ")))
    elif disputed.status is Status.CURRENT:
        disputed.status = Status.PROPOSED


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]{4,}|\b\d+\b(?![-/.]\w)", text.lower())) - {"says", "while"}


def _shared(a: str, b: str) -> int:
    return len(_words(a) & _words(b))


def _raw_files(root: Path) -> dict[str, RawFile]:
    """Lists the raw logs by `day/name`. `meta.json` is not used, since it loses entries."""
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


def _raw_logs(files: list[RawFile], summaries: dict[str, tuple[str, str]]) -> Iterator[Log]:
    sessions = defaultdict(list)
    for file in files:
        sessions[file.session].append(file)
    for session, parts in sessions.items():
        if records := [*_records(parts)]:
            yield Log(parts[0].host, records, *summaries.get(session, ("", "")))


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
