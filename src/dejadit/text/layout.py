"""From a segment to the plain text that is translated, and from that translation back."""

from collections.abc import Sequence
from dataclasses import dataclass

from dejadit.errors import DejaditError
from dejadit.text import markup
from dejadit.text.placeholders import FIRST_MARKER, MARKER
from dejadit.text.segment import ANCHOR, Code, CodeKind, Segment, build, without_invisibles

MAX_CODES, MAX_CODE_DEPTH = 1000, 100


@dataclass(frozen=True)
class Layout:
    """A code that stands for a word is a private character in the text, and travels as a stand-in.
    Pairs and anchors stay outside the text, and are projected on to its translation."""

    segment: Segment
    words: dict[str, Code | str]
    accelerator: str = ""
    shortcut: str = ""

    @classmethod
    def of(cls, source: Segment, keep: Sequence[str] = ()) -> "Layout":
        lifted, words = markup.lift_tags(source, keep), dict[str, Code | str]()
        _check_size(lifted)

        def marker(item: Code | str) -> str:
            words[chr(FIRST_MARKER + len(words))] = item
            return chr(FIRST_MARKER + len(words) - 1)

        segment = build(
            MARKER.sub(lambda found: marker(found[0]), part)
            if isinstance(part, str)
            else marker(part)
            if part.kind is CodeKind.STANDALONE and part.type != ANCHOR
            else part
            for part in lifted.parts()
        )
        if segment.codes:
            return cls(segment, words)
        label, shortcut = markup.take_shortcut(segment.text)
        text, accelerator = markup.take_accelerator(label)
        return cls(Segment(text), words, accelerator, shortcut)

    def has_code_inside(self, start: int, end: int) -> bool:
        text = self.segment.text
        return any(
            start < code.offset < end
            and text[start : code.offset].strip()
            and text[code.offset : end].strip()
            for code in self.segment.codes
        )

    def rebuild(self, target: Segment) -> Segment:
        """From a translation of `segment` that has its codes, one in the source's own markup."""
        if self.accelerator:
            target = Segment(markup.put_accelerator(target.text, self.accelerator))
        target = Segment(target.text + self.shortcut, target.codes)
        if self.words:
            runs = (
                MARKER.split(part) if isinstance(part, str) else [part] for part in target.parts()
            )
            target = build(
                self.words.get(item, item) if isinstance(item, str) else item
                for run in runs
                for item in run
            )
        return markup.lower_tags(target)


def plain_pair(source: Segment, target: Segment) -> tuple[str, str]:
    """A unit as `Layout` would show it to the model."""
    source, target = without_invisibles(source), without_invisibles(target)
    if not source.codes and not any(map(source.text.__contains__, "<&_~{")):
        return source.text, target.text
    layout = Layout.of(source)
    markers = {_identity(item): marker for marker, item in layout.words.items()}
    parts = markup.lift_tags(target).parts()
    text = "".join(p if isinstance(p, str) else markers.get(_identity(p), "") for p in parts)
    text = text.rpartition("\t")[0] or text if layout.shortcut else text
    if not layout.accelerator:
        return layout.segment.text, text
    label, key = markup.take_accelerator(text)
    return layout.segment.text, label if key else text.replace(layout.accelerator[0], "", 1)


def _identity(item: Code | str) -> object:
    return item if isinstance(item, str) else item.data if item.id < 0 else item.id


def _check_size(segment: Segment) -> None:
    depth = deepest = 0
    for code in segment.codes:
        depth += (code.kind is CodeKind.OPEN) - (code.kind is CodeKind.CLOSE)
        deepest = max(deepest, depth)
    if len(segment.codes) > MAX_CODES or deepest > MAX_CODE_DEPTH:
        raise DejaditError(
            f"The text {segment.text[:30]!r}… has over {MAX_CODES:,} tags, or nests them over "
            f"{MAX_CODE_DEPTH} deep. Split it."
        )
