"""A prepared model, loaded."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dejadit.arrays import Floats, starts_of
from dejadit.models.interface import Runner, Tokens
from dejadit.models.tokenizer import Tokenizer
from dejadit.models.transformer import StackShape, Transformer, TransformerRunner
from dejadit.models.vocabulary import Vocabulary

_FORCED_TOKENS = 768  # In one pass: enough for full speed, and few enough to stay in the cache.


@dataclass(frozen=True)
class Forced:
    """What the model computed before each token of a given target."""

    keys: Floats
    attention: Floats


class Model:
    """Holds no state of any sentence, so translators and threads may share one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        settings = json.loads((folder / "model.json").read_bytes())
        self.name: str = settings["name"]
        self.fingerprint: str = settings["fingerprint"]
        self.start: int = settings["start"]
        self.max_tokens: int = settings["max_tokens"]
        shapes = (StackShape(**settings[side]) for side in ("encoder", "decoder"))
        self._network = Transformer(folder, next(shapes), next(shapes), settings["int8"])
        self.tokenizer = Tokenizer(Vocabulary.load(folder), len(self._network.decoder.embeddings))

    def runner(self) -> Runner:
        return TransformerRunner(self._network)

    def force(self, pairs: Sequence[tuple[Tokens, Tokens]], align: bool = False) -> list[Forced]:
        """Run each source with its target given, in one decoder pass and with no output layer."""
        runner, results = self.runner(), []
        for group in _groups(pairs):
            states = runner.encode([source for source, _ in group])
            inputs = [[self.start, *target[:-1]] for _, target in group]
            advance = runner.advance(states, inputs, align)
            runner.release(states)
            cuts = starts_of(list(map(len, inputs)))[1:-1]
            results += map(Forced, np.split(advance.keys, cuts), np.split(advance.attention, cuts))
        return results


def _groups(pairs: Sequence[tuple[Tokens, Tokens]]) -> Iterator[Sequence[tuple[Tokens, Tokens]]]:
    start = tokens = 0
    for end, (source, target) in enumerate(pairs, 1):
        tokens += len(source) + len(target)
        if tokens >= _FORCED_TOKENS or end == len(pairs):
            yield pairs[start:end]
            start, tokens = end, 0
