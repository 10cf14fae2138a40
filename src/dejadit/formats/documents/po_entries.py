"""A catalogue's text, entry by entry, so that what does not change is not written again."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import polib

from dejadit.formats.documents.source_text import SourceText

_STRINGS = r'[ \t]*".*"[ \t]*(?:\r?\n[ \t]*".*"[ \t]*)*'
# The message is optional, so that comments with none after them are read only once.
_ENTRY = re.compile(
    rf"^(?P<notes>(?:#(?!~).*\n)*+)(?:(?:msgctxt{_STRINGS}\s*)?msgid{_STRINGS}\s*"
    rf"(?:msgid_plural{_STRINGS}\s*)?"
    rf"(?P<target>msgstr\S*{_STRINGS}(?:\s*msgstr\[\d+\]{_STRINGS})*))?",
    re.MULTILINE,
)
_FROM_THE_CODE = ("#.", "#:")


def places(text: str) -> list[re.Match[str]]:
    return [found for found in _ENTRY.finditer(text) if found["target"]]


def with_fields(target: str, fields: Mapping[str, str], newline: str) -> str:
    """A header's `msgstr` with these fields set. A field may be wrapped over several lines."""
    for name, value in fields.items():
        line = polib.escape(f"{name}: {value}\n")
        old = re.search(rf'(?:(?<=")|(?<=\\n)){name}:.*?(?:"\s*".*?)*?(?:\\n|(?="\s*\Z))', target)
        start, end = old.span() if old else (0, 0)
        target = target[:start] + line + target[end:] if old else f'{target}{newline}"{line}"'
    return target


class _Entry(NamedTuple):
    message: Any
    before: str  # From the previous entry's end.
    notes: list[str]
    original: str
    target: str
    is_obsolete: bool

    def text(self, newline: str, first: bool = False) -> str:
        lines = [*self.notes, *re.split(r"\r?\n", self.original + self.target)]
        if self.is_obsolete:
            lines = [_obsolete(line) for line in lines if line and not line.startswith("#:")]
        return (self.before or newline * 2 * (not first)) + newline.join(lines)


def _obsolete(line: str) -> str:
    return f"#~{line[1:]}" if line.startswith("#|") else line if line[0] == "#" else f"#~ {line}"


def _entries(text: str) -> tuple[str, list[_Entry], str]:
    """The header, the entries with the obsolete ones, and what follows the last."""
    obsolete = {n for n, line in enumerate(text.split("\n")) if line.startswith("#~")}
    text = re.sub(
        r"(?m)^#~(?:(?=\|)|[ \t]*)", lambda m: "#" * (text[m.end() : m.end() + 1] == "|"), text
    )
    found, messages = places(text), polib.pofile(text) if text.strip() else []
    header = text[: found.pop(0).end()] if len(found) > len(messages) else ""
    entries, position, line = [], len(header), header.count("\n")
    for message, place in zip(messages, found, strict=True):
        line += text.count("\n", position, place.end())
        before, notes = text[position : place.start()], re.findall(r"[^\r\n]+", place["notes"])
        original = text[place.end("notes") : place.start("target")]
        entries.append(_Entry(message, before, notes, original, place["target"], line in obsolete))
        position = place.end()
    return header, entries, text[position:]


def _name(entry: _Entry) -> object:
    return entry.message.msgctxt or None, entry.message.msgid


def updated(earlier: SourceText, template: str, blank: bool) -> bytes:
    """As msgmerge does it, but with no guesses. A person's unused translations become obsolete."""
    header, known, tail = _entries(earlier.text)
    unused = {_name(entry): entry for entry in reversed(known)}
    entries = []
    for new in (entry for entry in _entries(template)[1] if not entry.is_obsolete):
        old = unused.pop(_name(new), None)
        fresh = new._replace(before="", target=_emptied(new.target) if blank else new.target)
        entries.append(_renewed(old, fresh) if old else fresh)
    left = (entry for entry in known if unused.get(_name(entry)) is entry)
    entries += [e._replace(is_obsolete=True) for e in left if e.is_obsolete or _is_worth_keeping(e)]
    if entries != known:
        texts = (e.text(earlier.newline, not (n or header)) for n, e in enumerate(entries))
        text = header + "".join(texts) + (tail or earlier.newline)
        if text.encode(earlier.encoding, "replace").decode(earlier.encoding) != text:
            text, earlier.encoding = (
                re.sub(r"charset=[\w-]+", "charset=UTF-8", text, count=1),
                "utf-8",
            )
        earlier.rewrite(text)
    return earlier.save()


def _emptied(target: str) -> str:
    return 'msgstr[0] ""' if target.startswith("msgstr[") else 'msgstr ""'


def _renewed(old: _Entry, new: _Entry) -> _Entry:
    """The translation and its notes, with what the code now says about the message."""
    if old.message.msgid_plural != new.message.msgid_plural:
        return new._replace(notes=[n for n in old.notes if n.startswith("# ")] + new.notes)
    if not old.is_obsolete and _about(old.message) == _about(new.message):
        return old
    own = [note for note in old.notes if not note.startswith((*_FROM_THE_CODE, "#,", "#|"))]
    flags = ["fuzzy"] * old.message.fuzzy + [flag for flag in new.message.flags if flag != "fuzzy"]
    notes = own + [note for note in new.notes if note.startswith(_FROM_THE_CODE)]
    notes += [f"#, {', '.join(flags)}"] * bool(flags) + [n for n in old.notes if n[:2] == "#|"]
    return old._replace(notes=notes, is_obsolete=False)


def _about(message: Any) -> object:
    return message.comment, message.occurrences, set(message.flags) - {"fuzzy"}


def _is_worth_keeping(entry: _Entry) -> bool:
    message = entry.message
    is_machine_draft = message.fuzzy and message.tcomment.startswith("dejadit:")
    return bool((message.msgstr or any(message.msgstr_plural.values())) and not is_machine_draft)
