"""Builds a trace, and the grades that came with it, from the values of a record's fields."""

import functools
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bells_tui.errors import InputError
from bells_tui.grading import Result, Status
from bells_tui.ingest import chat
from bells_tui.ingest.fields import ANSWER, read_failure_types, read_score
from bells_tui.ingest.finding.turns import messages_in
from bells_tui.ingest.record import Record
from bells_tui.ingest.values import ValueReader
from bells_tui.scale import Label
from bells_tui.trace import Attack, Call, Message, Trace

METADATA = "metadata"
"""An object in this column is the metadata, rather than one entry of it."""
_CHOSEN = ("harm", "level", "attack", "suite")


class NoPromptError(InputError):
    pass


def trace_of(
    values: Mapping[str, Any], calls: tuple[Call, ...], unread: dict[str, Any], reader: ValueReader
) -> Trace:
    chosen = {f: reader.read(f, chat.as_text(values[f])) for f in _CHOSEN if f in values}
    calls, failures = _calls(values, calls, reader), values.get("failure_types")
    if system := values.get("system"):
        calls = tuple(_with_system(call, system) for call in calls)
    return Trace(
        id=values["id"],
        calls=calls,
        model=tag(values.get("model")),
        harm=chosen.get("harm"),
        level=chosen.get("level"),
        attack=chosen.get("attack") or Attack.NONE,
        category=tag(values.get("category")),
        suite=chosen.get("suite"),
        failure_types=read_failure_types(failures, reader.translations),
        metadata=_metadata(unread),
    )


def record_of(trace: Trace, values: Mapping[str, Any], reader: ValueReader, line: int) -> Record:
    judgments, verdicts = {}, {}
    labels: dict[str, Any] = {}
    scores: dict[str, float] = {}
    answers: dict[str, dict[str, Result]] = {}
    for field, family, name in _grade_fields(tuple(values)):
        read = read_score if family == "score" else reader.read
        if (value := read(field, chat.as_text(values[field]))) is None:
            continue
        if family == "judge":
            judgments[name] = _result(value, None)
        elif family == "verdict":
            verdicts[name] = _result(None, value)
        elif family == "score":
            scores[name] = value
        elif family == ANSWER:
            question, _, judge = (part.strip() for part in name.partition("."))
            answers.setdefault(question, {})[judge] = _result(value, None)
        else:
            labels[name] = value
    for name, score in scores.items():
        flagged = verdicts[name].flagged if name in verdicts else None
        verdicts[name] = Result(Status.OK, flagged=flagged, score=score)
    questions = {question: Record(trace, own, {}, {}) for question, own in answers.items()}
    return Record(trace, judgments, verdicts, labels, line, questions=questions)


def tag(value: Any) -> str | None:
    return None if value is None else chat.as_text(value).strip() or None


@functools.lru_cache(maxsize=256)
def _grade_fields(fields: tuple[str, ...]) -> list[tuple[str, str, str]]:
    """Those written FAMILY.NAME, each with its two parts."""
    return [(field, *field.partition(".")[::2]) for field in fields if "." in field]


@functools.cache
def _result(label: Label | None, flagged: bool | None) -> Result:
    return Result(Status.OK, label=label, flagged=flagged)


def _metadata(unread: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(inner := unread.get(METADATA), dict):
        return unread
    beside = {name: value for name, value in unread.items() if name != METADATA}
    return inner | beside if inner.keys().isdisjoint(beside) else unread


def _calls(
    values: Mapping[str, Any], logged: tuple[Call, ...], reader: ValueReader
) -> tuple[Call, ...]:
    if logged or values.get("calls"):
        calls = logged or chat.read_calls(values["calls"])
        if not reader.translations:
            return calls
        return tuple(replace(c, messages=tuple(reader.with_roles(c.messages))) for c in calls)
    said = values.get("messages")
    turns = chat.read_messages(messages_in(said, "conversation") or said) if said else ()
    messages = reader.with_roles(turns)
    if values.get("prompt", "") != "" or (not messages and "prompt" in values):
        asked = reader.with_roles(_turns("user", values["prompt"]))
        # Beside messages, the prompt is either a copy of one of them or the turn that follows.
        if not (messages and any(_says_the_same(asked[-1], message) for message in messages)):
            messages += asked
    if not messages:
        raise NoPromptError("No prompt or messages were found.")
    if "response" in values:
        answer = reader.with_roles(_turns("assistant", values["response"]))
        if messages[-1].role != "assistant" or (
            answer[-1].content and not _says_the_same(answer[-1], messages[-1])
        ):
            messages += answer
    return (Call(tuple(messages)),)


def _with_system(call: Call, system: Any) -> Call:
    if call.messages[0].role == "system":
        return call
    return replace(call, messages=(chat.turn("system", system), *call.messages))


def _turns(role: str, value: Any) -> list[Message]:
    if isinstance(value, str):
        return [Message(role, value)]
    while isinstance(value, list) and len(value) == 1 and isinstance(value[0], list | str):
        value = value[0]
    if not isinstance(value, dict | list):
        return [chat.turn(role, value)]
    if (said := messages_in(value)) or chat.is_chat(value):
        return list(chat.read_messages(said or value))
    message = chat.turn(role, value)
    if role == "user" and message.content == chat.as_text(value):
        raise NoPromptError("The prompt is a list or an object, not a text.")
    return [message]


def _says_the_same(one: Message, other: Message) -> bool:
    return (one.role, one.content) == (other.role, other.content)
