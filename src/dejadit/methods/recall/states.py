"""A unit's states: for each target token, the model's key just before it. Cached on disk."""

import hashlib
from collections.abc import Sequence

import numpy as np

from dejadit.arrays import Array, Floats, insert_ranked, kernel
from dejadit.memory.state_cache import StateCache
from dejadit.memory.unit import Unit
from dejadit.methods.codec import Codec
from dejadit.methods.recall.source_words import SourceWords
from dejadit.models.model import Calibration

# A unit is stored as 32-bit integers: the number of its source tokens, their words, its states.
# A state is these fields, and then its key at four bits a dimension.
TOKEN, COPIED, SCALE, LOGIT, LINKS, HEADER_WORDS = 0, 1, 2, 3, 4, 7
# A link is a source word that the model attended to, above eight bits for how strongly.
LINK_COUNT = HEADER_WORDS - LINKS
MIDDLE = 7.5  # The four-bit value that stands for zero.
_STEP = 0.335  # In standard deviations: the best uniform 16-level step for a normal distribution.
_LAYOUT = 2  # Raise it when states, or the way that units are shown to the model, change.

Texts = tuple[str, str]


class UnitStates:
    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self.centre, self.spread = Calibration.load(codec.model.folder)[:2]
        self.source_words = SourceWords(codec)
        self.words = HEADER_WORDS + (len(self.centre) + 7) // 8
        self._identity = f"{_LAYOUT} {codec.model.fingerprint} {codec.instruction}"

    def standardise(self, keys: Floats) -> Floats:
        """Keys with the model's centre and spread taken out, padded to whole words."""
        padded = np.zeros((len(keys), 8 * (self.words - HEADER_WORDS)), np.float32)
        padded[:, : keys.shape[1]] = (keys - self.centre) / self.spread
        return padded

    def get(self, cache: StateCache, units: Sequence[Unit]) -> list[bytes]:
        keys = list(map(self._key, units))
        found = cache.get(keys)
        if missing := {
            key: unit for key, unit in zip(keys, units, strict=True) if key not in found
        }:
            texts = list(map(self._codec.unit_texts, missing.values()))
            fresh = dict(zip(missing, self.compute(texts), strict=True))
            cache.put(fresh)
            found |= fresh
        return list(map(found.__getitem__, keys))

    def split(self, blob: bytes) -> tuple[Array, Array]:
        """A stored unit's head (its source's words, after their number) and its states."""
        stored = np.frombuffer(blob, np.int32)
        return stored[: 1 + stored[0]], stored[1 + stored[0] :].reshape(-1, self.words)

    def _key(self, unit: Unit) -> bytes:
        codes = ascii((unit.source.codes, unit.target.codes)) if unit.source.codes else ""
        parts = (self._identity, unit.source.text, unit.target.text, codes)
        return hashlib.blake2b("\0".join(parts).encode(), digest_size=16).digest()

    def compute(self, units: Sequence[Texts]) -> list[bytes]:
        codec, speller = self._codec, self._codec.tokenizer.target
        pairs = [(codec.source_tokens(s), codec.target_tokens(t)) for s, t in units]
        blobs = []
        for texts, (source, target), forced in zip(
            units, pairs, codec.model.force(pairs), strict=True
        ):
            words = np.array([len(source), *self.source_words(source)], np.int32)
            states = _pack(self.standardise(forced.keys), self.words)
            _link(states, np.ascontiguousarray(forced.attention[0]), words[1:])
            copies = set(speller.encode(texts[0]))
            states[:, TOKEN] = target
            states.view(np.float32)[:, LOGIT] = forced.logits
            states[:, COPIED] = [token in copies for token in target]
            blobs.append(words.tobytes() + states.tobytes())
        return blobs


@kernel
def _link(states: Array, attention: Floats, words: Array) -> None:
    for state in range(len(states)):
        linked, shares = np.zeros(LINK_COUNT, np.int64), np.zeros(LINK_COUNT, np.float32)
        share = np.float32(0)
        for position in range(len(words) - 1):
            share += attention[state, position]
            if words[position + 1] != words[position]:
                if words[position] and share > shares[-1]:
                    insert_ranked(linked, shares, words[position], share)
                share = np.float32(0)
        for i in range(LINK_COUNT):
            states[state, LINKS + i] = linked[i] << 8 | min(int(shares[i] * 256), 255)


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
