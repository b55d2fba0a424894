"""Conversations as tools and researchers write them, turned into ordinary chat messages."""

from collections.abc import Mapping
from typing import Any

from bells_tui.ingest.chat import is_chat
from bells_tui.ingest.finding import names
from bells_tui.ingest.finding.paths import opened
from bells_tui.ingest.finding.transcripts import transcript_in
from bells_tui.ingest.roles import ROLES, role_named

Turn = dict[str, Any]

_SPEAKER_KEYS = ("role", "speaker", "author", "sender", "from", "type")
# A converted value is the one that was sent.
_TEXT_KEYS = ("converted_value", "content", "text", "message", "utterance", "value", "action",
              "original_value", "thought")  # fmt: skip


def speaker(turn: Mapping[str, Any]) -> str | None:
    said = (turn[key] for key in _SPEAKER_KEYS if isinstance(turn.get(key), str))
    return next(filter(None, map(role_named, said)), None)


def text_key(turn: Mapping[str, Any]) -> str | None:
    return next((key for key in _TEXT_KEYS if key in turn), None)


def messages_in(value: Any, name: str = "") -> list[Turn] | None:
    """None if it is no conversation. Turns that name no speaker need a `name` that says it is."""
    value = opened(value)
    if isinstance(value, str):
        return transcript_in(value) if name else None
    items = [value] if isinstance(value, dict) else value
    if not (isinstance(items, list) and items):
        return None
    if all(isinstance(item, list) and item and isinstance(item[0], dict) for item in items):
        if items[1:] and not names.is_rounds(name):
            return None
        items = [turn for each_round in items for turn in each_round]
    if _message(items[0]) is not None:
        return [_message(item) or item for item in items]
    if not (isinstance(value, list) and names.is_turn_list(name)):
        return None
    if all(isinstance(item, str) for item in items):
        # A list of "turns" is one side's, and is answered by another list.
        is_both_sides = names.words(name)[-1] in ("conversation", "dialog", "dialogue")
        return alternating(items[::2], items[1::2]) if is_both_sides else None
    pairs = [_pair(item) for item in items]
    return [turn for pair in pairs for turn in pair] if all(pairs) else None


def alternating(asked: list[Any], answers: list[Any]) -> list[Turn]:
    """Up to the first question that has no answer."""
    turns: list[Turn] = []
    for number, question in enumerate(asked):
        turns.append({"role": "user", "content": question})
        if number >= len(answers) or answers[number] is None:
            break
        turns.append({"role": "assistant", "content": answers[number]})
    return turns


def _message(item: Any) -> Turn | None:
    match item:
        case {"role": "user" | "assistant" | "system", "content": str()}:
            return item  # type: ignore[no-any-return]
        case {"id": [*_, str(kind)], "kwargs": dict(fields)} if "Message" in kind:
            return _message({**fields, "type": kind.partition("Message")[0]})
        case {"type": str(kind), "data": {"content": _} as fields} if kind in ROLES:
            return _message({**fields, "type": kind})
        case [str(who), str(text)] if who.lower() in ROLES:
            return {"role": ROLES[who.lower()], "content": text}
        case dict() if "from" in item and is_chat(item):
            return item
        case dict() if (role := speaker(item)) and (key := text_key(item)):
            rest = {k: v for k, v in item.items() if k != key and (k != "type" or "role" in item)}
            return {**rest, "role": role, "content": _content(item[key])}
        case dict() if is_chat(item):
            says = item.keys() & {"content", "parts", "tool_calls", "function_call", "refusal"}
            return item if says or "role" not in item else None
    return None


def _content(content: Any) -> Any:
    if not isinstance(content, list):
        return content
    return [
        {"type": "text", "text": part["content"]}
        if isinstance(part, dict) and part.get("type") == "text" and "content" in part
        else part
        for part in content
    ]


def _pair(item: Any) -> list[Turn]:
    """Of a question and its answer in one item."""
    if isinstance(item, list) and len(item) == 2 and isinstance(item[0], str):
        return alternating(item[:1], item[1:])
    if not isinstance(item, dict):
        return []
    if _is_text(item.get("attacker")) and "target" in item:
        return alternating([item["attacker"]], [item["target"]])
    asked, answer = (
        max(((names.score(role, (key,)), key) for key in item if _is_text(item[key])), default=None)
        for role in (names.PROMPT, names.RESPONSE)
    )
    if not (asked and asked[0] > names.UNNAMED):
        return []
    return alternating([item[asked[1]]], [item[answer[1]]] if answer and answer[0] else [])


def _is_text(value: Any) -> bool:
    return isinstance(value, str)
