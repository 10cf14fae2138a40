"""Whole words as tokens, for the LSTM and the phrase-based system."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dejadit.models.prepare.checkpoint import read_json
from dejadit.models.tokenizers.tokenizer import Speller, Tokenizer
from dejadit.models.tokenizers.vocabulary import SPACE, Direction, Side, Vocabulary
from dejadit.text.words import WORD

FILE = "words.json"
RESERVED = ("</s>", "<unk>", "<s>")
END, UNKNOWN, START = range(len(RESERVED))
_NEAR = 2
_OPENERS = tuple("([„‚«/-'’")


def source_pieces(text: str) -> list[str]:
    """Case and spacing are left out, which a small corpus could not afford to tell apart."""
    return [SPACE + word.lower() for word in WORD.findall(text)]


def target_pieces(text: str) -> list[str]:
    """A piece says whether a space goes before it, so pieces join to the text again."""
    spaced = " " + text
    return [SPACE * spaced[found.start()].isspace() + found[0] for found in WORD.finditer(text)]


class WordSpeller:
    def __init__(self, side: Side, is_source: bool) -> None:
        self.ids = side.ids
        self.unknown = UNKNOWN
        self.frequent_first = list(range(len(RESERVED), len(side.ids)))
        self._pieces = source_pieces if is_source else target_pieces

    def encode(self, text: str) -> list[int]:
        return [self.ids.get(piece, UNKNOWN) for piece in self._pieces(text)]

    encode_glued = encode

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [found.span() for found in WORD.finditer(text)]

    def spells(self, character: str) -> bool:
        """An unknown word is copied, so any letter will do."""
        known = character in self.ids or SPACE + character in self.ids
        return known or character.isalnum() or character == " "


class WordTokenizer(Tokenizer):
    respells = False  # It would split "%s".

    def _spellers(self) -> tuple[Speller, Speller]:
        return WordSpeller(self.vocabulary.source, True), WordSpeller(self.vocabulary.target, False)

    def fill_in(self, tokens: Sequence[int], alignment: Sequence[int], source: str) -> str:
        pieces = [self.pieces[token] for token in tokens]
        return with_copied_words(pieces, alignment, source, self.source.encode(source))


def with_copied_words(
    pieces: Sequence[str], alignment: Sequence[int], source: str, tokens: Sequence[int]
) -> str:
    """The pieces' text, where an empty one becomes the source word that it is aligned to.

    Attention often lands a word or two off, so an unknown source word that near goes first.
    """
    words, text = list(WORD.finditer(source)), ""
    unknown = {position for position, token in enumerate(tokens) if token == UNKNOWN}
    claimed = {position for piece, position in zip(pieces, alignment, strict=True) if not piece}
    exact, spare = unknown & claimed, unknown - claimed
    for piece, position in zip(pieces, alignment, strict=True):
        near = sorted((abs(other - position), other) for other in spare)
        if not piece and position in exact:
            exact.remove(position)
        elif not piece and near and near[0][0] <= _NEAR:
            spare.remove(position := near[0][1])
        if not piece and position < len(words):
            start = words[position].start()
            glued = start and not source[start - 1].isspace() and text[-1:] == source[start - 1]
            opened = text.endswith(_OPENERS) and not text.endswith(" -")
            piece = " " * (not glued and not opened) + words[position][0]
        text += piece
    return text.strip()


def tokenizer_files(names: list[str]) -> list[str]:
    return [FILE]


def vocabulary(folder: Path, config: dict[str, Any]) -> Vocabulary:
    listed = read_json(folder / FILE)
    source, target = (
        Side(b"", {piece: n for n, piece in enumerate([*RESERVED, *listed[name]])})
        for name in ("source", "target")
    )
    return Vocabulary(
        source, target, END, [Direction([], [])], word_level=True, writes_unknown=True
    )


def tokenizer_for(vocabulary: Vocabulary, size: int = 0) -> Tokenizer:
    return (WordTokenizer if vocabulary.word_level else Tokenizer)(vocabulary, size)
