"""A local stand-in for what only a paid service does: keys, quotas, refusals and batches."""

import json
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.corpus import made_up_text


def completion(text, ending="stop", **message):
    choice = {"index": 0, "finish_reason": ending, "message": {"role": "assistant", "content": text, **message}}
    return 200, {"id": "c", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}


def message(text, ending="end_turn"):
    blocks = [{"type": "thinking", "thinking": "Let me see.", "signature": ""}, {"type": "text", "text": text}]
    usage = {"input_tokens": 1, "output_tokens": 1}
    return 200, {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "content": blocks,
        "stop_reason": ending,
        "usage": usage,
    }


def error(status, kind, text="No.", **fields):
    return status, {"type": "error", "error": {"type": kind, "code": kind, "message": text, **fields}}


def essay_for(body, share=0.8):
    """The same essay for the same request."""
    return made_up_text("asap-3", share, random.Random(json.dumps(body, sort_keys=True)))


class Service(ThreadingHTTPServer):
    """Speaks both makers' APIs. `script(body)` may give a status and a body in place of an essay."""

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = lambda body: None
        self.batch_fault = lambda step: None
        self.batch_result = lambda place: None
        self.bodies, self.headers, self.batches = [], [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, path, body):
        if path.endswith(("/chat/completions", "/messages")):
            self.bodies.append(body)
            return self.script(body) or (message if path.endswith("/messages") else completion)(essay_for(body))
        if body:
            self.batches.append(body["requests"])
            return self.batch_fault("create") or (200, self._batch(len(self.batches) - 1))
        if path.endswith("/batches"):
            return 200, {"data": [self._batch(number) for number in range(len(self.batches))], "has_more": False}
        number = int(path.rpartition("_")[2])
        if path.startswith("/results"):
            return 200, "\n".join(reversed([self._result(*entry) for entry in enumerate(self.batches[number])]))
        return self.batch_fault("poll") or (200, self._batch(number))

    def _batch(self, number):
        counts = {"processing": 0, "succeeded": len(self.batches[number]), "errored": 0, "canceled": 0, "expired": 0}
        results = f"{self.url}/results_{number}"
        return {"id": f"batch_{number}", "processing_status": "ended", "request_counts": counts, "results_url": results}

    def _result(self, place, item):
        result = self.batch_result(place) or {"type": "succeeded", "message": message(essay_for(item["params"]))[1]}
        return json.dumps({"custom_id": item["custom_id"], "result": result})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        status, body = self.server.answer(self.path.partition("?")[0], json.loads(sent or "null"))
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("content-type", "text/plain" if isinstance(body, str) else "application/json")
        self.send_header("content-length", str(len(content)))
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_):
        pass
