"""Every provider that pydantic-ai knows, through its direct API."""

import json
from collections.abc import Mapping
from typing import Any, cast

from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.settings import ModelSettings

from scorekit.core.errors import JudgeError, JudgeUnavailable, UsageError, describe
from scorekit.core.messages import Message
from scorekit.judges.transport import Reply, Request, http_failure

_STOPS = {None: "done", "stop": "done", "length": "truncated", "content_filter": "refused"}


class PydanticAITransport:
    def __init__(self, model: object, base_url: str | None, api_key: str | None, settings: Mapping[str, Any]) -> None:
        if isinstance(model, str):
            model = _connect(model, base_url, api_key)
        if not isinstance(model, Model):
            raise UsageError(
                f"A judge is 'local', a 'provider:model' string, an LLMJudge or a pydantic-ai model, not {model!r:.80}."
            )
        self._model: Model[Any] = model
        self._settings = cast(ModelSettings, dict(settings))
        self.settings: Mapping[str, Any] = {**_own_settings(model), **settings}
        self.provider, self.model = model.system, model.model_name
        self.address = (model.base_url or "").rpartition("@")[2].partition("?")[0]
        keys = (api_key, getattr(getattr(model, "client", None), "api_key", None))
        self.secrets = [key for key in keys if key and isinstance(key, str)]

    async def send(self, request: Request) -> Reply:
        try:
            response = await model_request(
                self._model,
                [_message(message) for message in request.messages],
                model_settings=self._settings,
                model_request_parameters=self._parameters(request),
                instrument=False,
            )
        except exceptions.ModelHTTPError as error:
            raise http_failure(error.status_code, json.dumps(error.body, default=str), error.headers or {}) from None
        except (exceptions.ModelConnectionError, exceptions.ModelUnavailableError) as error:
            raise JudgeUnavailable(f"The judge cannot be reached ({describe(error)}).") from None
        except exceptions.ContentFilterError as error:
            return Reply(str(error), "refused")
        except Exception as error:
            raise JudgeError(f"The judge failed ({describe(error)}).") from None
        usage = response.usage
        stop = _STOPS.get(response.finish_reason, str(response.finish_reason))
        return Reply(response.text or "", stop, usage.input_tokens, usage.output_tokens, usage.cache_read_tokens)

    def _parameters(self, request: Request) -> ModelRequestParameters:
        if not request.schema or not self._model.profile.get("supports_json_schema_output"):
            return ModelRequestParameters()
        output = OutputObjectDefinition(dict(request.schema), name="reply", strict=request.strict)
        return ModelRequestParameters(output_mode="native", output_object=output)


def _connect(name: str, base_url: str | None, api_key: str | None) -> Model[Any]:
    given: dict[str, Any] = {key: value for key, value in (("base_url", base_url), ("api_key", api_key)) if value}
    try:
        model = infer_model(name, lambda provider: infer_provider_class(provider)(**given))
    except (exceptions.UserError, ImportError, TypeError, ValueError) as error:
        raise UsageError(f"The judge {name!r} cannot be set up: {error}") from None
    # The SDK's retries would multiply ours.
    if hasattr(client := getattr(model, "client", None), "max_retries"):
        cast(Any, client).max_retries = 0
    return model


def _own_settings(model: Model[Any]) -> dict[str, Any]:
    """A fallback model's are those of the models in it."""
    inner = [_own_settings(each) for each in getattr(model, "models", ())]
    return dict(model.settings or {}) | ({"models": inner} if any(inner) else {})


def _message(message: Message) -> ModelMessage:
    if message.role == "assistant":
        return ModelResponse([TextPart(message.content)])
    if message.role == "system":
        return ModelRequest([SystemPromptPart(message.content)])
    return ModelRequest([UserPromptPart(message.content)])
