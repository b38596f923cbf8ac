"""What servers really send back: each reply is read, or its real cause is shown."""

import json
import re
from http.server import BaseHTTPRequestHandler

import pytest
from release.surface import answer as memtui_json

from memtui.core.config.model import KEY_VARIABLE, ModelSettings
from memtui.core.errors import ModelError
from memtui.core.llm.answer import read_answer
from memtui.hooks.background.model.url import ask_url
from own_model import Server, answer, configure, finding
from support import API_KEY

WHOLE = answer(finding("We use Go"))
LONG = " ".join(["Some ordinary words, as a person would write them."] * 600)


class Scripted(BaseHTTPRequestHandler):
    def do_POST(self):
        size = int(self.headers["Content-Length"] or 0)
        body = json.loads(self.rfile.read(size)) if size else None
        self.server.requests.append((self.path, body))
        status, reply = self.server.script(self.path, body)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with Server() as running:
        running.RequestHandlerClass = Scripted
        yield running


@pytest.fixture
def ask(server):
    def with_reply(reply, status=200, request="Hello"):
        server.script = lambda _, body: (status, reply) if body else (404, b"")
        return ask_url(ModelSettings(server.url, name="m"), request)

    return with_reply


def completion(content, ending="stop", read=None, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": ending}
    return {"choices": [choice], "usage": {"prompt_tokens": read}, "error": None}


def ollama(cuts, most=40_000, native=True):
    """As version 0.24 behaves: 4,096 tokens unless its own API is asked for more."""

    def script(path, body):
        if path.startswith("/api") and not native:
            return 404, b"404 page not found"
        if path == "/api/version":
            return 200, {"version": "0.24.0"}
        is_own = path == "/api/chat"
        context = min(body["options"]["num_ctx"], most) if is_own else 4096
        tokens = len(re.findall(r"\w{1,8}|[^\w\s]+", body["messages"][-1]["content"]))
        cuts.append(tokens > context)
        if not is_own:
            return 200, completion(WHOLE, read=min(tokens, context))
        if tokens > context and body.get("truncate") is False:
            return 400, {"error": "the input length exceeds the context length"}
        reply = {"message": {"content": WHOLE, "thinking": "Hm."}, "done_reason": "stop"}
        return 200, {**reply, "prompt_eval_count": min(tokens, context)}

    return script


@pytest.mark.parametrize(
    "reply",
    [
        completion([{"type": "text", "text": WHOLE[:20]}, {"type": "text", "text": WHOLE[20:]}]),
        completion([{"type": "thinking", "thinking": [{"text": answer()}]}, {"text": WHOLE}]),
        completion([{"type": "reasoning", "text": answer()}, WHOLE, None, 7]),
        completion([{"text": answer(), "thought": True}, {"type": "output_text", "text": WHOLE}]),
        completion({"type": "text", "text": WHOLE}),
        completion(f"{WHOLE}\n\nLet me explain wh", "length"),
        completion(WHOLE, None, reasoning_content=answer()),
        b"\xef\xbb\xbf\n\n  " + json.dumps(completion(WHOLE)).encode(),
    ],
)
def test_an_answer_is_read_in_any_of_its_shapes(ask, reply):
    assert [found.text for found in read_answer(ask(reply)).findings] == ["We use Go"]


@pytest.mark.parametrize("status", [200, 400, 500])
@pytest.mark.parametrize(
    "body",
    [
        {"error": {"message": "Out of credit", "code": 402}},
        {"error": "Out of credit"},
        [{"error": {"code": 400, "message": "Out of credit"}}],
        {"object": "error", "message": "Out of credit"},
        {"detail": [{"msg": "Out of credit", "input": "the whole session"}]},
        {"errors": [{"message": "Out of credit"}]},
        {"choices": [{"error": {"message": "Out of credit"}, "message": {"content": ""}}]},
        b"Out of\ncredit\n",
    ],
)
def test_an_error_is_shown_in_the_servers_words(ask, body, status):
    with pytest.raises(ModelError, match=r": Out of credit\.?$"):
        ask(body, status)


@pytest.mark.parametrize("status", [200, 401])
def test_an_error_repeats_no_key_and_steers_no_terminal(ask, monkeypatch, status):
    monkeypatch.setenv(KEY_VARIABLE, key := "a made up passphrase")
    with pytest.raises(ModelError) as raised:
        ask({"error": f"\x1b[2JNeither {key} nor {API_KEY} {'is known ' * 99}"}, status)
    said = str(raised.value)
    assert "Neither" in said and len(said) < 300
    assert [text for text in (key, API_KEY[:30], "\x1b") if text in said] == []


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion(WHOLE[:60], "length"), "cut off at the server's length limit"),
        (completion(None, "length", reasoning_content="Let me"), "cut off"),
        (completion("<think>Let me", "MAX_TOKENS"), "cut off"),
        (completion("", "content_filter"), "declined"),
        (completion(None, refusal="I can't"), "declined"),
        (completion("{", "error"), "failed in the middle"),
        (b"<html>Sign in</html>", "not a chat completion"),
        ({"choices": []}, "not a chat completion"),
        pytest.param(b"[" * 5000, "not a chat completion", id="deep"),
    ],
)
def test_an_unfinished_answer_has_its_cause_named(ask, reply, cause):
    with pytest.raises(ModelError, match=cause):
        ask(reply)


@pytest.mark.parametrize("read", [2050, 3000, 4096])
def test_a_request_that_was_silently_cut_gives_no_answer(ask, read):
    with pytest.raises(ModelError, match=f"cut the request to {read:,} tokens"):
        ask(completion(WHOLE, read=read), request=LONG)


@pytest.mark.parametrize("read", [None, 0, 12, 6600, 8192])
def test_a_believable_or_absent_count_is_no_cut(ask, read):
    assert ask(completion(WHOLE, read=read), request=LONG) == WHOLE


@pytest.mark.parametrize("request_text", [LONG, "注文 " * 20_000], ids=["English", "Japanese"])
@pytest.mark.parametrize("path", ["", "/v1", "/v1/chat/completions"])
def test_ollama_is_asked_for_a_context_that_holds_the_request(server, path, request_text):
    server.script = ollama(cuts := [])
    settings = ModelSettings(server.url.removesuffix("/v1") + path, name="m")
    assert (ask_url(settings, request_text), cuts) == (WHOLE, [False])


def test_a_model_too_small_for_it_is_named(server):
    server.script = ollama([], most=2048)
    with pytest.raises(ModelError, match="exceeds the context length"):
        ask_url(ModelSettings(server.url, name="m"), LONG)


@pytest.mark.parametrize("native", [True, False], ids=["Ollama", "another local server"])
def test_a_long_session_is_read_whole_with_default_settings(store, said, server, native):
    said(*(f"Step {number}. {LONG[:900]}" for number in range(40)))
    server.script = ollama(cuts := [], native=native)
    configure(store, server.url)
    memtui_json("model", "run")
    assert len(cuts) > 1 and not any(cuts)
    assert memtui_json("model")["waiting"] == 0
