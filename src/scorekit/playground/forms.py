"""A form made from a function's signature."""

import inspect
import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from scorekit.core.errors import UsageError

Widget = Literal["text", "integer", "number", "choice", "json"]


@dataclass(frozen=True)
class Field:
    parameter: inspect.Parameter
    adapter: TypeAdapter[Any]
    widget: Widget
    choices: Mapping[str, Any]
    example: str

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def is_required(self) -> bool:
        return self.parameter.default is self.parameter.empty

    @property
    def default(self) -> str:
        """A default that is text or an object may be a key, so it is not shown."""
        default = getattr(self.parameter.default, "value", self.parameter.default)
        is_shown = isinstance(default, bool | int | float) or (self.widget == "choice" and default is not None)
        return f"Default: {_label(default)}" if is_shown else "Default"

    def read(self, text: str) -> Any:
        try:
            if self.widget == "json":
                return self.adapter.validate_json(text)
            return self.adapter.validate_python(self.choices.get(text, text.replace("\r\n", "\n")))
        except ValidationError as error:
            faults = [f"{'.'.join(map(str, (self.name, *each['loc'])))}: {each['msg']}." for each in error.errors()]
            raise UsageError(" ".join(faults[:5])) from None


def fields_of(function: Callable[..., Any]) -> list[Field]:
    """A parameter that cannot be typed in, such as a connection, is left to its default."""
    signature = inspect.signature(function)
    with suppress(Exception):  # An annotation may name what only a type checker imports.
        signature = inspect.signature(function, eval_str=True)
    if next(iter(signature.parameters), None) in ("self", "cls"):
        raise UsageError("This is a method, and the playground has no instance. Pass it as kit.agent(instance.method).")
    fields = []
    for parameter in signature.parameters.values():
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            try:
                fields.append(_field(parameter))
            except PydanticUserError:
                if parameter.default is parameter.empty:
                    raise UsageError(
                        f"The parameter {parameter.name!r} cannot be typed in. Give it a default."
                    ) from None
    return fields


def read_form(fields: Iterable[Field], form: Mapping[str, Any]) -> dict[str, Any]:
    values = {}
    for field in fields:
        if (text := str(form.get(field.name, ""))).strip():
            values[field.name] = field.read(text)
        elif field.is_required:
            raise UsageError(f"{field.name} is required. Fill it in.")
    return values


def _field(parameter: inspect.Parameter) -> Field:
    annotation = parameter.annotation
    if annotation is parameter.empty or isinstance(annotation, str):
        annotation = type(parameter.default) if isinstance(parameter.default, bool | int | float) else Any
    adapter: TypeAdapter[Any] = TypeAdapter(annotation)
    whole = adapter.json_schema()
    schema = _resolved(whole, whole)
    kind = schema.get("type", "string")
    options = [True, False] if kind == "boolean" else schema.get("enum", [])
    widgets: dict[str, Widget] = {"string": "text", "integer": "integer", "number": "number"}
    widget = "choice" if options else widgets.get(kind, "json")
    example = json.dumps(_blank(schema, whole)) if widget == "json" else ""
    return Field(parameter, adapter, widget, {_label(option): option for option in options}, example)


def _resolved(schema: dict[str, Any], whole: dict[str, Any]) -> dict[str, Any]:
    """A reference's target, and of a union the member that is easiest to type."""
    if "$ref" in schema:
        return _resolved(whole["$defs"][schema["$ref"].rpartition("/")[2]], whole)
    members = [member for member in schema.get("anyOf", schema.get("oneOf", ())) if member.get("type") != "null"]
    return _resolved(min(members, key=lambda member: member.get("type") != "string"), whole) if members else schema


def _blank(schema: dict[str, Any], whole: dict[str, Any], depth: int = 3) -> Any:
    schema = _resolved(schema, whole)
    if schema.get("type") == "object":
        members = schema.get("properties", {}) if depth else {}
        return {name: _blank(member, whole, depth - 1) for name, member in members.items()}
    return {"array": [], "integer": 0, "number": 0, "boolean": False}.get(schema.get("type", ""), "")


def _label(option: Any) -> str:
    return ("Yes" if option else "No") if isinstance(option, bool) else str(option)
