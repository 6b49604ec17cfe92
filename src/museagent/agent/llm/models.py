"""From a model's name to a connection, and from its failures to one-line messages."""

import os
import re

from pydantic_ai import exceptions
from pydantic_ai.models import Model, infer_model
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.ollama import OllamaProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

from museagent.errors import MuseAgentError

DEFAULT_TIMEOUT_S = 120.0
OLLAMA_URL = "http://localhost:11434/v1"


def timeout_s() -> float:
    """How long one request may take, its retries included."""
    try:
        return float(os.environ.get("MUSEAGENT_MODEL_TIMEOUT") or DEFAULT_TIMEOUT_S)
    except ValueError:
        raise MuseAgentError("MUSEAGENT_MODEL_TIMEOUT must be a number of seconds") from None


def open_model(name: str) -> Model:
    """`PROVIDER:MODEL` as pydantic-ai names them, or `MODEL@URL` for any OpenAI-compatible server."""
    if found := re.fullmatch(r"(?:(.+?)@)?(https?://.+)", name):
        server = OpenAICompatibleProvider(
            "compatible",
            base_url=found[2],
            api_key=os.environ.get("MUSEAGENT_API_KEY") or None,
            profile=OpenAIModelProfile(openai_chat_supports_max_completion_tokens=False),  # local servers ignore it
        )
        server.client.organization = server.client.project = None  # the client took OpenAI's from the environment
        return OpenAIChatModel(found[1] or "default", provider=server)
    provider, _, model = name.partition(":")
    if provider == "ollama" and model:
        return OpenAIChatModel(model, provider=OllamaProvider(base_url=os.environ.get("OLLAMA_BASE_URL") or OLLAMA_URL))
    if provider == "openai" and model and os.environ.get("OPENAI_BASE_URL"):
        return OpenAIChatModel(model, provider=OpenAIProvider())
    if not model:
        raise MuseAgentError(f"{name!r} is not a model: write PROVIDER:MODEL, as in ollama:qwen3, or MODEL@URL")
    try:
        return infer_model(name)
    except (exceptions.UserError, ImportError, ValueError) as error:
        raise MuseAgentError(f"cannot use the model {name}: {str(error).splitlines()[0]}") from None


def explain(error: Exception) -> str:
    """What went wrong, and what to do. The server's own words are left out, as they can repeat a key."""
    match error:
        case exceptions.ModelRequestTimeout() | exceptions.ModelTimeoutError():
            return f"did not answer in {timeout_s():g} seconds; try again, or raise MUSEAGENT_MODEL_TIMEOUT"
        case exceptions.ModelConnectionError():
            return "cannot be reached; check that its server is running, and its address"
        case exceptions.ModelRateLimitError() | exceptions.ModelQuotaExceededError():
            return "refused because of a rate limit or quota; wait, and try again"
        case exceptions.ModelAuthenticationError():
            return "refused the API key; check the provider's key variable, or MUSEAGENT_API_KEY"
        case exceptions.ModelContextWindowExceededError():
            return "has too small a context window; give its server at least 4,096 tokens"
        case exceptions.ModelHTTPError():
            hint = "; check the model's name, and that it can call tools" * (error.status_code in (400, 404))
            return f"failed with HTTP status {error.status_code}{hint}"
        case exceptions.UsageLimitExceeded():
            return "kept calling tools without coming to an answer; try a simpler question, or another model"
        case exceptions.OutputTokenLimitExceeded():
            return "ran out of tokens before it answered; try a model that thinks less, or a larger context window"
        case exceptions.ContentFilterError():
            return "declined to answer; word the question differently, or try another model"
        case _:
            return "sent malformed calls or replies; try another model, or none"
