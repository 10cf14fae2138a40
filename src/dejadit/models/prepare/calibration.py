"""What is measured of a model when it is prepared, so that one gate serves models it never saw.

No text ships for the model's languages, so it runs on seeded sequences of its own pieces.
"""

import itertools

import numpy as np

from dejadit.arrays import Floats, Ragged
from dejadit.models.prepare.sketch import SMALLEST_VOCABULARY, sketch_graph
from dejadit.models.runtime.model import Calibration, TransformerModel
from dejadit.models.runtime.output_layer import OutputWeights
from dejadit.models.tokenizers.direction import Instruction, instruction, stated_pairs

_SENTENCES, _LENGTH, _COMMON_PIECES = 96, 16, 6000
_ALIGNING_HEADS = 4
_GENERATED, _GENERATED_LENGTH = 384, 12


def calibrate(model: TransformerModel) -> None:
    random = np.random.default_rng(0)
    centre, spread = _measure_keys(model, random)
    Calibration(centre, spread, _choose_heads(model, random)).save(model.folder)
    table = OutputWeights.load(model.folder)
    if model.settings["precision"] == "int8" and len(table.weights) >= SMALLEST_VOCABULARY:
        graph = sketch_graph(table, _generate(model, random))
        if graph:
            (model.folder / "output.onnx").write_bytes(graph)


def _sentence(
    pieces: list[int], random: np.random.Generator, common: int, length: int
) -> list[int]:
    ranks = np.exp(random.uniform(0, np.log(min(len(pieces), common)), length))
    return [pieces[int(rank)] for rank in ranks]


def _generate(model: TransformerModel, random: np.random.Generator) -> Floats:
    """The output layer's inputs, shuffled, as the model translates into each of its languages."""
    tokenizer, runner, inputs = model.tokenizer, model.runner(), []
    pairs = stated_pairs(tokenizer)
    asks = [instruction(tokenizer, p, model.name) for p in pairs[:: len(pairs) // _GENERATED + 1]]
    turns, pieces = itertools.cycle(asks or [Instruction([], [])]), tokenizer.source.frequent_first
    for _ in range(_GENERATED // _SENTENCES):
        asked = list(itertools.islice(turns, _SENTENCES))
        states = roots = runner.encode(
            [[*a.source, *_sentence(pieces, random, len(pieces), 10), tokenizer.end] for a in asked]
        )
        fed = Ragged.of([[model.start, *each.target] for each in asked])
        for _ in range(_GENERATED_LENGTH):
            advance, lasts = runner.advance(states, fed), fed.starts[1:] - 1
            logits, states = runner.logits(advance, lasts), advance.states[lasts]
            fed = Ragged.of(runner.shortlist(logits)[:, :1].tolist())
            inputs.append(logits.inputs)
        runner.release(roots)
    return random.permutation(np.concatenate(inputs))


def _measure_keys(model: TransformerModel, random: np.random.Generator) -> tuple[Floats, Floats]:
    """With these taken out, a similarity means much the same in every model."""
    tokenizer = model.tokenizer

    def sentence(pieces: list[int]) -> list[int]:
        return [*_sentence(pieces, random, _COMMON_PIECES, _LENGTH), tokenizer.end]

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
