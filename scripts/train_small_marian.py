"""Train a small Marian model in Opus-MT's file layout, to measure recall on a second family.

usage: python scripts/train_small_marian.py MEMORY.tsv.gz FOLDER     (English to German)
"""

import argparse
import gzip
import json
import random
from pathlib import Path

import sentencepiece
import torch
from transformers import MarianConfig, MarianMTModel, MarianTokenizer

EPOCHS, BATCH, WIDTH, PIECES = 8, 32, 128, 3000


def build_tokenizer(pairs: list[list[str]], folder: Path) -> MarianTokenizer:
    vocabulary = {"</s>": 0, "<unk>": 1}
    for side, name in enumerate(("source.spm", "target.spm")):
        with (folder / name).open("wb") as file:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=(pair[side] for pair in pairs),
                model_writer=file,
                vocab_size=PIECES,
                character_coverage=1.0,
                minloglevel=2,
            )
        pieces = sentencepiece.SentencePieceProcessor(str(folder / name))
        for index in range(3, PIECES):
            vocabulary.setdefault(pieces.id_to_piece(index), len(vocabulary))
    vocabulary["<pad>"] = len(vocabulary)
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    files = (str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    return MarianTokenizer(*files, source_lang="en", target_lang="de")


def build_model(pad: int) -> MarianMTModel:
    shape = {"layers": 2, "attention_heads": 4, "ffn_dim": 4 * WIDTH}
    return MarianMTModel(
        MarianConfig(
            **{f"{side}_{key}": shape[key] for side in ("encoder", "decoder") for key in shape},
            vocab_size=pad + 1,
            d_model=WIDTH,
            max_position_embeddings=512,
            activation_function="swish",
            scale_embedding=True,
            pad_token_id=pad,
            decoder_start_token_id=pad,
            eos_token_id=0,
        )
    )


def train(model: MarianMTModel, tokenizer: MarianTokenizer, pairs: list[list[str]]) -> None:
    pairs = sorted(pairs, key=lambda pair: len(pair[1]))
    batches = []
    for start in range(0, len(pairs), BATCH):
        sources, targets = map(list, zip(*pairs[start : start + BATCH], strict=True))
        batch = tokenizer(sources, text_target=targets, padding=True, return_tensors="pt")
        batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
        batches.append(batch)
    optimizer = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 2e-3, total_steps=EPOCHS * len(batches), pct_start=0.1, anneal_strategy="linear"
    )
    for epoch in range(EPOCHS):
        random.shuffle(batches)
        total = 0.0
        for batch in batches:
            loss = model(**batch).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            # Marian's start embedding is zero; the tied output layer would otherwise train it.
            model.model.shared.weight.data[tokenizer.pad_token_id] = 0
            total += loss.item()
        print(f"epoch {epoch + 1}: loss {total / len(batches):.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memory", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    with gzip.open(arguments.memory, "rt", encoding="utf-8") as file:
        pairs = [line.rstrip("\n").split("\t") for line in file]
    arguments.folder.mkdir(parents=True, exist_ok=True)
    tokenizer = build_tokenizer(pairs, arguments.folder)
    model = build_model(tokenizer.pad_token_id)
    train(model, tokenizer, pairs)
    model.save_pretrained(arguments.folder)
    tokenizer.save_pretrained(arguments.folder)


if __name__ == "__main__":
    main()
