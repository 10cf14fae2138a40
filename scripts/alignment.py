"""The aligner beside Gale and Church's method, on documents with lines dropped and joined."""

import math
import random
import tempfile
from pathlib import Path

from measuring import table, timed
from suite import Dataset

from dejadit import Translator
from dejadit.files.aligning import align
from dejadit.text.languages import Languages

SPOILT, LANGUAGES = 0.1, Languages("en", "de")
# From the paper (1993): how common each kind of bead is, and the variance for each character.
PRIORS = {(1, 1): 0.89, (1, 0): 0.0099, (0, 1): 0.0099, (2, 1): 0.089, (1, 2): 0.089, (2, 2): 0.011}
VARIANCE, REACH = 6.8, 60


def spoil(texts, chance):
    """The lines that are left, each as the numbers of the original ones that it holds."""
    lines = []
    for number in range(len(texts)):
        draw = chance.random()
        if draw < SPOILT / 2 and lines:
            lines[-1].append(number)
        elif draw >= SPOILT:
            lines.append([number])
    return lines


def gale_church(sources, targets):
    ratio = sum(map(len, targets)) / sum(map(len, sources))
    best = {(0, 0): (0.0, None)}
    for i in range(len(sources) + 1):
        middle = i * len(targets) // len(sources)
        for j in range(max(middle - REACH, 0), min(middle + REACH, len(targets)) + 1):
            for (a, b), prior in PRIORS.items():
                if (i - a, j - b) in best:
                    one, other = (
                        sum(map(len, sources[i - a : i])),
                        sum(map(len, targets[j - b : j])),
                    )
                    delta = abs(other - ratio * one) / math.sqrt(
                        (one + other / ratio) / 2 * VARIANCE
                    )
                    cost = -math.log(max(math.erfc(delta / math.sqrt(2)), 1e-300) * prior)
                    found = (best[i - a, j - b][0] + cost, (a, b))
                    best[i, j] = min(best.get((i, j), found), found)
    i, j, pairs = len(sources), len(targets), []
    while shape := best[i, j][1]:
        pairs += [(" ".join(sources[i - shape[0] : i]), " ".join(targets[j - shape[1] : j]))] * all(
            shape
        )
        i, j = i - shape[0], j - shape[1]
    return pairs[::-1]


def ours(sources, targets, scorer):
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "a.txt"), Path(folder, "b.txt")
        for path, lines in zip(paths, (sources, targets), strict=True):
            path.write_text("\n".join(lines), encoding="utf-8")
        return [(p.source.text, p.target.text) for p in align(*paths, LANGUAGES, scorer).pairs]


def judge(found, pairs, kept):
    """A pair is right if both sides hold just the same lines, or lie within one line's two sides.

    Returns how many are right, and the lines that they cover.
    """
    right, covered = 0, set()
    starts = {}
    for number in sorted(kept):
        starts.setdefault(pairs[number][0].split()[0], []).append(number)
    for source, target in found:
        lines = [n for n in kept if source in pairs[n][0] and target in pairs[n][1]]
        for first in starts.get(source.split()[0], ()):
            run = [n for n in sorted(kept) if n >= first][:6]
            for size in range(2, len(run) + 1):
                if [source, target] == [" ".join(pairs[n][s] for n in run[:size]) for s in (0, 1)]:
                    lines += run[:size]
        right += bool(lines)
        fresh = [n for n in lines if n not in covered]
        covered.update(fresh if len({pairs[n][0] for n in lines}) > 1 else fresh[:1])
    return right, covered


def measure(arguments):
    scorer = Translator(*LANGUAGES, model=arguments.model).scorer()
    methods = {
        "Gale and Church": gale_church,
        "With no model": lambda *sides: ours(*sides, None),
        "With the model": lambda *sides: ours(*sides, scorer),
    }
    totals, chance = {name: [0] * 5 for name in methods}, random.Random(arguments.split)
    for path in sorted((arguments.data / "emea-documents.en-de").glob("*.tsv")):
        pairs = [
            [" ".join(text.split()) for text in pair]
            for pair in Dataset(path.parent).pairs(path.stem)
        ]
        lines = [spoil(pairs, chance) for _ in LANGUAGES]
        sides = [[" ".join(pairs[n][s] for n in line) for line in lines[s]] for s in (0, 1)]
        kept = set.intersection(*({n for line in side for n in line} for side in lines))
        for name, method in methods.items():
            seconds, found = timed(method, *sides)
            right, covered = judge(found, pairs, kept)
            counts = (right, len(found), len(covered), len(kept), seconds)
            totals[name] = [a + b for a, b in zip(totals[name], counts, strict=True)]
    rows = [[name, f"{r / n:.1%}", f"{c / k:.1%}", s] for name, (r, n, c, k, s) in totals.items()]
    table("Alignment", ["Method", "Precision", "Recall", "Seconds"], rows)
