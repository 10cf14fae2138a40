"""A phrase-based system: align words, extract phrases, count n-grams, and tune the weights."""

import logging
import math
import os
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from thot import alignment, common, translation

from dejadit import progress
from dejadit.models.families.phrases import MAX_TOKENS
from dejadit.models.prepare.checkpoint import read_json
from dejadit.models.runtime import phrases
from dejadit.paths import staged
from dejadit.training import examples
from dejadit.training.history import Epoch
from dejadit.training.session import Session
from dejadit.training.tuning import Tuner
from dejadit.training.vocabularies import write_json

Words = Sequence[str]
_EM_ROUNDS, _LONGEST_PHRASE, _KEPT_TRANSLATIONS = 5, 7, 20
_JUMPS = 2  # Source words that a phrase may skip.
_CANDIDATES = 50
# Word count, n-grams, target phrase length, jumps, source phrase length, the two phrase scores.
_FIRST_WEIGHTS = [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0]
_COUNT_BANDS, _BAND_WIDTH = 3, 10  # Thot weighs an order by how often its history was seen.
_log = logging.getLogger(__name__)


def train_smt(session: Session) -> None:
    """A resumed run keeps the tables, and tunes again from the last round's weights."""
    started, folder = time.monotonic(), session.folder.candidate
    training, held = examples.tokenise(session.corpus, session.codec(MAX_TOKENS), 0)
    sources, targets, held_sources, held_targets = (
        [phrases.as_words(getattr(example, side)[:-1]) for example in part]
        for part in (training, held)
        for side in ("source", "target")
    )
    config = read_json(folder / "config.json")
    if "files" not in config:
        _write_phrases(sources, targets, folder, session.folder.work / "alignments")
        _write_ngrams(targets, held_targets, session.recipe.order, folder / phrases.NGRAMS)
        tables = [*folder.glob(f"{phrases.PHRASES}*"), *folder.glob(f"{phrases.NGRAMS}*")]
        config |= {"files": {path.name: path.stat().st_size for path in sorted(tables)}}
        config |= {"jumps": _JUMPS, "weights": _FIRST_WEIGHTS}
        _save_config(session, config)
    session.history = session.folder.history() or session.history
    earlier = session.history.epochs[-1].seconds if session.history.epochs else 0
    perplexity = _perplexity(folder / phrases.NGRAMS, held_targets)
    thot, tuner = phrases.Thot(folder, _JUMPS), Tuner(held_targets, session.options.seed)
    rounds = range(len(session.history.epochs) + 1, session.recipe.epochs + 1)
    with progress.task("Tuning", len(rounds)) as advance:
        for number in rounds:
            config["weights"] = _tune(thot, tuner, held_sources, config["weights"])
            _save_config(session, config)
            seconds = earlier + time.monotonic() - started
            epoch = Epoch(number, number, None, None, perplexity, *session.score(), seconds)
            session.history.epochs.append(epoch)
            session.publish(epoch)
            advance(1)
            if session.history.epochs_without_gain() >= session.recipe.patience:
                break


def _save_config(session: Session, config: object) -> None:
    with staged(session.folder.work / "config.json") as scratch:
        write_json(scratch, config)
    (session.folder.work / "config.json").replace(session.folder.candidate / "config.json")


def _tune(
    thot: phrases.Thot, tuner: Tuner, sources: Sequence[Words], weights: list[float]
) -> list[float]:
    thot.model.weights = weights
    lists = thot.decoder.translate_n_batch(list(map(" ".join, sources)), _CANDIDATES)
    used = np.array(weights[:-1])  # The last, a model of sentence length, stays switched off.
    for line, candidates in enumerate(lists):
        for candidate in candidates:
            tuner.add(line, candidate.target, np.array(candidate.score_components[:-1]) / used)
    return [*tuner.improve(used).tolist(), 0.0]


def _align(sources: Sequence[Words], targets: Sequence[Words]) -> alignment.HmmAlignmentModel:
    lexical = alignment.Ibm1AlignmentModel()
    hmm = alignment.HmmAlignmentModel(lexical)
    hmm.hmm_p0, hmm.lexical_smoothing_factor, hmm.hmm_alignment_smoothing_factor = 0.1, 0.1, 0.3
    for pair in zip(sources, targets, strict=True):
        hmm.add_sentence_pair(*pair)
    with progress.task("Aligning words", 2 * _EM_ROUNDS) as advance:
        for model in (lexical, hmm):
            model.start_training()
            for _ in range(_EM_ROUNDS):
                model.train()
                advance(1)
            model.end_training()
    return hmm


def _write_phrases(
    sources: Sequence[Words], targets: Sequence[Words], folder: Path, links_file: Path
) -> None:
    prefix = str(folder / phrases.PHRASES)
    forward, backward = _align(sources, targets), _align(targets, sources)
    # Thot's phrase model runs from target to source, so our direction is its inverse.
    forward.print(f"{prefix}_invswm")
    backward.print(f"{prefix}_swm")
    for name in ("invswm", "swm"):  # The corpus itself, which only online learning would read.
        for ending in ("src", "trg", "srctrgc"):
            os.truncate(f"{prefix}_{name}.{ending}", 0)
    both = alignment.SymmetrizedAligner(backward, forward)
    both.heuristic = alignment.SymmetrizationHeuristic.GROW_DIAG_FINAL_AND
    with links_file.open("w") as file:
        for source, target in zip(sources, targets, strict=True):
            file.write(_giza_record(target, source, both.get_best_alignment(target, source)[1]))
    table, limits = translation.PhraseModel(), translation.PhraseExtractParameters()
    limits.max_target_phrase_length = _LONGEST_PHRASE
    table.build(str(links_file), limits, False)
    table.print_phrase_table(f"{prefix}.ttable", _KEPT_TRANSLATIONS)
    # The share of phrase counts against word scores, and the models of phrase length.
    fixed = {"lambda": "0.7 0.7", "srcsegmlentable": "Uniform", "trgcutstable": "0.999"}
    for ending, content in (fixed | {"trgsegmlentable": "Geometric"}).items():
        Path(f"{prefix}.{ending}").write_text(content)


def _giza_record(rows: Words, columns: Words, links: common.WordAlignmentMatrix) -> str:
    linked = links.to_numpy()
    places = [np.flatnonzero(row) + 1 for row in (~linked.any(axis=0), *linked)]
    listed = (
        " ".join([word, "({", *map(str, own), "})"])
        for word, own in zip(["NULL", *rows], places, strict=True)
    )
    return f"# 1\n{' '.join(columns)}\n{' '.join(listed)}\n"


def _write_ngrams(texts: Sequence[Words], held: Sequence[Words], order: int, path: Path) -> None:
    """Counts for Jelinek-Mercer smoothing, with the weight that suits the held-out lines best."""
    seen = Counter(word for text in texts for word in text)
    counts = Counter[tuple[str, ...]]()
    for text in texts:
        words = ["<s>", *text, "</s>"]
        for length in range(1, order + 1):
            counts.update(zip(*(words[n:] for n in range(length)), strict=False))
    counts["<unk>",] = 1 + sum(count == 1 for count in seen.values())
    total = sum(count for ngram, count in counts.items() if len(ngram) == 1)
    with path.open("w") as file:
        for ngram in sorted(counts, key=len):
            file.write(f"{' '.join(ngram)} {counts.get(ngram[:-1], total)} {counts[ngram]}\n")
    Path(f"{path}.wp").touch()

    def try_weight(weight: float) -> float:
        bands = [min(weight + 0.1 * band, 0.99) for band in range(_COUNT_BANDS)]
        weights = [0.99] * _COUNT_BANDS + bands * (order - 1)
        Path(f"{path}.weights").write_text(
            " ".join(map(str, [order, _COUNT_BANDS, _BAND_WIDTH, *weights]))
        )
        return _perplexity(path, held)

    try_weight(min((0.2, 0.35, 0.5, 0.65), key=try_weight))


def _perplexity(path: Path, texts: Sequence[Words]) -> float:
    model = common.NGramLanguageModel()
    model.load(str(path))
    total = sum(map(model.get_sentence_log_probability, texts))
    return math.pow(10, -total / sum(len(text) + 1 for text in texts))
