"""An OpenAI-compatible server in a process of its own, so that its CPU is nobody's. It fills any schema."""

import asyncio
import json
import multiprocessing
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import web

from tests.support.mock_llm import completion, fill, fitting_reply


@contextmanager
def mock_judge(delay: float = 0) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        server = multiprocessing.get_context("spawn").Process(target=_serve, args=(listener, delay), daemon=True)
        server.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        finally:
            server.kill()


def _serve(listener: socket.socket, delay: float) -> None:
    async def respond(request: web.Request) -> web.Response:
        body = await request.json()
        await asyncio.sleep(delay)
        if not body.get("tools"):
            return web.json_response(fitting_reply(body).body)
        tool = body["tools"][0]["function"]
        function = {"name": tool["name"], "arguments": json.dumps(fill(tool["parameters"]))}
        call = {"id": "1", "type": "function", "function": function}
        return web.json_response(completion(None, "tool_calls", tool_calls=[call]).body)

    app = web.Application()
    app.router.add_post("/v1/chat/completions", respond)
    web.run_app(app, sock=listener, print=None, access_log=None)
