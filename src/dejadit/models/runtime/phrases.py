"""The phrase-based system, on the Thot toolkit. To Thot, a word is its number in the vocabulary."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dejadit.errors import damaged, needs_extra
from dejadit.models.runtime.interface import Tokens
from dejadit.models.runtime.model import Forced, Model
from dejadit.models.tokenizers import word_level

PHRASES, NGRAMS = "phrases", "ngrams"  # How the names of Thot's files start.
_STACK, _OPTIONS_PER_PHRASE, _HEURISTIC_WITH_DISTORTION = 10, 10, 6


def as_words(tokens: Tokens) -> list[str]:
    """Thot copies a word that it does not know, so an unknown one is named by its position."""
    return [f"u{n}" if t == word_level.UNKNOWN else str(t) for n, t in enumerate(tokens)]


class Thot:
    def __init__(self, folder: Path, jumps: int) -> None:
        with needs_extra("smt", "A phrase-based model"):
            from thot.alignment import AlignmentModelType
            from thot.translation import SmtDecoder, SmtModel
        self.model = model = SmtModel(AlignmentModelType.INCR_HMM)
        loaded = model.load_translation_model(str(folder / PHRASES))
        if not (loaded and model.load_language_model(str(folder / NGRAMS))):
            raise damaged(folder, "Thot cannot read its tables")
        model.non_monotonicity, model.w = jumps, _OPTIONS_PER_PHRASE
        model.a, model.e, model.heuristic = 10, 2, _HEURISTIC_WITH_DISTORTION
        self.decoder = SmtDecoder(model)
        self.decoder.s, self.decoder.is_breadth_first = _STACK, True


class PhraseModel(Model):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._thot = Thot(folder, self.settings["jumps"])
        self._thot.model.weights = self.settings["weights"]
        self._lock = threading.Lock()  # Thot spreads a batch over the cores itself.

    def translate(self, sources: Sequence[Tokens]) -> list[list[tuple[int, int]]]:
        """For each source, each target token with the source position of its phrase."""
        with self._lock:
            texts = [" ".join(as_words(source[:-1])) for source in sources]
            results = self._thot.decoder.translate_batch(texts)
        return [_aligned(s, result) for s, result in zip(sources, results, strict=True)]

    def force(self, pairs: Sequence[tuple[Tokens, Tokens]]) -> list[Forced]:
        """Only for alignment: the word aligner's links stand in for attention."""
        results, nothing = [], np.zeros(0, np.float32)
        for source, target in pairs:
            attention = np.zeros((1, len(target), len(source)), np.float32)
            if len(source) > 1 and len(target) > 1:
                with self._lock:
                    aligner = self._thot.model.direct_word_alignment_model
                    _, links = aligner.get_best_alignment(
                        *map(as_words, (source[:-1], target[:-1]))
                    )
                attention[0, :-1, :-1] = links.to_numpy().T
            results.append(Forced(nothing, attention, nothing))
        return results


def _aligned(source: Tokens, result: Any) -> list[tuple[int, int]]:
    words, pairs = list(result.target), list[tuple[int, int]]()
    for (first, _), end in zip(result.source_segmentation, result.target_segment_cuts, strict=True):
        for word in words[len(pairs) : end]:
            if word.startswith("u"):
                pairs.append((word_level.UNKNOWN, int(word[1:])))
            else:
                copied = len(pairs) in result.target_unknown_words
                pairs.append((word_level.UNKNOWN if copied else int(word), first - 1))
    return pairs
