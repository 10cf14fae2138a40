"""The engine computes what transformers computes."""

import shutil
from pathlib import Path

import checkpoints
import numpy as np
import pytest
import torch
import transformers
from conftest import T5, dense_logits
from huggingface_hub import hf_hub_download

from dejadit.arrays import Ragged
from dejadit.decoding.batch import Batch
from dejadit.decoding.request import Request
from dejadit.models.library import load_model

TEXTS = [
    "Yes",
    "Shut the main valve before you remove the filter.",
    "The committee will meet again on Tuesday, unless the report is late.",
]
MARIANS = {
    "older": {"weights": "legacy"},
    "older-zip": {"weights": "zip"},
    "tc-big": {"big": True, "weights": "zip"},
    "tc-big-safetensors": {"big": True, "weights": "safetensors"},
    "fine-tuned": {"tuned": True},
    "separate-vocabularies": {"separate": True},
}


def gated_t5(folder):
    """Flan-T5's design, saved as today's transformers saves it."""
    torch.manual_seed(0)
    shape = {"d_model": 32, "d_kv": 12, "d_ff": 48, "num_heads": 3, "num_layers": 2}
    config = transformers.T5Config(
        **shape,
        num_decoder_layers=3,
        feed_forward_proj="gated-gelu",
        tie_word_embeddings=False,
        decoder_start_token_id=0,
    )
    model = transformers.T5ForConditionalGeneration(config).eval()
    model.save_pretrained(folder)
    shutil.copy(hf_hub_download(T5, "tokenizer.json"), folder)
    return model


@pytest.fixture(params=["t5-small", "gated-t5", "m2m-100", "nllb", "madlad", *MARIANS])
def models(request, tmp_path):
    """Ours in float32, theirs, and some sources."""
    folder, texts = tmp_path / "model", ["translate English to German: " + text for text in TEXTS]
    if request.param == "t5-small":
        folder, theirs = T5, transformers.T5ForConditionalGeneration.from_pretrained(T5).eval()
    elif request.param == "gated-t5":
        theirs = gated_t5(folder)
    else:
        theirs = {
            "m2m-100": lambda: checkpoints.m2m(folder)[0],
            "nllb": lambda: checkpoints.m2m(folder, nllb=True)[0],
            "madlad": lambda: checkpoints.madlad(folder),
        }.get(request.param, lambda: checkpoints.marian(folder, **MARIANS[request.param]))()
        texts = checkpoints.sentences(checkpoints.SOURCE_WORDS, 5)
    ours = load_model(folder, "float32")
    return ours, theirs, [[*ours.tokenizer.source.encode(t), ours.tokenizer.end] for t in texts]


def decode(model, requests, beam=1):
    batch, outputs = Batch(model, beam), {}
    batch.add(requests, range(len(requests)))
    while len(batch):
        outputs.update(batch.step())
    return [outputs[number] for number in range(len(requests))]


def generate(ours, theirs, source, beam=1, prefix=()):
    """Without the tokens that we never choose, and with the pad token out of the softmax."""
    if hasattr(theirs, "final_logits_bias"):
        theirs.final_logits_bias[0, ours.start] = -1e9
    (tokens,) = theirs.generate(
        torch.tensor([source]),
        decoder_input_ids=torch.tensor([[ours.start, *prefix]]),
        suppress_tokens=np.flatnonzero(ours.tokenizer.never_chosen).tolist(),
        num_beams=beam,
        use_cache=False,
        min_new_tokens=1,
        max_new_tokens=30,
        **({"early_stopping": True} if beam > 1 else {}),
    ).tolist()
    return tokens[1 + len(prefix) :]


def with_end(model, output):
    return [*output.tokens, *[model.tokenizer.end] * output.ended]


def test_logits_and_searches_equal_those_of_transformers(models):
    ours, theirs, sources = models
    runner = ours.runner()
    # Long enough to reach T5's logarithmic position buckets.
    targets = [[ours.start, *(3 + n % 40 for n in range(9 + 13 * i))] for i in range(len(sources))]
    advance = runner.advance(runner.encode(sources), Ragged.of(targets))
    logits = dense_logits(runner, advance)
    expected = torch.cat(
        [
            theirs(torch.tensor([source]), decoder_input_ids=torch.tensor([target])).logits[0]
            for source, target in zip(sources, targets, strict=True)
        ]
    )
    real = np.arange(logits.shape[1]) != ours.start
    np.testing.assert_allclose(logits[:, real], expected.detach()[:, real], atol=5e-3, rtol=1e-3)

    for prefix in ((), (5, 7, 20)):
        outputs = decode(ours, [Request(source, 30, prefix=prefix) for source in sources])
        for source, output in zip(sources, outputs, strict=True):
            assert with_end(ours, output) == generate(ours, theirs, source, prefix=prefix)

    outputs = decode(ours, [Request(source, 30) for source in sources], beam=4)
    for source, output in zip(sources, outputs, strict=True):
        expected = generate(ours, theirs, source, beam=4)
        if expected[-1] == ours.tokenizer.end:  # We prefer any ended output to a cut one.
            assert with_end(ours, output) == expected


def test_tokens_equal_those_of_transformers(t5, tmp_path):
    theirs = transformers.AutoTokenizer.from_pretrained(T5)
    gated_t5(tmp_path / "json-only")
    for model in (t5, load_model(tmp_path / "json-only")):
        for text in [*TEXTS, "Größe ½ … ™  x"]:
            assert [*model.tokenizer.source.encode(text), 1] == theirs(text).input_ids


@pytest.mark.parametrize("beam", [1, 3])
def test_int8_output_does_not_depend_on_the_batch(t5, beam):
    sources = [t5.tokenizer.source.encode(f"translate English to German: {text}") for text in TEXTS]
    requests = [Request([*source, 1], 40) for source in sources]
    alone = [decode(t5, [request], beam)[0].tokens for request in requests]

    batch, joined = Batch(t5, beam), {}
    for number, request in enumerate(requests):  # Each joins a batch that is already running.
        batch.add([request], [number])
        joined.update(batch.step())
    while len(batch):
        joined.update(batch.step())
    assert [joined[number].tokens for number in range(len(requests))] == alone


@pytest.mark.parametrize("family", ["t5", "marian"])
def test_int8_is_close_to_float32(family, tmp_path):
    name = T5
    if family == "marian":
        checkpoints.marian(name := tmp_path / "model")
    probabilities = []
    for model in (load_model(name), load_model(name, "float32")):
        runner = model.runner()
        tokens = model.tokenizer.source.encode("open the valve slowly")
        advance = runner.advance(runner.encode([[*tokens, 1]]), Ragged.of([[model.start, *tokens]]))
        logits = dense_logits(runner, advance)
        probabilities.append(torch.tensor(logits).softmax(1))
    assert 0 < (probabilities[0] - probabilities[1]).abs().max() < 0.15


def test_tokens_fed_together_singly_or_again_after_a_rewind_agree(t5):
    runner = t5.runner()
    state = runner.encode([[100, 200, 300, 1]])
    together = runner.advance(state, Ragged.of([[0, 11, 12, 13]]))
    for token in (0, 11, 12, 13):
        single = runner.advance(state, Ragged.of([[token]]))
        state = single.states
    again = runner.advance(together.states[1:2], Ragged.of([[12, 13]]))
    np.testing.assert_array_equal(together.keys[-1], single.keys[0])
    np.testing.assert_array_equal(together.keys[2:], again.keys)


def test_a_cut_off_or_changed_model_is_prepared_again(tmp_path):
    checkpoints.marian(tmp_path / "model")
    first = load_model(tmp_path / "model")
    assert load_model(tmp_path / "model") is first
    (first.folder / "output.onnx").write_bytes(b"cut")
    second = load_model(tmp_path / "model")
    Path(tmp_path / "model" / "config.json").touch()
    third = load_model(tmp_path / "model")
    assert len({first.fingerprint, second.fingerprint, third.fingerprint}) == 3
