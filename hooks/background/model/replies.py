"""Reads a server's reply: an OpenAI chat completion, or Ollama's own form of one."""

import json
import re
from dataclasses import dataclass
from typing import Any

from ....core.capture.clean import safe_text
from ....core.errors import ModelError
from ....core.text.display import count_tokens, one_line

LONGEST_CAUSE = 160
FEWEST_TOKENS = 500  # a lower count is a server's placeholder, and no context's size
CONTEXTS = [1 << power for power in range(9, 18)]


@dataclass(frozen=True)
class Reply:
    text: str
    ending: str  # why the model stopped, in the server's word
    refused: bool
    tokens_read: int  # 0 if the server doesn't say


def read_reply(body: bytes) -> Reply:
    """Raises ModelError with the server's own words if the body is an error."""
    whole = _json(body)
    choice = _at(whole, "choices", 0) or whole
    message = _at(choice, "message")
    if _at(whole, "error") or _at(choice, "error") or not isinstance(message, dict):
        if cause := cause_in(body):
            raise ModelError(f"It answered with an error: {cause}")
        raise ModelError("Its answer was not a chat completion. Check the URL.")
    tokens = _at(whole, "usage", "prompt_tokens") or _at(whole, "prompt_eval_count")
    return Reply(
        text=_text(message.get("content")),
        ending=str(_at(choice, "finish_reason") or _at(choice, "done_reason") or "").lower(),
        refused=bool(message.get("refusal")),
        tokens_read=tokens if isinstance(tokens, int) else 0,
    )


def cause_in(body: bytes) -> str:
    """What an error's body says. Only its message is taken: other fields may echo the request."""
    whole = _json(body)
    if whole is None and not re.search(rb"[<{\[]", body):  # plain text, and no page or torn JSON
        whole = body.decode(errors="replace")
    return one_line(safe_text(_message(_at(whole, "choices", 0, "error") or whole)), LONGEST_CAUSE)


def fills_a_context(tokens_read: int, request: str) -> bool:
    """A server that cuts a request keeps its whole context's worth, or half of that."""
    is_round = any(abs(tokens_read - size) <= 5 for size in CONTEXTS)
    return is_round and tokens_read < 0.9 * count_tokens(len(request))


def is_too_few(tokens_read: int, request: str) -> bool:
    """Every word takes a token at the least."""
    return FEWEST_TOKENS <= tokens_read < len(re.findall(r"\w+", request))


def _message(error: Any, depth: int = 4) -> str:
    if isinstance(error, str):
        return error
    keys = (0, "error", "message", "detail", "msg", "errors", "code") if depth else ()
    return next(filter(None, (_message(_at(error, key), depth - 1) for key in keys)), "")


def _text(content: Any) -> str:
    """Of a list of parts, the answer's own: not the model's thinking."""
    if isinstance(content, list):
        return "".join(_text(part) for part in content if not isinstance(part, list))
    if _at(content, "type") in (None, "text", "output_text") and not _at(content, "thought"):
        content = _at(content, "text") or content
    return content if isinstance(content, str) else ""


def _json(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def _at(value: Any, *keys: str | int) -> Any:
    for key in keys:
        if isinstance(value, list) and isinstance(key, int):
            value = value[key] if key < len(value) else None
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value
