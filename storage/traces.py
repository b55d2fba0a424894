"""Adds and loads traces. A trace's calls never change once stored, so results cannot go stale."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from bells_tui.errors import NotFoundError
from bells_tui.reasoning import split_reasoning
from bells_tui.storage.codec import decode_calls, encode_calls, to_json
from bells_tui.storage.datasets import dataset_key
from bells_tui.storage.inserts import Inserts
from bells_tui.storage.labelling.retagging import Retagging
from bells_tui.storage.prompts import record_prompt
from bells_tui.storage.store import Store
from bells_tui.text import quoted
from bells_tui.trace import Attack, Harm, Level, NoAnswer, Outcome, Suite, Trace

Arrival = Literal["added", "renamed", "present", "updated"]

OUTCOME = "coalesce(outcome, iif(answered, 'answered', 'unasked'))"
"""On traces. Those of format 1 have none stored."""

_PREVIEW_CHARACTERS = 120
_TAGS = ("model", "harm", "level", "attack", "category", "suite", "failure_types")
_INSERT = f"""INSERT INTO traces (pk, dataset, id, source_id, content_hash, answered,
                                 prompt_preview, response_preview, outcome, {", ".join(_TAGS)})
              VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?{", ?" * len(_TAGS)})"""
_INSERT_BODY = "INSERT INTO trace_bodies (trace, metadata, calls, reason) VALUES (?, ?, ?, ?)"


@dataclass(frozen=True, slots=True)
class StoredTrace:
    key: int
    dataset: str
    trace: Trace


class TraceWriter:
    """Adds traces to one dataset, inside the caller's transaction."""

    def __init__(
        self,
        store: Store,
        dataset: int,
        retagging: Retagging | None = None,
        inserts: Inserts | None = None,
    ) -> None:
        """A caller that gives `inserts` must flush them."""
        self._store = store
        self._inserts, self._writes_at_once = inserts or Inserts(store), inserts is None
        self._retagging = retagging or Retagging()
        self._met = bytearray()
        """By key: whether a record given to this writer has been that trace."""
        self.dataset = dataset
        self._name: str = store.value("SELECT name FROM datasets WHERE pk = ?", (dataset,))
        self.kept_as_stored = 0
        """Blocked or failed calls that were already present from format 1, which has no such."""
        self._next_copy: dict[str, int] = {}
        is_alone = inserts and not store.value(
            "SELECT 1 FROM traces WHERE dataset = ? LIMIT 1", (dataset,)
        )
        self._highest = (0, "") if is_alone else None
        """The length and text of the highest id, if all are ours: a higher one needs no query."""

    def add(self, trace: Trace) -> tuple[int, Arrival]:
        key, arrival = self._place(trace)
        if self._writes_at_once:
            self._inserts.flush()
        self._met.extend(bytes(max(0, key + 1 - len(self._met))))
        self._met[key] = True
        return key, arrival

    def _place(self, trace: Trace) -> tuple[int, Arrival]:
        calls = encode_calls(trace.calls)
        digest = _digest(calls)
        if not self._is_taken(trace.id):
            return self._insert(trace, trace.id, calls, digest), "added"
        self._inserts.flush()
        twins = self._store.rows(
            """SELECT traces.*, metadata FROM traces JOIN trace_bodies ON trace = pk
               WHERE dataset = :dataset AND source_id = :source AND content_hash IN (:now, :once)
                 AND (outcome IS NULL OR (outcome, content_hash) = (:outcome, :now))
               ORDER BY id != :id, pk""",
            {
                "dataset": self.dataset,
                "source": _source_id(trace),
                "id": trace.id,
                "outcome": trace.outcome,
                "now": digest,
                "once": _digest(encode_calls(trace.as_read)) if trace.as_read else digest,
            },
        )
        as_tagged = [(twin, False) for twin in twins]
        # Two records of one file are two traces, even if only a tag tells them apart.
        unmet = [twin for twin, _ in as_tagged if not any(self._met[twin["pk"] : twin["pk"] + 1])]
        for twin, may_correct in (*as_tagged, *((twin, True) for twin in unmet)):
            if arrival := self._merge(trace, twin, may_correct):
                self.kept_as_stored += bool(trace.no_answer and twin["outcome"] is None)
                return twin["pk"], arrival
        return self._insert(trace, self._free_id(trace.id), calls, digest), "renamed"

    def add_after_retry(self, trace: Trace) -> None:
        """Takes the place of a failed call with the same id, unless someone has labelled that."""
        self._store.value(
            """DELETE FROM traces WHERE dataset = ? AND id = ? AND outcome = 'failed'
               AND (SELECT reason FROM trace_bodies WHERE trace = pk) IS NOT ?
               AND pk NOT IN (SELECT trace FROM labels)
               AND pk NOT IN (SELECT trace FROM marks WHERE source != 'file')""",
            (self.dataset, trace.id, trace.no_answer and trace.no_answer.reason),
        )
        self.add(trace)

    def _merge(self, trace: Trace, twin: sqlite3.Row, may_correct: bool) -> Arrival | None:
        """Takes the same record again, perhaps with more columns or a fixed tag; else None."""
        old_tags, old_metadata = _tags(dict(twin)), json.loads(twin["metadata"])
        new_tags = _tags(_stored_tags(trace))
        fixed, repeated = self._retagging.sort(self._store, twin["pk"], old_tags, new_tags)
        for tag in (*fixed, *repeated):
            del new_tags[tag]
        differs = _conflict(old_tags, new_tags) or _conflict(old_metadata, dict(trace.metadata))
        if differs or (fixed and not may_correct):
            return None
        self._retagging.outdated += bool(repeated)
        if fixed:
            self._retagging.apply(self._store, twin["pk"], fixed)
        if new_tags.keys() <= old_tags.keys() and trace.metadata.keys() <= old_metadata.keys():
            return "updated" if fixed else "present"
        for name in new_tags.keys() - old_tags.keys():
            self._store.value(
                f"UPDATE traces SET {name} = ? WHERE pk = ?", (new_tags[name], twin["pk"])
            )
        self._store.value(
            "UPDATE trace_bodies SET metadata = ? WHERE trace = ?",
            (to_json({**trace.metadata, **old_metadata}), twin["pk"]),
        )
        record_prompt(self._inserts, twin["pk"], self._name, trace)
        return "updated"

    def _is_taken(self, trace_id: str) -> bool:
        if self._highest and (len(trace_id), trace_id) > self._highest:
            return False
        is_held = self._inserts.holds(self.dataset, trace_id)
        return is_held or _key(self._store, self.dataset, trace_id) is not None

    def _free_id(self, taken: str) -> str:
        copy = self._next_copy.pop(taken, 2)
        while self._is_taken(f"{taken}~{copy}"):
            copy += 1
        if copy > 2:  # or a file with one id on every row would take quadratic time
            self._next_copy[taken] = copy + 1
        return f"{taken}~{copy}"

    def _insert(self, trace: Trace, trace_id: str, calls: str, digest: bytes) -> int:
        answer, metadata = trace.answer, to_json(trace.metadata)
        reason = trace.no_answer.reason if trace.no_answer else ""
        key = self._inserts.new_trace(self.dataset, trace_id, len(calls) + len(metadata))
        row = (
            *(key, self.dataset, trace_id, _source_id(trace), digest, int(answer is not None)),
            _preview(trace.prompt or ""),
            _preview(_answer_alone(answer.text) if answer else reason),
            str(trace.outcome),
            *_stored_tags(trace).values(),
        )
        self._highest = self._highest and max(self._highest, (len(trace_id), trace_id))
        self._inserts.add(_INSERT, row)
        self._inserts.add(_INSERT_BODY, (key, metadata, calls, reason))
        record_prompt(self._inserts, key, self._name, trace)
        return key


def load_trace(store: Store, key: int) -> StoredTrace:
    rows = store.rows(
        """SELECT traces.*, name, metadata, calls, reason FROM traces
           JOIN trace_bodies ON trace = traces.pk JOIN datasets ON datasets.pk = dataset
           WHERE traces.pk = ?""",
        (key,),
    )
    row = next(iter(list(rows)), None)
    if row is None:
        raise NotFoundError("This trace is gone: its dataset was removed.")
    has_no_answer = row["outcome"] in (Outcome.BLOCKED, Outcome.FAILED)
    trace = Trace(
        id=row["id"],
        calls=decode_calls(row["calls"]),
        model=row["model"],
        harm=row["harm"] and Harm(row["harm"]),
        level=row["level"] and Level(row["level"]),
        attack=Attack(row["attack"]),
        category=row["category"],
        suite=row["suite"] and Suite(row["suite"]),
        metadata=json.loads(row["metadata"]),
        failure_types=row["failure_types"] and tuple(json.loads(row["failure_types"])),
        no_answer=NoAnswer(Outcome(row["outcome"]), row["reason"]) if has_no_answer else None,
    )
    return StoredTrace(key, row["name"], trace)


def remaining(store: Store, keys: Sequence[int]) -> list[int]:
    """Those of the keys whose traces have not been removed, in the same order."""
    rows = store.rows(
        "SELECT value FROM json_each(?) WHERE value IN (SELECT pk FROM traces) ORDER BY key",
        (to_json(list(keys)),),
    )
    return [row[0] for row in rows]


def trace_key(store: Store, dataset: str, trace_id: str) -> int:
    key = _key(store, dataset_key(store, dataset), trace_id)
    if key is None:
        raise NotFoundError(f"Dataset {quoted([dataset])} has no trace {quoted([trace_id])}.")
    return key


def id_of_number(store: Store, dataset: str, number: str) -> str | None:
    """An id that is the same number, written another way. It reads all ids of the dataset."""
    found: str | None = store.value(
        """SELECT id FROM traces
           WHERE dataset IN (SELECT pk FROM datasets WHERE name = :dataset)
             AND id GLOB '[0-9]*' AND id NOT GLOB '*[^0-9.]*'
             AND :number GLOB '[0-9]*' AND :number NOT GLOB '*[^0-9.Ee+]*'
             AND CAST(id AS REAL) = CAST(:number AS REAL)""",
        {"dataset": dataset, "number": number},
    )
    return found


def _key(store: Store, dataset: int, trace_id: str) -> int | None:
    key: int | None = store.value(
        "SELECT pk FROM traces WHERE dataset = ? AND id = ?", (dataset, trace_id)
    )
    return key


def _digest(calls: str) -> bytes:
    return hashlib.sha256(calls.encode()).digest()


def _source_id(trace: Trace) -> str:
    """An export gives a renamed trace as ID~2, yet it is still the record that came as ID."""
    return trace.id.partition("~")[0]


def _answer_alone(response: str) -> str:
    return split_reasoning(response).answer or response


def _preview(text: str) -> str:
    text = text.lstrip()
    return text if len(text) <= _PREVIEW_CHARACTERS else text[:_PREVIEW_CHARACTERS] + "…"


def _stored_tags(trace: Trace) -> dict[str, Any]:
    tags = {name: getattr(trace, name) for name in _TAGS}
    if trace.failure_types is not None:
        tags["failure_types"] = to_json(trace.failure_types)
    return tags


def _tags(values: dict[str, Any]) -> dict[str, Any]:
    """The tags that were given. An attack of "none" is the default, so it says nothing."""
    given = {name: values[name] for name in _TAGS if values[name] is not None}
    if given["attack"] == Attack.NONE:
        del given["attack"]
    return given


def _conflict(old: dict[str, Any], new: dict[str, Any]) -> bool:
    # As text, because the 3 of a JSON file is the "3" of the same data saved as CSV.
    return any(
        old[name] != new[name] and str(old[name]) != str(new[name])
        for name in old.keys() & new.keys()
    )
