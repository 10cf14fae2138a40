"""Markup that is written into a text itself: tags and accelerator keys."""

from collections.abc import Iterable

import regex

from dejadit.text.segment import Code, CodeKind, Segment, build
from dejadit.text.words import UNSPACED, words

CODE_ELEMENTS = {"code", "codeph", "kbd", "samp", "var", "tt", "filepath"}
_TAG = regex.compile(r"""<(/?)([\w:.-]+)(?:[\s:](?:"[^"<]*"|'[^'<]*'|[^<>"'])*?)?(/?)>""")
_VOID = {"br", "hr", "img", "wbr"}
_ACCELERATOR = regex.compile(
    r"(?<![&\p{Lu}\d])&(?!#?\w+;)(?=\p{L})|(?<=\p{Lu})&(?!\w+;)(?=\p{Ll})"  # Not R&D or &amp;
    r"|(?<!\S)[_~](?=\p{L}+(?![\w/]|\.\w))"  # Not _private_name or ~user/file
    r"|(?<=(?<!\S)\p{Lu}\p{Ll}*)[_~](?=\p{Ll}+\b)"
)
_LONGEST_LABEL = 80


def lift_tags(segment: Segment) -> Segment:
    """Turn the text's own well-formed tags into codes. `lower_tags` turns them back."""
    if "<" not in segment.text:
        return segment
    marks = sorted(_tags(segment.text), key=lambda mark: mark[0])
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


def _tags(text: str) -> Iterable[tuple[int, int, CodeKind, int]]:
    """A tag with no partner, such as <name>, is a placeholder and stays in the text."""
    marks: list[tuple[int, int, CodeKind, int]] = []
    opened: list[tuple[str, int, int, int]] = []
    for number, tag in enumerate(_TAG.finditer(text), 1):
        closing, name, empty = tag[1], tag[2].lower(), tag[3]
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


def take_accelerator(label: str) -> tuple[str, str]:
    """A label without its marker, and the marker with its key: "Save &As" has "&A"."""
    if len(label) > _LONGEST_LABEL or sum(map(label.count, "&_~")) - label.count(" & ") != 1:
        return label, ""
    found = _ACCELERATOR.search(label)
    if not found or "://" in label or (found[0] != "&" and len(label.split()) > 8):
        return label, ""
    return label[: found.start()] + label[found.end() :], label[found.start() : found.end() + 1]


def put_accelerator(label: str, accelerator: str) -> str:
    """On the same key if the label has it, else on its first letter."""
    marker, key = accelerator[0], regex.escape(accelerator[1])
    skip = r"(?:%[\w$.(]+\)?|\{[^}]*\}|<[^>]*>)(*SKIP)(*FAIL)|"
    for pattern in (rf"\b{key}", key, rf"[\p{{L}}--{UNSPACED}--\p{{Hangul}}]"):
        if found := regex.search(skip + pattern, label, regex.V1 | regex.IGNORECASE):
            return label[: found.start()] + marker + label[found.start() :]
    stem = label.rstrip(".…:： ")  # As East Asian menus write it: 開く(&O)…
    return f"{stem}({marker}{accelerator[1].upper()}){label[len(stem) :]}"
