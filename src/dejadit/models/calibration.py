"""Where a model's recall keys lie, measured when it is prepared.

Keys are compared after this centre is taken off and this spread divided out. That gives their
similarities about the same meaning in every model, so one gate serves models it never saw.
"""

import numpy as np

from dejadit.arrays import Floats
from dejadit.models.model import Model

_SENTENCES, _LENGTH, _COMMON_PIECES = 96, 16, 6000


def calibrate(model: Model) -> None:
    """Measure on seeded sequences of the model's own pieces, since no text ships for its languages."""
    random = np.random.default_rng(0)
    tokenizer = model.tokenizer

    def sentence(pieces: list[int]) -> list[int]:
        ranks = np.exp(random.uniform(0, np.log(min(len(pieces), _COMMON_PIECES)), _LENGTH))
        return [*(pieces[int(rank)] for rank in ranks), tokenizer.end]

    pairs = [
        (sentence(tokenizer.source.frequent_first), sentence(tokenizer.target.frequent_first))
        for _ in range(_SENTENCES)
    ]
    keys = np.concatenate([forced.keys for forced in model.force(pairs)])
    np.save(model.folder / "keys.npy", np.stack([keys.mean(axis=0), keys.std(axis=0) + 1e-6]))


def centre_and_spread(model: Model) -> Floats:
    return np.load(model.folder / "keys.npy")  # type: ignore[no-any-return]
