"""Carrying text that a model cannot spell past it.

Symbols at a sentence's edges never enter the model. Elsewhere such text travels as a stand-in: a
near spelling ("Munoz" for "Muñoz") or a made-up name ("X1" for "{count}").
"""

import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import regex

from dejadit.text import placeholders
from dejadit.text.words import UNSPACED, has_letters

Spells = Callable[[str], bool]

_CHUNK = regex.compile(
    rf"(?P<token>{placeholders.OPAQUE}"
    # A name with <parts> that the reader fills in; a tag; a path or a formula.
    r"|(?<![\w.-])[\w-]*+(?:<\w+>[\w-]*+)+(?:\.\w+)*|<[^<>\s][^<>]*>"
    r"|(?<![\w.-])(?:[A-Za-z]:)?[\w.-]*+[\\~^][\w\\/~^.:*$-]*(?<![.:]))"
    rf"|(?P<printf>{placeholders.PRINTF.pattern})"
    rf"|(?P<word>[\w--{UNSPACED}](?:[[\w\p{{Cf}}]--{UNSPACED}]|[™®©℠²³])*)"
    r"|(?P<space>\s+)"
    r"|\X",
    regex.V1,
)
_MARKERS = regex.compile(f"{placeholders.MARKER.pattern}+")
_NEAR = {"œ": "oe", "Œ": "Oe", "æ": "ae", "Æ": "Ae", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L"}
_NEAR |= {"ß": "ss", "ı": "i", "đ": "d", "™": "", "®": "", "©": "", "℠": "", "…": "..."}
_NEAR |= dict.fromkeys("–—‑‐−", "-") | dict.fromkeys("“”„«»", '"') | dict.fromkeys("‘’", "'")
# Ordinary letters, in other shapes.
_PRESENTATION_FORMS = regex.compile(r"[ﬀ-ﬆ０-９Ａ-Ｚａ-ｚ｡-ﾟ]+")


class _Chunk(NamedTuple):
    text: str
    kind: str | None  # "token", "word", "space", or None for a symbol.
    spelt: bool


@dataclass(frozen=True)
class StandIn:
    original: str
    text: str
    made_up: bool
    padded: tuple[bool, bool] = (False, False)  # Whether a space was added before it, after it.


@dataclass(frozen=True)
class Protected:
    original: str
    text: str  # What the model reads.
    stand_ins: tuple[StandIn, ...] = ()
    edges: tuple[str, str] = ("", "")
    gaps: tuple[tuple[str, str, str], ...] = ()  # Each unusual space, between its neighbours.
    letter: str = ""  # That of the made-up names, if there are any.
    shouted: bool = False  # It was in capitals, which models translate badly.
    lead: tuple[str, str] | None = None  # A source and its translation, which set the tone.

    def has_words(self) -> bool:
        names = regex.sub(rf"{self.letter}\d+", "", self.text) if self.letter else self.text
        return has_letters(placeholders.without(names))

    def disguise(self, target: str) -> str:
        """A known translation of this sentence, as the model should write it."""
        before, after = (edge.strip() for edge in self.edges)
        target = target.strip().removeprefix(before).removesuffix(after).strip()
        # Where the unit has another placeholder, that stands for the one that it lacks.
        others = (p for p in placeholders.find(target) if p not in self.original and p[0] != "%")
        for stand_in in self.stand_ins:
            is_lacking = stand_in.original not in target and placeholders.find(stand_in.original)
            if (own := next(others, "") if is_lacking else stand_in.original) and own in target:
                left, _, right = target.partition(own)
                before, after = (" " * pad for pad in _padding(left, right, stand_in.made_up))
                target = left + before + stand_in.text + after + right
        return target


def protect(
    sentence: str, spells: Spells, respell: bool = True, number: int | None = None
) -> Protected:
    """`respell` lets the model see near spellings and printf placeholders, which read better but
    which it may change. `number` stands in for the count, so that the model inflects for it."""
    text = unicodedata.normalize("NFC", sentence)
    unusual = placeholders.may_hold(text) or "<" in text or "  " in text
    if not unusual and all(map(spells, set(text))):
        return Protected(sentence, text)
    count = (
        placeholders.COUNT.search(text) if number is not None and str(number) not in text else None
    )
    text = _PRESENTATION_FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    before, chunks, after = _peel(list(_chunks(text, spells, respell and not count)))
    letter = _free_letter(text)
    written: list[str] = []
    stand_ins: list[StandIn] = []
    gaps = []
    for i, chunk in enumerate(chunks):
        left, right = "".join(written[-1:]), chunks[i + 1].text if i + 1 < len(chunks) else ""
        if chunk.spelt:
            written.append(chunk.text)
        elif chunk.kind == "space":
            gaps.append((chunks[i - 1].text, chunk.text, right))
            written.append(" ")
        else:
            near = _respelt(chunk, spells) if respell else ""
            name = f"{letter}{sum(stand_in.made_up for stand_in in stand_ins) + 1}"
            if count and chunk.text == count[0]:
                name, count = str(number), None
            padded = _padding(left, right, made_up=not near)
            stand_ins.append(StandIn(chunk.text, near or name, not near, padded))
            written.append(" " * padded[0] + (near or name) + " " * padded[1])
    return Protected(
        sentence, "".join(written), tuple(stand_ins), (before, after), tuple(gaps), letter
    )


def with_terms(sentence: Protected, terms: Mapping[str, str]) -> Protected:
    """The sentence with a made-up name for each of these terms, which comes back as its target."""
    letter, stand_ins = sentence.letter or _free_letter(sentence.text), list(sentence.stand_ins)

    def name(found: "regex.Match[str]") -> str:
        text = f"{letter}{sum(stand_in.made_up for stand_in in stand_ins) + 1}"
        stand_ins.append(StandIn(terms[found[0]], text, made_up=True))
        return text

    edge = rf"[\w--{UNSPACED}]"
    text = (
        regex.sub(rf"(?V1)(?<!{edge})\L<terms>(?!{edge})", name, sentence.text, terms=list(terms))
        if terms
        else sentence.text
    )
    if text == sentence.text:
        return sentence
    return replace(sentence, text=text, stand_ins=tuple(stand_ins), letter=letter)


def _free_letter(text: str) -> str:
    return next((name for name in "XYZQ" if not regex.search(rf"{name}\d", text)), "XQZ")


def _chunks(text: str, spells: Spells, show_printf: bool) -> Iterator[_Chunk]:
    """Words, spaces and symbols. Neighbours that need a made-up name share one."""
    held: _Chunk | None = None
    for found in _CHUNK.finditer(text):
        spelt = found[0] == " " if found.lastgroup == "space" else all(map(spells, found[0]))
        kind = found.lastgroup
        # A model would translate the name in "%(size)s", and the decimal point in "%.2f".
        if kind == "printf" and not (spelt and show_printf and {".", "("}.isdisjoint(found[0])):
            kind = "token"
        chunk = _Chunk(found[0], kind, spelt and kind != "token")
        if held and all(not c.spelt and c.kind in (None, "token") for c in (held, chunk)):
            chunk = _Chunk(held.text + chunk.text, held.kind or chunk.kind, False)
        elif held:
            yield held
        held = chunk
    if held:
        yield held


def _peel(chunks: list[_Chunk]) -> tuple[str, list[_Chunk], str]:
    def is_edge(chunk: _Chunk) -> bool:
        symbol = (
            chunk.kind is None and not chunk.spelt and not regex.search(r"[\p{L}!-~]", chunk.text)
        )
        return symbol or chunk.kind == "space"

    inner = [i for i, chunk in enumerate(chunks) if not is_edge(chunk)]
    # An inline code that touches the text, or follows its last stop, is no word of the sentence.
    if (
        len(inner) > 1
        and _MARKERS.fullmatch(chunks[inner[0]].text)
        and chunks[inner[0] + 1].kind == "word"
    ):
        inner = inner[1:]
    if len(inner) > 1 and _MARKERS.fullmatch(chunks[inner[-1]].text):
        touches = inner[-2] == inner[-1] - 1
        inner = inner[:-1] if touches or chunks[inner[-2]].text in ".!?" else inner
    start, end = (inner[0], inner[-1] + 1) if inner else (len(chunks), len(chunks))
    before, after = ("".join(c.text for c in edge) for edge in (chunks[:start], chunks[end:]))
    return before, chunks[start:end], after


def _near_spelling(character: str, spells: Spells) -> str:
    if spells(character):
        return character
    parts = _NEAR.get(character, unicodedata.normalize("NFKD", character))
    return regex.sub(r"[\p{Mn}\p{Cf}]", "", parts)


def _respelt(chunk: _Chunk, spells: Spells) -> str:
    if chunk.kind == "token" or (chunk.kind is None and chunk.text not in _NEAR):
        return ""
    spelling = "".join(_near_spelling(character, spells) for character in chunk.text)
    return spelling if all(map(spells, spelling)) else ""


def _padding(left: str, right: str, made_up: bool) -> tuple[bool, bool]:
    """A made-up name must not run into the words beside it."""
    return made_up and (left[-1:].isalnum() or left[-1:] == "%"), made_up and (
        right[:1].isalnum() or right[:1] == "%"
    )
