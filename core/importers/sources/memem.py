"""Reads memem's vault: a page for each memory, and profiles."""

import re
from pathlib import Path
from typing import Any

from ...errors import UnreadableError
from ...model import Authority, Kind, Scope, Status
from ...text.display import plural
from ...text.encoding import read_text
from ...text.markdown import front_matter
from ..records import ImportedMemory, Quote, Source
from .markdown import rules_in
from .paragraphs import plain
from .values import label, listed, moment, words

SYSTEM = "memem"
OWN_PROMPTS = ("=== BEGIN CONVERSATION ===", "<task-notification")
RELATED = re.compile(r"^## Related\s*(?:^[-*] *\[\[.*\s*)*\Z", re.MULTILINE)
KINDS = {"type:insight": Kind.LESSON, "type:skill": Kind.LESSON}
SECTIONS = {
    "Preferences": Kind.PREFERENCE,
    "Conventions": Kind.CONVENTION,
    "Stack & Structure": Kind.STACK,
}


def is_page(fields: dict[str, Any]) -> bool:
    return "id" in fields and bool({"source_type", "schema_version", "importance"} & {*fields})


def is_root(folder: Path) -> bool:
    has_pages = any(is_page(front_matter(read_text(page))[0]) for page in _pages(folder)[:5])
    return has_pages or any(folder.glob("profiles/profile_*.md"))


def _pages(root: Path) -> list[Path]:
    return sorted(root.glob("memories/[!.]*.md"))


def read(root: Path) -> Source:
    found = read_pages(_pages(root))
    for profile in sorted(root.glob("profiles/profile_*.md")):
        found.memories += _profile(profile)
    return found


def read_pages(pages: list[Path]) -> Source:
    found, own_prompts = Source(SYSTEM), 0
    links = []
    for page in pages:
        fields, body = front_matter(text := read_text(page))
        if not fields and text.lstrip().startswith("---"):
            raise UnreadableError(f"{page} is damaged: its front matter has no end.")
        if any(mark in body for mark in OWN_PROMPTS):
            own_prompts += 1
            continue
        found.memories.append(memory := _memory(page, fields, body))
        links.append((memory, listed(fields.get("contradicts"))))
    by_prefix = {memory.key[:8]: memory.key for memory in found.memories}
    for memory, rivals in links:
        memory.replaced_by = by_prefix.get(memory.replaced_by[:8], "")
        found.clashes += [(by_prefix[r[:8]], memory.key, "") for r in rivals if r[:8] in by_prefix]
    if own_prompts:
        found.notes.append(f"Left out {plural(own_prompts, 'page')} of memem's own prompts.")
    return found


def _memory(page: Path, fields: dict[str, Any], body: str) -> ImportedMemory:
    said = RELATED.sub("", body).strip() or words(fields.get("title"))
    tags, project = listed(fields.get("tags")), words(fields.get("project"))
    ended_at = moment(fields.get("invalid_at")) or moment(fields.get("valid_to"))
    # A superseded memory still says `status: active`.
    if words(fields.get("invalid_at")) or label(fields.get("status")) == "deprecated":
        status = Status.SUPERSEDED
    else:  # an episode tells what happened once, not what holds
        status = Status.PROPOSED if "type:episodic" in tags else Status.CURRENT
    is_global, is_typed = project in ("", "general"), label(fields.get("source_type")) == "user"
    return ImportedMemory(
        key=words(fields.get("id")) or page.stem,
        text=plain(said),
        file=page,
        line=len(body) - len(body.lstrip("\n")) + 1,
        at=moment(fields.get("valid_at")) or moment(fields.get("created")),
        confirmed_at=moment(fields.get("updated")) if status is Status.CURRENT else None,
        quotes=[Quote(said, session=words(fields.get("source_session")))],
        authority=Authority.PERSON if is_typed else Authority.AGENT,
        status=status,
        ended_at=ended_at,
        replaced_by=words(fields.get("replaced_by")),
        scope=Scope.GLOBAL if is_global else Scope.PROJECT,
        project="" if is_global else project,
        kind=next((KINDS[tag] for tag in tags if tag in KINDS), None),
        keywords=(*listed(fields.get("keys")), *(tag for tag in tags if ":" not in tag)),
        paths=listed(fields.get("paths")),
    )


def _profile(page: Path) -> list[ImportedMemory]:
    project = page.stem.removeprefix("profile_")
    return [
        ImportedMemory(
            key=f"{page.name}:{rule.quote}",
            text=rule.text,
            file=page,
            line=rule.line,
            at=page.stat().st_mtime,
            quotes=[Quote(rule.quote)],
            scope=Scope.GLOBAL if project == "user" else Scope.PROJECT,
            project="" if project == "user" else project,
            kind=SECTIONS.get(rule.heading),
        )
        for rule in rules_in(read_text(page))
        if rule.listed
    ]
