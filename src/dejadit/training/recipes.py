"""The shape of each model, and how it is trained."""

from dataclasses import dataclass, replace
from typing import Literal

from dejadit.training.options import TrainingOptions


@dataclass(frozen=True)
class Recipe:
    layers: int = 0
    width: int = 0
    vocabulary: int = 0  # The most pieces, or the most words of each language.
    longest: int = 150  # Words. Longer sentences are left out.
    epochs: int = 3
    steps: int | None = None  # Overrules `epochs`.
    batch_tokens: int | None = 400  # Target tokens in a step. None: `batch_sentences` counts.
    batch_sentences: int = 0
    learning_rate: float = 5e-4
    schedule: Literal["linear", "inverse-root", "halving"] = "linear"
    dropout: float = 0.1
    smoothing: float = 0.1
    patience: int = 3  # Epochs without a better BLEU or perplexity before it stops.
    rarest: int = 1  # A word seen less often is unknown.
    bidirectional: bool = False
    order: int = 0  # Of the n-gram model.


_FINE_TUNING = Recipe(smoothing=0)
_LSTM = Recipe(
    longest=50, batch_tokens=None, learning_rate=1, schedule="halving", dropout=0.3, smoothing=0
)
# A few thousand sentences teach nothing about unknown words, unless the rarest count as such.
_LAPTOP_LSTM = replace(
    _LSTM, batch_sentences=32, rarest=2, bidirectional=True, epochs=25, patience=4
)
_SMT = Recipe(vocabulary=2**31, longest=60)
_RECIPES = {
    "transformer": {
        "tiny": Recipe(2, 128, 3000, epochs=20, batch_tokens=600, learning_rate=1e-3),
        "small": Recipe(3, 256, 8000, epochs=30, batch_tokens=1500, learning_rate=7e-4),
        "paper": Recipe(
            6, 1024, 32_000, 400, steps=300_000, batch_tokens=32_000, schedule="inverse-root"
        ),
    },
    "lstm": {
        "tiny": replace(_LAPTOP_LSTM, layers=1, width=128, vocabulary=10_000),
        "small": replace(_LAPTOP_LSTM, layers=1, width=256, vocabulary=20_000),
        "paper": replace(
            _LSTM, layers=4, width=1000, vocabulary=50_000, batch_sentences=250, epochs=13
        ),
    },
    "smt": {
        "tiny": replace(_SMT, order=3, epochs=2),
        "small": replace(_SMT, order=4, epochs=5),
        "paper": replace(_SMT, order=5, epochs=10),
    },
}


def recipe_for(options: TrainingOptions) -> Recipe:
    sizes = _RECIPES.get(options.architecture, _RECIPES["transformer"])
    recipe = _FINE_TUNING if options.base else sizes[options.size or "small"]
    return replace(
        recipe,
        epochs=options.epochs or recipe.epochs,
        steps=options.steps or (None if options.epochs else recipe.steps),
        batch_tokens=options.batch_tokens or recipe.batch_tokens,
        learning_rate=options.learning_rate or recipe.learning_rate,
    )
