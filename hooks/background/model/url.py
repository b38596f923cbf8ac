"""One call to an OpenAI-compatible server or to Ollama, and the reading of its reply."""

import json
import math
import os
import re
from concurrent.futures import Future
from dataclasses import dataclass
from http.client import HTTPException
from threading import Thread
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from ....core.capture.clean import safe_text
from ....core.config.model import KEY_VARIABLE, ModelSettings
from ....core.errors import ModelError
from ....core.llm.answer import read_answer
from ....core.text.display import count_tokens, one_line
from ...agents.base import Json
from ...settings_files.keys import find

ROLE = "You extract lasting facts from a coding session, and answer with one JSON object only."
LONGEST_CAUSE = 160
FEWEST_TOKENS = 500  # a lower count is a server's placeholder, and no context's size
CONTEXTS = [1 << power for power in range(9, 18)]
ENDPOINT = "/chat/completions"
LONGEST_BODY = 1 << 20
ADVICE = {
    401: f"It wants a key, or another one: set {KEY_VARIABLE}.",
    403: f"It wants a key, or another one: set {KEY_VARIABLE}.",
    404: "Check the URL and the model's name.",
    429: "Its own limit is reached.",
}
REFUSED = "The model or its provider's filter declined to answer."
CUT_SHORT = (
    "Its answer was cut off at the server's length limit. Raise that limit or the context,"
    " or lower `batch_tokens`."
)
ENDINGS = dict.fromkeys(("length", "max_tokens", "model_length"), CUT_SHORT)
ENDINGS |= {"content_filter": REFUSED, "error": "The server failed in the middle of its answer."}
OLLAMA_PORT = 11434
ANSWER_TOKENS = 6000  # with a model's thinking
LEAST_CONTEXT, CONTEXT_STEP = 12288, 4096


@dataclass(frozen=True)
class Reply:
    text: str
    ending: str  # why the model stopped, in the server's word
    refused: bool
    tokens_read: int  # 0 if the server doesn't say


class NoRedirects(HTTPRedirectHandler):
    """Refuses redirects, so the text and the key go only to the address that the person gave."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def ask_url(settings: ModelSettings, request: str) -> str:
    """Returns the server's answer. On a thread, as no socket timeout ends one that trickles in."""
    answer: Future[str] = Future()

    def fetch() -> None:
        try:
            answer.set_result(_ask(settings, request))
        except Exception as error:
            answer.set_exception(error)

    Thread(target=fetch, daemon=True).start()
    server = urlsplit(settings.via).netloc
    try:
        return answer.result(settings.timeout_seconds)
    except TimeoutError:
        late = f"gave no answer in {settings.timeout_seconds:g} seconds"
        raise ModelError(f"{server} {late}.") from None
    except (OSError, HTTPException) as error:
        cause = error.reason if isinstance(error, URLError) else error
        why = getattr(cause, "strerror", None) or type(cause).__name__
        raise ModelError(f"Can't reach {server}: {why}.") from None


def _ask(settings: ModelSettings, request: str) -> str:
    base = settings.via.rstrip("/").removesuffix(ENDPOINT)
    messages = [{"role": "system", "content": ROLE}, {"role": "user", "content": request}]
    # Nothing else is set, since each further field is refused by some server or model.
    chat = {"model": settings.name, "messages": messages, "stream": False}
    try:
        if reply := _ask_ollama(settings, base.removesuffix("/v1"), chat, request):
            is_cut = False  # its count may leave out what it had cached
        else:
            address = base + ("" if urlsplit(base).path else "/v1") + ENDPOINT
            reply = _read_reply(_send(settings, address, chat))
            is_cut = _is_too_few(reply.tokens_read, request)
    except HTTPError as error:
        with error:
            cause = _cause_in(_without_key(error.read(LONGEST_BODY))).rstrip(".")
        said = f"{urlsplit(base).netloc} answered {error.code}" + (f": {cause}" if cause else "")
        raise ModelError(f"{said}. {ADVICE.get(error.code, '')}".strip()) from None
    if is_cut or _fills_a_context(reply.tokens_read, request):
        raise ModelError(
            f"The server cut the request to {reply.tokens_read:,} tokens: its context is too"
            " small. Raise that, or lower `batch_tokens`."
        )
    return _finished(reply)


def _finished(reply: Reply) -> str:
    """The reply's text. If the model was stopped, only an answer that was whole by then counts."""
    if cause := REFUSED if reply.refused else ENDINGS.get(reply.ending):
        try:
            read_answer(reply.text)
        except ModelError:
            raise ModelError(cause) from None
    return reply.text


def _ask_ollama(settings: ModelSettings, root: str, chat: Json, request: str) -> Reply | None:
    """Asks by Ollama's own API, which lets a call choose its context. None for other servers."""
    if urlsplit(root).path or not (settings.is_local or urlsplit(root).port == OLLAMA_PORT):
        return None
    try:
        if b'"version"' not in _send(settings, f"{root}/api/version"):
            return None
    except HTTPError as error:
        error.close()
        return None
    # In coarse steps, since the model is loaded again for each new size.
    steps = math.ceil((len(request.encode(errors="replace")) / 3 + ANSWER_TOKENS) / CONTEXT_STEP)
    own = {"truncate": False, "options": {"num_ctx": max(steps * CONTEXT_STEP, LEAST_CONTEXT)}}
    try:
        return _read_reply(_send(settings, f"{root}/api/chat", chat | own))
    except HTTPError as error:
        if error.code not in (404, 405):  # those two may come from a server that only looks like it
            raise
        error.close()
        return None


def _send(settings: ModelSettings, address: str, body: Json | None = None) -> bytes:
    headers = {"Content-Type": "application/json", "User-Agent": "memtui"}
    if key := _key():
        headers["Authorization"] = f"Bearer {key}"
    call = Request(address, json.dumps(body).encode() if body else None, headers)
    opener = build_opener(NoRedirects, ProxyHandler({} if settings.is_local else None))
    with opener.open(call, timeout=settings.timeout_seconds + 1) as response:
        return _without_key(response.read(LONGEST_BODY))


def _key() -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelError(f"{KEY_VARIABLE} holds characters that no key has.")
    return key


def _without_key(body: bytes) -> bytes:
    """Hides the key, which an error may repeat. A short one is a placeholder, such as `ollama`."""
    return body.replace(_key().encode(), b"[redacted]") if len(_key()) >= 12 else body


def _read_reply(body: bytes) -> Reply:
    """Parses a reply's body. Raises ModelError with the server's own words if it is an error."""
    whole = _json(body)
    choice = find(whole, "choices", 0) or whole
    message = find(choice, "message")
    if find(whole, "error") or find(choice, "error") or not isinstance(message, dict):
        if cause := _cause_in(body):
            raise ModelError(f"It answered with an error: {cause}")
        raise ModelError("Its answer was not a chat completion. Check the URL.")
    tokens = find(whole, "usage", "prompt_tokens") or find(whole, "prompt_eval_count")
    return Reply(
        text=_text(message.get("content")),
        ending=str(find(choice, "finish_reason") or find(choice, "done_reason") or "").lower(),
        refused=bool(message.get("refusal")),
        tokens_read=tokens if isinstance(tokens, int) else 0,
    )


def _cause_in(body: bytes) -> str:
    """What an error's body says. Only its message is taken: other fields may echo the request."""
    whole = _json(body)
    if whole is None and not re.search(rb"[<{\[]", body):  # plain text, and no page or torn JSON
        whole = body.decode(errors="replace")
    return one_line(safe_text(_message(find(whole, "choices", 0, "error") or whole)), LONGEST_CAUSE)


def _fills_a_context(tokens_read: int, request: str) -> bool:
    """Whether the request was cut to a context's size, or to half of one."""
    is_round = any(abs(tokens_read - size) <= 5 for size in CONTEXTS)
    return is_round and tokens_read < 0.9 * count_tokens(len(request))


def _is_too_few(tokens_read: int, request: str) -> bool:
    """Whether the server counted fewer tokens than the request has words."""
    return FEWEST_TOKENS <= tokens_read < len(re.findall(r"\w+", request))


def _message(error: Any, depth: int = 4) -> str:
    if isinstance(error, str):
        return error
    keys = (0, "error", "message", "detail", "msg", "errors", "code") if depth else ()
    return next(filter(None, (_message(find(error, key), depth - 1) for key in keys)), "")


def _text(content: Any) -> str:
    """The answer's text, without the model's thinking."""
    if isinstance(content, list):
        return "".join(_text(part) for part in content if not isinstance(part, list))
    if find(content, "type") in (None, "text", "output_text") and not find(content, "thought"):
        content = find(content, "text") or content
    return content if isinstance(content, str) else ""


def _json(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None
