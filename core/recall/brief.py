"""Writes the brief: what an agent is told at the start of a session.

Prompt caches hold only while the bytes do. So dates are absolute, age is judged by the day, and
the one part that changes with each session, the index of sessions, comes last.
"""

import sqlite3

from ..config.recall import Limits
from ..trust import AUTHORITY_WEIGHTS
from .facts import REPOSITORY, Known, block, in_force_in, known_facts, safe_line, size
from .loaded_rules import already_loaded, unread_notes
from .notices import Notice, notice_lines, notices_for
from .recent_sessions import session_index

INTRO = "Memory from this person's earlier sessions. When you rely on a fact, cite its [id]."
STORE = "When a lasting decision is made, store it with memtui's MCP tool memory_decide."
PINNED = "Pinned:"
DISPUTED = "Disputed, so ask before relying on either side:"
BY_AGENTS = "Found along the way (said by an agent):"
UNREAD = "Your own notes that you didn't load (the person hasn't checked them):"
SECTIONS = {
    "rule": "Working rules:",
    "preference": "Preferences:",
    "decision": "Decisions:",
    "stack": "Project profile:",
    "convention": "Project profile:",
    "lesson": "Lessons:",
}
ORDER = [PINNED, *dict.fromkeys(SECTIONS.values()), DISPUTED, BY_AGENTS]

# Facts are chosen by tier, and within a tier by worth.
PINS, RULES, DISPUTED_RULES, DISPUTES, REST, MANIFESTS, AGENTS = range(7)
# Of the room: until the other tiers have had a turn, and at most. A prompt recalls what is left out
# when it applies.
FIRST_SHARES = {RULES: 0.6, DISPUTED_RULES: 0.1, DISPUTES: 0.2, AGENTS: 0}
LAST_SHARES = {DISPUTES: 0.3, AGENTS: 0.25}
NOTICES_SHARE = 0.25  # for lines of the agent's own files that no longer hold
UNREAD_SHARE = 0.25  # at most, and only of room that nothing else wants
LONGEST_DISPUTE = 0.5  # the best one may be longer than the share, but not than this
RULE_KINDS = ("rule", "preference")
PERSON = 4  # model.Authority
CURATED_WORTH = 0.5
PROFILE_WORTH = 0.3  # every session needs the profile, and few need any one decision
LONGEST_PROFILE_LINE = 100  # a longer one is about some detail, whatever its kind
LETTERS_WORTH = 0.001  # what each further one takes off: it costs more, and applies less
SAID_AGAIN_WORTH = 0.6  # the most that being said in further sessions adds
CITED_WORTH = 0.6
DAYS_WORTH = 0.001  # what each day of age takes off: a year weighs as much as a few repeats

SESSIONS_SHARE = 0.13
STEP = " (step "  # as in "Release (step 2): Push the tag"
SHORT_CONTEXT = 24  # in letters; a shorter one stays in each line
SHORT_LINE = 36  # in bytes; tells how many facts may fit
LARGEST_BRIEF_TOKENS = 2250  # above about 9,000 bytes, agents cut the text or move it to a file
Entry = list[Known]  # a fact, or the two sides of a conflict
Taken = dict[int, tuple[str, str]]  # each chosen entry's heading and line, by its place


def brief(
    db: sqlite3.Connection,
    project_id: int | None,
    now: float,
    limits: Limits,
    session: str = "",
    besides: list[int] | None = None,
    notices: list[Notice] | None = None,
    unread: list[str] | None = None,
) -> tuple[str, list[int]]:
    """Returns the brief's text, and the ids of the facts in it.

    `session` is left out of the index of sessions. `besides` are facts that the agent has from its
    own rules files, and `notices` tell which lines of those no longer hold. `unread` are its own
    notes that it doesn't load.
    """
    budget = limits.max_tokens * 4
    room = budget - size(block([INTRO, STORE]))
    if room < 0:
        return "", []
    reserved = int(min(budget, 4000) * SESSIONS_SHARE) if room > 1000 else 0
    warning, instead = notice_lines(notices or [], int(room * NOTICES_SHARE), room // 2)
    known = ",".join(map(str, [*(besides or ()), *instead]))
    news = f"{in_force_in(project_id)} AND f.id NOT IN ({known})"
    lines, ids = fact_sections(
        db, news, now, limits, room - reserved - sum(map(size, warning)), grouped=True
    )
    room -= sum(map(size, lines))
    # More of them may have what the facts left.
    left = max(room - reserved, sum(map(size, warning)))
    warning, instead = notice_lines(notices or [], left, left)
    index = session_index(db, project_id, session, room - sum(map(size, warning)))
    room -= sum(map(size, [*warning, *index]))
    own = _unread_section(unread or [], min(room, int(budget * UNREAD_SHARE)))
    return block([INTRO, *warning, *lines, *own, STORE, *index]), sorted({*ids, *instead})


def brief_for(
    db: sqlite3.Connection,
    host: str,
    folder: str,
    project_id: int,
    now: float,
    limits: Limits,
    session: str = "",
    notices: list[Notice] | None = None,
) -> tuple[str, list[int], list[int]]:
    """Returns the brief that a hook gives this agent in this folder.

    That is its text, the ids of its facts, and the ids of those that the agent's rules files hold.
    """
    loaded = already_loaded(db, host, folder, project_id)
    capped = Limits(hook_budget(limits), limits.min_trust, limits.half_life_days)
    if notices is None:
        notices = notices_for(db, host, folder, project_id, now, limits)
    unread = unread_notes(db, host, folder, project_id, now, limits)
    text, ids = brief(db, project_id, now, capped, session, loaded, notices, unread)
    return text, ids, loaded


def hook_budget(limits: Limits) -> int:
    return min(limits.max_tokens, LARGEST_BRIEF_TOKENS)


def fact_sections(
    db: sqlite3.Connection,
    condition: str,
    now: float,
    limits: Limits,
    room: int,
    grouped: bool = False,
) -> tuple[list[str], list[int]]:
    """Returns the lines and the ids of the best facts that fit in `room` bytes, under headings.

    `grouped`: a long context is told once, in a heading, and not in each of its lines.
    """
    if limits.min_trust > 0:
        condition = _among([fact.id for fact in known_facts(db, condition, now, limits)])
    ranked = _ranked(db, condition, now)
    entries = _entries(db, ranked, condition, now, limits, room)
    shared = _shared_contexts(entries) if grouped else set()
    sections, ids = _fill(entries, room, shared)
    closing = []
    if len(ids) < len(ranked):
        room -= size(_left_out(len(ranked)))
        sections, ids = _fill(entries, room, shared)
        closing = [_left_out(len(ranked) - len(ids))] if room >= 0 else []
    titles = (
        title
        for kind in ORDER
        for title in sorted(sections, key=len)
        if title.startswith(kind[:-1])
    )
    lines = [line for title in titles for line in (title, *sections[title])]
    return lines + closing, sorted(ids)


def _shared_contexts(entries: list[tuple[int, Entry]]) -> set[tuple[str, str]]:
    """Returns each section and context for which a heading of its own would save room."""
    seen, shared = set(), set()
    for _, (fact, *_) in entries:
        if (place := (SECTIONS[fact.kind], fact.context)) in seen and len(place[1]) > SHORT_CONTEXT:
            shared.add(place)
        seen.add(place)
    return shared


def _unread_section(notes: list[str], room: int) -> list[str]:
    lines, room = [], room - size(UNREAD)
    for line in (f"- {note}" for note in notes):
        if size(line) <= room:
            lines.append(line)
            room -= size(line)
    return [UNREAD, *lines] if lines else []


def _left_out(count: int) -> str:
    return f"{count} more left out for space; ask memory_recall before you decide or debug."


def _among(ids: list[int]) -> str:
    return f"f.id IN ({','.join(map(str, ids))})"


def _ranked(db: sqlite3.Connection, condition: str, now: float) -> list[tuple[int, int]]:
    """Returns each fact's id and tier, the best first.

    Age only weighs one fact against another, so the order doesn't drift while a project rests.
    What an agent can read in the manifests comes late, though it is confirmed daily.
    """
    weight = " ".join(f"WHEN {level} THEN {value}" for level, value in AUTHORITY_WEIGHTS.items())
    by = "iif(f.curated_at IS NULL, max(r.authority), 5)"
    said_at = "coalesce(max(r.at) FILTER (WHERE r.authority >= 4), max(r.at))"
    last = f"max({said_at}, coalesce(f.curated_at, 0))"
    return db.execute(
        f"""SELECT f.id, CASE WHEN f.pinned THEN {PINS}
            WHEN f.id IN (SELECT fact_a FROM open_conflicts
                UNION ALL SELECT fact_b FROM open_conflicts)
                AND (SELECT status FROM fact_view WHERE id = f.id) = 'disputed'
                THEN iif({by} >= {REPOSITORY} AND f.kind IN {RULE_KINDS},
                    {DISPUTED_RULES}, {DISPUTES})
            WHEN {by} < {REPOSITORY} THEN {AGENTS}
            WHEN f.kind IN {RULE_KINDS} THEN {RULES}
            WHEN {by} = {REPOSITORY} AND f.id IN (SELECT fact_id FROM confirmations)
                THEN {MANIFESTS}
            ELSE {REST} END AS tier
        FROM facts f CROSS JOIN receipts r ON r.fact_id = f.id WHERE {condition} GROUP BY f.id
        ORDER BY tier, f.confidence * CASE {by} {weight} END
            + {CURATED_WORTH} * ({by} = 5)
            + {PROFILE_WORTH} * ({by} >= 4 AND f.kind IN ('stack', 'convention')
                AND length(f.text) <= {LONGEST_PROFILE_LINE})
            - {LETTERS_WORTH} * max(length(f.text) - {LONGEST_PROFILE_LINE}, 0)
            + {SAID_AGAIN_WORTH} * (1 - 2.0 / (1 + max(1, count(DISTINCT r.session_id))))
            + {CITED_WORTH} * (1 - 3.0 / (3 + (SELECT count(*) FROM tellings
                WHERE fact_id = f.id AND cited_at IS NOT NULL)))
            + {DAYS_WORTH} / 86400 * iif({last} > :soon, f.learned_at, {last}) DESC, f.id DESC""",
        {"soon": (now // 86400 + 3) * 86400},  # a later time is a wrong clock's
    ).fetchall()


def _entries(
    db: sqlite3.Connection,
    ranked: list[tuple[int, int]],
    condition: str,
    now: float,
    limits: Limits,
    room: int,
) -> list[tuple[int, Entry]]:
    """Returns the entries with their tiers, in order. Only those that may fit are read in full."""
    tiers, counts = {}, [0] * (AGENTS + 1)
    for fact_id, tier in ranked:
        if counts[tier] <= room * LAST_SHARES.get(tier, 1) // SHORT_LINE:
            counts[tier] += 1
            tiers[fact_id] = tier
    sides = (PINS, DISPUTED_RULES, DISPUTES)
    ids = ",".join(str(fact_id) for fact_id, tier in tiers.items() if tier in sides)
    pairs = db.execute(
        f"""SELECT fact_a, fact_b FROM open_conflicts WHERE fact_a IN ({ids}) OR fact_b IN ({ids})
        ORDER BY id DESC"""
    ).fetchall()
    wanted = _among([*tiers, *(side for pair in pairs for side in pair)])
    facts = {f.id: f for f in known_facts(db, f"{wanted} AND ({condition})", now, limits)}
    rivals: dict[int, list[Known]] = {}
    for a, b in pairs:
        if a in facts and b in facts:
            rivals.setdefault(a, []).append(facts[b])
            rivals.setdefault(b, []).append(facts[a])
    entries, met = [], set()
    for fact_id, tier in tiers.items():
        if fact := facts.get(fact_id):
            met.add(fact_id)
            against = rivals.get(fact_id, [])
            for rival in against:
                if rival.id not in met:  # it is told in the place of its better side
                    entries.append((DISPUTES, sorted((fact, rival), key=lambda side: side.id)))
            # Where its dispute doesn't fit, a pin or a rule is still told, with a mark.
            if tier == DISPUTED_RULES and any(_is_a_match(rival, fact) for rival in against):
                entries.append((DISPUTES, [fact]))
            elif tier != DISPUTES or not against:
                entries.append((tier, [fact]))
    return sorted(entries, key=lambda entry: entry[0])


def _is_a_match(rival: Known, rule: Known) -> bool:
    """Whether a rule's rival is as much of a rule. Neither of those counts as more than a side."""
    return rival.kind in RULE_KINDS and rival.authority >= min(rule.authority, PERSON)


def _fill(
    entries: list[tuple[int, Entry]], room: int, shared: set[tuple[str, str]]
) -> tuple[dict[str, list[str]], set[int]]:
    """Chooses the pins and the undisputed rules as if nothing were disputed, and then the rest."""
    disputed = (DISPUTED_RULES, DISPUTES)
    taken = _take(entries, room, shared, {}, without=disputed)
    if any(tier in disputed for tier, _ in entries):
        safe = {place: line for place, line in taken.items() if entries[place][0] <= RULES}
        taken = _take(entries, room, shared, safe)
    sections: dict[str, list[str]] = {}
    for title, line in map(taken.__getitem__, _in_order(entries, sorted(taken))):
        sections.setdefault(title, []).append(line)
    return sections, {fact.id for place in taken for fact in entries[place][1]}


def _in_order(entries: list[tuple[int, Entry]], places: list[int]) -> list[int]:
    """Moves the steps of one procedure together, in their order, to where the best one stands."""
    starts: dict[str, int] = {}
    order = {}
    for place in places:
        procedure, _, rest = entries[place][1][0].text.partition(STEP)
        number = rest.partition(")")[0]
        is_a_step = number.isdecimal()
        order[place] = (
            (starts.setdefault(procedure, place), int(number)) if is_a_step else (place, 0)
        )
    return sorted(places, key=order.__getitem__)


def _take(
    entries: list[tuple[int, Entry]],
    room: int,
    shared: set[tuple[str, str]],
    taken: Taken,
    without: tuple[int, ...] = (),
) -> Taken:
    """Adds entries in two rounds, so that no tier takes all the room.

    Once the room is nearly used, a short entry doesn't jump far ahead of better ones.
    """
    titles = {title for title, _ in taken.values()}
    left = room - sum(map(size, titles)) - sum(size(line) for _, line in taken.values())
    told = {entries[place][1][0].id: place for place in taken}
    spent = [0] * (AGENTS + 1)
    for place, (_, line) in taken.items():
        spent[entries[place][0]] += size(line)
    for shares in (FIRST_SHARES, LAST_SHARES):
        misses = [0] * (AGENTS + 1)
        for place, (tier, entry) in enumerate(entries):
            if place in taken or misses[tier] >= 3 or tier in without:
                continue
            places = [told[fact.id] for fact in entry if fact.id in told]
            if places and len(entry) == 1:
                continue
            # A dispute's line stands in for the lines of its sides.
            replaced = [earlier for earlier in places if len(entries[earlier][1]) == 1]
            freed = sum(size(taken[earlier][1]) for earlier in replaced)
            title, line = _line(tier, entry, shared)
            cost = size(line) + (0 if title in titles else size(title))
            share = shares.get(tier, 1)
            if share and not spent[tier]:  # a tier's best entry may be longer than its share
                share = LONGEST_DISPUTE if tier == DISPUTES else 1
            if cost - freed <= left and spent[tier] + cost <= room * share:
                left -= cost - freed
                spent[tier] += cost
                titles.add(title)
                taken[place] = title, line
                told |= {fact.id: place for fact in entry}
                for earlier in replaced:
                    spent[entries[earlier][0]] -= size(taken.pop(earlier)[1])
            elif cost <= room:
                misses[tier] += 1
    return taken


def _line(tier: int, entry: Entry, shared: set[tuple[str, str]]) -> tuple[str, str]:
    """Returns an entry's heading and line. What the heading says isn't marked again."""
    if len(entry) > 1:
        return DISPUTED, "- " + " VERSUS ".join(fact.line(mark_dispute=False) for fact in entry)
    if tier == AGENTS:
        return BY_AGENTS, f"- {entry[0].line(mark_agent=False)}"
    fact = entry[0]
    title = PINNED if tier == PINS else SECTIONS[fact.kind]
    if (title, fact.context) in shared:
        under = f"{title[:-1]} (under {safe_line(fact.context)}):"
        return under, f"- {fact.line(tell_context=False)}"
    return title, f"- {fact.line()}"
