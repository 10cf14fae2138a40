"""From the systems' outputs to scores, overall and by slice."""

from collections.abc import Sequence

import numpy as np

from dejadit import progress
from dejadit.arrays import Array
from dejadit.evaluation import bootstrap
from dejadit.evaluation.metrics import METRICS, Scorer
from dejadit.evaluation.results import Change, Score, Slice, SystemScores
from dejadit.evaluation.systems import Run, best_matches
from dejadit.evaluation.test_set import TestSet
from dejadit.text.terms import TermFinder, Use
from dejadit.text.words import words

_BANDS = {"0–19%": 0.2, "20–39%": 0.4, "40–59%": 0.6, "60–79%": 0.8, "80–99%": 1.0, "100%": 2.0}
_LENGTH_BINS = 10
_EXAMPLES = 10


class Analysis:
    def __init__(self, test: TestSet, runs: Sequence[Run], scorer: Scorer) -> None:
        self._test, self._runs, self._scorer = test, runs, scorer
        self._statistics: dict[tuple[str, str], Array] = {}
        with progress.task("Scoring", len(runs) * len(METRICS)) as advance:
            for run in runs:
                for metric in METRICS:
                    self._statistics[run.label, metric] = scorer.statistics(run.outputs, metric)
                    advance(1)

    def systems(self) -> list[SystemScores]:
        counts = bootstrap.draws(len(self._test.sources))
        samples = {
            key: np.array([self._scorer.score(t, key[1]) for t in bootstrap.totals(counts, lines)])
            for key, lines in self._statistics.items()
        }
        first = self._runs[0].label

        def score(label: str, metric: str) -> Score:
            value, drawn = self._score(label, metric), samples[label, metric]
            p = bootstrap.p_value(drawn, samples[first, metric], value - self._score(first, metric))
            return Score(value, bootstrap.interval(drawn), None if label == first else p)

        def followed(run: Run) -> float | None:
            return sum(use.met_in(run.outputs[n]) for n, use in due) / len(due) if due else None

        due = self._due_terms()
        return [
            SystemScores(
                r.label,
                {m: score(r.label, m) for m in METRICS},
                r.words_per_second,
                r.p90_ms,
                followed(r),
            )
            for r in self._runs
        ]

    def _due_terms(self) -> list[tuple[int, Use]]:
        """Each use of a term of the memories that its line's reference has."""
        test = self._test
        if not test.memories:
            return []
        finder = TermFinder([m.terms() for m in test.memories], test.memories[0].store.languages)
        uses = ((n, use) for n, source in enumerate(test.sources) for use in finder.uses(source))
        return [(n, use) for n, use in uses if use.met_in(test.references[n])]

    def bands(self) -> list[Slice]:
        if not self._test.memories:
            return []
        best = [matches[0].score if matches else 0 for matches in best_matches(self._test)]
        bands = np.searchsorted(list(_BANDS.values()), best, side="right")
        return [self._slice(name, np.flatnonzero(bands == n)) for n, name in enumerate(_BANDS)]

    def lengths(self) -> list[Slice]:
        """Bins of equal size, by the source's length in words and punctuation marks."""
        lengths = np.array([len(words(source)) for source in self._test.sources])
        bins = np.array_split(np.argsort(lengths, kind="stable"), min(_LENGTH_BINS, len(lengths)))
        return [self._slice(f"{lengths[lines[0]]}–{lengths[lines[-1]]}", lines) for lines in bins]

    def changes(self, label: str) -> tuple[list[Change], list[Change]]:
        """The lines on which that system gains and loses most against the first."""
        first, other = self._runs[0], next(run for run in self._runs if run.label == label)
        before, after = (
            np.array(
                [self._scorer.score(line, "chrF") for line in self._statistics[run.label, "chrF"]]
            )
            for run in (first, other)
        )
        gains, test = after - before, self._test

        def change(n: int) -> Change:
            texts = (test.sources[n], test.references[n], first.outputs[n], other.outputs[n])
            return Change(*texts, float(gains[n]), other.matches[n][:3])

        order = np.argsort(gains, kind="stable")
        return (
            [change(n) for n in order[::-1][:_EXAMPLES] if gains[n] > 0],
            [change(n) for n in order[:_EXAMPLES] if gains[n] < 0],
        )

    def _score(self, label: str, metric: str, lines: Array | slice = slice(None)) -> float:
        return self._scorer.score(self._statistics[label, metric][lines].sum(axis=0), metric)

    def _slice(self, name: str, lines: Array) -> Slice:
        scores = {
            run.label: {metric: self._score(run.label, metric, lines) for metric in METRICS}
            for run in (self._runs if len(lines) else ())
        }
        return Slice(name, len(lines), len(lines) / len(self._test.sources), scores)
