"""The person's own model in words: its name, its cost, where text goes, and its state."""

from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from ...core import clock
from ...core.agents import agent_label
from ...core.api import EVERYTHING, Memory
from ...core.api.model import ModelSettings
from ...core.text.display import plural
from . import words

if TYPE_CHECKING:
    from ...core.api.model import Tally

AROUND_A_BATCH = 3000  # tokens: our instructions, an agent's own, and an answer
UNMEASURED = "How good its facts are has not been measured."


def model_label(settings: ModelSettings) -> str:
    if settings.is_url:
        return f"{settings.name} at {settings.via}"
    agent = agent_label(settings.via)
    return f"{agent} ({settings.name})" if settings.name else agent


def cost(settings: ModelSettings) -> str:
    each = settings.batch_size + AROUND_A_BATCH
    return (
        f"At most {plural(settings.daily_calls, 'call')} a day, each of up to about {each:,}"
        f" tokens: {each * settings.daily_calls:,} a day. A short session takes one call."
    )


def destination(settings: ModelSettings) -> str:
    sent = "Your sessions' redacted text and related facts go to"
    if not settings.is_url:
        return f"{sent} {agent_label(settings.via)}'s provider, on your plan or key."
    url = urlsplit(settings.via)
    if settings.is_local:
        return f"{sent} {url.netloc}, on this machine."
    warning = ", unencrypted" if url.scheme == "http" else ""
    return f"{sent} {url.netloc}, at its prices{warning}."


def tally_words(tally: "Tally") -> str:
    """Says what a reading did to memory."""
    guesses = "offline guess" if tally.guesses_dropped == 1 else "offline guesses"
    changes = {
        f"{plural(tally.added, 'fact')} in force": tally.added,
        f"{tally.proposed} proposed": tally.proposed,
        f"{tally.updated} updated": tally.updated,
        f"{tally.superseded} superseded": tally.superseded,
        plural(tally.conflicts, "conflict"): tally.conflicts,
        f"{tally.dropped} dropped as unfounded": tally.dropped,
        f"{tally.guesses_dropped} {guesses} removed": tally.guesses_dropped,
    }
    return ", ".join(change for change, count in changes.items() if count) or "no new facts"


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
