"""Fine-tuning examples. OpenAI's plain `messages` need no rewriting."""

from typing import Any

from scorekit.core.run import Run
from scorekit.experiments.datasets.cells import unpacked
from scorekit.experiments.datasets.columns import Columns, field_named
from scorekit.experiments.datasets.other_tools.formats import Format, Row, besides, lists_mappings
from scorekit.experiments.datasets.records import Fault

_CHATS = ("messages", "conversations", "conversation", "contents")
_SYSTEM = ("system", "systemInstruction", "system_instruction")
_SPEAKERS = {"gpt": "assistant", "chatgpt": "assistant", "chatbot": "assistant", "observation": "tool"}


def _chat_column(row: Row) -> str | None:
    return next((name for name in _CHATS if lists_mappings(unpacked(row.get(name)), "role", "from")), None)


def _is_chat(row: Row) -> bool:
    """Whether it has messages that are not readable where and as they are."""
    if (name := _chat_column(row)) is None:
        return False
    is_elsewhere = name in ("conversations", "contents") and "input" not in map(field_named, row)
    return is_elsewhere or any(row.get(key) for key in _SYSTEM) or _messages(row[name]) != row[name]


def _chat(row: Row, columns: Columns) -> list[Row]:
    name = _chat_column(row) or ""
    column = name if columns.is_mapped(name) or "input" in map(field_named, row) else "messages"
    return [besides(row, name) | {column: _messages(row[name])} | _instructions(row)]


def _messages(chat: Any) -> list[Any]:
    return [_message(message) if isinstance(message, dict) else message for message in unpacked(chat)]


def _message(message: dict[str, Any]) -> dict[str, Any]:
    """ShareGPT has `from` and `value`, and Cohere calls the assistant Chatbot."""
    if "from" in message and "value" in message:
        if message["from"] == "function_call":
            calls = unpacked(message["value"])
            return {"role": "assistant", "content": None, "tool_calls": calls if isinstance(calls, list) else [calls]}
        message = {"role": "user" if message["from"] == "human" else message["from"], "content": message["value"]}
    role = _SPEAKERS.get(str(message.get("role")).lower())
    return message | {"role": role} if role else message


def _instructions(row: Row) -> dict[str, Any]:
    system = next(filter(None, map(row.get, _SYSTEM)), None)
    if system is None or "instructions" in map(field_named, row):
        return {}
    message = system if isinstance(system, dict) else {"content": system}
    return {"instructions": Run(input=[message | {"role": "system"}]).instructions}


def _preference(row: Row, columns: Columns) -> list[Row]:
    name = "chosen" if "chosen" in row else "preferred_output"
    if not columns.has_target and not columns.maps("output"):
        raise Fault(f"A preference pair holds two replies. Give a --target, or choose one with --map output={name}.")
    case = dict(row)
    if "input" not in map(field_named, row) and lists_mappings(row[name], "role"):
        case["messages"] = row[name]  # Each reply comes with the whole conversation.
    if "expected" not in map(field_named, row) and columns.has_target:
        case["expected"] = row[name]
    return [case]


def _completion(row: Row, columns: Columns) -> list[Row]:
    return [{**row, "expected": row["completion"]} if columns.has_target else row]


def _instruction(row: Row, columns: Columns) -> list[Row]:
    """Alpaca's `input` only adds to its `instruction`, and its `text` repeats the whole example."""
    if columns.maps("input") or columns.is_mapped("input"):
        return [row]
    asked = "\n\n".join(filter(None, (row["instruction"], row.get("input"))))
    return [{"input": asked, "expected" if columns.has_target else "output": row["output"]} | _instructions(row)]


FORMATS = (
    Format("a preference pair", "preferred_output", lambda row: "non_preferred_output" in row, _preference),
    Format(
        "a preference pair",
        "chosen",
        lambda row: "rejected" in row and "output" not in map(field_named, row),
        _preference,
    ),
    Format("a fine-tuning chat", "|".join(_CHATS), _is_chat, _chat),
    Format("a fine-tuning example", "completion", lambda row: row.keys() == {"prompt", "completion"}, _completion),
    Format(
        "an Alpaca example",
        "instruction",
        lambda row: row.keys() - {"input", "text", "system"} == {"instruction", "output"},
        _instruction,
    ),
)
