"""A family whose target language is a forced first token."""

import dataclasses

import checkpoints
import numpy as np

from dejadit import Translator
from dejadit.models.families import marian
from dejadit.models.library import load_model
from dejadit.models.runtime.transformer import TransformerRunner


def test_a_forced_label_starts_every_target_and_stays_out_of_the_text(
    tmp_path, monkeypatch, memory
):
    checkpoints.marian(tmp_path / "model", languages=("en", "de+fr"), tokens=[">>de<<", ">>fr<<"])
    own = marian.vocabulary
    monkeypatch.setattr(
        marian, "vocabulary", lambda *a: dataclasses.replace(own(*a), forces_label=True)
    )
    model, starts, advance = load_model(tmp_path / "model"), set(), TransformerRunner.advance

    def watched(runner, states, tokens):
        starts.update(tuple(row[:2]) for row in tokens if row[0] == model.start)
        return advance(runner, states, tokens)

    monkeypatch.setattr(TransformerRunner, "advance", watched)
    memory.add("open the valve", "der Hahn öffnen")
    translator = Translator("en", "de", memory=memory, model=model)
    assert ">>" not in translator.translate("open the <b>pump</b> slowly").target
    label, codec = model.tokenizer.target.ids[">>de<<"], translator.codec
    assert (starts, codec.instruction) == ({(model.start, label)}, [])
    (forced,), (whole,) = codec.force([([5, 0], [6, 7])]), model.force([([5, 0], [label, 6, 7])])
    np.testing.assert_array_equal(forced.logits, whole.logits[1:])
