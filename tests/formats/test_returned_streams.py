"""The real SDKs, against a server on loopback, return their streams through a watched function."""

import gc
import inspect
import io
import json
import struct
import threading
import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractContextManager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import anthropic
import boto3
import ollama
import openai
import pytest
from google import genai

from scorekit.scorers import exact_match
from tests.support.conversation import ANSWER, FORMATS, QUESTION
from tests.support.live import brief, scores_of, the_run

ASKED = {"model": "m", "messages": [{"role": "user", "content": QUESTION}]}


def plain(name):
    chunks = FORMATS[name].answer_stream
    return [it if type(it) is dict else it.model_dump(mode="json", by_alias=True, exclude_unset=True) for it in chunks]


def server_events(name):
    lines = (f"event: {chunk.get('type', 'message')}\ndata: {json.dumps(chunk)}\n\n" for chunk in plain(name))
    return "".join(line.removeprefix("event: message\n") for line in lines).encode()


def aws_frame(event):
    [(kind, body)] = event.items()
    pairs = {":message-type": "event", ":event-type": kind}.items()
    headers = b"".join(
        struct.pack(f">B{len(k)}sBH{len(v)}s", len(k), k.encode(), 7, len(v), v.encode()) for k, v in pairs
    )
    payload = json.dumps(body).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    frame = prelude + zlib.crc32(prelude).to_bytes(4) + headers + payload
    return frame + zlib.crc32(frame).to_bytes(4)


BODIES = {
    "/chat/completions": server_events("openai_chat"),
    "/responses": server_events("openai_responses"),
    "/v1/messages": server_events("anthropic"),
    ":streamGenerateContent": server_events("gemini_rest"),
    "/api/chat": "".join(json.dumps(chunk) + "\n" for chunk in plain("ollama_chat")).encode(),
    "/converse-stream": b"".join(map(aws_frame, plain("bedrock"))),
}


class Provider(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        body = next(body for path, body in BODIES.items() if path in self.path)
        self.send_response(400 if "refusing" in self.path else 200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def url():
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def gpt(url, client=openai.OpenAI):
    return client(base_url=url, api_key="unused")


def claude(url, client=anthropic.Anthropic):
    return client(base_url=url, api_key="unused")


def chat(url, client=openai.OpenAI):
    return gpt(url, client).chat.completions.create(**ASKED, stream=True)


def converse(url):
    keys = {"aws_access_key_id": "unused", "aws_secret_access_key": "unused"}
    client = boto3.client("bedrock-runtime", endpoint_url=url, region_name="us-east-1", **keys)
    return client.converse_stream(modelId="m", messages=[{"role": "user", "content": [{"text": QUESTION}]}])


def gemini(url):
    with genai.Client(api_key="unused", vertexai=False, http_options={"base_url": url}) as client:
        yield from client.models.generate_content_stream(model="m", contents=QUESTION)


STREAMS = {
    "chat": chat,
    "responses": lambda url: gpt(url).responses.create(model="m", input=QUESTION, stream=True),
    "anthropic": lambda url: claude(url).messages.create(**ASKED, max_tokens=9, stream=True),
    "gemini": gemini,
    "ollama": lambda url: ollama.Client(url).chat(**ASKED, stream=True),
    "bedrock": lambda url: converse(url)["stream"],
}
ASYNC_STREAMS = {
    "chat": lambda url: chat(url, openai.AsyncOpenAI),
    "responses": lambda url: gpt(url, openai.AsyncOpenAI).responses.create(model="m", input=QUESTION, stream=True),
    "anthropic": lambda url: claude(url, anthropic.AsyncAnthropic).messages.create(**ASKED, max_tokens=9, stream=True),
    "ollama": lambda url: ollama.AsyncClient(url).chat(**ASKED, stream=True),
}


def manager(url, name, is_async=False):
    if name == "anthropic":
        client = claude(url, anthropic.AsyncAnthropic if is_async else anthropic.Anthropic)
        return client.messages.stream(**ASKED, max_tokens=9)
    client = gpt(url, openai.AsyncOpenAI if is_async else openai.OpenAI)
    return client.chat.completions.stream(**ASKED) if name == "chat" else client.responses.stream(model="m", input="?")


def watched(kit, function):
    return kit.agent(lambda question: function(), scorers=[brief])(QUESTION)


def outcome(kit):
    (score,) = scores_of(kit)
    return score.status, score.run.output_text


@pytest.mark.parametrize("name", STREAMS)
def test_a_stream_is_passed_through_and_scored(kit, url, name):
    theirs, ours = STREAMS[name](url), watched(kit, lambda: STREAMS[name](url))
    for protocol in (type(theirs), Iterator, AsyncIterator, AbstractContextManager):
        assert isinstance(ours, protocol) == isinstance(theirs, protocol)
    assert scores_of(kit) == []
    assert list(map(type, ours)) == list(map(type, theirs))
    assert outcome(kit) == ("scored", ANSWER)


@pytest.mark.parametrize("name", ASYNC_STREAMS)
async def test_an_async_stream_is_passed_through_and_scored(kit, url, name):
    theirs, ours = await ASYNC_STREAMS[name](url), await watched(kit, lambda: ASYNC_STREAMS[name](url))
    assert isinstance(ours, type(theirs))
    assert [chunk async for chunk in ours] == [chunk async for chunk in theirs]
    assert outcome(kit) == ("scored", ANSWER)


def test_bedrocks_reply_holds_its_stream(kit, url):
    reply = watched(kit, lambda: converse(url))
    assert (reply["ResponseMetadata"]["HTTPStatusCode"], list(reply["stream"])) == (200, plain("bedrock"))
    assert outcome(kit) == ("scored", ANSWER)


USES = [
    *((name, use) for name in ("chat", "responses", "anthropic") for use in ("events", "until_done")),
    *(("chat", "get_final_completion"), ("responses", "get_final_response")),
    *(("anthropic", use) for use in ("get_final_message", "get_final_text", "text_stream")),
]


@pytest.mark.parametrize(("name", "use"), USES)
def test_each_way_to_read_a_managed_stream(kit, url, name, use):
    def read(manager):
        with manager as stream:
            next(stream)
            if use in ("events", "text_stream"):
                return len(list(getattr(stream, use, stream)))
            return (result := getattr(stream, use)()) is stream or result

    assert read(watched(kit, lambda: manager(url, name))) == read(manager(url, name))
    assert outcome(kit) == ("scored", ANSWER)


@pytest.mark.parametrize(("name", "use"), USES)
async def test_each_way_to_read_an_async_managed_stream(kit, url, name, use):
    async def read(manager):
        async with manager as stream:
            if use in ("events", "text_stream"):
                return len([each async for each in getattr(stream, use, stream)])
            assert inspect.iscoroutinefunction(getattr(stream, use))
            return (result := await getattr(stream, use)()) is stream or result

    assert await read(watched(kit, lambda: manager(url, name, True))) == await read(manager(url, name, True))
    assert outcome(kit) == ("scored", ANSWER)


def test_attributes_are_the_streams_own_and_reading_may_be_resumed(kit, url):
    source = chat(url)
    with (stream := watched(kit, lambda: source)) as entered:
        stream.note = "mine"
        assert (entered is stream, stream.response, source.note) == (True, source.response, "mine")
        assert (repr(stream), stream == stream, hasattr(stream, "aclose")) == (
            repr(source),
            True,
            hasattr(source, "aclose"),
        )
        for _ in stream:
            break
        assert len(list(stream)) == len(plain("openai_chat")) - 1
    assert outcome(kit) == ("scored", ANSWER)


@pytest.mark.parametrize("leave", ["close", "exit", "drop"])
def test_a_stream_that_is_left_is_not_graded(kit, url, leave):
    stream = watched(kit, lambda: chat(url))
    response = stream.response
    [next(stream) for _ in range(5)]
    if leave == "drop":
        del stream
        gc.collect()
    else:
        stream.close() if leave == "close" else stream.__exit__(None, None, None)
        assert response.is_closed
    assert outcome(kit) == ("skipped", "Oslo is win")


async def test_an_async_stream_that_is_closed_is_not_graded(kit, url):
    async with await watched(kit, lambda: chat(url, openai.AsyncOpenAI)) as stream:
        await anext(stream)
        assert inspect.iscoroutinefunction(stream.close)
    assert (stream.response.is_closed, outcome(kit)) == (True, ("skipped", ""))


def test_a_reader_who_stops_at_the_providers_last_word_has_the_whole_reply(kit, url):
    with watched(kit, lambda: chat(url)) as stream:
        next(chunk for chunk in stream if chunk.choices[0].finish_reason)
    assert outcome(kit) == ("scored", ANSWER)


def test_a_request_that_fails_on_entering_raises_as_before(kit, url):
    with pytest.raises(anthropic.BadRequestError), watched(kit, lambda: manager(f"{url}/refusing", "anthropic")):
        pass
    assert the_run(kit).failed


def test_any_iterator_is_a_stream_but_a_file_is_left_alone(kit):
    assert list(watched(kit, lambda: map(str.upper, "ab"))) == ["A", "B"]
    file = io.StringIO("text")
    assert watched(kit, lambda: file) is file
    assert [(score.status, score.value) for score in scores_of(kit)] == [("error", None), ("scored", 1)]


def test_an_unsampled_stream_is_the_original(kit, url):
    with chat(url) as source:
        assert kit.agent(lambda question: source, scorers=[brief.sampled(0)])(QUESTION) is source


@pytest.mark.parametrize("is_watched", [False, True])
@pytest.mark.parametrize(
    "reply",
    [
        chat,
        converse,
        lambda url: manager(url, "anthropic"),
        lambda url: manager(url, "chat", True),
        ASYNC_STREAMS["chat"],
    ],
)
def test_an_experiment_reads_the_stream_itself(kit, url, reply, is_watched):
    def target(question):
        return reply(url)

    cases = [{"input": QUESTION, "expected": ANSWER}]
    experiment = kit.evaluate(cases, target=kit.agent(target) if is_watched else target, scorers=[exact_match()])
    assert [score.value for score in experiment.scores] == [1]
