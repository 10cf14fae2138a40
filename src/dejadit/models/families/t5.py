"""T5, Flan-T5 and MADLAD-400."""

import math
import re
from pathlib import Path

import numpy as np

from dejadit.arrays import Floats
from dejadit.models.prepare.checkpoint import Config, Weights, read_json
from dejadit.models.prepare.conversion import Converter
from dejadit.models.prepare.network import (
    Attention,
    Block,
    FeedForward,
    Linear,
    Network,
    Operation,
    Stack,
)
from dejadit.models.tokenizers.rebuilding import sentencepiece_from
from dejadit.models.tokenizers.vocabulary import Direction, Side, Vocabulary, pieces_of
from dejadit.text.languages import parse_tag

_LABEL = re.compile(r"<2([\w-]+)>")  # MADLAD's, which names the target language.


def tokenizer_files(names: list[str]) -> list[str]:
    return ["spiece.model" if "spiece.model" in names else "tokenizer.json"]


def vocabulary(folder: Path, config: Config) -> Vocabulary:
    path = folder / "spiece.model"
    described = folder / "tokenizer.json"
    model = path.read_bytes() if path.exists() else sentencepiece_from(read_json(described))
    side = Side(model, {piece: number for number, piece in enumerate(pieces_of(model))})
    directions = [
        Direction([name.split("_")[1]], [name.split("_")[3]], task["prefix"])
        for name, task in (config.get("task_specific_params") or {}).items()
        if name.startswith("translation_")
    ]
    end, directions = config.get("eos_token_id", 1), directions or [Direction([], [])]
    if labels := {p: parse_tag(m[1]) or "" for p in side.ids if (m := _LABEL.fullmatch(p))}:
        return Vocabulary(side, side, end, [Direction([], [])], target_labels=labels)
    return Vocabulary(side, side, end, directions, writes_unknown=True, fragment_lead="X:")


def network(weights: Weights, config: Config) -> Network:
    tables = (f"{side}.embed_tokens.weight" for side in ("encoder", "decoder"))
    shared = weights.first("shared.weight", *tables, "lm_head.weight")
    # Only the original, tied T5 scales the decoder's output.
    scaled = config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True))
    head = shared if scaled or "lm_head.weight" not in weights else weights["lm_head.weight"]
    return Network(
        encoder=_stack("encoder", weights, config, shared),
        decoder=_stack("decoder", weights, config, shared),
        output=Linear(head).scaled(config["d_model"] ** -0.5 if scaled else 1),
        start=config.get("decoder_start_token_id") or 0,
        max_tokens=config.get("n_positions", 512),
    )


def _stack(side: str, weights: Weights, config: Config, embeddings: Floats) -> Stack:
    def linear(name: str) -> Linear:
        return Linear(weights[f"{name}.weight"])

    def norm(name: str) -> Operation:
        scale, epsilon = weights[f"{name}.weight"], config.get("layer_norm_epsilon", 1e-6)
        return lambda graph, x: graph.op("RMSNormalization", x, scale, epsilon=epsilon)

    def feed_forward(name: str) -> FeedForward:
        kind, down = config.get("feed_forward_proj", "relu"), linear(f"{name}.wo")
        if not kind.startswith("gated-"):
            return FeedForward(linear(f"{name}.wi"), kind, down)
        activation = "gelu_new" if kind == "gated-gelu" else kind.removeprefix("gated-")
        return FeedForward(linear(f"{name}.wi_0"), activation, down, linear(f"{name}.wi_1"))

    def block(name: str, kind: str) -> Block:
        before = norm(f"{name}.layer_norm")
        if kind == "DenseReluDense":
            return Block(feed_forward(f"{name}.{kind}"), before)
        return Block(Attention(*(linear(f"{name}.{kind}.{part}") for part in "qkvo")), before)

    decoder = side == "decoder"
    kinds = ["SelfAttention", *(["EncDecAttention"] if decoder else []), "DenseReluDense"]
    depth = (decoder and config.get("num_decoder_layers")) or config["num_layers"]
    buckets = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
    reach = config.get("relative_attention_max_distance", 128)
    return Stack(
        embeddings,
        [
            [block(f"{side}.block.{layer}.layer.{i}", kind) for i, kind in enumerate(kinds)]
            for layer in range(depth)
        ],
        config["num_heads"],
        final=norm(f"{side}.final_layer_norm"),
        relative_bias=buckets[
            [_bucket(gap, len(buckets), reach, decoder) for gap in range(-reach, reach + 1)]
        ],
    )


def _bucket(gap: int, buckets: int, reach: int, causal: bool) -> int:
    """Near distances have a bucket each, far ones share logarithmic ones."""
    if not causal:
        return (gap > 0) * (buckets // 2) + _bucket(-abs(gap), buckets // 2, reach, causal=True)
    distance, exact = max(-gap, 0), buckets // 2
    if distance < exact:
        return distance
    share = np.log(np.float32(distance / exact)) / np.float32(math.log(reach / exact))
    return min(exact + int(share * (buckets - exact)), buckets - 1)


convert = Converter(network)
