"""One call to an OpenAI-compatible server."""

import json
import os
from concurrent.futures import Future
from http.client import HTTPException
from threading import Thread
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from ...core.errors import ModelError
from ...core.own_model.settings import KEY_VARIABLE, ModelSettings
from ..hosts.base import ROLE

ENDPOINT = "/chat/completions"
LONGEST_BODY = 1 << 20
ADVICE = {
    401: f"It wants a key, or another one: set {KEY_VARIABLE}.",
    403: f"It wants a key, or another one: set {KEY_VARIABLE}.",
    404: "Check the URL and the model's name.",
    429: "Its own limit is reached.",
}


class NoRedirects(HTTPRedirectHandler):
    """The text and the key go to the address that the person gave, and to no other."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def ask_url(settings: ModelSettings, request: str) -> str:
    """On a thread, as a socket's timeout never ends an answer that trickles in."""
    answer: Future[str] = Future()

    def fetch() -> None:
        try:
            answer.set_result(_content(_post(settings, request)))
        except Exception as error:
            answer.set_exception(error)

    Thread(target=fetch, daemon=True).start()
    server = urlsplit(settings.via).netloc
    try:
        return answer.result(settings.timeout_seconds)
    except TimeoutError:
        late = f"gave no answer in {settings.timeout_seconds:g} seconds"
        raise ModelError(f"{server} {late}.") from None
    except HTTPError as error:
        error.close()
        advice = ADVICE.get(error.code, "")
        raise ModelError(f"{server} answered {error.code}. {advice}".strip()) from None
    except (OSError, HTTPException) as error:
        cause = error.reason if isinstance(error, URLError) else error
        why = getattr(cause, "strerror", None) or type(cause).__name__
        raise ModelError(f"Can't reach {server}: {why}.") from None


def _post(settings: ModelSettings, request: str) -> bytes:
    base = settings.via.rstrip("/").removesuffix(ENDPOINT)
    messages = [{"role": "system", "content": ROLE}, {"role": "user", "content": request}]
    headers = {"Content-Type": "application/json", "User-Agent": "memtui"}
    if key := os.environ.get(KEY_VARIABLE, "").strip():
        if not (key.isascii() and key.isprintable()):
            raise ModelError(f"{KEY_VARIABLE} holds characters that no key has.")
        headers["Authorization"] = f"Bearer {key}"
    # Nothing else is set, since each further field is refused by some server or model.
    body = json.dumps({"model": settings.name, "messages": messages, "stream": False}).encode()
    call = Request(base + ("" if urlsplit(base).path else "/v1") + ENDPOINT, body, headers)
    opener = build_opener(NoRedirects, ProxyHandler({} if settings.is_local else None))
    with opener.open(call, timeout=settings.timeout_seconds + 1) as response:
        return bytes(response.read(LONGEST_BODY))


def _content(body: bytes) -> str:
    try:
        content = json.loads(body)["choices"][0]["message"]["content"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ModelError("Its answer was not a chat completion. Check the URL.") from None
    return content if isinstance(content, str) else ""
