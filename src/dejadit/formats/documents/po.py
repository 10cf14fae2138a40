"""PO and POT. polib reads them; only the entries that change are written again."""

import functools
import re
from collections.abc import Iterator
from typing import Any

import polib
from babel import UnknownLocaleError
from babel.messages.plurals import get_plural

from dejadit.errors import DejaditError
from dejadit.formats import gettext
from dejadit.formats.documents.base import Document, Mark, ReadOptions, Slot
from dejadit.formats.documents.source_text import SourceText, Span, read_bytes
from dejadit.text import placeholders, plurals
from dejadit.text.segment import Segment

_STRINGS = r'[ \t]*".*"[ \t]*(?:\r?\n[ \t]*".*"[ \t]*)*'
_ENTRY = re.compile(
    rf"^(?P<notes>(?:#(?!~).*\n)*)(?:msgctxt{_STRINGS}\s*)?msgid{_STRINGS}\s*"
    rf"(?:msgid_plural{_STRINGS}\s*)?(?P<target>msgstr\S*{_STRINGS}(?:\s*msgstr\[\d+\]{_STRINGS})*)",
    re.MULTILINE,
)


def read(options: ReadOptions) -> Document:
    return _Catalogue(options).document()


class _Catalogue:
    def __init__(self, options: ReadOptions) -> None:
        self._options, self._parsed = options, gettext.load(options.path)
        content = read_bytes(options.path)
        encoding = "utf-8-sig" if content.startswith(b"\xef\xbb\xbf") else self._parsed.encoding
        self._source = SourceText(options.path, content, encoding)
        self._places = list(_ENTRY.finditer(self._source.text))
        self._messages = [message for message in self._parsed if not message.obsolete]
        headed = len(self._places) == len(self._messages) + 1
        self._header = self._places.pop(0) if headed else None
        if len(self._places) != len(self._messages):
            raise DejaditError(f"{options.path} is not a valid catalogue. Check it with msgfmt.")
        self._fields: dict[str, str] = {}
        self._forms = gettext.plural_forms(self._parsed.metadata.get("Plural-Forms", ""))
        if not self._forms and any(message.msgid_plural for message in self._messages):
            self._fields["Plural-Forms"] = _plural_rule(options.target)
            self._forms = gettext.plural_forms(self._fields["Plural-Forms"])
        self._filled = False

    def document(self) -> Document:
        pairs = zip(self._messages, self._places, strict=True)
        slots = [slot for message, place in pairs for slot in self._slots(message, place)]
        source, target = gettext.declared(self._parsed)
        return Document(slots, self._save, (source or self._options.source or "en", target), True)

    def _slots(self, message: Any, place: re.Match[str]) -> Iterator[Slot]:
        context, marks = message.msgctxt or "", list[Mark]()
        texts = {-1: message.msgstr}
        if message.msgid_plural:
            texts = {n: message.msgstr_plural.get(n, "") for n in range(len(self._forms))}
        for form, text in texts.items():
            numbers = self._forms[form] if form >= 0 else [1]
            yield Slot(
                f"{context}\x04{message.msgid}\x04{form}".encode("unicode_escape").decode(),
                Segment(message.msgid if numbers == [1] else message.msgid_plural),
                functools.partial(self._fill, message, place, texts, marks, form),
                Segment(text) if text else None,
                gettext.form_context(context, form, len(texts)),
                self._source.line(place.end("notes")),
                reviewed="fuzzy" not in message.flags,
                number=plurals.example(numbers, len(texts)),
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
            if not line.startswith(("#,", "# dejadit:"))
        ]
        lines.insert(0, f"# {mark.describe()}")
        unsure = any(each.review for each in marks) or (message.fuzzy and len(marks) < len(texts))
        if flags := ["fuzzy"] * unsure + [flag for flag in message.flags if flag != "fuzzy"]:
            previous = next(
                (n for n, line in enumerate(lines) if line.startswith("#|")), len(lines)
            )
            lines.insert(previous, "#, " + ", ".join(flags))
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
        if self._options.target and not gettext.declared(self._parsed)[1]:
            fields["Language"] = self._options.target.replace("-", "_")
        try:
            self._source.render().encode(header.get("Content-Type", "").partition("charset=")[2])
        except (LookupError, UnicodeError):
            fields["Content-Type"], self._source.encoding = "text/plain; charset=UTF-8", "utf-8"
        if "Plural-Forms" in header and not (
            self._forms or gettext.plural_forms(header["Plural-Forms"])
        ):
            fields["Plural-Forms"] = _plural_rule(
                self._options.target, "nplurals=2; plural=n != 1;"
            )
        if fields:
            text = "".join(f"{name}: {value}\n" for name, value in (header | fields).items())
            target = f"msgstr {self._quoted(text)}"
            if self._header:
                self._source.replace(Span(*self._header.span("target")), target)
            else:
                self._source.replace(
                    Span(0, 0), f'msgid ""\n{target}\n\n', *self._source.inserted(0)
                )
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
