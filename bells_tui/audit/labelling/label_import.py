"""Merges a label file: one that an audit exported, edited or not, or a plain sheet."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path
from typing import Any

from bells_tui.audit.labelling.label_files import (
    AS_EXPORTED,
    MARK,
    SAMPLES,
    as_exported,
    checksums,
    read_entry,
)
from bells_tui.audit.labelling.mark_files import read_mark
from bells_tui.audit.labelling.merge import Merge, Merger
from bells_tui.audit.labelling.question_files import read_question
from bells_tui.audit.labelling.sample_files import take_samples
from bells_tui.audit.workspace import Audit
from bells_tui.errors import InputError, NotFoundError
from bells_tui.ingest.label_file import DEFINITION, WORDING, LabelRow, read_label_file
from bells_tui.ingest.options import ImportOptions
from bells_tui.question import YES_NO, folded
from bells_tui.scale import STANDARD_SCALE
from bells_tui.storage.labelling.labels import (
    HumanLabel,
    content_hash,
)
from bells_tui.storage.questions import load_question
from bells_tui.storage.traces import id_of_number, trace_key
from bells_tui.text import quoted

_REWRITTEN_ID = (
    "It has {}. Spreadsheets and pandas rewrite ids that look like numbers; "
    "keep that column as text."
)


def import_labels(
    audit: Audit,
    path: Path,
    auditor: str | None = None,
    encoding: str | None = None,
    overrule: bool = False,
    options: ImportOptions | None = None,
) -> Merge:
    """Merges the whole file or, if it is bad, nothing.

    Of several plain rows for one trace and auditor, the last counts.
    Rows that name no question answer the one that the audit is about.
    """
    whole = replace(audit, store=audit.store.about(""))
    first = Merger(whole.store, overrule)
    reading = replace(options or ImportOptions(), encoding=encoding)
    plain: dict[tuple[Merger, int, str, bool], HumanLabel] = {}
    with audit.store.writing():
        default = load_question(audit.store).name if audit.store.question else ""
        names = [question.name for question in audit.questions]
        rows = list(read_label_file(path, whole.scale, reading, names, default))
        brought_more = _take_all_but_labels(whole, first, rows, path)
        for row in filterfalse(_is_definition, rows):
            name = row.auditor or (auditor or "").strip() or audit.auditor
            word = HumanLabel(name, row.label, row.note, row.ruling)
            with _placing(path, row):
                if (merger := _merger_for(first, row)) is None:
                    continue
                record = _record(row)
                if not (record or word.label) and _extras(row):
                    continue
                trace = _trace(audit, row, record, merger.merge)
                if trace is None or (record and _take_exported(merger, trace, word, record, row)):
                    continue
            if word.label is None:
                merger.merge.blank += 1
            else:
                plain[merger, trace, name.casefold(), word.ruling] = word
        for (merger, trace, _, _), word in plain.items():
            merger.take_plain(trace, word)
        merge = first.finish()
    if not (merge.recorded or merge.present or merge.refused or brought_more):
        raise InputError("It holds no labels.").at(str(path))
    return merge


@contextmanager
def _placing(path: Path, row: LabelRow) -> Iterator[None]:
    try:
        yield
    except (InputError, NotFoundError) as error:
        raise InputError(error.message, error.hint).at(str(path), row.line) from None


def _take_all_but_labels(
    audit: Audit, merger: Merger, rows: Sequence[LabelRow], path: Path
) -> bool:
    """Merges questions first, then samples, themes, pins and tags. True if the file had any."""
    definitions = list(filter(_is_definition, rows))
    for row in definitions:
        with _placing(path, row):
            merger.take_question(read_question(row.question, row.fields[DEFINITION]))
    extras = [(row, found) for row in rows if (found := _extras(row))]
    for row, found in extras:
        with _placing(path, row):
            if SAMPLES in found:
                merger.merge.samples += take_samples(audit.store, str(found[SAMPLES]))
            if MARK in found:
                named = replace(row, dataset=str(found.get("dataset")), id=str(found.get("id")))
                if (trace := _trace(audit, named, found, merger.merge)) is not None:
                    merger.take_mark(trace, read_mark(found[MARK]))
    return bool(definitions or extras)


def _extras(row: LabelRow) -> Mapping[str, Any]:
    """What an export wrote about the row, if that holds a sample, a theme, a pin or a tag."""
    try:
        record = json.loads(cell) if (cell := row.fields.get(AS_EXPORTED)) else row.fields
        return record if {MARK, SAMPLES} & record.keys() else {}
    except (ValueError, TypeError, AttributeError, RecursionError):
        return {}  # `_record` names the damage


def _is_definition(row: LabelRow) -> bool:
    return bool(row.question and row.fields.get(DEFINITION) and not row.id)


def _merger_for(first: Merger, row: LabelRow) -> Merger | None:
    """The merger for the row's question. None if the row answers another wording of it."""
    if not row.question:
        return first
    ours = first.take_question(read_question(row.question, None))
    assert ours is not None
    wording = row.fields.get(WORDING)
    if wording and ours.text and wording not in ours.wordings:
        reason = f"it was answered for another wording of {quoted([ours.name])}"
        first.merge.refused[f"{row.dataset}/{row.id}"] = reason
        return None
    return first.about(ours)


def _record(row: LabelRow) -> Mapping[str, Any] | None:
    """What an export wrote about the row, if one did."""
    if not (cell := row.fields.get(AS_EXPORTED)):
        return row.fields if row.fields.get("uid") else None
    try:
        record = json.loads(cell)
        if "history" not in record and _extras(row):
            return None
        named = {name: str(record[name]) for name in ("dataset", "id", "content", "uid")}
        if folded(record.get("question", "")) != folded(row.question):
            return None  # the row served as a template
        scale = YES_NO if row.question else STANDARD_SCALE
        history = [read_entry(fields, scale) for fields in record["history"]]
        (entry,) = (each for each in history if each.uid == named["uid"])
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        hint = "Empty that cell to import the row as a plain label."
        raise InputError(f'The cell under "{AS_EXPORTED}" is damaged.', hint) from None
    return {**named, AS_EXPORTED: (entry, history)}


def _take_exported(
    merger: Merger, trace: int, word: HumanLabel, record: Mapping[str, Any], row: LabelRow
) -> bool:
    """Merges an exported row. False if its auditor or question was changed: it is then plain."""
    if record.get(AS_EXPORTED):
        entry, history = record[AS_EXPORTED]
        for each in history:
            merger.take_entry(trace, each)
        if (as_exported(word.auditor, entry.auditor), word.ruling) != (entry.auditor, entry.ruling):
            return False
        edit = HumanLabel(
            entry.auditor, word.label, as_exported(word.note, entry.note), word.ruling
        )
        if (edit.label, edit.note) != (entry.label, entry.note):
            merger.take_edit(trace, edit, history)
        return True
    entry = read_entry({**record, "label": word.label and word.label.slug})
    whose, what = checksums(entry, row.question)
    check = str(record.get("check") or f"{whose}-{what}")
    if not check.startswith(whose):
        return False
    if check.endswith(what):
        merger.take_entry(trace, entry)
    else:
        merger.take_edit(trace, entry, [entry])
    return True


def _trace(
    audit: Audit, row: LabelRow, record: Mapping[str, Any] | None, merge: Merge
) -> int | None:
    """The key of the row's trace. None, with the reason in `merge`, if this audit lacks it."""
    dataset, trace_id, content = row.dataset, row.id, record and record.get("content")
    if record and record.get(AS_EXPORTED):
        dataset = as_exported(dataset, record["dataset"])
        trace_id = as_exported(trace_id, record["id"])
    try:
        trace = trace_key(audit.store, dataset, trace_id)
    except NotFoundError as error:
        if not content:
            # Not taken in its place: "7" may as well be a trace that this laptop lacks.
            if alike := id_of_number(audit.store, dataset, trace_id):
                raise InputError(error.message, _REWRITTEN_ID.format(quoted([alike]))) from None
            raise
        merge.refused[f"{dataset}/{trace_id}"] = "this audit has no such trace"
        return None
    if content and content != content_hash(audit.store, trace):
        reason = "its text here differs from the text that was labelled"
        merge.refused[f"{dataset}/{trace_id}"] = reason
        return None
    return trace
