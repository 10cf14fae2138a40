"""Marian, as Helsinki-NLP's Opus-MT models are published."""

from pathlib import Path

import numpy as np

from dejadit.arrays import Floats
from dejadit.models.families import bart_layers
from dejadit.models.prepare.checkpoint import Config, Weights, read_json
from dejadit.models.prepare.conversion import Converter
from dejadit.models.prepare.network import Linear, Network, Stack
from dejadit.models.runtime.output_layer import NEVER
from dejadit.models.tokenizers.vocabulary import Direction, Side, Vocabulary
from dejadit.text.languages import parse_tag

_OWN_CODES = {"pob": "pt-BR", "por": "pt-PT"}  # No standard explains these.


def tokenizer_files(names: list[str]) -> list[str]:
    optional = [name for name in ("target_vocab.json", "tokenizer_config.json") if name in names]
    return ["source.spm", "target.spm", "vocab.json", *optional]


def vocabulary(folder: Path, config: Config) -> Vocabulary:
    path = folder / "tokenizer_config.json"
    settings = read_json(path) if path.exists() else {}
    source_ids = read_json(folder / "vocab.json")
    separate = settings.get("separate_vocabs")
    target_ids = read_json(folder / "target_vocab.json") if separate else source_ids
    return Vocabulary(
        Side((folder / "source.spm").read_bytes(), source_ids),
        Side((folder / "target.spm").read_bytes(), target_ids),
        config["eos_token_id"],
        [
            Direction(
                _languages(settings.get("source_lang")), _languages(settings.get("target_lang"))
            )
        ],
        plain_punctuation=True,
        target_labels={
            piece: _OWN_CODES.get(piece[2:-2]) or parse_tag(piece[2:-2]) or ""
            for piece in source_ids
            if len(piece) > 4 and piece.startswith(">>") and piece.endswith("<<")
        },
    )


def _languages(setting: str | None) -> list[str]:
    """Empty, which allows any, for a group such as "roa" or "ROMANCE": its members are unknown."""
    tags = [parse_tag(name) or "" for name in (setting or "").split("+")]
    single = all(len(tag.split("-")[0]) == 2 for tag in tags)
    return tags if single else []


def network(weights: Weights, config: Config) -> Network:
    def table(side: str) -> Floats:
        own = f"model.{side}.embed_tokens.weight"
        if config.get("share_encoder_decoder_embeddings", True):
            return weights.first("model.shared.weight", "model.encoder.embed_tokens.weight", own)
        return weights.first(own, "lm_head.weight") if side == "decoder" else weights[own]

    # Some conversions hold a wrong lm_head.weight, so it counts only where it is not tied.
    head = (
        table("decoder") if config.get("tie_word_embeddings", True) else weights["lm_head.weight"]
    )
    bias = np.zeros(len(head), np.float32)
    if "final_logits_bias" in weights:
        bias += weights["final_logits_bias"].ravel()
    pad: int = config["pad_token_id"]
    bias[pad] = NEVER  # Real models score it highly.
    return Network(
        encoder=_stack("encoder", weights, config, table("encoder")),
        decoder=_stack("decoder", weights, config, table("decoder")),
        output=Linear(head, bias),
        start=pad,
        max_tokens=config["max_position_embeddings"],
    )


def _stack(side: str, weights: Weights, config: Config, embeddings: Floats) -> Stack:
    return Stack(
        embeddings,
        bart_layers.layers(side, weights, config, norm_first=False),
        config[f"{side}_attention_heads"],
        positions=_sinusoids(config["max_position_embeddings"], config["d_model"]),
        embedding_scale=bart_layers.embedding_scale(config),
    )


def _sinusoids(count: int, width: int) -> Floats:
    """All sines, then all cosines. Computed, since only some files store the table."""
    angles = np.arange(count)[:, None] / 10000 ** (2 * (np.arange(width) // 2) / width)
    return np.hstack([np.sin(angles[:, 0::2]), np.cos(angles[:, 1::2])]).astype(np.float32)


convert = Converter(network)
