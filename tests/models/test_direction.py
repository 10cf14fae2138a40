"""Families for many languages: how they are told the pair, and that recall works on them."""

import checkpoints
import numpy as np
import pytest
import sentencepiece

from dejadit import DejaditError, Options, Translator
from dejadit.models.library import load_model
from dejadit.models.runtime.transformer import TransformerRunner

SOURCE, TARGET = "open the valve slowly", "der Hahn langsam öffnen"


@pytest.mark.parametrize("kind", [{}, {"nllb": True}, {"nllb": True, "pieces_file": False}])
def test_tokens_and_labels_are_those_of_transformers(tmp_path, kind):
    _, theirs = checkpoints.m2m(tmp_path / "model", **kind)
    codec, expected = (
        Translator("en", "de", model=tmp_path / "model").codec,
        theirs(SOURCE, text_target=TARGET),
    )
    assert codec.source_tokens(SOURCE) == expected.input_ids
    assert codec.target_prefix + codec.target_tokens(TARGET) == expected.labels
    with pytest.raises(DejaditError, match="does not translate tlh to de"):
        Translator("tlh", "de", model=tmp_path / "model")


@pytest.mark.parametrize(
    ("pair", "labels"),
    [
        ("zh-TW ms", "zho_Hant zsm_Latn"),
        ("ar ko", "arb_Arab kor_Hang"),
        ("nb fil", "nob_Latn tgl_Latn"),
    ],
)
def test_nllb_has_other_codes_than_people_use(tmp_path, pair, labels):
    _, theirs = checkpoints.m2m(tmp_path / "model", nllb=True)
    codec = Translator(*pair.split(), model=tmp_path / "model").codec
    assert theirs.convert_ids_to_tokens(codec.instruction + codec.target_prefix) == labels.split()


def test_madlad_reads_its_label_as_text_and_writes_no_bytes(tmp_path):
    checkpoints.madlad(tmp_path / "model")
    theirs = sentencepiece.SentencePieceProcessor(str(tmp_path / "model/spiece.model"))
    translator = Translator("en", "zh-TW", model=tmp_path / "model")
    assert translator.codec.source_tokens(SOURCE) == [*theirs.encode(f"<2zh_Hant> {SOURCE}"), 2]
    target = translator.translate("open the ☃ valve").target
    assert ("☃" in target, "<0x" in target, "<2" in target) == (True, False, False)


@pytest.mark.parametrize("make", [checkpoints.m2m, checkpoints.madlad])
def test_recall_makes_even_a_seeded_model_write_the_units_words(tmp_path, memory, make):
    make(tmp_path / "model")
    memory.add(SOURCE, TARGET)
    alone, recalled = (
        Translator("en", "de", memory=memory, model=tmp_path / "model", options=options).translate(
            SOURCE
        )
        for options in (Options(method="plain"), Options(reuse=False))
    )
    assert recalled.target.startswith("der Hahn") and "der Hahn" not in alone.target


def test_a_forced_label_starts_every_target_and_stays_out_of_the_text(
    tmp_path, monkeypatch, memory
):
    checkpoints.m2m(tmp_path / "model")
    model, starts, advance = load_model(tmp_path / "model"), set(), TransformerRunner.advance
    waiting = {}  # The states that have seen only the start.

    def watched(runner, states, tokens):
        output = advance(runner, states, tokens)
        for state, first, stop in zip(states, tokens.starts, tokens.starts[1:], strict=False):
            row = [*waiting.pop((id(runner), state), ()), *tokens.values[first:stop].tolist()]
            if row == [model.start]:
                waiting[id(runner), output.states[first]] = row
            elif row[0] == model.start:
                starts.add(tuple(row[:2]))
        return output

    monkeypatch.setattr(TransformerRunner, "advance", watched)
    memory.add("open the valve", "der Hahn öffnen")
    translator = Translator("en", "de", memory=memory, model=model)
    assert "__" not in translator.translate("open the <b>pump</b> slowly").target
    label, codec = model.tokenizer.target.ids["__de__"], translator.codec
    assert starts == {(model.start, label)}
    (forced,), (whole,) = codec.force([([5, 2], [6, 7])]), model.force([([5, 2], [label, 6, 7])])
    np.testing.assert_array_equal(forced.logits, whole.logits[1:])
