"""Calibrate `confidence` on the suite's dev sets: a logistic fit of each sentence's chrF.

usage: python scripts/fit_confidence.py DATA_FOLDER
"""

import json
import sys
from pathlib import Path
from unittest import mock

import sacrebleu
import torch
from suite import DOMAINS, UNRELATED, Dataset

from dejadit import Translator
from dejadit.translation import confidence

signals, rows, goals = [], [], []


def record(values, faults):
    """Stands in for the estimate, and makes each result carry the number of its signals."""
    signals.append(values)
    return -next(n for n in range(len(signals), 0, -1) if signals[n - 1] is values)


with mock.patch.object(confidence, "estimate", record):
    for name in [*DOMAINS, UNRELATED]:
        dataset = Dataset.find(Path(sys.argv[1]), name)
        for memory, count in ((dataset.memory(), None), (None, 80)):
            pairs = dataset.pairs("dev")[:count]
            translator = Translator(*dataset.languages, memory=memory, model="google-t5/t5-small")
            results = translator.translate_batch([source for source, _ in pairs])
            for result, (_, reference) in zip(results, pairs, strict=True):
                if result.confidence < 0:
                    rows.append(signals[-result.confidence - 1])
                    goals.append(sacrebleu.sentence_chrf(result.target, [reference]).score / 100)

inputs, wanted = torch.tensor(rows, dtype=torch.float32), torch.tensor(goals)
weights = torch.zeros(inputs.shape[1], requires_grad=True)
optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")


def loss():
    optimizer.zero_grad()
    value = torch.nn.functional.binary_cross_entropy_with_logits(inputs @ weights, wanted)
    value = value + 1e-4 * weights[1:].square().sum()
    value.backward()
    return value


optimizer.step(loss)
confidence.SHIPPED.write_text(json.dumps([round(w, 4) for w in weights.tolist()]) + "\n")
expected = (inputs @ weights).sigmoid().detach()
for part in expected.argsort().chunk(5):
    print(f"confidence {expected[part].mean():.2f}: chrF {wanted[part].mean():.2f}")
