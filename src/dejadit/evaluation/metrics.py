"""BLEU, chrF, TER and WER as statistics for each line, so that any subset can be scored."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from dejadit.arrays import Array, ints
from dejadit.evaluation.ter import count_edits
from dejadit.text.languages import base

METRICS = ("BLEU", "chrF", "TER", "WER")
_BLEU_TOKENS = {"zh": "zh"} | dict.fromkeys(("ja", "th", "lo", "km", "my", "bo"), "char")


class _FastTer(TER):
    def _compute_segment_statistics(
        self, hypothesis: str, ref_kwargs: dict[str, Any]
    ) -> list[float]:
        (reference,) = ref_kwargs["ref_words"]
        numbers: dict[str, int] = {}
        output, wanted = (
            ints([numbers.setdefault(word, len(numbers)) for word in words])
            for words in (hypothesis.split(), reference)
        )
        return [count_edits(output, wanted), len(reference)]


class Scorer:
    def __init__(self, references: Sequence[str], language: str) -> None:
        tokens = _BLEU_TOKENS.get(base(language))
        self._metrics: dict[str, Any] = {
            "BLEU": BLEU(tokenize=tokens, force=True, references=[references]),
            "chrF": CHRF(references=[references]),
            "TER": _FastTer(bool(tokens), asian_support=bool(tokens), references=[references]),
        }
        self._references = list(map(self._words, references))

    def signatures(self) -> dict[str, str]:
        signatures = {name: str(metric.get_signature()) for name, metric in self._metrics.items()}
        return signatures | {"WER": f"case:mixed|tok:{self._metrics['BLEU'].tokenizer_signature}"}

    def statistics(self, outputs: Sequence[str], name: str) -> Array:
        """[line, statistic]. The sum over any lines gives their score."""
        if name != "WER":
            return np.array(self._metrics[name]._extract_corpus_statistics(outputs, None))
        pairs = zip(map(self._words, outputs), self._references, strict=True)
        return np.array([(Levenshtein.distance(*pair), len(pair[1])) for pair in pairs])

    def score(self, total: Array, name: str) -> float:
        metric = self._metrics["TER" if name == "WER" else name]  # Both are edits over length.
        return float(metric._compute_score_from_stats(total.tolist()).score)

    def bleu(self, outputs: Sequence[str]) -> float:
        return self.score(self.statistics(outputs, "BLEU").sum(axis=0), "BLEU")

    def _words(self, text: str) -> list[str]:
        return str(self._metrics["BLEU"].tokenizer(text)).split()
