"""What makes the runtime faster changes no result."""

import checkpoints
import numpy as np
import onnxruntime
import pytest
from conftest import T5, TEXTS, dense_logits
from hypothesis import given, settings
from hypothesis import strategies as st

from dejadit import Options, Translator
from dejadit.arrays import Ragged, ints
from dejadit.models.library import load_model
from dejadit.models.prepare.graph import Graph
from dejadit.models.runtime import gpu, sessions
from dejadit.models.runtime.output_layer import SHORTLIST, shortlists
from dejadit.models.runtime.slots import Slots
from dejadit.models.runtime.sparse import relu_product
from dejadit.models.runtime.transformer import TransformerRunner


def test_the_shortlist_holds_the_best_token(t5):
    assert (t5.folder / "output.onnx").stat().st_size < t5._network.table.weights.nbytes / 1.5
    codec, runner, held = Translator("en", "de", model=T5).codec, t5.runner(), []
    for result in Translator("en", "de", model=T5).translate_batch(TEXTS):
        fed = [t5.start, *codec.target_tokens(result.target)[:-1]]
        advance = runner.advance(
            runner.encode([codec.source_tokens(result.source)]), Ragged.of([fed])
        )
        listed = runner.shortlist(runner.logits(advance, np.arange(len(fed))))
        held += list((listed == dense_logits(runner, advance).argmax(axis=1)[:, None]).any(axis=1))
    assert np.mean(held) > 0.98


@pytest.fixture
def gpu_graphs_on_the_cpu(monkeypatch):
    monkeypatch.setattr(sessions, "GPU_PROVIDER", "CPUExecutionProvider")
    monkeypatch.setattr(gpu, "_SLOTS", 16)  # So that the pool has to grow.


@pytest.mark.parametrize("family", ["t5", "marian"])
def test_the_gpus_graphs_compute_what_the_cpus_do(gpu_graphs_on_the_cpu, family, tmp_path):
    if (name := T5) and family == "marian":
        checkpoints.marian(name := tmp_path / "model")
    exact, half = load_model(name, "float32"), load_model(name, "half")
    found = []
    for model in (exact, half):
        runner = TransformerRunner(model._network, exact.calibration.mixtures)
        states = runner.encode([[5, 6, 7, 1], list(range(3, 40)), [9, 1]])
        fed = Ragged.of([[model.start, 4], [model.start], [model.start, 8, 9]])
        states = runner.advance(states, fed).states[[5, 2, 1]]
        advance = runner.advance(states, Ragged.of([[5], [6, 7, 8], [9]]))
        chances = np.exp(
            (logits := dense_logits(runner, advance)) - logits.max(axis=1, keepdims=True)
        )
        found.append((chances, advance.attention))
    for theirs, ours in zip(*found, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=0.03)


def test_recall_works_on_the_gpus_graphs(gpu_graphs_on_the_cpu, pump_memory):
    translator = Translator(
        "en", "de", memory=pump_memory, model=T5, options=Options(device="cuda")
    )
    target = translator.translate("Clean the <b>filter</b> every 90 days.").target
    assert target == "<b>Siebeinsatz</b> alle 90 Tage reinigen."


@pytest.mark.skipif(onnxruntime.get_device() == "GPU", reason="This build has a GPU provider.")
def test_asking_for_a_missing_gpu_is_a_clear_error(cli):
    for command in (("translate", "--from", "en", "--to", "de"), ("serve", "--port", "0")):
        assert "dejadit[gpu]" in cli(*command, "--device", "cuda", code=2).stderr


@given(st.integers(1, 3000), st.integers(0, 2**16))
@settings(max_examples=40)
def test_a_shortlist_is_the_top_of_a_full_sort(size, seed):
    rough = np.random.default_rng(seed).normal(size=(3, size)).astype(np.float32)
    expected = -np.sort(-rough)[:, :SHORTLIST]
    np.testing.assert_array_equal(np.take_along_axis(rough, shortlists(rough), 1), expected)


@given(st.integers(1, 200), st.floats(-4, 4), st.integers(0, 2**16))
@settings(max_examples=40)
def test_the_sparse_product_is_the_dense_one(width, shift, seed):
    random = np.random.default_rng(seed)
    inputs = random.normal(shift, size=(5, width)).astype(np.float32)
    weights = random.integers(-127, 128, (width, 21), np.int8)
    np.testing.assert_allclose(relu_product(inputs, weights), inputs.clip(0) @ weights, atol=0.05)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 40))))
def test_no_slot_has_two_owners(claims):
    sizes, held, roots = [], {}, {}
    slots = Slots(16, sizes.append)
    for owner, count in claims:
        if not count and owner in held:
            slots.release(ints([roots.pop(owner)]))
            del held[owner]
        elif count and owner in held:
            new, own, source = slots.extend(ints(held[owner][-1:]), ints([0, count]))
            held[owner] += new.tolist()
            assert [*source.slots, *own.slots] == held[owner]
        elif count:
            held[owner] = slots.begin(ints([0, count])).tolist()
            roots[owner] = held[owner][-1]
        taken = [slot for own in held.values() for slot in own]
        assert len(set(taken)) == len(taken) and all(slot < sizes[-1] for slot in taken)


@pytest.mark.parametrize("lines", [1, 5])
def test_signed_weights_never_overflow(t5, tmp_path, lines):
    """The worst case: neighbours of one sign, with every input at its peak."""
    weights, graph = (
        np.random.default_rng(0).uniform(0.5, 1, (48, 256)).astype(np.float32),
        Graph("int8", "x"),
    )
    (tmp_path / "product.onnx").write_bytes(graph.serialise(graph.linear("x", weights)))
    unsigned = sessions.signed_weights_overflow(t5.folder / "probe.onnx")
    (sums,) = sessions.Stage(tmp_path / "product.onnx", unsigned)(np.ones((lines, 256), np.float32))
    np.testing.assert_allclose(sums[-1], weights.sum(axis=1), rtol=0.005)
