"""What makes decoding faster changes no result."""

from copy import deepcopy

import checkpoints
import numpy as np
import onnxruntime
import pytest
from conftest import ROOT, T5, dense_logits
from hypothesis import given, settings
from hypothesis import strategies as st

from dejadit import Memory, Options, Translator
from dejadit.decoding import batch
from dejadit.decoding.beam import Beam
from dejadit.decoding.drafts import Drafter
from dejadit.decoding.request import Request
from dejadit.evaluation import tuning
from dejadit.methods.recall import features, fitting
from dejadit.methods.recall.features import FEATURES
from dejadit.methods.recall.gate import GateWeights
from dejadit.models import gpu, runtime
from dejadit.models.library import load_model
from dejadit.models.output_layer import SHORTLIST, shortlists
from dejadit.models.slots import Slots
from dejadit.models.sparse import relu_product
from dejadit.models.transformer import TransformerRunner

TEXTS = (ROOT / "examples/manual.txt").read_text(encoding="utf-8").splitlines()
TEXTS += ["The committee will meet again on Tuesday, unless Mr Okonkwo's report is late."]


def test_a_draft_continues_the_longest_ending_that_an_example_has():
    drafter = Drafter(lambda: [[1, 2, 3], [9, 8, 2, 7, 6]])
    assert [drafter(output, 2) for output in ([], [5, 2], [8, 2], [3], [4])] == [
        [1],
        [3],
        [7, 6],
        [],
        [],
    ]


@pytest.mark.parametrize("method", ["recall", "plain", "prompt"])
def test_drafts_save_passes_and_change_nothing(pump_memory, monkeypatch, method):
    translator = Translator(
        "en", "de", memory=pump_memory, model=T5, options=Options(method=method)
    )
    passes, step = [], batch.Batch.step
    monkeypatch.setattr(batch.Batch, "step", lambda self: passes.append(1) or step(self))
    drafted, few = list(map(translator.translate, TEXTS)), len(passes)
    monkeypatch.setattr(batch, "CHEAP_LINES", 0)
    assert list(map(translator.translate, TEXTS)) == drafted
    assert few < (0.8 if method == "recall" else 1) * (len(passes) - few)


def test_the_shortlist_holds_the_best_token(t5):
    assert (t5.folder / "output.onnx").stat().st_size < t5._network.table.weights.nbytes / 1.5
    codec, runner, held = Translator("en", "de", model=T5).codec, t5.runner(), []
    for result in Translator("en", "de", model=T5).translate_batch(TEXTS):
        fed = [t5.start, *codec.target_tokens(result.target)[:-1]]
        advance = runner.advance(runner.encode([codec.source_tokens(result.source)]), [fed])
        listed = runner.shortlist(runner.logits(advance, np.arange(len(fed))))
        held += list((listed == dense_logits(runner, advance).argmax(axis=1)[:, None]).any(axis=1))
    assert np.mean(held) > 0.98


@pytest.fixture
def gpu_graphs_on_the_cpu(monkeypatch):
    monkeypatch.setattr(runtime, "GPU_PROVIDER", "CPUExecutionProvider")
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
        states = runner.advance(
            states, [[model.start, 4], [model.start], [model.start, 8, 9]]
        ).states
        advance = runner.advance(states[::-1], [[5], [6, 7, 8], [9]])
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


def test_the_gates_gradients_are_those_of_its_loss():
    random = np.random.default_rng(0)
    scores = np.log(random.dirichlet(np.ones(4), 30)[:, :3])
    lessons = fitting.Lessons(
        random.normal(size=(30, 3, FEATURES)), scores, np.eye(4)[random.integers(4, size=30), :3]
    )
    weights = [layer.astype(np.float64) for layer in fitting.new_weights(8, 4)]
    loss, slopes = fitting.gradients(weights, lessons)
    for layer, slope in zip(weights, slopes, strict=True):
        layer += (change := random.normal(0, 1e-7, layer.shape))
        assert fitting.gradients(weights, lessons)[0] - loss == pytest.approx(
            (change * slope).sum(), rel=0.01
        )
        layer -= change


@pytest.mark.parametrize(("margin", "kept"), [(-100, True), (100, False)])
def test_a_tuned_gate_is_used_only_if_it_wins(memory, write, monkeypatch, margin, kept):
    memory.import_file(
        write("a.tsv", "".join(f"Room {n} is free\tStube {n} ist leer\n" for n in range(60)))
    )
    monkeypatch.setattr(tuning, "FEWEST_UNITS", 50)
    monkeypatch.setattr(tuning, "_MARGIN", margin)
    assert tuning.tune(memory, T5).kept is kept
    translator = Translator("en", "de", memory=Memory.open("test"), model=T5)
    assert np.array_equal(translator.method.weights.last, GateWeights.shipped().last) is not kept
    assert "99" in translator.translate("Room 99 is free").target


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
    sizes, held = [], {}
    slots = Slots(16, sizes.append)
    for owner, count in claims:
        if count:
            held[owner] = held.get(owner, []) + slots.claim(owner, count)
        else:
            slots.release(owner)
            held.pop(owner, None)
        taken = [slot for own in held.values() for slot in own]
        assert len(set(taken)) == len(taken) and all(slot < sizes[-1] for slot in taken)


def test_a_second_choice_is_followed_only_while_it_is_close_and_different():
    def rows_after(*steps):
        beam = Beam(Request([1], 9, margin=1), None, 0, 1, 2)
        for step in steps:
            beam.extend([None] * len(step), [(*row, [-1, -1]) for row in step], [0] * len(step))
        return [row.output.tokens for row in beam.rows]

    fork = [([5, 6], [-0.5, -1.2])]
    assert rows_after([([5, 6], [-0.1, -2.5])]) == [(5,)]
    assert rows_after(fork) == [(5,), (6,)]
    assert rows_after(fork, [([7, 9], [-2, -3]), ([8, 9], [-0.1, -3])]) == [(6, 8)]
    assert rows_after(fork, [([7, 9], [-0.1, -3]), ([7, 9], [-0.1, -3])]) == [(5, 7)]


def test_a_loop_is_cut_off_before_the_longest_output():
    def length(next_token):
        beam = Beam(Request([1] * 30, 100, ends_loops=True), None, 0, 1, 1)
        while beam.rows:
            beam.extend([None], [([next_token(len(beam.rows[0].output.tokens))], [0], [-1])], [0])
        return len(beam.best().tokens)

    assert length(lambda n: 5 + n % 3) == 47
    assert length(lambda n: 5 + n) == 100


def test_a_recalled_token_that_the_shortlist_misses_is_scored_soundly(pump_memory, monkeypatch):
    translator = Translator("en", "de", memory=pump_memory, model=T5)
    wanted = "Siebeinsatz alle 90 Tage reinigen."
    missed, listed = translator.codec.target_tokens(wanted)[:-1], TransformerRunner.shortlist
    monkeypatch.setattr(
        TransformerRunner,
        "shortlist",
        lambda *given: np.where(np.isin(tokens := listed(*given), missed), 0, tokens),
    )
    seen, describe = [], features.describe
    monkeypatch.setattr(
        features, "describe", lambda *a: seen.append(d := describe(*a)) or deepcopy(d)
    )
    assert translator.translate("Clean the filter every 90 days.").target == wanted
    assert max(np.exp(described.scores).sum(axis=1).max() for described in seen) < 1.001
