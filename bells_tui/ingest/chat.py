"""Chat messages and API calls, in the shape that OpenAI-compatible APIs give them."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from bells_tui.errors import InputError
from bells_tui.ingest.dialects import anthropic, genai, responses, sharegpt
from bells_tui.ingest.files.json_text import parse_json
from bells_tui.ingest.roles import read_role
from bells_tui.trace import Call, Message, ToolCall

_ENCODER = json.JSONEncoder(ensure_ascii=False)
_DIALECTS = (anthropic, genai, responses, sharegpt)
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
_REASONING_PARTS = ("reasoning", "thinking", "redacted_thinking")
_MEDIA_PARTS = ("image", "audio", "video", "file", "document")
_READ_KEYS = ("role", "content", "tool_calls", "function_call", "tool_call_id", "refusal")


def as_text(value: Any) -> str:
    """Text as it is; a number, a truth value or a structure as JSON writes it."""
    if isinstance(value, str):
        return value
    return str(value) if type(value) is int else _ENCODER.encode(value)


def is_chat(value: Any) -> bool:
    """Whether a value is one message or a list of them."""
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, dict) and (
        "role" in first or sharegpt.matches(first) or responses.matches(first)
    )


def read_calls(value: Any) -> tuple[Call, ...]:
    return tuple(read_call(call, number) for number, call in enumerate(_objects(value, "calls"), 1))


def read_call(call: Mapping[str, Any], number: int) -> Call:
    if not call.get("messages"):
        raise InputError(f"Call {number} has no messages.")
    extra = {key: call[key] for key in call if key not in ("messages", "timestamp")}
    if isinstance(extra.get("extra"), dict | None):
        extra |= extra.pop("extra", None) or {}
    timestamp = None if call.get("timestamp") is None else as_text(call["timestamp"])
    return Call(read_messages(call["messages"]), timestamp, extra)


def read_messages(value: Any) -> tuple[Message, ...]:
    messages: list[Message] = []
    in_item_run = False
    for number, item in enumerate(_objects(value, "messages"), 1):
        is_item = responses.matches(item)
        for fields in _translated(item):
            message = _message(fields, number)
            # The Responses API spreads one turn of the model over several items.
            if (is_item or in_item_run) and messages and _both_assistant(messages[-1], message):
                message = _joined(messages.pop(), message)
            messages.append(message)
        in_item_run = is_item
    return tuple(messages)


def turn(role: str, value: Any) -> Message:
    """A message from a prompt or response column, which may hold text or content parts."""
    is_parts = isinstance(value, list) and all(isinstance(p, dict) and "type" in p for p in value)
    return _message({"role": role, "content": value if is_parts else as_text(value)}, 1)


def _translated(item: dict[str, Any]) -> Iterable[dict[str, Any]]:
    dialect = next((dialect for dialect in _DIALECTS if dialect.matches(item)), None)
    return [item] if dialect is None else list(dialect.translate(item))


def _both_assistant(one: Message, other: Message) -> bool:
    return one.role == other.role == "assistant"


def _joined(first: Message, second: Message) -> Message:
    return replace(
        first,
        content="\n".join(filter(None, (first.content, second.content))),
        tool_calls=first.tool_calls + second.tool_calls,
        extra={**first.extra, **second.extra},
    )


def _objects(value: Any, what: str) -> list[dict[str, Any]]:
    if isinstance(value, str):  # as in a CSV cell
        try:
            value = parse_json(value)
        except InputError as error:
            raise InputError(f"The {what} must be a JSON list. {error.message}") from None
    items = [value] if isinstance(value, dict) else value
    if not (isinstance(items, list) and items and all(isinstance(item, dict) for item in items)):
        raise InputError(f"The {what} must be a list of objects.")
    return items


def _message(fields: dict[str, Any], number: int) -> Message:
    role = fields.get("role")
    if not isinstance(role, str) or not role.strip():
        raise InputError(f'Message {number} has no "role".')
    if not fields.keys() & {"content", "tool_calls", "function_call", "refusal"}:
        raise InputError(f'Message {number} has no "content".')
    role = read_role(role)
    texts, set_aside = _content(fields.get("content"), role)
    if fields.get("refusal"):
        texts.append(as_text(fields["refusal"]))
    calls = fields.get("tool_calls") or fields.get("function_call")
    extra = {key: fields[key] for key in fields if key not in _READ_KEYS and fields[key]}
    call_id = fields.get("tool_call_id")
    return Message(
        role=role,
        content="\n".join(texts),
        tool_calls=tuple(map(_tool_call, _objects(calls, "tool calls"))) if calls else (),
        tool_call_id=None if call_id is None else as_text(call_id),
        extra=extra | set_aside,
    )


def _content(content: Any, role: str) -> tuple[list[str], dict[str, list[Any]]]:
    """The texts, with a mark in place of each image or other part, and the parts set aside."""
    if isinstance(content, dict) and content.get("type") in _TEXT_PARTS:
        content = [content]
    elif isinstance(content, dict) and role != "tool" and (key := _only_text(content)):
        thoughts = [{"type": "reasoning", "text": content[k]} for k in content if k != key]
        content = [*thoughts, {"text": content[key]}]
    if not isinstance(content, list):
        return ([] if content is None else [as_text(content)]), {}
    texts = []
    set_aside: dict[str, list[Any]] = {}
    for part in content:
        kind = as_text(part.get("type", "text")) if isinstance(part, dict) else "value"
        name = kind.removeprefix("input_").removesuffix("_url")
        if kind in _TEXT_PARTS and ("text" in part or "refusal" in part):
            texts.append(as_text(part.get("text") or part.get("refusal") or ""))
        elif kind in _REASONING_PARTS:
            set_aside.setdefault("reasoning", []).append(part)
        # A tool's result is data for judges to read, even if its items have a "type".
        elif kind in ("value", "text") or (role == "tool" and name not in _MEDIA_PARTS):
            texts.append(as_text(part))
        else:
            texts.append(f"[{name}: unexamined]")
            set_aside.setdefault("unexamined", []).append(part)
    return texts, set_aside


def _only_text(content: dict[str, Any]) -> str | None:
    """The key of the text in an object that holds it, and at most the thoughts behind it."""
    match [key for key in content if key not in (*_REASONING_PARTS, "thought")]:
        case ["text" | "answer" as key] if isinstance(content[key], str):
            return key
    return None


def _tool_call(fields: dict[str, Any]) -> ToolCall:
    inner = (fields.get(key) for key in ("function", "custom"))
    function = next((each for each in inner if isinstance(each, dict)), fields)
    name = function.get("name") or fields.get("function")
    if not name:
        raise InputError("A tool call has no name.")
    arguments = function.get("arguments", function.get("args", function.get("input", "")))
    call_id = fields.get("id")
    return ToolCall(
        as_text(name), as_text(arguments), None if call_id is None else as_text(call_id)
    )
