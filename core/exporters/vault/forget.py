"""Takes what was forgotten out of every vault that we wrote."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...errors import MemtuiError
from ...maintenance.erasure import erasure_of
from ...maintenance.forget import ForgetPlan
from ...store.database import Store
from ...store.tombstones import BLANK
from ...store.vaults import list_vaults, promise_erasures
from ...text.display import plural
from .folder import files_in, note_text, read
from .manifest import Manifest, Naming, manifest_path
from .merge import line_hash, outline
from .page import JOINER
from .sync import finish_erasure, opened

Words = Sequence[re.Pattern[str]]
ESCAPES = re.compile(rf"\\(?=[^\w\s]|_)|{JOINER}")


def prepare_vaults(store: Store, plan: ForgetPlan) -> Words:
    """Returns the words to look for in edited lines. Call it before the store forgets."""
    promise_erasures(store)
    texts = [r"\s+".join(map(re.escape, fact.text.rstrip(".").split())) for fact in plan.facts]
    facts = "|".join(sorted(filter(None, texts), key=len, reverse=True))
    whole = re.compile(rf"(?<!\w)(?:{facts})(?!\w)", re.IGNORECASE) if facts else None
    return [words for words in (whole, erasure_of(store, plan.target).pattern) if words]


def forget_in_vaults(store: Store, words: Words) -> list[str]:
    """Rewrites every vault without what was forgotten. Returns what may still hold it, and why."""
    problems = []
    for root in list_vaults(store):
        if not manifest_path(root).exists():
            problems.append(
                f"The vault {root} isn't there now, or has lost its .memtui folder."
                " `memtui lint --fix` reaches it when it is back."
            )
            continue
        try:
            with opened(store, root) as manifest:
                report = finish_erasure(store, root, manifest)
                problems += report.problems
                problems += (
                    f"What you wrote on its page is in {root / p}." for p in report.kept_notes
                )
                _blank_edited_lines(root, manifest, words)
                problems += _own_notes_with(root, manifest, words)
        except MemtuiError as error:
            problems.append(f"The vault {root} may still hold it. {error}")
    return problems


def _blank_edited_lines(root: Path, manifest: Manifest, words: Words) -> None:
    """A line that the person reworded is no longer updated, but may hold what we wrote."""
    for entry in manifest.entries.values() if words else ():
        path, base = root / entry.path, manifest.outline(entry.key)
        if not (base and path.suffix == ".md" and path.is_file()):
            continue
        saved = read(path)
        if outline(saved.text) == base:
            continue
        ours = {*base.lines}
        lines = saved.text.split("\n")
        blanked = [line if line_hash(line) in ours else _blanked(line, words) for line in lines]
        if blanked != lines:
            saved.write(path, "\n".join(blanked))


def _blanked(line: str, words: Words) -> str:
    for pattern in words:
        hidden = {escape.start() for escape in ESCAPES.finditer(line)}
        places = [place for place in range(len(line)) if place not in hidden]
        plain = ESCAPES.sub("", line).replace(BLANK, "\0" * len(BLANK))
        for found in [*pattern.finditer(plain)][::-1]:
            line = line[: places[found.start()]] + BLANK + line[places[found.end() - 1] + 1 :]
    return line


def _own_notes_with(root: Path, manifest: Manifest, words: Words) -> Iterator[str]:
    def holds(path: str) -> bool:
        if (naming := namings.get(path)) is None:
            path += f"\n{note_text(root / path)}"
        elif naming in (Naming.OURS, Naming.LINKED):
            return False
        return any(pattern.search(ESCAPES.sub("", path)) for pattern in words)

    namings = {entry.path: entry.naming for entry in manifest.entries.values()}
    holding = [*filter(holds, files_in(root))] if words else []
    if holding:
        more = f" and {plural(len(holding) - 1, 'other')}" if len(holding) > 1 else ""
        yield f"Notes and names of your own stay. It is in {root / holding[0]}{more}."
