"""Text to tokens and back, and what a model's tokens cannot spell."""

import functools
from collections.abc import Sequence

import numpy as np
from sentencepiece import SentencePieceProcessor

from dejadit.models.vocabulary import SPACE, Side, Vocabulary
from dejadit.models.word_level import UNKNOWN, WordSpeller

_PLAIN_PUNCTUATION = str.maketrans(
    dict.fromkeys("“”„‟«»《》「」『』", '"')
    | dict.fromkeys("‘’‚‛", "'")
    | {"，": ",", "、": ",", "。": ". ", "：": ":", "；": ";", "？": "?", "！": "!"}
    | {"（": "(", "）": ")", "【": "[", "】": "]"}
)


class PieceSpeller:
    """One side's tokens."""

    def __init__(self, side: Side) -> None:
        self._processor = SentencePieceProcessor(model_proto=side.sentencepiece)
        self.ids = side.ids
        self.unknown = side.ids["<unk>"]
        own = self._processor.id_to_piece(list(range(self._processor.get_piece_size())))
        self._numbering: list[int] = [side.ids.get(piece, self.unknown) for piece in own]
        self.frequent_first = [number for number in self._numbering if number != self.unknown]
        self.spells = functools.lru_cache(maxsize=1 << 14)(self._spells)

    def encode(self, text: str) -> list[int]:
        return [self._numbering[number] for number in self._processor.encode(text)]

    def encode_glued(self, text: str) -> list[int]:
        """The tokens of text that follows other text with no space."""
        return [self._numbering[number] for number in self._glued.encode(text)]

    @functools.cached_property
    def _glued(self) -> SentencePieceProcessor:
        from sentencepiece.sentencepiece_model_pb2 import ModelProto

        model = ModelProto.FromString(self._processor.serialized_model_proto())
        model.normalizer_spec.add_dummy_prefix = False
        return SentencePieceProcessor(model_proto=model.SerializeToString())

    def spans(self, text: str) -> list[tuple[int, int]]:
        """The part of `text` that each of its tokens stands for."""
        return list(self._processor.encode_as_offset_mapping(text)["offsets"])

    def _spells(self, character: str) -> bool:
        """Whether the character is known, and is not rewritten on the way in."""
        framed = f"a{character}a"  # A lone space would be trimmed.
        kept = self._processor.normalize(framed).lstrip(SPACE).replace(SPACE, " ") == framed
        return bool(kept) and self.unknown not in self.encode(character)


Speller = PieceSpeller | WordSpeller


def _spellers(vocabulary: Vocabulary) -> tuple[Speller, Speller]:
    if vocabulary.word_level:
        return WordSpeller(vocabulary.source, True), WordSpeller(vocabulary.target, False)
    source = PieceSpeller(vocabulary.source)
    shared = vocabulary.target is vocabulary.source
    return source, source if shared else PieceSpeller(vocabulary.target)


class Tokenizer:
    def __init__(self, vocabulary: Vocabulary, size: int = 0) -> None:
        """`size` is that of the output layer, where it has more rows than there are pieces."""
        self.vocabulary = vocabulary
        self.end = vocabulary.end
        self.source, self.target = _spellers(vocabulary)
        size = size or max(vocabulary.target.ids.values()) + 1
        # The text of each target token; empty for the end, padding, unknown and language tokens.
        self.pieces = [""] * size
        for piece, number in vocabulary.target.ids.items():
            special = piece in ("</s>", "<s>", "<pad>", "<unk>") or is_language_token(piece)
            if number < size and not special:
                self.pieces[number] = piece.replace(SPACE, " ")
        self.never_chosen = np.array([not piece for piece in self.pieces])
        self.never_chosen[self.end] = False
        if vocabulary.word_level:  # A source word is copied in its place.
            self.never_chosen[UNKNOWN] = False

    def normalise(self, text: str) -> str:
        """Source text with its punctuation as the model saw it in training."""
        return text.translate(_PLAIN_PUNCTUATION) if self.vocabulary.plain_punctuation else text

    def decode(self, tokens: Sequence[int]) -> str:
        return "".join(map(self.pieces.__getitem__, tokens)).strip()


def is_language_token(piece: str) -> bool:
    return len(piece) > 4 and piece.startswith(">>") and piece.endswith("<<")
