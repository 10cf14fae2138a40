"""A unit's states: for each target token, the model's key just before it. Cached on disk."""

import hashlib
import struct
from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

from dejadit.arrays import Array, Floats, Ints, count_of, insert_ranked, kernel
from dejadit.decoding.codec import Codec
from dejadit.memory.state_cache import StateCache
from dejadit.memory.unit import Unit
from dejadit.methods.recall.senses import SENSE_COUNT, TargetWords, align_words
from dejadit.methods.recall.source_words import SourceWords
from dejadit.models.runtime.interface import Tokens
from dejadit.models.runtime.model import Calibration, Forced

LINK_COUNT = 3
STATE = np.dtype(
    [
        ("token", "i4"),
        ("scale", "f4"),  # One over the length of its key.
        ("logit", "f4"),
        # The source words that the model attended to most, and how strongly, in 256ths.
        ("link_word", "i4", LINK_COUNT),
        ("link_share", "u1", LINK_COUNT),
        ("link_is_content", "u1", LINK_COUNT),
        ("link_is_absent", "u1", LINK_COUNT),  # From the input. It is set for each sentence.
        # Each sense's share, against the most that any word of the unit has of it. It is set later.
        ("sense_claim", "u1", SENSE_COUNT),
        # The source words that the token's whole word translates, and how surely, in 256ths.
        ("sense_stem", "i4", SENSE_COUNT),
        ("sense_place", "i2", SENSE_COUNT),  # In the input, or -1. It is set for each sentence.
        ("sense_share", "u1", SENSE_COUNT),
        ("offset", "u1"),  # Tokens since the start of its word.
        ("is_copy", "?"),  # Whether the unit's source has the token too.
    ],
    align=True,
)
_SIZES = struct.Struct("II")
MIDDLE = 7.5  # The four-bit value that stands for zero.
_STEP = 0.335  # In standard deviations: the best uniform 16-level step for a normal distribution.
_LAYOUT = 5  # Raise it when states, or the way that units are shown to the model, change.


class Stored(NamedTuple):
    """One unit's arrays, as bytes, which are quick to join."""

    words: bytes  # A SOURCE_WORD for each source token.
    states: bytes  # A STATE for each target token.
    keys: bytes  # Four bits for each dimension.

    @classmethod
    def parse(cls, blob: bytes) -> "Stored":
        first, second = _SIZES.unpack_from(blob)
        return cls(blob[_SIZES.size : first], blob[first:second], blob[second:])

    def to_bytes(self) -> bytes:
        first = _SIZES.size + len(self.words)
        return b"".join([_SIZES.pack(first, first + len(self.states)), *self])

    @property
    def table(self) -> Array:
        return np.frombuffer(self.states, STATE)


class UnitStates:
    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self.centre, self.spread = Calibration.load(codec.model.folder)[:2]
        self.source_words = SourceWords(codec)
        self.target_words = TargetWords(codec.tokenizer)
        self._identity = (
            f"{_LAYOUT} {codec.model.fingerprint} {codec.instruction + codec.target_prefix}"
        )

    def standardise(self, keys: Floats) -> Floats:
        """Keys with the model's centre and spread taken out, padded to a multiple of eight."""
        padded = np.zeros((len(keys), (keys.shape[1] + 7) // 8 * 8), np.float32)
        padded[:, : keys.shape[1]] = (keys - self.centre) / self.spread
        return padded

    def get(self, cache: StateCache, units: Sequence[Unit]) -> list[Stored]:
        keys = list(map(self._key, units))
        found = {key: Stored.parse(blob) for key, blob in cache.get(keys).items()}
        if missing := {
            key: unit for key, unit in zip(keys, units, strict=True) if key not in found
        }:
            texts = list(map(self._codec.unit_texts, missing.values()))
            fresh = dict(zip(missing, self.compute(texts), strict=True))
            cache.put({key: stored.to_bytes() for key, stored in fresh.items()})
            found |= fresh
        return list(map(found.__getitem__, keys))

    def _key(self, unit: Unit) -> bytes:
        codes = ascii((unit.source.codes, unit.target.codes)) if unit.source.codes else ""
        parts = (self._identity, unit.source.text, unit.target.text, codes)
        return hashlib.blake2b("\0".join(parts).encode(), digest_size=16).digest()

    def compute(self, units: Sequence[tuple[str, str]]) -> list[Stored]:
        codec, speller = self._codec, self._codec.tokenizer.target
        pairs = [(codec.source_tokens(s), codec.target_tokens(t)) for s, t in units]
        stored = []
        for texts, (source, target), forced in zip(units, pairs, codec.force(pairs), strict=True):
            words = self.source_words(source, len(codec.instruction))
            standard = Forced(self.standardise(forced.keys), forced.attention, forced.logits)
            copies = set(speller.encode(texts[0]))
            stored.append(store(standard, words, target, self.target_words.starts(target), copies))
        return stored


def store(forced: Forced, words: Array, target: Tokens, starts: Ints, copies: Set[int]) -> Stored:
    """`starts` are those of the target's words, and `copies` the tokens that its source has too."""
    states, attention = np.zeros(len(target), STATE), np.ascontiguousarray(forced.attention[0])
    keys, states["scale"] = _pack(forced.keys)
    _link(states, attention, words)
    align_words(states, attention, words, starts)
    states["token"], states["logit"] = target, forced.logits
    states["is_copy"] = [token in copies for token in target]
    return Stored(words.tobytes(), states.tobytes(), keys.tobytes())


@kernel
def _link(states: Array, attention: Floats, words: Array) -> None:
    for number, state in enumerate(states):
        linked, shares = np.zeros(LINK_COUNT, np.int64), np.zeros(LINK_COUNT, np.float32)
        share = np.float32(0)
        for position in range(len(words) - 1):
            share += attention[number, position]
            if words[position + 1].id != words[position].id:
                if words[position].id and share > shares[-1]:
                    insert_ranked(linked, shares, position, share)
                share = np.float32(0)
        for i in range(LINK_COUNT - count_of(shares, 0)):
            state.link_word[i] = words[linked[i]].id
            state.link_is_content[i] = words[linked[i]].is_content
            state.link_share[i] = min(int(shares[i] * 256), 255)


@kernel
def _pack(keys: Floats) -> tuple[Array, Floats]:
    """A byte's low half holds a dimension of the key's first half; its high half, of the second."""
    half = keys.shape[1] // 2
    packed, scales = np.empty((len(keys), half), np.uint8), np.empty(len(keys), np.float32)
    levels = np.empty(keys.shape[1], np.float32)
    for line, key in enumerate(keys):
        power = np.float32(0)
        for value in key:
            power += value * value
        factor = np.float32(1 / (_STEP * np.sqrt(power / len(key)) + 1e-12))
        squares = np.float32(0)
        for i in range(len(key)):
            level = np.floor(key[i] * factor + np.float32(MIDDLE + 0.5))
            levels[i] = min(max(level, np.float32(0)), np.float32(15))
            squares += (levels[i] - np.float32(MIDDLE)) ** 2
        for i in range(half):
            packed[line, i] = np.int32(levels[i] + 16 * levels[half + i])
        scales[line] = 1 / np.sqrt(squares)
    return packed, scales
