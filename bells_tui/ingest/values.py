"""Reads one file's values for the fields that have a fixed set of them."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from bells_tui.ingest import roles, spellings
from bells_tui.ingest.chat import as_text
from bells_tui.ingest.fields import CHOICES, UnknownValueError, family, normalised, read_value
from bells_tui.scale import Scale
from bells_tui.text import quoted
from bells_tui.trace import Message


class ValueReader:
    def __init__(
        self, translations: Mapping[str, str], columns: Mapping[str, str], scale: Scale
    ) -> None:
        """`columns` are those that --map names, which tell which way true points."""
        self.translations = {normalised(old): new for old, new in translations.items()}
        self._columns, self._scale = columns, scale
        self._two_way: set[str] = set()
        self.read = functools.lru_cache(maxsize=1024)(self._read)

    def is_ours(self, field: str, text: str, translations: Mapping[str, str] | None = None) -> bool:
        try:
            self._read(field, text, translations)
        except UnknownValueError:
            return False
        return True

    def foreign(
        self, values: Mapping[str, Any], translations: Mapping[str, str]
    ) -> Iterator[tuple[str, str]]:
        for field, value in values.items():
            if family(field) in CHOICES and not self.is_ours(field, as_text(value), translations):
                yield field, as_text(value).strip()

    def note_two_way(self, opening: Iterable[Mapping[str, Any]]) -> list[str]:
        """Finds the labels that are given as true and false, and says how they will be read."""
        seen: dict[str, set[str]] = {}
        for values in opening:
            for field, value in values.items():
                if family(field) in ("judge", "label") and (word := normalised(as_text(value))):
                    seen.setdefault(field, set()).add(word)
        remarks = []
        for field, words in seen.items():
            has_zero = any(word.startswith("0") for word in words)
            is_told = spellings.meaning_of_true(self._column(field)) is not None
            if words <= spellings.TRUTHS.keys() - self.translations and (has_zero or is_told):
                self._two_way.add(field)
            read = [
                f"{quoted([word])} as {self._read(field, word).slug}"
                for word in sorted(words - self.translations.keys())
                if (field in self._two_way or not self._scale.parse(word))
                and not spellings.translated(word, self.translations)
                and self.is_ours(field, word)
            ]
            if read:
                remarks.append(f"In {field}, read {', '.join(read)}. --value changes that.")
        self.read.cache_clear()
        return remarks

    def with_roles(self, messages: Iterable[Message]) -> list[Message]:
        return list(map(self._with_role, messages) if self.translations else messages)

    def _with_role(self, message: Message) -> Message:
        """Only an unknown role changes, and only into one of ours: --value may mean a label."""
        if message.role in roles.OURS:
            return message
        role = roles.role_named(self.translations.get(normalised(message.role), ""))
        return replace(message, role=role or message.role)

    def _column(self, field: str) -> str:
        return self._columns.get(field) or field.partition(".")[2]

    def _read(self, field: str, text: str, translations: Mapping[str, str] | None = None) -> Any:
        translations = self.translations if translations is None else translations
        if field in self._two_way and (word := normalised(text)) in spellings.TRUTHS:
            text = word if word in translations else str(spellings.TRUTHS[word])
        return read_value(field, text, translations, self._scale, self._column(field))
