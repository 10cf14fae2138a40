"""M2M-100 and NLLB-200: one network for many languages, whose target starts with a label."""

import re
from pathlib import Path

import numpy as np

from dejadit.arrays import Array, Floats
from dejadit.errors import DejaditError
from dejadit.models.families import bart_layers
from dejadit.models.hub.catalogue import M2M_CODES
from dejadit.models.prepare.checkpoint import Config, Weights, read_json
from dejadit.models.prepare.conversion import Converter
from dejadit.models.prepare.network import Linear, Network, Stack
from dejadit.models.tokenizers.rebuilding import sentencepiece_from
from dejadit.models.tokenizers.vocabulary import Direction, Side, Vocabulary
from dejadit.text.languages import parse_tag

_PIECES = "sentencepiece.bpe.model"
_NLLB_LABEL = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}")


def tokenizer_files(names: list[str]) -> list[str]:
    optional = [name for name in (_PIECES, "tokenizer_config.json") if name in names]
    return ["vocab.json" if "vocab.json" in names else "tokenizer.json", *optional]


def vocabulary(folder: Path, config: Config) -> Vocabulary:
    side, labels = _m2m_tokens(folder) if (folder / "vocab.json").exists() else _nllb_tokens(folder)
    tags = [tag for tag in labels.values() if tag]
    return Vocabulary(
        side,
        side,
        config["eos_token_id"],
        [Direction(tags, tags)],
        source_labels=labels,
        target_labels=labels,
        forces_label=True,
    )


def _m2m_tokens(folder: Path) -> tuple[Side, dict[str, str]]:
    """The labels are in no file. They follow the pieces, in the order of their codes."""
    path, ids = folder / "tokenizer_config.json", read_json(folder / "vocab.json")
    if path.exists() and (codes := read_json(path).get("language_codes", "m2m100")) != "m2m100":
        raise DejaditError(f"The model {folder} has the language codes of {codes}, not M2M-100's.")
    labels = {f"__{code}__": tag for code, tag in M2M_CODES.items()}
    ids |= {label: len(ids) + number for number, label in enumerate(labels)}
    return Side((folder / _PIECES).read_bytes(), ids), labels


def _nllb_tokens(folder: Path) -> tuple[Side, dict[str, str]]:
    described, path = read_json(folder / "tokenizer.json"), folder / _PIECES
    added = {token["content"]: token["id"] for token in described["added_tokens"]}
    model = path.read_bytes() if path.exists() else sentencepiece_from(described)
    labels = {name: parse_tag(name) or "" for name in added if _NLLB_LABEL.fullmatch(name)}
    ids = described["model"]["vocab"] | added
    return Side(model, {piece: n for piece, n in ids.items() if piece != "<mask>"}), labels


def network(weights: Weights, config: Config) -> Network:
    own = (f"model.{side}.embed_tokens.weight" for side in ("encoder", "decoder"))
    table = weights.first("model.shared.weight", *own, "lm_head.weight")
    count, pad = config["max_position_embeddings"], config["pad_token_id"]
    positions = _sinusoids(np.arange(count) + pad + 1, config["d_model"])

    def stack(side: str) -> Stack:
        return Stack(
            table,
            bart_layers.layers(side, weights, config, norm_first=True),
            config[f"{side}_attention_heads"],
            final=bart_layers.norm(weights, f"model.{side}.layer_norm"),
            positions=positions,
            embedding_scale=bart_layers.embedding_scale(config),
        )

    head = table if config.get("tie_word_embeddings", True) else weights["lm_head.weight"]
    start = config["decoder_start_token_id"]
    return Network(stack("encoder"), stack("decoder"), Linear(head), start, count)


def _sinusoids(positions: Array, width: int) -> Floats:
    """As fairseq has them, with slightly other frequencies than Marian."""
    angles = positions[:, None] / 10000 ** np.linspace(0, 1, width // 2)
    return np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)


convert = Converter(network)
