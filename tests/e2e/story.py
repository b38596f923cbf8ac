"""A decision that tests pass around, and how to find what memtui said in a request."""

import re

DECISION = "We decided to use PostgreSQL because we need row-level locking."


def injected(text):
    """Each block that memtui added. Gemini CLI escapes the angle brackets."""
    plain = text.replace("&lt;", "<").replace("&gt;", ">")
    return re.findall(r"<memtui-context>\n.*?</memtui-context>", plain, re.DOTALL)


def briefs(text):
    return [block for block in injected(text) if "earlier sessions" in block]
