"""Refitting recall's gate to one memory and model, and keeping it only if it wins."""

import random
from dataclasses import dataclass

from dejadit.errors import DejaditError
from dejadit.evaluation.metrics import Scorer
from dejadit.evaluation.test_set import TestSet, hold_out
from dejadit.memory.memory import Memory
from dejadit.methods.recall.fitting import Lessons, fit
from dejadit.methods.recall.lessons import lessons_from
from dejadit.methods.recall.method import Recall
from dejadit.methods.recall.weights import GateWeights, tuned_path
from dejadit.models.runtime.model import Model
from dejadit.options import Options
from dejadit.translator import Models, Translator

FEWEST_UNITS = 1000
_SCORED, _FITTED, _FOLDS = 500, 2000, 4
_EPOCHS, _RATE = 3, 1e-3
_MARGIN = 0.2  # BLEU. A smaller gain may well be chance.


@dataclass(frozen=True)
class TuneReport:
    lines: int
    shipped: float
    tuned: float
    kept: bool


def tune(memory: Memory, model: Models | None = None) -> TuneReport:
    if len(memory) < FEWEST_UNITS:
        raise DejaditError(
            f"Memory {memory.name!r} has under {FEWEST_UNITS:,} units, too few to tune on."
        )
    options = Options(method="recall")
    codec, first = Translator(memory.source, memory.target, model=model, options=options).route
    if first:
        raise DejaditError("The gate cannot be tuned for two models in a row.")
    test = hold_out([memory], _SCORED)
    rest, shipped = test.memories[0], _bleu(test, codec.model)
    # Each unit is translated without itself, in folds that leave most of the memory in place.
    units = random.Random(0).sample(list(rest), min(_FITTED, len(rest) // 2))
    lessons = []
    for fold in (units[n::_FOLDS] for n in range(_FOLDS)):
        sources = {unit.source.text for unit in fold}
        others = rest.without({unit.id for unit in rest if unit.source.text in sources})
        pairs = [(unit.source.text, unit.target.text) for unit in fold]
        lessons += lessons_from(Recall(codec, [others], options), pairs)
    start = GateWeights.shipped()
    weights = fit(start, Lessons.join(lessons), _EPOCHS, _RATE) if lessons else start
    weights.save(tuned_path(rest, codec))
    tuned = _bleu(test, codec.model)
    if kept := tuned >= shipped + _MARGIN:
        weights.save(tuned_path(memory, codec))
    else:
        tuned_path(memory, codec).unlink(missing_ok=True)
    return TuneReport(len(test.sources), shipped, tuned, kept)


def _bleu(test: TestSet, model: Model) -> float:
    (memory,) = test.memories
    translator = Translator(
        memory.source, memory.target, memory=memory, model=model, options=Options(method="recall")
    )
    outputs = [result.target for result in translator.translate_batch(test.sources)]
    return Scorer(test.references, memory.target).bleu(outputs)
