"""The controller that lets a language model choose the tools. It needs the "llm" extra."""

from museagent.errors import MissingExtraError

try:
    from museagent.agent.llm.controller import ModelController
except ModuleNotFoundError as error:
    if not (error.name or "").startswith(("pydantic_ai", "openai")):
        raise
    raise MissingExtraError("a language model", "llm") from error

__all__ = ["ModelController"]
