"""Splits a prompt into what the person typed, what they pasted, and what a program wrote.

These marks stand in the text, so they are the same for every agent. A file or a paste can hold a
closing tag of its own. So when a tag closes more often than it opens, the last one counts.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

PASTE_MARK = "[Pasted text]"  # stands in a prompt for each paste
PROGRAM_TAGS = (
    "memtui-context",
    "system-reminder",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "local-command-caveat",
    "task-notification",
    "user-prompt-submit-hook",
    "session-start-hook",
    "claude-mem-context",
    # Codex
    "environment_context",
    "hook_prompt",
    "recommended_plugins",
    "subagent_notification",
    "user_instructions",
    # Gemini CLI
    "hook_context",
    "loaded_context",
    "session_context",
    "system_note",
    # Copilot CLI
    "current_datetime",
    "system_notification",
    "system_reminder",
    # Apps that wrap an agent
    "system_instruction",
    "system_instructions",
    "system-instruction",
    "system-instructions",
)
_ATTRIBUTES = r"(?: [^<>\n]{0,200}?)?"
# Gemini CLI escapes the angle brackets in a hook's text.
_PROGRAM_TAG = re.compile(
    rf"(?:<|&lt;)(?P<closes>/?)(?P<name>{'|'.join(PROGRAM_TAGS)}){_ATTRIBUTES}(?:>|&gt;)"
)
_PASTE_TAG = re.compile(r'<(?P<closes>/?)(?P<name>pasted_content(?: id="[^"<>\n]{0,80}")?)>')
# Any other wrapper's tag. Unlike HTML's and a person's, its name has several words.
_WRAPPER_TAG = re.compile(
    r"(?:^[ \t]{0,8}<(?!/)|<(?P<closes>/))"
    rf"(?P<name>(?i:system|[a-z]{{1,30}}(?:[_-][a-z]{{1,30}}){{1,4}})){_ATTRIBUTES}>",
    re.MULTILINE,
)
_AROUND_TYPED_WORDS = re.compile(r"user[_-](?:query|input|request|message|prompt)", re.IGNORECASE)
_SHOWS_A_FILE = re.compile(
    r"\b(?:contents? of|the file|selected|snippet|was modified|lines? \d)|\d[→\t]", re.IGNORECASE
)
# Claude Code opens a session so when a plan is approved with a cleared context.
_PLAN_TITLE = re.compile(
    r"Implement the following plan:\s+#+ +(?:(?:Implementation )?Plan ?[:—-] +)?(?P<title>.+)"
)
_LEADING_BLOCKS = re.compile(r"(?:\s*<([\w-]{1,40})(?: [^<>\n]{0,200})?>.*?</\1>)+", re.DOTALL)
IMAGE_MARK = re.compile(r"\[Image(?: #\d{1,4})?\]")
_LEADING_IMAGES = re.compile(rf"(?:{IMAGE_MARK.pattern}\s*)+")
# "/tmp is full" and "$total is wrong" call nothing.
_CALL = re.compile(
    r"""(?P<name>[/$](?:memtui:)?memtui[-:][a-z-]+|/plan)(?:\s+|$)
    |(?P<other>/[a-z][\w:-]{1,60}|\$[a-z]\w{0,30}[-:][\w:-]{1,60})\s+
    (?=[A-Z][a-z]|(?:we|i|our|from\ now)\b)""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    is_pasted: bool = False  # or attached: it is kept, but is nobody's word


@dataclass(frozen=True, slots=True)
class Prompt:
    """A prompt as it is stored."""

    call: str  # the command or skill that it calls by name, such as `/plan`
    typed: str  # with PASTE_MARK in place of each paste
    pastes: list[str]


def without_program_text(text: str) -> str:
    """Any message or output, less the blocks that an agent's program put into it."""
    return "".join(span.text for span in _own_spans(text))


def without_program_blocks(blocks: list[str]) -> list[str]:
    """The blocks of a message, less those that are a program's from end to end, whatever they hold.

    One block alone may also be the person's words between two reminders.
    """

    def is_a_programs(block: str) -> bool:
        tags = list(_PROGRAM_TAG.finditer(block := block.strip()))
        if len(tags) < 2 or tags[0].start() or tags[-1].end() < len(block):
            return False
        return tags[0]["name"] == tags[-1]["name"]

    own = [block for block in blocks if not is_a_programs(block)]
    return own or blocks


def with_doubt_marked(prompt: str) -> str:
    """The prompt less its program's blocks. What may still be a part of one is marked as pasted."""
    return "".join(
        f"<pasted_content>{span.text}</pasted_content>" if span.is_pasted else span.text
        for span in _own_spans(prompt)
    )


def split_prompt(text: str) -> Prompt:
    """Splits text that is free of a program's blocks into its call, typed words and pastes."""
    typed, pastes = text, []
    if "<" in text:
        spans = [span for outer in _paste_spans(text) for span in _wrapper_spans(outer)]
        pastes = [span.text.strip("\n") for span in spans if span.is_pasted]
        if len(spans) > 1 or pastes:
            shown = (PASTE_MARK if span.is_pasted else span.text.strip() for span in spans)
            typed = "\n\n".join(filter(None, shown))
    if (images := _LEADING_IMAGES.match(typed)) and images.end() < len(typed):
        typed = typed[images.end() :]
    if call := _CALL.match(typed):
        return Prompt(call["name"] or call["other"], typed[call.end() :], pastes)
    return Prompt("", typed, pastes)


def stored_prompt(text: str) -> Prompt:
    """The parts of a prompt from the store, where format 1 left the tags in."""
    return split_prompt(with_doubt_marked(text))


def gist(prompt: str, paste: str = "") -> str:
    """What a title or a goal is drawn from: the typed words, or failing those the first paste."""
    parts = stored_prompt(prompt)
    typed = IMAGE_MARK.sub("", parts.typed.replace(PASTE_MARK, "")).strip()
    if blocks := _LEADING_BLOCKS.match(typed):
        typed = typed[blocks.end() :].strip() or typed
    if plan := _PLAN_TITLE.match(typed):
        return plan["title"]
    return typed or _WRAPPER_TAG.sub("", next(iter(parts.pastes), paste)).strip()


@dataclass(slots=True)
class _Block:
    name: str
    start: int
    inside: int
    inside_end: int = -1  # never closed
    end: int = -1


def _blocks(text: str, tags: re.Pattern[str]) -> list[_Block]:
    """The blocks in order, with those that overlap joined. One that is never closed joins none."""
    found: list[_Block] = []
    latest: dict[str, _Block] = {}
    for tag in tags.finditer(text):
        block = latest.get(tag["name"])
        if tag["closes"] and block:
            block.inside_end, block.end = tag.span()
        elif not tag["closes"] and (block is None or block.end >= 0):
            found.append(_Block(tag["name"], tag.start(), tag.end()))
            latest[tag["name"]] = found[-1]
    blocks: list[_Block] = []
    outer = _Block("", 0, 0)
    for block in found:
        if block.start >= outer.end:
            blocks.append(block)
            outer = block if block.end >= 0 else outer
        elif block.end > outer.end:
            outer.inside_end, outer.end = block.inside_end, block.end
    return blocks


def _own_spans(text: str) -> list[Span]:
    """What lies between a program's blocks. A tag that is never closed was only mentioned."""
    if "<" not in text and "&lt;" not in text:
        return [Span(text)]
    blocks = [block for block in _blocks(text, _PROGRAM_TAG) if block.end >= 0]
    spans, done = [], 0
    shows_a_file: set[str] = set()
    last = {block.name: block for block in blocks}
    for block in blocks:
        # Between a block that shows a file and another of its kind, the file may be going on.
        between = text[done : block.start]
        spans.append(Span(between, is_pasted=bool(shows_a_file and between.strip())))
        done = block.end
        if block is last[block.name]:
            shows_a_file.discard(block.name)
        elif block.name.startswith("ide_") or _SHOWS_A_FILE.search(text, block.inside, done):
            shows_a_file.add(block.name)
    return [*spans, Span(text[done:])]


def _paste_spans(text: str) -> Iterator[Span]:
    """Marks the pastes. One that lost a tag, as when a long prompt is cut, runs to that end."""
    done, blocks = 0, _blocks(text, _PASTE_TAG)
    for tag in _PASTE_TAG.finditer(text, 0, blocks[0].start if blocks else len(text)):
        yield Span(text[done : tag.start()], is_pasted=True)
        done = tag.end()
    for block in blocks:
        is_unclosed = block.end < 0
        if is_unclosed and not text.startswith("\n", block.inside):  # only mentioned
            continue
        yield Span(text[done : block.start])
        yield Span(text[block.inside : None if is_unclosed else block.inside_end], is_pasted=True)
        if is_unclosed:
            return
        done = block.end
    yield Span(text[done:])


def _wrapper_spans(span: Span) -> Iterator[Span]:
    """Marks an unknown wrapper's blocks at either end. In between, a tag is part of some code."""
    text = span.text
    found = [] if span.is_pasted else _blocks(text, _WRAPPER_TAG)
    blocks = [block for block in found if block.end >= 0]
    start, end, first, last = 0, len(text), 0, len(blocks)
    while first < last and not text[start : blocks[first].start].strip():
        start, first = blocks[first].end, first + 1
    while first < last and not text[blocks[last - 1].end : end].strip():
        end, last = blocks[last - 1].start, last - 1
    # With words outside it, a block around "the user's query" is only more pasted text.
    unwraps = not text[start:end].strip()

    def of(block: _Block) -> Span:
        if unwraps and _AROUND_TYPED_WORDS.fullmatch(block.name):
            return Span(text[block.inside : block.inside_end])
        return Span(text[block.start : block.end], is_pasted=True)

    yield from map(of, blocks[:first])
    yield Span(text[start:end], span.is_pasted)
    yield from map(of, blocks[last:])
