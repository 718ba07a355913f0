"""A model's server on loopback. By default it speaks OpenAI's protocol."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from scorekit import LLMJudge


@dataclass
class Response:
    body: dict | list | str | bytes
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", prompt_tokens=100, **message):
    text = content if content is None or isinstance(content, str) else json.dumps(content)
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": text, **message},
    }
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 20, "total_tokens": prompt_tokens + 20}
    return Response(
        {
            "id": "1",
            "object": "chat.completion",
            "created": 1,
            "model": "mock",
            "choices": [choice],
            "usage": usage,
        }
    )


def failure(status, code="", message="", **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Response({"error": {"code": code, "type": code, "message": message}}, status, headers)


def fill(schema, root=None):
    """The simplest value that fits a schema. A verdict gets the first label."""
    root = root or schema
    if "$ref" in schema:
        return fill(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if "enum" in schema:
        return schema["enum"][0]
    if "anyOf" in schema:
        return fill(schema["anyOf"][0], root)
    if schema.get("type") == "object":
        return {name: fill(member, root) for name, member in schema.get("properties", {}).items()}
    return {"array": [], "boolean": True, "integer": 1, "number": 1}.get(schema.get("type"), "Because.")


def fitting_reply(request):
    schema = request.get("response_format", {}).get("json_schema", {}).get("schema")
    return completion(fill(schema) if schema else "A reply.")


class MockLLM:
    """Gives the replies of `script` in order, repeating the last: a Response, content, or a function of the request."""

    def __init__(self, *script, port=0, tls=None):
        self.script = list(script) or [fitting_reply]
        self.requests = []
        self.headers = []
        self.paths = []
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.mock = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.origin}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def judge(self, model="gpt-4o", **options):
        return LLMJudge(f"openai:{model}", base_url=self.url, **options)

    @property
    def prompts(self):
        return ["\n\n".join(str(message["content"]) for message in request["messages"]) for request in self.requests]

    def respond(self, request, headers, path):
        with self._lock:
            reply = self.script.pop(0) if len(self.script) > 1 else self.script[0]
            self.requests.append(request)
            self.headers.append(headers)
            self.paths.append(path)
        reply = reply(request) if callable(reply) else reply
        return reply if isinstance(reply, Response) else completion(reply)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in tests of timeouts and kills."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        response = self.server.mock.respond(request, dict(self.headers), self.path)
        body = response.body if isinstance(response.body, str | bytes) else json.dumps(response.body)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(response.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(body),
            **response.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
