"""A chat model behind an OpenAI-compatible server."""

import os
import re
from collections.abc import Callable
from typing import Any

from museagent.errors import MuseAgentError, needing

TIMEOUT_S = 120
RETRIES = 2
MAX_REPLY_TOKENS = 1500

# Some servers leave a model's thoughts in its reply, without the opening tag if the chat template wrote that.
_THOUGHTS = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)

Message = dict[str, Any]
Chat = Callable[[list[Message]], str]


def connect(model: str) -> Chat:
    """`model` is `NAME@URL`. Only `MUSEAGENT_API_KEY` is sent, so no provider's key goes to another's server."""
    if not (found := re.fullmatch(r"(.+?)@(https?://\S+)", model)):
        raise MuseAgentError(f"{model!r}: name the model as NAME@URL, such as local@http://127.0.0.1:8080/v1")
    with needing("Asking a model", "llm"):
        import openai
    name, url = found.groups()
    key = os.environ.get("MUSEAGENT_API_KEY") or "none"
    client: Any = openai.OpenAI(base_url=url, api_key=key, timeout=TIMEOUT_S, max_retries=RETRIES)
    client.organization = client.project = None

    def chat(messages: list[Message]) -> str:
        try:
            done = client.chat.completions.create(
                model=name, messages=messages, temperature=0, max_tokens=MAX_REPLY_TOKENS
            )
            reply = _THOUGHTS.sub("", done.choices[0].message.content or "").strip()
        except openai.OpenAIError as error:
            raise MuseAgentError(f"the model {name}: {' '.join(str(error).split())[:200]}") from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise MuseAgentError(f"the model {name}: the server's reply is not a chat completion") from None
        if not reply and done.choices[0].finish_reason == "length":
            raise MuseAgentError(f"the model {name} ran out of tokens before it answered")
        return reply

    return chat
