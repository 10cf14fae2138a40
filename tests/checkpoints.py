"""Tiny seeded checkpoints, laid out as the published ones are."""

import io
import json
import random

import safetensors.torch
import sentencepiece
import torch
import transformers
from transformers import MarianConfig, MarianMTModel

SOURCE_WORDS = "the a valve pump filter open close clean slowly every day seal check it's 1 2 . ,"
TARGET_WORDS = "der die Hahn Pumpe Sieb öffnen schließen reinigen langsam jeden Tag prüfen 1 2 . ,"
ALPHABET = 'abcdefghijklmnopqrstuvwxyzXYZ0123456789"?!:-'


def sentences(words, count, seed=0):
    rng = random.Random(seed)
    return [" ".join(rng.choices(words.split(), k=rng.randint(1, 12))) for _ in range(count)]


def _train_pieces(words, vocab_size=80, **settings):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*sentences(words, 300), ALPHABET]),
        model_writer=model,
        vocab_size=vocab_size,
        **settings,
        hard_vocab_limit=False,
        character_coverage=1.0,
        minloglevel=2,
    )
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return model.getvalue(), [processor.id_to_piece(i) for i in range(3, len(processor))]


def _vocabulary(pieces, end_first):
    pieces = sorted(set(pieces))
    pieces = (
        ["</s>", "<unk>", *pieces] if end_first else [*pieces[:9], "</s>", "<unk>", *pieces[9:]]
    )
    return {piece: number for number, piece in enumerate([*pieces, "<pad>"])}


def marian(
    folder,
    *,
    big=False,
    separate=False,
    weights="zip",
    languages=("en", "de"),
    tokens=(),
    tuned=False,
):
    """Write a checkpoint, and return the same model in transformers. `big` is tc-big's style."""
    folder.mkdir(parents=True)
    source_model, source_pieces = _train_pieces(SOURCE_WORDS)
    target_model, target_pieces = _train_pieces(TARGET_WORDS)
    source_pieces.remove("q")  # A piece that vocab.json lacks.
    target_pieces.remove("q")
    vocabulary = _vocabulary([*source_pieces, *target_pieces, *tokens], end_first=not big)
    target_vocabulary = _vocabulary(target_pieces, not big) if separate else vocabulary
    settings = dict(zip(("source_lang", "target_lang"), languages, strict=True))
    files = {"vocab.json": vocabulary, "tokenizer_config.json": settings}
    if separate:
        settings["separate_vocabs"] = True
        files["target_vocab.json"] = target_vocabulary
    model = _seeded_model(len(vocabulary), target_vocabulary, big, separate)
    if tuned:  # Training with transformers moves the start embedding.
        model.model.decoder.embed_tokens.weight[-1] = model.model.shared.weight[5]
    files["config.json"] = model.config.to_dict()
    if not separate:
        del files["config.json"]["share_encoder_decoder_embeddings"]
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    (folder / "source.spm").write_bytes(source_model)
    (folder / "target.spm").write_bytes(target_model)
    _save_weights(model, folder, weights, big)
    return model


def _seeded_model(source_size, target_vocabulary, big, separate):
    torch.manual_seed(1)
    pad = target_vocabulary["<pad>"]
    config = MarianConfig(
        vocab_size=source_size,
        decoder_vocab_size=len(target_vocabulary),
        share_encoder_decoder_embeddings=not separate,
        d_model=48 if big else 32,
        encoder_layers=2,
        decoder_layers=3,
        encoder_attention_heads=4 if big else 2,
        decoder_attention_heads=2,
        encoder_ffn_dim=64,
        decoder_ffn_dim=40,
        max_position_embeddings=96 if big else 64,
        activation_function="relu" if big else "swish",
        scale_embedding=True,
        eos_token_id=target_vocabulary["</s>"],
        forced_eos_token_id=None,
        pad_token_id=pad,
        decoder_start_token_id=pad,
    )
    model = MarianMTModel(config).eval().requires_grad_(False)
    for name, parameter in model.named_parameters():
        if "positions" not in name:
            parameter += torch.randn_like(parameter) * 0.2
            parameter.copy_(parameter.half())
    model.model.decoder.embed_tokens.weight[pad] = 0
    model.final_logits_bias.copy_(torch.randn_like(model.final_logits_bias).half())
    model.final_logits_bias[0, pad] = 30
    model.final_logits_bias[0, config.eos_token_id] = 2
    return model


def _save_weights(model, folder, layout, big):
    tensors = dict(model.state_dict())
    tensors["lm_head.weight"] = torch.randn_like(tensors["lm_head.weight"])  # A bad conversion.
    if big:
        tensors = {name: t.half() for name, t in tensors.items() if "positions" not in name}
    if layout == "safetensors":
        copies = {name: tensor.clone() for name, tensor in tensors.items()}
        safetensors.torch.save_file(copies, folder / "model.safetensors")
    else:
        path = folder / "pytorch_model.bin"
        torch.save(tensors, path, _use_new_zipfile_serialization=layout == "zip")


def _seeded(model):
    for parameter in model.eval().requires_grad_(False).parameters():
        parameter += torch.randn_like(parameter) * 0.2
    return model


def m2m(folder, nllb=False, pieces_file=True):
    """M2M-100 or NLLB, saved by transformers. Returns the model, and its tokenizer for en to de."""
    folder.mkdir(parents=True)
    spm, pieces = _train_pieces(f"{SOURCE_WORDS} {TARGET_WORDS}", model_type="bpe")
    (folder / "sentencepiece.bpe.model").write_bytes(spm)
    ids = {piece: n for n, piece in enumerate(["<s>", "<pad>", "</s>", "<unk>", *pieces])}
    if nllb:
        merges = [(p[:n], p[n:]) for p in pieces for n in range(1, len(p))]
        merges = [pair for pair in merges if set(pair) <= set(ids)]
        tokenizer = transformers.NllbTokenizer(
            ids, merges, src_lang="eng_Latn", tgt_lang="deu_Latn"
        )
    else:
        (folder / "vocab.json").write_text(json.dumps(ids))
        files = (str(folder / name) for name in ("vocab.json", "sentencepiece.bpe.model"))
        tokenizer = transformers.M2M100Tokenizer(*files, src_lang="en", tgt_lang="de")
    tokenizer.save_pretrained(folder)
    if not pieces_file:
        (folder / "sentencepiece.bpe.model").unlink()
    torch.manual_seed(2)
    shape = {"layers": 2, "attention_heads": 2, "ffn_dim": 48}
    config = transformers.M2M100Config(
        **{f"{side}_{key}": shape[key] for side in ("encoder", "decoder") for key in shape},
        vocab_size=len(ids) + (204 if nllb else 108),
        d_model=32,
        max_position_embeddings=128,
    )
    model = _seeded(transformers.M2M100ForConditionalGeneration(config))
    model.save_pretrained(folder)
    return model, tokenizer


def madlad(folder):
    """A gated T5 whose labels are pieces, and which spells unknown characters in bytes."""
    folder.mkdir(parents=True)
    spm, pieces = _train_pieces(
        f"{SOURCE_WORDS} {TARGET_WORDS}",
        user_defined_symbols=["<2de>", "<2zh>", "<2zh_Hant>", "<2translate>"],
        byte_fallback=True,
        vocab_size=350,
    )
    (folder / "spiece.model").write_bytes(spm)
    torch.manual_seed(3)
    config = transformers.T5Config(
        **{"d_model": 32, "d_kv": 16, "d_ff": 48, "num_heads": 2, "num_layers": 2},
        **{"decoder_start_token_id": 0, "pad_token_id": 1, "eos_token_id": 2},
        vocab_size=len(pieces) + 3,
        feed_forward_proj="gated-gelu",
        tie_word_embeddings=False,
    )
    model = transformers.T5ForConditionalGeneration(config).eval()
    model.save_pretrained(folder)
    return model
