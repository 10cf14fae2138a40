"""Fit recall's gate on units held out of the suite's memories. No test set is read.

usage: python scripts/fit_gate.py DATA_FOLDER [-o gate.npz]

Each sentence is learnt with its 16 units, and again with those of `lesson_memories.py`.
On news's dev set the gate learns to change nothing.
"""

import argparse
import random
from pathlib import Path

import numpy as np
from lesson_memories import Variants
from suite import DOMAINS, UNRELATED, Dataset

from dejadit import Options, Translator
from dejadit.methods.recall.fitting import Lessons, fit, new_weights
from dejadit.methods.recall.lessons import lessons_from
from dejadit.methods.recall.method import Recall
from dejadit.methods.recall.weights import SHIPPED

UNITS = {
    "postgres": 1600,
    "libreoffice": 3000,
    "chat": 2400,
    "emea": 1600,
    "jrc": 900,
    "canada": 300,
}
FOLD = 800
HIDDEN, EPOCHS, RATE = (160, 64), 10, 8e-3


def collect(arguments, name):
    memory = Dataset.find(arguments.data, name).memory()
    codec = Translator(memory.source, memory.target, model=arguments.model).codec
    units, lessons = list(memory), []
    held = random.Random(0).sample(units, UNITS[name])
    for start in range(0, len(held), FOLD):
        pairs = [(unit.source.text, unit.target.text) for unit in held[start : start + FOLD]]
        sources = {source for source, _ in pairs}
        rest = memory.without({unit.id for unit in units if unit.source.text in sources})
        recall = Recall(codec, [rest], Options())
        variants = Variants(recall, rest)
        lessons += lessons_from(recall, pairs + variants.with_odd_terms(pairs), variants)
    if memory.target == "de":
        news = Dataset.find(arguments.data, UNRELATED).pairs("dev")[:150]
        lessons += lessons_from(Recall(codec, [memory], Options()), news, related=False)
    return Lessons.join(lessons)


def lessons_for(arguments, name):
    kept = arguments.keep and arguments.keep / f"{name}.npz"
    if kept and kept.exists():
        return Lessons(**np.load(kept))
    lessons = collect(arguments, name)
    print(f"{name}: {len(lessons.scores):,} tokens", flush=True)
    if kept:
        np.savez(kept, **lessons._asdict())
    return lessons


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED)
    parser.add_argument("--model", default="google-t5/t5-small")
    parser.add_argument("--leave-out", choices=DOMAINS, help="a set to fit without")
    parser.add_argument("--keep", type=Path, help="a folder for the lessons, to fit again quickly")
    arguments = parser.parse_args()
    parts = [lessons_for(arguments, name) for name in DOMAINS if name != arguments.leave_out]
    fit(new_weights(*HIDDEN), Lessons.join(parts), EPOCHS, RATE).save(arguments.output)


if __name__ == "__main__":
    main()
