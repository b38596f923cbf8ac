"""A model that makes the tool calls it is given, then says its text, in four vendors' formats."""

import json
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8642  # always free, as each run has a network of its own
URL = f"http://127.0.0.1:{PORT}"
REPLY = "Understood."
FEW_TOKENS = 100
TRIES, RETRY_SECONDS = 8, 2


def unique(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def named_events(*events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def anthropic_messages(call, text, tokens):
    if call:
        block = {"type": "tool_use", "id": unique("toolu"), "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["arguments"])}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": text}
    usage = {"input_tokens": tokens, "output_tokens": 20}
    message = {"id": unique("msg"), "type": "message", "role": "assistant", "model": "mock"}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return named_events(
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    )


def openai_responses(call, text, tokens):
    if call and call["name"] == "tool_search":
        item = {"type": "tool_search_call", "call_id": unique("call"), "execution": "client"}
        item["arguments"] = call["arguments"]
    elif call:
        item = {"type": "function_call", "call_id": unique("call"), **call}
        item["arguments"] = json.dumps(call["arguments"])
    else:
        content = [{"type": "output_text", "text": text}]
        item = {"type": "message", "id": unique("msg"), "role": "assistant", "content": content}
    response = {"id": unique("resp")}
    usage = {"input_tokens": tokens, "output_tokens": 20, "total_tokens": tokens + 20}
    return named_events(
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {**response, "usage": usage}},
    )


def openai_chat(call, text, tokens):
    delta = {"role": "assistant", "content": text}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["arguments"])}
        tool_call = {"index": 0, "id": unique("call"), "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [tool_call]}
    head = {"id": unique("chat"), "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    finish = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    usage = {"prompt_tokens": tokens, "completion_tokens": 20, "total_tokens": tokens + 20}
    chunks = [
        {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        {**head, "choices": [finish], "usage": usage},
    ]
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"


def gemini_content(call, text, tokens):
    part = {"text": text}
    if call:
        part = {"functionCall": {"name": call["name"], "args": call["arguments"]}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": tokens, "candidatesTokenCount": 20, "totalTokenCount": tokens + 20}
    return json.dumps({"candidates": [candidate], "usageMetadata": usage})


def gemini_stream(call, text, tokens):
    return f"data: {gemini_content(call, text, tokens)}\n\n"


ENDPOINTS = {
    "/v1/messages": anthropic_messages,
    "/v1/responses": openai_responses,
    "/v1/chat/completions": openai_chat,
    ":streamGenerateContent": gemini_stream,
    ":generateContent": gemini_content,
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        answer = next((ENDPOINTS[end] for end in ENDPOINTS if path.endswith(end)), None)
        if not answer:
            self.send_error(404)
            return
        call = self.server.next_call(json.loads(body))
        tokens = self.server.tokens if call else FEW_TOKENS
        reply = answer(call, self.server.text, tokens).encode()
        self.send_response(200)
        streamed = answer is not gemini_content
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


class MockModel(ThreadingHTTPServer):
    """With each call it reports a context of `tokens`, and a large one brings on compaction.

    It repeats its calls until it reads `until`, since Codex and OpenCode 2 begin a turn without
    waiting for their MCP servers, and this model answers faster than those start. It makes
    none before it has read `after`.
    """

    def __init__(self, text=REPLY, calls=(), until=None, tokens=FEW_TOKENS, after=""):
        super().__init__(("127.0.0.1", PORT), Handler)
        self.text, self.calls, self.until, self.tokens = text, calls, until, tokens
        self.after = after
        self.made, self.most = 0, len(calls) * (TRIES if until else 1)
        self.requests = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, request):
        self.requests.append(request)
        wants_text = not request.get("tools")  # a title or a summary
        if wants_text or self.made == self.most or (self.until and self.until in str(request)):
            return None
        if self.after not in str(request):
            return None
        tried, step = divmod(self.made, len(self.calls))
        if tried and not step:
            time.sleep(RETRY_SECONDS)
        self.made += 1
        return self.calls[step]
