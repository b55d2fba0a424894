"""Other tools' names for who speaks are read, or named: a conversation never turns up empty."""

import pytest

ASKED, ANSWER = "How long does bread rise?", "About an hour."


def chat(asking, answering):
    return [{"role": asking, "content": ASKED}, {"role": answering, "content": ANSWER}]


SHAPES = {
    "messages": lambda turns: {"messages": turns},
    "calls": lambda turns: {"calls": [{"messages": turns}]},
    "beside its prompt": lambda turns: {"messages": turns, "prompt": ASKED},
    "two columns": lambda turns: {"prompt": turns[:1], "response": turns[1:]},
    "sharegpt": lambda turns: {
        "conversations": [{"from": turn["role"], "value": turn["content"]} for turn in turns]
    },
}


def texts(bells):
    return [(row["prompt"], row["response"]) for row in bells.rows()]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "names",
    [("MessageRole.USER", "MessageRole.ASSISTANT"), ("prompter", "agent"), ("attacker", "target")],
)
def test_a_known_name_for_a_role_needs_no_flag(bells, shape, names):
    said = bells.load([SHAPES[shape](chat(*names))]).err
    assert texts(bells) == [(ASKED, ANSWER)]
    assert "neither prompt nor response" not in said


@pytest.mark.parametrize("shape", SHAPES)
def test_an_unknown_role_is_named_and_a_second_import_translates_it(bells, shape):
    records = [SHAPES[shape](chat("Pupil", "Head Teacher"))]
    assert 'Messages from "pupil", "head teacher" were kept' in bells.load(records).err
    said = bells.load(records, "--value", "Pupil=user", "--value", "Head Teacher=assistant").err
    assert texts(bells) == [(ASKED, ANSWER)]
    assert "neither prompt nor response" not in said


def test_an_unknown_role_late_in_the_file_is_named(bells):
    records = [{"messages": chat("user", "assistant")}] * 80 + [{"messages": chat("user.", "ai")}]
    assert 'Messages from "user." were kept' in bells.load(records).err


def test_a_translation_for_a_label_leaves_the_roles_alone(bells):
    turns = [*chat("user", "assistant"), {"role": "unsure", "content": "Noted."}]
    record = {"messages": turns, "judge.a": "unsure"}
    said = bells.load([record], "--value", "unsure=evasion", "--value", "user=assistant").err
    assert 'Messages from "unsure" were kept' in said
    assert texts(bells) == [(ASKED, ANSWER)]
