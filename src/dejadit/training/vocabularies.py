"""The files that say what a new model is, before it has weights: its config and its vocabulary."""

import io
import json
import random
import shutil
import string
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import sentencepiece

from dejadit.errors import DejaditError
from dejadit.models.families import family_of, m2m_100
from dejadit.models.prepare.checkpoint import read_json
from dejadit.models.tokenizers import word_level
from dejadit.models.tokenizers.vocabulary import pieces_of
from dejadit.training.corpus import Corpus
from dejadit.training.options import Architecture
from dejadit.training.recipes import Recipe

_SAMPLED_TEXTS = 2_000_000  # More change the pieces little, and cost SentencePiece much memory.
_HEAD_SIZE = 64


def copy_base(base: Path, name: str, folder: Path) -> None:
    family = family_of(read_json(base / "config.json"), name)
    if family is m2m_100:
        raise DejaditError(f"The model {name} cannot be fine-tuned here. Use a Marian or T5 model.")
    for file in ["config.json", *family.tokenizer_files([path.name for path in base.iterdir()])]:
        shutil.copyfile(base / file, folder / file)


def describe_new(architecture: Architecture, recipe: Recipe, corpus: Corpus, folder: Path) -> None:
    pairs = [(unit.source.text, unit.target.text) for unit in corpus.memory]
    if architecture in ("lstm", "smt"):
        _write_words(pairs, recipe, folder)
        shape = {name: getattr(recipe, name) for name in ("layers", "width", "bidirectional")}
        config = {"model_type": f"dejadit-{architecture}", **(shape if recipe.layers else {})}
    else:
        config = _marian_config(recipe, _write_pieces(pairs, recipe, folder))
        languages = dict(zip(("source_lang", "target_lang"), corpus.languages, strict=True))
        write_json(folder / "tokenizer_config.json", languages)
    write_json(folder / "config.json", config)


def write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, indent=1, ensure_ascii=False), encoding="utf-8")


def _write_words(pairs: Sequence[tuple[str, str]], recipe: Recipe, folder: Path) -> None:
    """No stand-in is among them, so each is copied as unknown words are."""
    listed = {}
    for side, pieces in enumerate((word_level.source_pieces, word_level.target_pieces)):
        counts = Counter(piece for pair in pairs for piece in pieces(pair[side]))
        frequent = [word for word, count in counts.most_common() if count >= recipe.rarest]
        listed[("source", "target")[side]] = frequent[: recipe.vocabulary]
    write_json(folder / word_level.FILE, listed)


def _write_pieces(pairs: Sequence[tuple[str, str]], recipe: Recipe, folder: Path) -> int:
    """One SentencePiece model for both languages, in Opus-MT's layout. Returns the pad token."""
    texts = [text for pair in pairs for text in pair]
    texts = random.Random(0).sample(texts, min(len(texts), _SAMPLED_TEXTS))
    characters = set(string.printable).union(*texts)
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        # So that it can spell any name or stand-in in ASCII.
        sentence_iterator=iter([*texts, " ".join(string.printable.strip())]),
        model_writer=model,
        vocab_size=max(recipe.vocabulary, 2 * len(characters)),
        hard_vocab_limit=False,
        character_coverage=1.0,
        eos_id=0,
        unk_id=1,
        bos_id=-1,
        minloglevel=2,
    )
    for name in ("source.spm", "target.spm"):
        (folder / name).write_bytes(model.getvalue())
    pieces = [*pieces_of(model.getvalue()), "<pad>"]
    write_json(folder / "vocab.json", {piece: number for number, piece in enumerate(pieces)})
    return len(pieces) - 1


def _marian_config(recipe: Recipe, pad: int) -> dict[str, Any]:
    heads = max(recipe.width // _HEAD_SIZE, 4)
    shape = {"layers": recipe.layers, "attention_heads": heads, "ffn_dim": 4 * recipe.width}
    return {
        "model_type": "marian",
        "architectures": ["MarianMTModel"],
        **{f"{side}_{key}": shape[key] for side in ("encoder", "decoder") for key in shape},
        "d_model": recipe.width,
        "vocab_size": pad + 1,
        "max_position_embeddings": 1024,
        "activation_function": "relu",
        "dropout": recipe.dropout,
        "init_std": (2 * recipe.width) ** -0.5,  # A narrow model stalls at the usual 0.02.
        "scale_embedding": True,
        "eos_token_id": 0,
        "pad_token_id": pad,
        "decoder_start_token_id": pad,
    }
