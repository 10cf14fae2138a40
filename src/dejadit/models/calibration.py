"""What is measured of a model when it is prepared, so that one gate serves models it never saw.

No text ships for the model's languages, so it runs on seeded sequences of its own pieces.
"""

import numpy as np

from dejadit.arrays import Floats
from dejadit.models.model import Calibration, TransformerModel

_SENTENCES, _LENGTH, _COMMON_PIECES = 96, 16, 6000
_ALIGNING_HEADS = 4


def calibrate(model: TransformerModel) -> None:
    random = np.random.default_rng(0)
    centre, spread = _measure_keys(model, random)
    Calibration(centre, spread, _choose_heads(model, random)).save(model.folder)


def _measure_keys(model: TransformerModel, random: np.random.Generator) -> tuple[Floats, Floats]:
    """With these taken out, a similarity means much the same in every model."""
    tokenizer = model.tokenizer

    def sentence(pieces: list[int]) -> list[int]:
        ranks = np.exp(random.uniform(0, np.log(min(len(pieces), _COMMON_PIECES)), _LENGTH))
        return [*(pieces[int(rank)] for rank in ranks), tokenizer.end]

    pairs = [
        (sentence(tokenizer.source.frequent_first), sentence(tokenizer.target.frequent_first))
        for _ in range(_SENTENCES)
    ]
    keys = np.concatenate([forced.keys for forced in model.force(pairs)])
    return keys.mean(axis=0), keys.std(axis=0) + np.float32(1e-6)


def _choose_heads(model: TransformerModel, random: np.random.Generator) -> Floats:
    """The heads that look at a piece just before the model copies it also align words best."""
    source, target = model.tokenizer.source.ids, model.tokenizer.target.ids
    shared = [piece for piece in source if piece in target and piece.lstrip("▁").isalnum()]
    pairs = []
    for _ in range(_SENTENCES // 4):
        pieces = random.choice(shared or ["<unk>"], _LENGTH)
        sides = [[ids[piece] for piece in pieces] for ids in (source, target)]
        pairs.append(([*sides[0], model.tokenizer.end], sides[1]))
    on_target = sum(forced.attention.trace(axis1=1, axis2=2) for forced in model.force(pairs))
    best = np.argsort(on_target)[-_ALIGNING_HEADS:]
    return model.calibration.mixtures[:, best].mean(axis=1, keepdims=True)  # type: ignore[no-any-return]
