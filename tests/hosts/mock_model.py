"""A model on loopback that speaks each host's protocol and follows a script."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"input_tokens": 5, "output_tokens": 5, "total_tokens": 10}


def _named(*events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _messages(id, tool, said):
    block = (
        {"type": "tool_use", "id": id, "name": tool, "input": {}}
        if tool
        else {"type": "text", "text": ""}
    )
    delta = (
        {"type": "input_json_delta", "partial_json": json.dumps(said)}
        if tool
        else {"type": "text_delta", "text": said}
    )
    message = {
        "id": id,
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [],
        "usage": USAGE,
    }
    return _named(
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if tool else "end_turn"},
            "usage": USAGE,
        },
        {"type": "message_stop"},
    )


def _responses(id, tool, said):
    if not tool:
        item = {
            "type": "message",
            "role": "assistant",
            "id": id,
            "content": [{"type": "output_text", "text": said}],
        }
    elif isinstance(said, str):
        item = {"type": "custom_tool_call", "call_id": id, "name": tool, "input": said}
    else:
        item = {"type": "function_call", "call_id": id, "name": tool, "arguments": json.dumps(said)}
        if "." in tool:
            item["namespace"], item["name"] = tool.split(".")
    return _named(
        {"type": "response.created", "response": {"id": id}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {"id": id, "output": [item], "usage": USAGE}},
    )


def _chat(id, tool, said):
    call = {
        "index": 0,
        "id": id,
        "type": "function",
        "function": {"name": tool, "arguments": json.dumps(said)},
    }
    delta = {"role": "assistant"} | ({"tool_calls": [call]} if tool else {"content": said})
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if tool else "stop"}
    usage = {"prompt_tokens": 5, "completion_tokens": 5, "total_tokens": 10}
    chunk = {
        "id": id,
        "created": 1,
        "model": "m",
        "object": "chat.completion.chunk",
        "choices": [choice],
        "usage": usage,
    }
    return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"


def _generate(_id, tool, said):
    part = {"functionCall": {"name": tool, "args": said}} if tool else {"text": said}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    chunk = {"candidates": [candidate], "usageMetadata": {"totalTokenCount": 10}}
    return f"data: {json.dumps(chunk)}\n\n"


PROTOCOLS = {
    "/messages": _messages,
    "/responses": _responses,
    "/completions": _chat,
    "streamGenerateContent": _generate,
}


class MockModel(ThreadingHTTPServer):
    """`script` is a list of (tool, arguments), or of (None, text). After it, it says "Done"."""

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests = list(script), []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        speak = next(
            (s for end, s in PROTOCOLS.items() if self.path.partition("?")[0].endswith(end)), None
        )
        if speak is None:
            self.send_error(404)
            return
        self.server.requests.append(body)
        step = self.server.script.pop(0) if self.server.script else (None, "Done")
        answer = speak(f"call_{len(self.server.requests)}", *step).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass
