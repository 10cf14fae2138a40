"""A unit's states: for each target token, the model's key just before it. Cached on disk."""

import hashlib
from collections.abc import Sequence

import numpy as np

from dejadit.arrays import Array, Floats, kernel
from dejadit.memory.state_cache import StateCache
from dejadit.methods.codec import Codec
from dejadit.models.calibration import centre_and_spread

# A state is a run of 32-bit words: these, and then its key at four bits a dimension.
TOKEN, COPIED, SCALE, HEADER_WORDS = 0, 1, 2, 3
MIDDLE = 7.5  # The four-bit value that stands for zero.
_STEP = 0.335  # In standard deviations: the best uniform 16-level step for a normal distribution.
_LAYOUT = 1

Texts = tuple[str, str]


class UnitStates:
    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self.centre, self.spread = centre_and_spread(codec.model)
        self.words = HEADER_WORDS + (len(self.centre) + 7) // 8
        self._identity = f"{_LAYOUT} {codec.model.fingerprint} {codec.instruction}"

    def standardise(self, keys: Floats) -> Floats:
        """Keys with the model's centre and spread taken out, padded to whole words."""
        padded = np.zeros((len(keys), 8 * (self.words - HEADER_WORDS)), np.float32)
        padded[:, : keys.shape[1]] = (keys - self.centre) / self.spread
        return padded

    def get(self, cache: StateCache, units: Sequence[Texts]) -> dict[Texts, bytes]:
        keys = {texts: self._key(texts) for texts in units}
        found = cache.get(list(keys.values()))
        if missing := [texts for texts, key in keys.items() if key not in found]:
            fresh = dict(zip(map(keys.__getitem__, missing), self._compute(missing), strict=True))
            cache.put(fresh)
            found |= fresh
        return {texts: found[key] for texts, key in keys.items()}

    def _key(self, texts: Texts) -> bytes:
        return hashlib.blake2b("\0".join([self._identity, *texts]).encode(), digest_size=16).digest()

    def _compute(self, units: Sequence[Texts]) -> list[bytes]:
        codec, speller = self._codec, self._codec.tokenizer.target
        pairs = [
            (
                codec.source_tokens(source),
                [*speller.encode(target), codec.tokenizer.end][: codec.model.max_tokens],
            )
            for source, target in units
        ]
        blobs = []
        for (source, _), (_, target), forced in zip(units, pairs, codec.model.force(pairs), strict=True):
            states = _pack(self.standardise(forced.keys), self.words)
            copies = set(speller.encode(source))
            states[:, TOKEN] = target
            states[:, COPIED] = [token in copies for token in target]
            blobs.append(states.tobytes())
        return blobs


@kernel
def _pack(keys: Floats, words: int) -> Array:
    """A byte's low half holds a dimension of the key's first half; its high half, of the second."""
    states = np.zeros((len(keys), words), np.int32)
    octets, floats = states.view(np.uint8), states.view(np.float32)
    half = keys.shape[1] // 2
    levels = np.empty(keys.shape[1], np.float32)
    for line, key in enumerate(keys):
        factor = np.float32(1 / (_STEP * np.sqrt(np.mean(key * key)) + 1e-12))
        squares = np.float32(0)
        for i in range(len(key)):
            level = np.floor(key[i] * factor + np.float32(MIDDLE + 0.5))
            levels[i] = min(max(level, np.float32(0)), np.float32(15))
            squares += (levels[i] - np.float32(MIDDLE)) ** 2
        for i in range(half):
            octets[line, 4 * HEADER_WORDS + i] = np.int32(levels[i] + 16 * levels[half + i])
        floats[line, SCALE] = 1 / np.sqrt(squares)
    return states
