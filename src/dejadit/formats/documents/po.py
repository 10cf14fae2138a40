"""PO and POT. polib reads them; only the entries that change are written again."""

import functools
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import polib
from babel import UnknownLocaleError
from babel.messages.plurals import get_plural

from dejadit.errors import DejaditError
from dejadit.formats import gettext
from dejadit.formats.documents import po_entries
from dejadit.formats.documents.base import Document, Mark, ReadOptions, Slot
from dejadit.formats.documents.source_text import SourceText, Span, read_bytes
from dejadit.text import placeholders, plurals
from dejadit.text.languages import compatible
from dejadit.text.segment import Segment

_LIMIT = re.compile(r"max-length:(\d{1,8})")


def read(options: ReadOptions) -> Document:
    return _Catalogue(options).document()


class _Catalogue:
    def __init__(self, options: ReadOptions) -> None:
        self._options, self._parsed = options, gettext.load(options.path)
        content = read_bytes(options.path)
        encoding = "utf-8-sig" if content.startswith(b"\xef\xbb\xbf") else self._parsed.encoding
        self._source = SourceText(options.path, content, encoding)
        self._places = po_entries.places(self._source.text)
        self._messages = [message for message in self._parsed if not message.obsolete]
        headed = len(self._places) == len(self._messages) + 1
        self._header = self._places.pop(0) if headed else None
        if len(self._places) != len(self._messages):
            raise DejaditError(f"{options.path} is not a valid catalogue. Check it with msgfmt.")
        self._fields: dict[str, str] = {}
        self._declared = gettext.declared(self._parsed)
        self._forms = gettext.plural_forms(self._parsed.metadata.get("Plural-Forms", ""))
        self._is_template = self._is_for_the_source_language()
        if self._is_template:
            self._declared, self._forms = (self._declared[1], None), []
        if not self._forms and any(message.msgid_plural for message in self._messages):
            self._fields["Plural-Forms"] = _plural_rule(options.target)
            self._forms = gettext.plural_forms(self._fields["Plural-Forms"])
        self._filled = False

    def _is_for_the_source_language(self) -> bool:
        own, (source, target) = self._declared[1], (self._options.source, self._options.target)
        if not (own and target and compatible(own, source or "en") and own != target):
            return False
        texts = ((m, {m.msgstr, *m.msgstr_plural.values()}) for m in self._messages)
        return all(given <= {"", m.msgid, m.msgid_plural} for m, given in texts)

    def document(self) -> Document:
        pairs = zip(self._messages, self._places, strict=True)
        slots = [slot for message, place in pairs for slot in self._slots(message, place)]
        languages = self._declared[0] or self._options.source or "en", self._declared[1]
        return Document(slots, self._save, languages, True, has_marks=True, update=self._update)

    def _update(self, earlier: Path) -> bytes:
        source = _Catalogue(replace(self._options, path=earlier))._source
        return po_entries.updated(source, self._source.text, blank=self._is_template)

    def _slots(self, message: Any, place: re.Match[str]) -> Iterator[Slot]:
        context, marks = message.msgctxt or "", list[Mark]()
        texts = {-1: message.msgstr}
        if message.msgid_plural:
            texts = {n: message.msgstr_plural.get(n, "") for n in range(len(self._forms))}
        for form, text in texts.items():
            numbers = self._forms[form] if form >= 0 else [1]
            yield Slot(
                f"{context}\x04{message.msgid}\x04{form}".encode("unicode_escape").decode(),
                Segment(gettext.form_source(message, numbers, len(texts))),
                functools.partial(self._fill, message, place, texts, marks, form),
                Segment(text) if text and not self._is_template else None,
                gettext.form_context(context, form, len(texts)),
                self._source.line(place.end("notes")),
                reviewed="fuzzy" not in message.flags,
                number=plurals.example(numbers, len(texts)),
                previous=message.previous_msgid or "",
                note=message.comment,
                limit=next((int(m[1]) for m in map(_LIMIT.fullmatch, message.flags) if m), None),
            )

    def _fill(
        self,
        message: Any,
        place: re.Match[str],
        texts: dict[int, str],
        marks: list[Mark],
        form: int,
        target: Segment,
        mark: Mark,
    ) -> None:
        texts[form], self._filled = target.text, True
        if kinds := {"c-format", "python-format"}.intersection(message.flags):
            source = message.msgid_plural or message.msgid
            texts[form] = placeholders.as_format(source, target.text, numbered="c-format" in kinds)
        marks.append(mark)
        fields = [f"msgstr{f'[{n}]' * (n >= 0)} {self._quoted(text)}" for n, text in texts.items()]
        self._source.replace(Span(*place.span("target")), self._source.newline.join(fields))
        lines = [
            line
            for line in place["notes"].splitlines()
            if not line.startswith(("#,", "#|", "# dejadit:"))
        ]
        lines[:0] = [f"# {mark.describe()}"] * (mark.origin != "kept")
        unsure = any(each.review for each in marks) or (message.fuzzy and len(marks) < len(texts))
        if flags := ["fuzzy"] * unsure + [flag for flag in message.flags if flag != "fuzzy"]:
            lines.append("#, " + ", ".join(flags))
        notes = "".join(line + self._source.newline for line in lines)
        self._source.replace(Span(*place.span("notes")), notes)

    def _quoted(self, text: str) -> str:
        lines = re.findall(r".*\n|.+", text)
        lines = ["", *lines] if len(lines) != 1 else lines
        return self._source.newline.join(f'"{polib.escape(line)}"' for line in lines)

    def _save(self) -> bytes:
        """The header is completed, since msgfmt refuses a template's."""
        if not self._filled:
            return self._source.save()
        header, fields = self._parsed.metadata, self._fields
        if self._options.target and not self._declared[1]:
            fields["Language"] = self._options.target.replace("-", "_")
        try:
            self._source.render().encode(header.get("Content-Type", "").partition("charset=")[2])
        except (LookupError, UnicodeError):
            fields["Content-Type"], self._source.encoding = "text/plain; charset=UTF-8", "utf-8"
        if "Plural-Forms" in header and not self._forms:
            fields["Plural-Forms"] = _plural_rule(
                self._options.target, "nplurals=2; plural=n != 1;"
            )
        if fields:
            newline, raw = (
                self._source.newline,
                self._header["target"] if self._header else 'msgstr ""',
            )
            target = po_entries.with_fields(raw, fields, newline)
            if self._header:
                self._source.replace(Span(*self._header.span("target")), target)
            else:
                first = f'msgid ""{newline}{target}{newline * 2}'
                self._source.replace(Span(0, 0), first, *self._source.inserted(0))
        return self._source.save()


def _plural_rule(language: str | None, fallback: str = "") -> str:
    try:
        return str(get_plural((language or "en").replace("-", "_")).plural_forms)
    except (UnknownLocaleError, ValueError):
        if fallback:
            return fallback
        raise DejaditError(
            f"The plural forms of {language} are not known. Set Plural-Forms."
        ) from None
