"""Writes memory as a rules file, for agents and teammates without hooks. Only when asked."""

import re
from pathlib import Path

from .. import clock
from ..agents import AGENTS
from ..config.recall import Limits
from ..errors import RefusedError
from ..files import line_ending, write_atomically
from ..recall.brief import fact_sections
from ..recall.facts import block, in_context, in_force_in, known_facts, safe_line, size
from ..repo.folders import normalise
from ..repo.git_files import checkout_of, find_repository
from ..repo.walk import exclude_rule
from ..store.database import Store
from ..store.facts import facts_by_id
from ..store.projects import ensure_project
from ..store.published import Published, add_published, list_published, remove_published
from ..store.view import NO_PROJECT

BEGIN = "<!-- memtui: begin. Written by `memtui publish`; edits up to the end mark are lost. -->"
END = "<!-- memtui: end -->"
OURS = re.compile(rb"<!-- memtui: begin.*?<!-- memtui: end -->(?:\r?\n)?", re.DOTALL)
FACT_LINE = re.compile(r"\[m(\d+)\] (.*)")
SHARED_LINE = re.compile(
    r"^(?:- \[m(?P<id>\d{1,17})\] (?P<words>.*)|<!-- m(?P<gone>\d{1,17}) -->)$", re.MULTILINE
)
FOR_THE_TEAM = "f.scope = 'project' AND f.kind != 'preference'"
# A duplicate that was merged still holds, and has no end.
HOLDING = """SELECT text FROM facts f
    WHERE (f.status = 'current' OR f.status = 'superseded' AND f.valid_to IS NULL)
    AND NOT f.listed"""
MOST_REWRITES = 3
CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)")
# An import (`@file`, `#file:`, `#[[file:]]`), a link or an image, HTML, or the start of code.
ACTIVE = re.compile(
    r"(\\*)((?<![A-Za-z0-9])@|`|<(?=[A-Za-z!?/])|(?<=\])[(\[]|(?<=#)\[|(?<=#file):|$)"
)
# Some agents tell code from text loosely, and would take this for an import.
IMPORT_IN_CODE = re.compile(r"(?<=\s)@")
ESCAPE = re.compile(r"\\(?=[\\@`<(\[:/!])")


def default_path(mode: str, checkout: Path | None) -> Path:
    if mode == "home" or checkout is None:
        return Path(AGENTS["claude"].folder(), "rules", "memtui.md").absolute()
    return checkout / ".claude" / "rules" / ("memtui.md" if mode == "shared" else "memtui.local.md")


def checkout_for(folder: str) -> Path:
    """The working tree around a folder. In a worktree, the file belongs in that worktree."""
    return Path(checkout_of(normalise(folder)))


def publish(store: Store, mode: str, folder: str, limits: Limits, to: Path | None = None) -> Path:
    """Writes a rules file, and returns its path.

    `shared` is meant to be committed, `local` is hidden from git, and `home` is for all projects.
    """
    checkout = None if mode == "home" else checkout_for(folder)
    if checkout and not checkout.is_dir():
        raise RefusedError(f"The project's folder, {checkout}, doesn't exist.")
    path = to or default_path(mode, checkout)
    if checkout and not to and not path.resolve().is_relative_to(checkout):
        raise RefusedError(f"{path} is a link out of the project. Name the file with --to.")
    project_id = ensure_project(store, folder).id if checkout else None
    published = Published(str(path), mode, project_id, limits.max_tokens, limits.min_trust)
    if mode == "local" and checkout and not to and (rule := exclude_rule(checkout, path)):
        rule.add()
    _write(path, _text(store, published))
    add_published(store, published)
    return path


def unpublish(store: Store, path: Path) -> bool:
    """Takes our block out of a file. Returns False if it had none."""
    if found := bool(_our_block(path)):
        _write(path, "")
    remove_published(store, str(path))
    return found


def refresh_published(store: Store) -> list[str]:
    """Updates the rules files and the vault. Returns problems, so the work before won't fail."""
    problems = refresh_rules_files(store)
    if store.config.vault.path:
        from .vault.sync import refresh_vault  # most people never pay for it

        problems += refresh_vault(store)
    return problems


def refresh_rules_files(store: Store) -> list[str]:
    """Updates the rules files, and returns the problems. A shared one gains no fact unasked."""
    problems = []
    for published in list_published(store):
        try:
            # Another process may write between our read and our write, so the last look checks.
            for _ in range(MOST_REWRITES):
                if not _refresh(store, published):
                    break
        except (OSError, RefusedError) as error:
            problems.append(f"A published file is out of date: {error}")
    return problems


def published_facts(store: Store) -> list[tuple[int, str]]:
    """The ids of the facts in the rules files, and near enough their words to search in."""
    blocks = "\n".join(_our_block(Path(published.path)) for published in list_published(store))
    return [(int(fact_id), ESCAPE.sub("", words)) for fact_id, words in FACT_LINE.findall(blocks)]


def shows_in_git(path: Path) -> bool:
    """Whether a commit could take the file along."""
    from ..repo.git_command import Git

    path = path.resolve()
    if find_repository(str(path.parent)) is None:
        return False
    git = Git(Path(checkout_of(str(path.parent))))
    if git.run("check-ignore", "--quiet", "--", str(path)) is not None:
        return False
    return git.run("rev-parse", "--git-dir") is not None or git.timed_out


def drop_forgotten_facts(store: Store, fact_ids: list[int]) -> None:
    """Takes facts' lines out of every rules file, and changes nothing else in it."""
    marks = [f"[m{fact_id}]" for fact_id in fact_ids]
    for path in (Path(published.path) for published in list_published(store)):
        if lines := _our_block(path).splitlines():
            _write(path, "".join(f"{n}\n" for n in lines if not any(m in n for m in marks)))


def escaped(line: str) -> str:
    """Escapes a fact's line, so that it imports no file and hides nothing when rendered."""
    pieces, done = [], 0
    for span in CODE_SPAN.finditer(line):
        pieces += [_as_text(line[done : span.start()]), IMPORT_IN_CODE.sub(r"\\@", span[0])]
        done = span.end()
    return "".join(pieces) + _as_text(line[done:])


def _our_block(path: Path) -> str:
    ours = OURS.search(path.read_bytes()) if path.is_file() else None
    return ours[0].decode(errors="replace").replace("\r\n", "\n") if ours else ""


def _refresh(store: Store, published: Published) -> bool:
    """Whether the file changed."""
    path = Path(published.path)
    if not (ours := _our_block(path)):
        remove_published(store, published.path)  # the person took it away
        return False
    if published.mode != "shared":
        return _write(path, _text(store, published))
    kept = SHARED_LINE.sub(lambda line: _shared_line(store, published, line), ours)
    return kept != ours and _write(path, kept)


def _shared_line(store: Store, published: Published, line: re.Match[str]) -> str:
    """A fact that no longer holds leaves a mark, so that undo can put it back."""
    fact_id = int(line["id"] or line["gone"])
    ours = f"f.id = {fact_id} AND f.project_id = {published.project_id:d}"
    if not line["gone"]:
        wording = _wording_in(store, published, fact_id, line["words"])
        if wording is None or wording in store.column(f"{HOLDING} AND {ours}"):
            return line[0]
    condition = f"{ours} AND f.status = 'current' AND {FOR_THE_TEAM}"
    now = known_facts(store.db, condition, clock.now(), store.config.general.limits)
    return escaped(f"- {now[0].line()}") if now else f"<!-- m{fact_id} -->"


def _wording_in(store: Store, published: Published, fact_id: int, words: str) -> str | None:
    """Which of the fact's wordings the line has.

    None if a teammate has published the file since, with another fact under the same id.
    """
    query = """SELECT text FROM facts WHERE id = ? AND project_id = ?
        UNION SELECT text FROM ledger WHERE fact_id = ? AND project_id = ? AND length(text)"""
    wordings = store.column(query, (fact_id, published.project_id) * 2)
    facts = facts_by_id(store, [fact_id])
    places = [("", ""), *((fact.context, ", ".join(fact.limited_to)) for fact in facts)]
    fitting = [
        wording
        for wording in wordings
        if any(words.startswith(escaped(safe_line(in_context(wording, *at)))) for at in places)
    ]
    return max(fitting, key=len, default=None)


def _text(store: Store, published: Published) -> str:
    condition = in_force_in(published.project_id or NO_PROJECT)
    is_local = published.mode == "local"
    if published.mode == "shared" or (is_local and shows_in_git(Path(published.path))):
        # A correction that nobody has accepted takes no rule away from the team.
        condition += f""" AND {FOR_THE_TEAM} AND f.id NOT IN (
            SELECT fact_a + fact_b - rival.id FROM open_conflicts
            JOIN facts rival ON rival.id IN (fact_a, fact_b) AND rival.status = 'current')"""
    half_life_days = store.config.general.half_life_days
    limits = Limits(published.max_tokens, published.min_trust, half_life_days)
    room = limits.max_tokens * 4 - size(BEGIN) - size(END) - size(block([""]))
    lines, _ = fact_sections(store.db, condition, clock.now(), limits, room)
    # Without the empty line, Markdown takes all that follows our tag for HTML, and no escape holds.
    body = block(["", *map(escaped, lines)])
    return f"{BEGIN}\n{body}\n{END}\n"


def _write(path: Path, text: str) -> bool:
    """Only our marked block changes, and a file that holds nothing else goes with it.

    Returns whether anything changed.
    """
    old = path.read_bytes() if path.exists() else b""
    if b"\0" in old:
        raise RefusedError(f"{path} is not UTF-8 text, so it was left alone.")
    newline = line_ending(old.decode(errors="replace")).encode()
    ours = text.encode().replace(b"\n", newline)
    new, found = OURS.subn(lambda _: ours, old, count=1)
    if not found:
        new = old + (newline if old and not old.endswith(b"\n") else b"") + ours
    if not new.strip():
        path.unlink(missing_ok=True)
    elif new != old:
        write_atomically(path, new, new_mode=0o644)
    return new != old


def _as_text(text: str) -> str:
    """The fact's own backslashes are doubled, or they would cancel ours."""
    return ACTIVE.sub(lambda found: found[1] * 2 + (found[2] and f"\\{found[2]}"), text)
