"""The demo's scripts, which are written out as transcripts and captured like real ones.

A script is one project's TOML file. Each `[[session]]` has a `title`, a `branch`, a start
(`days_ago` and a local `time`) and `steps`. Its `host` is "claude", unless it says "codex", which
has no sub-agents here. A step is one of:

    prompt | reply                  the text
    bash, output[, failed]          a command
    read | grep, output             a path or a pattern
    edit, old, new | write, content a path
    agent, steps                    a sub-agent's description; it starts with a prompt and ends
                                    with a reply

A reply cites a fact by some of its words, as `[cite integer cents]`.

The rest is a model's answer, written beforehand: the session's `goal` and `outcome`, and each
`[[session.fact]]` as llm/request.py asks for it, but with some of a fact's words as its `target`.
"""

import json
import re
import tomllib
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from importlib import resources
from typing import Any

PROJECTS = ("shop-api", "storefront", "logship")
CITATION = re.compile(r"\[cite (.+?)\]")

Table = dict[str, Any]


@dataclass(frozen=True)
class Script:
    """One session of a script."""

    project: str
    table: Table
    start: float
    folder: str  # that holds the projects

    @property
    def id(self) -> str:
        return str(stable_id(self.project, self.table["title"]))

    @property
    def cwd(self) -> str:
        return f"{self.folder}/{self.project}"

    @property
    def host(self) -> str:
        return str(self.table.get("host", "claude"))

    def steps(self, told: dict[int, str]) -> list[Table]:
        """Returns the steps with their citations filled in from `told`, the facts by id."""
        return [_cited(step, told) for step in self.table["steps"]]

    def answer(self, told: dict[int, str]) -> str:
        """Returns what a model would answer when it has read the session."""
        facts = [
            {**fact, "target": _id_of(fact["target"], told)} if "target" in fact else fact
            for fact in self.table["fact"]
        ]
        summary = {name: self.table[name] for name in ("goal", "outcome")}
        return json.dumps({"facts": facts, "summaries": [{"session": 1, **summary}]})


def all_scripts(now: float, folder: str = "/demo") -> Iterator[Script]:
    """Yields the sessions project by project, the oldest first."""
    today = date.fromtimestamp(now)
    for project in PROJECTS:
        script = resources.files(__package__).joinpath(f"{project}.toml").read_text("utf-8")
        for session in tomllib.loads(script)["session"]:
            start = datetime.combine(today - timedelta(session["days_ago"]), session["time"])
            yield Script(project, session, start.timestamp(), folder)


def _cited(step: Table, told: dict[int, str]) -> Table:
    if "reply" not in step:
        return step
    return {"reply": CITATION.sub(lambda cited: f"[m{_id_of(cited[1], told)}]", step["reply"])}


def _id_of(words: str, told: dict[int, str]) -> int:
    for fact_id, text in told.items():
        if words in text:
            return fact_id
    raise ValueError(f"a demo session names a fact that it wasn't told: {words}")


def stable_id(*parts: object) -> uuid.UUID:
    return uuid.uuid5(uuid.NAMESPACE_URL, "/".join(map(str, ("memtui-demo", *parts))))
