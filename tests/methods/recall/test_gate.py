from copy import deepcopy

import numpy as np
import pytest
from conftest import T5

from dejadit import Memory, Translator
from dejadit.evaluation import tuning
from dejadit.methods.recall import describing, fitting
from dejadit.methods.recall.features import FEATURES
from dejadit.methods.recall.weights import GateWeights
from dejadit.models.runtime.transformer import TransformerRunner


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
    assert translator.translate("Room 99 is free").target == "Stube 99 ist leer"


def test_a_recalled_token_that_the_shortlist_misses_is_scored_soundly(pump_memory, monkeypatch):
    translator = Translator("en", "de", memory=pump_memory, model=T5)
    wanted = "Siebeinsatz alle 90 Tage reinigen."
    missed, listed = translator.codec.target_tokens(wanted)[:-1], TransformerRunner.shortlist
    monkeypatch.setattr(
        TransformerRunner,
        "shortlist",
        lambda *given: np.where(np.isin(tokens := listed(*given), missed), 0, tokens),
    )
    seen, describe = [], describing.Describer.__call__
    monkeypatch.setattr(
        describing.Describer, "__call__", lambda *a: seen.append(d := describe(*a)) or deepcopy(d)
    )
    assert translator.translate("Clean the filter every 90 days.").target == wanted
    assert max(np.exp(described.scores).sum(axis=1).max() for described in seen) < 1.001
