"""BLEU, chrF, TER and WER as statistics for each line, so that any subset can be scored."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from dejadit.arrays import Array, ints
from dejadit.evaluation.ter import count_edits
from dejadit.text.languages import base

METRICS = ("BLEU", "chrF", "TER", "WER")
_BLEU_TOKENS = {"zh": "zh"} | dict.fromkeys(("ja", "ko", "th", "lo", "km", "my", "bo"), "char")


class Scorer:
    def __init__(self, references: Sequence[str], language: str) -> None:
        tokens, self._references = _BLEU_TOKENS.get(base(language)), references
        self._bleu = BLEU(tokenize=tokens, force=True, references=[references])
        self._chrf = CHRF(references=[references])
        self._ter = TER(bool(tokens), asian_support=bool(tokens), references=[references])

    def signatures(self) -> dict[str, str]:
        metrics = zip(METRICS, (self._bleu, self._chrf, self._ter), strict=False)
        signatures = {name: str(metric.get_signature()) for name, metric in metrics}
        return signatures | {"WER": f"case:mixed|tok:{self._bleu.tokenizer_signature}"}

    def statistics(self, outputs: Sequence[str], name: str) -> Array:
        """[line, statistic]. The sum over any lines gives their score."""
        if name == "chrF":  # sacreBLEU has no public way to chrF's counts.
            return np.array(self._chrf._extract_corpus_statistics(outputs, None))
        count = {"BLEU": self._ngrams, "TER": self._shifts_and_edits, "WER": self._edits}[name]
        return np.array([count(*pair) for pair in zip(outputs, self._references, strict=True)])

    def score(self, total: Array, name: str) -> float:
        counts = total.tolist()
        if name == "chrF":
            return float(self._chrf._compute_score_from_stats(counts).score)
        if name == "BLEU":
            return float(
                BLEU.compute_bleu(
                    counts[:4], counts[4:8], int(counts[8]), int(counts[9]), "exp"
                ).score
            )
        edits, length = counts
        return float(100 * (edits / length if length else edits > 0))

    def bleu(self, outputs: Sequence[str]) -> float:
        return float(self._bleu.corpus_score(outputs, None).score)

    def _ngrams(self, output: str, reference: str) -> list[int]:
        found = self._bleu.corpus_score([output], [[reference]])
        return [*found.counts, *found.totals, found.sys_len, found.ref_len]

    def _shifts_and_edits(self, output: str, reference: str) -> list[int]:
        numbers: dict[str, int] = {}
        written, wanted = (
            ints(
                [
                    numbers.setdefault(w, len(numbers))
                    for w in self._ter.tokenizer(text.rstrip()).split()
                ]
            )
            for text in (output, reference)
        )
        return [count_edits(written, wanted), len(wanted)]

    def _edits(self, output: str, reference: str) -> list[int]:
        written, wanted = (self._bleu.tokenizer(text).split() for text in (output, reference))
        return [Levenshtein.distance(written, wanted), len(wanted)]
