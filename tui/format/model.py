"""How the command line and the app speak of the person's own model."""

from typing import Any
from urllib.parse import urlsplit

from ...core import clock
from ...core.agents import agent_label
from ...core.api import EVERYTHING, Memory
from ...core.api.model import ModelSettings
from ...core.text.display import plural
from . import words

AROUND_A_BATCH = 3000  # tokens: our instructions, an agent's own, and an answer
UNMEASURED = "How good its facts are has not been measured."


def model_label(settings: ModelSettings) -> str:
    if settings.is_url:
        return f"{settings.name} at {settings.via}"
    return agent_label(settings.via) + f" ({settings.name})" * bool(settings.name)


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
    return f"{sent} {url.netloc}, at its prices{', unencrypted' * (url.scheme == 'http')}."


def model_rows(memory: Memory) -> dict[str, str]:
    """Nothing while it is off."""
    if not (settings := memory.config.model).is_on:
        return {}
    used, queue = memory.model.usage(), memory.within(EVERYTHING).model.waiting()
    capped = used.calls_today >= settings.daily_calls
    holds_off = used.retry_at > clock.now()
    rows = {
        "Model": model_label(settings),
        "Calls today": f"{used.calls_today} of {settings.daily_calls}"
        + f", about {used.tokens_today:,} tokens" * bool(used.tokens_today),
        "Yet to read": (plural(queue, "session") + ", from tomorrow" * capped) * bool(queue),
        "Model's fault": used.fault or "",
        "Next try": f"after {words.time_of_day(used.retry_at)}" if holds_off else "",
    }
    return {name: row for name, row in rows.items() if row}


def model_shape(memory: Memory) -> dict[str, Any]:
    settings, used = memory.config.model, memory.model.usage()
    return {
        "on": settings.is_on,
        "via": settings.via or None,
        "name": settings.name or None,
        "since": clock.iso(settings.since) if settings.since else None,
        "daily_calls": settings.daily_calls,
        "calls_today": used.calls_today,
        "tokens_today": used.tokens_today,
        "waiting": memory.within(EVERYTHING).model.waiting() if settings.is_on else 0,
        "fault": used.fault if settings.is_on else None,
    }
