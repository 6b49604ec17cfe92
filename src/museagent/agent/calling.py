"""Tools as another program calls them: by name, with JSON arguments that are checked."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from museagent.agent.answer import Answer, CannotAnswer
from museagent.agent.context import Context
from museagent.agent.language.terms import SCOPE_KINDS
from museagent.agent.question import Question
from museagent.agent.scope import BarRange, Scope
from museagent.agent.scoping import read_scope
from museagent.agent.tool import Tool

WHERE = 'Such as "bar 6", "bars 1-4, left hand", "bar 2 beat 3, viola", "second file". Omit for everything.'


@cache
def arguments_model(tool: Tool) -> type[BaseModel]:
    """A tool's arguments. Bars, staves and voices are one short phrase, which keeps the schema small."""
    fields: dict[str, Any] = {"where": (str, Field("", description=WHERE, max_length=200))} if tool.takes_scope else {}
    for parameter in tool.parameters:
        if parameter.slot.description:
            default = ... if parameter.required else parameter.default
            fields[parameter.name] = (parameter.kind, Field(default, description=parameter.slot.description))
    return create_model(tool.name, __config__=ConfigDict(extra="forbid", str_max_length=2000), **fields)


def json_schema(tool: Tool) -> dict[str, Any]:
    """Without titles, defaults and nulls, which would cost a model tokens on every request."""
    schema = arguments_model(tool).model_json_schema()
    properties = {}
    for name, field in schema["properties"].items():
        kinds = [kind for kind in field.pop("anyOf", [{}]) if kind != {"type": "null"}]
        field |= kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
        properties[name] = {key: value for key, value in field.items() if key not in ("title", "default", "maxLength")}
        properties[name].get("items", {}).pop("maxLength", None)  # llama.cpp cannot make a grammar of so long a one
    return {"type": "object", "properties": properties, "required": schema.get("required", [])}


def call(tool: Tool, context: Context, arguments: Mapping[str, Any]) -> tuple[Answer, Scope]:
    """Raises `ValueError` for arguments that do not fit, and `CannotAnswer` as the tool does."""
    try:
        checked = arguments_model(tool).model_validate({k: v for k, v in arguments.items() if v is not None})
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors())
        raise ValueError("; ".join(problems)) from None
    values = checked.model_dump(exclude_unset=True)
    scope = parse_where(values.pop("where", ""), context)
    return tool.run(context, scope, values), scope


def parse_where(where: str, context: Context) -> Scope:
    named = next((file.name for file in context.files if file.name in where), None)
    where = where.replace(named, "") if named else where
    if where.strip().isdecimal():
        return Scope(named, (BarRange(int(where), int(where)),))
    question = Question(where)
    if stray := [term.text for term in question.terms if term.kind not in {*SCOPE_KINDS, "clef"}]:
        raise ValueError(f"where: “{' '.join(stray)}” is not a place. {WHERE}")
    try:
        scope = read_scope(question)
    except CannotAnswer as error:
        raise ValueError(f"where: {error}") from None
    return replace(scope, file=named or scope.file)
