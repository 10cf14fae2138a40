"""A message file as a tree of spans, and merging two of them by it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from dejadit.formats.documents.base import KeyChanges
from dejadit.formats.documents.source_text import SourceText, Span


@dataclass
class Member:
    key: str  # With its whole path.
    span: Span  # With its name, and with a comment before it.
    value: Span
    members: dict[str, "Member"] = field(default_factory=dict)
    is_message: bool = False
    is_whole: bool = False  # Its members cannot be added or removed one by one.

    def messages(self) -> Iterator[str]:
        yield from [self.key] * self.is_message
        for member in self.members.values():
            yield from member.messages()


Outliner = Callable[[Path], tuple[SourceText, Member]]


def merge(
    outline: Outliner, existing: Path, translated: Path, changes: KeyChanges, errors: str = "strict"
) -> bytes:
    """The target language's file keeps its own order, comments and layout."""
    (old, ours), (new, theirs) = outline(existing), outline(translated)
    if not ours.members:
        return new.save()
    merging = _Merge(old, new, changes)
    (merging.member if ours.is_whole or theirs.is_whole else merging.members)(ours, theirs)
    return old.save(errors)


def indent_of(source: SourceText, member: Member) -> str:
    start = source.line_starts[source.line(member.span.start) - 1]
    before = source.text[start : member.span.start]
    return before if not before.strip() else " " * len(before)


@dataclass(frozen=True)
class _Merge:
    old: SourceText
    new: SourceText
    changes: KeyChanges

    def members(self, ours: Member, theirs: Member) -> None:
        own = sorted(ours.members.values(), key=lambda member: member.span)
        between = self.old.text[own[-2].span.end : own[-1].span.start] if own[1:] else ""
        gap = self.old.newline * (1 + (between.count("\n") > 1 and not between.strip()))
        for name, member in theirs.members.items():
            if name in ours.members:
                self.member(ours.members[name], member)
            else:
                indent = indent_of(self.old, own[-1])
                self.old.insert(
                    self._end(own[-1]), gap, indent, self._text(member.span, member, indent)
                )
        for name, member in ours.members.items():
            if name not in theirs.members and self._is_dropped(member):
                self._remove(member)

    def _end(self, member: Member) -> int:
        """After a comment on the same line."""
        rest = (
            self.old.text[member.span.end : member.span.end + 500].partition("\n")[0].rstrip("\r")
        )
        return member.span.end + len(rest) * rest.lstrip().startswith(("#", "//"))

    def member(self, ours: Member, theirs: Member) -> None:
        indent = indent_of(self.old, ours)
        if ours.members and theirs.members and not (ours.is_whole or theirs.is_whole):
            self.members(ours, theirs)
        elif not (ours.members or theirs.members) and ours.value.start < ours.value.end:
            is_empty = self.old.raw(ours.value) in ('""', "''") and self.new.raw(
                theirs.value
            ).strip("\"'")
            if (
                theirs.key in self.changes.written
                or is_empty
                or (theirs.is_message and not ours.is_message)
            ):
                self.old.replace(ours.value, self._text(theirs.value, theirs, indent))
        elif self._is_replaced(ours, theirs):
            self.old.replace(ours.span, self._text(theirs.span, theirs, indent))

    def _is_replaced(self, ours: Member, theirs: Member) -> bool:
        """Never if that would take a translation with it that is to stay."""
        wanted, held = set(theirs.messages()), set(ours.messages())
        if wanted == held or (wanted < held and not any(k in self.changes.dropped for k in held)):
            return any(key in self.changes.written for key in wanted) and self._may_go(
                ours, held - wanted
            )
        return self._may_go(ours, held - wanted)

    def _may_go(self, ours: Member, keys: set[str]) -> bool:
        if all(key in self.changes.dropped for key in keys):
            return True
        raise self.old.error(
            ours.span.start, "this value has another shape than the source file's."
        )

    def _is_dropped(self, member: Member) -> bool:
        keys = list(member.messages())
        return bool(keys) and all(key in self.changes.dropped for key in keys)

    def _remove(self, member: Member) -> None:
        before = self.old.text[max(member.span.start - 200, 0) : member.span.start]
        start = member.span.start - (len(before) - len(before.rstrip()))
        self.old.replace(Span(start, self._end(member)))

    def _text(self, span: Span, member: Member, indent: str) -> str:
        """With the old file's line ends, and its depth of indentation."""
        own, text = indent_of(self.new, member), self.new.raw(span).replace("\r\n", "\n")
        if member.members or self.new.raw(member.value).startswith(("|", ">")):
            text = text.replace("\n" + own, "\n" + indent)
        return text.replace("\n", self.old.newline)
