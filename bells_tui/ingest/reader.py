"""Reads a file of any supported format as records."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from bells_tui import plugins
from bells_tui.errors import InputError
from bells_tui.ingest import agent_runs, roles
from bells_tui.ingest.batch_files import batch_records, requests_beside
from bells_tui.ingest.building import NoPromptError
from bells_tui.ingest.exported import is_exported, trace_columns, with_grades
from bells_tui.ingest.fields import UnknownValueError
from bells_tui.ingest.files.detection import raw_records, stem
from bells_tui.ingest.finding import hints
from bells_tui.ingest.finding.finder import Finder, peek
from bells_tui.ingest.finding.joining import with_prompts
from bells_tui.ingest.finding.survey import OPENING_RECORDS
from bells_tui.ingest.logs import batch
from bells_tui.ingest.logs.recognition import converted, read_with, recognise
from bells_tui.ingest.mapping import Mapper
from bells_tui.ingest.options import Format, ImportOptions
from bells_tui.ingest.record import Record
from bells_tui.ingest.source import RawRecord, Source
from bells_tui.scale import STANDARD_SCALE, Scale
from bells_tui.text import counted, quoted, storable

_MOST_COLUMNS = 100
_MOST_ROLES = 6
_RECORDS_SEARCHED_FOR_VALUES = 20_000
_ONE_RUN = (
    "Read as the log of one run. If each line is a conversation of its own, "
    "say so with --map messages=messages."
)
_UNKNOWN_ROLES = (
    "Messages from {} were kept, but count as neither prompt nor response. "
    "To say who speaks, add --value ROLE=user, assistant, tool or system."
)


class NoTracesError(InputError):
    """The file has neither prompts nor responses, as with the settings that lie beside results."""


class TraceFile:
    def __init__(
        self,
        path: Path,
        options: ImportOptions,
        scale: Scale = STANDARD_SCALE,
        name: str | None = None,
        command: Sequence[str] = (),
    ) -> None:
        """`command` is the one that imports this file, for hints to complete."""
        self.source = Source(path, options.encoding, options.sheet, name)
        self.source.records = options.records
        self.source.arguments = [*command] or ["bells", "import", str(path), *options.arguments()]
        self.mapper = Mapper(options, scale)
        self.finder = Finder(self.source, self.mapper)
        self.remarks = self.source.remarks
        self.columns: dict[str, None] = {}
        self.sources: dict[str, str] = {}
        """Where each field of the first trace came from."""
        self._options, self._scale = options, scale
        self._asked_dataset = storable((options.dataset or "").strip())
        self._stem = storable(stem(path))

    def dataset_of(self, record: Record) -> str:
        """The one that was asked for; else an exported record's own; else the file's name."""
        return self._asked_dataset or record.dataset or self._stem

    def raw_records(self) -> Iterator[RawRecord]:
        mapper, source, asked = self.mapper, self.source, self._options.format
        named = None if isinstance(asked, Format | None) else plugins.available("format")[asked]
        if named and named.read:
            stored = read_with(named, source)
        else:
            stored_as = asked if isinstance(asked, Format) else None
            stored = raw_records(source, stored_as, mapper.is_known, mapper.holds_text)
        opening = list(islice(stored, OPENING_RECORDS))
        records: Iterator[RawRecord] = chain(opening, stored)
        if len(source.sheets) > 1:
            self.remarks.append(f"Read the sheet {quoted([source.sheet or ''])}.")
        if column := mapper.adopt_harm_column([raw.columns for raw in opening]):
            self.remarks.append(f"Read the column {quoted([column])} as the prompt's harm.")
        if self._options.prompts:
            other = Source(Path(self._options.prompts), self._options.encoding)
            records = with_prompts(source, records, other)
        if mapper.names_text and not (named or self._options.batch_results):
            return self._checked(self.finder.records(records))
        if not named and agent_runs.is_run_log(opening):
            self.remarks.append(_ONE_RUN)
            # Runs that share a dataset are told apart by their files' names.
            is_shared = self._asked_dataset not in ("", self._stem)
            return agent_runs.whole_run(records, self._stem if is_shared else None)
        if any(agent_runs.is_bells_trace(raw.columns) for raw in opening):
            self.remarks.append("Read as a BELLS dataset.")
        if log := named or recognise(opening):
            self.remarks.append(f"Read as {log.title}.")
            records = self._whole_batch(records) if log is batch.LOG else records
        else:
            records = self.finder.records(records)
        return self._checked(converted(source, log, records))

    def _checked(self, records: Iterator[RawRecord]) -> Iterator[RawRecord]:
        """Lets the mapper see from the first records what their values are like."""
        opening, records = peek(records)
        for field, column in self.mapper.set_aside_topics([raw.columns for raw in opening]).items():
            if (column,) not in self.finder.choice.paths.values():
                self.remarks.append(hints.kept_as_metadata(self.source, field, column, self.mapper))
        self.remarks += self.mapper.note_two_way(opening)
        return records

    def records(self) -> Iterator[Record | InputError]:
        """Yields an error for a bad record that can be skipped; raises one for a bad file."""
        position = left_out = first_left_out = 0
        unknown_roles: dict[str, None] = {}
        records = self.raw_records()
        for position, raw in enumerate(records, 1):
            if len(self.columns) < _MOST_COLUMNS and not raw.columns.keys() <= self.columns.keys():
                self.columns |= dict.fromkeys(trace_columns(raw.columns))
            try:
                if record := self.record(raw, position):
                    if len(unknown_roles) < _MOST_ROLES:
                        unknown_roles |= dict.fromkeys(roles.unknown_in(record.trace))
                    yield record
                else:
                    left_out, first_left_out = left_out + 1, first_left_out or raw.line
            except InputError as problem:
                if isinstance(problem, UnknownValueError) and not self._options.skip_bad:
                    problem = self._with_later_values(problem, records)
                yield self.placed(problem, raw.line)
        if not position:
            raise NoTracesError(self.source.error(None, "It holds no records.").message)
        if missing := self.mapper.missing_columns:
            cause = f"It has no column {quoted(missing)}."
            raise self.source.error(None, cause, f"The columns are {quoted(self.columns)}.")
        if left_out == position:
            yield self.source.error(first_left_out, "No prompt or messages were found.")
        elif left_out:
            count, first = counted(left_out, "record"), f"{self.source.unit} {first_left_out}"
            self.remarks.append(f"Left out {count} with no prompt, the first on {first}.")
        if unknown_roles:
            self.remarks.append(_UNKNOWN_ROLES.format(quoted(unknown_roles, _MOST_ROLES)))
        self.remarks += self.advice()

    def advice(self) -> list[str]:
        """Other readings, and the file's own verdicts, each with the command that takes it."""
        used = dict.fromkeys(self.mapper.settled, "") | self.sources
        return [*hints.remarks(self.source, self.finder, used, self._scale)]

    def placed(self, problem: InputError, line: int) -> InputError:
        error = self.source.error(line, problem.message, problem.hint)
        choice = self.finder.choice
        is_bare = not (choice.has_prompt or choice.is_answered or self.mapper.names_text)
        if isinstance(problem, NoPromptError) and is_bare and self.finder.survey.size:
            return NoTracesError(error.message, error.hint)
        return error

    def record(self, raw: RawRecord, position: int) -> Record | None:
        """None for a record that is no trace, and no damaged one either."""
        if raw.problem:
            raise raw.problem
        is_ours = is_exported(raw.columns)
        columns = trace_columns(raw.columns) if is_ours else raw.columns
        try:
            record = self.mapper.record(columns, position, raw.calls, raw.found, raw.line)
        except NoPromptError as problem:
            if self.finder.kinds.is_no_trace(raw.columns):
                return None
            hint = hints.for_no_prompt(self.source, self.finder, raw.columns)
            raise NoPromptError(problem.message, hint) from None
        if not self.sources:
            self.sources = self.mapper.sources(tuple(columns), raw.found)
        if is_ours:
            record = with_grades(record, raw.columns, self._scale)
        elif agent_runs.is_bells_trace(raw.columns):
            trace = agent_runs.with_extra_as_metadata(record.trace, self.dataset_of(record))
            record = replace(record, trace=trace)
        return record

    def _with_later_values(
        self, problem: UnknownValueError, rest: Iterator[RawRecord]
    ) -> UnknownValueError:
        """One message for all of them spares the auditor an import for each."""
        values = dict.fromkeys(problem.values)
        for raw in islice(rest, _RECORDS_SEARCHED_FOR_VALUES):
            foreign = self.mapper.foreign_values(raw.columns, raw.found, self.mapper.translations)
            values |= dict.fromkeys(text for field, text in foreign if field == problem.field)
        return UnknownValueError(problem.field, list(values))

    def _whole_batch(self, records: Iterator[RawRecord]) -> Iterator[RawRecord]:
        own = list(records)
        for path in self._other_batch_files(own):
            self.remarks.append(f"Joined with {path.name}.")
            other = Source(path, self._options.encoding)
            for raw in batch_records(other):
                if raw.problem:
                    raise other.error(raw.line, raw.problem.message, raw.problem.hint)
                own.append(replace(raw, line=0))
        return iter(own)

    def _other_batch_files(self, own: Sequence[RawRecord]) -> list[Path]:
        if any(batch.is_request(raw.columns) for raw in own):
            return [Path(name) for name in self._options.batch_results]
        ids = {batch.custom_id(raw.columns) for raw in own if batch.is_result(raw.columns)}
        requests = requests_beside(self.source, ids, self._options.encoding)
        return [requests] if requests else []
