"""The person's own model in words: its name, its cost, where text goes, and its state."""

from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from ...core import clock
from ...core.agents import agent_label, agent_row
from ...core.api import EVERYTHING, Memory
from ...core.api.model import ModelSettings
from ...core.text.display import one_line, plural
from . import words

if TYPE_CHECKING:
    from ...core.api.model import Submitted, Tally

AROUND_A_BATCH = 3000  # tokens: our instructions, an agent's own, and an answer
MODEL_IS_OFF = "off. Your own model finds much more: see `memtui model`"
WHY = (
    "A model finds the decisions and lessons that memtui misses offline, and memtui checks each"
    " against its session."
)


def model_label(settings: ModelSettings) -> str:
    if settings.is_url:
        return f"{settings.name} at {settings.via}"
    agent = agent_label(settings.via)
    return f"{agent} ({settings.name})" if settings.name else agent


def cost(settings: ModelSettings) -> str:
    each = settings.batch_size + AROUND_A_BATCH
    return (
        f"At most {plural(settings.daily_calls, 'call')} a day, each of up to about {each:,}"
        f" tokens: {each * settings.daily_calls:,} a day. Short sessions share a call."
    )


def destination(settings: ModelSettings) -> str:
    return f"Every agent's sessions, redacted, and related facts go to {recipient(settings)}."


def recipient(settings: ModelSettings) -> str:
    """Says who gets the text, and who pays."""
    if settings.is_url:
        url = urlsplit(settings.via)
        if settings.is_local:
            return f"{url.netloc}, on this machine"
        return f"{url.netloc}, at its prices{', unencrypted' if url.scheme == 'http' else ''}"
    agent = agent_row(settings.via)
    gateways = [
        name
        for name, value in (settings.routing or {}).items()
        if name.startswith(agent.routing_prefixes) and value.lower() not in ("", "0", "false")
    ]
    if gateways:
        return f"the provider that {' or '.join(gateways)} selects, on your plan or key"
    return f"{agent.vendor or f'the provider set in {agent.label}'}, on your plan or key"


def tally_words(tally: "Tally") -> str:
    """Says what a reading did to memory."""
    guesses = "offline guess" if tally.guesses_dropped == 1 else "offline guesses"
    changes = {
        f"{plural(tally.added, 'fact')} in force": tally.added,
        f"{tally.proposed} proposed": tally.proposed,
        f"{tally.updated} updated": tally.updated,
        f"{tally.superseded} superseded": tally.superseded,
        plural(tally.conflicts, "conflict"): tally.conflicts,
        f"{tally.repeated} already known": tally.repeated,
        f"{tally.dropped} dropped as unfounded": tally.dropped,
        f"{tally.malformed} malformed (the first {tally.flaw})": tally.malformed,
        f"{tally.guesses_dropped} {guesses} removed": tally.guesses_dropped,
    }
    return ", ".join(change for change, count in changes.items() if count) or "no new facts"


def outcome_lines(answer: "Submitted") -> list[str]:
    """Says what became of each finding."""
    lines = []
    for one in answer.findings:
        text = f"“{one_line(one.text, 70)}”" if one.text else ""
        parts = (f"{one.result}:", f"[m{one.fact}]" if one.fact else "", text, one.why)
        lines.append(f"- {' '.join(filter(None, parts))}")
    return lines


def model_rows(memory: Memory) -> dict[str, str]:
    """Returns the labelled rows that say how the model is doing, or none while it is off."""
    if not (settings := memory.config.model).is_on:
        return {}
    used, queue = memory.model.usage(), memory.within(EVERYTHING).model.waiting()
    calls, waiting = f"{used.calls_today} of {settings.daily_calls}", plural(queue, "session")
    if used.tokens_today:
        calls += f", about {used.tokens_today:,} tokens"
    if used.calls_today >= settings.daily_calls:
        waiting += ", from tomorrow"
    holds_off = used.retry_at > clock.now()
    rows = {
        "Model": model_label(settings),
        "Calls today": calls,
        "Yet to read": waiting if queue else "",
        "Model's fault": used.fault or "",
        "Next try": f"after {words.time_of_day(used.retry_at)}" if holds_off else "",
    }
    return {name: row for name, row in rows.items() if row}


def history_rows(memory: Memory) -> dict[str, str]:
    """Returns a labelled row if a reading of history is unfinished."""
    if not (rest := memory.model.unfinished_history()):
        return {}
    to_go = f"{plural(rest.left, 'session')} to go"
    if rest.is_running:
        return {"History": f"being read by your model, with {to_go}"}
    where = " --all" if rest.view == EVERYTHING else ""
    there = "" if where or rest.view == memory.view else " in that project"
    return {"History": f"stopped, with {to_go}. `memtui model read{where}`{there} goes on"}
