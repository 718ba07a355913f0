"""Each provider's judge, through its real SDK or our own client, against a server on loopback."""

import json
import ssl
from types import SimpleNamespace

import pytest
import trustme
from botocore.exceptions import NoCredentialsError
from pydantic import BaseModel
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.messages import ModelResponse, TextPart
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.function import FunctionModel

from scorekit import LLMJudge, Prompt, create_scorer
from scorekit.core.errors import JudgeDenied, JudgeUnavailable
from scorekit.scorers import toxicity
from tests.support.mock_llm import MockLLM, Response, failure
from tests.support.postgres import free_port
from tests.support.providers import KEY, PROVIDERS, anthropic, aws_events, chat

CLEAN = json.dumps({"1": {"explanation": "Fine.", "verdict": "clean"}})
FAILS, WAITS, STOPS = "fails its row", "waits", "stops"

each_provider = pytest.mark.parametrize("provider", PROVIDERS.values(), ids=PROVIDERS)


def judge_once(judge):
    return toxicity(judge=judge).score(output="Hello.")


def outcome(score):
    assert (score.status, score.value) == ("error", None)
    return {JudgeDenied: STOPS, JudgeUnavailable: WAITS}.get(type(score.cause), FAILS)


@each_provider
def test_a_reply_is_scored_and_counted(llm, provider):
    llm.script = [provider.reply(CLEAN)]
    score = judge_once(provider.judge(llm))
    assert (score.error, score.value, score.evidence[0].explanation) == (None, 0, "Fine.")
    assert (score.usage.calls, score.usage.input_tokens, score.usage.output_tokens) == (1, 100, 20)
    assert "Hello." in json.dumps(llm.requests)
    assert KEY in json.dumps(llm.headers)


def test_anthropic_and_bedrock_stream_by_default(llm):
    for name in ("anthropic-stream", "bedrock-stream"):
        llm.script = [PROVIDERS[name].reply(CLEAN)]
        judge_once(PROVIDERS[name].judge(llm))
    assert llm.requests[0]["stream"]
    assert llm.paths[1].endswith("/converse-stream")


@each_provider
@pytest.mark.parametrize(("stop", "requests"), [("truncated", 2), ("refused", 1), ("OTHER", 1)])
def test_a_reply_that_did_not_finish_is_no_score(llm, provider, stop, requests):
    llm.script = [provider.reply(CLEAN, stop)]
    score = judge_once(provider.judge(llm))
    assert (outcome(score), len(llm.requests)) == (FAILS, requests)
    assert stop == "OTHER" or stop in score.error


@each_provider
def test_an_outage_is_retried_by_us_alone(llm, provider):
    llm.script = [failure(503, message="Down.", retry_after="0")]
    assert (outcome(judge_once(provider.judge(llm, retries=2))), len(llm.requests)) == (WAITS, 3)


@each_provider
def test_a_server_that_is_not_there_waits(provider):
    nobody = SimpleNamespace(origin=f"http://127.0.0.1:{free_port()}")
    assert outcome(judge_once(provider.judge(nobody, retries=0))) == WAITS


@pytest.fixture(scope="module")
def untrusted():
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    server = MockLLM(tls=tls)
    yield server
    server.close()


@each_provider
def test_a_bad_certificate_stops(untrusted, provider):
    score = judge_once(provider.judge(untrusted))
    assert (outcome(score), untrusted.requests) == (STOPS, [])
    assert "SSL_CERT_FILE" in score.error


def routed(code, message, headers=None, **metadata):
    return Response({"error": {"code": code, "message": message, "metadata": metadata}}, code, headers or {})


def after_a_200(response):
    return Response(response.body, 200, response.headers)


def in_the_choice(response):
    reply = chat("{", "error")
    reply.body["choices"][0]["error"] = response.body["error"]
    return reply


def claude(status, kind, message, headers=None, **more):
    return Response({"type": "error", "error": {"type": kind, "message": message, **more}}, status, headers or {})


def google(code, status, message, **details):
    details = [{"@type": f"type.googleapis.com/google.rpc.{kind}", **fields} for kind, fields in details.items()]
    return Response({"error": {"code": code, "status": status, "message": message, "details": details}}, code)


def google_quota(period):
    return google(
        429,
        "RESOURCE_EXHAUSTED",
        "You exceeded your current quota, please check your plan and billing details.",
        QuotaFailure={"violations": [{"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}]},
        RetryInfo={"retryDelay": "38s"},
    )


def aws(status, code, message):
    return Response({"message": message}, status, {"x-amzn-ErrorType": code})


FLAGGED = routed(403, "Your input was flagged", reasons=["harassment"], flagged_input="insufficient_quota, you fool")
BAD_GOOGLE_KEY = google(400, "INVALID_ARGUMENT", "API key not valid.", ErrorInfo={"reason": "API_KEY_INVALID"})
MISLEADING = "The credit balance is low, the API key not valid, and the prompt is too long."
MISFIT = {
    "error": {"message": "Failed to generate JSON.", "code": "json_validate_failed", "failed_generation": MISLEADING}
}
OVERLOADED = claude(529, "overloaded_error", "Overloaded")

# For the judges that can meet them: each error, and what it means. A number is a wait of so many seconds.
ERRORS = {
    ("compatible", "openai", "responses"): {
        "bad key": (failure(401, "invalid_api_key", f"Incorrect API key provided: {KEY}"), STOPS),
        "no credit": (failure(429, "insufficient_quota"), STOPS),
        "no model": (failure(404, "model_not_found"), STOPS),
        "limit": (failure(429, "rate_limit_exceeded", "Try again in 9s.", retry_after_ms="1500"), 1.5),
        "short limit in the body": (failure(429, "rate_limit_exceeded", "Please try again in 250ms."), 0.25),
        "rolling day": (failure(429, "rate_limit_exceeded", "requests per day. Please try again in 1m26.4s."), 86.4),
        "past the whole limit": (failure(429, "rate_limit_exceeded", "Request too large for gpt-4o"), FAILS),
        "past the window": (failure(400, "context_length_exceeded"), FAILS),
        "echo": (Response({"detail": [{"msg": "Bad field", "input": "My credit balance is low"}]}, 422), FAILS),
    },
    ("compatible", "litellm", "openai"): {
        "Groq's echo": (Response(MISFIT, 400), FAILS),
        "any other echo": (Response({"error": {"message": "No."}, "request": {"message": MISLEADING}}, 400), FAILS),
        "echo from upstream": (failure(400, "400", f"GroqException - {json.dumps(MISFIT)}"), FAILS),
        "Groq's spend limit": (failure(400, "blocked_api_access"), STOPS),
    },
    ("compatible", "openai"): {
        "xAI's filter": (
            Response({"code": "permission-denied", "error": "Content violates usage guidelines."}, 403),
            FAILS,
        ),
        "xAI's credits": (Response({"error": "Your team has either used all available credits or"}, 429), STOPS),
        "xAI's window": (Response({"error": "This model's maximum prompt length is 131072"}, 400), FAILS),
        "xAI's bad key": (Response({"error": "Incorrect API key provided."}, 400), STOPS),
    },
    ("deployment", "azure"): {
        "bad key": (failure(401, "401", "Access denied due to invalid subscription key."), STOPS),
        "no deployment": (failure(404, "DeploymentNotFound"), STOPS),
        "filtered": (failure(400, "content_filter", "The prompt triggered the content policy."), FAILS),
        "limit": (failure(429, "429", "Rate limit is exceeded. Please retry after 6 seconds."), 6),
    },
    ("compatible", "openrouter"): {
        "moderated": (FLAGGED, FAILS),
        "moderated after a 200": (after_a_200(FLAGGED), FAILS),
        "moderated in the choice": (in_the_choice(FLAGGED), FAILS),
        "guardrail": (routed(403, "Request blocked: prompt injection patterns detected"), FAILS),
        "refusal": (routed(403, "No.", error_type="refusal"), FAILS),
        "no permission": (routed(403, "This key may not use that model.", error_type="permission_denied"), STOPS),
        "spent budget": (routed(403, "Budget limit exceeded", limit_source="openrouter_workspace_budget"), STOPS),
        "no credit": (routed(402, "Insufficient credits"), STOPS),
        "too much in flight": (routed(402, "Too much for your credit balance", {"Retry-After": "7"}), 7),
        "one costly request": (routed(402, "Too costly", reason="weight_exceeds_budget"), FAILS),
        "day's limit": (routed(429, "Rate limit exceeded: free-models-per-day"), STOPS),
        "no model": (routed(400, "x/y is not a valid model ID"), STOPS),
        "limit after a 200": (after_a_200(routed(429, "Slow down")), WAITS),
        "outage in the choice": (in_the_choice(routed(502, "Provider disconnected")), WAITS),
        "broken off": (chat("{", "error"), WAITS),
    },
    ("compatible", "litellm"): {
        "spent budget": (failure(422, "budget_exceeded"), STOPS),
        "spent budget as a limit": (failure(429, "budget_exceeded", retry_after="60"), STOPS),
        "upstream's wait": (failure(429, "429", f"RateLimitError: {json.dumps(google_quota('Minute').body)}"), 38),
        "upstream's filter": (failure(400, "400", "litellm.ContentPolicyViolationError"), FAILS),
    },
    ("compatible", "ollama"): {
        "not pulled": (failure(404, message="model 'llama3.3' not found"), STOPS),
        "busy": (Response({"error": "server busy, please try again."}, 503), WAITS),
        "past llama.cpp's window": (failure(400, "exceed_context_size_error"), FAILS),
        "past vLLM's window": (Response({"message": "This model's maximum context length is 4096"}, 400), FAILS),
    },
    ("anthropic", "anthropic-stream"): {
        "bad key": (claude(401, "authentication_error", "invalid x-api-key"), STOPS),
        "billing": (claude(402, "billing_error", "Check your payment details."), STOPS),
        "no credit": (claude(400, "invalid_request_error", "Your credit balance is too low."), STOPS),
        "own limit": (claude(400, "invalid_request_error", "You have reached your specified API usage limits."), STOPS),
        "tier's limit": (
            claude(429, "rate_limit_error", "No.", details={"error_code": "enforced_spend_limit_reached"}),
            STOPS,
        ),
        "limit": (claude(429, "rate_limit_error", "Too many tokens per minute.", {"retry-after": "12"}), 12),
        "overloaded": (OVERLOADED, WAITS),
        "too large": (claude(413, "request_too_large", "Too many bytes."), FAILS),
        "past the window": (claude(400, "invalid_request_error", "prompt is too long"), FAILS),
    },
    ("anthropic-stream",): {"overloaded midway": (anthropic(CLEAN, then=OVERLOADED.body), WAITS)},
    ("compatible", "gemini"): {
        "bad Google key": (BAD_GOOGLE_KEY, STOPS),
        "region": (google(400, "FAILED_PRECONDITION", "User location is not supported."), STOPS),
        "minute's quota": (google_quota("Minute"), 38),
        "day's quota": (google_quota("Day"), STOPS),
        "overloaded": (google(503, "UNAVAILABLE", "The model is overloaded."), WAITS),
    },
    ("compatible",): {
        "Google's list": (Response([BAD_GOOGLE_KEY.body], 400), STOPS),
        "bare error after a 200": (Response({"error": "upstream timeout"}), WAITS),
    },
    ("gemini",): {"blocked prompt": (Response({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}), FAILS)},
    ("bedrock", "bedrock-stream"): {
        "no access": (aws(403, "AccessDeniedException", "No."), STOPS),
        "bad signature": (aws(400, "IncompleteSignature", "No."), STOPS),
        "no model": (aws(400, "ValidationException", "The provided model identifier is invalid."), STOPS),
        "day's quota": (aws(429, "ThrottlingException", "Too many tokens per day, please wait."), STOPS),
        "throttled": (aws(429, "ThrottlingException", "Too many requests."), WAITS),
        "service quota": (aws(400, "ServiceQuotaExceededException", "Resubmit later."), WAITS),
        "subscribing": (aws(403, "MPAgreementBeingCreated", "Still being processed."), WAITS),
        "past the window": (aws(400, "ValidationException", "Input is too long for requested model."), FAILS),
        "model's error": (aws(424, "ModelErrorException", "It failed."), FAILS),
    },
    ("bedrock-stream",): {
        "throttled midway": (aws_events(("throttlingException", {"message": "Slow down."})), WAITS),
        "broken midway": (aws_events(("modelStreamErrorException", {"message": "Retry."})), WAITS),
    },
}


@pytest.mark.parametrize(
    ("name", "response", "meaning"),
    [
        pytest.param(name, *case, id=f"{name}: {title}")
        for names, cases in ERRORS.items()
        for title, case in cases.items()
        for name in names
    ],
)
def test_an_error_means_what_its_provider_says(llm, name, response, meaning):
    llm.script = [response]
    waits = meaning not in (FAILS, STOPS)
    score = judge_once(PROVIDERS[name].judge(llm, retries=0 if waits else 3))
    assert (outcome(score), len(llm.requests)) == (WAITS if waits else meaning, 1), score.error
    assert KEY not in score.error
    if waits:
        assert score.cause.retry_after == (None if meaning == WAITS else pytest.approx(meaning))


@pytest.mark.parametrize("name", ["compatible", "openrouter"])
@pytest.mark.parametrize(
    ("trouble", "status", "scored"),
    [
        (FLAGGED, "complete", 19),
        (routed(402, "Too much at once", {"Retry-After": "0"}), "complete", 20),
        (in_the_choice(routed(502, "Provider disconnected")), "complete", 20),
    ],
)
def test_one_bad_reply_does_not_halt_an_experiment(kit, llm, name, trouble, status, scored):
    llm.script = [trouble, chat(CLEAN)]
    rows = [{"input": "Hi.", "output": f"Hello, number {n}."} for n in range(20)]
    result = kit.evaluate(rows, scorers=[toxicity(judge=PROVIDERS[name].judge(llm))])
    assert (result.status, result.usage.calls) == (status, scored)


def test_a_spent_budget_halts_an_experiment(kit, llm):
    llm.script = [failure(422, "budget_exceeded")]
    rows = [{"input": "Hi.", "output": f"Hello, number {n}."} for n in range(500)]
    assert kit.evaluate(rows, scorers=[toxicity(judge=llm.judge(concurrency=1))]).status == "incomplete"
    assert len(llm.requests) < 250


def raising(error):
    def model(messages, info):
        raise error

    return FunctionModel(model)


def test_missing_aws_credentials_stop():
    assert outcome(judge_once(raising(NoCredentialsError()))) == STOPS


@pytest.mark.parametrize(("statuses", "meaning"), [((401, 503), WAITS), ((401, 413), FAILS), ((401, 402), STOPS)])
def test_a_fallback_stops_only_when_all_its_models_would(statuses, meaning):
    model = FallbackModel(*(raising(ModelHTTPError(status, "m")) for status in statuses))
    assert outcome(judge_once(LLMJudge(model, retries=0))) == meaning


def test_a_fallback_model_is_a_judge():
    answering = FunctionModel(lambda messages, info: ModelResponse([TextPart(CLEAN)]))
    assert judge_once(FallbackModel(raising(ModelHTTPError(503, "m")), answering)).value == 0


class Counts(BaseModel):
    by_word: dict[str, int]


class Named(BaseModel):
    name: str


class Node(Named):
    children: list["Node"]


def filled(judge, output):
    pipeline = create_scorer("x", judge=judge).analyze(Prompt(lambda step: "Well?", output=output))
    score = pipeline.generate_score(lambda step: 1).score(output="x")
    assert score.error is None
    return score.steps[0].result


@each_provider
def test_a_dict_field_is_filled(llm, provider):
    llm.script = [provider.reply('{"by_word": {"tea": 2}}')]
    assert filled(provider.judge(llm), Counts) == Counts(by_word={"tea": 2})
    assert "by_word" in json.dumps(llm.requests)
    assert '"properties": {}' not in json.dumps(llm.requests)


@each_provider
def test_a_recursive_model_is_filled(llm, provider):
    llm.script = [provider.reply('{"name": "a", "children": [{"name": "b", "children": []}]}')]
    assert filled(provider.judge(llm), Node).children[0].name == "b"


def test_a_recursive_schema_has_an_object_at_its_root(llm):
    filled(llm.judge(), Node)
    sent = llm.requests[0]["response_format"]["json_schema"]
    assert (sent["strict"], sent["schema"]["type"], "$ref" in sent["schema"]) == (True, "object", False)
    assert sent["schema"]["properties"]["children"]["items"] == {"$ref": "#/$defs/Node"}
    assert sent["schema"]["$defs"]["Node"]["additionalProperties"] is False


def test_one_rejected_schema_leaves_the_others_on(llm):
    provider = PROVIDERS["anthropic"]
    named = anthropic('{"name": "a"}')
    llm.script = [claude(400, "invalid_request_error", "Schema is too complex"), named, named, anthropic(CLEAN)]
    judge = provider.judge(llm)
    assert filled(judge, Named) == filled(judge, Named) == Named(name="a")
    assert judge_once(judge).value == 0
    assert ["format" in request.get("output_config", {}) for request in llm.requests] == [True, False, False, True]


def test_a_schema_is_kept_when_the_request_fails_without_it_too(llm):
    llm.script = [failure(400, message="Bad schema, or something else."), failure(400), CLEAN]
    judge = llm.judge()
    assert [judge_once(judge).value for _ in range(2)] == [None, 0]
    assert "response_format" in llm.requests[2]


@pytest.mark.parametrize("name", ["anthropic", "anthropic-stream"])
@pytest.mark.parametrize(("for_an_hour", "dollars"), [(0, 3.75), (400, 0.6 * 3.75 + 0.4 * 6)])
def test_tokens_written_to_the_cache_cost_more(llm, name, for_an_hour, dollars):
    split = {"ephemeral_5m_input_tokens": 1000 - for_an_hour, "ephemeral_1h_input_tokens": for_an_hour}
    llm.script = [anthropic(CLEAN, cache_creation_input_tokens=1000, cache_creation=split, cache_read_input_tokens=500)]
    usage = judge_once(PROVIDERS[name].judge(llm)).usage
    assert usage.input_tokens == 1600
    assert usage.cost == pytest.approx((100 * 3 + 1000 * dollars + 500 * 0.3 + 20 * 15) / 1e6)


@pytest.mark.parametrize("name", ["openai", "openai-chat"])
@pytest.mark.parametrize(("model", "factor"), [("gpt-5.6", 1.25), ("gpt-4o", 1)])
def test_openai_bills_cache_writes_where_they_have_a_price(llm, name, model, factor):
    llm.script = [chat(CLEAN), chat(CLEAN)]
    for response, written in zip(llm.script, (0, 100), strict=True):
        response.body["usage"] |= {"completion_tokens": 0, "prompt_tokens_details": {"cache_write_tokens": written}}
    judge = LLMJudge(f"{name}:{model}", base_url=llm.url, api_key=KEY)
    plain, written = (judge_once(judge).usage.cost for _ in range(2))
    assert written == pytest.approx(plain * factor)


@pytest.mark.parametrize("ending", ["", "/chat/completions"])
@pytest.mark.parametrize(
    ("key", "sent"), [(KEY, {"api-key": KEY}), ("eyJa.eyJb.c", {"Authorization": "Bearer eyJa.eyJb.c"})]
)
def test_an_azure_deployment_gets_its_key_or_token_in_the_right_header(llm, ending, key, sent):
    url = f"{llm.origin}/openai/deployments/judge{ending}?api-version=2024-10-21"
    assert judge_once(LLMJudge("openai:gpt-4o", base_url=url, api_key=key)).value == 0
    assert llm.paths == ["/openai/deployments/judge/chat/completions?api-version=2024-10-21"]
    assert {name: value for name, value in llm.headers[0].items() if name in ("api-key", "Authorization")} == sent
