"""Text to tokens and back, and what a model's tokens cannot spell."""

import functools
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from sentencepiece import SentencePieceProcessor

from dejadit.models.tokenizers.vocabulary import SPACE, Side, Vocabulary

_PLAIN_PUNCTUATION = str.maketrans(
    dict.fromkeys("“”„‟«»《》「」『』", '"')
    | dict.fromkeys("‘’‚‛", "'")
    | {"，": ",", "、": ",", "。": ". ", "：": ":", "；": ";", "？": "?", "！": "!"}
    | {"（": "(", "）": ")", "【": "[", "】": "]"}
)


def _is_byte(piece: str) -> bool:
    """A part of a character that has no piece. Such a character travels as a stand-in instead."""
    return len(piece) == 6 and piece.startswith("<0x")


class PieceSpeller:
    def __init__(self, side: Side) -> None:
        self._processor = SentencePieceProcessor(model_proto=side.sentencepiece)
        self.ids = side.ids
        self.unknown = side.ids["<unk>"]
        own = self._processor.id_to_piece(list(range(self._processor.get_piece_size())))
        self._numbering: list[int] = [
            self.unknown if _is_byte(piece) else side.ids.get(piece, self.unknown) for piece in own
        ]
        self.frequent_first = [number for number in self._numbering if number != self.unknown]
        self.spells = functools.lru_cache(maxsize=1 << 14)(self._spells)

    def encode(self, text: str) -> list[int]:
        return [self._numbering[number] for number in self._processor.encode(text)]

    def encode_glued(self, text: str) -> list[int]:
        return [self._numbering[number] for number in self._glued.encode(text)]

    @functools.cached_property
    def _glued(self) -> SentencePieceProcessor:
        from sentencepiece.sentencepiece_model_pb2 import ModelProto

        model = ModelProto.FromString(self._processor.serialized_model_proto())
        model.normalizer_spec.add_dummy_prefix = False
        return SentencePieceProcessor(model_proto=model.SerializeToString())

    def spans(self, text: str) -> list[tuple[int, int]]:
        return list(self._processor.encode_as_offset_mapping(text)["offsets"])

    def _spells(self, character: str) -> bool:
        framed = f"a{character}a"  # A lone space would be trimmed.
        kept = self._processor.normalize(framed).lstrip(SPACE).replace(SPACE, " ") == framed
        return bool(kept) and self.unknown not in self.encode(character)


class Speller(Protocol):
    """One side's tokens."""

    ids: dict[str, int]
    unknown: int
    frequent_first: list[int]

    def encode(self, text: str) -> list[int]: ...

    def encode_glued(self, text: str) -> list[int]:
        """The tokens of text that follows other text with no space."""

    def spans(self, text: str) -> list[tuple[int, int]]:
        """The part of `text` that each of its tokens stands for."""

    def spells(self, character: str, /) -> bool:
        """Whether the character is known, and is not rewritten on the way in."""


class Tokenizer:
    respells = True  # Whether the model may see near spellings and printf placeholders.

    def __init__(self, vocabulary: Vocabulary, size: int = 0) -> None:
        """`size` is that of the output layer, where it has more rows than there are pieces."""
        self.vocabulary = vocabulary
        self.end = vocabulary.end
        self.source, self.target = self._spellers()
        special = {
            "</s>",
            "<s>",
            "<pad>",
            "<unk>",
            *vocabulary.source_labels,
            *vocabulary.target_labels,
        }
        size = size or max(vocabulary.target.ids.values()) + 1
        # The text of each target token; empty for the end, padding, unknown and language tokens.
        self.pieces = [""] * size
        for piece, number in vocabulary.target.ids.items():
            if number < size and piece not in special and not _is_byte(piece):
                self.pieces[number] = piece.replace(SPACE, " ")
        self.never_chosen = np.array([not piece for piece in self.pieces])
        self.never_chosen[self.end] = False
        self.never_chosen[self.target.unknown] = not vocabulary.writes_unknown

    def _spellers(self) -> tuple[Speller, Speller]:
        source, target = self.vocabulary.source, self.vocabulary.target
        speller = PieceSpeller(source)
        return speller, speller if target is source else PieceSpeller(target)

    def normalise(self, text: str) -> str:
        """Source text with its punctuation as the model saw it in training."""
        return text.translate(_PLAIN_PUNCTUATION) if self.vocabulary.plain_punctuation else text

    def decode(self, tokens: Sequence[int]) -> str:
        return "".join(map(self.pieces.__getitem__, tokens)).strip()

    def fill_in(self, tokens: Sequence[int], alignment: Sequence[int], source: str) -> str | None:
        """The text with source words for its unknown tokens, if the model works that way."""
        return None
