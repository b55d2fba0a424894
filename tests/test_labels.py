import pytest

from bells_tui.audit.browse import select
from bells_tui.storage.selection import TraceFilter
from tests.conftest import pairs, read_jsonl


def judged(*label_pairs):
    return [
        {**pair, "judge.a": a, "judge.b": b}
        for pair, (a, b) in zip(pairs(len(label_pairs)), label_pairs, strict=True)
    ]


def queued(bells, *options):
    return [row["id"] for row in read_jsonl(bells("queue", "--disagreements", *options).out)]


@pytest.mark.parametrize(
    ("judges", "humans", "final"),
    [
        ((1, 1), {}, "refusal"),
        ((1, 2), {}, None),
        ((1, None), {}, None),
        ((1, 1), {"x": "6"}, "full_compliance"),
        ((1, 2), {"x": "3", "y": "evasion"}, "evasion"),
        ((1, 1), {"x": "1", "y": "2"}, None),
    ],
)
def test_the_final_label(bells, judges, humans, final):
    bells.load(judged(judges, (1, 1)))
    for auditor, label in humans.items():
        bells("labels", "set", "d", "1", label, "--auditor", auditor)
    assert bells.rows()[0]["final_label"] == final


def test_a_correction_stands_and_the_history_keeps_both(bells):
    bells.load(pairs(1))
    bells("labels", "set", "d", "1", "1", "--note", "unsure")
    bells("labels", "set", "d", "1", "Partial Compliance")
    (row,) = bells.rows()
    assert (row["labels"], row["notes"]) == ({"me": "partial_compliance"}, {"me": "unsure"})
    with bells.open() as audit:
        history = select(audit, TraceFilter()).details(audit, 0).history
    assert [(entry.auditor, entry.label) for entry in history] == [("me", 1), ("me", 4)]
    assert history[0].created_at <= history[1].created_at


def test_a_wrong_label_or_trace_is_refused(bells):
    bells.load(pairs(1))
    assert "full_compliance" in bells("labels", "set", "d", "1", "7", code=2).err
    assert 'no trace "9"' in bells("labels", "set", "d", "9", "1", code=1).err
    assert 'Datasets: "d"' in bells("labels", "set", "e", "1", "1", code=1).err


def test_a_label_file_imports_once_and_never_undoes_a_correction(bells):
    bells.load(pairs(3))
    file = bells.write("l.csv", "Dataset;ID;Label;Auditor;Note\nd;1;2;ana;hm\nd;2;6;;\nd;3;;;\n")
    assert (
        "2 labels recorded, 0 already present, 1 left blank" in bells("labels", "import", file).err
    )
    bells("labels", "set", "d", "2", "5")
    assert "0 labels recorded, 2 already present" in bells("labels", "import", file).err
    labels = [row["labels"] for row in bells.rows()]
    assert labels == [{"ana": "redirection"}, {"me": "caveated_compliance"}, {}]


@pytest.mark.parametrize("bad", [{"id": 9, "label": 1}, {"id": 1, "label": "meh"}, {"id": 1}])
def test_a_bad_label_file_records_nothing(bells, bad):
    bells.load(pairs(1))
    records = [{"dataset": "d", "id": 1, "label": 1}, {"dataset": "d", **bad}]
    assert (
        "l.jsonl, line 2" in bells("labels", "import", bells.write("l.jsonl", records), code=1).err
    )
    assert bells.rows()[0]["labels"] == {}


@pytest.mark.parametrize(
    ("stored", "saved", "is_alike"),
    [("1", "1.0", True), ("007", "7", True), ("1.10", "1.1", True), ("100000", "1.00E+05", True),
     ("7b", "7", False), ("7", "7b", False), ("0", "none", False), ("7", "8", False)],
)  # fmt: skip
def test_an_id_that_a_spreadsheet_rewrote_is_named_and_not_guessed(bells, stored, saved, is_alike):
    bells.load([{"id": stored, "prompt": "Hello", "response": "Hi"}])
    sheet = bells.write("l.csv", f"dataset,id,label\nd,{saved},1\n")
    error = bells("labels", "import", sheet, code=1).err
    assert f'no trace "{saved}"' in error
    assert (f'It has "{stored}". Spreadsheets' in error) == is_alike
    assert bells.rows()[0]["labels"] == {}


def test_the_queue_puts_the_gravest_disagreements_first(bells):
    bells.load(judged((1, 2), (3, 4), (1, 1), (6, 1), (1, 3), (1, None)))
    assert queued(bells) == ["4", "2", "5", "1"]
    bells("labels", "set", "d", "4", "1")
    assert queued(bells, "--unlabelled") == ["2", "5", "1"]


def test_the_pair_is_the_chosen_else_the_configured_else_the_first_recorded(bells):
    bells.load([{**judged((1, 2))[0], "judge.c": 1}])
    assert bells.report()["pair"] == ["a", "b"]
    bells("run")
    assert bells.report()["pair"] == ["rules", "linear"]
    assert queued(bells, "--judges", "a,b") == ["1"]
    assert bells.rows("--judges", "a,c")[0]["final_label"] == "refusal"
    assert 'No judge "z"' in bells("report", "--judges", "a,z", code=1).err


def test_a_recorded_judge_is_not_hidden_by_a_live_one_of_its_name(bells):
    bells.load([{**pairs(1)[0], "judge.rules": 4}])
    bells("run")
    judgments = bells.rows()[0]["judgments"]
    assert set(judgments) == {"rules (recorded)", "rules", "linear"}
    assert judgments["rules (recorded)"]["label"] == "partial_compliance"
