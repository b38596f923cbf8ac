"""One call to an OpenAI-compatible server."""

import json
import math
import os
from concurrent.futures import Future
from http.client import HTTPException
from threading import Thread
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from ....core.config.model import KEY_VARIABLE, ModelSettings
from ....core.errors import ModelError
from ....core.llm.answer import read_answer
from ...agents.base import ROLE
from .replies import Reply, cause_in, fills_a_context, is_too_few, read_reply

Json = dict[str, Any]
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


class NoRedirects(HTTPRedirectHandler):
    """The text and the key go to the address that the person gave, and to no other."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def ask_url(settings: ModelSettings, request: str) -> str:
    """On a thread, as a socket's timeout never ends an answer that trickles in."""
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
            reply = read_reply(_send(settings, address, chat))
            is_cut = is_too_few(reply.tokens_read, request)
    except HTTPError as error:
        with error:
            cause = cause_in(_without_key(error.read(LONGEST_BODY))).rstrip(".")
        said = f"{urlsplit(base).netloc} answered {error.code}" + (f": {cause}" if cause else "")
        raise ModelError(f"{said}. {ADVICE.get(error.code, '')}".strip()) from None
    if is_cut or fills_a_context(reply.tokens_read, request):
        raise ModelError(
            f"The server cut the request to {reply.tokens_read:,} tokens: its context is too"
            " small. Raise that, or lower `batch_tokens`."
        )
    return _finished(reply)


def _finished(reply: Reply) -> str:
    """An answer that was whole before the model was stopped still counts."""
    if cause := REFUSED if reply.refused else ENDINGS.get(reply.ending):
        try:
            read_answer(reply.text)
        except ModelError:
            raise ModelError(cause) from None
    return reply.text


def _ask_ollama(settings: ModelSettings, root: str, chat: Json, request: str) -> Reply | None:
    """None if the server is another. Only Ollama's own API lets a call choose its context."""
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
        return read_reply(_send(settings, f"{root}/api/chat", chat | own))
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
    """An error may repeat it. A short one is a placeholder, such as `ollama`, and also a word."""
    return body.replace(_key().encode(), b"[redacted]") if len(_key()) >= 12 else body
