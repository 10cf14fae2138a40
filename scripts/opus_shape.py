"""Speed with a Marian of Opus-MT's shape. Its weights are random, so outputs have fixed lengths."""

import json
import shutil
import tempfile
from pathlib import Path

import torch
import transformers
from huggingface_hub import hf_hub_download
from measuring import sources, table, timed
from peer import engine
from suite import Dataset

from dejadit import Translator
from dejadit.decoding.request import Request
from dejadit.decoding.scheduler import BatchKind, decode_all
from dejadit.decoding.workers import core_count
from dejadit.models.tokenizers.vocabulary import pieces_of

TOKENS, LENGTH, SINGLES = 58_000, 20, 20


def write_model(folder):
    pieces = Path(hf_hub_download("google-t5/t5-small", "spiece.model"))
    known = pieces_of(pieces.read_bytes())[1:]
    names = [*known, *(f"filler{n}" for n in range(TOKENS - 1 - len(known))), "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({name: n for n, name in enumerate(names)}))
    for side in ("source", "target"):
        shutil.copyfile(pieces, folder / f"{side}.spm")
    files = (str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    transformers.MarianTokenizer(*files).save_pretrained(folder)
    stack = {"layers": 6, "attention_heads": 8, "ffn_dim": 2048}
    config = transformers.MarianConfig(
        **{f"{side}_{key}": stack[key] for side in ("encoder", "decoder") for key in stack},
        **dict.fromkeys(("pad_token_id", "decoder_start_token_id"), TOKENS - 1),
        vocab_size=TOKENS,
        d_model=512,
        activation_function="swish",
        scale_embedding=True,
    )
    torch.manual_seed(0)
    transformers.MarianMTModel(config).save_pretrained(folder)
    return names


def measure(arguments):
    lines = sources(Dataset.find(arguments.data, "postgres"), "dev")
    with tempfile.TemporaryDirectory() as folder:
        names, codec = write_model(Path(folder)), Translator("en", "de", model=folder).codec
        peers = [engine(folder, workers) for workers in {1, core_count()}]
    tokens = list(map(codec.source_tokens, lines))

    def ours(batch):
        def decode(number):
            yield Request(batch[number], LENGTH, LENGTH)

        sizes = dict(enumerate(map(len, batch)))
        decode_all(sizes, BatchKind(codec.model, 1, None), lambda own: list(map(decode, own)))

    def theirs(peer, batch):
        lengths = {"min_decoding_length": LENGTH, "max_decoding_length": LENGTH}
        peer.translate_batch(
            [[names[n] for n in s] for s in batch], beam_size=1, max_batch_size=64, **lengths
        )

    rows = []
    for label, batches in (
        ("In a batch", [tokens]),
        ("One by one", [[s] for s in tokens[:SINGLES]]),
    ):
        own = min(sum(timed(ours, batch)[0] for batch in batches) for _ in range(2))
        other = min(sum(timed(theirs, peer, batch)[0] for batch in batches) for peer in peers * 2)
        count = sum(map(len, batches))
        rows.append([label, 1000 * other / count, 1000 * own / count, f"{other / own:.2f} ×"])
    table("Opus-MT's shape, ms a sentence", ["", "CTranslate2", "dejadit", "Ratio"], rows)
