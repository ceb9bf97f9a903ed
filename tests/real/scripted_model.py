"""A model on the loopback address that plays a script, in the four dialects that clients speak."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Call(NamedTuple):
    """A step that calls a tool. Any other step is the text of an answer."""

    tool: str
    arguments: dict | str  # A string goes to a free-form tool, such as a patch.
    tokens: int = 10  # How full the context is said to be afterwards.


class ScriptedModel(ThreadingHTTPServer):
    """With `lead`, a Codex call that starts a subagent, the steps are that subagent's."""

    def __init__(self, steps, lead=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps = list(steps)
        self.lead = lead
        self.requests = []  # As JSON text. The one after a step shows what that step was told.

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def step_for(self, request, is_subagent):
        """A request without tools is the client's own, such as for a title or a summary."""
        if not request.get("tools"):
            return "A summary."
        if self.lead and not is_subagent:
            return self._step_of_lead(request)
        self.requests.append(json.dumps(request, ensure_ascii=False))
        return self.steps.pop(0) if self.steps else "Nothing more."

    def _step_of_lead(self, request):
        """Starts the subagent, waits for it, and stops."""
        match [item["output"] for item in request["input"] if "output" in item]:
            case []:
                return self.lead
            case [started]:
                targets = [json.loads(started)["agent_id"]]
                return Call("multi_agent_v1.wait_agent", {"targets": targets})
        return "Done."


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path, _, _ = self.path.partition("?")
        dialects = [speak for ending, speak in _DIALECTS.items() if path.endswith(ending)]
        if not dialects:
            self.send_error(404)
            return
        step = self.server.step_for(request, "x-openai-subagent" in self.headers)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in dialects[0](step, f"call_{uuid.uuid4().hex}"):
            if "type" in event:
                self.wfile.write(f"event: {event['type']}\n".encode())
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())
        if dialects == [_chat]:
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *arguments):
        pass


def _messages(step, call_id):
    usage = {"input_tokens": 10, "output_tokens": 1}
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": call_id, "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
        reason = "tool_use"
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": step}
        reason = "end_turn"
    message = {"id": f"msg_{call_id}", "role": "assistant", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(step, call_id):
    tokens = 10
    if isinstance(step, Call):
        tokens = step.tokens
        namespace, _, name = step.tool.rpartition(".")
        item = {"call_id": call_id, "name": name}
        if namespace:
            item["namespace"] = namespace
        if isinstance(step.arguments, str):
            item |= {"type": "custom_tool_call", "input": step.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(step.arguments)}
    else:
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "role": "assistant", "content": content}
    usage = {"input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": call_id, "usage": usage}}


def _chat(step, call_id):
    if isinstance(step, Call):
        call = {"index": 0, "id": call_id}
        if isinstance(step.arguments, str):
            call |= {"type": "custom", "custom": {"name": step.tool, "input": step.arguments}}
        else:
            function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
            call |= {"type": "function", "function": function}
        choice = {"delta": {"role": "assistant", "tool_calls": [call]}}
        reason = "tool_calls"
    else:
        choice = {"delta": {"role": "assistant", "content": step}}
        reason = "stop"
    yield {"id": call_id, "choices": [{"index": 0, "finish_reason": reason, **choice}]}


def _gemini(step, call_id):
    if isinstance(step, Call):
        part = {"functionCall": {"name": step.tool, "args": step.arguments}}
    else:
        part = {"text": step}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


_DIALECTS = {
    "/v1/messages": _messages,
    "/v1/responses": _responses,
    "/v1/chat/completions": _chat,
    ":streamGenerateContent": _gemini,
}
