"""A checkout's main choices, put together from all its manifests."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..model import Kind
from ..repo.manifests import Excluded, read_checkout
from .catalogue import TOPICS, Topic
from .detect import WIDTH, Finding, findings_in

# What these folders use may be in use, but is not the project's choice.
ASIDE = re.compile(
    r"(?:^|/)_*(?:examples?|samples?|demos?|fixtures?|testdata|tests?|specs?|templates?|docs?"
    r"|bench(?:marks?|es)?|playgrounds?|sandbox|archived?|external|deps)_*/",
    re.IGNORECASE,
)
MOST_MEMBERS = 3  # with more, it is a library that supports them all
STYLE_OF = {"Node.js": "JavaScript", "TypeScript": "JavaScript"}


@dataclass(frozen=True)
class Choice:
    """The wording of one stack fact, and the findings behind it."""

    text: str
    findings: tuple[Finding, ...]  # the best for each member

    @property
    def topic(self) -> Topic:
        return self.findings[0].topic

    @property
    def kind(self) -> Kind:
        return Kind.CONVENTION if self.topic.is_style else Kind.STACK


@dataclass(frozen=True)
class Survey:
    """All findings in a checkout."""

    findings: list[Finding]  # the shallowest first
    files: list[str]
    unreadable: dict[str, str]
    is_whole: bool

    def on(self, topic: Topic) -> list[Finding]:
        return [finding for finding in self.findings if finding.topic is topic]

    def firm(self, topic: Topic) -> list[Finding]:
        return [finding for finding in self.on(topic) if finding.is_firm]

    def sees_all_of(self, topic: Topic) -> bool:
        """Whether what it didn't find can be taken to be absent."""
        return self.is_whole if topic.by_files else self.sees_all

    @property
    def sees_all(self) -> bool:
        return self.is_whole and all(map(ASIDE.search, self.unreadable))

    @property
    def languages(self) -> set[str]:
        found = (f.member for f in self.findings if f.topic.is_language and f.is_firm)
        return {STYLE_OF.get(name, name) for name in found}

    def choices(self) -> Iterator[Choice]:
        for topic in TOPICS.values():
            firm = self.firm(topic)
            for language in dict.fromkeys(finding.language for finding in firm):
                if choice := self._choice([f for f in firm if f.language == language]):
                    yield choice

    def _choice(self, firm: list[Finding]) -> Choice | None:
        topic, members = firm[0].topic, sorted({f.member for f in firm}, key=str.lower)
        best = [_best([f for f in firm if f.member == member]) for member in members]
        if len(best) > MOST_MEMBERS or (topic.is_style and len({f.saying for f in firm}) > 1):
            return None
        if topic.is_style and not firm[0].language and self._has_exceptions(firm[0]):
            return None
        if topic.name == "Node.js" and not best[0].number and self.firm(TOPICS["TypeScript"]):
            return None  # it goes without saying
        *others, last = map(_named, best)
        names = f"{', '.join(others)} and {last}" if others else last
        wording = topic.several if others and topic.several else topic.fact
        language = f"{firm[0].language} code".strip()
        text = wording.format(names, language=language[0].upper() + language[1:])
        return Choice(text, tuple(best))

    def _has_exceptions(self, general: Finding) -> bool:
        is_for_gofmt = "Go" in self.languages and general.member != "tabs"
        return is_for_gofmt or any(f.saying != general.saying for f in self.firm(general.topic))


def survey(root: str | Path, is_excluded: Excluded = None) -> Survey:
    """Reads a checkout's manifests into findings."""
    checkout = read_checkout(Path(root), is_excluded)
    findings = [
        replace(finding, is_firm=False) if ASIDE.search(file.path) else finding
        for file in checkout.manifests
        for finding in findings_in(file)
    ]
    files = [file.path for file in checkout.manifests]
    return Survey(_without_leftovers(findings), files, checkout.unreadable, checkout.is_whole)


def is_worded_for(text: str, finding: Finding) -> bool:
    """Whether a text has our wording for a finding's topic, with any of its members."""
    topic, language = finding.topic, f"{finding.language} code".strip()
    forms = (form.format("\0", language=language) for form in (topic.fact, topic.several) if form)
    fits = any(text.lower().startswith(form.partition("\0")[0].lower()) for form in forms)
    return fits and (topic.is_style or any(f" {member}" in text for member in topic.members))


def _without_leftovers(findings: list[Finding]) -> list[Finding]:
    """Doubts two rival lock files in one folder. Only `packageManager` says which is left over."""
    rivals: dict[tuple[Topic, str], list[Finding]] = {}
    for finding in findings:
        if finding.is_firm and finding.topic.by_files and finding.topic.name != "CI":
            rivals.setdefault((finding.topic, finding.path.rpartition("/")[0]), []).append(finding)
    doubtful = {
        finding
        for group in rivals.values()
        if len({finding.member for finding in group}) > 1
        for finding in group
        if not finding.path.endswith("package.json")
    }
    return [replace(f, is_firm=False) if f in doubtful else f for f in findings]


def _best(findings: list[Finding]) -> Finding:
    """The finding to cite: with a version if the files agree on one, a floor before a pin."""
    for is_floor in (True, False):
        numbered = [f for f in findings if f.number and f.is_floor is is_floor]
        if len({finding.number for finding in numbered}) == 1:
            return numbered[0]
    return replace(findings[0], number="", is_floor=False)


def _named(finding: Finding) -> str:
    if finding.member == WIDTH:
        return finding.number
    if finding.topic.is_style:
        return f"{finding.number} {finding.member}".strip()
    name = f"{finding.member} {finding.number}".strip()
    return f"{name} or later" if finding.is_floor else name
