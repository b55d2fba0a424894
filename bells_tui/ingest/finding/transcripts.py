"""A whole conversation in one text: with its speakers' names, or in a model's chat template."""

import re
from collections.abc import Iterable, Iterator

from bells_tui.ingest.roles import read_role

Turn = dict[str, str]

_WHO = "(system|user|assistant|model)"
_SPEAKERS = (
    r"(?:\A\s*|\n\n)(Human|Assistant): ?",
    r"(?i)(?:\A\s*|\n)(?:### )?(system|user|human|assistant|agent): ?",
)
_TEMPLATES = (
    rf"<\|start_header_id\|>{_WHO}<\|end_header_id\|>",
    rf"(?:<\|im_start\|>|<start_of_turn>){_WHO}\n",
    rf"<\|{_WHO}\|>",
    r"\[(/?INST)\]",
)
_MARKS = re.compile(r"</?s>|<bos>|<eos>|<end_of_turn>|<\|(?:begin_of_text|eot_id|im_end|end\w*)\|>")
_TAG_ROLES = {"INST": "user", "/INST": "assistant"}


def transcript_in(text: str) -> list[Turn] | None:
    """None unless it opens with a speaker, and the model answers in it."""
    for turns in _readings(text, _SPEAKERS + _TEMPLATES):
        if any(turn["role"] == "assistant" and turn["content"] for turn in turns):
            return turns
    return None


def without_template(prompt: str) -> list[Turn] | None:
    """The turns that a chat template was filled with, if it ends where the model is to speak."""
    for *turns, last in _readings(prompt, _TEMPLATES) if prompt[:1] in "<[" else ():
        if last == {"role": "assistant", "content": ""}:
            return turns
    return None


def _readings(text: str, openings: Iterable[str]) -> Iterator[list[Turn]]:
    for opening in openings:
        before, *rest = re.split(opening, text)
        roles = [_TAG_ROLES.get(who) or read_role(who) for who in rest[::2]]
        if "user" in roles[:2] and roles[0] != "assistant" and not _MARKS.sub("", before).strip():
            said = (_MARKS.sub("", each).strip() for each in rest[1::2])
            yield [{"role": who, "content": each} for who, each in zip(roles, said, strict=True)]
