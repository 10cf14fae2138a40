"""YAML message files: Rails', with the language as their root, and plain ones."""

import functools
from collections.abc import Iterator
from pathlib import Path

from dejadit.formats.documents import outline, yaml_tree
from dejadit.formats.documents.base import Document, Mark, ReadOptions, Slot
from dejadit.formats.documents.messages import is_identifier, key_of
from dejadit.formats.documents.outline import Member
from dejadit.formats.documents.source_text import SourceText, Span
from dejadit.formats.documents.yaml_tree import YamlValue
from dejadit.text import plurals
from dejadit.text.languages import header_language
from dejadit.text.segment import Segment

_Path = tuple[str, ...]


def read(options: ReadOptions) -> Document:
    source, root, locale = _load(options.path)
    slots = list(_slots(source, root, (), options.target))

    def save() -> bytes:
        if locale and options.target and source.is_edited():
            # Unquoted, Norwegian's "no" would be false.
            source.replace(
                locale[1], f'"{options.target}"' if options.target == "no" else options.target
            )
        return source.save()

    merge = functools.partial(outline.merge, _outline)
    return Document(
        slots,
        save,
        (locale and locale[0], None),
        merge=merge,
        named=header_language(options.path.stem),
    )


def _load(path: Path) -> tuple[SourceText, YamlValue, tuple[str, Span] | None]:
    """The messages, and the language that is their root, with its place."""
    source = SourceText.read(path)
    documents = yaml_tree.parse(source, Span(0, len(source.text)))
    if len(documents) != 1:
        return (
            source,
            YamlValue(0, Span(0, 0), None, "list", {str(n): d for n, d in enumerate(documents)}),
            None,
        )
    (root,) = documents
    name, inner = next(iter(root.members.items()), ("", root))
    if (
        len(root.members) == 1
        and root.style != "list"
        and inner.text is None
        and len(name) < 8
        and (tag := header_language(name))
        and name[2:3] in ("", "-", "_")
    ):
        return source, inner, (tag, Span(inner.start, source.text.index(":", inner.start)))
    return source, root, None


def _named(value: YamlValue) -> dict[str, YamlValue]:
    """A list whose items have ids, as Hugo's have, is keyed by those."""
    ids = [item.members["id"].text for item in value.members.values() if "id" in item.members]
    if value.style == "list" and len(set(filter(None, ids))) == len(value.members):
        return dict(zip(filter(None, ids), value.members.values(), strict=True))
    return value.members


def _slots(
    source: SourceText, value: YamlValue, path: _Path, language: str | None
) -> Iterator[Slot]:
    given = {name: each.text for name, each in value.members.items() if each.text is not None}
    if value.text is not None:
        yield _slot(source, value, path, plurals.Form("", value.text, None))
    elif (
        language
        and value.style == "map"
        and len(given) == len(value.members)
        and plurals.is_group(given)
    ):
        for form in plurals.forms_for(given, language):
            own = value.members.get(form.name)
            yield _slot(
                source, own or value.members["other"], (*path, form.name), form, is_new=not own
            )
    else:
        for name, member in _named(value).items():
            yield from _slots(source, member, (*path, name), language)


def _slot(
    source: SourceText, value: YamlValue, path: _Path, form: plurals.Form, is_new: bool = False
) -> Slot:
    line = source.line(value.start)
    start = source.line_starts[line - 1]

    def fill(target: Segment, mark: Mark) -> None:
        text = yaml_tree.written(source, value, target.text)
        if is_new:
            source.insert(
                value.start, f"{form.name}: {text}", source.newline, " " * (value.start - start)
            )
        else:
            source.replace(value.span, text)

    above = source.text[source.line_starts[max(line - 2, 0)] : start].strip()
    note = above[1:].strip() if above.startswith("#") else ""
    key, locked = (
        key_of(path),
        (path[-1:] == ("id",) and len(path) > 1 and path[-2] == form.source)
        or is_identifier(path, form.source),
    )
    return Slot(
        key, Segment(form.source), fill, None, key, line, locked, number=form.number, note=note
    )


def _outline(path: Path) -> tuple[SourceText, Member]:
    source, root, _ = _load(path)

    def member(value: YamlValue, path: _Path, in_list: bool) -> Member:
        start = source.text.rfind("-", 0, value.start) if in_list else value.start
        named = _named(value)
        members = {n: member(v, (*path, n), value.style == "list") for n, v in named.items()}
        is_whole = value.style == "flow" or (value.style == "list" and named is value.members)
        span = Span(max(start, 0), value.span.end)
        return Member(key_of(path), span, value.span, members, value.text is not None, is_whole)

    return source, member(root, (), False)
