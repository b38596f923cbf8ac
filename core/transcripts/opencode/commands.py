"""The commands and skills that OpenCode expands into a prompt."""

import os
from collections.abc import Iterator
from pathlib import Path

from ...jsonc import strict
from ..fields import decoded, object_at, text_at
from ..jsonl import read_sidecar
from ..templates import Template, command_files, markdown_body, with_parents

REVIEW = Template(
    "review",
    "You are a code reviewer. Your job is to review code changes and provide actionable feedback."
    "\n\n---\n\nInput: $ARGUMENTS\n\n---\n\n## Determining What to Review $THE_REST",
)


def templates_for(folder: str) -> Iterator[Template]:
    home, above = Path(os.path.expanduser("~")), with_parents(folder)
    own = [Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "opencode")]
    own += [Path(moved)] if (moved := os.environ.get("OPENCODE_CONFIG_DIR")) else []
    own += [place / ".opencode" for place in dict.fromkeys([*above, home])]
    yield REVIEW
    for place in own:
        for kind in ("command", "commands"):
            for name, text in command_files(place / kind, ".md"):
                yield Template(name, markdown_body(text))
    for place in [*own, *above]:
        for file in ("opencode.json", "opencode.jsonc"):
            settings = decoded(strict(read_sidecar(place / file)))
            commands = {**object_at(settings, "command"), **object_at(settings, "commands")}
            yield from (Template(name, text_at(c, "template")) for name, c in commands.items())
    shared = [place / agent for place in {*above, home} for agent in (".claude", ".agents")]
    for skills in (place / kind for place in [*own, *shared] for kind in ("skill", "skills")):
        for name, text in command_files(skills, "/SKILL.md", "*"):
            yield Template(name, markdown_body(text))
