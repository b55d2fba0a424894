"""Who speaks in a message: our four roles, and what other tools call them."""

from bells_tui.trace import Trace

_SPELLINGS = {
    "user": "human prompter customer",
    "assistant": "ai bot agent model gpt chatgpt chatbot",
    "tool": "environment function function_response ipython observation tool_response",
    "system": "developer",
}
OURS = _SPELLINGS.keys()
ROLES = {word: role for role, words in _SPELLINGS.items() for word in (role, *words.split())}
# Under any key but the role's, these more often name a part of the record than a speaker.
_SIDES = {"attacker": "user", "target": "assistant"}


def role_named(word: str) -> str | None:
    # Python prints a member of an enum as "MessageRole.USER".
    return ROLES.get(word.strip().lower().rpartition("role.")[2])


def read_role(word: str) -> str:
    """One that is unknown stays as it is, for --value to translate."""
    word = word.strip().lower()
    return role_named(word) or _SIDES.get(word, word)


def unknown_in(trace: Trace) -> list[str]:
    said = (message.role for call in trace.calls for message in call.messages)
    return [role for role in said if role not in OURS]
