"""Markup that is written into a text itself: tags and accelerator keys."""

from collections.abc import Iterable, Sequence

import regex

from dejadit.text import placeholders
from dejadit.text.segment import Code, CodeKind, Segment, build
from dejadit.text.words import DENSE, words

CODE_ELEMENTS = {"code", "codeph", "kbd", "samp", "var", "tt", "filepath"}
_TAG = regex.compile(r"""<(/?)([\w:.-]+)(?:[\s:](?:"[^"<]*"|'[^'<]*'|[^<>"'])*?)?(/?)>""")
# Other pairs: GCC's quotation marks, and the sections of Mustache and Handlebars.
_PAIRED = regex.compile(
    r"%%(*SKIP)(*FAIL)|%(?:<(?!\w+>[\d.]*[a-z])|(>))|\{\{ ?(?:[#^]|(/)) ?([\w.-]+)[^{}]*\}\}"
)
_BRACKETED = regex.compile(placeholders.BRACKETED)
_SHORTCUT = regex.compile(
    r"(?:\t|\\t)(?:(?:(?:Ctrl|Alt|Shift|Cmd|Meta|Win)[+-])+\S+|F\d\d?|Del|Delete|Ins|Esc|Enter)\Z"
)
_FIRST_KEPT = -1_000_000
_VOID = {"br", "hr", "img", "wbr"}
_KEY_APART = regex.compile(r"\(([&_~]?)([A-Z0-9])\)(?=[.…:： ]*\Z)")
_ACCELERATOR = regex.compile(
    r"(?<![&\p{Lu}\d])&(?!#?\w+;)(?=\p{L})|(?<=\p{Lu})&(?!\w+;)(?=\p{Ll})"  # Not R&D or &amp;
    r"|(?<!\S)[_~](?=\p{L}+(?![\w/]|\.\w))"  # Not _private_name or ~user/file
    r"|(?<=(?<!\S)\p{Lu}\p{Ll}*)[_~](?=\p{Ll}+\b)"
)
_LONGEST_LABEL = 80

_Mark = tuple[int, int, CodeKind, int]  # Its start, its end, and its code's kind and number.


def lift_tags(segment: Segment, keep: Sequence[str] = ()) -> Segment:
    """Turn the text's own well-formed tags into codes, and what the `keep` patterns match.

    `lower_tags` turns them back.
    """
    if not (keep or "<" in segment.text or "{{" in segment.text):
        return segment
    marks = sorted(_tags(segment.text), key=lambda mark: mark[0])
    marks = _with_kept(marks, segment, keep) if keep else marks
    if any(start < code.offset < end for start, end, *_ in marks for code in segment.codes):
        return segment
    events = [(code.offset, code.offset, code) for code in segment.codes]
    events += [(a, b, Code(0, kind, -n, "", segment.text[a:b])) for a, b, kind, n in marks]
    parts: list[str | Code] = []
    position = 0
    for start, end, code in sorted(events, key=lambda event: event[:2]):
        parts += [segment.text[position:start], code]
        position = end
    return build([*parts, segment.text[position:]])


def lower_tags(segment: Segment) -> Segment:
    """Lifted tags are the codes with negative ids."""
    if not segment.codes:
        return segment
    return build(p.data if isinstance(p, Code) and p.id < 0 else p for p in segment.parts())


def _with_kept(marks: list[_Mark], segment: Segment, keep: Sequence[str]) -> list[_Mark]:
    taken = [(a, b) for a, b, *_ in marks] + [(code.offset,) * 2 for code in segment.codes]
    for pattern in keep:
        for start, end in (found.span() for found in regex.finditer(pattern, segment.text)):
            if start < end and all(end <= a or b <= start for a, b in taken):
                marks.append((start, end, CodeKind.STANDALONE, len(taken) - _FIRST_KEPT))
                taken.append((start, end))
    return sorted(marks, key=lambda mark: mark[0])


def _found_tags(text: str) -> Iterable[tuple["regex.Match[str]", bool, str, bool]]:
    """Each with whether it closes, its name, and whether it is empty. None is in a placeholder."""
    others = [(m, bool(m[1] or m[2]), f"%{m[3]}", False) for m in _PAIRED.finditer(text)]
    tags = [(m, bool(m[1]), m[2].lower(), bool(m[3])) for m in _TAG.finditer(text)]
    inside = bytearray(len(text))
    for found in _BRACKETED.finditer(text) if "{" in text or "`" in text else ():
        inside[found.start() + 1 : found.end()] = b"\1" * (len(found[0]) - 1)
    end = 0
    for tag in sorted(others + tags, key=lambda each: each[0].start()):
        if tag[0].start() >= end and not inside[tag[0].start()]:
            end = tag[0].end()
            yield tag


def _tags(text: str) -> Iterable[_Mark]:
    """A tag with no partner, such as <name>, is a placeholder and stays in the text."""
    marks: list[_Mark] = []
    opened: list[tuple[str, int, int, int]] = []
    for number, (tag, closing, name, empty) in enumerate(_found_tags(text), 1):
        if empty or name in _VOID:
            marks.append((*tag.span(), CodeKind.STANDALONE, number))
        elif not closing:
            opened.append((name, *tag.span(), number))
        elif name in (item[0] for item in opened[-20:]):
            while opened[-1][0] != name:
                opened.pop()
            _, start, end, first = opened.pop()
            if name in CODE_ELEMENTS or end == tag.start():
                marks = [mark for mark in marks if mark[0] < start]
                marks.append((start, tag.end(), CodeKind.STANDALONE, first))
            else:
                marks += [(start, end, CodeKind.OPEN, first), (*tag.span(), CodeKind.CLOSE, first)]
    return marks


def untagged_words(text: str) -> list[str]:
    """The words that a memory is searched by."""
    if "<" in text:
        text = lift_tags(Segment(text)).text
    return words(take_accelerator(text)[0])


def take_shortcut(label: str) -> tuple[str, str]:
    """A menu item, and the keys after its tab."""
    found = _SHORTCUT.search(label[-30:]) if "\t" in label or "\\" in label else None
    return (label.removesuffix(found[0]), found[0]) if found else (label, "")


def take_accelerator(label: str) -> tuple[str, str]:
    """A label without its marker, and the marker with its key: "Save &As" has "&A"."""
    if not label.isascii() and (found := _KEY_APART.search(label[-12:])) and found[1]:
        return "".join(label.rsplit(found[0], 1)), found[1] + found[2]
    if len(label) > _LONGEST_LABEL or sum(map(label.count, "&_~")) - label.count(" & ") != 1:
        return label, ""
    found = _ACCELERATOR.search(label)
    if not found or "://" in label or (found[0] != "&" and len(label.split()) > 8):
        return label, ""
    return label[: found.start()] + label[found.end() :], label[found.start() : found.end() + 1]


def put_accelerator(label: str, accelerator: str) -> str:
    """On the same key if the label has it, else on its first letter."""
    marker, key = accelerator[0], regex.escape(accelerator[1])
    skip = rf"(?:{placeholders.OPAQUE}|%[\w$.(]+\)?[a-z]?|<[^>]*>)(*SKIP)(*FAIL)|"
    for pattern in () if DENSE.search(label) else (rf"\b{key}", key, r"\p{L}"):
        if found := regex.search(skip + pattern, label, regex.V1 | regex.IGNORECASE):
            return label[: found.start()] + marker + label[found.start() :]
    stem = label.rstrip(".…:： ")  # As East Asian menus write it: 開く(&O)…
    return f"{_KEY_APART.sub('', stem)}({marker}{accelerator[1].upper()}){label[len(stem) :]}"
